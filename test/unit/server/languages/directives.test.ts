import { describe, expect, it } from 'vitest';
import { planText } from '#report/text/plan';
import { adapter as molproAdapter } from '#server/languages/molpro';
import { adapter } from '#server/languages/vdbench';
import * as molpro from '#test/support/molproLanguage';
import {
  analysed,
  applied,
  FILE_RD,
  FSD,
  FWD,
  lines,
  planned,
  problems,
  PROFILE,
  RD,
  SD,
} from '#test/support/vdbenchLanguage';

const WD = 'wd=w,sd=s,rdpct=50';
const LOOPS = `${RD},forrdpct=(0,65),forxfersize=(4k,64k)`;
const profile = (comment, rd = RD) => lines(SD, WD, comment, rd);
const directives = (comment, rd, options) => planned(profile(comment, rd), options).rdDirectives;
const kinds = (text, options) =>
  problems(text, options).map(({ severity, code }) => `${severity} ${code}`);

describe('conditions', () => {
  it.each([
    ['iops>=50k', { figure: 'iops', comparison: '>=', limit: 50_000 }],
    ['IOPS ≥ 1.1k IOPS', { figure: 'iops', comparison: '>=', limit: 1100 }],
    ['iops>1.5M', { comparison: '>', limit: 1_500_000 }],
    ['throughput>=500MiB/s', { figure: 'throughput', limit: 500 }],
    ['write.throughput >= 2 GB/s', { direction: 'write', limit: 2e9 / 2 ** 20 }],
    ['throughput>=1GiB/s', { limit: 1024 }],
    ['read.p99.999<=5ms', { direction: 'read', figure: 99.999, comparison: '<=', limit: 5 }],
    ['mean < 200us', { figure: 'mean', comparison: '<', limit: 0.2 }],
    ['p50≤200 µs', { figure: 50, comparison: '<=', limit: 0.2 }],
    ['max<=1s', { figure: 'max', limit: 1000 }],
  ])('reads %s', (text, expected) => {
    const [{ require }] = directives(`# benchlens-require ${text}`);
    expect(require).toMatchObject([{ text, ...expected }]);
  });

  it.each([',', ', ', ' ', ' and ', '; ', ' && '])('are separated by "%s"', (sign) => {
    const [{ require }] = directives(`# benchlens-require iops>=5${sign}p99<=5 ms # datasheet`);
    expect(require.map(({ text }) => text)).toEqual(['iops>=5', 'p99<=5 ms']);
  });

  it.each([
    ['p99<=5', 'p99<=5ms'],
    ['p99<=1,5ms', 'p99<=1.5ms'],
    ['p99,9<=5ms', 'p99.9<=5ms'],
    ['p999<=5ms', 'p99.9<=5ms'],
    ['iops>=50,000', 'iops>=50000'],
    ['iops>=50.000', 'iops>=50000'],
    ['iops>=50 000', 'iops>=50000'],
    ['iops=50k', 'iops>=50k'],
    ['p99=<5ms', 'p99<=5ms'],
    ['p99>=5ms', 'p99<=5ms'],
    ['bw>=5MB/s', 'throughput>=5MB/s'],
    ['throughput>=2g', 'throughput>=2GiB/s'],
    ['reads.iosp>=5', 'read.iops>=5'],
    ['iops>=5,', 'iops>=5'],
  ])('repairs %s', (wrong, right) => {
    const text = profile(`# benchlens-require ${wrong}`);
    const [finding, ...others] = problems(text);
    expect([finding.code, others]).toEqual(['bad-directive', []]);
    expect(applied(text, finding.fixes[0])).toBe(profile(`# benchlens-require ${right}`));
  });

  it.each(['', 'iops', 'iops>=', '>=5', 'p99.9999<1s', 'iops>-5', 'iops>0', 'throughput>1Gb/s'])(
    'refuses "%s"',
    (text) => {
      expect(kinds(profile(`# benchlens-require ${text}`))).toEqual(['error bad-directive']);
    },
  );
});

