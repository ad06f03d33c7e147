import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execaSync } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { bench, measured, runOf, saying } from '#test/support/cli';
import { root } from '#test/support/devices';
import { describeIf, describeNeeding, linux, program } from '#test/support/needs';
import { profile, reasonIn } from '#test/support/profiles';
import { busyBoxTools } from '#test/support/system';

const RUN = ['run', 'p.vdb', '--engine=builtin', '--format=json'];

const parentOf = (pid) => Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`))[1]);

describeIf(linux, 'A run is not lost', () => {
  it('is interrupted when all its processes die, and resumes with the missing points', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'forthreads=(1,2,3)' }) });
    const command = place.start(RUN);
    await saying(command, /threads=2 \(2 of 3\)/);
    const [engine] = place.processes();
    for (const pid of [parentOf(engine), engine]) process.kill(pid, 'SIGKILL');
    const record = JSON.parse((await command).stdout);
    expect(record.status).toBe('interrupted');
    expect(measured(record).map(({ complete }) => complete)).toEqual([true, false]);

    // It takes no consent and waits for no lock.
    const both = await Promise.all([1, 2].map(() => place.json('resume', record.id)));
    const [{ answer }, second] = both.toSorted((a, b) => a.exitCode - b.exitCode);
    expect(reasonIn(second).code).toBe('already-resumed');
    expect(answer).toMatchObject({ status: 'completed', resumes: record.id });
    expect(answer.points.map(({ loops }) => loops.threads)).toEqual([2, 3]);
    expect(reasonIn(await place.json('resume', record.id)).code).toBe('nothing-to-run');
  });

  it('does not adopt an older file that was copied there after it was killed', async () => {
    const place = bench({
      'p.vdb': `sd=s,lun=data.bin,size=1m\nwd=w,sd=s,rdpct=0\nrd=rd1,wd=w,iorate=50,elapsed=60`,
    });
    const command = place.start(RUN);
    await saying(command, /rd1/);
    const [engine] = place.processes();
    for (const pid of [command.pid, parentOf(engine), engine]) process.kill(pid, 'SIGKILL');
    await setTimeout(3100);
    place.write('data.bin', Buffer.alloc(1024 ** 2, 1));
    utimesSync(place.path('data.bin'), 1e9, 1e9);
    await place.json('attach');
    expect((await place.json('scratch')).answer).toEqual([]);
  });

  it('is followed again after its terminal has closed', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'elapsed=5' }) });
    const command = place.start(RUN);
    await saying(command, /rd1/);
    command.kill('SIGHUP');
    expect((await command).stderr).toMatch(/benchlens attach/);
    const { answer } = await place.json('attach');
    expect([answer.status, measured(answer)[0].intervals.length]).toEqual(['completed', 5]);
  });

  it('can be given up where nothing knows of it, and resumed as the profile is by then', async () => {
    const text = profile({ rd: 'iorate=$rate,elapsed=600' });
    const place = bench({ 'p.vdb': text });
    const command = place.start([...RUN, '--var=rate=40']);
    const [, id] = /Run (\S+):/.exec(await saying(command, /rd1 · warming/));
    command.kill('SIGKILL');
    const elsewhere = { env: { BENCHLENS_STATE_DIR: join(place.top, 'other-state') } };
    expect((await place.start(['cancel', id, '--give-up'], elsewhere)).stdout).toMatch(
      /interrupted/,
    );
    await place.start(['cancel']);

    place.write('p.vdb', text.replace('$rate', '40').replace('600', '2'));
    expect((await place.json('resume', id)).answer.status).toBe('completed');
  });

  it('is cancelled although its supervisor and its engine are stopped', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'elapsed=600' }) });
    await saying(place.start(RUN), /rd1 · warming/);
    const [engine] = place.processes();
    for (const pid of [parentOf(engine), engine]) process.kill(pid, 'SIGSTOP');
    expect((await place.json('cancel')).answer.status).toBe('cancelled');
    expect(place.processes()).toEqual([]);
  });

  it('names its damaged state file, and can then be given up', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'elapsed=600' }) });
    const command = place.start(RUN);
    const [, id] = /Run (\S+):/.exec(await saying(command, /rd1/));
    command.kill('SIGKILL');
    const folder = join(place.env.BENCHLENS_STATE_DIR, 'active');
    const path = join(folder, readdirSync(folder)[0]);
    writeFileSync(path, readFileSync(path, 'utf8').replace('"job":', '"jab":'));
    expect((await place.start(['attach'])).stderr).toContain(`${path} is damaged`);
    expect((await place.json('cancel', id, '--give-up')).answer.status).toBe('interrupted');
    expect(readdirSync(folder)).toEqual([]);
  });

  it('has its target to itself, while later runs queue', async () => {
    const place = bench({ 'p.vdb': profile() });
    const commands = [1, 2, 3].map(() => place.start(RUN));
    let most = 0;
    const runsGoing = () => new Set(place.processes().flatMap((pid) => runOf(pid) ?? [])).size;
    const looking = setInterval(() => (most = Math.max(most, runsGoing())), 50);
    const ended = await Promise.all(commands);
    clearInterval(looking);
    expect(ended.map(({ stdout }) => JSON.parse(stdout).status)).toEqual(
      Array(3).fill('completed'),
    );
    expect(ended.some(({ stderr }) => stderr.includes('waits for its turn'))).toBe(true);
    expect(most).toBe(1);
  });

  it('waits on its target while its result cannot be kept, and then comes back whole', async () => {
    const place = bench({ 'p.vdb': profile() });
    const command = place.start(RUN);
    const [, id] = /Run (\S+):/.exec(await saying(command, /rd1/));
    for (const name of ['.benchlens', 'p.vdb']) rmSync(place.path(name), { recursive: true });
    place.write('.benchlens', 'a file in the way');
    expect((await command).stderr).toMatch(/cannot be saved in .* benchlens attach/);
    rmSync(place.path('.benchlens'));
    const { answer } = await place.json('attach', id);
    expect([answer.status, measured(answer)[0].intervals.length]).toEqual(['completed', 2]);
    const kept = (name) => readFileSync(place.path(`.benchlens/results/${id}/${name}`), 'utf8');
    expect(kept('engine.log')).toMatch(/^\{"type"[^\0]*"done"/);
    expect(kept('profile/p.vdb')).toBe(profile());
  });

  it('keeps its record when a late client finds its folder deleted', async () => {
    const place = bench({ 'p.vdb': profile() });
    const command = place.start(RUN);
    const [, id] = /Run (\S+):/.exec(await saying(command, /rd1/));
    const state = join(place.env.BENCHLENS_STATE_DIR, 'active');
    const name = readdirSync(state).find((one) => one.endsWith('.json'));
    const entry = readFileSync(join(state, name));
    const record = JSON.parse((await command).stdout);
    writeFileSync(join(state, name), entry);
    expect((await place.json('attach', id)).answer).toEqual(record);
    expect(record.status).toBe('completed');
  });

  it('holds up nobody when its client dies in the queue', async () => {
    const place = bench({ 'p.vdb': profile(), 'long.vdb': profile({ rd: 'elapsed=600' }) });
    await saying(place.start(['run', 'long.vdb', '--engine=builtin']), /rd1/);
    const doomed = place.start(RUN);
    expect(await saying(doomed, /waits for its turn/)).toContain(`(${place.path('long.vdb')})`);
    place.write('refused.vdb', profile({ sd: 'lun=p.vdb' }));
    const refused = await place.start(['run', 'refused.vdb', '--engine=builtin']);
    expect(refused.stderr).toMatch(/Nothing was run/);
    expect(refused.stderr).not.toMatch(/waits for its turn/);
    doomed.kill('SIGKILL');
    await place.start(['cancel']);
    expect((await place.json(...RUN)).answer.status).toBe('completed');
  });
});

describeIf(root, 'A run whose log fills its disk', () => {
  it('is resumed on its own scratch file without a question', async () => {
    const place = bench({ 'p.vdb': profile({ rd: 'forthreads=(1,2)' }) });
    const runs = place.env.BENCHLENS_RUN_DIR;
    mkdirSync(runs);
    execaSync('mount', ['-t', 'tmpfs', '-o', 'size=4m,mode=700', 'runs', runs]);
    onTestFinished(() => void execaSync('umount', ['--lazy', runs]));
    const command = place.start(RUN);
    await saying(command, /threads=1/);
    expect(() => writeFileSync(join(runs, 'filler'), Buffer.alloc(4 << 20))).toThrow(/ENOSPC/);
    const { id, problems } = JSON.parse((await command).stdout);
    expect(problems.map(({ code }) => code)).toContain('no-room-for-log');
    rmSync(join(runs, 'filler'));
    expect((await place.json('resume', id)).answer.status).toBe('completed');
  });
});

describeNeeding(program('busybox'), 'A target behind a command', () => {
  it("runs with nothing but BusyBox's tools, flock and Node.js", async () => {
    const place = bench({ 'p.vdb': profile() });
    const tools = busyBoxTools(place);
    const box = {
      kind: 'exec',
      command: ['env', `PATH=${tools}`],
      node: process.execPath,
      workDir: join(place.top, 'work'),
    };
    place.write('benchlens.json', { targets: { box } });
    for (const _ of ['creates its file', 'knows it again']) {
      const { answer } = await place.json(...RUN, '--target=box');
      expect(answer).toMatchObject({ status: 'completed', target: 'box' });
    }
  });

  it.each([
    [['benchlens-no-such-program'], /not found on this machine/],
    [['true'], /must forward standard input/],
  ])('explains the prefix %j', async (command, message) => {
    const targets = { box: { kind: 'exec', command } };
    const place = bench({ 'p.vdb': profile(), 'benchlens.json': { targets } });
    expect(reasonIn(await place.json(...RUN, '--target=box')).message).toMatch(message);
  });
});
