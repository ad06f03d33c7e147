import { describe, expect, it } from 'vitest';
import { rdHover, definitionHover } from '#report/markdown/hover';
import { rdInline, workloadInline } from '#report/text/inline';
import { matchResults } from '#results/match';
import { listStorageChanges, accessDigest, routeDigest } from '#results/match/identity';
import { planned, recorded } from '#test/support/records';

const TEXT = `sd=sd1,lun=a.dat,size=1g
wd=oltp,sd=sd1,rdpct=70
rd=steady,wd=oltp,iorate=max,elapsed=30`;
const SETTINGS = { kind: 'ssh', host: 'lab', workDir: '/disk-b' };
const SWEEP = `${TEXT},forthreads=(1-8,d)`;
const TWO = TEXT.replace('\nrd=steady,wd=oltp', '\nwd=log,sd=sd1,rdpct=0\nrd=steady,wd=*');

function results(text, records, target = 'local') {
  return matchResults(planned(text), records.toReversed(), {
    profile: 'p.vdb',
    target: { name: target, settings: SETTINGS },
  });
}

const inline = (...given) => results(...given).map((result) => rdInline(result).text);
const readable = (markdown) => markdown.replace(/\\|&emsp;/g, '');

describe('A result follows its parameters', () => {
  it.each([
    ['moved lines and comments', `# new\n\n${TEXT.replaceAll('\n', '\n\n')}`],
    ['abbreviations', TEXT.replace('elapsed', 'el').replace('size=1g', 'size=1024m')],
    ['a default spelled out', TEXT.replace('rdpct=70', 'rdpct=70,xfersize=4k')],
    ['a template', TEXT.replace('wd=oltp,sd=sd1,rdpct=70', 'wd=default,rdpct=70\nwd=oltp,sd=sd1')],
    ['new names', TEXT.replaceAll('oltp', 'db').replaceAll('sd1', 'x').replace('steady', 'r')],
  ])('through %s', (_, text) => {
    expect(inline(text, [recorded(TEXT, [41_234])])).toEqual([
      '41.2k IOPS · 161 MiB/s · 0.25 ms · fio',
    ]);
  });

  it.each([
    [TEXT.replace('70', '50'), ['rdpct of wd=oltp: 70 → 50']],
    [`sd=default,threads=2\n${TEXT}`, ['threads of sd=sd1: 8 → 2']],
    [TEXT.replace('1g', '2g').replace('30', '60'), ['size of sd=sd1: 1g → 2g', 'elapsed: 30 → 60']],
    [TWO, ['wd=log was added']],
  ])('and is stale after a change, which it names (%#)', (text, changes) => {
    const [result] = results(text, [recorded(TEXT, [1000])]);
    expect(result.changes).toEqual(changes);
    expect(rdInline(result)).toMatchObject({
      state: 'stale',
      text: expect.stringMatching(/stale$/),
    });
  });

  it('back to an older record, when an edit is undone', () => {
    const records = [recorded(TEXT, [100]), recorded(TEXT.replace('70', '50'), [200])];
    expect(inline(TEXT, records)[0]).toMatch(/^100 IOPS.*fio$/);
  });

  it("but not onto another disk that its target's name has come to mean", () => {
    const on = (workDir) =>
      recorded(TEXT, [100], { route: routeDigest({ ...SETTINGS, workDir }, 'fio') });
    expect(results(TEXT, [on('/disk-a')])[0].changes).toEqual([expect.stringMatching(/workDir/)]);
    expect(results(TEXT, [on('/disk-b'), on('/disk-a')])[0].changes).toBeUndefined();
  });

  it('but not past a change of the run that its rate is a percentage of', () => {
    const text = `${TEXT.replace('max', '100')}\nrd=half,wd=oltp,iorate=50%`;
    const [, half] = results(text.replace('100', '400'), [recorded(text, [100, 50])]);
    expect(half.changes).toEqual(['the earlier point that its rate is a percentage of']);
  });

  it('but not into another folder, where its lun is another file', () => {
    expect(inline(TEXT, [recorded(TEXT, [100], { profile: 'other/p.vdb' })])).toEqual([]);
  });

  it('to the right workload, when two have swapped their names', () => {
    const swapped = TWO.replace('wd=oltp', 'wd=@').replace('wd=log', 'wd=oltp').replace('@', 'log');
    const found = results(swapped, [recorded(TWO, [300])]);
    expect(workloadInline(found, { section: 'wd', name: 'log' }).text).toBe(
      '100 IOPS in rd=steady · fio',
    );
    expect(workloadInline(found, { section: 'wd', name: 'oltp' }).text).toBe(
      '200 IOPS in rd=steady · fio',
    );
  });
});

