import { grouped, sizeText } from '#common/words';
import type { Reporter } from '../findings';
import { SECTOR } from '../keywords/types/raw';
import { VDBENCH_LIMITS } from '../limits';
import {
  itemSpan,
  label,
  numberOf,
  numbersIn,
  placeOf,
  setting,
  valueOf,
  valueSpan,
} from '../model/definition';
import type { Definition, Item } from '../model/definition';
import { loopNamed, numbersFor, type Job, type Workload } from '../model/jobs';
import type { Profile } from '../model/profile';
import { transferSizes, writesRaw } from '../model/storage';
import { LATEST } from '#common/configuration/vdbenchVersions';
import { checkArea } from './area';
import { concatenationOf, reportConflict } from './general';

export function checkRawRuns(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'raw') return;
  for (const wd of profile.catalogs.wd.members) {
    if (numberOf(wd, 'iorate') && numberOf(wd, 'skew')) {
      reportConflict(setting(wd, 'skew'), setting(wd, 'iorate'), report);
    }
  }
  const concatenation = concatenationOf(profile);
  const { dedup } = profile;
  const jobs = profile.jobs.filter((job) => job.isSound);
  for (const job of jobs) {
    checkSizeLoop(job, report);
    checkPriorities(job, report);
    if (dedup) checkUsesAll(job, dedup, profile, report);
    for (const workload of job.workloads) {
      checkStride(workload.definition, profile, report);
      if (!concatenation) checkStorage(job, workload, profile, report);
    }
  }
  if (jobs.length === 0 || jobs.length < profile.jobs.length) return;
  if (concatenation) checkConcatenation(profile, concatenation, report);
  if (profile.validation) checkValidatedSizes(jobs, report);
}

function checkSizeLoop(job: Job, report: Reporter): void {
  const loop = loopNamed(job, 'xfersize');
  if (!loop) return;
  const odd = numbersIn(loop.values).find((size) => size % SECTOR !== 0 || size <= 0);
  if (odd === undefined) return;
  const advice =
    odd > 0 && odd <= 100
      ? ' On an rd every number is a size: a mix of sizes belongs on the wd.'
      : '';
  report.add(
    'invalid-value',
    valueSpan(loop.item),
    `The size ${odd} is no positive multiple of 512.${advice}`,
  );
}

function checkPriorities({ rd, workloads }: Job, report: Reporter): void {
  if (!workloads.some(asksForPriority)) return;
  const wds = workloads.map(({ definition }) => definition);
  const rank = (wd: Definition): number => numberOf(wd, 'priority') ?? Infinity;
  const fixed = wds.filter((wd) => numberOf(wd, 'iorate'));
  const unranked = fixed.find((wd) => rank(wd) === Infinity);
  const free = wds.filter((wd) => !numberOf(wd, 'iorate'));
  const firstFree = free.reduce((least, wd) => Math.min(least, rank(wd)), Infinity);
  if (unranked) {
    report.add(
      'bad-priority',
      placeOf(unranked, 'iorate'),
      'A wd with iorate= needs priority= too.',
    );
  } else if (new Set(wds.map(rank).filter(Number.isFinite)).size < wds.length) {
    const message =
      'Once one of these workloads has priority= or iorate=, each needs a priority of its own.';
    report.add('bad-priority', placeOf(rd, 'wd'), message);
  } else if (fixed.some((wd) => rank(wd) > firstFree)) {
    report.add(
      'bad-priority',
      placeOf(rd, 'wd'),
      'The workloads with iorate= must have the lowest priority numbers.',
    );
  }
}

function asksForPriority({ definition }: Workload): boolean {
  return Boolean(setting(definition, 'priority') ?? setting(definition, 'iorate')?.value);
}

function checkStride(wd: Definition, { surroundings }: Profile, report: Reporter): void {
  const stride = setting(wd, 'stride');
  if (!stride || surroundings.version !== LATEST) return;
  const [seekShare = 100] = numbersIn(valueOf(wd, 'seekpct'));
  if (seekShare <= 0) reportConflict(stride, setting(wd, 'seekpct'), report);
}

