import { describe, expect, it } from 'vitest';
import { renderCsv } from '#report/export/csv';
import { renderJunit } from '#report/export/junit';
import { rdHover } from '#report/markdown/hover';
import { renderMarkdown } from '#report/markdown/report';
import { buildReport } from '#report/model';
import { listChecks } from '#report/model/checks';
import { needsAttention, runOutline } from '#report/runEntry';
import { answersInline, rdInline } from '#report/text/inline';
import { recordText } from '#report/text/record';
import { matchResults } from '#results/match';
import { matchAnswers } from '#results/match/answers';
import { withAnswers } from '#run/answers';
import { createJob } from '#run/job';
import { listSeries, withWindows } from '#run/rounds';
import { planned, recorded } from '#test/support/records';

const TOP = 'sd=s,lun=a.dat,size=1g,openflags=o_direct\nwd=w,sd=s\n';
const RD = 'rd=r,wd=w,iorate=max,elapsed=60';
const profile = (directive, rd = RD) => `${TOP}# benchlens-${directive}\n${rd}\n`;

/** Each point, or each round, did the next of these IOPS. */
function run(text, rates) {
  const job = createJob(planned(text), {});
  const record = recorded(text, rates);
  const series = listSeries(job, record.points);
  return withAnswers({ ...record, points: withWindows(record.points, series) }, job, series);
}

/** A search that tried 2,000 and 1,000 IOPS, and found the latter or nothing. */
function searched(text, isFound) {
  const record = recorded(text, [1000]);
  const [point] = record.points;
  const { search, ...rd } = point.parameters.rd;
  const parameters = { ...point.parameters, rd: { ...rd, iorate: 1000 } };
  const trial = (iops, passed) => {
    const actuals = [passed ? 1 : 3];
    return { askedIops: iops, isFullLength: true, passed, metrics: { iops }, actuals };
  };
  const outcome = isFound
    ? { status: 'found', iops: 1000, failsAt: 2000, metrics: { iops: 1000 } }
    : { status: 'none-passes', failsAt: 1000 };
  const trials = [trial(2000, false), trial(1000, isFound)];
  return {
    ...record,
    points: [{ ...point, kind: 'trial', parameters }, ...(isFound ? [point] : [])],
    answers: [
      { kind: 'search', rd: 'r', loops: {}, text: search, limits: [2], trials, ...outcome },
    ],
  };
}

function match(text, ...records) {
  const [plan, context] = [planned(text), { profile: 'p.vdb' }];
  const results = matchResults(plan, records, context);
  return { result: results[0], answers: matchAnswers(plan, results, records, context).get('r') };
}

function inline(...args) {
  const { result, answers } = match(...args);
  return result ? rdInline(result, undefined, answers) : answersInline(answers, 'IOPS');
}

function report(...records) {
  const sides = [{ name: 'night', records }];
  const model = buildReport({ sides, profiles: [] });
  return { ...model, sides, checks: listChecks(sides, model) };
}