describe('The result that is shown', () => {
  const smoke = { request: { smoke: true } };

  it('is the latest full one, whatever came after it', () => {
    const records = [
      recorded(TEXT, [100]),
      recorded(TEXT, [200]),
      recorded(TEXT, [300], smoke),
      recorded(TEXT, [400], { isCutShort: true }),
    ];
    expect(inline(TEXT, records)[0]).toMatch(/^200 IOPS/);
  });

  it('is a stale full one, rather than the smoke test before it', () => {
    const records = [recorded(TEXT, [300], smoke), recorded(TEXT, [200])];
    expect(inline(TEXT.replace('30', '60'), records)[0]).toMatch(/^200 IOPS.*stale$/);
  });

  it('says so where there is only a smoke test, or a run that was cut short', () => {
    expect(inline(TEXT, [recorded(TEXT, [300], smoke)])[0]).toMatch(/^300 .* smoke test · fio$/);
    expect(inline(TEXT, [recorded(TEXT, [9], { isCutShort: true })])[0]).toMatch(/cut short/);
  });

  it("is the attached target's, and names any other", () => {
    const records = [recorded(TEXT, [100]), recorded(TEXT, [200], { target: 'lab' })];
    expect(inline(TEXT, records, 'local')[0]).toMatch(/^100 .* fio$/);
    expect(inline(TEXT, records, 'lab')[0]).toMatch(/^200 .* fio on lab$/);
  });

  it('is its own, for each of two rds that do the same', () => {
    const text = `${TEXT}\nrd=again,wd=oltp,iorate=max,elapsed=30`;
    const shown = inline(text, [recorded(text, [100, 200])]);
    expect(shown.map((line) => line.slice(0, 3))).toEqual(['100', '200']);
  });

  it('is the peak of a sweep, and never a point that was cut short', () => {
    expect(inline(SWEEP, [recorded(SWEEP, [10, 30, 70, 60])])).toEqual([
      'peak 70 IOPS at threads=4 · ▂▄█▇ · fio',
    ]);
    expect(inline(SWEEP, [recorded(SWEEP, [10, 30, 70], { isCutShort: true })])[0]).toMatch(
      /^peak 30 IOPS at threads=2 · ▃█ · 2 of 4 points/,
    );
  });

  it('never mixes two engines in one sweep', () => {
    const fio = recorded(SWEEP, [10, 30, 70, 60]);
    const shorter = SWEEP.replace('1-8', '1-2');
    const builtin = recorded(shorter, [1, 2], { engine: 'builtin' });
    expect(inline(SWEEP, [fio, builtin])).toEqual([
      'peak 2 IOPS at threads=2 · ▅█ · 2 of 4 points · built-in',
    ]);
  });

  it('joins a resumed run to its beginning, in preference to an older whole one', () => {
    const old = recorded(SWEEP, [1, 1, 1, 1]);
    const begun = recorded(SWEEP, [10, 20, 5], { isCutShort: true });
    const rest = recorded(SWEEP.replace('1-8', '4-8'), [30, 40], { resumes: begun.id });
    const [{ measurements }] = results(SWEEP, [old, begun, rest]);
    expect(measurements.map(({ point }) => point.metrics.iops)).toEqual([10, 20, 30, 40]);
  });
});

describe('The hover', () => {
  it('gives IOPS, throughput, latency, engine, target and age, and no figure that is absent', () => {
    const record = recorded(TEXT, [41_234], { target: 'lab' });
    const later = Date.parse(record.startedAt) + 3 * 3600_000;
    expect(readable(rdHover(results(TEXT, [record])[0], later)).split('\n\n')).toEqual([
      '**Last measured: rd=steady**',
      '**41,234 IOPS** · 161 MiB/s · 0.25 ms latency · 100% reads',
      'Measured by fio 3.33 on lab, 3 h ago.',
    ]);
  });

  it('is a table for a sweep, also on an sd', () => {
    const found = results(SWEEP, [recorded(SWEEP, [10, 30, 70, 60])]);
    const hover = readable(definitionHover(found, { section: 'sd', name: 'sd1' }, Date.now()));
    expect(hover).toMatch(/\| threads=2 \| 30 \|.*\n\| threads=4 \(peak, knee\) \| 70 \|/);
  });

  it("keeps users' text as text", () => {
    const trap = '[x](command:y) <img src=z> **b**';
    const record = recorded(TEXT, [1], { target: trap, warnings: [trap] });
    expect(rdHover(results(TEXT, [record])[0], Date.now())).not.toMatch(/\]\(|[^\\]<img|\*\*b/);
  });
});

