import { dirname, isAbsolute, resolve } from 'node:path';
import { fileCount, treeBytes, type TreeShape } from '#common/plan/tree';
import { grouped, shortened, sizeText } from '#common/words';
import type { Reporter, FindingCode } from '../findings';
import { MAX_PATH_LENGTH, VDBENCH_LIMITS } from '../limits';
import { pathOf } from '../model/copies';
import {
  label,
  numberOf,
  numbersIn,
  setting,
  settingSpan,
  valueOf,
  type Definition,
} from '../model/definition';
import { isLocal } from '../model/hosts';
import { findLoop, formatOf, numbersFor, parameterSpan, type RdJob } from '../model/jobs';
import type { Profile } from '../model/profile';
import { operationsOf, shapeOf, sizesIn } from '../model/storage';
import { insertAbove } from './edits';
import { reportMissingKeyword } from './general';

/** Beyond this, Vdbench's list of files outgrows a worker's default heap. */
const MAX_FILES_IN_HEAP = 10_000_000;

interface FirstUse {
  readonly job: RdJob;
  readonly fwd: Definition;
  readonly fsd: Definition;
}

// Only a few are looked at, since this runs on every keystroke.
const MAX_ANCHORS = 16;
const MAX_JOBS = 200;

export function checkTrees(profile: Profile, report: Reporter): void {
  const fsds = profile.catalogs.fsd.members.filter((fsd) => !fsd.hasBadItem);
  for (const fsd of fsds) checkFsd(fsd, report);
  checkNesting(fsds, report);
}

/** The tree as the loops of a job make it, at its smallest or its largest. */
export function extremeShape(
  job: RdJob,
  fsd: Definition,
  pick: (...values: number[]) => number,
): TreeShape {
  const own = shapeOf(fsd);
  const sizes = findLoop(job, 'sizes');
  return {
    ...own,
    depth: pick(...numbersFor(job, 'depth', fsd)),
    width: pick(...numbersFor(job, 'width', fsd)),
    files: pick(...numbersFor(job, 'files', fsd)),
    sizes: sizes ? pick(...numbersIn(sizes.values)) : own.sizes,
  };
}

export function checkTreeInJob(job: RdJob, fsd: Definition, report: Reporter): void {
  const { filesPerDirectory, filesPerFsd } = VDBENCH_LIMITS;
  const largest = extremeShape(job, fsd, Math.max);
  if (largest.files > filesPerDirectory && largest.files === numberOf(fsd, 'files')) return;
  const files = fileCount(largest);
  if (files > MAX_FILES_IN_HEAP) {
    const span = settingSpan(fsd, 'files');
    const total = `${label(fsd)} has ${grouped(files)} files (${sizeText(treeBytes(largest))}), because files= is the number in each directory`;
    if (files > filesPerFsd) {
      report.add(
        'bad-tree',
        span,
        `${total}. Vdbench allows at most ${grouped(filesPerFsd)} in one fsd.`,
      );
      return;
    }
    report.add(
      'many-files',
      span,
      `${total}. Vdbench keeps them all in Java memory, and may run out of memory.`,
    );
  }
  checkAmounts(job, fsd, report);
}

/** This looks at the disk, so its findings hold only for a run on this machine. */
export function checkAnchorsOnDisk(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'file' || !profile.catalogs.hd.members.every(isLocal)) return;
  for (const [anchor, use] of firstUses(profile)) {
    const isForeign = /^[a-z]:|\\|[$!]/i.test(anchor) && !isAbsolute(anchor);
    if (isForeign) continue;
    const path = resolve(dirname(profile.root.path), anchor);
    checkParent(dirname(path), use.fsd, profile, report);
    checkFormatted(path, use, profile, report);
  }
}

function checkFsd(fsd: Definition, report: Reporter): void {
  const files = numberOf(fsd, 'files') ?? 0;
  // Vdbench's own way out of the limit is a number that ends in 000777.
  const isExempt = files % 1_000_000 === 777;
  if (!setting(fsd, 'anchor')) {
    reportMissingKeyword(fsd, 'anchor=, the directory of its tree.', report);
  } else if (files < 1 || (files > VDBENCH_LIMITS.filesPerDirectory && !isExempt)) {
    const message = `files= must be from 1 to ${grouped(VDBENCH_LIMITS.filesPerDirectory)}.`;
    report.add('bad-tree', settingSpan(fsd, 'files'), message);
  }
}

