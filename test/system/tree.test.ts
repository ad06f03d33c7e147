// File system profiles on the built-in engine. Most of these runs end when they are out of work.
import { existsSync, linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { bench, measured, saying } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';
import { filesIn, FORMATTED, treeProfile } from '#test/support/trees';

const FIRST = 'tree/vdb.1_1.dir/vdb_f0000.file';
const ONCE = 'fileselect=once';

const run = (place, ...more) => place.json('run', 'p.vdb', '--engine=builtin', ...more);
const runAnyway = (place, ...more) => run(place, '--allow-write=tree', ...more);
const all = (point) => point.intervals.reduce((sum, { ios }) => sum + ios, 0);
const countsOf = ({ operations }) =>
  Object.fromEntries(Object.entries(operations).map(([name, { ios }]) => [name, ios]));

async function completed(text) {
  const place = bench({ 'p.vdb': text });
  const { answer, stderr } = await run(place);
  expect(answer.status, stderr).toBe('completed');
  return { ...place, record: answer, points: measured(answer) };
}

describe('A file system run with the built-in engine', () => {
  it('builds the trees that Vdbench builds, with data of the ratio asked for', async () => {
    const small = FORMATTED.filter(({ fsd }) => !fsd.includes('11m'));
    const { path } = await completed(`compratio=4
      ${small.map(({ fsd }, index) => `fsd=f${index},anchor=${index}é's,${fsd}`).join('\n')}
      fwd=format,threads=1
      fwd=w,fsd=*
      rd=r,fwd=w,fwdrate=max,format=only`);
    const anchors = small.map((_, index) => path(`${index}é's`));
    expect(anchors.map(filesIn)).toEqual(small.map(({ files }) => files));
    const data = readFileSync(join(anchors[5], 'vdb.1_1.dir/vdb_f0000.file'));
    expect(data.length / deflateSync(data).length).toBeCloseTo(4, 0);
  });

  it('counts only what is asked for, from the run before, and never a last moment alone', async () => {
    const { points } = await completed(`
      fsd=default,depth=1,width=1,sizes=64k,files=101
      fsd=f,anchor=tree
      fsd=g,anchor=copy
      fwd=format,threads=1
      fwd=reader,fsd=f
      fwd=copier,fsd=f,operation=copy,target=g
      fwd=deleter,fsd=f,operation=delete
      rd=both,fwd=(reader,copier),fwdrate=100,elapsed=2,format=yes
      rd=twice,fwd=reader,fwdrate=200%,elapsed=2,format=restart
      rd=last,fwd=deleter,fwdrate=100,elapsed=9`);
    const [both, twice, last] = points;
    expect(both.metrics.ios).toBe(both.workloads.reader.ios + both.operations.copy.ios);
    expect(twice.metrics.iops / both.metrics.iops).toBeGreaterThan(1);
    expect(last.metrics.elapsedSec).toBeGreaterThanOrEqual(0.25);
  });

  it('does each operation, and reports it with those on its way', async () => {
    const { points, path } = await completed(`
      fsd=default,depth=2,width=2,files=5,sizes=10k
      fsd=f,anchor=tree
      fsd=g,anchor=copy
      fwd=format,threads=2
      fwd=default,fsd=f,threads=2,fileselect=(random,once)
      fwd=w
      fwd=copier,operation=copy,target=g
      fwd=mover,operation=move,target=g
      rd=default,fwdrate=max,elapsed=60
      rd=use,fwd=w,format=(yes,once),foroperations=(read,write,getattr,setattr,access,open,close)
      rd=copy,fwd=copier
      rd=move,fwd=mover
      rd=shape,fwd=w,foroperations=(create,delete,rmdir,mkdir)`);
    const opens = { open: 20, close: 20 };
    const copying = { read: 60, write: 60, open: 40, close: 40 };
    expect(points.map(countsOf)).toEqual([
      { read: 60, ...opens },
      { write: 60, ...opens },
      { getattr: 20 },
      { setattr: 20 },
      { access: 20 },
      opens,
      opens,
      { copy: 20, ...copying },
      { move: 20, delete: 40, ...copying },
      { create: 20, ...opens },
      { delete: 20 },
      { rmdir: 6 },
      { mkdir: 6 },
    ]);
    expect(points.map(({ metrics }) => metrics.ios)).toEqual([60, 60, ...Array(9).fill(20), 6, 6]);
    expect(points[0].metrics).toMatchObject({ bytes: 20 * 10240, readPct: 100 });
    expect(points[2].operations.getattr.latencyMs).toBeGreaterThan(0);
    expect(filesIn(path('tree'))).toEqual([]);
    expect(filesIn(path('copy')).map((line) => line.split(' ')[1])).toEqual(
      Array(20).fill('10240'),
    );
  });

  it('keeps to rates and shares, and lets workloads feed one another', async () => {
    const timed = (fwds, rd) =>
      completed(`fsd=f,anchor=tree,depth=2,width=2,files=5,sizes=8k
        fwd=format,threads=1
        fwd=default,fsd=f
        ${fwds.join('\n')}
        rd=r,fwd=*,elapsed=2,${rd}`).then(({ points }) => points);
    const skewed = ['fwd=a,skew=75,fileio=random,rdpct=50', 'fwd=b,operation=getattr'];
    const churn = ['mkdir', 'create', 'write', 'delete', 'rmdir'].map(
      (operation) => `fwd=${operation}s,operation=${operation},fileselect=random`,
    );
    const [[fixed], [top, half], [churned]] = await Promise.all([
      timed(skewed, 'format=yes,fwdrate=400'),
      timed(skewed, 'format=yes,fwdrate=curve,curve=1'),
      timed(churn, 'fwdrate=max'),
    ]);
    expect(all(fixed)).toBeCloseTo(800, -2.4);
    expect(fixed.workloads.a.readPct).toBeCloseTo(50, -1.5);
    expect(fixed.intervals[1].cpuPct).toBeGreaterThanOrEqual(0);
    const { a, b } = top.workloads;
    expect(Math.abs(a.ios - 3 * b.ios)).toBeLessThan(2000 + a.ios / 10);
    expect(top.storage.f.ios).toBe(a.ios + b.ios);
    expect(all(half) / 2).toBeLessThanOrEqual(top.metrics.iops / 100 + 100);
    expect(Object.values(churned.workloads).every(({ ios }) => ios > 0)).toBe(true);
  });

  it('says why there is nothing to do, and makes nothing for a run that only reads', async () => {
    const place = bench({ 'p.vdb': treeProfile({ rds: [''] }) });
    expect(reasonIn(await run(place))).toMatchObject({
      code: 'no-io',
      message: expect.stringMatching(/tree has no file that it can use. Add format=restart/),
    });
    expect(existsSync(place.path('tree'))).toBe(false);
  });
});

describeIf(linux, 'A tree of the built-in engine', () => {
  const REBUILD = treeProfile({ fwd: ONCE, rds: ['format=yes'] });

  it('is its own at the next run, is completed by restart, and goes with clean', async () => {
    const place = await completed(
      treeProfile({ fwd: ONCE, rds: ['format=yes,operations=setattr'] }),
    );
    const whole = filesIn(place.path('tree'));
    expect((await run(place)).exitCode).toBe(0);

    truncateSync(place.path(FIRST), 100);
    rmSync(place.path('tree/vdb.1_2.dir'), { recursive: true });
    place.write('tree/notes.txt', 'mine');
    place.write('p.vdb', treeProfile({ rds: ['format=(restart,only)', 'format=clean'] }));
    expect(reasonIn(await run(place)).code).toBe('needs-consent');
    const { answer } = await runAnyway(place, '--rd=r1');
    expect(countsOf(answer.points[0])).toMatchObject({ mkdir: 1, create: 3, write: 4 });
    expect(filesIn(place.path('tree'))).toEqual(['notes.txt 4', ...whole]);

    await runAnyway(place, '--rd=r2');
    expect(readdirSync(place.path('tree'))).toEqual(['notes.txt']);
  });

  it('stops at anything foreign before it deletes a thing, and follows no link', async () => {
    const cases = {
      'tree/vdb.1_2.dir/vdb_thesis.file': (place, name) => place.write(name, 'mine'),
      'tree/vdb.1_3.dir': (place, name) => symlinkSync(place.path('outside'), place.path(name)),
      'tree/vdb.1_2.dir/vdb_f0009.file': (place, name) =>
        symlinkSync(place.path('outside/vdb_f0000.file'), place.path(name)),
      'tree/vdb_control.file': (place, name) => place.write(name, 'mine'),
    };
    const checks = Object.entries(cases).map(async ([name, plant]) => {
      const files = { [FIRST]: 'old', 'tree/vdb.1_2.dir/vdb_f0003.file': 'old' };
      const place = bench({ 'p.vdb': REBUILD, 'outside/vdb_f0000.file': 'mine', ...files });
      plant(place, name);
      const before = filesIn(place.path('tree'));
      const { code, message, line } = reasonIn(await runAnyway(place));
      expect({ code, line }).toEqual({ code: 'foreign-file', line: 1 });
      expect(message).toContain(place.path(name));
      expect(filesIn(place.path('tree'))).toEqual(before);
      expect(readFileSync(place.path('outside/vdb_f0000.file'), 'utf8')).toBe('mine');
    });
    await Promise.all(checks);
  });

  it('writes through no second name, and uses no tree of another shape', async () => {
    const place = await completed(REBUILD);
    linkSync(place.path(FIRST), place.path('backup'));
    const kept = readFileSync(place.path('backup'));
    place.write('p.vdb', treeProfile({ fwd: `operation=write,${ONCE}`, rds: ['', 'forfiles=4'] }));
    expect(reasonIn(await runAnyway(place, '--rd=r1')).code).toBe('foreign-file');
    expect(readFileSync(place.path('backup'))).toEqual(kept);
    expect(reasonIn(await runAnyway(place, '--rd=r2')).message).toMatch(
      /has depth=1,width=2,files=3,sizes=8k, but fsd=f has depth=1,width=2,files=4/,
    );
  });

  it('is still its own after a cancelled run', async () => {
    const rds = ['format=yes,elapsed=600', 'format=clean'];
    const place = bench({ 'p.vdb': treeProfile({ fwd: 'operation=write', rds }) });
    await saying(place.start(['run', 'p.vdb', '--engine=builtin']), /r1 \(2 of/);
    expect((await place.json('cancel')).answer.status).toBe('cancelled');
    expect((await run(place, '--rd=r2')).exitCode).toBe(0);
    expect(readdirSync(place.path('tree'))).toEqual([]);
  });
});
