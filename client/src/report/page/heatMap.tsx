import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { loopsText } from '#common/plan/valueText';
import { isWithin } from '../model/sweepText';
import type { SweepAxis, HeatCell, HeatMap, SweepPosition } from '../model/view';
import { PageContext, moveFocus } from './state';

const SIGNS: Readonly<Record<string, string>> = { better: '✓ ', worse: '✗ ' };

/** A change of this size or more gets the full colour. */
const FULL_CHANGE_PCT = 25;

interface Props {
  readonly map: HeatMap;
  readonly axes: readonly SweepAxis[];
  /** One table is drawn for each, and all are shaded on one scale. */
  readonly slices: readonly SweepPosition[];
  readonly source: string;
}

export function HeatMaps({ map, axes: [columns, rows], slices, source }: Props): VNode | null {
  if (!columns) return null;
  const isChange = map.side === undefined;
  const shade = isChange ? shadeOfChange : makeShader(map.cells);
  const shown = slices
    .map((slice) => ({ slice, cells: map.cells.filter(({ at }) => isWithin(at, slice)) }))
    .filter(({ cells }) => cells.length > 0);
  const hasWarnings = shown.some(({ cells }) => cells.some(({ warnings }) => warnings));
  const title = isChange ? `Change in ${map.figure}` : map.figure;
  return (
    <>
      <div class="maps" style={{ '--columns': columns.values.length }}>
        {shown.map(({ slice, cells }) => (
          <figure key={loopsText(slice)}>
            <figcaption>{[title, loopsText(slice)].filter(Boolean).join(' at ')}</figcaption>
            <Grid columns={columns} rows={rows} cells={cells} shade={shade} title={title} />
          </figure>
        ))}
      </div>
      <p class="legend">
        {isChange ? (
          <>
            <span class="key better">✓ better</span>
            <span class="key worse">✗ worse</span>
            <span class="key within-noise">no significant difference</span>
            <span class="key cannot-tell">inconclusive: needs repeats</span>
          </>
        ) : (
          <span>A stronger colour means a higher value. ★ marks the best point.</span>
        )}
        {hasWarnings && <span class="key warned">has a quality warning</span>}
        <span>{source}</span>
      </p>
    </>
  );
}

interface GridProps {
  readonly title: string;
  readonly columns: SweepAxis;
  readonly rows: SweepAxis | undefined;
  readonly cells: readonly HeatCell[];
  readonly shade: (cell: HeatCell) => number;
}

function Grid({ title, columns, rows, cells, shade }: GridProps): VNode {
  const { selected, select, open } = useContext(PageContext);
  const stop = cells.find(({ point }) => point === selected) ?? cells[0];
  const cellAt = (row: string, column: string): VNode => {
    const cell = cells.find(
      ({ at }) => at[columns.name] === column && (!rows || at[rows.name] === row),
    );
    if (!cell) return <td key={column}>–</td>;
    const { point, at, text, tone = '', detail, warnings, isBest, isGain } = cell;
    const words = [loopsText(at), `${title} ${text}`, detail, isBest && 'the best', warnings];
    const label = words.filter(Boolean).join(', ');
    return (
      <td key={column}>
        <button
          class={[tone, isGain && 'gain', warnings && 'warned'].filter(Boolean).join(' ')}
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

/** Logarithmic, over at least a factor of two, so that a few percent do not fill the scale. */
function makeShader(cells: readonly HeatCell[]): (cell: HeatCell) => number {
  const values = cells.flatMap(({ value = 0 }) => (value > 0 ? [Math.log2(value)] : []));
  const most = Math.max(...values);
  const span = Math.max(1, most - Math.min(...values));
  return ({ value = 0 }) => (value > 0 ? 1 - (most - Math.log2(value)) / span : 0);
}
