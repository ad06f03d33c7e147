import type { VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import { grouped } from '#common/words';
import type { Cell, DataTable } from '../model/view';
import { PageContext, moveFocus } from './state';
import { useRemembered } from './memory';
import { Choice, Section } from './controls';

const ROWS_AT_FIRST = 600;
const BY_NAME = new Intl.Collator('en', { numeric: true });

interface SortOrder {
  /** By its title, since a column may appear while a run goes on. */
  readonly column: string;
  readonly isRising: boolean;
}

/** The table by point, or by one kind of part. */
export function PointTables({ tables }: { tables: readonly DataTable[] }): VNode | null {
  const titles = tables.map(({ title }) => title);
  const [title, setTitle] = useRemembered<string | undefined>('table', undefined);
  const chosen = Math.max(0, titles.indexOf(title ?? ''));
  const table = tables[chosen];
  if (!table) return null;
  return (
    <Section id="points" title="All points">
      <div class="controls">
        <Choice
          title="One row per"
          options={titles}
          chosen={chosen}
          onChoose={(i) => setTitle(titles[i])}
        />
      </div>
      <SortableTable key={table.title} table={table} />
    </Section>
  );
}

export function CaptionedTable({ table }: { table: DataTable }): VNode | null {
  if (table.rows.length === 0) return null;
  return (
    <figure>
      <figcaption>{table.title}</figcaption>
      <SortableTable table={table} />
    </figure>
  );
}

export function SortableTable({ table }: { table: DataTable }): VNode {
  const [order, setOrder] = useRemembered<SortOrder | undefined>(`order ${table.title}`, undefined);
  const { kind: page, selected, select, open } = useContext(PageContext);
  const [isWhole, setWhole] = useState(page === 'static');
  const [focused, setFocused] = useState<string | undefined>(undefined);
  const sorted = useMemo(() => sortRows(table, order), [table, order]);
  const rows = isWhole ? sorted : sorted.slice(0, ROWS_AT_FIRST);
  const ofSelected = rows.filter(({ pointKey }) => pointKey === selected);
  const stop = ofSelected.find(({ key }) => key === focused) ?? ofSelected[0] ?? rows[0];
  const limitPct = useMemo(() => findScaleLimit(table), [table]);
  const sortBy = (column: string, isWords: boolean): void =>
    setOrder({ column, isRising: order?.column === column ? !order.isRising : isWords });
  const direction = order?.isRising ? 'ascending' : 'descending';
  return (
    <>
      <div class="scroller tall">
        <table class="data" aria-label={table.title}>
          <thead>
            <tr>
              {table.columns.map(({ title, kind }) => (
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
                  const kind = table.columns[index + 1]?.kind;
                  return (
                    <td class={`${kind} ${cell.tone ?? ''}`}>
                      {kind === 'interval' && <Interval {...cell} limitPct={limitPct} />}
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
      {table.note && <p class="note">{table.note}</p>}
    </>
  );
}

/** A change and its interval, on a scale that has no change in its middle. */
function Interval({ value, interval, limitPct }: Cell & { limitPct: number }): VNode {
  const share = (pct: number): number => Math.max(0, Math.min(100, 50 + (50 * pct) / limitPct));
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
function findScaleLimit({ columns, rows }: DataTable): number {
  const drawn = rows.flatMap(({ cells }) =>
    cells.filter((_, i) => columns[i]?.kind === 'interval'),
  );
  return 1.4 * Math.max(5, ...drawn.map(({ value = 0 }) => Math.abs(value)));
}

/** What was not measured comes last, in either direction. */
function sortRows({ rows, columns }: DataTable, order: SortOrder | undefined): DataTable['rows'] {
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
