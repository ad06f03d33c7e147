// Writes a profile that imitates an observed load, on scratch files.
import { sumBy } from '#common/lists';
import { compact, percentText, throughputText } from '#common/numberText';
import { totalIops, type ObservedLoad, type ObservedRequests } from '#common/observedLoad';
import { shortened, sizeText, suffixedSize } from '#common/words';
import { defineTemplate, fillTemplate, type Template, type TemplateOptions } from './templates';

/** It has no file in `samples`, since its text is made from the load. */
export const OBSERVED_TEMPLATE: Template = defineTemplate('observed.vdb', 4 * 1024 ** 3, {
  leastBytes: 64 * 1024 ** 2,
});

export const OBSERVED_SECONDS = { usual: 30, most: 86_400 } as const;

/** Less than this is a file system's housekeeping, and no load. */
const LEAST_IOPS = 1;
/** Direct I/O takes multiples of the sector size, which is one of these. */
const SECTOR_BYTES = { small: 512, large: 4096 };
/** How far a size or a share is rounded to keep the profile simple. */
const TOLERANCE = 0.02;
const COMMENT_WIDTH = 100;

const UNKNOWNS = [
  'How random the load was. The profile is 100% random. Lower seekpct to imitate a log, a scan or a backup.',
  'How much data was in use, and whether some of it was used more often. Set size to that amount.',
  'The sizes of single requests. Only their means are known, after the kernel has merged or split them.',
  'The I/O that a cache served without using the device. That I/O is not imitated, and neither are flushes and discards.',
  'How well the data compresses or deduplicates.',
];

/** One wd, with an sd of its own. */
interface Workload {
  readonly name: string;
  readonly iops: number;
  readonly readPct: number;
  readonly xfersize: string;
  readonly queueDepth: number;
}

/** Throws where the device was idle. */
export function requireLoad(load: ObservedLoad): void {
  const iops = totalIops(load);
  if (iops >= LEAST_IOPS) return;
  const advice =
    'Observe it while the application is busy. I/O that the page cache serves does not reach a device.';
  const finding = `${shortened(load.device)} was idle, with ${compact(iops)} IOPS ${load.source}, so there is no load to imitate.`;
  throw new Error([finding, ...load.notes, advice].join(' '));
}

export function writeObservedProfile(load: ObservedLoad, answers: TemplateOptions): string {
  requireLoad(load);
  const iops = totalIops(load);
  const subject = plainText(`${shortened(load.device)} ${load.source}`);
  const workloads = listWorkloads(load);
  const isSplit = workloads.length > 1;
  const size = suffixedSize(OBSERVED_TEMPLATE.bytes / workloads.length);
  const skews = shareOut(workloads.map((workload) => workload.iops / iops));
  const lines = [
    ...comment(`Imitates the load of ${subject}.`),
    ...comment(`Observed: ${describeLoad(load)}.`),
    ...listLoadNotes(load).flatMap((note) => comment(note)),
    '#',
    '# What the counters of a device cannot tell:',
    ...UNKNOWNS.flatMap((unknown) => comment(`- ${unknown}`, '  ')),
    '',
    ...comment(
      'threads is the observed queue depth, rounded up. Slower storage needs more threads to reach the rate.',
    ),
    ...(isSplit
      ? comment('Reads and writes use separate files, so that each has its own queue depth.')
      : []),
    ...workloads.map(({ name, queueDepth }) => {
      const file = isSplit ? `observed-${name}.dat` : 'observed.dat';
      const threads = Math.max(1, Math.ceil(Number(queueDepth.toFixed(1))));
      return `sd=${name}_file,lun=${file},size=${size},threads=${threads},openflags=o_direct`;
    }),
    '',
    ...workloads.map(({ name, xfersize, readPct }, index) => {
      const skew = isSplit ? `,skew=${skews[index]}` : '';
      return `wd=${name},sd=${name}_file,xfersize=${xfersize},rdpct=${readPct},seekpct=100${skew}`;
    }),
    '',
    '# To see how much more of this load the storage can take, set iorate=max.',
    `rd=observed,wd=*,iorate=${Number(iops.toFixed(iops < 100 ? 1 : 0))},warmup=5,elapsed=30,interval=1`,
  ];
  return fillTemplate(OBSERVED_TEMPLATE, `${lines.join('\n')}\n`, answers);
}

