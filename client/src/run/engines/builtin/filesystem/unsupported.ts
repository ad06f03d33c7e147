// What the built-in engine cannot do in a file system profile. Each is refused by name.
import { sumBy, uniqueBy } from '#common/lists';
import { grouped } from '#common/words';
import type { Plain, Plan } from '#common/plan';
import { directoryCount, fileCount, readFormatSettings, treeShape } from '#common/plan/tree';
import type { Problem } from '#common/record';
import { findSpan, type Job, type JobRun } from '#run/job';
import {
  always,
  areLinuxFlags,
  findUnsupportedSettings,
  isPositive,
  settingSpan,
  listTransferSizes,
  findMissingBaseRate,
  type Capabilities,
  unsupportedText,
} from '#run/engines/support';
import { LARGEST_TRANSFER, RD_CAPABILITIES, TITLE } from '../settings';
import { listWorkloads, MOST_THREADS, listFsds } from './translate';
import { isPlainMask } from '#engine/filesystem/layout';
import { isOperation } from '#engine/filesystem/work';

/** Files or directories in one fsd. The engine keeps under 40 bytes on each. */
const MOST_ENTRIES = 2 ** 25;
const MOST_PROBLEMS = 20;

const isCount = (value: Plain): boolean => isPositive(value) && Number(value) >= 1;
const wordsIn = (value: Plain): string[] => [value].flat().map(String);
const isTransfer = (size: number): boolean => size >= 1 && size <= LARGEST_TRANSFER;

const CAPABILITIES: Capabilities = {
  // These two are for sds, and mean nothing here to Vdbench either.
  general: { formatsds: always, formatxfersize: always },
  rd: {
    fwdrate: (rate) => isPositive(rate) || /^(max|curve|[1-9][\d.]*%.*)$/.test(String(rate)),
    ...RD_CAPABILITIES,
    format: always,
    distribution: (words) => !/variable|spike/.test(String(words)),
  },
  fsd: {
    anchor: always,
    depth: isCount,
    width: isCount,
    files: isCount,
    distribution: always,
    sizes: (sizes) => wordsIn(sizes).every((size) => Number(size) >= 0 && Number(size) < Infinity),
    totalsize: Number.isFinite,
    basesize: always,
    wss: Number.isFinite,
    openflags: areLinuxFlags,
    mask: (masks) => wordsIn(masks).every((mask, index) => isPlainMask(mask, index + 1)),
    // One process has nobody to share with. Other hosts are refused as such.
    shared: always,
  },
  fwd: {
    fsds: always,
    host: always,
    operations: (words) => wordsIn(words).every(isOperation),
    target: always,
    xfersize: (xfersize) => listTransferSizes({ xfersize }).every(isTransfer),
    threads: Number.isFinite,
    skew: isPositive,
    rdpct: Number.isFinite,
    fileio: always,
    fileselect: always,
    stopafter: Number.isFinite,
    openflags: areLinuxFlags,
  },
};

export function findUnsupportedInFileJob(job: Job): Problem[] {
  const { plan, runs } = job;
  const problems = [
    ...findUnsupportedSettings(job, CAPABILITIES, TITLE),
    ...findMissingBaseRate(job),
    ...(runs.some(({ kind }) => kind === 'format') ? checkFormatSettings(plan) : []),
    ...runs.flatMap((run) => [
      ...checkSizes(run, plan),
      ...(run.kind === 'measure' ? checkTargets(run, plan) : []),
    ]),
  ];
  return uniqueBy(problems, ({ message }) => message).slice(0, MOST_PROBLEMS);
}

function checkFormatSettings(plan: Plan): Problem[] {
  const { threads, xfersize, openflags = [] } = readFormatSettings(plan);
  const isSupported = {
    threads: isCount(threads),
    xfersize: isTransfer(xfersize),
    openflags: areLinuxFlags(openflags),
  };
  return Object.entries(isSupported).flatMap(([key, passes]) => {
    if (passes) return [];
    const message = unsupportedText(TITLE, `${key}= on fwd=format`);
    return { code: 'unsupported', message, span: findSpan(plan, 'fwd', 'format', key) };
  });
}

function checkSizes(run: JobRun, plan: Plan): Problem[] {
  const trees = listFsds(run);
  const huge = trees.find((fsd) => {
    const shape = treeShape(fsd);
    return Math.max(fileCount(shape), directoryCount(shape)) > MOST_ENTRIES;
  });
  if (huge) {
    const message = `${TITLE} handles at most ${grouped(MOST_ENTRIES)} files or directories in one fsd, and fsd=${huge.name} has more. Divide them over several fsds.`;
    const span = settingSpan(plan, run, 'fsd', huge.name, 'files');
    return [{ code: 'unsupported', message, span }];
  }
  const threads =
    run.kind === 'format' ? trees.length : sumBy(listWorkloads(run), (one) => one.threads);
  if (threads <= MOST_THREADS) return [];
  const message = `${TITLE} runs at most ${MOST_THREADS} threads on file systems, but rd ${run.definition} needs ${threads}: at least one for each fwd, fsd and operation. Lower threads=, use fewer fsds, or install Vdbench.`;
  const span = settingSpan(plan, run, 'fwd', run.parameters.fwds?.[0]?.name ?? '', 'threads');
  return [{ code: 'unsupported', message, span }];
}

/** Each file goes to the file of the same number. */
function checkTargets(run: JobRun, plan: Plan): Problem[] {
  const trees = listFsds(run);
  return listWorkloads(run).flatMap(({ fwd, operation, readShare, tree, target = -1 }) => {
    if (readShare !== undefined || (operation !== 'copy' && operation !== 'move')) return [];
    const [from, to] = [trees[tree], trees[target]].map((fsd) => fsd && fileCount(treeShape(fsd)));
    if (target !== tree && from === to) return [];
    const message = `To ${operation}, fwd=${fwd} needs a target= that names another fsd with the same number of files.`;
    return { code: 'no-target', message, span: settingSpan(plan, run, 'fwd', fwd, 'target') };
  });
}
