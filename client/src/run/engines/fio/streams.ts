// The streams of a run, and what their I/O and their data are like.
import { sumBy } from '#common/lists';
import type { Run, SdParameters, WdParameters } from '#common/plan';
import { listTransferSizes, transferMix } from '../support';

/** One workload on one sd. It becomes one reporting group of fio's. */
export interface FioStream {
  readonly wd: WdParameters;
  readonly sd: SdParameters;
  /** Of the whole run's I/Os, from 0 to 1. */
  readonly share: number;
  /** Its part of the sd's threads. 0 where there are not enough to go round. */
  readonly threads: number;
}

/** In the order of the job file, and so of fio's reports. */
export function listStreams({ parameters: { wds, sds } }: Run): FioStream[] {
  return sds.flatMap((sd) => {
    const users = wds.filter((wd) => wd.sds.includes(sd.name));
    const shares = users.map((wd) => workloadShare(wd, wds) / wd.sds.length);
    const threads = allocateThreads(sd.threads, shares);
    return users.map((wd, at) => ({ wd, sd, share: shares[at] ?? 0, threads: threads[at] ?? 0 }));
  });
}

/** A workload's share of its run's I/Os, from 0 to 1. It is split evenly over its sds. */
export function workloadShare(wd: WdParameters, all: readonly WdParameters[]): number {
  return wd.skew === undefined ? 1 / all.length : wd.skew / 100;
}

export function readPercent({ rdpct }: WdParameters): number {
  return Math.min(100, Math.max(0, rdpct));
}

export function isMixed({ rdpct }: WdParameters): boolean {
  return rdpct > 0 && rdpct < 100;
}

/** Its I/Os follow one another through the sd, so that copies of its job would repeat them. */
export function hasOneCursor(wd: WdParameters): boolean {
  return wd.seekpct <= 0 || 'stride' in wd;
}

export function hitPercent(wd: WdParameters): number {
  return wd[wd.rdpct > 0 ? 'rhpct' : 'whpct'] ?? 0;
}

export function largestTransfer(wd: WdParameters): number {
  return Math.max(...listTransferSizes(wd));
}

export function meanTransfer(wd: WdParameters): number {
  const values = [wd.xfersize].flat();
  const [min = 0, max = 0] = values;
  if (values.length === 3) return (min + max) / 2;
  return sumBy(transferMix(wd), ({ size, share }) => size * share);
}

export function isDirect({ openflags }: SdParameters): boolean {
  return openflags.includes('o_direct');
}

export function isSynchronous({ openflags }: SdParameters): boolean {
  return openflags.some((flag) => /^o_.?sync$/.test(flag));
}

export function isPaced({ parameters: { rd } }: Run): boolean {
  return rd.iorate !== 'max' && rd.iorate !== 'curve';
}

export function isDeterministic({ parameters: { rd } }: Run): boolean {
  return String(rd.distribution) === 'deterministic';
}

/** One each, and then each further one to whoever has the fewest for its share. */
export function allocateThreads(total: number, shares: readonly number[]): number[] {
  if (shares.length === 1) return [total];
  const dealt = shares.map((_, index): number => (index < total ? 1 : 0));
  for (let left = total - shares.length; left > 0; left--) {
    const needs = shares.map((share, index) => share / ((dealt[index] ?? 0) + 0.5));
    const neediest = needs.indexOf(Math.max(...needs));
    dealt[neediest] = (dealt[neediest] ?? 0) + 1;
  }
  return dealt;
}

/** Without `refill_buffers`, fio writes the same few blocks again and again. */
export function fillDataOptions(run: Run): string[] {
  const percent = compressedPercent(run);
  return ['refill_buffers', ...(percent > 0 ? [`buffer_compress_percentage=${percent}`] : [])];
}

export function dataOptions(run: Run, sd: SdParameters): string[] {
  const percent = duplicatePercent(run, sd);
  return [...fillDataOptions(run), ...(percent > 0 ? [`dedupe_percentage=${percent}`] : [])];
}

export function compressedPercent({ parameters: { rd } }: Run): number {
  return savedPercent(rd.compratio);
}

export function duplicatePercent({ parameters: { general } }: Run, sd: SdParameters): number {
  return savedPercent(sd.dedupratio ?? general?.dedupratio);
}

/** A ratio of 4 to 1 saves 75%. */
function savedPercent(ratio: unknown): number {
  return Math.min(99, Math.round(100 - 100 / Number(ratio ?? 1)));
}
