// A nightly job's commands, on stored results whose figures are known.
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { describe, expect, it } from 'vitest';
import { Store } from '#results/store';
import { planPruning, prune } from '#results/store/pruning';
import { recordRename } from '#results/store/renames';
import { bench } from '#test/support/cli';
import { DIRECT, simulated } from '#test/support/simulated';

const PROFILE = `${DIRECT}\nwd=w,sd=sd1\nrd=one,wd=w,iorate=max,elapsed=2\n`;
const DAY_MS = 86_400_000;

/** The results `n0`, `n1` and so on, a day apart. The last is half a day old. */
function stored(nights) {
  const place = bench({ 'p.vdb': PROFILE });
  const store = new Store(place.folder);
  nights.forEach((night, index) => {
    const {
      iops = 1000,
      label,
      device,
      ...fields
    } = typeof night === 'number' ? { iops: night } : night;
    const startedAt = new Date(Date.now() - (nights.length - index - 0.5) * DAY_MS).toISOString();
    const record = simulated(PROFILE, device ?? (() => ({ iops })), {
      id: `n${index}`,
      startedAt,
      ...fields,
    });
    store.create(record, { sources: [{ path: 'p.vdb', text: PROFILE }], label });
  });
  const read = (name) => readFileSync(place.path(name), 'utf8');
  return { ...place, store, read, ids: () => readdirSync(store.folderOf('')).toSorted() };
}

const STEADY = [1000, 1010, 990, 1005, 995];
const onRunners = (rates) =>
  rates.map((iops, index) => ({ iops, label: 'main', environment: { host: `runner-${index}` } }));

it('names ext4 where the mount was recorded, and does not take that for another storage', async () => {
  const on = (more) => ({
    environment: { devices: [{ name: 'a.dat', fileSystemType: 'ext2/ext3', ...more }] },
  });
  const { json, start, read } = stored([on(), on({ mountType: 'ext4' })]);
  await start(['report', 'n0', 'n1', '--out=both.html']);
  expect(read('both.html')).toMatch(/a\.dat \(ext2\/3\/4\).*a\.dat \(ext4\)/);
  expect((await json('compare', 'n0', 'n1')).answer.differences).toEqual([]);
});

it('history and results follow a profile that was renamed', async () => {
  const { json, store, path } = stored(STEADY);
  renameSync(path('p.vdb'), path('q.vdb'));
  recordRename(store, store.list().records, { from: path('p.vdb'), to: path('q.vdb') });
  const [history, results] = await Promise.all([
    json('history', 'q.vdb'),
    json('results', 'q.vdb'),
  ]);
  expect([history.answer[0].runs.length, results.answer.length]).toEqual([5, 5]);
});

it('finds the results of a profile that was moved outside the editor, before its next run', async () => {
  const { json, start, path, write } = stored(STEADY);
  renameSync(path('p.vdb'), path('q.vdb'));
  write('other.vdb', PROFILE.replace('wd=w,sd=sd1', 'wd=w,sd=sd1,xfersize=1m'));
  const [history, results, other] = await Promise.all([
    json('history', 'q.vdb'),
    json('results', 'q.vdb'),
    start(['results', 'other.vdb']),
  ]);
  expect([history.answer[0].runs.length, results.answer.length]).toEqual([5, 5]);
  expect(other.stdout).toMatch(/^There are no results for other.vdb in .* benchlens results$/);
});

