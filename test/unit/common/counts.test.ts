import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compact, percentText } from '#common/numberText';
import { addCounts, metricsOf } from '#common/record/counts';
import { bucketOf, percentileMs } from '#common/record/histogram';

const IDLE = { ios: 0, bytes: 0, reads: 0, writes: 0, totalMs: 0, readMs: 0, writeMs: 0 };

describe('Figures', () => {
  it('weigh latency by I/Os, not by intervals', () => {
    const busy = { ...IDLE, ios: 900, reads: 900, totalMs: 900, readMs: 900 };
    const stalled = { ...IDLE, ios: 100, writes: 100, totalMs: 1100, writeMs: 1100 };
    expect(metricsOf(addCounts([busy, stalled]), 2)).toMatchObject({
      iops: 500,
      latencyMs: 2,
      readPct: 90,
      writeLatencyMs: 11,
    });
  });

  it('are absent where nothing was measured', () => {
    expect(metricsOf(IDLE, 1)).toEqual({ iops: 0, mibPerSec: 0, elapsedSec: 1, ios: 0, bytes: 0 });
    expect(metricsOf(IDLE, 0)).toEqual({});
  });

  it('give percentiles within 1.1% of the true ones', () => {
    const nanoseconds = fc.array(fc.integer({ min: 100, max: 2e9 }), {
      minLength: 1,
      size: 'large',
    });
    const property = fc.property(nanoseconds, fc.constantFrom(50, 99), (latencies, percent) => {
      const histogram = {};
      for (const bucket of latencies.map(bucketOf))
        histogram[bucket] = (histogram[bucket] ?? 0) + 1;
      const rank = Math.ceil((latencies.length * percent) / 100);
      const trueMs = latencies.toSorted((a, b) => a - b)[rank - 1] / 1e6;
      expect(Math.abs(percentileMs(histogram, percent) / trueMs - 1)).toBeLessThan(0.011);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each([
    [0, '0'],
    [987.4, '987'],
    [999.6, '1k'],
    [41_249, '41.2k'],
    [999_600, '1M'],
  ])('show %d as %s', (amount, text) => expect(compact(amount)).toBe(text));
});

it('never shows a part as 100%', () => {
  expect([99.2, 99.96, 100].map(percentText)).toEqual(['99.2%', '99.9%', '100%']);
});
