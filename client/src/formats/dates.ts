// Dates and times as tools print them, in the locale of their machine.
import type { TextSource } from './importer';

const LOCALES = 'en de fr es it pt nl sv da nb pl cs hu tr ru'.split(' ');

const START_CLOCK = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?`;
/** Abaqus and Molpro, ANSYS, and Nastran. */
const START_PATTERNS = [
  String.raw`\bDate:? +(?<day>\d\d?)-(?<month>[^\s-]{1,12})-(?<year>\d\d|\d{4}) +Time:? +${START_CLOCK}`,
  String.raw`\bDate Run: +(?<month>\d\d)/(?<day>\d\d)/(?<year>\d{4}) +Time: +${START_CLOCK}`,
  String.raw`(?:\bDate:|Nastran[^\n]{0,60} started) +\S+ (?<month>\S+) +(?<day>\d\d?) ${START_CLOCK}(?: \S+)? (?<year>\d{4})`,
].map((pattern) => new RegExp(pattern, 'i'));
const CLOCK = /(\d{1,2}):(\d\d):(\d\d)/;
const ZONE = /\b[A-Z]{1,4}T\b/;
const MORNING = /\ba\.? ?m\b\.?|上午|午前|오전/i;
const AFTERNOON = /\bp\.? ?m\b\.?|下午|午後|오후/i;

/** A letter that the file's encoding lacked has become `?`, or cannot be decoded. */
export function parseMonth(name: string): number | undefined {
  const [digits] = /^\d+/.exec(name) ?? [];
  if (digits !== undefined) return Number(digits);
  const letters = name.toLowerCase().replace(/\.$/, '');
  const pattern = new RegExp(`^${letters.replace(/\P{L}/gu, '.')}`, 'u');
  for (const locale of LOCALES) {
    const format = new Intl.DateTimeFormat(locale, { month: 'short', timeZone: 'UTC' });
    const names = Array.from({ length: 12 }, (_, month) => format.format(Date.UTC(2000, month)));
    const months = names.flatMap((known, at) => (pattern.test(known.toLowerCase()) ? at + 1 : []));
    if (months.length === 1) return months[0];
  }
  return undefined;
}

/** When a solver's or Molpro's job began, taken to be in this machine's time zone. */
export function findStartTime(sources: readonly TextSource[]): string | undefined {
  const times = sources.flatMap(({ head }) =>
    START_PATTERNS.flatMap((stamp) => toTimestamp(stamp.exec(head)?.groups) ?? []),
  );
  return times.length > 0 ? new Date(Math.min(...times)).toISOString() : undefined;
}

function toTimestamp(fields: RegExpExecArray['groups'] = {}): number | undefined {
  const { year, month, day, hour, minute, second = 0 } = fields;
  const monthNumber = month === undefined ? undefined : parseMonth(month);
  if (!monthNumber || monthNumber > 12 || Number(day) > 31) return undefined;
  const fullYear = Number(year) + (Number(year) < 70 ? 2000 : Number(year) < 100 ? 1900 : 0);
  const clock = [Number(hour), Number(minute), Number(second)] as const;
  return new Date(fullYear, monthNumber - 1, Number(day), ...clock).getTime();
}

interface LogTime {
  readonly secondOfDay: number;
  /** All but the time of day. */
  readonly date: string;
}

/** The time between two time stamps of a log. Absent where it is ambiguous. */
export function secondsBetween(start = '', end = ''): number | undefined {
  const [from, to] = [parseStamp(start), parseStamp(end)];
  if (!from || !to || ZONE.exec(from.date)?.[0] !== ZONE.exec(to.date)?.[0]) return undefined;
  const [fromDays, toDays] =
    from.date === to.date ? [[0], [0]] : [possibleDays(from), possibleDays(to)];
  const spans = fromDays
    .map((day, reading) => ((toDays[reading] ?? NaN) - day) * 86_400)
    .map((seconds) => seconds + to.secondOfDay - from.secondOfDay)
    .filter((seconds) => seconds >= 0);
  // Where 01/02 to 02/02 can be a day or a month, it is the day.
  return spans.length > 0 ? Math.min(...spans) : undefined;
}

function parseStamp(text: string): LogTime | undefined {
  const [, hours, minutes = 0, seconds = 0] = CLOCK.exec(text)?.map(Number) ?? [];
  if (hours === undefined) return undefined;
  const isAfternoon = AFTERNOON.test(text);
  const hour = isAfternoon || MORNING.test(text) ? (hours % 12) + (isAfternoon ? 12 : 0) : hours;
  const date = text.replace(CLOCK, '').replace(MORNING, '').replace(AFTERNOON, '');
  return { secondOfDay: hour * 3600 + minutes * 60 + seconds, date };
}

/** The number of the day, in each way that the date can be read. */
function possibleDays({ date }: LogTime): number[] {
  const [first = NaN, second = NaN, third = NaN] = date.match(/\d+/g)?.map(Number) ?? [];
  // The day of the week comes first, and can look like a month: "mar" is Tuesday in French.
  const words = date.replace(ZONE, '').match(/[\p{L}\ufffd]{3,}/gu) ?? [];
  const month = Number.isNaN(third) && words.map(parseMonth).findLast(Boolean);
  if (month) return [dayNumber(second, month, first)];
  if (first > 31) return [dayNumber(first, second, third)];
  return [dayNumber(third, second, first), dayNumber(third, first, second)];
}

function dayNumber(year: number, month: number, day: number): number {
  return month <= 12 && day <= 31 ? Date.UTC(year, month - 1, day) / 86_400_000 : NaN;
}
