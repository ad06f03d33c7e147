import { describe, expect, it } from 'vitest';
import { buildReport } from '#report/model';
import { rdHover } from '#report/markdown/hover';
import { runOutline } from '#report/runEntry';
import { rdInline } from '#report/text/inline';
import { recordText } from '#report/text/record';
import { matchResults } from '#results/match';
import { hideInRecord } from '#results/store/secrets';
import { Secrets } from '#common/secrets';
import { vdbenchEngine } from '#run/engines/vdbench';
import { replay, setupFor } from '#test/support/engines';
import { imported, recorded } from '#test/support/vdbenchImport';

const BLANK = {
  engine: 'vdbench',
  engineVersion: '5.04.07',
  target: 'local',
  profile: 'p.vdb',
  startedAt: '2026-01-02T00:00:00.000Z',
  environment: {},
  variables: {},
  request: {},
  warnings: [],
  approximations: [],
};

/** BenchLens gives Vdbench a link in place of each lun, and its script prints the exit status. */
function live(name, edit = (log) => log) {
  const { 'profile.vdb': profile, 'log.txt': log } = recorded(`5.04.07/${name}`);
  const setup = setupFor(profile.replace(/data\d/g, 'data').replace(/,startcmd.*/, ''));
  const linked = edit(log).replace(/\/bench\/data\d/g, '/runs/1/lun1');
  const { points, problems } = replay(vdbenchEngine, setup, linked);
  const status = problems.length > 0 ? 'failed' : 'completed';
  return { plan: setup.job.plan, record: { ...BLANK, id: name, status, points, problems } };
}

async function fromLog(name) {
  const { 'profile.vdb': profile, 'log.txt': log } = recorded(`5.04.07/${name}`);
  const files = { log, 'parmfile.html': `<pre>\n${profile}\n* Vdbench` };
  const renamed = Object.entries(files).map(([file, text]) => [
    file,
    text.replace(/data\d/g, 'data'),
  ]);
  const run = await imported(Object.fromEntries(renamed));
  const record = { ...BLANK, ...run, id: name, imported: { from: 'log' } };
  return { plan: setupFor(profile.replace(/data\d/g, 'data')).job.plan, record };
}

/** `records` come newest first. */
function views(plan, ...records) {
  const context = { profile: 'p.vdb', target: undefined };
  const check = matchResults(plan, records, context).find(({ rd }) => rd === 'check');
  const sides = [{ name: 'a', records: [records[0]] }];
  return {
    text: recordText(records[0]),
    inline: rdInline(check),
    hover: rdHover(check, 0).replaceAll('\\', '').split('\n\n'),
    conclusion: buildReport({ sides, profiles: [] }).view.conclusion,
    outline: runOutline(records[0]),
  };
}

describe.each([
  ['a live run', live],
  ['an import', fromLog],
])('data validation in %s', (_, read) => {
  it.each([
    ['validate-corruption', '/bench/data at byte offset 520,192, and in 2 more blocks'],
    ['validate-abort', '/bench/data at byte offset 528,384, and in 2 more blocks'],
    ['validate-corrupt-file', '/bench/tree/vdb.1_1.dir/vdb_f0001.file at byte offset 12,288'],
  ])('leads with the corruption of %s', async (name, place) => {
    const { plan, record } = await read(name);
    const headline = `Data corruption in ${place}`;
    const { text, inline, hover, conclusion, outline } = views(plan, record);
    expect(record.problems).toMatchObject([
      { code: 'corruption', message: expect.stringContaining(headline) },
    ]);
    expect(text.split('\n')[0]).toBe(`${headline}.`);
    expect([inline.text.split(' · ')[0], inline.state]).toEqual([`⚠ ${headline}`, 'warning']);
    expect(hover[1]).toBe(`⚠ **${headline}.**`);
    expect(conclusion).toMatchObject({ text: `${headline}.`, tone: 'worse', tiles: [] });
    expect(outline).toMatch(/^data corruption/);
    expect(inline.text + outline).not.toMatch(/IOPS|validated/);
  });

  it('says how many blocks a clean run validated', async () => {
    const { plan, record } = await read('validate-clean');
    const counts = record.points.map(({ validation }) => validation.validatedBlocks);
    expect(counts).toEqual([0, 16_384, 16_384]);
    const { text, inline, hover, conclusion } = views(plan, record);
    const inAll = 'No corruption was found: 32,768 blocks validated.';
    expect([text.split('\n')[0], conclusion.remarks[0]]).toEqual([inAll, inAll]);
    expect(inline.text).toMatch(/IOPS.* · 16,384 blocks validated/);
    expect(hover).toContain('No corruption was found: 16,384 blocks validated.');
  });
});

describe('data validation', () => {
  it('shows a corruption before an older clean run, and a newer clean run before it', () => {
    const { plan, record: clean } = live('validate-clean');
    const { record: corrupt } = live('validate-abort');
    const later = (record) => ({ ...record, startedAt: '2026-01-03T00:00:00.000Z' });
    expect(views(plan, later(corrupt), clean).inline.text).toMatch(/^⚠ Data corruption/);
    expect(views(plan, later(clean), corrupt).inline.text).toMatch(/blocks validated/);
  });

  it('shows the corruption of one repeat, though another was clean', () => {
    const { plan, record } = live('validate-corruption');
    const points = [...live('validate-clean').record.points.slice(0, 2), ...record.points];
    expect(views(plan, { ...record, points }).inline.text).toMatch(/^⚠ Data corruption/);
  });

  it("adds up the workers' counts in any locale, and names the host of a corruption", () => {
    const twoHosts = (log) =>
      log
        .replaceAll('localhost-0', 'hd2-0')
        .replace(/.*16,381.*\n/, (line) => line + line.replace('hd2', 'hd1').replace(',', '.'));
    expect(live('validate-corruption', twoHosts).record.points[1].validation).toEqual({
      validatedBlocks: 2 * 16_381,
      corruption: { path: '/bench/data', host: 'hd2', offset: 520_192, blocks: 3 },
    });
  });

  it('gives no all-clear where no block was compared', () => {
    const { record } = live('validate-clean', (log) => log.replace(/.*RD=check[^]*/, ''));
    expect(recordText(record)).toMatch(/^No block was validated/);
  });

  it('keeps a secret out of the path of a corruption', () => {
    const { record } = live('validate-corrupt-file');
    const hidden = hideInRecord(record, Secrets.find([], { password: 'vdb_f0001' }));
    expect(hidden.points.at(-1).validation.corruption.path).toMatch(/^\/bench\/tree\/(?!.*f0001)/);
  });
});
