import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { planOfText } from '#server';
import { importPath } from '#test/support/importing';
import { matchResults } from '#results/match';
import { Store } from '#results/store';
import { planFor } from '#test/support/engines';
import { bench } from '#test/support/cli';
import {
  edited,
  imported,
  isAttached,
  measured,
  recorded,
  RECORDINGS,
} from '#test/support/vdbenchImport';

const ONE_WD = 'sd=sd1,lun=c.dat,size=4m\nwd=wd1,sd=sd1';

function printsOf(text) {
  return planFor(text).runs.map(({ fingerprint }) => fingerprint);
}

async function printsIn(files) {
  const { points } = await imported(files);
  return points.filter(isAttached).map(({ fingerprint }) => fingerprint);
}

describe("an output folder's points have the fingerprints of a profile that does the same", () => {
  it('with an include, variables, an eof, -e, -i and -w, a sweep and a curve', async () => {
    const profile = `sd=a,lun=a.dat,size=4m
      sd=b,lun=b.dat,size=4m
      wd=w1,sd=a,xf=8k,rdpct=70,skew=80
      wd=w2,sd=b,xf=64k,seekpct=0,skew=20
      wd=w3,sd=a,xf=(4k,50,8k,50)
      wd=w4,sd=a,xf=8k,seekpct=eof,rdpct=50
      rd=default,elapsed=3,warmup=2
      rd=r1,wd=(w1,w2),iorate=500,forthreads=(1,2)
      rd=r2,wd=w3,iorate=curve,curve=50
      rd=r3,wd=w4,iorate=200`;
    expect(await printsIn(recorded('folders/overrides'))).toEqual(printsOf(profile));
  });

  it('with a format, loops over operations and a curve', async () => {
    const files = recorded('folders/file-system');
    const profile = files['parmfile.html'].replace(/^<title>.*/, '');
    expect(await printsIn(files)).toEqual(printsOf(profile));
  });

  it('with -r and with what + adds', async () => {
    const profile = `${ONE_WD},rdpct=50\nrd=r,wd=wd1,iorate=(100,50%),elapsed=2`;
    expect(await printsIn(recorded('folders/extras'))).toEqual(printsOf(profile));
  });

  it('with -l, whose rounds are repeats', async () => {
    const round = printsOf(`${ONE_WD.replace('4m', '16m')}\nrd=r,wd=wd1,iorate=(100,50%),el=2`);
    const points = measured(await imported(recorded('folders/loop')));
    expect(points.map(({ name, repeat, fingerprint }) => [name, repeat, fingerprint])).toEqual(
      [1, 2, 3].flatMap((repeat) => round.map((print) => ['second', repeat, print])),
    );
  });

  it('with -vr', async () => {
    const profile = `validate=read_after_write
      sd=s,lun=e.dat,size=512m
      wd=w,sd=s,xfersize=128k,rdpct=50
      rd=r,wd=w,iorate=max,elapsed=2`;
    expect(await printsIn(recorded('folders/validate'))).toEqual(printsOf(profile));
  });

  it('as far as an aborted run came', async () => {
    const result = await imported(recorded('folders/aborted'));
    expect(measured(result).map(isAttached)).toEqual([true, true]);
  });

  it('and the record keeps that profile, which names no other file', async () => {
    const { kept, variables } = await imported(recorded('folders/overrides'));
    expect(variables).toEqual({ size: '4m', xf: '8k' });
    expect(printsOf(kept['profile/raw.vdb'])).toEqual(
      await printsIn(recorded('folders/overrides')),
    );
  });
});

it('an open profile elsewhere shows the imported figures of what it has left unchanged', async () => {
  const store = new Store(bench().folder);
  await importPath(join(RECORDINGS, 'folders/two-hosts'), { store, plan: planOfText });
  const text = recorded('folders/two-hosts')['parmfile.html'].replace(/^<title>.*/, '');
  const plan = planFor(text.replace('iorate=100,elapsed=2', 'iorate=100,elapsed=4'));
  const results = matchResults(plan, store.list().records, {
    profile: 'new/p.vdb',
    target: undefined,
  });
  const shown = results.map(({ rd, measurements }) => [
    rd,
    measurements.map(({ point }) => point.metrics.iops),
  ]);
  expect(shown).toEqual([['both', [95, 47]]]);
});

