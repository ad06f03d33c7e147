// A job as job files, and the script that takes fio through them.
import type { SdParameters } from '#common/plan';
import { warmupIntervals } from '#run/collector';
import { assignLinkNames, namesFilledIn, namesWrittenBy } from '#run/guard/paths';
import type { JobRun } from '#run/job';
import { quoted } from '#run/targets/quote';
import type { Lun, PreparedLaunch, Setup } from '../engine';
import { findLun } from '../support';
import type { Storage } from './area';
import condense from './condense.awk';
import { buildPointJobs, joinParts, type ScriptPart } from './pointJobs';
import queues from './queues.sh';
import steps from './steps.sh';
import { isDirect, listStreams, fillDataOptions } from './streams';
import { GLOBAL_SECTION, jobFile, NO_LAYOUT } from './translate';

export const FILL_BLOCK = 1024 * 1024;

/** Each adds about 7 kB to a report, and fio holds back every job that ends while it prints one. */
export const MAX_LIVE_STREAMS = 64;

/** A real path, and the name by which the job files know it. */
export interface LunLink {
  readonly name: string;
  readonly lun: Lun;
  /** The first sd that uses it. */
  readonly sd: SdParameters;
}

/** A file to fill, with its whole blocks. */
interface FileFill extends LunLink {
  readonly start: number;
  readonly end: number;
}

interface MeasureCall {
  readonly command: string;
  /** In seconds. 0 asks for the final report only. */
  readonly interval: number;
  readonly warmup: number;
  readonly preparation: readonly string[];
}

export function prepareLaunch(setup: Setup): PreparedLaunch {
  const links = listLinks(setup);
  const points = setup.job.runs.map((run, index) => runPart(run, index, links, setup));
  return assembleLaunch([fillPart(links, setup), ...points], setup);
}

export function assembleLaunch(
  parts: readonly ScriptPart[],
  { probe, folder }: Setup,
): PreparedLaunch {
  const { lines, files, approximations } = joinParts(parts);
  const fio = probe.programs.fio?.path ?? 'fio';
  const start = [`fio=${quoted(fio)}`, `cd ${quoted(folder)} && mkdir out || exit`, queues, steps];
  return {
    files: { ...files, 'condense.awk': condense },
    command: { script: `${[...start, ...lines].join('\n')}\n` },
    approximations: [...new Set(approximations)],
  };
}

export function listLinks(setup: Setup): LunLink[] {
  const links = new Map<string, LunLink>();
  const names = assignLinkNames(setup.luns);
  for (const sd of setup.job.runs.flatMap(({ parameters }) => parameters.sds)) {
    const lun = findLun(setup, sd);
    const known = links.get(lun.path) ?? { name: names.get(lun.path) ?? '', lun, sd };
    // Of two spellings of one path, only one says that it is to be filled.
    links.set(lun.path, lun.fillFrom === undefined ? known : { ...known, lun });
  }
  return [...links.values()];
}

/** The files that fio fills, in the order of their jobs. */
export function listFills(links: readonly LunLink[]): FileFill[] {
  return links.flatMap((link) => {
    const { fillFrom, size } = link.lun;
    if (fillFrom === undefined) return [];
    const start = Math.min(size, Math.ceil(fillFrom / FILL_BLOCK) * FILL_BLOCK);
    return [{ ...link, start, end: Math.max(start, size - (size % FILL_BLOCK)) }];
  });
}

export function fillSection({ name, sd, start, end }: FileFill, first: JobRun): string[] {
  return [
    `[fill.${name}]`,
    'new_group',
    `filename=${name}`,
    ...NO_LAYOUT,
    `offset=${start}`,
    `size=${end - start}`,
    'rw=write',
    `bs=${FILL_BLOCK}`,
    ...(isDirect(sd) ? ['direct=1'] : []),
    ...fillDataOptions(first),
    // Otherwise the kernel would still be writing it out during the first measurement.
    'end_fsync=1',
  ];
}

