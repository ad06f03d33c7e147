import { counted, grouped, sizeText } from '#common/words';
import { fileCount } from '#common/plan/tree';
import { replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { SECTOR } from '../keywords/types/raw';
import { pathOf } from '../model/copies';
import {
  allWords,
  itemSpan,
  label,
  numberOf,
  numbersIn,
  placeOf,
  setting,
  valueOf,
  valueSpan,
  wordsIn,
} from '../model/definition';
import type { Definition } from '../model/definition';
import { hostsFor } from '../model/hosts';
import { loopNamed, numbersFor, skipsOwnRuns, type Job, type Workload } from '../model/jobs';
import type { Profile } from '../model/profile';
import {
  flagsItem,
  isDirect,
  operationsOf,
  shapeOf,
  sizesIn,
  transferSizes,
} from '../model/storage';
import { LATEST } from '#common/configuration/vdbenchVersions';
import { appendItem } from './edits';
import { reportConflict } from './general';
import { reportUnknownNames } from './references';
import { checkTreeInJob, extremeShape } from './trees';

export function checkFileRuns(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'file') return;
  for (const fwd of profile.catalogs.fwd.members) {
    if (!fwd.isDamaged) checkFwd(fwd, profile, report);
  }
  const { dedup } = profile;
  for (const job of profile.jobs.filter((entry) => entry.isSound)) {
    checkRd(job, report);
    checkAnchors(job, dedup ? profile.catalogs.fsd.members : [], report);
    for (const workload of job.workloads) {
      checkReadShare(job, workload.definition, report);
      checkThreads(job, workload, profile, report);
      checkTarget(workload, profile, report);
      for (const fsd of workload.targets.sorts) {
        checkTreeInJob(job, fsd, report);
        checkSizes(job, { fwd: workload.definition, fsd }, profile, report);
      }
    }
  }
}

/** What Vdbench checks on every fwd, in use or not. */
function checkFwd(
  fwd: Definition,
  { catalogs, validation, surroundings }: Profile,
  report: Reporter,
): void {
  const access = wordsIn(valueOf(fwd, 'fileio'));
  const selection = allWords(fwd, 'fileselect');
  const fileio = setting(fwd, 'fileio');
  const target = setting(fwd, 'target');
  if (!setting(fwd, 'fsd')) {
    report.add(
      'missing-keyword',
      placeOf(fwd),
      `${label(fwd)} needs fsd=, even if an rd gives one.`,
    );
  }
  if (target && !/^(copy|move)$/.test(String(valueOf(fwd, 'operation')))) {
    report.add(
      'conflicting-settings',
      itemSpan(target),
      'target= needs operation=copy or operation=move.',
    );
  }
  if (access.includes('delete')) reportConflict(setting(fwd, 'rdpct'), fileio, report);
  if (access.includes('shared')) reportConflict(fileio, validation, report);
  const isRefusedMix =
    surroundings.version !== LATEST && access.includes('shared') && selection.includes('random');
  if (isRefusedMix || (selection.includes('empty') && access.includes('random'))) {
    reportConflict(setting(fwd, 'fileselect'), fileio, report);
  }
  const crowded =
    setting(fwd, 'skew') && catalogs.hd.members.find((host) => (numberOf(host, 'jvms') ?? 1) > 1);
  if (crowded) reportConflict(setting(fwd, 'skew'), setting(crowded, 'jvms'), report);
}

function checkRd({ rd }: Job, report: Reporter): void {
  reportConflict(setting(rd, 'foroperation'), setting(rd, 'operations'), report);
  if (setting(rd, 'fwd')) return;
  const message =
    'With fsd= but no fwd=, Vdbench plans the run and then crashes at its first interval. Name an fwd.';
  report.add('missing-keyword', placeOf(rd, 'fsd'), message);
}

/** `mustUse` holds the fsds that deduplication needs in every run. */
function checkAnchors(
  { rd, workloads }: Job,
  mustUse: readonly Definition[],
  report: Reporter,
): void {
  const byAnchor = new Map<string, Definition>();
  for (const fsd of new Set(workloads.flatMap(({ targets }) => targets.members))) {
    const other = byAnchor.get(pathOf(fsd));
    byAnchor.set(pathOf(fsd), fsd);
    if (!other) continue;
    const message = `${label(other)} and ${label(fsd)} have one anchor, which Vdbench refuses within a run.`;
    report.add('conflicting-settings', placeOf(rd, 'fsd', 'fwd'), message);
  }
  const unused = mustUse.find((fsd) => !byAnchor.has(pathOf(fsd)));
  if (unused) {
    const message = `With deduplication every run must use every anchor, also that of ${label(unused)}.`;
    report.add('conflicting-settings', placeOf(rd, 'fsd', 'fwd'), message);
  }
}

