import { ioTestOf, type Parameters } from '#common/plan';

/** The shortest run that Vdbench accepts: a second to warm up, and a second to measure. */
const TIMES = { elapsed: 2, interval: 1, warmup: 0 } as const;
const IO_TEST = { transfers: 16, seeks: 100 } as const;

export function asSmokeTest(parameters: Parameters): Parameters {
  const test = ioTestOf(parameters);
  const shortened = test && {
    length: Math.min(test.length, IO_TEST.transfers * test.transfer),
    seeks: Math.min(test.seeks, IO_TEST.seeks),
  };
  return { ...parameters, rd: { ...parameters.rd, ...(shortened ?? TIMES) } };
}