describe('A result belongs to the storage that was measured', () => {
  const on = (identity, more = {}) => ({
    machine: 'm',
    devices: [{ name: 'a.dat', identity, ...more }],
  });
  const measuredOn = (environment, text = TEXT, rates = [1000]) =>
    recorded(text, rates, {
      environment,
      route: routeDigest(SETTINGS, 'fio'),
      access: accessDigest(SETTINGS),
    });
  const seenFrom = (environment, records, { text = TEXT, settings = SETTINGS } = {}) =>
    matchResults(planned(text), records.toReversed(), {
      profile: 'p.vdb',
      target: { name: 'local', settings, environment },
    })[0];

  it.each([
    [on('A'), on('A'), undefined],
    [on('A'), on('B'), ['the storage behind a.dat']],
    [on('A'), { ...on('A'), machine: 'other' }, ['the machine behind the target']],
    [on('A', { medium: 'boot 1' }), on('A', { medium: 'boot 2' }), ['the storage behind a.dat']],
    [on('A', { medium: 'boot 1' }), on('A', { medium: 'reboot 2' }), undefined],
    [{ devices: [{ name: 'a.dat' }] }, on('B'), undefined],
    [on('A'), undefined, undefined],
  ])('from %j to %j', (then, now, changes) => {
    expect(seenFrom(now, [measuredOn(then)]).changes).toEqual(changes);
  });

  it('is stale once sshArgs name another port', () => {
    const settings = { ...SETTINGS, sshArgs: ['-p', '2222'] };
    expect(seenFrom(undefined, [measuredOn(on('A'))], { settings }).changes).toEqual([
      'the sshArgs of the target local',
    ]);
  });

  it('comes back with its disk, and makes no trend or curve with another', () => {
    const records = [measuredOn(on('A')), measuredOn(on('B'), TEXT, [2000])];
    expect(seenFrom(on('A'), records).lead.point.metrics.iops).toBe(1000);
    expect(seenFrom(undefined, records).measurements[0].trend).toHaveLength(1);
    const halves = [measuredOn(on('A'), SWEEP, [1, 2, 3, 4]), measuredOn(on('B'), SWEEP, [5, 6])];
    const { measurements } = seenFrom(undefined, halves, { text: SWEEP });
    expect(measurements.map(({ point }) => point.metrics.iops)).toEqual([5, 6]);
  });

  it('on each host too', () => {
    const hosts = (own) => ({ hosts: [{ name: 'two', host: 'node-two', ...on('A'), ...own }] });
    expect(listStorageChanges(hosts({}), hosts({}))).toEqual([]);
    expect(listStorageChanges(hosts({}), hosts(on('B')))).toEqual([
      'the storage behind a.dat on hd=two',
    ]);
    expect(listStorageChanges(hosts({}), hosts({ host: 'other' }))).toEqual([
      'the machine or the workDir of hd=two',
    ]);
  });
});

describe('An rd that never ran', () => {
  const TWINS = `${TEXT}\nrd=again,wd=oltp,iorate=max,elapsed=30`;

  it('says whose figures it shows, until it has its own', () => {
    const records = [recorded(TEXT, [100])];
    const found = results(TWINS, records);
    expect(inline(TWINS, records)).toEqual([
      expect.stringMatching(/0.25 ms · fio$/),
      expect.stringMatching(/^100 IOPS .* · figures of rd=steady · fio$/),
    ]);
    expect(readable(rdHover(found[1], 0))).toContain('This shows figures of rd=steady');
    expect(workloadInline(found.toReversed(), { section: 'wd', name: 'oltp' }).text).toBe(
      '100 IOPS in rd=steady · fio',
    );
    expect(inline(TWINS, [recorded(TWINS, [100, 200])]).join()).not.toContain('figures of');
  });

  it('follows a profile that was renamed', () => {
    const records = [recorded(TEXT, [100], { profile: 'old.vdb' })];
    const originAfter = (name) =>
      matchResults(planned(TEXT), records, { profile: 'p.vdb', nameOf: () => name })[0]
        .measurements[0].origin;
    expect(['p.vdb', 'new.vdb'].map(originAfter)).toEqual([undefined, 'rd=steady in new.vdb']);
  });

  it('names the other profile, and says so where only some points are borrowed', () => {
    expect(inline(TEXT, [recorded(TEXT, [100], { profile: 'old.vdb' })])[0]).toContain(
      'figures of rd=steady in old.vdb',
    );
    const text = `${TEXT},forthreads=(1,2)\nrd=one,wd=oltp,iorate=max,elapsed=30,forthreads=2`;
    const records = [recorded(text, [100]), recorded(text, [200], { request: { rds: ['one'] } })];
    expect(inline(text, records)[0]).toContain('some figures of rd=one');
  });
});

it('A hover leaves out a warning from before the run by its code, if a point has that code too', () => {
  const fields = {
    warnings: ['Any words.', 'Skewed.'],
    warningCodes: ['page-cache', 'clock-offset'],
  };
  const record = recorded(TEXT, [100], fields);
  const hover = (verdicts) =>
    readable(
      rdHover(results(TEXT, [{ ...record, points: [{ ...record.points[0], verdicts }] }])[0], 0),
    );
  expect(hover([])).toMatch(/Any words[^]*Skewed/);
  expect(hover([{ code: 'page-cache', message: 'Cached.' }])).toMatch(/Cached[^]*Skewed/);
  expect(hover([{ code: 'page-cache', message: 'Cached.' }])).not.toContain('Any words');
});
