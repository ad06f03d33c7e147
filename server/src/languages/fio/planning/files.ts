// Every path that a job reads, writes, lays out, creates or deletes.
import { posix } from 'node:path';
import type { FileEffect, FioFile, FioJob } from '#common/plan/fio';
import {
  countClones,
  countFiles,
  directionsOf,
  doesIo,
  hasDefaultFiles,
  isOn,
  listBlockSizes,
  listNamedFiles,
  numberOf,
  reportedName,
  textOf,
  verifies,
  type Job,
} from '../model/job';
import { engineOf, pathsOf, valueOf, type AppliedOption } from '../model/state';

import { findEngine } from '../options/table';
import { lineSpan } from '../syntax/parse';

/** One clone of a job. */
export interface Worker {
  readonly job: Job;
  /** Only the first clone takes its name from `name=`. */
  readonly name: string;
  /** `$jobnum`. */
  readonly clone: number;
  /** Its position among all workers of the file, from 1. */
  readonly position: number;
}

type FileOrigin = Pick<FioFile, 'option' | 'span'>;

/** fio cuts a job's name when it saves the state of a verification, though not when it loads one. */
const SAVED_NAME_BYTES = 63;

const LOGS = {
  write_bw_log: ['bw'],
  write_iops_log: ['iops'],
  write_lat_log: ['lat', 'slat', 'clat'],
  write_hist_log: ['clat_hist'],
} as const;

/** The engines that do their own thing to a file, whatever `rw` says. */
const ENGINE_EFFECTS = new Map<string, FileEffect[]>([
  ['filecreate', ['create']],
  ['dircreate', ['create']],
  ['dirstat', ['create']],
  ['filedelete', ['delete']],
  ['dirdelete', ['create', 'delete']],
  ['falloc', ['write']],
  ['ftruncate', ['overwrite']],
]);

/** In the order in which fio makes them: the clones of a job count down from the last. */
export function listWorkers(jobs: readonly Job[], earlierWorkers = 0): Worker[] {
  let position = earlierWorkers;
  return jobs.flatMap((job) => {
    const clones = countClones(job);
    return Array.from({ length: clones }, (_, index) => ({
      job,
      name: index === 0 ? reportedName(job) : job.section.name,
      clone: (clones - index) % clones,
      position: ++position,
    }));
  });
}

/** The most entries that `listFiles` makes for the data of a job. */
export function countDataFiles(job: Job): number {
  return countFiles(job) * (hasDefaultFiles(job) ? countClones(job) : 1);
}

/** `most` bounds the data files. The caller refuses a job that has more. */
export function listFiles(job: Job, workers: readonly Worker[], most: number): FioFile[] {
  const data = listDataFiles(job, workers, most);
  const all = [...data, ...listSharedFiles(job, data), ...workers.flatMap(listOwnFiles)];
  const merged = new Map<string, FioFile>();
  for (const file of all) {
    const key = `${file.role} ${file.path}`;
    const longest = Math.max(file.bytes ?? 0, merged.get(key)?.bytes ?? 0);
    merged.set(key, longest > 0 ? { ...file, bytes: longest } : file);
  }
  return [...merged.values()];
}

/** Without a look at the target, only a name under `/dev` is taken for a device. */
export function findAssumption(job: Job): FioJob['assumes'] {
  const path = job.section.name;
  if (!hasDefaultFiles(job) || job.fileCount !== 1 || listDataEffects(job).length === 0)
    return undefined;
  return { path, isSpecial: isDevicePath(path) };
}

export function isDevicePath(path: string): boolean {
  return /^\/+dev\/(?!shm\/|hugepages\/)/.test(path);
}

