import { describe, expect, it } from 'vitest';
import { describeProgress, progressBarText } from '#report/text/progress';
import { PointCollector } from '#run/collector';
import { MIB, setupFor } from '#test/support/engines';

const RAW =
  'sd=s,lun=a.dat,size=64m\nwd=w,sd=s\nrd=default,wd=w,iorate=max,elapsed=60,interval=10\n';
const TREE = 'fsd=f,anchor=t,depth=1,width=1,files=4,size=1m\nfwd=w,fsd=f,operation=read\n';

/** The progress `seconds` into the run at `index` of the job. */
function progressAt(text, { index = 0, seconds = 0, bytes = 0, step, name, luns } = {}) {
  const setup = setupFor(text, { luns });
  const collector = new PointCollector(setup);
  collector.take({ type: 'start', run: index ?? undefined });
  const live = { ...collector.live, seconds, bytes, step: name };
  const active = { setup, record: {} };
  return describeProgress(active, { finished: [], live, step: step && { active, ...step } });
}

const barAt = (text, options, age = 0) => progressBarText(progressAt(text, options), age, 40);

describe('The progress bar', () => {
  it('counts the warm-up, the later points and the pauses between them', () => {
    const text = `${RAW}rd=r,warmup=20,pause=40,forthreads=(1,2)`;
    expect(barAt(text, { seconds: 50 })).toBe('██░░░░░░░░ about 2 min 30 s left');
    expect(barAt(text, { index: 1, seconds: 70 })).toBe('█████████░ about 10 s left');
    expect(progressAt(text, { index: 1 }).text).toMatch(/threads=2.*2 of 2/);
    expect(progressAt(text).text).not.toContain('left');
  });

  it('counts down only until the next update is due', () => {
    const text = `${RAW}rd=r,pause=30,forthreads=(1,2)`;
    expect(barAt(text, { index: 1, seconds: 20 }, 3)).toMatch(/about 37 s left/);
    expect(barAt(text, { index: 1, seconds: 20 }, 500)).toMatch(/about 30 s left/);
    expect(barAt(text, { seconds: 60 }, 500)).toMatch(/about 1 min left/);
    expect(barAt(text, { index: 1, seconds: 60 })).toBe('██████████ finishing');
  });

  it.each([
    ['maxdata', 'rd=r,maxdata=1g', '1 min'],
    ['a later point with maxdata', 'rd=r\nrd=q,maxdata=1g', '2 min'],
    ['a steady rd', '# benchlens-steady rounds=10\nrd=r', '10 min'],
    ['stopcurve', 'rd=r,iorate=curve,curve=(50,100),stopcurve=5', '3 min'],
  ])('gives only an upper bound for %s', (_, rds, time) => {
    expect(barAt(RAW + rds)).toContain(`at most ${time} left`);
  });

  it('gives no time while files are filled, laid out or formatted', () => {
    const luns = { 'a.dat': { fillFrom: 0 } };
    const filling = { index: null, bytes: 32 * MIB, luns };
    expect(barAt(`${RAW}rd=r`, filling)).toBe('█████░░░░░ time left unknown');
    expect(barAt(`${RAW}rd=r`, { name: 'laying out files' })).toMatch(/time left unknown/);
    const rd = (name) => `rd=${name},fwd=w,fwdrate=max,elapsed=60,format=yes\n`;
    const bars = [0, 1, 2, 3].map((index) => barAt(TREE + rd('a') + rd('b'), { index }));
    expect(bars).toEqual([
      '░░░░░░░░░░ time left unknown',
      '██░░░░░░░░ time left unknown',
      '█████░░░░░ time left unknown',
      '███████░░░ about 1 min left',
    ]);
  });

  it("gives a procedure's whole time only where its later steps are known", () => {
    const text = `${RAW}rd=r`;
    const step = { title: 'trial 2', share: 0.5 };
    expect(barAt(text, { step })).toBe('█████░░░░░ about 1 min left in this step');
    const halfway = { seconds: 30, step: { ...step, ownShare: 0.25 } };
    expect(progressAt(text, halfway).share).toBe(0.625);
    const laterRuns = setupFor(text).job.runs;
    expect(barAt(text, { step: { ...step, laterRuns } })).toBe('█████░░░░░ about 2 min left');
  });

  it('shrinks, and then makes way for the time', () => {
    const progress = progressAt(`${RAW}rd=r`, { seconds: 30 });
    for (let width = 15; width < 200; width++) {
      const text = progressBarText(progress, 0, width);
      expect(text.length).toBeLessThanOrEqual(width);
      expect(text).toMatch(width > 20 ? /^█+░+ about 30 s left$/ : /^about 30 s left$/);
    }
  });
});