/** Each file grows strictly in order, so one that is cut short by a cancel has no hole. */
function fillPart(links: readonly LunLink[], setup: Setup): ScriptPart {
  const fills = listFills(links);
  const [first] = setup.job.runs;
  if (fills.length === 0 || !first) return { lines: [] };
  const sections = fills
    .filter(({ start, end }) => end > start)
    .map((fill) => fillSection(fill, first));
  const append = (name: string, bytes: number): string[] =>
    bytes > 0 ? [`append ${name} ${bytes}`] : [];
  const lines = [
    ['guard begin', ...namesFilledIn(setup)].join(' '),
    'echo start fill threads',
    ...fills.flatMap(({ name, lun, start }) => append(name, start - (lun.fillFrom ?? 0))),
    ...(sections.length > 0 ? ['measure fill fill 1 0'] : []),
    ...fills.flatMap(({ name, lun, end }) => append(name, lun.size - end)),
    'echo done',
    'guard end',
  ];
  return { lines, files: { 'fill.fio': jobFile([GLOBAL_SECTION, ...sections]) } };
}

function runPart(run: JobRun, index: number, links: readonly LunLink[], setup: Setup): ScriptPart {
  const { wds } = run.parameters;
  const storageOf = (sd: SdParameters): Storage => {
    const { path, size, kind, isWritten } = findLun(setup, sd);
    // The plan's list of writes is what consent was given for, so nothing may go beyond it.
    if (!isWritten && wds.some(({ sds, rdpct }) => rdpct < 100 && sds.includes(sd.name)))
      throw new Error(`The plan does not list the write to ${sd.lun}.`);
    const filename = links.find(({ lun }) => lun.path === path)?.name ?? '';
    return { filename, size, isDevice: kind !== 'file', mayLayOut: false };
  };
  const isLive = reportsLive(run);
  const context = { plan: setup.job.plan, storageOf, usesRamp: !isLive };
  const job = { name: `point-${run.planned + 1}`, context, cpus: setup.probe.cpus };
  const part = buildPointJobs([job], run, setup, ([probe]) => `find_queues ${probe?.words}`);
  const timing = isLive
    ? { interval: run.interval, warmup: warmupIntervals(run) * run.interval }
    : { interval: 0, warmup: 0 };
  const measure = { command: 'measure', ...timing, preparation: part.lines };
  const note = `fio cannot report on more than ${MAX_LIVE_STREAMS} pairs of wd and sd while it runs, so ${run.definition} has figures only at its end, without intervals or CPU use. At a fixed rate, each thread does about two I/Os more than the rate asks for.`;
  return {
    files: part.files,
    approximations: [...(part.approximations ?? []), ...(isLive ? [] : [note])],
    lines: measureLines(run, index, setup, measure),
  };
}

export function reportsLive(run: JobRun): boolean {
  return listStreams(run).length <= MAX_LIVE_STREAMS;
}

/** The script's lines for one point, from its start to the pause after it. */
export function measureLines(run: JobRun, index: number, setup: Setup, how: MeasureCall): string[] {
  const { rd, wds } = run.parameters;
  const name = `point-${run.planned + 1}`;
  const repeat = run.repeat > 1 ? `-repeat-${run.repeat}` : '';
  const round = run.round ? `-round-${run.round}` : '';
  const measure = [
    `${how.command} ${name} ${name}${repeat}${round}`,
    `${how.interval} ${how.warmup}`,
    ...(wds.every(({ rdpct }) => rdpct >= 100) ? ['--readonly'] : []),
  ];
  const lines = [
    ['guard begin', ...namesWrittenBy(run, setup)].join(' '),
    ...how.preparation,
    `echo start ${index} $used`,
    measure.join(' '),
    'echo done',
    'guard end',
  ];
  if (rd.iorate === 'curve') lines.push('top=$measured');
  if (run.pause > 0 && index < setup.job.runs.length - 1) lines.push(`sleep ${run.pause}`);
  return run.skipFile ? [`if [ ! -e ${run.skipFile} ]; then`, ...lines, 'fi'] : lines;
}
