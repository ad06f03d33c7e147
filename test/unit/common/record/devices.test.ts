import { expect, it } from 'vitest';
import { countersBetween, deviceMetrics, parseDeviceCounters } from '#common/record/devices';

const counters = (line) => parseDeviceCounters(line.split(' '));

it('gives the rates of a period, also where the times have wrapped', () => {
  const earlier = counters('100 10 800 5 50 0 400 5 0 4294967000 4294966296 7 0 56 1');
  const later = counters('400 60 3200 9 150 50 2096 9 3 704 7000 9 0 99 2');
  expect(deviceMetrics('sda', countersBetween(earlier, later), 2)).toEqual({
    name: 'sda',
    iops: 200,
    mibPerSec: 1,
    requestKiB: 5.12,
    mergedPct: 20,
    queueDepth: 4,
    utilPct: 50,
  });
  expect(countersBetween(later, earlier)).toBeUndefined();
  expect(deviceMetrics('sda', countersBetween(later, later), 1)).not.toHaveProperty('requestKiB');
});

it.each(['1 2 3 4', '- - - - - - - - - - -'])('takes "%s" for no counters', (line) => {
  expect(counters(line)).toBeUndefined();
});
