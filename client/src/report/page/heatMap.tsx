import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { isWithin, positionText } from '../model/positions';
import type { Axis, HeatCell, HeatMap, Position } from '../model/view';
import { Choosing, moveFocus } from './choosing';

const SIGNS: Readonly<Record<string, string>> = { better: '✓ ', worse: '✗ ' };

/** A change of this size or more gets the full colour. */
const FULL_CHANGE_PCT = 25;

interface Props {
  readonly map: HeatMap;
  readonly axes: readonly Axis[];
  /** One table is drawn for each, and all are shaded on one scale. */
  readonly slices: readonly Position[];
  readonly source: string;
}

export function HeatMaps({ map, axes: [columns, rows], slices, source }: Props): VNode | null {
  if (!columns) return null;
  const isChange = map.side === undefined;
  const shade = isChange ? shadeOfChange : shadingOf(map.cells);
  const shown = slices
    .map((slice) => ({ slice, cells: map.cells.filter(({ at }) => isWithin(at, slice)) }))
    .filter(({ cells }) => cells.length > 0);
  const hasDoubts = shown.some(({ cells }) => cells.some(({ doubts }) => doubts));
  const title = isChange ? `Change in ${map.figure}` : map.figure;
  return (
    <>
      <div class="maps" style={{ '--columns': columns.values.length }}>
        {shown.map(({ slice, cells }) => (
          <figure key={positionText(slice)}>
            <figcaption>{[title, positionText(slice)].filter(Boolean).join(' at ')}</figcaption>
            <Grid columns={columns} rows={rows} cells={cells} shade={shade} title={title} />
          </figure>
        ))}
      </div>
      <p class="legend">
        {isChange ? (
          <>
            <span class="key better">✓ better</span>
            <span class="key worse">✗ worse</span>
            <span class="key within-noise">within noise</span>
            <span class="key cannot-tell">one run each: cannot tell</span>
          </>
        ) : (
          <span>Stronger colour is more. ★ is the best point.</span>
        )}
        {hasDoubts && <span class="key doubted">has a caveat</span>}
        <span>{source}</span>
      </p>
    </>
  );
}

interface GridProps {
  readonly title: string;
  readonly columns: Axis;
  readonly rows: Axis | undefined;
  readonly cells: readonly HeatCell[];
  readonly shade: (cell: HeatCell) => number;
}

function Grid({ title, columns, rows, cells, shade }: GridProps): VNode {
  const { selected, select, open } = useContext(Choosing);
  const stop = cells.find(({ point }) => point === selected) ?? cells[0];
  const cellAt = (row: string, column: string): VNode => {
    const cell = cells.find(
      ({ at }) => at[columns.name] === column && (!rows || at[rows.name] === row),
    );
    if (!cell) return <td key={column}>–</td>;
    const { point, at, text, tone = '', detail, doubts, isBest, isGain } = cell;
    const words = [positionText(at), `${title} ${text}`, detail, isBest && 'the best', doubts];
    const label = words.filter(Boolean).join(', ');
    return (
      <td key={column}>
        <button
          class={[tone, isGain && 'gain', doubts && 'doubted'].filter(Boolean).join(' ')}
          style={{ '--heat': shade(cell).toFixed(2) }}
          tabIndex={cell === stop ? 0 : -1}
          title={label}
          aria-label={label}
          aria-current={point === selected}
          onFocus={() => select(point)}
          onClick={() => open(point)}
        >
          {isBest ? '★ ' : SIGNS[tone]}
          {text}
        </button>
      </td>
    );
  };
  return (
    <div class="scroller">
      <table class="heat" aria-label={title}>
        <thead>
          <tr>
            <td />
            <th class="axis" colSpan={columns.values.length} scope="colgroup">
              {columns.name}
            </th>
          </tr>
          <tr>
            <th class="axis">{rows?.name}</th>
            {columns.values.map((value) => (
              <th scope="col">{value}</th>
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          {(rows?.values ?? ['']).map((row) => (
            <tr key={row}>
              <th scope="row">{row}</th>
              {columns.values.map((column) => cellAt(row, column))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function shadeOfChange({ value = 0 }: HeatCell): number {
  return Math.min(1, Math.abs(value) / FULL_CHANGE_PCT);
}

/** By ratios, and over a factor of two at least, so that a few percent do not fill the scale. */
function shadingOf(cells: readonly HeatCell[]): (cell: HeatCell) => number {
  const values = cells.flatMap(({ value = 0 }) => (value > 0 ? [Math.log2(value)] : []));
  const most = Math.max(...values);
  const span = Math.max(1, most - Math.min(...values));
  return ({ value = 0 }) => (value > 0 ? 1 - (most - Math.log2(value)) / span : 0);
}
