// One run as the sections of a job file, with notes on where fio's I/O differs from the profile's.
import { groupBy, sumBy } from '#common/lists';
import type { Plan, Run, SdParameters, WdParameters } from '#common/plan';
import { refusal, findSpan } from '#run/job';
import { areaOptions, type Storage } from './area';
import { paceAtFullSpeed, paceAtRate, type JobGroup } from './pacing';
import { jobCount, queueLayout, queueOptions, threadLayout } from './queues';
import {
  hasOneCursor,
  isDeterministic,
  isDirect,
  isMixed,
  isPaced,
  isSynchronous,
  largestTransfer,
  meanTransfer,
  listStreams,
  dataOptions,
  compressedPercent,
  duplicatePercent,
  type FioStream,
} from './streams';

const MAX_SIMILAR_NOTES = 4;

/** Left to itself, fio drops the file's cache, sends hints, and avoids repeating a block. */
export const GLOBAL_SECTION: readonly string[] = [
  '[global]',
  'thread',
  'ioengine=psync',
  'norandommap',
  'randrepeat=0',
  'invalidate=0',
  'fadvise_hint=0',
  'disk_util=0',
  // Its own clock takes a tenth of a second to calibrate, before every run.
  'clocksource=clock_gettime',
  'clat_percentiles=0',
  'lat_percentiles=1',
  'group_reporting',
  'exitall_on_error',
];

/** Without these, even a job that only reads creates its file, or rewrites one that is short. */
export const NO_LAYOUT: readonly string[] = ['allow_file_create=0', 'create_on_open=1'];

export interface TranslationContext {
  readonly plan: Plan;
  readonly storageOf: (sd: SdParameters) => Storage;
  /** The warm-up is left out of fio's own figures. Otherwise its reader has to do that. */
  readonly usesRamp: boolean;
  /** With this, each stream that can has queues in place of threads, for so many processors. */
  readonly cpusPerStream?: number;
  /** For one host of several: its own streams, and those of all. */
  readonly streams?: Readonly<Record<'own' | 'all', readonly FioStream[]>>;
}

interface Translation {
  /** Each with its heading. Those of one stream make one reporting group. */
  readonly sections: readonly (readonly string[])[];
  readonly approximations: readonly string[];
}

/** For a run at full speed, or at a rate that is a number. */
export function translate(run: Run, context: TranslationContext): Translation {
  const { iorate } = run.parameters.rd;
  const streams = context.streams?.own ?? listStreams(run);
  const parts = streams.map((stream) => {
    const { cpusPerStream: cpus } = context;
    const layout = cpus === undefined ? [threadLayout(stream)] : queueLayout(stream, run, cpus);
    const { groups, approximations } =
      typeof iorate === 'number'
        ? paceAtRate(stream, iorate, run)
        : paceAtFullSpeed(stream, streams, layout);
    const common = commonSection(stream, run, context);
    const sections = groups.map((group, index) => [
      ...common,
      `rw=${patternOf(stream.wd, group.direction)}`,
      `numjobs=${group.jobs}`,
      ...queueOptions(stream, group.depth),
      ...group.options,
      ...dataLimitOptions(stream, group, run, context),
      ...(index === 0 ? ['new_group'] : []),
    ]);
    return {
      sections,
      approximations: [...listApproximations(stream, run, context), ...approximations],
    };
  });
  return {
    sections: parts.flatMap(({ sections }) => sections),
    approximations: summariseNotes(parts.flatMap(({ approximations }) => approximations)),
  };
}

/** Hundreds of sds would each get the same note. */
function summariseNotes(notes: readonly string[]): string[] {
  const kinds = groupBy([...new Set(notes)], (note) => note.split(' ', 4).join(' '));
  return [...kinds.values()].flatMap((alike) =>
    alike.length > MAX_SIMILAR_NOTES
      ? `${alike[0]} The same holds, with their own figures, for ${alike.length - 1} more.`
      : alike,
  );
}

/** What all the jobs of a stream have in common, whatever their direction, depth and rate. */
export function commonSection(stream: FioStream, run: Run, context: TranslationContext): string[] {
  const { wd, sd } = stream;
  const storage = context.storageOf(sd);
  const optional: [boolean, ...string[]][] = [
    [!storage.mayLayOut, ...NO_LAYOUT],
    [isMixed(wd), `rwmixread=${wd.rdpct}`],
    [wd.seekpct > 0 && wd.seekpct < 100, `percentage_random=${wd.seekpct}`],
    ['align' in sd && !hasOneCursor(wd), `blockalign=${Number(sd.align)}`],
    [isDirect(sd), 'direct=1'],
    [isSynchronous(sd), 'sync=dsync'],
    [sd.openflags.includes('fsync'), 'fsync_on_close=1'],
    [wd.rdpct < 100, ...dataOptions(run, sd)],
    [isPaced(run), `rate_process=${isDeterministic(run) ? 'linear' : 'poisson'}`],
  ];
  const name = [run.rd, wd.name, sd.name].join('.').replace(/[^\w.-]/g, '_');
  return [
    `[${name.slice(0, 100)}]`,
    `filename=${storage.filename}`,
    ...areaOptions(stream, storage, run, context.plan),
    ...sizeOptions(wd),
    ...optional.flatMap(([applies, ...options]) => (applies ? options : [])),
    ...timeOptions(wd, run, context),
  ];
}

/** The value of `rw`. */
export function patternOf(wd: WdParameters, direction: string): string {
  const [gap] = [wd.stride ?? []].flat();
  return hasOneCursor(wd) ? `${direction}${gap ? `:${gap}` : ''}` : `rand${direction}`;
}

