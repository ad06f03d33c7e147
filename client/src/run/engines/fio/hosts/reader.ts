// Reads the log that clients.sh writes. A point's figures all come at its end, host by host.
import { addCounts, metricsOf } from '#common/record/counts';
import type { Problem } from '#common/record';
import { warmupIntervals } from '#run/collector';
import {
  findHost,
  listLinkedHosts,
  hostLostProblem,
  parseHostProblem,
  type LinkedHost,
} from '#run/hosts/links';
import { Placement } from '#languages/vdbench/placement';
import type { JobRun } from '#run/job';
import type { RunEvent, Setup } from '#run/engines/engine';
import { problemWithFio } from '../failures';
import { FioReports, sumCountsBy } from '../reports';
import { runtimeSeconds } from '../translate';
import { linksWithSds } from './launch';
import { countsDuring, cpuDuring, endOf, splitIntoIntervals } from './merge';
import type { CpuSample, Snapshot, TimeSpan } from './merge';
import { spreadOverHosts, type HostStream } from './spread';

/** A timed job that ends sooner than this part of its time was stopped. */
const NEARLY_ALL = 0.9;

interface HostClient {
  readonly hd: string;
  readonly host: LinkedHost;
  readonly streams: readonly HostStream[];
  readonly reports: FioReports;
  readonly snapshots: Snapshot[];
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
      return [{ type: 'start', run }];
    }
    const trouble = parseHostProblem(line, setup, call?.run);
    if (trouble) return [{ type: 'problem', ...trouble }];
    if (!call) return [];
    if (type === 'going')
      return [{ type: 'step', name: 'figures come at its end', seconds: Number(first) }];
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
      this.#enter(this.#placement.hds[first - 1]?.name ?? '');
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
    const to = Math.max(0, ...this.#members.map(({ snapshots }) => endOf(snapshots)));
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
      members.toSorted((a, b) => endOf(a.snapshots) - endOf(b.snapshots))[0];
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

  #enter(hd: string): void {
    const streams = this.#spread.get(hd) ?? [];
    const host = findHost(listLinkedHosts(this.#setup), hd);
    const reports = new FioReports(streams, this.run && runtimeSeconds(this.run));
    this.#members.push({ hd, host, streams, reports, snapshots: [] });
  }

  #hasStoppedEarly({ streams, snapshots }: HostClient): boolean {
    if (!this.run || 'maxdata' in this.run.parameters.rd) return false;
    const planned = (this.run.elapsed ?? 0) + this.run.warmup;
    const isTimed = streams.some(({ wd }) => wd.seekpct >= 0);
    return isTimed && endOf(snapshots) < Math.min(NEARLY_ALL * planned, planned - 1);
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

function snapshotOf(reports: FioReports): Snapshot {
  return { seconds: reports.seconds, totals: new Map(reports.latest) };
}
