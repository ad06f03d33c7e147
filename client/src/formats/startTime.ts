// When a solver's or Molpro's job began, from the opening of its files.
import type { TextSource } from './importer';
import { parseMonth } from './months';

const START_CLOCK = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?`;

/** Abaqus and Molpro, ANSYS, and Nastran. */
const START_PATTERNS = [
  String.raw`\bDate:? +(?<day>\d\d?)-(?<month>[^\s-]{1,12})-(?<year>\d\d|\d{4}) +Time:? +${START_CLOCK}`,
  String.raw`\bDate Run: +(?<month>\d\d)/(?<day>\d\d)/(?<year>\d{4}) +Time: +${START_CLOCK}`,
  String.raw`(?:\bDate:|Nastran[^\n]{0,60} started) +\S+ (?<month>\S+) +(?<day>\d\d?) ${START_CLOCK}(?: \S+)? (?<year>\d{4})`,
].map((pattern) => new RegExp(pattern, 'i'));

/** The earliest that the files give. It is taken to be in this machine's time zone. */
export function findStartTime(sources: readonly TextSource[]): string | undefined {
  const times = sources.flatMap(({ head }) =>
    START_PATTERNS.flatMap((stamp) => toTimestamp(stamp.exec(head)?.groups) ?? []),
  );
  return times.length > 0 ? new Date(Math.min(...times)).toISOString() : undefined;
}

function toTimestamp(
  fields: Readonly<Record<string, string | undefined>> = {},
): number | undefined {
  const { year, month, day, hour, minute, second = 0 } = fields;
  const monthNumber = month === undefined ? undefined : parseMonth(month);
  if (!monthNumber || monthNumber > 12 || Number(day) > 31) return undefined;
  const fullYear = Number(year) + (Number(year) < 70 ? 2000 : Number(year) < 100 ? 1900 : 0);
  const clock = [Number(hour), Number(minute), Number(second)] as const;
  return new Date(fullYear, monthNumber - 1, Number(day), ...clock).getTime();
}
