import type { Run } from './plan';

/** A percentage of what an earlier run measured: the top of a curve, or the run just before. */
export interface RelativeRate {
  readonly percent: number;
  readonly of: 'curve' | 'previous';
}

export function relativeRate({ parameters: { rd } }: Run): RelativeRate | undefined {
  const match = /^([\d.]+)%( of curve)?$/.exec(String(rd.iorate ?? rd.fwdrate));
  if (!match) return undefined;
  return { percent: Math.trunc(Number(match[1])), of: match[2] ? 'curve' : 'previous' };
}

/** As in Vdbench, the result is rounded up to a multiple of 10, or above 1,000 to one of 100. */
export function percentOfRate(measuredIops: number, percent: number): number {
  const exact = Math.max(1, Math.floor((Math.round(measuredIops) * percent) / 100));
  const step = exact > 1000 ? 100 : 10;
  return Math.ceil(exact / step) * step;
}