describe('a requirement', () => {
  it.each([
    ['iops>=800', '✓ PASS (margin +25%)', 'current', 'better', 'pass'],
    ['iops>=800, iops>=2k', '✗ FAIL iops>=2k: 1,000 IOPS (margin −50%)', 'failed', 'worse', 'fail'],
    ['iops>=800, p99<=5ms', '? NOT JUDGED p99<=5ms', 'warning', 'mixed', 'error'],
  ])('%s looks the same in every view', (conditions, short, state, tone, status) => {
    const text = profile(`require ${conditions}`);
    const record = run(text, [1000]);
    const [word] = /[A-Z]+(?: JUDGED)?/.exec(short);
    const { view, checks, sides, ...model } = report(record);
    const { result, answers } = match(text, record);
    expect(inline(text, record)).toEqual({
      state,
      text: expect.stringContaining(`1k IOPS · ${short}`),
    });
    expect(view.conclusion).toMatchObject({ tone, text: expect.stringMatching(`^${word}: `) });
    expect(recordText(record)).toMatch(new RegExp(`^${word}: `));
    expect(rdHover(result, 0, undefined, undefined, answers)).toContain(`**${word}`);
    expect(renderMarkdown(view)).toMatch(new RegExp(`## Answers[^]*\\| . ${word} \\|`));
    expect(runOutline(record)).toContain(word);
    expect(checks.findLast(({ group }) => group === 'Requirements').status).toBe(status);
    expect(JSON.parse(JSON.stringify(view.answers))).toEqual(view.answers);
    expect(renderJunit(view, checks)).toContain('name="r: iops&gt;=800"');
    expect(renderCsv(sides, model)).toContain('require iops>=800');
  });

  it('shows a quality warning beside a pass', () => {
    const record = run(profile('require iops>=800'), [1000]);
    const answers = record.answers.map((answer) => ({ ...answer, warnings: ['not-steady'] }));
    const { view } = report({ ...record, answers });
    expect(view.conclusion).toMatchObject({
      tone: 'mixed',
      text: expect.stringContaining('not steady'),
    });
    expect(view.answers[0].table.rows[0].join()).toMatch(/PASS.*⚠ Not steady/);
  });

  it('keeps a narrow miss apart from its limit, and a decimal unit decimal', () => {
    const { view } = report(run(profile('require iops>=50k, throughput>=200MB/s'), [49_990]));
    expect(view.answers[0].table.rows.map((row) => row.slice(3))).toEqual([
      ['49,990 IOPS', '−0.02%'],
      ['204.8 MB/s', '+2.4%'],
    ]);
  });

  it('fails a report of several runs if any of them fails', () => {
    const text = profile('require iops>=800');
    const { view, checks } = report(...[500, 1000].map((iops) => run(text, [iops])).toReversed());
    expect(view.conclusion.text).toMatch(/^FAIL: 1 of 2/);
    expect(checks.filter(({ group }) => group === 'Requirements')).toMatchObject([
      { status: 'fail' },
    ]);
  });

  it.each(['iops>=900', 'iops>=800, mean<=1ms'])('is not answered once edited to %s', (edited) => {
    const { text, state } = inline(
      profile(`require ${edited}`),
      run(profile('require iops>=800'), [1000]),
    );
    expect([text.includes('PASS'), text.includes('run again'), state]).toEqual([
      false,
      true,
      'warning',
    ]);
  });

  it('is not answered by a stale result', () => {
    const record = run(profile('require iops>=800'), [1000]);
    expect(inline(profile('require iops>=800', `${RD},threads=2`), record).text).not.toMatch(
      /PASS/,
    );
  });
});

describe('a steady state', () => {
  const text = profile('steady rounds=7');
  const record = run(text, [9000, 5000, 1000, 1000, 1000, 1000, 1000]);

  it('is the headline, with its rounds charted', () => {
    expect(inline(text, record).text).toMatch(/^1k IOPS · steady after 7 rounds/);
    const { view } = report(record);
    expect(view.conclusion.text).toMatch(
      /^The point "r" reached a steady state after 7 rounds\. It sustains 1k IOPS.* rounds 3 to 7/,
    );
    expect(view.answers[0].rounds).toMatchObject([
      { values: { length: 7 }, window: { mean: 1000 } },
    ]);
    expect(JSON.stringify(view.conclusion)).not.toMatch(/9k|9,000/);
  });

  it('is mentioned once, after the answer to a requirement', () => {
    const both = profile('steady rounds=7\n# benchlens-require iops>=1');
    const line = inline(both, run(both, [7000, 6000, 5000, 4000, 3000, 2000, 1000])).text;
    expect(line).toMatch(/^⚠ 3k IOPS · \? NOT JUDGED iops>=1 · NOT steady after 7 rounds/);
    expect(line.match(/steady/g)).toHaveLength(1);
  });

  it('says plainly that it was not reached', () => {
    const falling = run(text, [7000, 6000, 5000, 4000, 3000, 2000, 1000]);
    expect(inline(text, falling)).toMatchObject({
      state: 'warning',
      text: expect.stringContaining('NOT steady'),
    });
    expect(report(falling).view.conclusion.text).toMatch(
      /^The point "r" did not reach a steady state in 7/,
    );
  });

  it.each([
    ['rounds=25', true],
    ['rounds=6', false],
    ['rounds=7 figure=mean', false],
  ])('edited to %s is answered: %s', (options, holds) => {
    expect(inline(profile(`steady ${options}`), record).text.includes('steady after')).toBe(holds);
  });
});

