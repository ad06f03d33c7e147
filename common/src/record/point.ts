import { fingerprint, type Parameters, type Settings } from '../plan';
import type { Point } from './index';

/** A whole point that was read from a tool's output, before it has its figures. */
export function barePoint(name: string, parameters: Parameters): Point {
  return {
    name,
    rd: name,
    kind: 'measure',
    loops: {},
    repeat: 1,
    complete: true,
    parameters,
    fingerprint: fingerprint(parameters),
    metrics: {},
    intervals: [],
    verdicts: [],
  };
}

/** For a point that has no profile. `settings` is what decides what it measures. */
export function bareParameters(settings: Settings): Parameters {
  return { rd: { ...settings, interval: 1, warmup: 0 }, wds: [], sds: [] };
}
