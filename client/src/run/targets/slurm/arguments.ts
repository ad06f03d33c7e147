// The arguments of sbatch: what the run needs, what the user has set, and what BenchLens relies on.
import { durationText } from '#common/words';
import { refusal } from '../../job';
import type { Allocation, BatchNeeds, Partition, Probe, RunFolder } from '../target';

/** The job gets SIGUSR1 this long before its time limit, to remove its data. */
const WARNING_SECONDS = 120;

const CPU_OPTIONS = [
  ['cpus-per-task', 'c'],
  ['ntasks', 'n'],
  ['ntasks-per-node'],
  ['mincpus'],
  ['exclusive'],
] as const;
const UNUSABLE_OPTIONS = [['array', 'a'], ['wait', 'W'], ['wrap'], ['test-only']] as const;
const JOINED_OPTION = /^(--?[\w-]+)\s+(\S+).*/;

export function planAllocation(
  own: readonly string[],
  { seconds, tasks, cpusPerTask, node }: BatchNeeds,
  { scheduler }: Probe,
): Allocation {
  const [unusable] = UNUSABLE_OPTIONS.find(([name, letter]) => hasOption(own, name, letter)) ?? [];
  if (unusable !== undefined) {
    const message = `A run is one batch job that BenchLens follows, so --${unusable} cannot be used. Remove it from "sbatchArgs" in benchlens.json.`;
    throw refusal('unsupported', message);
  }
  const [joined, option, value] = own.map((word) => JOINED_OPTION.exec(word)).find(Boolean) ?? [];
  if (joined !== undefined) {
    const message = `Each entry of "sbatchArgs" in benchlens.json must be a single argument for sbatch. Write "${option}", "${value}" in place of "${joined}".`;
    throw refusal('bad-configuration', message);
  }
  const partitions = findPartitions(own, scheduler?.partitions ?? []);
  const mostCpus = Math.min(...partitions.map(({ cpus = Infinity }) => cpus));
  const cpus = Math.max(1, Math.min(cpusPerTask, Math.floor(mostCpus / tasks)));
  const hasCpus = CPU_OPTIONS.some(([name, letter]) => hasOption(own, name, letter));
  const time = hasOption(own, 'time', 't') ? undefined : planTime(seconds, partitions);
  return {
    cpus: Number(findOption(own, 'cpus-per-task', 'c')) || cpus,
    notes: time?.notes ?? [],
    args: [
      '--nodes=1',
      ...(hasCpus ? [] : [`--ntasks=${Math.min(tasks, mostCpus)}`, `--cpus-per-task=${cpus}`]),
      ...(time?.args ?? []),
      ...(node === undefined ? [] : [`--nodelist=${node}`]),
    ],
  };
}

/** Of two values for an option, sbatch takes the last. */
export function listSbatchArgs(
  target: string,
  own: readonly string[],
  { args }: Allocation,
  { folder }: RunFolder,
): string[] {
  const output = escapePattern(`${folder}/slurm.out`);
  return [
    // Slurm runs one job of a name at a time, so two runs never disturb each other.
    `--job-name=benchlens-${target.replace(/[^\w.-]/g, '_')}`,
    '--dependency=singleton',
    ...args,
    ...own,
    '--parsable',
    '--no-requeue',
    `--chdir=${folder}`,
    `--output=${output}`,
    `--error=${output}`,
  ];
}

/** Slurm replaces `%j` and the like in the whole path, unless that has a backslash, which escapes. */
function escapePattern(path: string): string {
  return path.includes('\\') ? path.replaceAll('\\', '\\\\') : path.replaceAll('%', '%%');
}

/** The last value of `--name=VALUE`, `--name VALUE`, `-l VALUE` or `-lVALUE`. */
export function findOption(
  args: readonly string[],
  name: string,
  letter?: string,
): string | undefined {
  const values = args.map((word, index) => {
    if (word === `--${name}` || (letter && word === `-${letter}`)) return args[index + 1] ?? '';
    if (word.startsWith(`--${name}=`)) return word.slice(name.length + 3);
    return letter && word.startsWith(`-${letter}`) ? word.slice(2) : undefined;
  });
  return values.findLast((value) => value !== undefined);
}

/** From sinfo's `NAME|CPUS|LIMIT`, in which a star marks the default, and `32+` is the least. */
export function parsePartition(line: string): Partition | undefined {
  const [, name, star, cpus, limit = ''] = /^([^|*]+)(\*?)\|(\d*)\+?\|(.*)$/.exec(line) ?? [];
  if (name === undefined) return undefined;
  const [, days = 0, hours = 0, minutes, seconds = 0] =
    /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)$/.exec(limit) ?? [];
  const total = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  return {
    name,
    isDefault: star !== '',
    cpus: Number(cpus) || undefined,
    limitSec: total || undefined,
  };
}

function hasOption(args: readonly string[], name: string, letter?: string): boolean {
  return findOption(args, name, letter) !== undefined;
}

function findPartitions(own: readonly string[], all: readonly Partition[]): Partition[] {
  const names = findOption(own, 'partition', 'p')?.split(',');
  return all.filter(({ name, isDefault }) => names?.includes(name) ?? isDefault);
}

/** A job that asks for more than its partition allows would wait for ever. */
function planTime(
  needed: number | undefined,
  partitions: readonly Partition[],
): Pick<Allocation, 'args' | 'notes'> {
  if (needed === undefined) {
    const note = `The duration of this run is not known, so the job gets its partition's default time limit. To set one, add --time to "sbatchArgs" in benchlens.json.`;
    return { args: [], notes: [note] };
  }
  const limits = partitions.map(({ limitSec = Infinity }) => limitSec);
  const most = limits.length > 0 ? Math.max(...limits) : Infinity;
  const wanted = 60 * Math.ceil((needed + WARNING_SECONDS) / 60);
  if (wanted <= most)
    return { args: [`--time=${wanted / 60}`, `--signal=B:USR1@${WARNING_SECONDS}`], notes: [] };
  // The early signal would take time that the run may need.
  const note = `On slow storage the run may take ${durationText(wanted)}, but its partition allows only ${durationText(most)}. If it reaches that limit, it can be resumed.`;
  return { args: [`--time=${Math.floor(most / 60)}`], notes: [note] };
}
