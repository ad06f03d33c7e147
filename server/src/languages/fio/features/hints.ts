import { endOf, type Span } from '#common/span';
import { grouped, sizeText } from '#common/words';
import type { Hint } from '#server/languages/shared/adapter';
import {
  areaBytes,
  countClones,
  depthOf,
  doesIo,
  hasDefaultFiles,
  isOn,
  isTimed,
  knows,
  numberOf,
  textOf,
  type Job,
} from '../model/job';
import type { JobFile } from '../model/jobFile';
import { engineOf, valueOf } from '../model/state';
import { isDevicePath } from '../planning/files';
import { lineSpan } from '../syntax/parse';

/** After each job's header: what its options come to over all its clones. */
export function getHints({ sets, root }: JobFile, range: Span): Hint[] {
  if (range.file !== root.path) return [];
  return sets.flatMap(({ jobs, points }) =>
    jobs.flatMap(({ section: { header } }, index) => {
      if (!header || header.number < range.line || header.number > range.endLine) return [];
      const text = describeLoad(points.flatMap((point) => point.jobs[index] ?? []));
      return text === ''
        ? []
        : { at: endOf(lineSpan(header)), text: `→ ${text}`, isAttached: false };
    }),
  );
}

/** Takes one job with each value of its sweeps: "4 to 64 outstanding I/Os, 4 GiB of data". */
export function describeLoad(versions: readonly Job[]): string {
  if (!versions.every(doesIo)) return '';
  const outstanding = rangeText(versions.map(countOutstanding), grouped);
  const data = rangeText(versions.map(countData), sizeText);
  const transferred = rangeText(versions.map(countTransferred), sizeText);
  const parts = [
    outstanding && `${outstanding} outstanding I/O${outstanding === '1' ? '' : 's'}`,
    data && `${data} of data`,
    transferred && transferred !== data && `${transferred} of I/O`,
  ];
  return parts.filter(Boolean).join(', ');
}

function rangeText(
  amounts: readonly (number | undefined)[],
  format: (amount: number) => string,
): string | undefined {
  const known = amounts.filter((amount) => amount !== undefined);
  if (known.length === 0 || known.length < amounts.length) return undefined;
  return [...new Set([Math.min(...known), Math.max(...known)].map(format))].join(' to ');
}

function countOutstanding(job: Job): number | undefined {
  const engine = engineOf(job);
  if (engine === undefined || !knows(job, 'iodepth', 'numjobs', 'direct', 'io_submit_mode'))
    return undefined;
  const isBuffered =
    engine === 'libaio' && !isOn(job, 'direct') && textOf(job, 'io_submit_mode') !== 'offload';
  return countClones(job) * (isBuffered ? 1 : depthOf(job));
}

/** Clones that share their files cover more of them only as far as `offset_increment` moves them. */
function countData(job: Job): number | undefined {
  const area = areaBytes(job);
  const step = valueOf(job, 'offset_increment');
  if (area === undefined || !knows(job, 'numjobs') || typeof step !== 'number') return undefined;
  const clones = countClones(job);
  if (hasDefaultFiles(job) && !isDevicePath(job.section.name)) return area * clones;
  return area + (clones - 1) * Math.min(area, step * Math.max(1, job.fileCount));
}

/** For a job that ends when its work is done. */
function countTransferred(job: Job): number | undefined {
  const limits = ['runtime', 'number_ios', 'fill_device', 'read_iolog', 'verify', 'create_only'];
  if (
    isTimed(job) ||
    limits.some((key) => job.settings.has(key)) ||
    !knows(job, 'numjobs', 'loops', 'time_based')
  )
    return undefined;
  const amount = job.settings.has('io_size') ? numberOf(job, 'io_size') : areaBytes(job);
  return amount ? amount * countClones(job) * Math.max(1, numberOf(job, 'loops')) : undefined;
}
