// What the written data is like.
import type { Run, SdParameters } from '#common/plan';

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
