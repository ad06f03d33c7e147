// The time between two stamps of a log, which are written in the locale of the machine.
import { parseMonth } from '../months';

const CLOCK = /(\d{1,2}):(\d\d):(\d\d)/;
const ZONE = /\b[A-Z]{1,4}T\b/;
const MORNING = /\ba\.? ?m\b\.?|上午|午前|오전/i;
const AFTERNOON = /\bp\.? ?m\b\.?|下午|午後|오후/i;

interface LogTime {
  readonly secondOfDay: number;
  /** All but the time of day. */
  readonly date: string;
}

/** Absent where the stamps do not settle it. */
export function secondsBetween(start = '', end = ''): number | undefined {
  const [from, to] = [parseStamp(start), parseStamp(end)];
  if (!from || !to || zoneOf(from) !== zoneOf(to)) return undefined;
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

function zoneOf({ date }: LogTime): string | undefined {
  return ZONE.exec(date)?.[0];
}

/** The number of the day, in each way that the date can be read. */
function possibleDays({ date }: LogTime): number[] {
  const [first = NaN, second = NaN, third = NaN] = date.match(/\d+/g)?.map(Number) ?? [];
  // The day of the week comes first, and can look like a month: "mar" is Tuesday in French.
  const words = date.replace(ZONE, '').match(/\p{L}{3,}/gu) ?? [];
  const month = Number.isNaN(third) && words.map(parseMonth).findLast(Boolean);
  if (month) return [dayNumber(second, month, first)];
  if (first > 31) return [dayNumber(first, second, third)];
  return [dayNumber(third, second, first), dayNumber(third, first, second)];
}

function dayNumber(year: number, month: number, day: number): number {
  return month <= 12 && day <= 31 ? Date.UTC(year, month - 1, day) / 86_400_000 : NaN;
}
