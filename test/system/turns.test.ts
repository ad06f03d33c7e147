// `benchlens ab`, on drives whose order is known.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, saying } from '#test/support/cli';
import { allTests, describeIf, describeNeeding, fuse, linux } from '#test/support/needs';
import { queueDrive } from '#test/support/queueDrive';

const PROFILE = `sd=s,lun=$lun,size=1m,openflags=o_direct,threads=8
wd=w,sd=s,xfersize=4k,seekpct=100,rdpct=100
rd=reads,wd=w,iorate=max,interval=1,elapsed=2
`;
const AB = ['ab', 'p.vdb', '--engine=builtin', '--format=json'];
const SECRET = 'hunter2-Zq9';

const slow = (name, test) => it.runIf(allTests)(name, test, 400_000);
const sidesOn = (drives) =>
  Object.entries(drives).map(([name, { path }]) => `--side=${name}:lun=${path}`);

function readAll(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths
    .flatMap((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : []))
    .join();
}

describeNeeding(fuse, 'A comparison in turns', () => {
  it('ranks two drives, with a set-up before each turn, though its client is killed', async () => {
    const drives = { old: await queueDrive({ serviceMs: 40 }), new: await queueDrive() };
    const place = bench({ 'p.vdb': PROFILE });
    const setups = ['old', 'new'].map(
      (name) => `--side-setup=${name}:echo ${name} >>order; echo --password=${SECRET}`,
    );
    const args = [...AB, ...sidesOn(drives), ...setups, '--rounds=4'];
    const refused = await place.start(args);
    expect(refused.stderr).toMatch(/old, on local: echo old.*--allow-commands/s);
    expect(refused.stdout + refused.stderr).not.toContain(SECRET);

    const command = place.start([...args, '--allow-commands']);
    await saying(command, /Round 2 of 4, side \w+: reads/);
    command.kill('SIGKILL');
    const { answer, exitCode } = await place.json('attach');
    expect([exitCode, answer.rounds]).toEqual([0, 4]);
    expect(answer.conclusion).toMatch(/^Side new is better than side old: it has \d+% higher IOPS/);
    expect(readFileSync(place.path('order'), 'utf8').trim().split('\n')).toEqual(
      answer.order.flat(),
    );
    expect(answer.order.filter(([first]) => first === 'old')).toHaveLength(2);
    const [comparison] = answer.comparisons;
    expect(comparison).toMatchObject({
      a: answer.sides[0],
      b: answer.sides[1],
      isInterleaved: true,
    });
    expect(comparison.points[0].runs).toEqual({ a: 4, b: 4 });
    expect((await place.json('compare', 'old', 'new')).answer).toEqual(comparison);
    expect(readAll(place.path('.benchlens'))).not.toContain(SECRET);
  });

  slow('does not tell apart two equal drives that slow down', async () => {
    const drifting = { bytes: 2 ** 20, driftPctPerMinute: 30 };
    const [a, b] = [await queueDrive(drifting), await queueDrive(drifting)];
    const place = bench({ 'p.vdb': PROFILE });
    // A drive's drift begins with its first I/O.
    for (const { path } of [a, b]) readFileSync(path);
    const answer = JSON.parse(
      (await place.start([...AB, ...sidesOn({ a, b }), '--engine=fio'])).stdout,
    );
    expect(answer.ranking).toBeUndefined();
    expect(answer.conclusion).toMatch(
      /between side a and side b\. Any real difference|side a and side b is inconclusive/,
    );
  });

  slow('has no answer when cancelled, and ranks three sides once resumed', async () => {
    const drives = {
      mid: await queueDrive({ serviceMs: 20 }),
      fast: await queueDrive(),
      slow: await queueDrive({ serviceMs: 40 }),
    };
    const place = bench({ 'p.vdb': PROFILE });
    const command = place.start([...AB, ...sidesOn(drives)]);
    await saying(command, /Round 3 of 6, side \w+: reads/);
    await place.json('cancel');
    const stopped = JSON.parse((await command).stdout);
    expect(stopped.conclusion).toBe(
      'There is no answer yet, because the comparison has finished only 2 of its 6 rounds.',
    );

    const { answer } = await place.json('resume', stopped.sides[2].records[0]);
    expect(answer.conclusion).toMatch(/^Ranking, best first: 1\. fast; 2\. mid; 3\. slow\./);
    expect([answer.seed, answer.sides[0].records.length]).toEqual([stopped.seed, 2]);
    expect(answer.comparisons.map(({ a, b, paired }) => [a.name, b.name, paired.rounds])).toEqual([
      ['mid', 'fast', 6],
      ['mid', 'slow', 6],
      ['fast', 'slow', 6],
    ]);
  });
});

describeIf(linux, 'The sides of a comparison in turns', () => {
  it('stop at a set-up command that fails, and say why', async () => {
    const place = bench({ 'p.vdb': PROFILE });
    const setups = ['a', 'b'].map((name) => `--side-setup=${name}:echo no such knob >&2; exit 3`);
    const { stderr, exitCode } = await place.start([
      ...AB,
      '--var=lun=data.bin',
      ...setups,
      '--allow-commands',
    ]);
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(
      /set-up command of side [ab] ended with status 3 on local. It said: no such knob/,
    );
  });

  it.each([
    [['--side=a:lun=x'], /two or more sides/],
    [['--side=a', '--side=lun=x'], /Write --side as NAME:VAR=VALUE/],
    [['--side=a:lun=x', '--side-target=b:nowhere', '--var=lun=y'], /no target called nowhere/],
  ])('are refused as %j', async (sides, message) => {
    const { stderr, exitCode } = await bench({ 'p.vdb': PROFILE }).start([...AB, ...sides]);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it('must use their variables', async () => {
    const place = bench({ 'a.inp': '***,test\n!io_test scratch=.\niotest\n' });
    const { stderr, exitCode } = await place.start(['ab', 'a.inp', '--side=a:disk=x', '--side=b']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('a.inp does not use it')]);
  });

  slow('may be the scratch folders of an I/O test, on two targets', async () => {
    const place = bench({
      'a.inp': '***,test\nmemory,32,m\n!io_test scratch=$disk, length=8m, seeks=100\niotest\n',
      'benchlens.json': { targets: { other: { kind: 'local' } } },
      'one/keep': '',
      'two/keep': '',
    });
    await place.json('import', join(import.meta.dirname, '../data/molpro/steps.out'));
    const sides = ['--side=one:disk=one', '--side=two:disk=two', '--side-target=two:other'];
    const { answer } = await place.json('ab', 'a.inp', '--engine=builtin', '--rounds=2', ...sides);
    expect(answer.conclusion).toMatch(/ waited .* so a faster disk can save at most \d/);
    expect(answer.comparisons[0].points.map(({ name }) => name)).toEqual(['SW', 'SR', 'SL']);
    expect(answer.comparisons[0].differences.join()).toContain('other');
  });
});
