import { expect, it } from 'vitest';
import { busyPercent } from '#common/record/cpu';

it.each([
  ['the busy share of the ticks between', { busy: 150, all: 1200 }, 25],
  ['at most 100 where I/O wait has gone backwards', { busy: 210, all: 1100 }, 100],
  ['nothing where no time has passed', { busy: 100, all: 1000 }, undefined],
  ['nothing without a second sample', undefined, undefined],
])('gives %s', (_, later, percent) => {
  expect(busyPercent({ busy: 100, all: 1000 }, later)).toBe(percent);
});
