// The line with which Vdbench starts a run, and what a run's name tells.
import type { Loops } from '#common/plan';

/** The run with which Vdbench fills luns that are missing or short. */
export const FILL = 'SD_format';
/** The run with which Vdbench checks the data against its journal. */
export const RECOVERY = 'journal_recovery';

export interface RunHeading {
  readonly isFileSystem: boolean;
  /** A number, `max`, `curve` or `variable`. The heading of a format has only its name. */
  readonly rate: number | string | undefined;
  readonly elapsed: number | undefined;
  readonly warmup: number;
  readonly loops: Loops;
}

const START = /^\d\d:\d\d:\d\d[.,]\d{3} Starting RD=(.*?)(?:; (?:I\/O rate|elapsed)\b.*)?\s*$/;
const RATE =
  /(?:I\/O rate[^:;]*: *(?:\w*ontrolled )?|fwdrate=)(\d{1,15}(?:\.\d+)?|max|curve|variable)/i;
const SIZE = /^(\d{1,15}(?:[.,]\d+)?)([kmgtp]?)$/;
export const FORMAT_PREFIX = 'format_for_';
const CURVE_POINT = /_\((\d+)%\)$/;

/** The name of the run that a line starts. */
export function parseRunStart(line: string): string | undefined {
  return START.exec(line)?.[1];
}

export function parseHeading(line: string): RunHeading {
  const [, elapsed] = /; elapsed=(\d{1,15})/.exec(line) ?? [];
  const [, warmup = 0] = / warmup=(\d{1,15})/.exec(line) ?? [];
  const [, loops = ''] = /For loops: (.*)/.exec(line) ?? [];
  const rate = RATE.exec(line)?.[1]?.toLowerCase();
  const pairs = [...loops.matchAll(/\b(?:for)?([a-z]+)=(\S+)/g)];
  return {
    isFileSystem: line.includes('fwdrate='),
    rate: rate === undefined ? undefined : parseValue(rate),
    elapsed: elapsed === undefined ? undefined : Number(elapsed),
    warmup: Number(warmup),
    loops: Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, parseValue(value)])),
  };
}

/** Whether Vdbench put the run in by itself, to create or lengthen files. 5.02 has its own name. */
export function isFill(name: string): boolean {
  return name === FILL || name.startsWith('File_format_or_append');
}

export function isFormat(name: string): boolean {
  return isFill(name) || name.startsWith(FORMAT_PREFIX);
}

/** Each time that a run at a percentage comes round again, Vdbench adds that to its name. */
export function plannedName(printed: string, heading: RunHeading | undefined): string {
  const { iorate, fwdrate } = heading?.loops ?? {};
  const isRelative = String(iorate ?? fwdrate).endsWith('%');
  return printed.replace(/(_\(\d+%\))\1*$/, isRelative ? '' : '$1');
}

/** The rd that a run comes from. */
export function definitionOf(name: string): string | undefined {
  if (isFill(name)) return undefined;
  return name.startsWith(FORMAT_PREFIX)
    ? name.slice(FORMAT_PREFIX.length)
    : name.replace(CURVE_POINT, '');
}

/** The rate of a curve's point, as a plan gives it. */
export function curveRateOf(name: string): string | undefined {
  const [, percent] = CURVE_POINT.exec(name) ?? [];
  return percent === undefined ? undefined : `${percent}% of curve`;
}

function parseValue(text: string): number | string {
  const [, digits, suffix = ''] = SIZE.exec(text) ?? [];
  if (digits === undefined) return text;
  const amount = Number(digits.replace(',', '.'));
  return suffix === '' ? amount : Math.round(amount * 1024 ** ('kmgtp'.indexOf(suffix) + 1));
}
