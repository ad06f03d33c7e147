import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { counted, grouped, sizeText } from '#common/words';
import type { Reporter } from '../findings';
import { SECTOR } from '../keywords/types/raw';
import { VDBENCH_LIMITS } from '../limits';
import {
  itemSpan,
  label,
  numberOf,
  numbersIn,
  setting,
  settingSpan,
  valueOf,
  valueSpan,
  enabledSetting,
  type Definition,
  type Item,
} from '../model/definition';
import { findLoop, numbersFor, parameterSpan, type RdJob, type RdWorkload } from '../model/jobs';
import type { Profile } from '../model/profile';
import { areaItem, transferSizes, writesRaw } from '../model/storage';
import { reportConflict } from './general';

const MEBIBYTE = 1024 * 1024;

export function checkRawRuns(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'raw') return;
  for (const wd of profile.catalogs.wd.members) {
    if (numberOf(wd, 'iorate') && numberOf(wd, 'skew')) {
      reportConflict(setting(wd, 'skew'), setting(wd, 'iorate'), report);
    }
  }
  const concatenation = enabledSetting(profile.general, 'concatenatesds');
  const { dedup } = profile;
  const jobs = profile.jobs.filter((job) => job.isValid);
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

function checkSizeLoop(job: RdJob, report: Reporter): void {
  const loop = findLoop(job, 'xfersize');
  if (!loop) return;
  const odd = numbersIn(loop.values).find((size) => size % SECTOR !== 0 || size <= 0);
  if (odd === undefined) return;
  const advice =
    odd > 0 && odd <= 100
      ? ' On an rd, every number is read as a size. Put a mix of sizes on the wd.'
      : '';
  report.add(
    'invalid-value',
    valueSpan(loop.item),
    `A transfer size must be a positive multiple of 512, and ${odd} is not.${advice}`,
  );
}

function checkPriorities({ rd, workloads }: RdJob, report: Reporter): void {
  if (!workloads.some(asksForPriority)) return;
  const wds = workloads.map(({ definition }) => definition);
  const rank = (wd: Definition): number => numberOf(wd, 'priority') ?? Infinity;
  const fixed = wds.filter((wd) => numberOf(wd, 'iorate'));
  const unranked = fixed.find((wd) => rank(wd) === Infinity);
  const free = wds.filter((wd) => !numberOf(wd, 'iorate'));
  const firstFree = free.reduce((least, wd) => Math.min(least, rank(wd)), Infinity);
  const span = unranked ? settingSpan(unranked, 'iorate') : settingSpan(rd, 'wd');
  const fail = (message: string): void => report.add('bad-priority', span, message);
  if (unranked) {
    fail('A wd with iorate= needs priority= too.');
  } else if (new Set(wds.map(rank).filter(Number.isFinite)).size < wds.length) {
    fail(
      'If one workload of an rd has priority= or iorate=, all its workloads need priority=, each with a different number.',
    );
  } else if (fixed.some((wd) => rank(wd) > firstFree)) {
    fail('The workloads with iorate= must have the lowest priority numbers.');
  }
}

function asksForPriority({ definition }: RdWorkload): boolean {
  return Boolean(setting(definition, 'priority') ?? setting(definition, 'iorate')?.value);
}

function checkStride(wd: Definition, { environment }: Profile, report: Reporter): void {
  const stride = setting(wd, 'stride');
  if (!stride || environment.version !== LATEST_VERSION) return;
  const [seekShare = 100] = numbersIn(valueOf(wd, 'seekpct'));
  if (seekShare <= 0) reportConflict(stride, setting(wd, 'seekpct'), report);
}

