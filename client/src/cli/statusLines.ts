// The lines at the bottom of a terminal that are rewritten in place, below everything that is logged.

interface StatusState {
  lines: readonly string[];
  isDrawn: boolean;
  /** How many prompts have the terminal. */
  prompts: number;
}

/** The command line's entry and its commands are separate bundles, which share one terminal. */
const shared: typeof globalThis & { benchlensStatus?: StatusState } = globalThis;
const state = (shared.benchlensStatus ??= { lines: [], isDrawn: false, prompts: 0 });

const ERASE_BELOW = '\r\x1b[J';
const CURSOR_UP = '\x1b[A';
const WRAP = { off: '\x1b[?7l', on: '\x1b[?7h' };
const USUAL_COLUMNS = 80;

export function canShowStatus(): boolean {
  return process.stderr.isTTY && process.env['TERM'] !== 'dumb';
}

/** Some terminals wrap as soon as the last column is written. */
export function statusWidth(): number {
  return (process.stderr.columns || USUAL_COLUMNS) - 1;
}

/** No lines remove the status. */
export function showStatus(lines: readonly string[]): void {
  state.lines = lines;
  writeAboveStatus('');
}

export function writeAboveStatus(text: string): void {
  const erase = state.isDrawn ? ERASE_BELOW : '';
  state.isDrawn = state.lines.length > 0 && state.prompts === 0;
  const all = erase + text + (state.isDrawn ? drawText(state.lines) : '');
  if (all !== '') process.stderr.write(all);
}

export async function withoutStatus<T>(prompt: () => Promise<T>): Promise<T> {
  state.prompts++;
  writeAboveStatus('');
  try {
    return await prompt();
  } finally {
    state.prompts--;
    writeAboveStatus('');
  }
}

/**
 * The cursor is left at the start of the status, so that one erase also removes an echoed ^C, and
 * lines that a resize has wrapped. Wrapping is off because a wide character takes two columns.
 */
function drawText(lines: readonly string[]): string {
  const width = statusWidth();
  const fitted = lines.map((line) => {
    const characters = Array.from(line.replace(/\p{Cc}/gu, '\ufffd'));
    return characters.length > width
      ? `${characters.slice(0, Math.max(0, width - 1)).join('')}…`
      : characters.join('');
  });
  return `${WRAP.off}${fitted.join('\n')}${WRAP.on}\r${CURSOR_UP.repeat(lines.length - 1)}`;
}
