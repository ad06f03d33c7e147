import { createContext } from 'preact';

/** What all charts and tables of a page share. */
export interface PageState {
  /** `static` is a saved report as a viewer shows it that runs no scripts. */
  readonly kind: 'panel' | 'report' | 'static';
  /** The key of the selected point. */
  readonly selected?: string | undefined;
  readonly select: (point: string) => void;
  /** Selects it, and goes to its rd or, in a report, to its charts. */
  readonly open: (point: string) => void;
  /** The limit on mean latency. */
  readonly limitMs?: number | undefined;
  readonly setLimit: (ms: number | undefined) => void;
}

export const PageContext = createContext<PageState>({
  kind: 'static',
  select() {},
  open() {},
  setLimit() {},
});

const MOVES: Readonly<Record<string, readonly [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** A table's body is one stop for Tab, and the arrow keys move among its buttons. */
export function moveFocus(event: KeyboardEvent): void {
  const move = MOVES[event.key];
  const cell = event.target instanceof Element ? event.target.closest('td') : null;
  const body = cell?.closest('tbody');
  if (!move || !cell || !body || event.ctrlKey || event.metaKey || event.altKey) return;
  const [down, right] = move;
  const rows = [...body.rows];
  const row = rows.find((candidate) => candidate.contains(cell));
  const line = right ? [...(row?.cells ?? [])] : rows.map(({ cells }) => cells[cell.cellIndex]);
  const buttons = line.flatMap((entry) => entry?.querySelector('button') ?? []);
  const from = buttons.findIndex((button) => cell.contains(button));
  if (buttons.length < 2) return;
  buttons[Math.max(0, Math.min(from + down + right, buttons.length - 1))]?.focus();
  event.preventDefault();
}
