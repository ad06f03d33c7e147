import type { VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import { grouped } from '#common/words';
import type { Cell, DataTable } from '../model/view';
import { Choosing, moveFocus } from './choosing';
import { Choice } from './controls';

const ROWS_AT_FIRST = 600;
const BY_NAME = new Intl.Collator('en', { numeric: true });

interface Order {
  /** By its title, since a column may appear while a run goes on. */
  readonly column: string;
  readonly isRising: boolean;
}

/** The points, or their parts of one kind. Each kind keeps its own order. */
export function Sheets({ sheets }: { sheets: readonly DataTable[] }): VNode {
  const titles = sheets.map(({ title }) => title);
  const [title, setTitle] = useState<string | undefined>(undefined);
  const [orders, setOrders] = useState<Readonly<Record<string, Order>>>({});
  const chosen = Math.max(0, titles.indexOf(title ?? ''));
  const sheet = sheets[chosen];
  return (
    <>
      <div class="controls">
        <Choice title="By" options={titles} chosen={chosen} onChoose={(i) => setTitle(titles[i])} />
      </div>
      {sheet && (
        <Sorted
          sheet={sheet}
          order={orders[sheet.title]}
          onSort={(order) => setOrders({ ...orders, [sheet.title]: order })}
        />
      )}
    </>
  );
}

export function SortableSheet({ sheet }: { sheet: DataTable }): VNode {
  const [order, setOrder] = useState<Order | undefined>(undefined);
  return <Sorted sheet={sheet} order={order} onSort={setOrder} />;
}

function Sorted(props: {
  sheet: DataTable;
  order: Order | undefined;
  onSort: (order: Order) => void;
}): VNode {
  const { sheet, order, onSort } = props;
  const { selected, select, open } = useContext(Choosing);
  const [isWhole, setWhole] = useState(false);
  const [focused, setFocused] = useState<string | undefined>(undefined);
  const sorted = useMemo(() => inOrder(sheet, order), [sheet, order]);
  const rows = isWhole ? sorted : sorted.slice(0, ROWS_AT_FIRST);
  const ofSelected = rows.filter(({ pointKey }) => pointKey === selected);
  const stop = ofSelected.find(({ key }) => key === focused) ?? ofSelected[0] ?? rows[0];
  const reach = useMemo(() => reachOf(sheet), [sheet]);
  const sortBy = (column: string, isWords: boolean): void =>
    onSort({ column, isRising: order?.column === column ? !order.isRising : isWords });
  const direction = order?.isRising ? 'ascending' : 'descending';
  return (
    <div class="scroller tall">
      <table class="sheet" aria-label={sheet.title}>
        <thead>
          <tr>
            {sheet.columns.map(({ title, kind }) => (
              <th
                key={title}
                class={kind}
                scope="col"
                aria-sort={order?.column === title ? direction : 'none'}
              >
                <button onClick={() => sortBy(title, kind === 'words')}>{title}</button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          {rows.map((row) => (
            <tr
              key={row.key}
              aria-current={row.pointKey === selected}
              onClick={() => open(row.pointKey)}
            >
              <td class="words">
                <button
                  tabIndex={row === stop ? 0 : -1}
                  onFocus={() => {
                    setFocused(row.key);
                    select(row.pointKey);
                  }}
                >
                  {row.cells[0]?.text}
                </button>
                {row.warnings && (
                  <span class="flag" role="img" aria-label={row.warnings} title={row.warnings} />
                )}
              </td>
              {row.cells.slice(1).map((cell, index) => {
                const kind = sheet.columns[index + 1]?.kind;
                return (
                  <td class={`${kind} ${cell.tone ?? ''}`}>
                    {kind === 'interval' && <Interval cell={cell} reach={reach} />}
                    <span class="text">{cell.text}</span>
                    {cell.detail && <small>{cell.detail}</small>}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length < sorted.length && (
        <p class="note">
          These are the first {grouped(rows.length)} of {grouped(sorted.length)} rows.{' '}
          <button class="button" onClick={() => setWhole(true)}>
            Show All
          </button>
        </p>
      )}
    </div>
  );
}

/** A change and its interval, on a scale that has no change in its middle. */
function Interval({ cell: { value, interval }, reach }: { cell: Cell; reach: number }): VNode {
  const share = (pct: number): number => Math.max(0, Math.min(100, 50 + (50 * pct) / reach));
  return (
    <span class="whiskers" aria-hidden="true">
      {interval && (
        <i style={{ left: `${share(interval[0])}%`, right: `${100 - share(interval[1])}%` }} />
      )}
      {value !== undefined && <b style={{ left: `${share(value)}%` }} />}
    </span>
  );
}

/** One very wide interval must not squeeze all others, so it runs off the scale. */
function reachOf({ columns, rows }: DataTable): number {
  const drawn = rows.flatMap(({ cells }) =>
    cells.filter((_, i) => columns[i]?.kind === 'interval'),
  );
  return 1.4 * Math.max(5, ...drawn.map(({ value = 0 }) => Math.abs(value)));
}

/** What was not measured comes last, in either direction. */
function inOrder({ rows, columns }: DataTable, order: Order | undefined): DataTable['rows'] {
  if (!order) return rows;
  const sign = order.isRising ? 1 : -1;
  const column = columns.findIndex(({ title }) => title === order.column);
  const isWords = columns[column]?.kind === 'words';
  const isBlank = (cell: Cell): number => Number(isWords ? !cell.text : cell.value === undefined);
  return rows.toSorted((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    if (!a || !b) return 0;
    const difference =
      a.value !== undefined && b.value !== undefined
        ? a.value - b.value
        : BY_NAME.compare(a.text, b.text);
    return isBlank(a) - isBlank(b) || sign * difference;
  });
}