function checkStorage(
  job: RdJob,
  { definition: wd, targets }: RdWorkload,
  profile: Profile,
  report: Reporter,
): void {
  const xfersize = valueOf(wd, 'xfersize');
  const step =
    Array.isArray(xfersize) && xfersize.length === 3 ? numbersIn(xfersize)[2] : undefined;
  for (const sd of targets.distinct) {
    if (step !== undefined && !findLoop(job, 'xfersize') && numberOf(sd, 'align') !== step) {
      const message = `With xfersize=(min,max,align), ${label(sd)} needs align=${step}.`;
      report.add('conflicting-settings', settingSpan(wd, 'xfersize'), message);
    } else if (!findLoop(job, 'threads') && (numberOf(sd, 'threads') ?? 1) < 1) {
      report.add('invalid-value', settingSpan(sd, 'threads'), 'threads= must be at least 1.');
    } else if (
      numbersFor(job, 'threads', sd).some((count) => count > VDBENCH_LIMITS.threadsPerSd)
    ) {
      const message = `Vdbench allows at most ${grouped(VDBENCH_LIMITS.threadsPerSd)} threads on an sd.`;
      report.add('invalid-value', parameterSpan(job, 'threads', sd), message);
    } else {
      checkStreams(job, wd, sd, report);
      checkArea(job, wd, sd, profile, report);
    }
  }
}

function checkStreams(job: RdJob, wd: Definition, sd: Definition, report: Reporter): void {
  const streams = setting(wd, 'streams');
  if (!streams) return;
  const count = Number(streams.value);
  const odd = numbersFor(job, 'threads', sd).find((threads) => threads % count !== 0);
  let message: string | undefined;
  if (job.workloads.length > 1 && job.workloads[0]?.definition === wd) {
    message = `A wd with streams= must run alone, but ${label(job.rd)} has other workloads too. Give this wd its own rd.`;
  } else if (odd !== undefined) {
    message = `${label(sd)} has ${counted(odd, 'thread')}, but the number of threads must be a multiple of streams=${count}.`;
  } else if (valueOf(job.rd, 'iorate') !== 'max') {
    message = `streams= needs iorate=max on ${label(job.rd)}.`;
  }
  if (message !== undefined) report.add('conflicting-settings', itemSpan(streams), message);
}

function checkUsesAll(
  { rd, workloads, split }: RdJob,
  dedup: Item,
  { catalogs }: Profile,
  report: Reporter,
): void {
  const all = catalogs.sd.members;
  const used = new Set(workloads.flatMap(({ targets }) => targets.members));
  const isSplit = split !== undefined && all.length > (split === 'range' ? 1 : split);
  if (used.size === all.length && !isSplit) return;
  const message = `With ${dedup.syntax.keyword}=, every rd must use all ${all.length} sds.`;
  report.add('conflicting-settings', settingSpan(rd, 'sd', 'wd'), message);
}

function checkConcatenation(
  { jobs, catalogs }: Profile,
  concatenation: Item,
  report: Reporter,
): void {
  const threadless = catalogs.wd.members.find((wd) => !numberOf(wd, 'threads'));
  const job = jobs.find((entry) => !findLoop(entry, 'threads'));
  const writes = jobs.some((entry) =>
    entry.workloads.some(({ definition }) => writesRaw(entry, definition)),
  );
  if (job && threadless) {
    const message = `With concatenatesds=yes, ${label(threadless)} needs threads=, because ${label(job.rd)} does not set it.`;
    report.add('missing-keyword', settingSpan(threadless), message);
  } else if (!writes) {
    const message =
      'Concatenation writes a marker to each sd, which Vdbench refuses when all workloads only read. Add a workload that writes, or remove concatenatesds=yes.';
    report.add('conflicting-settings', itemSpan(concatenation), message);
  }
}

