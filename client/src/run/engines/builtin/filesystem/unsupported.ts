// What the built-in engine cannot do in a file system profile. Each is refused by name.
import { grouped } from '#common/words';
import type { Named, Plain, Plan } from '#common/plan';
import { directoryCount, fileCount, formatSettingsOf, treeShapeOf } from '#common/plan/tree';
import { valueText } from '#common/plan/valueText';
import type { Problem } from '#common/record';
import { findSpan, type Job, type JobRun } from '#run/job';
import type { Probe } from '#run/targets/target';
import {
  always,
  areLinuxFlags,
  findUnsupportedSettings,
  isPositive,
  settingSpan,
  sizesOf,
  findMissingBaseRate,
  type Capabilities,
} from '#run/engines/support';
import { TITLE } from '../unsupported';
import { lanesOf, MOST_THREADS, treesOf, wordsIn } from './workloads';
import { isPlainMask } from '#engine/filesystem/layout';
import { OPERATIONS } from '#engine/filesystem/work';

/** Files or directories in one fsd. The engine keeps under 40 bytes on each. */
const MOST_ENTRIES = 2 ** 25;
const LARGEST_TRANSFER = 64 * 1024 * 1024;
const HIGHEST_COMPRATIO = 25;
const MOST_PROBLEMS = 20;

const isCount = (value: Plain): boolean => isPositive(value) && Number(value) >= 1;
const isNumber = (value: Plain): boolean => Number.isFinite(value);
const isTransfer = (size: number): boolean => size >= 1 && size <= LARGEST_TRANSFER;

const RUN_ABILITIES: Capabilities = {
  // These two are for sds, and mean nothing here to Vdbench either.
  general: { formatsds: always, formatxfersize: always },
  rd: {
    fwdrate: (rate) => isPositive(rate) || /^(max|curve|[1-9][\d.]*%.*)$/.test(String(rate)),
    elapsed: isPositive,
    interval: isPositive,
    warmup: (seconds) => Number(seconds) >= 0,
    format: always,
    distribution: (words) => !/variable|spike/.test(String(words)),
    stopcurve: isNumber,
    compratio: (ratio) => Number(ratio) >= 1 && Number(ratio) <= HIGHEST_COMPRATIO,
    maxdata: isPositive,
    maxdataread: isPositive,
    maxdatawritten: isPositive,
  },
  wd: {},
  sd: {},
};

const ABILITIES: Readonly<Record<'fsd' | 'fwd', Capabilities['rd']>> = {
  fsd: {
    anchor: always,
    depth: isCount,
    width: isCount,
    files: isCount,
    distribution: always,
    sizes: (sizes) => wordsIn(sizes).every((size) => isNumber(Number(size)) && Number(size) >= 0),
    totalsize: isNumber,
    basesize: always,
    wss: isNumber,
    openflags: areLinuxFlags,
    mask: (masks) => wordsIn(masks).every((mask, index) => isPlainMask(mask, index + 1)),
    // One process has nobody to share with. Other hosts are refused as such.
    shared: always,
  },
  fwd: {
    fsds: always,
    host: always,
    operations: (words) => wordsIn(words).every((word) => OPERATIONS.some((own) => own === word)),
    target: always,
    xfersize: (xfersize) => sizesOf({ xfersize }).every(isTransfer),
    threads: isNumber,
    skew: isPositive,
    rdpct: isNumber,
    fileio: always,
    fileselect: always,
    stopafter: isNumber,
    openflags: areLinuxFlags,
  },
};

export function objectionsTo(job: Job, probe: Probe): Problem[] {
  const { plan, runs } = job;
  const withoutTrees = runs.map((run) => ({
    ...run,
    parameters: { ...run.parameters, fsds: undefined },
  }));
  const problems = [
    ...findUnsupportedSettings({ ...job, runs: withoutTrees }, RUN_ABILITIES, TITLE),
    ...findMissingBaseRate(job),
    ...(runs.some(({ kind }) => kind === 'format') ? toFormatSettings(plan) : []),
    ...runs.flatMap((run) => [
      ...toSettings(run, plan),
      ...toSizes(run, plan),
      ...toDirectIo(run, plan, probe),
      ...(run.kind === 'measure' ? toTargets(run, plan) : []),
    ]),
  ];
  const distinct = new Map(problems.map((problem) => [problem.message, problem]));
  return [...distinct.values()].slice(0, MOST_PROBLEMS);
}