export function jobFile(sections: readonly (readonly string[])[]): string {
  return sections.map((lines) => `${lines.join('\n')}\n`).join('\n');
}

function sizeOptions({ xfersize }: WdParameters): string[] {
  if (typeof xfersize === 'number') return [`bs=${xfersize}`];
  if (xfersize.length === 3) return [`bsrange=${xfersize[0]}-${xfersize[1]}`];
  // fio reads a share of 0 as "whatever is left".
  const mix = xfersize.flatMap((size, index) => {
    const share = xfersize[index + 1];
    return index % 2 === 0 && share ? [{ size, share }] : [];
  });
  const smallest = Math.min(...mix.map(({ size }) => size));
  return [
    `bssplit=${mix.map(({ size, share }) => `${size}/${share}`).join(':')}`,
    // Otherwise fio rounds each size down to a multiple of the smallest.
    ...(mix.some(({ size }) => size % smallest !== 0) ? ['bs_unaligned=1'] : []),
  ];
}

/** The time after which no job starts another I/O, with the warm-up. */
export function runtimeSeconds({ parameters: { rd } }: Run): number {
  return (rd.elapsed ?? 0) + rd.warmup;
}

function timeOptions(wd: WdParameters, run: Run, { usesRamp }: TranslationContext): string[] {
  const { warmup, interval, maxdata } = run.parameters.rd;
  const seconds = runtimeSeconds(run);
  if (wd.seekpct < 0 || maxdata !== undefined) return [`runtime=${seconds}`];
  const ramp = warmup > 0 ? warmup : interval;
  if (!usesRamp || ramp >= seconds) return ['time_based', `runtime=${seconds}`];
  return ['time_based', `ramp_time=${ramp}`, `runtime=${seconds - ramp}`];
}

/** Streams that keep to their shares of the I/Os reach their shares of `maxdata` together. */
function dataLimitOptions(
  stream: FioStream,
  { portion }: JobGroup,
  run: Run,
  context: TranslationContext,
): string[] {
  if (!('maxdata' in run.parameters.rd)) return [];
  const weightOf = ({ wd, share }: FioStream): number => share * meanTransfer(wd);
  const all = context.streams?.all ?? listStreams(run);
  const bytes = (dataLimit(run, context) * portion * weightOf(stream)) / sumBy(all, weightOf);
  const block = largestTransfer(stream.wd);
  return [`io_size=${Math.max(1, Math.round(bytes / block)) * block}`];
}

/** Up to 100, `maxdata` is a percentage of the sds. */
function dataLimit(run: Run, { plan, storageOf }: TranslationContext): number {
  const { rd, sds } = run.parameters;
  const amount = Number(rd.maxdata);
  if (amount > 100) return amount;
  const total = sumBy(sds, (sd) => sd.size ?? storageOf(sd).size ?? NaN);
  if (total > 0) return (total * amount) / 100;
  const message = 'A job file needs a size= on every sd for a maxdata= in percent.';
  throw refusal('no-size', message, findSpan(plan, 'rd', run.definition, 'maxdata'));
}

/** Each way in which fio's I/O for a stream is near to what the profile says, and not the same. */
export function listApproximations(
  stream: FioStream,
  run: Run,
  { storageOf }: TranslationContext,
): string[] {
  const { wd, sd, threads } = stream;
  const jobs = jobCount(stream);
  const writes = wd.rdpct < 100;
  const isMix = typeof wd.xfersize !== 'number' && wd.xfersize.length > 3;
  const differences = [
    threads < sd.threads &&
      `fio divides the threads of ${sd.name} among its workloads, which in Vdbench share them.`,
    threads > jobs &&
      isDirect(sd) &&
      !storageOf(sd).isDevice &&
      `The workload ${wd.name} is sequential, so fio runs it in one job and uses threads= as the queue depth. Some file systems handle only one I/O of a job at a time, and the result is then lower than with real threads.`,
    threads > jobs &&
      !isDirect(sd) &&
      `To keep ${wd.name} in order without o_direct, fio does its I/Os one at a time, whatever threads= says.`,
    isMixed(wd) &&
      wd.seekpct < 100 &&
      `Fewer I/Os of ${wd.name} are sequential than seekpct= says, because fio keeps one position for reads and another for writes.`,
    wd.seekpct > 0 &&
      wd.seekpct < 100 &&
      jobs > 1 &&
      `Fewer I/Os of ${wd.name} are sequential than seekpct= says, because fio keeps a separate position for each thread.`,
    isMix &&
      !hasOneCursor(wd) &&
      sd.align === undefined &&
      `fio aligns every I/O of ${wd.name} to its smallest transfer size, and not to its own.`,
    isPaced(run) &&
      isDeterministic(run) &&
      (jobs > 1 || stream.share < 1) &&
      'With distribution=deterministic, the jobs of fio tend to start their I/Os together.',
    writes &&
      compressedPercent(run) > 0 &&
      "For the same compratio=, fio's data compresses about 15% less than Vdbench's.",
    writes &&
      duplicatePercent(run, sd) > 0 &&
      'For dedupratio=, fio repeats the block that it wrote last, and it fills new files without duplicates.',
    'maxdata' in run.parameters.rd &&
      'fio gives each job a fixed share of maxdata=, which includes the warm-up, and stops the job exactly there. The rate therefore drops at the end, as the jobs finish one by one.',
  ];
  return differences.filter((text) => text !== false);
}
