import type { Parameters } from '../../../server/src/plan';

/** The shortest run that Vdbench accepts: a second to warm up, and a second to measure. */
export const SMOKE_TIMES = { elapsed: 2, interval: 1, warmup: 0 } as const;

export function asSmokeTest(parameters: Parameters): Parameters {
  return { ...parameters, rd: { ...parameters.rd, ...SMOKE_TIMES } };
}
