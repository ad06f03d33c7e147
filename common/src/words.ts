// Wording that the languages and the views share.

const SIZE_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.abs(bytes)) / 10), SIZE_UNITS.length);
  const unit = SIZE_UNITS[power - 1];
  if (unit === undefined) return counted(bytes, 'byte');
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 2 : amount < 100 ? 1 : 0))} ${unit}`;
}

/** A size as a profile would spell it: 4096 is `4k`. */
export function suffixedSize(bytes: number): string {
  const suffixes = ['', 'k', 'm', 'g', 't'];
  const power = suffixes.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return bytes === 0 || power < 1 ? String(bytes) : `${bytes / 1024 ** power}${suffixes[power]}`;
}

export function durationText(seconds: number): string {
  const whole = Math.round(seconds);
  const parts = [
    { amount: Math.floor(whole / 3600), unit: 'h' },
    { amount: Math.floor((whole % 3600) / 60), unit: 'min' },
    { amount: whole % 60, unit: 's' },
  ];
  const shown = parts.filter(({ amount }) => amount > 0);
  if (shown.length === 0) return `${whole} s`;
  return shown.map(({ amount, unit }) => `${grouped(amount)} ${unit}`).join(' ');
}

/** With thousands separators, the same in every locale. */
export function grouped(amount: number): string {
  return String(amount).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export function counted(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listed(names: readonly string[], conjunction = 'and', most = 8): string {
  const shown = names.slice(0, most);
  const last = names.length > most ? `${grouped(names.length - most)} more` : shown.pop();
  return shown.length === 0 ? (last ?? '') : `${shown.join(', ')} ${conjunction} ${last}`;
}

/** A heading with its entries indented below it. No entries give no lines. */
export function listUnder(heading: string, entries: readonly string[]): string[] {
  return entries.length === 0 ? [] : [`${heading}:`, ...entries.map((entry) => `  ${entry}`)];
}

export function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function shortened(text: string, most = 60): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Makes users' text inert in Markdown, also inside a table cell. */
export function markdownText(text: string): string {
  return text.replace(/[\r\n]+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}
