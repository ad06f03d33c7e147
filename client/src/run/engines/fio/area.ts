import type { Plan, Run } from '#common/plan';
import { sizeText } from '#common/words';
import { refusal, findSpan } from '#run/job';
import { DEFAULT_HIT_AREA, rangeBeyondSd, roundedDown } from '../support';
import { hitPercent, largestTransfer, type FioStream } from './streams';

/** What the translation must know of a lun. */
export interface Storage {
  /** As a job file spells it. */
  readonly filename: string;
  /** Unknown only in an export, for an sd without `size=`. */
  readonly size: number | undefined;
  readonly isDevice: boolean;
  /** fio itself may create the file, or write it anew where it is short. */
  readonly mayLayOut: boolean;
}

/** The options that keep a stream to its part of the lun, and off the first block of a device. */
export function areaOptions(stream: FioStream, storage: Storage, run: Run, plan: Plan): string[] {
  const { wd, sd } = stream;
  const users = run.parameters.wds.filter(({ sds }) => sds.includes(sd.name));
  const block = Math.max(...users.map(largestTransfer));
  const offset = sd.offset ?? 0;
  const lowest = storage.isDevice ? block : 0;
  const range = wd.range ?? sd.range;
  const pieces = wd.streams ?? 1;
  const hits = hitPercent(wd);

  if (storage.size === undefined) {
    if (range === undefined && pieces === 1 && hits === 0)
      return [`offset=${Math.max(lowest, offset)}`];
    const message = `A job file needs the size of ${sd.lun} for range=, streams=, rhpct= or whpct=. Add size= to sd ${sd.name}.`;
    throw refusal('no-size', message, findSpan(plan, 'sd', sd.name, 'lun'));
  }

  const size = Math.min(sd.size ?? storage.size, storage.size);
  const [low = 0, high = 100] = [range ?? []].flat().map(Number);
  // Each end is a percentage or bytes by itself.
  const from = low > 100 ? low : (size * low) / 100;
  const to = high > 200 ? high : (size * high) / 100;
  const start = Math.max(lowest, offset + roundedDown(from, block));
  const length = roundedDown((Math.min(size, to) - start) / pieces, block);
  const hitBytes = hits > 0 ? roundedDown(sd.hitarea ?? DEFAULT_HIT_AREA, block) : 0;
  if (to >= size + 1) throw rangeBeyondSd(plan, wd, sd, size);
  if (length - hitBytes < 2 * block || (hits > 0 && hitBytes === 0)) {
    const message = `The part of ${sd.lun} that wd ${wd.name} uses is too small for two transfers of ${sizeText(block)}. Raise size= or range=, or lower xfersize=.`;
    throw refusal('too-small', message, findSpan(plan, 'sd', sd.name, 'size'));
  }

  const options = [`offset=${start}`, `size=${length}`];
  if (pieces > 1) options.push(`offset_increment=${length}`);
  if (hits > 0) {
    const rest = hits < 100 ? `:${100 - hits}/${length - hitBytes}` : '';
    options.push(`random_distribution=zoned_abs:${hits}/${hitBytes}${rest}`);
  }
  return options;
}
