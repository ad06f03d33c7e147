import { listIn, setting, valueOf, type Definition } from './definition';
import { formatOf, RATE_KEY, skipsOwnRuns, type Job } from './jobs';
import type { Profile } from './profile';

/** How many runs a job makes, without making them. */
export function runCount({ rd, loops, split }: Job, { kind, catalogs }: Profile): number {
  const sds = catalogs.sd.members.length;
  const rds = split === undefined ? 1 : Math.ceil(sds / (split === 'range' ? 1 : split));
  const combinations = loops.reduce((product, loop) => product * loop.values.length, 1);
  const own = 1 + curvePoints(rd, kind).length;
  if (kind === 'raw') return rds * combinations * own;
  const format = formatOf(rd);
  const formatted = format.has('once') ? 1 : combinations;
  const formats = format.size === 0 ? 0 : formatted;
  return formats + (skipsOwnRuns(rd) ? 0 : combinations * own);
}

/** The percentages that follow each run at full speed. */
export function curvePoints(rd: Definition, kind: 'raw' | 'file'): readonly (number | string)[] {
  return setting(rd, RATE_KEY[kind])?.value === 'curve' ? listIn(valueOf(rd, 'curve')) : [];
}
