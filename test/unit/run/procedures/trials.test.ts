import { expect, it } from 'vitest';
import { createJob } from '#run/job';
import { answerSearch, createTrial, listSearches } from '#run/procedures/trials';
import { planned } from '#test/support/records';
import { DIRECT, simulated } from '#test/support/simulated';

const PLAN = planned(`${DIRECT}
wd=w,sd=sd1
# benchlens-search p99<=4ms
rd=r,wd=w,iorate=max,elapsed=10`);

it.each([
  [3, undefined],
  [4, 'it was too close to p99<=4ms to judge'],
  [5, 'it missed p99<=4ms'],
])('gives the reason for the outcome of a trial whose p99 is %d ms', (tailMs, reason) => {
  const [point] = simulated(PLAN, () => ({ iops: 4000, tailMs })).points;
  const [search] = listSearches(createJob(PLAN, {}));
  const { parameters, fingerprint } = createTrial(search, { isFullLength: true });
  const { answer } = answerSearch(search, [{ ...point, parameters, fingerprint, kind: 'trial' }]);
  expect(answer.trials.map((trial) => trial.reason)).toEqual([reason]);
});