function checkStorage(
  job: Job,
  { definition: wd, targets }: Workload,
  profile: Profile,
  report: Reporter,
): void {
  const xfersize = valueOf(wd, 'xfersize');
  const step =
    Array.isArray(xfersize) && xfersize.length === 3 ? numbersIn(xfersize)[2] : undefined;
  for (const sd of targets.sorts) {
    if (step !== undefined && !loopNamed(job, 'xfersize') && numberOf(sd, 'align') !== step) {
      const message = `With (min,max,align), ${label(sd)} needs align=${step}.`;
      report.add('conflicting-settings', placeOf(wd, 'xfersize'), message);
    } else if (!loopNamed(job, 'threads') && (numberOf(sd, 'threads') ?? 1) < 1) {
      report.add(
        'invalid-value',
        placeOf(sd, 'threads'),
        'With no threads, the run has nothing to work with.',
      );
    } else if (numbersFor(job, 'threads', sd).some(isTooManyThreads)) {
      const loop = loopNamed(job, 'threads');
      const message = `Vdbench gives an sd at most ${grouped(VDBENCH_LIMITS.threadsPerSd)} threads.`;
      report.add('invalid-value', loop ? itemSpan(loop.item) : placeOf(sd, 'threads'), message);
    } else {
      checkStreams(job, wd, sd, report);
      checkArea(job, { wd, sd }, profile, report);
    }
  }
}

function isTooManyThreads(threads: number): boolean {
  return threads > VDBENCH_LIMITS.threadsPerSd;
}

function checkStreams(job: Job, wd: Definition, sd: Definition, report: Reporter): void {
  const streams = setting(wd, 'streams');
  if (!streams) return;
  const count = Number(streams.value);
  const odd = numbersFor(job, 'threads', sd).find((threads) => threads % count !== 0);
  let message: string | undefined;
  if (job.workloads.length > 1 && job.workloads[0]?.definition === wd) {
    message = `A wd with streams= must run alone, but ${label(job.rd)} has others.`;
  } else if (odd !== undefined) {
    message = `The ${odd} threads of ${label(sd)} must be a multiple of streams=${count}.`;
  } else if (valueOf(job.rd, 'iorate') !== 'max') {
    message = `streams= needs iorate=max on ${label(job.rd)}.`;
  }
  if (message !== undefined) report.add('conflicting-settings', itemSpan(streams), message);
}

function checkUsesAll(
  { rd, workloads, split }: Job,
  dedup: Item,
  { catalogs }: Profile,
  report: Reporter,
): void {
  const all = catalogs.sd.members;
  const used = new Set(workloads.flatMap(({ targets }) => targets.members));
  const isSplit = split !== undefined && all.length > (split === 'range' ? 1 : split);
  if (used.size === all.length && !isSplit) return;
  const message = `With ${dedup.syntax.keyword}=, every run must use all ${all.length} sds.`;
  report.add('conflicting-settings', placeOf(rd, 'sd', 'wd'), message);
}

function checkConcatenation(
  { jobs, catalogs }: Profile,
  concatenation: Item,
  report: Reporter,
): void {
  const threadless = catalogs.wd.members.find((wd) => !numberOf(wd, 'threads'));
  const job = jobs.find((entry) => !loopNamed(entry, 'threads'));
  const writes = jobs.some((entry) =>
    entry.workloads.some(({ definition }) => writesRaw(entry, definition)),
  );
  if (job && threadless) {
    const message = `With concatenatesds=yes, ${label(threadless)} needs threads=, since ${label(job.rd)} gives none.`;
    report.add('missing-keyword', placeOf(threadless), message);
  } else if (!writes) {
    const message =
      'Concatenation writes a marker to each sd, which Vdbench refuses when all workloads only read.';
    report.add('conflicting-settings', itemSpan(concatenation), message);
  }
}

/** Validation works in blocks of an sd's smallest transfer, so all others must be multiples. */
function checkValidatedSizes(jobs: readonly Job[], report: Reporter): void {
  const uses = jobs.flatMap((job) =>
    job.workloads.flatMap(({ definition, targets }) => {
      const sizes = transferSizes(job, definition);
      const item = loopNamed(job, 'xfersize')?.item ?? setting(definition, 'xfersize');
      return targets.sorts.map((sd) => ({ sd, sizes, item }));
    }),
  );
  const smallest = new Map<Definition, number>();
  for (const { sd, sizes } of uses) {
    smallest.set(sd, Math.min(smallest.get(sd) ?? Infinity, ...sizes));
  }
  for (const { sd, sizes, item } of uses) {
    const unit = smallest.get(sd) ?? 1;
    const odd = sizes.find((size) => size % unit !== 0);
    if (odd === undefined) continue;
    const message = `With data validation, ${sizeText(odd)} must be a multiple of the smallest transfer on ${label(sd)}, ${sizeText(unit)}.`;
    report.add('conflicting-settings', item ? valueSpan(item) : placeOf(sd), message);
  }
}
