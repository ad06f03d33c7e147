import { describe, expect, it } from 'vitest';
import { mergeValidation } from '#common/record/validation';
import { progressText } from '#report/text/record';
import { setupKey } from '#results/repeats';
import { mergeRepeats } from '#results/sweep';
import { withAnswers } from '#run/answers';
import { PointCollector } from '#run/collector';
import { countResults, createJob } from '#run/job';
import { listSeries, withWindows } from '#run/rounds';
import { planned } from '#test/support/records';
import { DIRECT, simulated } from '#test/support/simulated';

const PLAN = planned(`${DIRECT}
wd=w,sd=sd1,rdpct=0
rd=default,wd=w,iorate=max,elapsed=10
# benchlens-prepare
rd=fill
# benchlens-steady rounds=10
# benchlens-require iops<=1100
rd=rounds,forthreads=(1,2)
# benchlens-prepare
rd=refill
rd=last,forthreads=(3,4)`);

const cliff = ({ round = 1 }) => ({ iops: round < 3 ? 4000 : 1000 });

/** The record of a run that ended after so many points. */
function finish(device, count = Infinity, request = {}) {
  const job = createJob(PLAN, request);
  const record = simulated(PLAN, device, { request });
  const logged = record.points.slice(0, count);
  const series = listSeries(job, logged);
  const points = withWindows(logged, series);
  return withAnswers({ ...record, isJudged: false, points }, job, series);
}

const titles = ({ runs }) => [...new Set(runs.map(({ rd }) => rd))];

describe('a steady rd', () => {
  it('is planned with all its rounds, but once in a smoke test', () => {
    const job = createJob(PLAN, { rds: ['rounds'], repeat: 2 });
    expect([job.runs.length, countResults(job)]).toEqual([40, 4]);
    expect(new Set(job.runs.map(({ skipFile }) => skipFile)).size).toBe(2);
    expect(createJob(PLAN, { rds: ['rounds'], smoke: true }).runs).toHaveLength(2);
  });

  it('formats its files in the first round only', () => {
    const text = `fsd=f,anchor=a,depth=1,width=1,files=2,sizes=1m\nfwd=w,fsd=f,operation=read
# benchlens-steady rounds=5\nrd=r,fwd=w,fwdrate=max,elapsed=2,format=yes`;
    const { runs } = createJob(planned(text), {});
    expect(runs.map(({ kind, round }) => round ?? kind)).toEqual(['format', 1, 2, 3, 4, 5]);
  });

  it('has its first steady window as one run of each point', () => {
    const { points, answers } = finish(cliff);
    const results = mergeRepeats(points).filter(({ point }) => point.rd === 'rounds');
    const result = {
      window: { from: 3, to: 7 },
      metrics: { iops: 1000, ios: 45_000, elapsedSec: 45 },
    };
    expect(results.map(({ runs }) => runs)).toMatchObject([[result], [result]]);
    expect(results[0].point.verdicts).toEqual([]);
    expect(answers).toMatchObject([
      { reached: true, rounds: 7 },
      { status: 'pass' },
      { status: 'pass' },
    ]);
    expect(finish(cliff, 1 + 14).answers).toEqual(answers);
  });

  it('is no repeat of a single run with the same settings', () => {
    const record = finish(cliff);
    const result = record.points.find(({ window }) => window);
    expect(setupKey(record, result)).not.toBe(setupKey(record, { ...result, window: undefined }));
  });

  it('shows its round, and the most time that is left', () => {
    const setup = { job: createJob(PLAN, { rds: ['rounds', 'last'] }), luns: {} };
    const collector = new PointCollector(setup);
    const total = { ios: 9, bytes: 9, reads: 0, writes: 9, totalMs: 9, readMs: 0, writeMs: 9 };
    const texts = setup.job.runs.slice(0, 11).map((_, run) => {
      collector.take({ type: 'start', run });
      const text = progressText(setup, collector.live);
      collector.take({ type: 'interval', number: 2, seconds: 1, total });
      collector.take({ type: 'done' });
      return text;
    });
    expect(texts.slice(-2)).toEqual([
      'rounds threads=2 (2 of 4, round 5 of at most 10) · starting · at most 2 min 10 s left',
      'rounds threads=1 (1 of 4, steady, finishing this point) · starting · 30 s left',
    ]);
  });

  it('counts each validated block once', () => {
    const job = createJob(PLAN, { rds: ['rounds'] });
    const { points } = simulated(PLAN, cliff, { request: job.request });
    const logged = points.map((point) => ({ ...point, validation: { validatedBlocks: 1 } }));
    const all = withWindows(logged, listSeries(job, logged));
    expect(mergeValidation(all).validatedBlocks).toBe(20);
    expect(mergeValidation(all.filter(({ window }) => window)).validatedBlocks).toBe(10);
  });

  it('warns once where it was not reached', () => {
    const { points, answers } = finish(({ round = 1 }) => ({ iops: 1000 * 0.9 ** round }));
    expect(points.find(({ window }) => window).verdicts).toMatchObject([
      { code: 'steady-not-reached' },
    ]);
    expect(answers.map((one) => one.status ?? one.reached)).toEqual([
      false,
      'not-judged',
      'not-judged',
    ]);
  });
});

describe('a Resume', () => {
  it('begins a steady rd again, after its preparation', () => {
    const job = createJob(PLAN, {}, finish(cliff, 1 + 13).points);
    expect(job.runs).toEqual(createJob(PLAN, {}).runs);
  });

  it('repeats only the latest preparation, and keeps the earlier answers', () => {
    const earlier = finish(cliff, 1 + 20 + 2);
    const job = createJob(PLAN, {}, earlier.points);
    expect([titles(job), job.runs.length]).toEqual([['refill', 'last'], 2]);
    expect(withAnswers({ ...earlier, points: [] }, job, [], [earlier]).answers).toEqual(
      earlier.answers,
    );
  });
});