describe('nothing attaches', () => {
  const files = recorded('folders/overrides');
  const hosts = recorded('folders/two-hosts');

  it.each([
    ['another name', files, 'rd=crv', 'rd=other', 'rd crv did not run as'],
    ['another rate', files, 'iorate=500', 'iorate=501', 'rd mix did not run as'],
    ['an endless rate', hosts, '(100,', `(${'9'.repeat(400)},`, 'rd both did not run as'],
    ['another loop', files, '(1,2)', '(1,4)', 'rd mix did not run as'],
    ['one more run', files, '(1,2)', '(1,2,4)', 'rd crv did not run as'],
    ['another curve', files, 'curve=(50)', 'curve=(60)', 'rd crv_(50%) did not run as'],
    ['another size', files, 'eof,xfersize=8k', 'eof,xfersize=4k', 'rd eof did not run as'],
    ['another time', hosts, 'elapsed=2', 'elapsed=4', 'rd skipped did not run as'],
    ['another warm-up', hosts, 'elapsed=2', 'elapsed=2,warmup=1', 'rd skipped did not run as'],
    [
      'a line that is not read whole',
      files,
      'skew=20',
      `skew=20,${'rdpct=100,'.repeat(500)}rdpct=0`,
      'too long',
    ],
    ['an error', files, 'skew=20', 'skw=20', 'cannot be run'],
    ['an include that is not shown', files, /\* Contents of include.*/, '', 'lacks a file'],
  ])('where parmfile.html has %s', async (_, folder, from, to, reason) => {
    const { points, warnings } = await imported(edited(folder, 'parmfile.html', from, to));
    expect(points.filter(isAttached)).toEqual([]);
    expect(warnings[0]).toContain(reason);
  });

  it('where the intervals were of another length', async () => {
    const folder = edited(
      recorded('folders/aborted'),
      'parmfile.html',
      '9,interval=1',
      '9,interval=3',
    );
    expect(await printsIn(folder)).toEqual([]);
  });

  it('where a flag did what no profile says', async () => {
    const { points, warnings } = await imported(edited(files, 'logfile.html', "'-oraw'", "'-m4'"));
    expect(points.filter(isAttached)).toEqual([]);
    expect(warnings[0]).toContain('-m4');
  });

  it('where the log with the variables and the times is gone', async () => {
    expect(await printsIn({ ...files, 'logfile.html': undefined })).toEqual([]);
  });
});

describe('a point without a plan', () => {
  const files = { ...recorded('folders/overrides'), 'parmfile.html': undefined };

  it('has all that the output tells of its run', async () => {
    const [, second, , curve] = measured(await imported(files));
    expect(second.parameters).toEqual({
      rd: { run: 'mix', iorate: 500, threads: 2, elapsed: 3, warmup: 2, interval: 1 },
      wds: [],
      sds: [],
    });
    // The rate follows from what the curve measured, and the size is the first of a list.
    expect(curve.parameters.rd).toMatchObject({ iorate: '50% of curve', firstXfersize: 4096 });
    expect(curve.parameters.rd).not.toHaveProperty('xfersize');
  });

  it('has the same loops and fingerprint from its flatfile alone', async () => {
    const sweep = recorded('5.04.05/sweep-threads-xfersize');
    const [whole, flat] = [await imported(sweep), await imported({ f: sweep['flatfile.html'] })];
    const told = ({ points }) => points.map((p) => [Object.entries(p.loops), p.fingerprint]);
    expect(told(flat)).toEqual(told(whole));
    expect(flat.points[1].loops).toEqual({ threads: 1, xfersize: 65536 });
  });

  it('is no repeat of a run that only looks the same in a flatfile', async () => {
    const result = await imported({ f: recorded('folders/file-system')['flatfile.html'] });
    const [write, setattr] = result.points.filter(({ name }) => name === 'ops');
    expect(write.fingerprint).not.toBe(setattr.fingerprint);
    expect(setattr.repeat).toBe(1);
  });
});
