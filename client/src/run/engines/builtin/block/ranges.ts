// Which bytes of a lun a workload may use. No I/O goes outside what is worked out here.
import { sizeText } from '#common/words';
import type { Plan, Run, SdParameters, WdParameters } from '#common/plan';
import { refusal, findSpan } from '#run/job';
import type { Lun } from '#run/engines/engine';
import { DEFAULT_HIT_AREA, rangeBeyondSd, roundedDown } from '#run/engines/support';
import type { StreamRanges } from '#engine/block/work';

interface SdUse {
  readonly plan: Plan;
  readonly run: Run;
  readonly wd: WdParameters;
  readonly sd: SdParameters;
  readonly lun: Lun;
  /** The sd's largest transfer. Ranges are rounded to these, and the first of a device is left out. */
  readonly block: number;
}

/** One for each of the workload's `streams`, and else just one. */
export function computeRanges(use: SdUse): StreamRanges[] {
  const { plan, wd, sd, lun, block } = use;
  const { offset = 0 } = sd;
  const size = Math.min(sd.size ?? lun.size, lun.size);
  const whole = { start: lun.kind === 'file' ? 0 : block, end: size - (size % block) };
  const [from = 0, to = 100] = wd.range ?? sd.range ?? [];
  const low = from > 100 ? from : Math.floor((size * from) / 100);
  const high = to > 200 ? to : Math.floor((size * to) / 100);
  if (to > 200 && high > size) throw rangeBeyondSd(plan, wd, sd, size);

  // Vdbench rounds the start down for writes too, and so overwrites bytes before the range.
  const first = wd.rdpct < 100 ? Math.ceil(low / block) * block : roundedDown(low, block);
  const start = Math.max(whole.start, first) + offset;
  const end = Math.min(whole.end, roundedDown(high, block));
  if (wd.streams !== undefined) return splitIntoStreams(use, wd.streams, start, end);

  // A range that goes on past the sd's end continues at its start.
  const lowest = whole.start + offset;
  const wrapBytes = Math.min(start, roundedDown(high - size, block)) - lowest;
  const wraps = wrapBytes >= block && start <= end && wd.seekpct >= 0;

  const hitBytes = hitAreaBytes(use);
  const missesStart = Math.max(start, roundedDown(low + hitBytes, block) + offset);
  const hits = hitBytes > 0 ? { start, end: missesStart } : undefined;
  const misses = { start: missesStart, end: wraps ? end + wrapBytes : end };
  for (const area of hits ? [hits, misses] : [misses]) {
    if (area.end - area.start < 2 * block) throw tooSmall(use);
  }
  return [{ hits, misses, wrap: wraps ? { at: end, to: lowest } : undefined }];
}

/** On a device, Vdbench leaves out the first block of every piece. */
function splitIntoStreams(use: SdUse, count: number, start: number, end: number): StreamRanges[] {
  const { lun, block } = use;
  const skipped = lun.kind === 'file' ? 0 : block;
  const length = roundedDown((end - start + skipped) / count, block);
  if (length - skipped < block) throw tooSmall(use);
  return Array.from({ length: count }, (_, piece) => ({
    hits: undefined,
    misses: { start: start + piece * length, end: start + (piece + 1) * length - skipped },
    wrap: undefined,
  }));
}

/** A loop over `hitarea` sets it aside even where no I/O goes to it. */
function hitAreaBytes({ run, wd, sd }: SdUse): number {
  const isUsed = Boolean(wd.rhpct) || Boolean(wd.whpct) || 'hitarea' in run.loops;
  return isUsed ? (sd.hitarea ?? DEFAULT_HIT_AREA) : 0;
}

function tooSmall({ plan, wd, sd, lun, block }: SdUse): Error {
  const message = `The part of ${lun.path} that wd ${wd.name} uses is too small for two transfers of ${sizeText(block)}. Raise size= or range=, or lower xfersize=.`;
  return refusal('too-small', message, findSpan(plan, 'sd', sd.name, 'size'));
}