function toSettings(run: JobRun, plan: Plan): Problem[] {
  const judge = (section: 'fsd' | 'fwd', { name, ...settings }: Named): Problem[] =>
    Object.entries(settings).flatMap(([key, value]) => {
      if (value === undefined || ABILITIES[section][key]?.(value)) return [];
      const keyword = key === 'operations' ? 'operation' : key;
      const span = settingSpan(plan, run, section, name, keyword);
      return unsupported(`${keyword}=${valueText(key, value)}`, span);
    });
  return [
    ...treesOf(run).flatMap((fsd) => judge('fsd', fsd)),
    ...(run.parameters.fwds ?? []).flatMap((fwd) => judge('fwd', fwd)),
  ];
}

function toFormatSettings(plan: Plan): Problem[] {
  const { threads, xfersize, openflags = [] } = formatSettingsOf(plan);
  const verdicts = {
    threads: isCount(threads),
    xfersize: isTransfer(xfersize),
    openflags: areLinuxFlags(openflags),
  };
  return Object.entries(verdicts).flatMap(([key, isDone]) =>
    isDone ? [] : unsupported(`the ${key}= of fwd=format`, findSpan(plan, 'fwd', 'format', key)),
  );
}

function toSizes(run: JobRun, plan: Plan): Problem[] {
  const trees = treesOf(run);
  const huge = trees.find((fsd) => {
    const shape = treeShapeOf(fsd);
    return Math.max(fileCount(shape), directoryCount(shape)) > MOST_ENTRIES;
  });
  if (huge) {
    const message = `${TITLE} handles ${grouped(MOST_ENTRIES)} files or directories in one fsd, and fsd=${huge.name} has more. Divide them over several fsds.`;
    return [
      { code: 'unsupported', message, span: settingSpan(plan, run, 'fsd', huge.name, 'files') },
    ];
  }
  const lanes = run.kind === 'format' ? trees.map(() => ({ threads: 1 })) : lanesOf(run);
  const threads = lanes.reduce((sum, lane) => sum + lane.threads, 0);
  if (threads <= MOST_THREADS) return [];
  const message = `${TITLE} runs at most ${MOST_THREADS} threads on file systems, and ${run.definition} needs ${threads}: at least one for each fwd, fsd and operation. Lower threads=, use fewer fsds, or install Vdbench.`;
  const span = settingSpan(plan, run, 'fwd', run.parameters.fwds?.[0]?.name ?? '', 'threads');
  return [{ code: 'unsupported', message, span }];
}

function toDirectIo(run: JobRun, plan: Plan, { platform }: Probe): Problem[] {
  if (platform !== 'darwin') return [];
  const { fsds = [], fwds = [] } = run.parameters;
  const ofFormat = { name: 'format', openflags: formatSettingsOf(plan).openflags };
  const direct = [...fsds, ...fwds, ...(run.kind === 'format' ? [ofFormat] : [])].find(
    ({ openflags }) => wordsIn(openflags).includes('o_direct'),
  );
  if (!direct) return [];
  const message =
    'Node.js has no direct I/O on macOS. Leave out openflags, which measures the cache too, or attach a Linux target.';
  const span = settingSpan(
    plan,
    run,
    fsds.some((fsd) => fsd === direct) ? 'fsd' : 'fwd',
    direct.name,
    'openflags',
  );
  return [{ code: 'no-direct-io', message, span }];
}

/** Each file goes to the file of the same number. */
function toTargets(run: JobRun, plan: Plan): Problem[] {
  const trees = treesOf(run);
  return lanesOf(run).flatMap(({ fwd, operation, readShare, tree, target = -1 }) => {
    if (readShare !== undefined || (operation !== 'copy' && operation !== 'move')) return [];
    const [from, to] = [trees[tree], trees[target]].map(
      (fsd) => fsd && fileCount(treeShapeOf(fsd)),
    );
    if (target !== tree && from === to) return [];
    const message = `To ${operation}, fwd=${fwd} needs a target= that is another fsd with as many files.`;
    return { code: 'no-target', message, span: settingSpan(plan, run, 'fwd', fwd, 'target') };
  });
}

function unsupported(what: string, span: Problem['span']): Problem {
  return { code: 'unsupported', message: `${TITLE} cannot do ${what}. Vdbench can.`, span };
}
