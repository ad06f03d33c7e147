import { expect, it } from 'vitest';
import { createJob } from '#run/job';
import { finalRecord } from '#run/lifecycle/finalRecord';
import { PROBE } from '#test/support/engines';
import { planned } from '#test/support/records';
import { DIRECT, simulated } from '#test/support/simulated';

const TEXT = `${DIRECT}\nwd=w,sd=sd1
rd=first,wd=w,iorate=max,elapsed=2
rd=c,wd=w,iorate=curve,curve=(10,50,90),stopcurve=5,elapsed=2
rd=last,wd=w,iorate=max,elapsed=2`;

/** `kept` are positions among the six points of each repeat. The last of them has `latencyMs`. */
function statusWith(kept, latencyMs, repeat = 1) {
  const job = createJob(planned(TEXT), { repeat });
  const record = simulated(TEXT, () => ({ iops: 100, latencyMs: 1 }), { request: { repeat } });
  const points = kept.map((index) => record.points[index]);
  points.push({ ...points.pop(), metrics: { iops: 100, latencyMs } });
  const active = { setup: { job, probe: PROBE }, record: { ...record, engine: 'builtin' } };
  return finalRecord(active, { points, problems: [] }, { outputs: new Map() }, { exitCode: 0 })
    .status;
}

it.each([
  ['the points after a step that passed it', [0, 1, 2, 3], 9, 1, 'completed'],
  ['the later repeats too', [0, 1, 2], 9, 2, 'completed'],
  ['no points after a step within it', [0, 1, 2, 3], 1, 1, 'failed'],
  ["no points after the curve's top, which it does not judge", [0, 1], 9, 1, 'failed'],
  ['no earlier step', [0, 1, 3], 9, 1, 'failed'],
  ['no earlier rd', [1, 2, 3], 9, 1, 'failed'],
  ['no earlier repeat', [6, 7, 8], 9, 2, 'failed'],
])('stopcurve excuses %s', (_, kept, latencyMs, repeat, status) => {
  expect(statusWith(kept, latencyMs, repeat)).toBe(status);
});
