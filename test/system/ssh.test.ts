import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { bench, measured, saying, until } from '#test/support/cli';
import { describeNeeding } from '#test/support/needs';
import { profile, reasonIn } from '#test/support/profiles';
import { serveSsh, sshd } from '#test/support/sshd';

const RUN = ['run', 'p.vdb', '--engine=builtin', '--format=json'];

async function lab(text, changes = {}) {
  const place = bench({ 'p.vdb': text });
  const server = await serveSsh(place);
  const attach = (more) =>
    place.write('benchlens.json', {
      targets: { lab: { ...server.settings, ...more } },
      defaultTarget: 'lab',
    });
  attach(changes);
  return { ...place, ...server, attach };
}

describeNeeding(sshd, 'A target behind ssh', () => {
  it('runs a sweep in its workDir, whatever the paths hold', async () => {
    const place = await lab(profile({ sd: 'lun="ü b:c\'d.dat",size=4m', rd: 'forthreads=(1,2)' }));
    const workDir = join(place.top, `wörk 'a' "b" $(touch x) \`touch x\`:c\\d`);
    place.attach({ workDir });
    const { answer } = await place.json(...RUN);
    expect(answer).toMatchObject({ status: 'completed', target: 'lab' });
    expect(measured(answer).map(({ loops }) => loops.threads)).toEqual([1, 2]);
    expect(readdirSync(workDir)).toEqual(["ü b:c'd.dat"]);
    expect(existsSync(join(place.top, 'ssh', 'x'))).toBe(false);
    expect((await place.json('scratch', '--remove', '--yes')).exitCode).toBe(0);
    expect(readdirSync(workDir)).toEqual([]);
  });

  it('loses and doubles no interval when the connection is cut', async () => {
    const place = await lab(profile({ rd: 'elapsed=6' }));
    const command = place.start(RUN);
    await saying(command, /rd1 · warming up/);
    place.cut();
    await saying(command, /connection was lost[^]*cannot be reached/);
    place.mend();
    const [{ intervals, complete }] = measured(JSON.parse((await command).stdout));
    expect([complete, intervals.length]).toEqual([true, 6]);
    expect(new Set(intervals.map(({ latencyMs }) => latencyMs)).size).toBe(6);
  });

  it('goes on when its client is killed, and the next client finishes the record', async () => {
    const place = await lab(profile({ rd: 'elapsed=4' }));
    const command = place.start(RUN);
    await saying(command, /rd1 · warming up/);
    command.kill('SIGKILL');
    await until('the end of the run', () => place.processes().length === 0);
    const record = await until('the record', async () =>
      (await place.json('results')).answer.find(({ status }) => status !== 'running'),
    );
    expect([record.status, measured(record)[0].intervals.length]).toEqual(['completed', 4]);
    expect((await place.json('scratch')).answer).toMatchObject([{ target: 'lab', size: 4 << 20 }]);
  });

  it('is cancelled by another client, and no process is left', async () => {
    const place = await lab(profile({ rd: 'elapsed=600' }));
    const command = place.start(RUN);
    await saying(command, /rd1 · warming up/);
    expect(place.processes()).not.toEqual([]);
    expect((await place.json('cancel')).answer.status).toBe('cancelled');
    expect(place.processes()).toEqual([]);
    expect((await command).exitCode).toBe(130);
  });

  it('gives each failure its own message, with the remedy', async () => {
    const place = await lab(profile());
    const failure = async (changes) => {
      place.attach(changes);
      const { code, message } = reasonIn(await place.json(...RUN));
      return `${code}: ${message}`;
    };
    expect(await failure({ host: 'stranger' })).toMatch(/^refused-key: .*ssh-copy-id stranger/);
    expect(await failure({ host: 'unknown' })).toMatch(
      /^unknown-host-key: .*"ssh .*-F \S+ .*-- unknown true"/,
    );
    expect(await failure({ node: '/no/node' })).toMatch(/^missing-engine: .*needs Node.js/);
    expect(await failure({ workDir: '/dev/null/w' })).toMatch(/^work-dir: .*cannot be created/);
    expect(await failure({ workDir: '$SCRATCH/bench' })).toMatch(
      /^work-dir: .*contains a variable/,
    );
    place.cut();
    expect(await failure({})).toMatch(/^unreachable: lab cannot be reached. Check that/);
  });

  it("never becomes the user's master, and uses one that is there without ending it", async () => {
    const place = await lab(profile());
    const socket = join(place.top, 'master');
    appendFileSync(place.config, `ControlMaster auto\nControlPersist 60\nControlPath ${socket}\n`);
    expect((await place.json('doctor')).exitCode).toBe(0);
    expect(existsSync(socket)).toBe(false);

    const session = execa('ssh', ['-F', place.config, 'lab', 'echo in >&2; cat'], {
      reject: false,
    });
    onTestFinished(() => void session.kill());
    await saying(session, /in/);
    // This alias has a key that the server refuses, so only the master can serve it.
    place.attach({ host: 'stranger' });
    expect((await place.json('doctor')).exitCode).toBe(0);
    session.stdin.end('still here');
    expect(await session).toMatchObject({ exitCode: 0, stdout: 'still here' });
  });

  it('takes user@host:port, and an alias that is made for interactive use', async () => {
    const place = await lab(profile());
    const lines = [
      'RemoteCommand echo welcome',
      'RequestTTY force',
      `LocalForward 127.0.0.1:${place.port} 127.0.0.1:${place.port}`,
      'ExitOnForwardFailure yes',
    ];
    appendFileSync(place.config, `${lines.join('\n')}\n`);
    place.attach({ host: `${userInfo().username}@lab:${place.port}` });
    const { exitCode, stderr } = await place.json('doctor');
    expect(exitCode, stderr).toBe(0);
  });

  it('tells the doctor what it has', async () => {
    const place = await lab(profile());
    const { answer } = await place.json('doctor');
    expect(answer).toMatchObject({ target: 'lab', workDir: place.settings.workDir });
    expect(answer.programs.node.version).toMatch(/^\d+\.\d+/);
    expect(Math.min(answer.memory, answer.freeBytes, answer.cpus)).toBeGreaterThan(0);
  });
});
