// When, where and how Vdbench was started.
import type { Environment } from '#common/record';
import type { ImportedRun, TextSource } from '../importer';
import { findDate, toMoment, type PrintedDate } from './dates';
import { stepFrom, parseTimeOfDay } from './times';

/** What Vdbench was given. It prints a flag and its value as one word. */
export interface CommandLine {
  readonly words: readonly string[];
  /** What `+` added to each rd. */
  readonly extras: string | undefined;
}

const PATTERNS = {
  version: /Vdbench distribution: \D*(\d)(\d\d)(\d\d)?(\w*)/,
  argument: / input argument scanned: '(.*)'/,
  extras: / Adding ',(\S+)' to each one-line RD/,
  system: /^\S+ os\.(name|version) +(.*\S)/,
  worker: /Starting slave: .* -m (\S+) -n (\S+)-\d+-\d{6}-\S+ -l (\S+)-\d+ /,
};

/** What one file tells. */
export class RunMetadata implements CommandLine {
  version: string | undefined;
  readonly words: string[] = [];
  extras: string | undefined;
  readonly system = new Map<string, string>();
  master: string | undefined;
  /** The system of each hd. */
  readonly hosts = new Map<string, string>();
  dated: PrintedDate | undefined;
  /** The first time of day, and the seconds from there to the last. */
  from = NaN;
  seconds = 0;
  #now = NaN;

  takeRow(line: string): void {
    const isFirst = Number.isNaN(this.from);
    this.#advance(parseTimeOfDay(line));
    if (isFirst) this.dated ??= findDate(line, this.#now);
  }

  take(line: string): void {
    this.#advance(parseTimeOfDay(line));
    this.dated ??= findDate(line, this.#now);
    if (Number.isNaN(this.from) && this.dated) this.#advance(this.dated.time);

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

type MergedMetadata = Pick<
  ImportedRun,
  'engineVersion' | 'environment' | 'startedAt' | 'finishedAt'
>;

/** Of config.html, only the name and the memory of the machine are taken. */
export function mergeMetadata(
  all: readonly RunMetadata[],
  config: TextSource | undefined,
): MergedMetadata {
  return {
    engineVersion: all.find(({ version }) => version)?.version ?? 'unknown',
    environment: buildEnvironment(all, config?.head ?? ''),
    ...findPeriod(all),
  };
}

function buildEnvironment(all: readonly RunMetadata[], config: string): Environment {
  const { master, hosts } = all.find((told) => told.master) ?? {};
  const system = all.find((told) => told.system.size > 0)?.system;
  const [, name] = /uname -a\n\S+ (\S+)/.exec(config) ?? [];
  const [, kib] = /^MemTotal: +(\d{1,15}) kB/m.exec(config) ?? [];
  const host = name ?? (master === 'localhost' ? undefined : master);
  const hds = [...(hosts ?? [])].map(([hd, at]) => ({ name: hd, host: at }));
  return {
    ...(host === undefined ? {} : { host }),
    ...(system ? { os: [system.get('name'), system.get('version')].join(' ').trim() } : {}),
    ...(kib === undefined ? {} : { memory: Number(kib) * 1024 }),
    ...(hds.length > 1 ? { hosts: hds } : {}),
  };
}

function findPeriod(all: readonly RunMetadata[]): Pick<MergedMetadata, 'startedAt' | 'finishedAt'> {
  const dates = all.flatMap(({ dated }) => dated ?? []);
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