describe('last:N', () => {
  it('is the results of the same points just before the other side', async () => {
    const smoke = { request: { smoke: true } };
    const { json } = stored([1, ...STEADY, smoke, { engineVersion: '3.41' }, 1000, 500]);
    const passed = await json('compare', 'last:4', 'n8', '--fail-on-regression=10');
    expect(passed).toMatchObject({
      exitCode: 0,
      answer: { gate: 'pass', a: { name: 'last:4', records: ['n5', 'n4', 'n3', 'n2'] } },
    });
    const failed = await json('compare', 'last:4', 'n9', '--fail-on-regression=10');
    expect([failed.exitCode, failed.answer.gate]).toEqual([1, 'fail']);
  });

  it('blames an earlier change, and not noise, on the nights after a lasting loss', async () => {
    const { start } = stored([
      ...STEADY,
      ...STEADY,
      { iops: 720, label: 'slow' },
      715,
      722,
      718,
      721,
    ]);
    const gate = (last, night) => start(['compare', last, night, '--fail-on-regression=15']);
    const [after, accepted] = await Promise.all([gate('last:10', 'n12'), gate('last:4', 'n14')]);
    expect(after.exitCode).toBe(1);
    expect(after.stderr).toMatch(
      /inconclusive.*Performance changed among the results of last:10.*became worse at the result n10 \(slow\)/s,
    );
    expect(after.stderr).not.toMatch(/vary too much|would pass/);
    expect(accepted.exitCode).toBe(0);
  });

  it.each([
    ['a gain is lost again', [800, 801, 799, 800, 801, 1000, 1001, 999, 1000, 1001, 800], 'n5'],
    ['a loss is repaired', [...STEADY, 1000, 1001, 720, 721, 719, 1000], 'n7'],
  ])('names the earlier change on the night when %s', async (_, nights, id) => {
    const { start } = stored(nights);
    const { stderr } = await start(['compare', 'last:10', 'n10', '--fail-on-regression=15']);
    expect(stderr).toContain(`at the result ${id}.`);
    expect(stderr).not.toContain('vary too much');
  });

  it('does not blame noise for a significant loss near the limit', async () => {
    const { start } = stored([...STEADY, ...STEADY, 873]);
    const { stderr } = await start(['compare', 'last:10', 'n10', '--fail-on-regression=15']);
    expect(stderr).toMatch(/inconclusive.*There is a significant loss/);
    expect(stderr).not.toContain('vary too much');
  });

  it('checks p99 despite one short night, and says when all have too few I/Os', async () => {
    const night = (iops, tailMs) => ({ device: () => ({ iops, latencyMs: 1, tailMs }) });
    const gate = (rates) =>
      stored(rates.map((iops, index) => night(iops, index === 4 ? 80 : 2))).start([
        'compare',
        'last:4',
        'n4',
        '--fail-on-regression=10',
      ]);
    const [oneShort, allShort] = await Promise.all([
      gate([1010, 990, 1010, 1010, 1010]),
      gate([100, 100, 100, 100, 100]),
    ]);
    expect([oneShort.exitCode, allShort.exitCode]).toEqual([1, 0]);
    expect(oneShort.stderr).toMatch(/check failed.*p99 latency \+3,9\d\d%/s);
    expect(allShort.stdout).toMatch(/check passed.*p99 latency of 1 point was not checked/);
  });

  it('names the result and the repeat that a warning comes from', async () => {
    const night = (busyRepeat?) => ({
      request: { repeat: 3 },
      device: ({ repeat }) => ({ iops: 1000, cpuPct: repeat === busyRepeat ? 99 : 5 }),
    });
    const { json } = stored([night(), night(), night(2), night(), night()]);
    const { answer } = await json('compare', 'last:4', 'n4');
    expect(answer.points[0].doubts.map(({ message }) => message).join()).toMatch(
      /This describes run 2 only\. The warning is from the result n2 only\./,
    );
  });

  it('is not advised where the earlier side is a label', async () => {
    const old = [...STEADY, ...STEADY, 720, 715].map((iops) => ({ iops, label: 'old' }));
    const { start } = stored([...old, 722]);
    const { stderr } = await start([
      'compare',
      'old',
      'n12',
      '--fail-on-regression=15',
      '--pool-hosts',
    ]);
    expect(stderr).toContain('inconclusive');
    expect(stderr).not.toContain('last:');
  });

  it('gives no all-clear in a report on such a night, and says when a night passes', async () => {
    const { start, read } = stored([...STEADY, 720, 715, 722]);
    const report = (night) =>
      start(['report', 'last:10', night, '--fail-on-regression=15', `--out=${night}.md`]);
    const [good] = await Promise.all([report('n4'), report('n7')]);
    expect(good.stderr).toContain('The regression check passed');
    expect(read('n4.md')).toContain('No significant regression was found.');
    expect(read('n7.md')).toContain('A regression is possible, but not proven: 1 point measured');
  });

  it('counts the repeats of one night as one run', async () => {
    const { json } = stored(
      [900, 1100, 1000, 880].map((iops) => ({ iops, request: { repeat: 5 } })),
    );
    const { answer } = await json('compare', 'last:3', 'n3');
    expect(answer.points).toMatchObject([{ runs: { a: 3, b: 1 }, verdict: 'within-noise' }]);
  });

  it('names the setting that was edited', async () => {
    const { points } = simulated(PROFILE.replace('elapsed=2', 'elapsed=3'), () => ({ iops: 1 }));
    const { answer } = await stored([1000, 1000, { points }]).json('compare', 'last:3', 'n2');
    expect(answer.error).toMatch(/similar one, n1, .*: elapsed: 2 → 3\. .* new baseline.*: n1$/);
  });

  it('names device settings that the most similar result lacks, as the history does', async () => {
    const on = (more) => ({ environment: { devices: [{ name: 'a.dat', ...more }] } });
    const { json } = stored([on(), { ...on(), engine: 'builtin' }, on({ mountType: 'xfs' })]);
    const reason = 'device settings: not recorded → recorded';
    const { error } = (await json('compare', 'last:3', 'n2')).answer;
    expect(error).toContain(`n0, differs in these ways: ${reason}.`);
    expect((await json('history', 'p.vdb')).answer[2].differences[0]).toBe(reason);
  });

  it('takes the same point as the most similar one, before a point with another length', async () => {
    const on = (more) => ({ environment: { devices: [{ name: 'a.dat', ...more }] } });
    const recorded = on({ mountType: 'xfs' });
    const { points } = simulated(PROFILE.replace('elapsed=2', 'elapsed=3'), () => ({ iops: 1 }));
    const { json } = stored([on(), { ...recorded, points }, recorded]);
    const { error } = (await json('compare', 'last:3', 'n2')).answer;
    expect(error).toContain('n0, differs in these ways: device settings: not recorded → recorded.');
  });

  it('says why it cannot be used', async () => {
    const { json } = stored([1000, { engineVersion: '3.41' }]);
    const all = [
      ['last:3', 'n0'],
      ['last:3', 'n1'],
      ['last:0', 'n1'],
      ['last:1', 'last:2'],
    ];
    const answers = await Promise.all(all.map((sides) => json('compare', ...sides)));
    expect(answers.map(({ exitCode, answer }) => `${exitCode} ${answer.error}`)).toEqual([
      expect.stringMatching(/^1 .* no baseline yet/),
      expect.stringMatching(/^1 .* engine: fio 3.33 → fio 3.41/),
      expect.stringMatching(/^2 .* whole number/),
      expect.stringMatching(/^2 .* the other side must be one id or label/),
    ]);
  });
});

