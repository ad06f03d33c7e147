import { grouped } from '#common/words';
import { replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import {
  allWords,
  itemSpan,
  label,
  ownSetting,
  setting,
  valueOf,
  valueSpan,
  wordsIn,
  type Item,
} from '../model/definition';
import { formatOf, skipsOwnRuns, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { RATE_LIST } from '../model/reading';
import { reportConflict } from './general';

/** A loop over one of these needs a new tree for each value. */
const SHAPING_LOOPS = new Set(['depth', 'width', 'files', 'sizes', 'totalsize']);

/** What an rd's `format=` asks for. */
export function checkFormats({ kind, jobs, general }: Profile, report: Reporter): void {
  const recovery = general.items.find(
    ({ key, value }) => key === 'journal' && wordsIn(value).includes('recover'),
  );
  for (const job of jobs) {
    const item = setting(job.rd, 'format');
    if (!item || job.rd.isDamaged) continue;
    if (lacksLoopForOnce(job, kind)) {
      report.add('conflicting-settings', itemSpan(item), 'format=once needs a loop on its rd.');
    } else if (recovery && formatOf(job.rd).size > 0) {
      reportConflict(item, recovery, report);
    } else if (kind === 'file' && job.isSound && formatOf(job.rd).size > 0) {
      checkFormat(job, item, report);
    }
  }
}

/** Vdbench asks this of raw runs too, and before a list of iorates has become a loop. */
function lacksLoopForOnce({ rd, loops }: Job, kind: Profile['kind']): boolean {
  const hasLoop = loops.some(({ item }) => kind === 'file' || item.key !== RATE_LIST);
  return !hasLoop && allWords(rd, 'format').includes('once');
}

function checkFormat(job: Job, item: Item, report: Reporter): void {
  const format = formatOf(job.rd);
  const fsds = job.workloads.flatMap(({ targets }) => targets.sorts);
  const shared = fsds.find((fsd) => valueOf(fsd, 'shared') === true);
  if (shared && !format.has('clean') && !format.has('restart')) {
    const message = `${label(shared)} is shared, so it is formatted in two rds: format=(clean,only), then format=restart.`;
    report.add('conflicting-settings', itemSpan(item), message);
  } else if (skipsOwnRuns(job.rd)) {
    checkSkipped(job, item, report);
  } else if (format.has('yes') && !format.has('once') && !format.has('restart')) {
    checkRepeated(job, item, report);
  }
}

/** An rd with a time of its own was evidently meant to measure. */
function checkSkipped({ rd }: Job, item: Item, report: Reporter): void {
  const format = formatOf(rd);
  const time = ownSetting(rd, 'elapsed') ?? ownSetting(rd, 'warmup');
  if (!time || format.has('limited')) return;
  const effect = format.has('clean') ? 'only deletes the tree' : 'only formats';
  const message = `${label(rd)} ${effect}: its own workloads never run.`;
  report.add('run-skipped', itemSpan(item), message);
}

function checkRepeated({ loops }: Job, item: Item, report: Reporter): void {
  const runs = loops.reduce((product, loop) => product * loop.values.length, 1);
  if (runs === 1 || loops.some(({ name }) => SHAPING_LOOPS.has(name))) return;
  const message = `The tree is deleted and built again before each of the ${grouped(runs)} runs.`;
  const fix = replacement('Write format=once', valueSpan(item), 'once');
  report.add('repeated-format', itemSpan(item), message, { fix });
}
