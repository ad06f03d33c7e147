import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { fileCount } from '#common/plan/tree';
import { counted, grouped, sizeText } from '#common/words';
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
  ownSetting,
  setting,
  settingSpan,
  valueOf,
  valueSpan,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import {
  findLoop,
  formatOf,
  numbersFor,
  skipsOwnRuns,
  countCombinations,
  parameterSpan,
  type RdJob,
  type RdWorkload,
} from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';
import {
  flagsItem,
  isDirect,
  operationsOf,
  shapeOf,
  sizesIn,
  transferSizes,
  countThreadGroups,
  movesData,
} from '../model/storage';
import { appendItem } from './edits';
import { reportConflict, reportMissingKeyword } from './general';
import { reportUnknownNames } from './references';
import { checkTreeInJob, extremeShape } from './trees';

/** A loop over one of these needs a new tree for each value. */
const SHAPING_LOOPS = new Set(['depth', 'width', 'files', 'sizes', 'totalsize']);

export function checkFileRuns(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'file') return;
  for (const fwd of profile.catalogs.fwd.members) {
    if (!fwd.hasBadItem) checkFwd(fwd, profile, report);
  }
  const { dedup } = profile;
  for (const job of profile.jobs.filter((entry) => entry.isValid)) {
    checkRd(job, report);
    checkAnchors(job, dedup ? profile.catalogs.fsd.members : [], report);
    for (const workload of job.workloads) {
      checkReadShare(job, workload.definition, report);
      checkThreads(job, workload, profile, report);
      checkTarget(workload, profile, report);
      for (const fsd of workload.targets.distinct) {
        checkTreeInJob(job, fsd, report);
        checkSizes(job, { fwd: workload.definition, fsd }, profile, report);
      }
    }
  }
}

/** What an rd's `format=` asks for. */
export function checkFormats({ kind, jobs, general }: Profile, report: Reporter): void {
  const recovery = general.items.find(
    ({ key, value }) => key === 'journal' && wordsIn(value).includes('recover'),
  );
  for (const job of jobs) {
    const item = setting(job.rd, 'format');
    if (!item || job.rd.hasBadItem) continue;
    // Vdbench asks this of raw runs too, and before a list of iorates has become a loop.
    const hasLoop = job.loops.some((loop) => kind === 'file' || loop.item.key !== RATE_LIST);
    if (!hasLoop && allWords(job.rd, 'format').includes('once')) {
      report.add('conflicting-settings', itemSpan(item), 'format=once needs a loop on its rd.');
    } else if (recovery && formatOf(job.rd).size > 0) {
      reportConflict(item, recovery, report);
    } else if (kind === 'file' && job.isValid && formatOf(job.rd).size > 0) {
      checkFormat(job, item, report);
    }
  }
}