describe('Throwaway runners', () => {
  it('are named as the cause of a refusal, and pooled on request', async () => {
    const last = { iops: 700, environment: { host: 'runner-9' } };
    const { json } = stored([...onRunners(STEADY), last]);
    for (const side of ['main', 'last:5']) {
      const [apart, pooled] = await Promise.all([
        json('compare', side, 'n5'),
        json('compare', side, 'n5', '--pool-hosts'),
      ]);
      expect(apart.answer.error).toMatch(/ hosts.*runner-.*--pool-hosts/);
      expect(pooled.answer.points).toMatchObject([{ runs: { a: 5, b: 1 }, verdict: 'worse' }]);
    }
    expect((await json('history', 'p.vdb', '--pool-hosts')).answer).toMatchObject([
      {
        title: 'one',
        runs: {
          length: 6,
          0: { id: 'n0', startedAt: expect.any(String), metrics: { iops: 1000 } },
        },
        changes: [
          { id: 'n5', figure: 'iops' },
          { id: 'n5', figure: 'latencyMs' },
        ],
      },
    ]);
  });
});

describe('A report for a CI system', () => {
  const label = '<b>&"x" | [a](b) `c`\u0001';

  it('fails in JUnit, in Markdown and in its exit status where the gate does', async () => {
    const { json, read } = stored([...onRunners(STEADY), { iops: 700, label }]);
    const report = (out, ...more) =>
      json(
        'report',
        'last:5',
        label,
        '--pool-hosts',
        '--fail-on-regression=10',
        '--out',
        out,
        ...more,
      );
    const answers = await Promise.all([report('a.xml'), report('a.md', '--mask-hosts')]);
    const failed = { exitCode: 1, answer: { gate: 'fail' } };
    expect(answers).toMatchObject([failed, failed]);

    expect(XMLValidator.validate(read('a.xml'))).toBe(true);
    const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' });
    expect(parser.parse(read('a.xml')).testsuites).toMatchObject({
      name: `${label.replace('\u0001', '\ufffd')} against last:5`,
      tests: '3',
      failures: '2',
      testsuite: [
        { testcase: { name: 'completed' } },
        { testcase: { name: 'regression check', failure: {} } },
        { testcase: { name: 'one', failure: { message: expect.stringMatching(/IOPS −30%/) } } },
      ],
    });
    const [title, , lead] = read('a.md').split('\n');
    expect(title).toBe('# \\<b\\>\\&"x" \\| \\[a\\](b) \\`c\\` against last:5');
    expect(lead).toMatch(/^\*\*The regression check failed/);
    expect(read('a.md')).toMatch(/\| one \| worse \| 5, 1 \| 1,000 \| 700 \|/);
    expect(read('a.md')).not.toContain('runner-');
  });

  it('never shows as passed what was not judged, or did not complete', async () => {
    const { start, read } = stored([1000, 1000, { status: 'failed' }]);
    await Promise.all([
      start(['report', 'n0', 'n1', '--out=once.xml']),
      start(['report', 'n0', 'n1', '--out=gate.xml', '--fail-on-regression=5']),
      start(['report', 'n2', '--out=failed.xml']),
    ]);
    expect(read('once.xml')).toMatch(
      /name="one">\s*<skipped message="inconclusive \(not repeated\)/,
    );
    expect(read('gate.xml')).toMatch(/name="one">\s*<failure message="Inconclusive/);
    expect(read('failed.xml')).toMatch(/<error message="The run n2 failed/);
  });
});

describe('Pruning', () => {
  const idsOf = (records) => records.map(({ id }) => id);
  const dueIn = (store, rule) => idsOf(planPruning(store, { isActive: () => false, ...rule }).due);

  it('lists first, and deletes only with consent', async () => {
    const { json, ids } = stored(STEADY);
    const [listed, unasked, unlimited] = await Promise.all([
      json('prune', '--older-than=3d'),
      json('prune', '--older-than=3d', '--remove'),
      json('prune', '--remove', '--yes'),
    ]);
    expect(listed.answer).toMatchObject([{ id: 'n1', removed: false }, { id: 'n0' }]);
    expect([unasked.exitCode, unlimited.exitCode, ids().length]).toEqual([1, 2, 5]);
    await json('prune', 'p.vdb', '--older-than=3d', '--keep=4', '--remove', '--yes');
    expect(ids()).toEqual(['n1', 'n2', 'n3', 'n4']);
  });

  it('spares a baseline with its label, a running run, and other profiles', () => {
    const old = [{ label: 'gold' }, { label: 'gold' }, { status: 'running' }, {}, {}];
    const { store } = stored([...old, { profile: 'q.vdb' }, {}, { request: { smoke: true } }]);
    store.setBaseline(store.get('n1'));
    expect(dueIn(store, { keep: 1, isActive: (id) => id === 'n3' })).toEqual(['n4']);
    expect(dueIn(store, { endedBefore: Date.now(), profile: 'q.vdb' })).toEqual(['n5']);
  });

  it('takes a resumed run whole or not at all', () => {
    const { store } = stored([{ status: 'cancelled' }, {}, { resumes: 'n0' }, {}]);
    expect(dueIn(store, { endedBefore: Date.now() - 2 * DAY_MS })).toEqual(['n1']);
    expect(dueIn(store, { keep: 2 })).toEqual(['n1']);
    expect(dueIn(store, { keep: 1 })).toEqual(['n2', 'n1', 'n0']);
  });

  it('keeps what became a baseline while the user read the list', () => {
    const { store } = stored([{}, {}, {}]);
    const rule = { keep: 1, isActive: () => false };
    const shown = planPruning(store, rule);
    store.setBaseline(store.get('n0'));
    expect(idsOf(prune(store, rule, shown))).toEqual(['n1']);
  });
});
