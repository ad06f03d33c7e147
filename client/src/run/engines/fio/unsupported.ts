// What fio cannot reproduce. Whatever passes here, the translation takes on trust.
import type { Plain, WdParameters, Named } from '#common/plan';
import { relativeRate } from '#common/plan/rates';
import type { Problem } from '#common/record';
import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import { findSpan, type Job, type JobRun } from '#run/job';
import {
  always,
  areLinuxFlags,
  findUnsupportedSettings,
  isPositive,
  isSingleRate,
  settingSpan,
  findMissingBaseRate,
  type Capabilities,
  unsupportedText,
} from '../support';
import { spreadOverHosts } from './hosts/spread';
import {
  hitPercent,
  isDeterministic,
  isMixed,
  isPaced,
  isSynchronous,
  listStreams,
  type FioStream,
} from './streams';

/** `sync=dsync` came with this version, and `flow` has been a share of the I/Os since shortly before. */
const NEWER_FEATURES = '3.24';
const MAX_SIZES = 64;

const CAPABILITIES: Capabilities = {
  general: { dedupratio: isPositive, dedupunit: isPositive, formatsds: (value) => value === false },
  rd: {
    iorate: isSingleRate,
    elapsed: isPositive,
    interval: isPositive,
    warmup: (seconds) => Number(seconds) >= 0,
    distribution: (words) => /^(exponential|deterministic)$/.test(String(words)),
    compratio: (ratio) => Number(ratio) >= 1,
    maxdata: isPositive,
  },
  wd: {
    sds: always,
    rdpct: Number.isInteger,
    seekpct: Number.isInteger,
    skew: isPositive,
    xfersize: (sizes) => isTransferSize([sizes].flat().map(Number)),
    range: isPlainRange,
    stride: (gaps) => new Set([gaps].flat()).size === 1,
    rhpct: isWholePercent,
    whpct: isWholePercent,
    streams: isPositive,
  },
  sd: {
    lun: always,
    size: isPositive,
    threads: isPositive,
    openflags: areLinuxFlags,
    offset: isPositive,
    align: isPositive,
    range: isPlainRange,
    hitarea: isPositive,
    dedupratio: isPositive,
  },
};

/** Settings that fio can do each by itself, but not together. */
interface Conflict {
  readonly section: 'rd' | 'wd' | 'sd';
  readonly key: string;
  readonly what: string;
  readonly applies: (stream: FioStream, run: JobRun) => boolean;
}

const CONFLICTS: readonly Conflict[] = [
  {
    section: 'sd',
    key: 'threads',
    what: 'fewer threads on an sd than it has workloads',
    applies: ({ threads }) => threads === 0,
  },
  {
    section: 'wd',
    key: 'seekpct',
    what: 'seekpct=eof with both reads and writes',
    applies: ({ wd }) => wd.seekpct < 0 && isMixed(wd),
  },
  {
    section: 'wd',
    key: 'seekpct',
    what: 'seekpct=eof together with a workload that has no end, or with maxdata',
    applies: ({ wd }, { parameters: { rd, wds } }) =>
      wd.seekpct < 0 && (wds.some(({ seekpct }) => seekpct >= 0) || 'maxdata' in rd),
  },
  {
    section: 'wd',
    key: 'stride',
    what: 'stride= unless every I/O seeks, in one direction and with one size',
    applies: ({ wd }) => 'stride' in wd && (wd.seekpct < 100 || isMixed(wd) || hasSizes(wd)),
  },
  {
    section: 'wd',
    key: 'streams',
    what: 'streams= unless they are sequential, at full speed, and have the same number of threads',
    applies: ({ wd, threads }, run) =>
      'streams' in wd && (wd.seekpct > 0 || isPaced(run) || threads % Number(wd.streams) !== 0),
  },
  {
    section: 'wd',
    key: 'streams',
    what: 'streams= together with range= or offset=',
    applies: ({ wd, sd }) => 'streams' in wd && ('range' in wd || 'range' in sd || 'offset' in sd),
  },
  {
    section: 'wd',
    key: 'rhpct',
    what: 'rhpct= and whpct= unless every I/O is random, and a mix has the same value for both',
    applies: ({ wd }) =>
      (isMixed(wd) && wd.rhpct !== wd.whpct) ||
      (hitPercent(wd) > 0 && (wd.seekpct < 100 || 'stride' in wd)),
  },
  {
    section: 'rd',
    key: 'distribution',
    what: 'distribution=deterministic with several transfer sizes',
    applies: ({ wd }, run) => isDeterministic(run) && hasSizes(wd),
  },
  {
    section: 'rd',
    key: 'maxdata',
    what: 'maxdata= with a rate given in percent',
    applies: (_, run) => 'maxdata' in run.parameters.rd && relativeRate(run) !== undefined,
  },
  {
    section: 'rd',
    key: 'iorate',
    what: 'a curve over several workloads that have no skew=',
    applies: ({ wd }, run) =>
      relativeRate(run)?.of === 'curve' && run.parameters.wds.length > 1 && wd.skew === undefined,
  },
  {
    section: 'wd',
    key: 'xfersize',
    what: 'dedupratio= with writes of another size than dedupunit',
    applies: ({ wd }, { parameters: { general } }) =>
      general?.dedupunit !== undefined && wd.rdpct < 100 && wd.xfersize !== general.dedupunit,
  },
];