describe('a misspelt directive', () => {
  it.each([
    'benchlens-requires',
    'benchlens-requirement',
    'benchlens-reqiure',
    'benchlense-require',
    'bechlens-require',
    'benchlens_require',
    'benchlens require',
    'BenchLens: require',
    'benchlens–require',
    'benchlensrequire',
    'bench-lens-require',
    '@benchlens-require',
    'require',
  ])('%s is repaired', (word) => {
    const text = profile(`# ${word} iops>=5k`);
    const [finding] = problems(text);
    expect(finding.code).toBe('misspelt-directive');
    expect(applied(text, finding.fixes[0])).toBe(profile('# benchlens-require iops>=5k'));
  });

  it.each(['benchlens-expect iops>=5k', 'benchlens iops>=5k', 'benchlens-prep'])(
    '%s stops the run',
    (text) => expect(kinds(profile(`# ${text}`))).toEqual(['error misspelt-directive']),
  );

  it.each([
    '# BenchLens requires fio >= 3.1',
    '# benchlens run this.vdb',
    '# benchlens-ignore short-run',
    '# steady state follows',
    '# # benchlens-require iops>=5k',
  ])('is not seen in %s', (comment) => {
    expect([kinds(profile(comment)), directives(comment)]).toEqual([[], undefined]);
  });
});

describe('the plan', () => {
  it('joins the directives above an rd, with any comment sign', () => {
    const comments = lines(
      '* benchlens-steady rounds=9 figure=mean track=(rdpct=0, forxfersize=4k) track=(rdpct=65)',
      '',
      '# Why.',
      '  //benchlens-require iops>=1',
      '## BenchLens-Require: max<1s',
    );
    expect(directives(comments.replaceAll('\n', '\r\n'), LOOPS)).toMatchObject([
      {
        rd: 'r',
        span: { line: 3 },
        isPreparation: false,
        require: [{ text: 'iops>=1' }, { text: 'max<1s' }],
        steady: {
          rounds: 9,
          figure: 'mean',
          tracked: [{ rdpct: 0, xfersize: 4096 }, { rdpct: 65 }],
        },
      },
    ]);
  });

  it('tracks the IOPS of all points for 25 rounds by default', () => {
    const [{ steady }] = directives('# benchlens-steady');
    expect(steady).toEqual({ rounds: 25, figure: 'iops', tracked: [] });
  });

  it('keeps the fingerprints, unless a search changes the I/O', () => {
    const prints = (comment) => planned(profile(comment)).runs.map((run) => run.fingerprint);
    expect(prints('# benchlens-steady\n# benchlens-require p99<=2ms')).toEqual(prints('#'));
    expect(prints('# benchlens-prepare')).toEqual(prints('#'));
    expect(prints('# benchlens-search p99<=2ms')).not.toEqual(prints('#'));
  });

  it('reads an included file, with variables', () => {
    const files = { runs: lines('# benchlens-search p99<$limit', FILE_RD) };
    const text = lines(FSD, FWD, 'include=runs');
    const plan = planned(text, { files, variables: { limit: '2ms' }, mustUse: ['limit'] });
    expect(plan.rdDirectives).toMatchObject([{ search: [{ text: 'p99<2ms', limit: 2 }] }]);
    expect(kinds(text, { files })).toEqual(['error undefined-variable']);
  });
});