export function listDataEffects(job: Job): FileEffect[] {
  const engine = engineOf(job) ?? '';
  const { reads, writes, trims } = directionsOf(job);
  const data = findEngine(engine)?.data ?? 'files';
  const isLocal = data === 'files' || data === 'unlisted';
  const grows = isOn(job, 'fill_device') || isOn(job, 'file_append');
  const hasLength = grows || ['size', 'filesize'].some((key) => isAbsolute(job.settings.get(key)));
  // fio takes an rbd image for a file, and lays out a local one if the image is too short.
  const laysOut = (isLocal || engine === 'rbd') && hasLength && !isOn(job, 'create_on_open');
  const creates = isOn(job, 'allow_file_create') && (writes || isOn(job, 'create_on_open'));
  const trimsWritten = numberOf(job, 'trim_percentage') > 0 && numberOf(job, 'trim_backlog') > 0;
  const effects: (FileEffect | false)[] = [
    isLocal && (reads || verifies(job) || isOn(job, 'pre_read')) && 'read',
    isLocal && writes && 'write',
    isLocal && (trims || trimsWritten) && 'trim',
    laysOut && 'layout',
    isLocal && creates && 'create',
    isLocal && grows && 'grow',
    // Even an engine that opens no file deletes one of that name.
    (isOn(job, 'unlink') || isOn(job, 'unlink_each_loop')) && 'delete',
  ];
  const own = effects.filter((effect) => effect !== false);
  return [...new Set([...own, ...(ENGINE_EFFECTS.get(engine) ?? [])])];
}

function isAbsolute(setting: AppliedOption | undefined): boolean {
  const { value } = setting ?? { value: 0 };
  return value !== 0 && !(typeof value === 'string' && value.endsWith('%'));
}

function listDataFiles(job: Job, workers: readonly Worker[], most: number): FioFile[] {
  const effects = listDataEffects(job);
  if (effects.length === 0) return [];
  const findLength = createLengthFinder(job);
  const toFile = (path: string, index: number, clone: number, origin: FileOrigin): FioFile => {
    const bytes = findLength(index, clone);
    return { path, role: 'data', effects, ...(bytes && { bytes }), ...origin };
  };
  const opendir = job.settings.get('opendir');
  const tree: FioFile[] = opendir
    ? [{ path: String(opendir.value), role: 'tree', effects, ...originOf(opendir) }]
    : [];
  if (!hasDefaultFiles(job)) {
    const named = listNamedFiles(job).slice(0, most);
    const last = workers.length - 1;
    return [
      ...named.map(({ path, filename }, index) => toFile(path, index, last, originOf(filename))),
      ...tree,
    ];
  }
  const directory = job.settings.get('directory');
  const folders = directory && pathsOf(directory);
  const origin = originIn(job, 'filename_format', 'directory');
  const isDevice = findAssumption(job)?.isSpecial;
  const files: FioFile[] = [];
  for (const { clone } of workers.toSorted((a, b) => a.clone - b.clone)) {
    const prefix = folders ? `${folders[clone % folders.length] ?? ''}/` : '';
    for (let index = 0; index < job.fileCount && files.length < most; index++) {
      const name = isDevice ? job.section.name : formatName(job, clone, index);
      files.push(toFile(prefix + name, index, clone, isDevice ? originIn(job) : origin));
    }
  }
  return files;
}

/** fio replaces one keyword after another, so a section's name may bring further ones. */
export function formatName(job: Job, clone: number, file: number): string {
  return (textOf(job, 'filename_format') ?? '')
    .replace(/\$jobname/gi, () => job.section.name)
    .slice(0, 4096)
    .replace(/\$jobnum/gi, String(clone))
    .replace(/\$filenum/gi, String(file))
    .replace(/\$clientuid/gi, '');
}

/** The length is absent where it depends on what the target has. */
function createLengthFinder(job: Job): (index: number, clone: number) => number | undefined {
  const isOpen =
    isOn(job, 'fill_device') || isOn(job, 'file_append') || job.settings.has('opendir');
  const isRelative = ['offset', 'offset_increment'].some((key) => hasShare(job.settings.get(key)));
  if (!doesIo(job) || isOpen || isRelative) return () => undefined;
  if (job.settings.has('filesize')) return () => numberOf(job, 'filesize');
  const size = numberOf(job, 'size');
  if (size <= 0) return () => undefined;
  const count = Math.max(1, countFiles(job));
  const block = Math.min(...listBlockSizes(job));
  const shortest = Math.floor(size / count) + numberOf(job, 'offset');
  const step = numberOf(job, 'offset_increment');
  // What does not divide evenly goes to the first files, in whole blocks.
  const longer = Math.floor((size % count) / block);
  return (index, clone) => shortest + clone * step + (index < longer ? block : 0);
}