/** Before this version, a client does not pass --status-interval on to its server. */
const OLDEST_FOR_HOSTS = '3.9';

/** Without a version, the job is judged for a current fio. */
export function findUnsupported(job: Job, version?: string): Problem[] {
  const unknown = findUnsupportedSettings(job, CAPABILITIES, 'fio');
  if (unknown.length > 0) return unknown;
  const conflicts = [...CONFLICTS, ...versionConflicts(version)].flatMap(
    (conflict) => findConflict(conflict, job) ?? [],
  );
  return [...conflicts, ...findMissingBaseRate(job)];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

function findConflict(conflict: Conflict, { plan, runs }: Job): Problem | undefined {
  const { section, key, what, applies } = conflict;
  for (const run of runs) {
    const stream = listStreams(run).find((candidate) => applies(candidate, run));
    if (!stream) continue;
    const name = section === 'rd' ? run.definition : stream[section].name;
    const span = settingSpan(plan, run, section, name, key);
    return { code: 'unsupported', message: unsupportedText('fio', what), span };
  }
  return undefined;
}

function versionConflicts(version: string | undefined): Conflict[] {
  if (version === undefined || !isOlder(version, NEWER_FEATURES)) return [];
  const age = `before version ${NEWER_FEATURES} (the target has ${version})`;
  return [
    {
      section: 'sd',
      key: 'openflags',
      what: `synchronous writes ${age}`,
      applies: ({ sd }) => isSynchronous(sd),
    },
    {
      section: 'wd',
      key: 'skew',
      what: `skew= at full speed ${age}`,
      applies: ({ wd }, run) => wd.skew !== undefined && !isPaced(run),
    },
  ];
}

function hasSizes({ xfersize }: WdParameters): boolean {
  return typeof xfersize !== 'number';
}

/** fio's ranges go in steps of their smallest size, and its mixes in whole percents. */
function isTransferSize(values: readonly number[]): boolean {
  const [first = 0, , step] = values;
  if (values.length === 3) return first > 0 && step === first;
  return (
    values.length <= 2 * MAX_SIZES &&
    values.every((value, index) => Number.isInteger(value) && value >= (index % 2 === 0 ? 1 : 0))
  );
}

/** A high end between 100 and 200 percent wraps round. */
function isPlainRange(range: Plain): boolean {
  const [low = 0, high = 0] = [range].flat().map(Number);
  return low >= 0 && low < high && (high <= 100 || low > 100 || high > 200);
}

function isWholePercent(value: Plain): boolean {
  return Number.isInteger(value) && Number(value) > 0 && Number(value) <= 100;
}

/** What fio cannot do on one host, and what it cannot do on several. */
export function findUnsupportedOnHosts(job: Job, version: string | undefined): Problem[] {
  const { plan } = withoutLoginCommands(job, { keepsPrograms: false });
  const alone = findUnsupported({ ...job, plan, runs: job.runs.map(withoutHosts) }, version);
  if (alone.length > 0) return alone;
  if (version !== undefined && isOlder(version, OLDEST_FOR_HOSTS)) {
    const message = `fio ${version} cannot report intervals from other hosts. Install fio ${OLDEST_FOR_HOSTS} or later on every host, or use Vdbench.`;
    return [{ code: 'unsupported', message }];
  }
  const placement = new Placement(job);
  for (const run of job.runs) {
    const streams = [...spreadOverHosts(run, placement).values()].flat();
    const split = streams.find(
      ({ wd, sd }) =>
        'streams' in wd && placement.lunsOf(sd).size > 1 && placement.hostsOf(wd).length > 1,
    );
    if (!split) continue;
    const message = unsupportedText('fio', 'streams= on an sd that several hosts use');
    return [{ code: 'unsupported', message, span: findSpan(plan, 'wd', split.wd.name, 'streams') }];
  }
  return [];
}

function withoutHosts(run: JobRun): JobRun {
  const { hds: _hds, wds, sds, ...rest } = run.parameters;
  const unplaced = <T extends Named>(one: T): T => ({ ...one, host: undefined, luns: undefined });
  return { ...run, parameters: { ...rest, wds: wds.map(unplaced), sds: sds.map(unplaced) } };
}