/** Vdbench compares anchors as text, so a trailing slash hides the nesting from it. */
function checkNesting(fsds: readonly Definition[], report: Reporter): void {
  const byAnchor = new Map(fsds.filter((fsd) => !fsd.copy).map((fsd) => [pathOf(fsd), fsd]));
  for (const [anchor, fsd] of byAnchor) {
    for (const slash of anchor.slice(0, MAX_PATH_LENGTH).matchAll(/(?<!^)\//g)) {
      const outer = byAnchor.get(anchor.slice(0, slash.index));
      if (!outer) continue;
      const message = `This anchor is inside the anchor of ${label(outer)}. Use separate directories.`;
      report.add('bad-tree', settingSpan(fsd, 'anchor'), message);
    }
  }
}

function checkAmounts(job: RdJob, fsd: Definition, report: Reporter): void {
  const smallest = extremeShape(job, fsd, Math.min);
  // A mix of sizes is drawn at random, so only its upper bound is certain.
  const isAverage = numbersIn(smallest.sizes)[1] === 0;
  const bytes = fileCount(smallest) * Math.max(...sizesIn(smallest.sizes)) * (isAverage ? 2 : 1);
  const own = numberOf(fsd, 'totalsize');
  const asked = numbersFor(job, 'totalsize', fsd);
  const fail = (key: string, message: string, code: FindingCode = 'bad-tree'): void =>
    report.add(code, parameterSpan(job, key, fsd), message);
  if (smallest.width < 0 || Math.min(...sizesIn(smallest.sizes)) < 0) {
    const key = smallest.width < 0 ? 'width' : 'sizes';
    return fail(key, `${key}= cannot be negative.`);
  }
  if (own === undefined && asked.some((size) => size < 0)) {
    const message = `A percentage needs a totalsize= on ${label(fsd)}.`;
    return fail('totalsize', message, 'missing-keyword');
  }
  const totals = asked
    .map((size) => (size < 0 ? ((own ?? 0) * -size) / 100 : size))
    .filter(Boolean);
  const workingSet = Math.max(0, ...numbersFor(job, 'wss', fsd));
  if (totals.some((total) => total > bytes)) {
    fail(
      'totalsize',
      `This is larger than the whole tree of ${label(fsd)}, which is ${sizeText(bytes)}.`,
    );
  } else if (workingSet > 0 && workingSet > Math.min(bytes, ...totals)) {
    const message = `This is more than the ${sizeText(Math.min(bytes, ...totals))} that ${label(fsd)} creates.`;
    fail('wss', message);
  }
}

function firstUses({ jobs }: Profile): Map<string, FirstUse> {
  const uses = new Map<string, FirstUse>();
  for (const job of jobs.filter(({ isValid }) => isValid).slice(0, MAX_JOBS)) {
    for (const { definition: fwd, targets } of job.workloads) {
      for (const fsd of targets.members.slice(0, MAX_ANCHORS)) {
        if (!uses.has(pathOf(fsd))) uses.set(pathOf(fsd), { job, fwd, fsd });
        if (uses.size === MAX_ANCHORS) return uses;
      }
    }
  }
  return uses;
}

function checkParent(parent: string, fsd: Definition, profile: Profile, report: Reporter): void {
  const { general, definitions, environment } = profile;
  if (valueOf(general, 'create_anchors') === true || environment.files.exists(parent)) return;
  const edit = definitions[0] && insertAbove(profile, definitions[0], ['create_anchors=yes']);
  const fix = edit && { title: 'Add create_anchors=yes', edits: [edit] };
  const message = `${shortened(parent)} does not exist on this machine, and Vdbench creates only the last directory of an anchor. Create it, or add create_anchors=yes.`;
  report.add('anchor-parent-missing', settingSpan(fsd, 'anchor'), message, { fix });
}

function checkFormatted(
  path: string,
  { job, fwd, fsd }: FirstUse,
  { environment }: Profile,
  report: Reporter,
): void {
  const operations = operationsOf(job, fwd);
  const creates = operations.some((name) => /^(write|create|mkdir)$/.test(name));
  if (creates || formatOf(job.rd).size > 0 || !operations.includes('read')) return;
  if (environment.files.exists(resolve(path, 'vdb_control.file'))) return;
  const message = `The files of ${label(fsd)} do not exist on this machine, and no earlier rd creates them. Add format=restart to create them.`;
  report.add('never-formatted', settingSpan(job.rd, 'format'), message);
}
