// When, where and how Vdbench was started.
import { parseMonth } from '../dates';
import type { ImportedRun } from '../importer';
import { stepFrom, parseTimeOfDay, secondsFrom } from './times';

export type CommandLine = Pick<RunMetadata, 'words' | 'extras'>;

const PATTERNS = {
  version: /Vdbench distribution: \D*(\d)(\d\d)(\d\d)?(\w*)/,
  argument: / input argument scanned: '(.*)'/,
  extras: / Adding ',(\S+)' to each one-line RD/,
  system: /^\S+ os\.(name|version) +(.*\S)/,
  worker: /Starting slave: .* -m (\S+) -n (\S+)-\d+-\d{6}-\S+ -l (\S+)-\d+ /,
};

/** The metadata of one file. */
export class RunMetadata {
  version: string | undefined;
  /** What Vdbench was given. It prints a flag and its value as one word. */
  readonly words: string[] = [];
  /** What `+` added to each rd. */
  extras: string | undefined;
  readonly system = new Map<string, string>();
  master: string | undefined;
  /** The system of each hd. */
  readonly hosts = new Map<string, string>();
  date: PrintedDate | undefined;
  /** The first time of day, and the seconds from there to the last. */
  from = NaN;
  seconds = 0;
  #now = NaN;

  takeRow(line: string): void {
    const isFirst = Number.isNaN(this.from);
    this.#advance(parseTimeOfDay(line));
    if (isFirst) this.date ??= findDate(line, this.#now);
  }

  take(line: string): void {
    this.#advance(parseTimeOfDay(line));
    this.date ??= findDate(line, this.#now);
    if (Number.isNaN(this.from) && this.date) this.#advance(this.date.time);

    const [, major, minor, patch, suffix] = PATTERNS.version.exec(line) ?? [];
    if (major) this.version ??= `${[major, minor, patch].filter(Boolean).join('.')}${suffix}`;
    const [, word] = PATTERNS.argument.exec(line) ?? [];
    if (word !== undefined) this.words.push(word);
    this.extras ??= PATTERNS.extras.exec(line)?.[1];
    const [, key, value] = PATTERNS.system.exec(line) ?? [];
    if (key && value) this.system.set(key, value);
    const [, master, system, hd] = PATTERNS.worker.exec(line) ?? [];
    if (hd && system) this.hosts.set(hd, system);
    this.master ??= master;
  }

  #advance(time: number): void {
    if (Number.isNaN(time)) return;
    if (Number.isNaN(this.from)) this.from = time;
    else this.seconds += stepFrom(this.#now, time);
    this.#now = time;
  }
}

type Period = Pick<ImportedRun, 'startedAt' | 'finishedAt'>;

/** Of config.html, only the name and the memory of the machine are taken. */
export function mergeMetadata(
  all: readonly RunMetadata[],
  config = '',
): Period & Pick<ImportedRun, 'engineVersion' | 'environment'> {
  const { master, hosts } = all.find((one) => one.master) ?? {};
  const system = all.find((one) => one.system.size > 0)?.system;
  const [, name] = /uname -a\n\S+ (\S+)/.exec(config) ?? [];
  const [, kib] = /^MemTotal: +(\d{1,15}) kB/m.exec(config) ?? [];
  const host = name ?? (master === 'localhost' ? undefined : master);
  const hds = [...(hosts ?? [])].map(([hd, at]) => ({ name: hd, host: at }));
  const environment = {
    ...(host && { host }),
    ...(system && { os: [system.get('name'), system.get('version')].join(' ').trim() }),
    ...(kib && { memory: Number(kib) * 1024 }),
    ...(hds.length > 1 && { hosts: hds }),
  };
  const engineVersion = all.find(({ version }) => version)?.version ?? 'unknown';
  return { engineVersion, environment, ...findPeriod(all) };
}

function findPeriod(all: readonly RunMetadata[]): Period {
  const dates = all.flatMap(({ date }) => date ?? []);
  const known = dates.find(({ offset }) => offset !== undefined) ?? dates[0];
  const periods = all.flatMap(({ from, seconds }) => {
    const start = known && from >= 0 ? toMoment(from, known).getTime() : undefined;
    return start === undefined ? [] : [start, start + 1000 * Math.max(0, seconds)];
  });
  if (periods.length === 0) return {};
  return {
    startedAt: new Date(Math.min(...periods)).toISOString(),
    finishedAt: new Date(Math.max(...periods)).toISOString(),
  };
}

/** A date as Vdbench prints it: in the machine's time zone, and mostly with its locale's months. */
interface PrintedDate {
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

const CLOCK = String.raw`\d\d:\d\d:\d\d`;
/** A report's title, status.html, a worker's command line, and a table's header. */
const DATES = [
  String.raw`, created (?<time>${CLOCK}) (?<month>\S+) (?<day>\d\d) (?<year>\d{4}) (?<zone>\S+)(?: \((?<utc>${CLOCK}) )?`,
  String.raw`(?:^|\s)(?<month>\d\d)/(?<day>\d\d)/(?<year>\d{4})-(?<time>${CLOCK})-(?<zone>\S+)`,
  String.raw` -n \S+-(?<year>\d\d)(?<month>\d\d)(?<day>\d\d)-(?<time>\d\d\.\d\d\.\d\d)\.\d{3} `,
  String.raw`^(?<month>\S+) (?<day>\d\d), (?<year>\d{4}) +\.*interval`,
].map((pattern) => new RegExp(pattern, 'i'));

/** `now` is the time of the latest line that had one, which a table's header lacks. */
function findDate(line: string, now: number): PrintedDate | undefined {
  const fields = DATES.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
  if (!fields) return undefined;
  const { year: digits = '', month: name = '', time: clock, zone, utc } = fields;
  const year = Number(digits.padStart(4, '20'));
  const [month, day] = [parseMonth(name) ?? NaN, Number(fields['day'])];
  const time = clock === undefined ? now : parseTimeOfDay(clock.replaceAll('.', ':'));
  const offset = utc === undefined ? parseZone(zone) : offsetBetween(parseTimeOfDay(utc), time);
  const isValid = year >= 2000 && year < 2200 && month >= 1 && month <= 12 && day <= 31;
  return isValid && time >= 0 ? { year, month, day, time, offset } : undefined;
}

/** The moment of a time of day that is near `known`. Without a zone, it is in this machine's. */
function toMoment(time: number, known: PrintedDate): Date {
  const { year, month, day, offset } = known;
  const ms = Math.round(1000 * (known.time - stepFrom(time, known.time)));
  if (offset === undefined) return new Date(year, month - 1, day, 0, 0, 0, ms);
  return new Date(Date.UTC(year, month - 1, day, 0, 0, -offset, ms));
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