/** What Vdbench checks on every fwd, in use or not. */
function checkFwd(
  fwd: Definition,
  { catalogs, validation, environment }: Profile,
  report: Reporter,
): void {
  const access = wordsIn(valueOf(fwd, 'fileio'));
  const selection = allWords(fwd, 'fileselect');
  const fileio = setting(fwd, 'fileio');
  const target = setting(fwd, 'target');
  if (!setting(fwd, 'fsd')) {
    reportMissingKeyword(fwd, 'fsd=, even if an rd also sets it.', report);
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
    environment.version !== LATEST_VERSION &&
    access.includes('shared') &&
    selection.includes('random');
  if (isRefusedMix || (selection.includes('empty') && access.includes('random'))) {
    reportConflict(setting(fwd, 'fileselect'), fileio, report);
  }
  const crowded =
    setting(fwd, 'skew') && catalogs.hd.members.find((host) => (numberOf(host, 'jvms') ?? 1) > 1);
  if (crowded) reportConflict(setting(fwd, 'skew'), setting(crowded, 'jvms'), report);
}

function checkRd({ rd }: RdJob, report: Reporter): void {
  reportConflict(setting(rd, 'foroperation'), setting(rd, 'operations'), report);
  if (setting(rd, 'fwd')) return;
  const message =
    'This rd has fsd= but no fwd=, so Vdbench would crash at its first interval. Add fwd=.';
  report.add('missing-keyword', settingSpan(rd, 'fsd'), message);
}

/** `mustUse` holds the fsds that deduplication needs in every run. */
function checkAnchors(
  { rd, workloads }: RdJob,
  mustUse: readonly Definition[],
  report: Reporter,
): void {
  const byAnchor = new Map<string, Definition>();
  for (const fsd of new Set(workloads.flatMap(({ targets }) => targets.members))) {
    const other = byAnchor.get(pathOf(fsd));
    byAnchor.set(pathOf(fsd), fsd);
    if (!other) continue;
    const message = `${label(other)} and ${label(fsd)} have the same anchor, which Vdbench refuses in one rd. Give each its own directory.`;
    report.add('conflicting-settings', settingSpan(rd, 'fsd', 'fwd'), message);
  }
  const unused = mustUse.find((fsd) => !byAnchor.has(pathOf(fsd)));
  if (unused) {
    const message = `With deduplication, every rd must use every anchor. This rd does not use the anchor of ${label(unused)}.`;
    report.add('conflicting-settings', settingSpan(rd, 'fsd', 'fwd'), message);
  }
}

function checkReadShare({ rd }: RdJob, fwd: Definition, report: Reporter): void {
  const share = setting(fwd, 'rdpct');
  if (!share || Number(share.value) < 0) return;
  const operations = wordsIn(valueOf(rd, 'operations'));
  if (!wordsIn(valueOf(fwd, 'fileio')).includes('random')) {
    const fileio = setting(fwd, 'fileio');
    const fix = fileio
      ? replacement('Change to random', valueSpan(fileio), 'random')
      : appendItem(fwd, 'fileio=random');
    report.add('conflicting-settings', itemSpan(share), 'On an fwd, rdpct= needs fileio=random.', {
      fix,
    });
  } else if (operations.length > 1 || !operations.every(movesData)) {
    reportConflict(setting(rd, 'operations'), share, report);
  }
}

function checkThreads(job: RdJob, workload: RdWorkload, profile: Profile, report: Reporter): void {
  const { definition: fwd, targets } = workload;
  const parts = countThreadGroups(job, workload, profile);
  const counts = numbersFor(job, 'threads', fwd);
  const span = parameterSpan(job, 'threads', fwd);
  const uneven = counts.find((threads) => threads < parts || threads % parts !== 0);
  if (uneven !== undefined && valueOf(profile.general, 'fwd_thread_adjust') === false) {
    const message = `${counted(uneven, 'thread')} cannot be divided evenly among ${counted(parts, 'combination')} of fsd, host and operation. Use a multiple of ${parts}, or set fwd_thread_adjust=yes.`;
    report.add('conflicting-settings', span, message);
  }
  if (skipsOwnRuns(job.rd) || wordsIn(valueOf(fwd, 'fileio')).includes('shared')) return;
  if (operationsOf(job, fwd).every((name) => name.endsWith('dir'))) return;
  const perTree = Math.floor(Math.max(...counts) / targets.members.length);
  for (const fsd of targets.distinct) {
    const files = fileCount(extremeShape(job, fsd, Math.min));
    if (perTree <= files || files < 1) continue;
    const message = `${label(fsd)} has ${counted(files, 'file')} for ${counted(perTree, 'thread')}, but each thread needs its own file. The extra threads wait, and a long run can abort. Add files, or use fewer threads.`;
    report.add('more-threads-than-files', span, message);
  }
}

function checkTarget(
  { definition: fwd, targets }: RdWorkload,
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
  const other = targets.distinct.find((fsd) => !target.hasBadItem && shape(fsd) !== shape(target));
  if (other) {
    const message = `${label(target)} must have the same depth, width, files and sizes as ${label(other)}.`;
    report.add('conflicting-settings', itemSpan(reference), message);
  }
}

function checkSizes(
  job: RdJob,
  { fwd, fsd }: { fwd: Definition; fsd: Definition },
  { validation }: Profile,
  report: Reporter,
): void {
  const transfers = transferSizes(job, fwd);
  const loop = findLoop(job, 'sizes');
  const fileSizes = loop ? numbersIn(loop.values) : sizesIn(valueOf(fsd, 'sizes'));
  const unit = Math.min(...transfers);
  const oddTransfer = transfers.find((size) => size % unit !== 0);
  const oddFile = fileSizes.find((size) => size % (validation ? unit : SECTOR) !== 0);
  const sizesPlace = parameterSpan(job, 'sizes', fsd);
  const isAverage = !loop && numbersIn(valueOf(fsd, 'sizes'))[1] === 0;
  const rule = `With data validation, every size must be a multiple of the smallest transfer, ${sizeText(unit)}.`;
  if (validation && oddTransfer !== undefined) {
    report.add('conflicting-settings', settingSpan(fwd, 'xfersize'), rule);
  } else if (oddFile === undefined || isAverage) {
    return;
  } else if (validation) {
    report.add('conflicting-settings', sizesPlace, rule);
  } else if (isDirect(flagsItem(job.rd, fwd, fsd)?.value)) {
    const message = `A file size of ${counted(Math.trunc(oddFile), 'byte')} is not a multiple of 512, so the direct I/O of ${label(job.rd)} fails at the end of each file.`;
    report.add('unaligned-size', sizesPlace, message);
  }
}

function checkFormat({ rd, loops, workloads }: RdJob, item: Item, report: Reporter): void {
  const format = formatOf(rd);
  const fsds = workloads.flatMap(({ targets }) => targets.distinct);
  const shared = fsds.find((fsd) => valueOf(fsd, 'shared') === true);
  if (shared && !format.has('clean') && !format.has('restart')) {
    const message = `${label(shared)} is shared, so formatting it needs two rds. Use format=(clean,only) in the first and format=restart in the second.`;
    report.add('conflicting-settings', itemSpan(item), message);
  } else if (skipsOwnRuns(rd)) {
    // An rd with a time of its own was evidently meant to measure.
    const time = ownSetting(rd, 'elapsed') ?? ownSetting(rd, 'warmup');
    if (!time || format.has('limited')) return;
    const effect = format.has('clean') ? 'only deletes the tree' : 'only formats';
    const message = `${label(rd)} ${effect}, so its workloads never run. To measure them, add a second rd.`;
    report.add('run-skipped', itemSpan(item), message);
  } else if (format.has('yes') && !format.has('once') && !format.has('restart')) {
    const runs = countCombinations(loops);
    if (runs === 1 || loops.some(({ name }) => SHAPING_LOOPS.has(name))) return;
    const message = `The tree is deleted and built again before each of the ${grouped(runs)} points. Use format=once to build it only once.`;
    const fix = replacement('Change to format=once', valueSpan(item), 'once');
    report.add('repeated-format', itemSpan(item), message, { fix });
  }
}
