// Reads the log that clients.sh writes. A point's figures all come at its end, host by host. Each
// host reports at moments of its own, so the reports of all are put on one line of time.
import type { Problem } from '#common/record';
import { IO_INTERFACES } from '#common/record';
import { addCounts, metricsOf, type Counts } from '#common/record/counts';
import { busyPercent, type CpuTicks } from '#common/record/cpu';
import { Placement } from '#languages/vdbench/placement';
import { warmupIntervals } from '#run/collector';
import type { RunEvent, Setup } from '#run/engines/engine';
import {
  findHost,
  listLinkedHosts,
  hostLostProblem,
  parseHostProblem,
  type LinkedHost,
} from '#run/hosts/links';
import type { JobRun } from '#run/job';
import { problemWithFio } from '../failures';
import { FioReports, transferSizeIn, sumCountsBy, countsBetween, type JobTotals } from '../reports';
import { runtimeSeconds } from '../translate';
import { linksWithSds } from './launch';
import { spreadOverHosts, type HostStream } from './spread';

/** A timed job that ends sooner than this part of its time was stopped. */
const NEARLY_ALL = 0.9;

interface HostClient {
  readonly hd: string;
  readonly host: LinkedHost;
  readonly streams: readonly HostStream[];
  readonly reports: FioReports;
  readonly snapshots: HostTotals[];
}

/** One host's totals at one moment, by job and direction. */
export interface HostTotals {
  readonly seconds: number;
  readonly totals: ReadonlyMap<string, JobTotals>;
}

/** The processors' ticks since a host's start, by the seconds since the point's. */
interface CpuSample extends CpuTicks {
  readonly seconds: number;
}

interface TimeSpan {
  /** That of the first interval that it covers, so a span with any warm-up in it is warm-up. */
  readonly number: number;
  readonly from: number;
  readonly to: number;
}

export function createHostsReader(setup: Setup): (line: string) => readonly RunEvent[] {
  const placement = new Placement(setup.job);
  let call: HostsCall | undefined;
  return (line) => {
    const [type, ...words] = line.split(' ');
    const [first = ''] = words;
    if (type === 'start') {
      const run = first === 'fill' ? undefined : Number(first);
      call = new HostsCall(run === undefined ? undefined : setup.job.runs[run], setup, placement);
      return [{ type: 'start', run, ioInterface: IO_INTERFACES.find((name) => name === words[1]) }];
    }
    const trouble = parseHostProblem(line, setup, call?.run);
    if (trouble) return [{ type: 'problem', ...trouble }];
    if (!call) return [];
    if (type === 'going')
      return [{ type: 'step', name: 'no figures until this point ends', seconds: Number(first) }];
    if (type === 'stopped') return call.intervals({ isWhole: false });
    if (type === 'failed') return [{ type: 'problem', ...call.failure() }];
    if (type === 'done') return call.end();
    call.take(type ?? '', words);
    return [];
  };
}

/** One point on all its hosts. */
class HostsCall {
  readonly run: JobRun | undefined;
  readonly #setup: Setup;
  readonly #placement: Placement;
  readonly #spread: ReadonlyMap<string, HostStream[]>;
  readonly #members: HostClient[] = [];
  readonly #cpu = new Map<number, CpuSample[]>();
  /** By the target's uptime. */
  #began = 0;

  constructor(run: JobRun | undefined, setup: Setup, placement: Placement) {
    this.run = run;
    this.#setup = setup;
    this.#placement = placement;
    this.#spread = run ? spreadOverHosts(run, placement) : new Map();
  }