describe('what an rd allows', () => {
  const SEARCH = '# benchlens-search p99<=2ms';

  it.each([
    [SEARCH, 'rd=r,wd=w,iorate=curve', 'unsuitable-directive'],
    [SEARCH, 'rd=r,wd=w,iorate=(100,max)', 'unsuitable-directive'],
    [SEARCH, `${RD},maxdata=1g`, 'unsuitable-directive'],
    [SEARCH, 'wd=e,sd=s,seekpct=eof\n@\nrd=r,wd=e,iorate=max', 'unsuitable-directive'],
    [SEARCH, `${RD}\nrd=half,wd=w,iorate=50%`, 'unsuitable-directive'],
    ['# benchlens-search iops>=5', RD, 'bad-directive'],
    ['# benchlens-search read.p99<1ms', `${RD},forrdpct=0`, 'unanswerable-condition'],
    ['# benchlens-steady', 'rd=r,wd=w,iorate=curve', 'unsuitable-directive'],
    ['# benchlens-steady', 'rd=r,wd=w,iorate=(100,50%)', 'unsuitable-directive'],
    ['# benchlens-steady', `${RD}\nrd=half,wd=w,iorate=50%`, 'unsuitable-directive'],
    ['# benchlens-steady rounds=4', RD, 'bad-directive'],
    ['# benchlens-steady round=9', RD, 'bad-directive'],
    ['# benchlens-steady track=(threads=1)', LOOPS, 'bad-directive'],
    ['# benchlens-steady track=(xfersize=8k)', LOOPS, 'bad-directive'],
    ['# benchlens-prepare\n# benchlens-require iops>1', RD, 'conflicting-directives'],
    [`# benchlens-steady\n${SEARCH}`, RD, 'conflicting-directives'],
    ['# benchlens-prepare', `rd=default,elapsed=60\n${RD}`, 'misplaced-directive'],
    ['# benchlens-prepare', `${RD}\n@`, 'misplaced-directive'],
    ['# benchlens-steady # benchlens-require iops>1', RD, 'misplaced-directive'],
  ])('refuses %j above %j', (comment, rd, code) => {
    const text = rd.includes('@') ? profile('#', rd.replace('@', comment)) : profile(comment, rd);
    expect(kinds(text)).toEqual([`error ${code}`]);
  });

  it('refuses a requirement on an rd that only formats', () => {
    const rd = 'rd=r,fwd=w,fwdrate=max,format=only';
    const text = lines(FSD, FWD, '# benchlens-require iops>1', rd);
    expect(kinds(text)).toEqual(['error unsuitable-directive']);
  });

  it('warns of an rd between that is commented out', () => {
    const text = profile(`# benchlens-prepare\n# ${RD}`);
    expect(kinds(text)).toEqual(['warning misplaced-directive']);
  });

  it('moves a directive from the end of the line', () => {
    const text = lines(SD, WD, `${RD}  # benchlens-prepare`);
    expect(applied(text, problems(text)[0].fixes[0])).toBe(profile('# benchlens-prepare'));
  });

  it.each([
    ['p99.9', 100, []],
    ['p99.9', 99, ['warning unanswerable-condition']],
    ['read.p99.9', 200, []],
    ['read.p99.9', 199, ['warning unanswerable-condition']],
  ])('counts the I/Os for %s in %i s', (figure, elapsed, expected) => {
    const rd = `rd=r,wd=w,iorate=(100,500),warmup=1,elapsed=${elapsed}`;
    expect(kinds(profile(`# benchlens-require ${figure}<1s`, rd))).toEqual(expected);
  });
});

describe('in a Molpro input', () => {
  it('belongs to the iotest card below', () => {
    const text = lines(
      '! benchlens-prepare',
      'iotest',
      '!benchlens-require write.throughput>=1GiB/s',
      '!io_test length=1g',
      '{iotest}',
    );
    expect(molpro.planned(text).rdDirectives).toMatchObject([
      { rd: 'iotest', isPreparation: true },
      { rd: 'iotest 2', require: [{ limit: 1024 }] },
    ]);
  });

  it.each([
    ['! benchlens-search p99<1ms\niotest', 'unsuitable-directive'],
    ['! benchlens-steady\niotest', 'unsuitable-directive'],
    ['! benchlens-prepare\nhf', 'misplaced-directive'],
    ['iotest ! benchlens-prepare\niotest', 'misplaced-directive'],
    ['# benchlens-prepare\niotest', 'misspelt-directive'],
  ])('refuses %j', (text, code) => {
    expect(molpro.codes(text)).toContain(code);
  });
});

