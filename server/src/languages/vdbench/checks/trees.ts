import type { Span } from '#common/span';
import { grouped, sizeText } from '#common/words';
import { fileCount, treeBytes, type TreeShape } from '#common/plan/tree';
import type { Reporter } from '../findings';
import { LONGEST_PATH, VDBENCH_LIMITS } from '../limits';
import { pathOf } from '../model/copies';
import {
  itemSpan,
  label,
  numberOf,
  numbersIn,
  placeOf,
  setting,
  type Definition,
} from '../model/definition';
import { loopNamed, numbersFor, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { shapeOf, sizesIn } from '../model/storage';

/** Beyond this, Vdbench's list of files outgrows a worker's default heap. */
const COMFORTABLE_FILES = 10_000_000;

export function checkTrees(profile: Profile, report: Reporter): void {
  const fsds = profile.catalogs.fsd.members.filter((fsd) => !fsd.isDamaged);
  for (const fsd of fsds) checkDefinition(fsd, report);
  checkNesting(fsds, report);
}

/** The tree as the loops of a job make it, at its smallest or its largest. */
export function extremeShape(
  job: Job,
  fsd: Definition,
  pick: (...values: number[]) => number,
): TreeShape {
  const own = shapeOf(fsd);
  const sizes = loopNamed(job, 'sizes');
  return {
    ...own,
    depth: pick(...numbersFor(job, 'depth', fsd)),
    width: pick(...numbersFor(job, 'width', fsd)),
    files: pick(...numbersFor(job, 'files', fsd)),
    sizes: sizes ? pick(...numbersIn(sizes.values)) : own.sizes,
  };
}

export function checkTreeInJob(job: Job, fsd: Definition, report: Reporter): void {
  const largest = extremeShape(job, fsd, Math.max);
  const files = fileCount(largest);
  const size = sizeText(treeBytes(largest));
  const total = `${label(fsd)} has ${grouped(files)} files (${size}), since files= counts per directory`;
  if (
    largest.files > VDBENCH_LIMITS.filesPerDirectory &&
    largest.files === numberOf(fsd, 'files')
  ) {
    return;
  }
  if (files > VDBENCH_LIMITS.filesPerFsd) {
    report.add(
      'bad-tree',
      placeOf(fsd, 'files'),
      `${total}. Vdbench handles ${grouped(VDBENCH_LIMITS.filesPerFsd)} in one fsd.`,
    );
    return;
  }
  if (files > COMFORTABLE_FILES) {
    report.add(
      'many-files',
      placeOf(fsd, 'files'),
      `${total}. Vdbench keeps them all in Java memory, and may run out.`,
    );
  }
  checkAmounts(job, fsd, report);
}

function checkDefinition(fsd: Definition, report: Reporter): void {
  const files = numberOf(fsd, 'files') ?? 0;
  // Vdbench's own way out of the limit is a number that ends in 000777.
  const isExempt = files % 1_000_000 === 777;
  if (!setting(fsd, 'anchor')) {
    report.add(
      'missing-keyword',
      placeOf(fsd),
      `${label(fsd)} needs anchor=, the directory of its tree.`,
    );
  } else if (files < 1 || (files > VDBENCH_LIMITS.filesPerDirectory && !isExempt)) {
    const message = `files= must be from 1 to ${grouped(VDBENCH_LIMITS.filesPerDirectory)}.`;
    report.add('bad-tree', placeOf(fsd, 'files'), message);
  }
}

/** Vdbench compares anchors as text, so a trailing slash hides the nesting from it. */
function checkNesting(fsds: readonly Definition[], report: Reporter): void {
  const byAnchor = new Map(fsds.filter((fsd) => !fsd.copy).map((fsd) => [pathOf(fsd), fsd]));
  for (const [anchor, fsd] of byAnchor) {
    for (const slash of anchor.slice(0, LONGEST_PATH).matchAll(/(?<!^)\//g)) {
      const outer = byAnchor.get(anchor.slice(0, slash.index));
      if (!outer) continue;
      const message = `This anchor lies inside that of ${label(outer)}.`;
      report.add('bad-tree', placeOf(fsd, 'anchor'), message);
    }
  }
}

function checkAmounts(job: Job, fsd: Definition, report: Reporter): void {
  const smallest = extremeShape(job, fsd, Math.min);
  // A mix of sizes is drawn at random, so only its upper bound is certain.
  const isAverage = numbersIn(smallest.sizes)[1] === 0;
  const bytes = fileCount(smallest) * Math.max(...sizesIn(smallest.sizes)) * (isAverage ? 2 : 1);
  const own = numberOf(fsd, 'totalsize');
  const asked = numbersFor(job, 'totalsize', fsd);
  const place = (key: string): Span => {
    const loop = loopNamed(job, key);
    return loop ? itemSpan(loop.item) : placeOf(fsd, key);
  };
  if (smallest.width < 0 || Math.min(...sizesIn(smallest.sizes)) < 0) {
    const key = smallest.width < 0 ? 'width' : 'sizes';
    report.add('bad-tree', place(key), `A tree cannot have negative ${key}.`);
    return;
  }
  if (own === undefined && asked.some((size) => size < 0)) {
    report.add(
      'missing-keyword',
      place('totalsize'),
      `A percentage needs a totalsize= on ${label(fsd)}.`,
    );
    return;
  }
  const totals = asked
    .map((size) => (size < 0 ? ((own ?? 0) * -size) / 100 : size))
    .filter(Boolean);
  const workingSet = Math.max(0, ...numbersFor(job, 'wss', fsd));
  if (totals.some((total) => total > bytes)) {
    report.add(
      'bad-tree',
      place('totalsize'),
      `This is more than the ${sizeText(bytes)} of the tree of ${label(fsd)}.`,
    );
  } else if (workingSet > 0 && workingSet > Math.min(bytes, ...totals)) {
    const message = `This is more than the ${sizeText(Math.min(bytes, ...totals))} that ${label(fsd)} creates.`;
    report.add('bad-tree', place('wss'), message);
  }
}
