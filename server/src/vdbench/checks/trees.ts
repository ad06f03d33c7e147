import { dirname, isAbsolute, resolve } from 'node:path';
import { grouped, shortened, sizeText } from '../../common/words';
import { VDBENCH_LIMITS } from '../limits';
import { pathOf } from '../model/copies';
import {
  itemSpan,
  label,
  numberOf,
  numbersIn,
  placeOf,
  setting,
  valueOf,
  type Definition,
} from '../model/definition';
import { isLocal } from '../model/hosts';
import { formatOf, loopNamed, numbersFor, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import {
  fileCount,
  operationsOf,
  shapeOf,
  sizesIn,
  treeBytes,
  type TreeShape,
} from '../model/storage';
import type { Report } from '../report';
import { insertAbove } from './edits';

/** Beyond this, Vdbench's list of files outgrows a worker's default heap. */
const COMFORTABLE_FILES = 10_000_000;

export function checkTrees(profile: Profile, report: Report): void {
  const fsds = profile.catalogs.fsd.members.filter((fsd) => !fsd.isDamaged);
  for (const fsd of fsds) checkDefinition(fsd, report);
  checkNesting(fsds, report);
  if (profile.kind === 'file' && profile.catalogs.hd.members.every(isLocal))
    checkOnDisk(profile, report);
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

export function checkTreeInJob(job: Job, fsd: Definition, report: Report): void {
  const largest = extremeShape(job, fsd, Math.max);
  const files = fileCount(largest);
  const total = `${label(fsd)} has ${grouped(files)} files (${sizeText(treeBytes(largest))}), since files= counts per directory`;
  if (largest.files > VDBENCH_LIMITS.filesPerDirectory && largest.files === numberOf(fsd, 'files'))
    return;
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

function checkDefinition(fsd: Definition, report: Report): void {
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
function checkNesting(fsds: readonly Definition[], report: Report): void {
  const byAnchor = new Map(fsds.filter((fsd) => !fsd.copy).map((fsd) => [pathOf(fsd), fsd]));
  for (const [anchor, fsd] of byAnchor) {
    for (
      let end = anchor.indexOf('/', 1);
      end > 0 && end < 4096;
      end = anchor.indexOf('/', end + 1)
    ) {
      const outer = byAnchor.get(anchor.slice(0, end));
      if (outer)
        report.add(
          'bad-tree',
          placeOf(fsd, 'anchor'),
          `This anchor lies inside that of ${label(outer)}.`,
        );
    }
  }
}

function checkAmounts(job: Job, fsd: Definition, report: Report): void {
  const smallest = extremeShape(job, fsd, Math.min);
  // A mix of sizes is drawn at random, so only its upper bound is certain.
  const isAverage = numbersIn(smallest.sizes)[1] === 0;
  const bytes = fileCount(smallest) * Math.max(...sizesIn(smallest.sizes)) * (isAverage ? 2 : 1);
  const own = numberOf(fsd, 'totalsize');
  const asked = numbersFor(job, 'totalsize', fsd);
  const place = (key: string): ReturnType<typeof placeOf> => {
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

/** Only a few anchors are looked at, since this runs on every key. */
const MOST_ANCHORS = 16;

function checkOnDisk(profile: Profile, report: Report): void {
  const { root, general, jobs, surroundings, definitions } = profile;
  const { files } = surroundings;
  const built = new Set<string>();
  const looked = new Set<string>();
  for (const job of jobs.filter((entry) => entry.isSound).slice(0, 200)) {
    for (const { definition, targets } of job.workloads) {
      const operations = operationsOf(job, definition);
      const builds =
        formatOf(job.rd).size > 0 || operations.some((name) => /^(write|create|mkdir)$/.test(name));
      for (const fsd of targets.members.slice(0, MOST_ANCHORS)) {
        const anchor = pathOf(fsd);
        if (builds) built.add(anchor);
        const isForeign = /^[a-z]:|\\|[$!]/i.test(anchor) && !isAbsolute(anchor);
        if (looked.has(anchor) || looked.size >= MOST_ANCHORS || isForeign) continue;
        looked.add(anchor);
        const path = resolve(dirname(root.path), anchor);
        if (!files.exists(dirname(path)) && valueOf(general, 'create_anchors') !== true) {
          const edit =
            definitions[0] && insertAbove(profile, definitions[0], ['create_anchors=yes']);
          const fix = edit && { title: 'Add create_anchors=yes', edits: [edit] };
          const message = `${shortened(dirname(path))} does not exist on this machine, and Vdbench creates only the last directory of an anchor.`;
          report.add('anchor-parent-missing', placeOf(fsd, 'anchor'), message, { fix });
        }
        if (
          !built.has(anchor) &&
          operations.includes('read') &&
          !files.exists(resolve(path, 'vdb_control.file'))
        ) {
          const message = `Nothing before this run creates the files of ${label(fsd)}, and this machine does not have them. Use format=restart.`;
          report.add('never-formatted', placeOf(job.rd, 'format'), message);
        }
      }
    }
  }
}