describe('a preparation', () => {
  it('shows its figures, and is no headline or peak', () => {
    const text = `${profile('prepare')}rd=after,wd=w,iorate=max,elapsed=30\n`;
    const record = run(text, [9000, 1000]);
    const { answers } = match(text, record);
    expect(answersInline(answers, 'IOPS').text).toMatch(/^9k IOPS · .* · preparation/);
    const { view } = report(record);
    expect(view.conclusion.text).toMatch(/^The point "after" measured 1k IOPS/);
    expect(view.points.map(({ title }) => title)).toEqual(['after']);
    expect(view.answers).toMatchObject([{ title: 'Preparation' }]);
  });
});

describe('a search', () => {
  const text = profile('search p99<=2ms');

  it('gives its bracket, and charts its trials', () => {
    const record = searched(text, true);
    expect(inline(text, record).text).toMatch(/^up to 1k IOPS with p99<=2ms \(2k fails\)/);
    expect(report(record).view.answers[0].trials).toMatchObject([
      { limitMs: 2, trials: [{ passed: false }, { iops: 1000, ms: 1, isAnswer: true }] },
    ]);
    const edited = inline(profile('search p99<=1ms'), record);
    expect([edited.state, edited.text.includes('up to')]).toEqual(['stale', false]);
  });

  it('shows the lowest rate of its repeats', () => {
    const record = searched(text, true);
    const answers = [{ ...record.answers[0], repeat: 2, iops: 1500 }, ...record.answers];
    expect(inline(text, { ...record, answers }).text).toMatch(/^up to 1k .* lowest of 2 runs/);
  });

  it.each([true, false])('has the quality warnings of its trials (rate found: %s)', (isFound) => {
    const record = searched(text, isFound);
    const verdicts = ['rate-missed', 'client-cpu'].map((code) => ({ code, message: '' }));
    record.points[0].verdicts = verdicts;
    expect(report(record).view.conclusion.text).toMatch(
      /\. Quality warning: this answer may be misleading, because in its trials the target's CPU was very busy\.$/,
    );
    if (!isFound) expect(inline(text, record).text).toContain('p99<=2ms · ⚠ CPU-bound · ');
  });

  it('says that a pass was not repeated, and that low rates were slower than full speed', () => {
    const record = searched(text, false);
    const trial = (askedIops, ms) => ({
      askedIops,
      passed: ms <= 2,
      metrics: { iops: askedIops ?? 40_000 },
      actuals: [ms],
    });
    const textOf = (...trials) =>
      recordText({ ...record, answers: [{ ...record.answers[0], trials }] });
    expect(textOf(trial(undefined, 5), trial(1230, 1), trial(2000, 35), trial(1230, 47))).toMatch(
      /not reliably meet .* It passed once, at 1.23k IOPS, but not when the trial was repeated\. Latency was higher at low rates.*power saving/,
    );
    expect(textOf(trial(undefined, 5), trial(1230, 3))).not.toMatch(/reliably|unusual/);
  });

  it('is kept apart from the figures and checks of another rd', () => {
    const search = searched(text, false);
    search.points[0].verdicts = [
      { code: 'rate-missed' },
      { code: 'no-io', message: 'Idle.', remedy: 'Look.' },
    ];
    const other = run(
      profile('require iops>=800', 'rd=other,wd=w,iorate=max,elapsed=30,threads=1'),
      [4000],
    );
    const checksOf = ({ view }) => view.conclusion.remarks.find((one) => /no problem/.test(one));
    const record = {
      ...other,
      points: [...other.points, ...search.points],
      answers: [...search.answers, ...other.answers],
    };
    const { view } = report(record);
    expect(view.conclusion.text).toMatch(/^PASS/);
    expect(view.conclusion.tiles[0].detail).toBe('of the point "other threads=1"');
    expect(checksOf(report(other))).toContain('I/O activity');
    expect(checksOf({ view })).not.toContain('I/O activity');
    expect(view.noteGroups[0]).toMatchObject({
      items: ['r, in a trial of its search: Idle.'],
      remedies: ['Look.'],
    });
    const warned = {
      ...other,
      points: [{ ...other.points[0], verdicts: [{ code: 'client-cpu' }] }],
    };
    expect([other, warned, record].map((one) => needsAttention([one]))).toEqual([
      false,
      true,
      true,
    ]);
  });

  it('does not show an earlier rate once no rate passes', () => {
    const records = [true, false].map((isFound) => searched(text, isFound)).toReversed();
    expect(inline(text, ...records)).toMatchObject({
      state: 'failed',
      text: expect.stringMatching(/^✗ no rate meets/),
    });
    expect(report(records[0]).view.conclusion.text).toMatch(/at any rate that was tried/);
  });
});