/** An offset in percent stays in force when a later line gives one in bytes. */
function hasShare(setting: AppliedOption | undefined): boolean {
  for (let each = setting; each; each = each.replaces) {
    if (typeof each.value !== 'number') return true;
  }
  return false;
}

/** Those that all clones have in common. */
function listSharedFiles(job: Job, data: readonly FioFile[]): FioFile[] {
  const files: FioFile[] = [];
  const add = (
    path: string | undefined,
    role: FioFile['role'],
    effects: FileEffect[],
    key: string,
  ): void => {
    if (path) files.push({ path, role, effects, ...originIn(job, key) });
  };
  add(
    /^mmap\w*:(.*)/s.exec(textOf(job, 'mem') ?? '')?.[1],
    'memory',
    ['create', 'overwrite', 'delete'],
    'mem',
  );
  add(textOf(job, 'write_iolog'), 'log', ['create', 'grow'], 'write_iolog');
  add(textOf(job, 'dp_scheme'), 'input', ['read'], 'dp_scheme');
  for (const key of ['buffer_pattern', 'verify_pattern']) {
    for (const [, path] of (textOf(job, key) ?? '').matchAll(/"[^"]*"|'([^']*)'/g))
      add(path, 'input', ['read'], key);
  }
  for (const { path, role } of verifies(job) && isOn(job, 'verify_dump') ? data : []) {
    add(
      `${role === 'tree' ? '*' : posix.basename(path)}.*`,
      'dump',
      ['create', 'overwrite'],
      'verify_dump',
    );
  }
  return files;
}

/** Those whose names hold a worker's name or number. */
function listOwnFiles({ job, name, position }: Worker): FioFile[] {
  const files: FioFile[] = [];
  const add = (
    path: string,
    role: FioFile['role'],
    key: string,
    effect: FileEffect = 'overwrite',
  ): void => {
    const effects: FileEffect[] = effect === 'read' ? [effect] : ['create', effect];
    files.push({ path, role, effects, ...originIn(job, key) });
  };
  for (const [key, kinds] of Object.entries(LOGS)) {
    if (!job.settings.has(key)) continue;
    const isOwn = isOn(job, 'per_job_logs');
    const ending = `${isOwn ? `.${position}` : ''}.log${isOn(job, 'log_store_compressed') ? '.fz' : ''}`;
    for (const kind of kinds)
      add(`${textOf(job, key) || name}_${kind}${ending}`, 'log', key, isOwn ? 'overwrite' : 'grow');
  }
  const stateOf = (own: string): string =>
    `local-${own.replaceAll('/', '.')}-${position - 1}-verify.state`;
  if (isOn(job, 'verify_state_load')) add(stateOf(name), 'state', 'verify_state_load', 'read');
  if (verifies(job) && directionsOf(job).writes && isOn(job, 'verify_state_save'))
    add(stateOf(Buffer.from(name).toString('utf8', 0, SAVED_NAME_BYTES)), 'state', 'verify');
  for (const when of ['prerun', 'postrun']) {
    if (job.settings.has(`exec_${when}`)) add(`${name}.${when}.txt`, 'output', `exec_${when}`);
  }
  if (engineOf(job) === 'exec' && valueOf(job, 'std_redirect') !== false) {
    for (const stream of ['stdout', 'stderr']) add(`${name}.${stream}`, 'output', 'ioengine');
  }
  return files;
}

function originOf({ option, line }: AppliedOption): FileOrigin {
  return { option: option.name, span: lineSpan(line) };
}

/** The first of some options that the job has, or else its header. */
export function originIn({ settings, section }: Job, ...keys: string[]): FileOrigin {
  const setting = keys.map((key) => settings.get(key)).find(Boolean);
  if (setting) return originOf(setting);
  if (!section.header) throw new Error('A job has no header.');
  return { option: '', span: lineSpan(section.header) };
}