  take(type: string, words: readonly string[]): void {
    const [first = 0, seconds = 0, busy = 0, all = 0] = words.slice(0, 4).map(Number);
    const member = this.#members.at(-1);
    if (type === 'hd') {
      this.#addClient(this.#placement.hds[first - 1]?.name ?? '');
    } else if (type === 'began') {
      this.#began = first;
    } else if (type === 'cpu') {
      const samples = this.#cpu.get(first) ?? [];
      samples.push({ seconds: seconds - this.#began, busy, all });
      this.#cpu.set(first, samples);
    } else if (type === 'tick') {
      member?.snapshots.push(snapshotOf(member.reports));
    } else {
      member?.reports.take(type, words);
    }
  }

  intervals({ isWhole }: { isWhole: boolean }): RunEvent[] {
    const all = this.#members.map(({ snapshots }) => snapshots);
    // A cancel can end the script before it has told of every host.
    if (all.length < this.#spread.size) return [];
    const spans = splitIntoIntervals(all, { interval: this.run?.interval ?? 1, isWhole });
    return spans.map((span) => this.#interval(span));
  }

  end(): RunEvent[] {
    const early = this.#members.find((member) => this.#hasStoppedEarly(member));
    if (early) {
      const problem = hostLostProblem([early.hd], 'its fio stopped early', this.#setup, this.run);
      return [...this.intervals({ isWhole: false }), { type: 'problem', ...problem }];
    }
    for (const { reports, snapshots } of this.#members) {
      reports.finish();
      snapshots.splice(-1, 1, snapshotOf(reports));
    }
    const intervals = this.intervals({ isWhole: true });
    const to = Math.max(0, ...this.#members.map(({ snapshots }) => lastReportSeconds(snapshots)));
    const whole = this.#interval({ number: 1, from: 0, to });
    const isMeasured = (event: RunEvent): boolean =>
      event.type === 'interval' && event.number > warmupIntervals(this.run);
    const reported = to > 0 ? metricsOf(whole.total, to) : undefined;
    return [...intervals, { type: 'done', reported, lacksIntervals: !intervals.some(isMeasured) }];
  }

  failure(): Problem {
    const members = this.#members;
    const failed =
      members.find(({ reports }) => reports.error) ??
      members.find(({ reports }) => reports.messages.some((line) => line.startsWith('fio'))) ??
      members.toSorted(
        (a, b) => lastReportSeconds(a.snapshots) - lastReportSeconds(b.snapshots),
      )[0];
    if (!failed) return { code: 'engine-failed', message: 'fio failed.' };
    const { hd, host, streams, reports, snapshots } = failed;
    const { messages, error } = reports;
    const links = linksWithSds(host, this.#setup, this.#placement);
    const stream = error && streams[error.job];
    const filled = links.find(({ name }) =>
      messages.some((line) => line.includes(`file ${name}:`)),
    );
    const blamed = stream ?? filled;
    const failedJob = error && blamed && { ...blamed, ...error };
    const problem = problemWithFio({ run: this.run, messages, failedJob }, links, this.#setup);
    const isUnreached =
      snapshots.length === 0 && messages.every((line) => line.startsWith('client'));
    const advice = isUnreached
      ? ' Its server was not reached: sshd must allow the forwarding of sockets (AllowStreamLocalForwarding).'
      : '';
    return { ...problem, message: `On ${hd}: ${problem.message}${advice}` };
  }

  #addClient(hd: string): void {
    const streams = this.#spread.get(hd) ?? [];
    const host = findHost(listLinkedHosts(this.#setup), hd);
    const reports = new FioReports(transferSizeIn(streams), this.run && runtimeSeconds(this.run));
    this.#members.push({ hd, host, streams, reports, snapshots: [] });
  }

  #hasStoppedEarly({ streams, snapshots }: HostClient): boolean {
    if (!this.run || 'maxdata' in this.run.parameters.rd) return false;
    const planned = (this.run.elapsed ?? 0) + this.run.warmup;
    const isTimed = streams.some(({ wd }) => wd.seekpct >= 0);
    return isTimed && lastReportSeconds(snapshots) < Math.min(NEARLY_ALL * planned, planned - 1);
  }

  #interval(span: TimeSpan): RunEvent & { type: 'interval' } {
    const parts = this.#members.flatMap(({ hd, streams, snapshots }) =>
      [...countsDuring(snapshots, span)].map(([job, counts]) => ({
        hd,
        stream: streams[job],
        counts,
      })),
    );
    const machines = new Set(this.#members.map(({ host }) => host.number));
    const samples = [...machines].map((number) => this.#cpu.get(number) ?? []);
    return {
      type: 'interval',
      number: span.number,
      seconds: span.to - span.from,
      total: addCounts(parts.map(({ counts }) => counts)),
      workloads: this.run && sumCountsBy(parts, ({ stream }) => stream?.wd.name ?? ''),
      storage: this.run && sumCountsBy(parts, ({ stream }) => stream?.sd.name ?? ''),
      hosts: sumCountsBy(parts, ({ hd }) => hd),
      cpuPct: cpuDuring(samples, span),
    };
  }
}

function snapshotOf(reports: FioReports): HostTotals {
  return { seconds: reports.seconds, totals: new Map(reports.latest) };
}

/**
 * The intervals end at the reports of one host. In a whole point that is the one that ran longest.
 * In any other it is the one that fell silent first, since a total without it would be wrong.
 */
function splitIntoIntervals(
  all: readonly (readonly HostTotals[])[],
  { interval, isWhole }: { interval: number; isWhole: boolean },
): TimeSpan[] {
  const byLength = all.toSorted((a, b) => lastReportSeconds(a) - lastReportSeconds(b));
  const times = (byLength.at(isWhole ? -1 : 0) ?? []).map(({ seconds }) => seconds);
  const last = times.at(-1) ?? 0;
  const numberAt = (seconds: number): number => Math.round(seconds / interval);
  const spans: TimeSpan[] = [];
  for (const to of times) {
    const from = spans.at(-1)?.to ?? 0;
    // The report that is due at the end comes just before the final one, and is left to it.
    const isDue = numberAt(to) > numberAt(from) && numberAt(to) < numberAt(last);
    if (to > from && (isDue || to === last)) spans.push({ number: numberAt(from) + 1, from, to });
  }
  return spans;
}

function lastReportSeconds(snapshots: readonly HostTotals[]): number {
  return snapshots.at(-1)?.seconds ?? 0;
}

/** What each job of a host did in a span. */
function countsDuring(snapshots: readonly HostTotals[], span: TimeSpan): Map<number, Counts> {
  const before = interpolateTotals(snapshots, span.from);
  const byJob = new Map<number, Counts>();
  for (const [key, total] of interpolateTotals(snapshots, span.to)) {
    const counts = countsBetween(before.get(key), total);
    const sum = byJob.get(total.job);
    byJob.set(total.job, sum ? addCounts([sum, counts]) : counts);
  }
  return byJob;
}

/** The mean of the hosts, as Vdbench gives it. Absent unless each was seen for half the span. */
function cpuDuring(
  hosts: readonly (readonly CpuSample[])[],
  { from, to }: TimeSpan,
): number | undefined {
  const shares = hosts.map((samples) => {
    const start = Math.max(from, samples[0]?.seconds ?? Infinity);
    const end = Math.min(to, samples.at(-1)?.seconds ?? 0);
    if (end - start < (to - from) / 2) return NaN;
    const ticksAt = (seconds: number): CpuTicks => {
      const { earlier, later, part } = findNeighbours(samples, seconds);
      const ticks = (kind: keyof CpuTicks): number =>
        interpolate(earlier?.[kind] ?? later?.[kind] ?? NaN, later?.[kind] ?? NaN, part);
      return { busy: ticks('busy'), all: ticks('all') };
    };
    return busyPercent(ticksAt(start), ticksAt(end)) ?? NaN;
  });
  const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
  return Number.isFinite(mean) ? mean : undefined;
}

/** Sums are interpolated between two reports. The latencies' bins are those of the nearer one. */
function interpolateTotals(
  snapshots: readonly HostTotals[],
  seconds: number,
): Map<string, JobTotals> {
  const { earlier, later, part } = findNeighbours(snapshots, seconds);
  const entries = [...(later?.totals ?? [])].map(([key, total]) => {
    const before = earlier?.totals.get(key);
    const nearer = part < 0.5 ? before : total;
    const interpolated: JobTotals = {
      ...total,
      bytes: interpolate(before?.bytes ?? 0, total.bytes, part),
      ios: interpolate(before?.ios ?? 0, total.ios, part),
      totalNs: interpolate(before?.totalNs ?? 0, total.totalNs, part),
      maxNs: nearer?.maxNs ?? 0,
      bins: nearer?.bins ?? new Map(),
    };
    return [key, interpolated] as const;
  });
  return new Map(entries);
}

/** The entries on either side of a moment, and how far it is from the one to the other. */
function findNeighbours<T extends { readonly seconds: number }>(
  entries: readonly T[],
  seconds: number,
): { earlier: T | undefined; later: T | undefined; part: number } {
  const index = entries.findIndex((entry) => entry.seconds > seconds);
  const later = entries[index];
  if (!later) return { earlier: undefined, later: entries.at(-1), part: 1 };
  const earlier = entries[index - 1];
  const start = earlier?.seconds ?? 0;
  return { earlier, later, part: (seconds - start) / (later.seconds - start) };
}

function interpolate(from: number, to: number, part: number): number {
  return from + part * (to - from);
}