/** Validation works in blocks of an sd's smallest transfer, so all others must be multiples. */
function checkValidatedSizes(jobs: readonly RdJob[], report: Reporter): void {
  const uses = jobs.flatMap((job) =>
    job.workloads.flatMap(({ definition, targets }) => {
      const sizes = transferSizes(job, definition);
      const item = findLoop(job, 'xfersize')?.item ?? setting(definition, 'xfersize');
      return targets.distinct.map((sd) => ({ sd, sizes, item }));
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
    report.add('conflicting-settings', item ? valueSpan(item) : settingSpan(sd), message);
  }
}

/** Whether the part of an sd that a workload uses exists, and has room for its transfers. */
function checkArea(
  job: RdJob,
  wd: Definition,
  sd: Definition,
  profile: Profile,
  report: Reporter,
): void {
  const area = areaItem(wd, sd);
  const bounds = area ? numbersIn(area.value) : undefined;
  const low = bounds?.[0] ?? 0;
  const high = bounds?.[1] ?? 100;
  const size = numberOf(sd, 'size');
  const fail = (message: string): void => {
    report.add('bad-area', area ? itemSpan(area) : settingSpan(sd, 'size'), message);
  };
  if (low > high) return fail('The second value must be greater than the first.');
  if (area && low === high) {
    const message =
      "This range is empty, so a run would fail, although Vdbench's own check accepts it. Make the second value greater than the first.";
    report.add('bad-area', itemSpan(area), message, { severity: 'warning' });
    return;
  }
  if (low < 100 && high > 100 && high < 200 && high - low >= 100) {
    return fail('A range that wraps around the end of the sd must cover less than 100%.');
  }
  if (!size) return;
  if (high > 200 && high > size) {
    return fail(`This area ends beyond the end of ${label(sd)}, which has ${sizeText(size)}.`);
  }

  const from = low > 100 ? low : (size * low) / 100;
  const to = high > 200 ? high : (size * high) / 100;
  const width = to - from - (numberOf(sd, 'offset') ?? 0);
  if (width < 0 && setting(sd, 'offset')) {
    report.add(
      'bad-area',
      settingSpan(sd, 'offset'),
      `This area is beyond the end of ${label(sd)}.`,
    );
    return;
  }
  if (area?.key === 'hotband' && width < MEBIBYTE) {
    return fail(
      `A hot band must be at least 1 MiB, but this one is ${sizeText(Math.floor(width))} on ${label(sd)}. Widen it.`,
    );
  }

  const largest = Math.max(...transferSizes(job, wd));
  const hitAreas = listHitAreas(job, wd, sd);
  const usable = Math.floor(width - Math.max(0, ...hitAreas));
  const needed = profile.validation ? blocksForValidation(job, sd, profile) : 2;
  if (usable < needed * largest) {
    const reason = profile.validation ? 'Data validation' : 'Vdbench';
    fail(
      `${reason} needs room for ${grouped(needed)} transfers of ${sizeText(largest)}, but ${label(wd)} uses only ${sizeText(Math.max(0, usable))} of ${label(sd)}. Use a larger area or a smaller xfersize.`,
    );
  } else if (hitAreas.some((hitArea) => hitArea > 0 && hitArea < 2 * largest)) {
    const message = `The hit area of ${label(sd)} needs room for 2 transfers of ${sizeText(largest)}. Increase hitarea=.`;
    report.add('bad-area', settingSpan(sd, 'hitarea'), message);
  }
}

function listHitAreas(job: RdJob, wd: Definition, sd: Definition): readonly number[] {
  if (job.loops.length === 0 && !setting(wd, 'rhpct') && !setting(wd, 'whpct')) return [];
  const asksForHits = (key: string): boolean =>
    numbersFor(job, key, wd).some((share) => share >= 1);
  const hasHits =
    findLoop(job, 'hitarea') !== undefined || asksForHits('rhpct') || asksForHits('whpct');
  return hasHits ? numbersFor(job, 'hitarea', sd) : [];
}

/** Each block in Vdbench's queues is locked, and there must be some left over. */
function blocksForValidation(job: RdJob, sd: Definition, { general }: Profile): number {
  // `misc=(fifo=n)` changes the depth of the queue.
  if (setting(general, 'misc')) return 2;
  const rate = valueOf(job.rd, 'iorate');
  const isControlled =
    (rate !== 'max' && rate !== 'curve') ||
    job.workloads.some(
      ({ definition }) => numberOf(definition, 'skew') || setting(definition, 'priority'),
    );
  return (isControlled ? 4000 : 2000) + 256 + Math.max(...numbersFor(job, 'threads', sd));
}
