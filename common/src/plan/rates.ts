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