describe('in the editor', () => {
  const at = (column, line = 3) => ({ file: PROFILE, line, column });
  const complete = (before, after = '') =>
    adapter.getCompletions(analysed(profile(before + after, LOOPS)).model, at(before.length + 1));
  const offers = (...parts) => complete(...parts).entries.map(({ label, text = label }) => text);

  it.each([
    ['# benchlens-s', ['benchlens-steady', 'benchlens-search ']],
    ['* benchlens-require i', ['iops>=']],
    ['# benchlens-require iops>=5, read.m', ['read.mean<=', 'read.max<=']],
    ['# benchlens-search i', []],
    ['# benchlens-steady rounds=9 ', ['figure=', 'track=(']],
    ['# benchlens-steady figure=t', ['throughput']],
    ['# benchlens-steady track=(rdpct=0,', ['xfersize=']],
    ['# benchlens-steady track=(xfersize=', ['4k', '64k']],
    ['# bench', []],
  ])('completes %j', (before, expected) => {
    expect(offers(before)).toEqual(expected);
  });

  it.each([
    '# benchlens-require iops>=50k, read.p99.9 <= 5 ms, max<1s # mean',
    '# benchlens-steady rounds=25 figure=mean track=(rdpct=0,xfersize=4k)',
    '# benchlens-prepare',
  ])('offers nothing wherever %j is finished', (line) => {
    const finished = line
      .split('')
      .map((_, index) => line.slice(0, index + 1))
      .filter((start) => /benchlens-\w+ ?.*\S$/.test(start))
      .filter((start) => kinds(profile(start, LOOPS)).length === 0);
    expect(finished).toContain(line);
    expect(finished.flatMap((start) => offers(start))).toEqual([]);
  });

  it('keeps the comparison after a figure that is replaced', () => {
    expect(offers('# benchlens-require me', '<=5ms')).toEqual(['mean']);
  });

  it('explains a condition in the units of the results, and counts the rounds', () => {
    const text = profile('# benchlens-require write.throughput>=1GB/s\n# benchlens-steady');
    const hover = (place) => adapter.getHover(analysed(text).model, place).markdown;
    expect(hover(at(25))).toBe('The throughput of writes must be at least **953.674 MiB/s**.');
    expect(hover(at(5))).toContain('PASS or FAIL');
    expect(hover(at(2, 5))).toContain('1 point in up to 12 min 30 s');
  });

  it('adds only directives that fit, and each leaves a sound profile', () => {
    const actions = (text, line) =>
      adapter.getRewrites(analysed(text).model, { ...at(1, line), endLine: line, endColumn: 1 });
    const names = (...args) => actions(...args).map(({ title }) => /-(\w+)\)/.exec(title)[1]);
    const text = profile('#');
    expect(names(text, 4)).toEqual(['require', 'steady', 'search', 'prepare']);
    expect(actions(text, 4).flatMap((fix) => kinds(applied(text, fix)))).toEqual([]);
    expect(names(profile('# benchlens-steady'), 4)).toEqual(['require']);
    expect(names(profile('#', 'rd=r,wd=w,iorate=curve'), 4)).toEqual(['require', 'prepare']);
    expect(names(text, 2)).toEqual([]);
  });

  it('serves an iotest card too', () => {
    const place = { file: molpro.INPUT, line: 1, column: 13 };
    const { model } = molpro.analysed('! benchlens-\niotest\n');
    expect(molproAdapter.getCompletions(model, place).entries.map(({ label }) => label)).toEqual([
      'benchlens-require',
      'benchlens-prepare',
      'benchlens-ignore',
    ]);
  });

  it('shows the time of all rounds and trials', () => {
    const steady = planned(profile('# benchlens-steady rounds=10', `${LOOPS},elapsed=60`));
    expect(steady.totalSeconds).toBe(2400);
    expect(planText(steady)).toMatch(/^4 points · up to 40 min\n[^]*up to 10 rounds/);
    const search = planned(profile('# benchlens-search p99<1ms', `${RD},elapsed=60`));
    expect(search.totalSeconds).toBeGreaterThan(180);
    expect(planText(search)).toMatch(/^1 point · about [^]*p99<1ms[^]*searched +about/);
  });

  it('shows that an rd may stop at the end of its storage', () => {
    const text = 'sd=s,lun=a.dat\nwd=w,sd=s,seekpct=eof\nrd=r,wd=w,iorate=max,elapsed=24h\n';
    expect(planText(planned(text))).toMatch(/seekpct=eof[^]*max +up to 24 h/);
  });
});