/** "1k IOPS, 24.2 MiB/s, 70% reads of 8 KiB, 30% writes of 64 KiB, queue depth 3.2". */
export function describeLoad(load: ObservedLoad): string {
  const iops = totalIops(load);
  if (iops === 0) return 'idle';
  const active = load.requests.filter((requests) => requests.iops > 0);
  const kinds = active.map((requests) => {
    const share = `${percentText((100 * requests.iops) / iops)} ${requests.kind}`;
    const size = sizeText(Math.round(meanBytes(requests)));
    return `${requests.kind === 'both' ? 'requests' : share} of ${size}`;
  });
  return [
    `${compact(iops)} IOPS`,
    throughputText(sumBy(active, ({ bytesPerSec }) => bytesPerSec) / 1024 ** 2),
    ...kinds,
    `queue depth ${Number(sumBy(active, ({ queueDepth }) => queueDepth).toFixed(2))}`,
  ].join(', ');
}

/** What a reader must know of this load before relying on its profile. */
export function listLoadNotes({ notes, rates, requests }: ObservedLoad): string[] {
  const sorted = rates.toSorted((a, b) => a - b);
  const [least = 0, most = 0] = [sorted[0], sorted.at(-1)];
  const isSmall = (own: ObservedRequests): boolean => own.iops > 0 && hasSmallRequests(own);
  return [
    ...notes,
    requests.some(({ kind }) => kind === 'both') &&
      'With -s, iostat does not separate reads from writes, so the profile only reads. Set rdpct, or record again without -s.',
    most > 1.5 * least &&
      `The rate varied from ${compact(least)} to ${compact(most)} IOPS. The profile uses the mean rate.`,
    requests.some(isSmall) &&
      'Some requests were smaller than 4 KiB. Storage with sectors of 4 KiB rejects such requests. On that storage, raise xfersize.',
  ].filter((note) => note !== false);
}

/** Reads and writes of one size are one workload. */
function listWorkloads(load: ObservedLoad): Workload[] {
  const iops = totalIops(load);
  const all = load.requests
    .filter((requests) => toPercent(requests.iops / iops) > 0)
    .map((requests) => ({
      name: requests.kind === 'both' ? 'mix' : requests.kind,
      iops: requests.iops,
      readPct: requests.kind === 'writes' ? 0 : 100,
      xfersize: spellTransferSize(requests),
      queueDepth: requests.queueDepth,
    }));
  const [reads, writes] = all;
  if (!reads || reads.xfersize !== writes?.xfersize) return all;
  // Vdbench takes a whole rdpct, which is too coarse for a small share.
  const exactPct = (100 * reads.iops) / iops;
  const readPct = Math.round(exactPct);
  if (Math.abs(readPct - exactPct) > TOLERANCE * Math.min(exactPct, 100 - exactPct)) return all;
  const queueDepth = reads.queueDepth + writes.queueDepth;
  return [{ ...reads, name: 'mix', iops, readPct, queueDepth }];
}

/** One size, or a size and its double in the shares that give the mean. Both then stay aligned. */
function spellTransferSize(requests: ObservedRequests): string {
  const step = hasSmallRequests(requests) ? SECTOR_BYTES.small : SECTOR_BYTES.large;
  const sectors = Math.max(1, meanBytes(requests) / step);
  const nearest = Math.round(sectors);
  if (Math.abs(nearest - sectors) <= TOLERANCE * sectors) return suffixedSize(nearest * step);
  const lower = Math.floor(sectors);
  const upperPct = Math.round(100 * (sectors / lower - 1));
  const [small, large] = [lower, 2 * lower].map((count) => suffixedSize(count * step));
  return `(${small},${100 - upperPct},${large},${upperPct})`;
}

function hasSmallRequests(requests: ObservedRequests): boolean {
  return meanBytes(requests) < SECTOR_BYTES.large * (1 - TOLERANCE);
}

function meanBytes({ bytesPerSec, iops }: ObservedRequests): number {
  return bytesPerSec / iops;
}

/** Two percentages that add up to 100 as they are written. */
function shareOut([first = 1]: readonly number[]): [number, number] {
  return [toPercent(first), toPercent(1 - toPercent(first) / 100)];
}

function toPercent(share: number): number {
  return Number((100 * share).toFixed(2));
}

/** A device's name comes from pasted text, and must not become a variable or a keyword. */
function plainText(text: string): string {
  return text.replace(/[^\p{L}\p{N} _.:/+@-]/gu, '?');
}

function comment(text: string, indent = ''): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${COMMENT_WIDTH}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line, index) => `# ${index > 0 ? indent : ''}${line}`);
}