function checkReadShare({ rd }: Job, fwd: Definition, report: Reporter): void {
  const share = setting(fwd, 'rdpct');
  if (!share || Number(share.value) < 0) return;
  const operations = wordsIn(valueOf(rd, 'operations'));
  if (!wordsIn(valueOf(fwd, 'fileio')).includes('random')) {
    const fileio = setting(fwd, 'fileio');
    const fix = fileio
      ? replacement('Write random', valueSpan(fileio), 'random')
      : appendItem(fwd, 'fileio=random');
    report.add('conflicting-settings', itemSpan(share), 'On an fwd, rdpct= needs fileio=random.', {
      fix,
    });
  } else if (
    operations.length > 1 ||
    operations.some((name) => name !== 'read' && name !== 'write')
  ) {
    reportConflict(setting(rd, 'operations'), share, report);
  }
}

function checkThreads(
  job: Job,
  { definition: fwd, targets }: Workload,
  { general, catalogs }: Profile,
  report: Reporter,
): void {
  const hosts = hostsFor(catalogs.hd.members, fwd).length;
  const parts =
    targets.members.length * hosts * Math.max(1, wordsIn(valueOf(job.rd, 'operations')).length);
  const counts = numbersFor(job, 'threads', fwd);
  const loop = loopNamed(job, 'threads');
  const span = loop ? itemSpan(loop.item) : placeOf(fwd, 'threads');
  const uneven = counts.find((threads) => threads < parts || threads % parts !== 0);
  if (uneven !== undefined && valueOf(general, 'fwd_thread_adjust') === false) {
    const message = `${counted(uneven, 'thread')} cannot be divided evenly over ${parts} fsds, hosts and operations, and fwd_thread_adjust is off.`;
    report.add('conflicting-settings', span, message);
  }
  if (skipsOwnRuns(job.rd) || wordsIn(valueOf(fwd, 'fileio')).includes('shared')) return;
  if (operationsOf(job, fwd).every((name) => name.endsWith('dir'))) return;
  const perTree = Math.floor(Math.max(...counts) / targets.members.length);
  for (const fsd of targets.sorts) {
    const files = fileCount(extremeShape(job, fsd, Math.min));
    if (perTree <= files || files < 1) continue;
    const message = `${label(fsd)} has ${counted(files, 'file')} for ${perTree} threads, and each thread needs a file to itself. The others wait, and a long run can abort.`;
    report.add('more-threads-than-files', span, message);
  }
}

function checkTarget(
  { definition: fwd, targets }: Workload,
  profile: Profile,
  report: Reporter,
): void {
  const reference = setting(fwd, 'target');
  if (!reference || !/^(copy|move)$/.test(String(valueOf(fwd, 'operation')))) return;
  const name = String(reference.value);
  const target = profile.catalogs.fsd.find(name);
  if (!target) {
    reportUnknownNames({ reference, kind: 'fsd', names: [name] }, 'error', profile, report);
    return;
  }
  const shape = (fsd: Definition): string =>
    JSON.stringify({ ...shapeOf(fsd), isEveryLevel: false });
  const other = targets.sorts.find((fsd) => !target.isDamaged && shape(fsd) !== shape(target));
  if (other) {
    const message = `${label(target)} must have the same depth, width, files and sizes as ${label(other)}.`;
    report.add('conflicting-settings', itemSpan(reference), message);
  }
}

function checkSizes(
  job: Job,
  { fwd, fsd }: { fwd: Definition; fsd: Definition },
  { validation }: Profile,
  report: Reporter,
): void {
  const transfers = transferSizes(job, fwd);
  const loop = loopNamed(job, 'sizes');
  const fileSizes = loop ? numbersIn(loop.values) : sizesIn(valueOf(fsd, 'sizes'));
  const unit = Math.min(...transfers);
  const oddTransfer = transfers.find((size) => size % unit !== 0);
  const oddFile = fileSizes.find((size) => size % (validation ? unit : SECTOR) !== 0);
  const sizesPlace = loop ? itemSpan(loop.item) : placeOf(fsd, 'sizes');
  const isAverage = !loop && numbersIn(valueOf(fsd, 'sizes'))[1] === 0;
  const rule = `With data validation, every size must be a multiple of the smallest transfer, ${sizeText(unit)}.`;
  if (validation && oddTransfer !== undefined) {
    report.add('conflicting-settings', placeOf(fwd, 'xfersize'), rule);
  } else if (oddFile === undefined || isAverage) {
    return;
  } else if (validation) {
    report.add('conflicting-settings', sizesPlace, rule);
  } else if (isDirect(flagsItem(job.rd, fwd, fsd)?.value)) {
    const message = `${grouped(Math.trunc(oddFile))} bytes is no multiple of 512, so the direct I/O of ${label(job.rd)} fails at the end of each file.`;
    report.add('unaligned-size', sizesPlace, message);
  }
}
