// Dates as Vdbench prints them: in the machine's time zone, and mostly with its locale's months.
import { parseMonth } from '../dates';
import { secondsFrom, stepFrom, parseTimeOfDay } from './times';

/** What a line says of the calendar. */
export interface PrintedDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  /** Seconds of that day. */
  readonly time: number;
  /** In seconds ahead of UTC. */
  readonly offset: number | undefined;
}

/** In hours. Names with several meanings, such as CST and IST, are left out. */
const ZONES = new Map(
  Object.entries({
    'UTC GMT WET': 0,
    'CET MEZ WEST BST': 1,
    'CEST MESZ EET SAST': 2,
    'EEST MSK IDT': 3,
    'ICT WIB': 7,
    'HKT SGT AWST': 8,
    'JST KST': 9,
    AEST: 10,
    AEDT: 11,
    EDT: -4,
    'EST CDT': -5,
    MDT: -6,
    'MST PDT': -7,
    PST: -8,
  }).flatMap(([names, hours]) => names.split(' ').map((name) => [name, hours] as const)),
);

const CREATED = /, created (\d\d:\d\d:\d\d) (\S+) (\d\d) (\d{4}) (\S+)(?: \((\d\d:\d\d:\d\d) )?/;
const NUMERIC = /(?:^|\s)(\d\d)\/(\d\d)\/(\d{4})-(\d\d:\d\d:\d\d)-(\S+)/;
const WORKER = / -n \S+-(\d\d)(\d\d)(\d\d)-(\d\d)\.(\d\d)\.(\d\d)\.\d{3} /;
const HEADER = /^(\S+) (\d\d), (\d{4}) +\.*interval/i;

/** `now` is the time of the latest line that had one, which a table's header lacks. */
export function findDate(line: string, now: number): PrintedDate | undefined {
  const created = CREATED.exec(line);
  if (created) {
    const [, time = '', month = '', day, year, zone, utc] = created;
    const offset =
      utc === undefined
        ? parseZone(zone)
        : offsetBetween(parseTimeOfDay(utc), parseTimeOfDay(time));
    return validDate([year, parseMonth(month), day], parseTimeOfDay(time), offset);
  }
  const numeric = NUMERIC.exec(line);
  if (numeric) {
    const [, month, day, year, time = '', zone] = numeric;
    return validDate([year, month, day], parseTimeOfDay(time), parseZone(zone));
  }
  const worker = WORKER.exec(line);
  if (worker) {
    const [, year, month, day, ...time] = worker;
    return validDate([`20${year}`, month, day], parseTimeOfDay(time.join(':')), undefined);
  }
  const [, month, day, year] = HEADER.exec(line) ?? [];
  return month === undefined
    ? undefined
    : validDate([year, parseMonth(month), day], now, undefined);
}

/** The moment of a time of day that is near `known`. Without a zone, it is in this machine's. */
export function toMoment(time: number, known: PrintedDate): Date {
  const { year, month, day, offset } = known;
  const ms = Math.round(1000 * (known.time - stepFrom(time, known.time)));
  if (offset === undefined) return new Date(year, month - 1, day, 0, 0, 0, ms);
  return new Date(Date.UTC(year, month - 1, day, 0, 0, -offset, ms));
}

function validDate(
  date: readonly (string | number | undefined)[],
  time: number,
  offset: number | undefined,
): PrintedDate | undefined {
  const [year = NaN, month = NaN, day = NaN] = date.map(Number);
  const isSound = year >= 2000 && year < 2200 && month >= 1 && month <= 12 && day <= 31;
  return isSound && time >= 0 ? { year, month, day, time, offset } : undefined;
}

function parseZone(zone: string = ''): number | undefined {
  const [, sign, hours, minutes = 0] = /^(?:GMT)?([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  if (sign !== undefined) return Number(`${sign}1`) * (3600 * Number(hours) + 60 * Number(minutes));
  const known = ZONES.get(zone);
  return known === undefined ? undefined : 3600 * known;
}

/** Zones lie between 10 hours behind and just under 14 ahead, but for a few islands. */
function offsetBetween(utc: number, local: number): number {
  const behind = 10 * 3600;
  return 60 * Math.round((secondsFrom(utc - behind, local) - behind) / 60);
}
