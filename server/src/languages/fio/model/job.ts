// What a job's effective options amount to.
import { memoize } from '#common/lists';
import { effectiveDepth, parseDirections, type IoDirections } from '#common/plan/fio';
import { shortened } from '#common/words';
import { readSplit } from '../options/forms';
import { readSize } from '../options/numbers';
import { DEFAULTS, findEngine } from '../options/table';
import {
  engineOf,
  valueOf,
  type NamedFile,
  type AppliedOption,
  type SectionOptions,
} from './state';
import type { JobSection } from './text';

/** fio reads no more entries of `bssplit`, for its three directions together. */
const MAX_SPLIT = 3 * 64;

export interface Job extends SectionOptions {
  readonly section: JobSection;
  /** The section's name, with `#2` and so on where that repeats. */
  readonly name: string;
}

export function label({ section }: Pick<Job, 'section'>): string {
  return `[${shortened(section.name)}]`;
}

export function isOn(job: SectionOptions, key: string): boolean {
  return valueOf(job, key) === true;
}

/** The highest of its numbers. It is 0 where the option is unset, unknown or a share. */
export function numberOf(job: SectionOptions, key: string): number {
  const value = valueOf(job, key);
  if (typeof value === 'object') return Math.max(...value.map(Number));
  return typeof value === 'number' ? value : 0;
}

export function textOf(job: SectionOptions, key: string): string | undefined {
  const value = valueOf(job, key);
  return typeof value === 'string' ? value : undefined;
}

/** Whether the values of these options are known here, be they set or not. */
export function knows(job: SectionOptions, ...keys: string[]): boolean {
  return keys.every((key) => {
    const setting = job.settings.get(key);
    return setting ? setting.unknown === undefined : !job.isIncomplete;
  });
}

export function directionsOf({ settings }: SectionOptions): IoDirections {
  const rw = settings.get('rw');
  return rw ? readDirections(rw) : READS;
}

const READS = parseDirections('read');
const readDirections = memoize(({ value = 'read' }: AppliedOption) =>
  parseDirections(String(value)),
);

export function isMixed(job: SectionOptions): boolean {
  const { reads, writes } = directionsOf(job);
  return reads && writes;
}

export function countClones(job: SectionOptions): number {
  return Math.max(1, numberOf(job, 'numjobs'));
}

/** Of one clone. */
export function depthOf(job: SectionOptions): number {
  return effectiveDepth({
    ioengine: engineOf(job) ?? '',
    iodepth: Math.max(1, numberOf(job, 'iodepth')),
    io_submit_mode: valueOf(job, 'io_submit_mode'),
  });
}

/** The name that the report, the logs and `wait_for` use for the first clone. */
export function reportedName(job: Job): string {
  return textOf(job, 'name') ?? job.section.name;
}

/** Whether the engine is one that does its I/O on the job's files. */
export function usesFiles(job: SectionOptions): boolean {
  return findEngine(engineOf(job) ?? '')?.data === 'files';
}

export function doesIo(job: SectionOptions): boolean {
  return !['cpuio', 'exec'].includes(engineOf(job) ?? '');
}

/** Each clone then gets files of its own, named by `filename_format`. */
export function hasDefaultFiles({ settings }: SectionOptions): boolean {
  return !['filename', 'opendir', 'read_iolog'].some((key) => settings.has(key));
}

/** A later `nrfiles` can leave some names unused. */
export function listNamedFiles({
  files,
  fileCount,
  settings,
}: SectionOptions): readonly NamedFile[] {
  return settings.has('opendir') ? files : files.slice(0, fileCount);
}

/** Of one clone. */
export function countFiles(job: SectionOptions): number {
  return hasDefaultFiles(job) ? job.fileCount : listNamedFiles(job).length;
}

export function verifies(job: SectionOptions): boolean {
  return job.settings.has('verify')
    ? textOf(job, 'verify') !== '0'
    : job.settings.has('verify_pattern');
}

export function isTimed(job: SectionOptions): boolean {
  return isOn(job, 'time_based') && numberOf(job, 'runtime') > 0;
}

/** The sizes that its I/Os have, or the ends of their range. */
export function listBlockSizes({ settings }: SectionOptions): readonly number[] {
  const setting = settings.get('bssplit') ?? settings.get('bsrange') ?? settings.get('bs');
  return setting ? readBlockSizes(setting) : [Number(DEFAULTS.get('bs'))];
}

const readBlockSizes = memoize(({ value = [], base = 1024 }: AppliedOption): readonly number[] => {
  const sizes =
    typeof value === 'string'
      ? readSplit(value).flatMap((list) => list.map(({ size }) => readSize(size, base)))
      : [value].flat();
  return [...new Set(sizes.map(Number))].filter((size) => size > 0).slice(0, MAX_SPLIT);
});

/** The area of one clone over all its files, if the job file tells it. */
export function areaBytes(job: SectionOptions): number | undefined {
  const size = numberOf(job, 'size');
  const files = numberOf(job, 'filesize') * countFiles(job);
  const isKnown =
    typeof (valueOf(job, 'size') ?? 0) === 'number' && knows(job, 'size', 'filesize', 'nrfiles');
  const bytes = size > 0 && files > 0 ? Math.min(size, files) : Math.max(size, files);
  return isKnown && bytes > 0 ? bytes : undefined;
}
