// Runs as batch jobs on a real Slurm cluster of one node.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { bench, saying, until } from '#test/support/cli';
import { allTests, describeNeeding, ROOT, vdbench } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';
import { slurm, startSlurm } from '#test/support/slurm';
import { serveSsh } from '#test/support/sshd';

const ioTest = (settings = 'length=8m, seeks=200') =>
  `***,test\n!io_test scratch=$TMPDIR, ${settings}\niotest\n`;
const profile = (lun, rest = 'elapsed=2') =>
  `sd=sd1,lun=${lun},size=8m,openflags=o_direct,threads=2\nwd=w,sd=sd1,rdpct=50,xfersize=4k\nrd=r,wd=w,iorate=200,interval=1,${rest}\n`;
const ENDLESS = 'elapsed=600';
const slow = it.runIf(allTests);

describeNeeding(slurm, 'A run on Slurm', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startSlurm();
    return cluster.stop;
  }, 120_000);

  /** `own` is a folder that only the node has, and `onNode` lists it. */
  function lab(files, settings = {}) {
    const place = bench(files);
    const name = place.top.split('-').at(-1);
    const [own, disk] = [join(cluster.scratch, name), join(cluster.nodeDisk, name)];
    const workDir = join(place.top, "sha'red %j é");
    mkdirSync(disk);
    place.env.PATH = `${cluster.bin}:${process.env.PATH}`;
    const setup = [`mkdir ${own}/$SLURM_JOB_ID`, `TMPDIR=${own}/$SLURM_JOB_ID`];
    const attach = (more = {}) => {
      const hpc = { kind: 'slurm', workDir, node: process.execPath, ...settings, ...more };
      place.write('benchlens.json', { targets: { hpc }, defaultTarget: 'hpc' });
    };
    attach('a.inp' in files ? { setup: settings.setup ?? setup } : {});
    onTestFinished(() => void cluster.call('scancel', '--user=root'));
    const list = (folder) => readdirSync(folder, { recursive: true }).map(String);
    return {
      ...place,
      own,
      disk,
      workDir,
      attach,
      onNode: () => list(disk),
      shared: () => list(workDir),
      /** Starts a run, and leaves it without a client once that has said something. */
      async leave(file, pattern) {
        const command = place.start(['run', file]);
        const said = await saying(command, pattern);
        command.kill('SIGKILL');
        await command;
        const job = cluster
          .call('squeue', '-h', '-t', 'all', '-S', '-i', '-o', '%i')
          .split('\n')[0];
        return { said, job, id: /Run (\S+):/.exec(said)[1] };
      },
    };
  }
  const stateOf = (job) => cluster.call('squeue', '-h', '-t', 'all', '-j', job, '-o', '%T');

  it('waits in the queue, measures its node without a client, and leaves nothing', async () => {
    const secret = 'export LICENCE_TOKEN=Xk39sdfLq0-77a';
    const place = lab({ 'a.inp': ioTest() }, { sbatchArgs: ['--hold'] });
    const { setup } = JSON.parse(readFileSync(place.path('benchlens.json'))).targets.hpc;
    place.attach({ setup: [...setup, secret] });
    const { job, id } = await place.leave('a.inp', /queued as Slurm job \d+: .*\(JobHeldUser\)/);
    expect(cluster.call('squeue', '-h', '-j', job, '-o', '%l %C')).toBe('11:00 2');
    cluster.call('scontrol', 'release', job);
    await until('the end of the job', () => stateOf(job) === 'COMPLETED');
    expect(place.onNode()).toEqual([job]);
    const kept = place.shared().map((name) => join(place.workDir, name));
    const texts = kept.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path));
    expect([...texts, ...cluster.calls()].join()).not.toContain('Xk39');

    const { answer } = await place.json('attach', id);
    expect(answer).toMatchObject({
      status: 'completed',
      engine: 'builtin',
      environment: {
        host: 'n1',
        job: { id: job, node: 'n1', partition: 'short', cpus: 2 },
        devices: [{ name: '$TMPDIR', path: `${place.own}/${job}` }],
      },
    });
    expect(answer.points.map(({ metrics }) => metrics.ios)).toEqual([16, 16, 200]);
    expect(place.shared()).toEqual([]);
  });

  it('takes fio for an I/O test on a node without Node.js, through a login node', async () => {
    const place = lab({ 'a.inp': ioTest() });
    const { settings } = await serveSsh(place, { searchPath: place.env.PATH });
    const { host, sshArgs } = settings;
    place.attach({ host, sshArgs, node: '/no/node', setup: [`export TMPDIR=${place.own}`] });
    const { stdout } = await place.start(['run', 'a.inp']);
    expect(stdout).toMatch(/completed, measured by fio [\d.]+ on node n1 of hpc/);
    expect(stdout).toContain(`in ${place.own} on n1`);
    const { stdout: doctor, exitCode } = await place.start(['doctor']);
    expect(doctor).toMatch(/which is not measured[^]*short \(default\) +16 +30 min/);
    expect([exitCode, place.onNode()]).toEqual([0, []]);
  });

  slow('logs in once with an ssh that cannot share its connection, as on Windows', async () => {
    const place = lab({ 'p.vdb': profile('new.dat') });
    const { settings } = await serveSsh(place, { searchPath: place.env.PATH });
    const sshArgs = [...settings.sshArgs, '-S', 'none', '-v', '-E', join(place.top, 'ssh.log')];
    // The home folder of a domain's account has such a name.
    place.attach({ host: settings.host, sshArgs, workDir: join(place.top, 'LAB\\ann %j') });
    const { answer } = await place.json('run', 'p.vdb');
    expect([answer.status, answer.problems]).toEqual(['completed', []]);
    expect(readFileSync(sshArgs.at(-1), 'utf8').match(/^Authenticated to/gm)).toHaveLength(1);
  });

  slow('runs Molpro with its tasks, in a scratch folder that it removes', async () => {
    const molpro = join(ROOT, 'test', 'support', 'molproStandIn.mjs');
    const molproArgs = ['--replay', join(ROOT, 'test/data/molpro/io-test.out'), '-n', '4'];
    const place = lab({ 'a.inp': ioTest() }, { molpro, molproArgs });
    const { answer } = await place.json('run', 'a.inp');
    const { job } = answer.environment;
    expect([answer.status, answer.engine, job.cpus]).toEqual(['completed', 'molpro', 4]);
    const seen = place.path(`.benchlens/results/${answer.id}/out/pass-1-job-1-work-seen.json`);
    const { parameters } = JSON.parse(readFileSync(seen));
    expect(parameters[parameters.indexOf('-d') + 1]).toContain(`${place.own}/${job.id}/benchlens-`);
    expect(place.onNode()).toEqual([job.id]);
  });

  it('shows live figures, and removes its new file after a cancel', async () => {
    const place = lab({});
    place.write('p.vdb', profile(`${place.own}/new`, ENDLESS));
    const command = place.start(['run', 'p.vdb', '--format=json']);
    await saying(command, /r · .*IOPS/);
    expect(place.onNode()).toEqual(['new']);
    command.kill('SIGINT');
    const record = JSON.parse((await command).stdout);
    expect(record).toMatchObject({ status: 'cancelled', engine: 'fio', problems: [] });
    expect([place.onNode(), place.shared(), place.processes()]).toEqual([[], [], []]);
  });

  it('is cancelled while it is queued', async () => {
    const place = lab({ 'a.inp': ioTest() }, { sbatchArgs: ['-p', 'closed'] });
    const { job, id } = await place.leave('a.inp', /queued as Slurm job/);
    const { answer } = await place.json('cancel', id);
    expect(answer).toMatchObject({ status: 'cancelled', environment: {}, points: [] });
    expect([stateOf(job), place.shared()]).toEqual(['CANCELLED', []]);
  });

  it('touches no file that only the node has', async () => {
    const place = lab({});
    writeFileSync(join(place.disk, 'mine'), 'my data');
    place.write('p.vdb', profile(`${place.own}/mine`));
    const { answer } = await place.json('run', 'p.vdb', `--allow-write=${place.own}/mine`);
    expect(answer).toMatchObject({
      status: 'failed',
      problems: [
        { code: 'no-consent', message: expect.stringMatching(/^On n1: .*exists already/) },
      ],
    });
    expect(readFileSync(join(place.disk, 'mine'), 'utf8')).toBe('my data');
  });

  it.each([
    [{ sbatchArgs: ['-p', 'none'] }, 'submission-refused', /invalid partition/],
    [{ setup: ['true', 'module load molpro'] }, 'setup-failed', /line 2 .* on n1.*not found/],
    ...(allTests
      ? [
          [{ setup: ['unset TMPDIR'] }, 'undefined-variable', /On n1: .*'TMPDIR'/],
          [{ setup: ['TMPDIR=/no/such'] }, 'missing-folder', /On n1: .*\/no\/such does not/],
          [
            { node: '/no/node', fio: '/no/fio' },
            'missing-engine',
            /fio is not installed on the node.*module load/,
          ],
        ]
      : []),
  ])('ends in a failed record with %j', async (settings, code, message) => {
    const place = lab({ 'a.inp': ioTest() }, settings);
    const { answer, exitCode } = await place.json('run', 'a.inp');
    expect(answer).toMatchObject({
      status: 'failed',
      problems: [{ code, message: expect.stringMatching(message) }],
    });
    expect([exitCode, place.shared()]).toEqual([1, []]);
  });

  it.each([
    [profile('/dev/no-such-device'), 'unsupported', /is a device/],
    [`hd=one,system=other\n${profile('f')}`, 'other-hosts', /one node/],
    [
      profile('f').replace('rd=r', '# benchlens-search p99<=2ms\nrd=r').replace('=200', '=max'),
      'unsupported',
      /A search/,
    ],
  ])('is refused before anything is submitted (%#)', async (text, code, message) => {
    const reason = reasonIn(await lab({ 'p.vdb': text }).json('run', 'p.vdb'));
    expect(reason).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  slow(
    'finds a job whose submission gave no answer, and takes no failed poll for its end',
    async () => {
      const place = lab({ 'a.inp': ioTest() }, { sbatchArgs: ['--hold'] });
      const script = (name, text) =>
        writeFileSync(join(place.top, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
      script(
        'sbatch',
        `${cluster.bin}/sbatch "$@" >/dev/null; echo 'Socket timed out on send/recv' >&2; exit 1`,
      );
      script('squeue', `echo 'Unable to contact slurm controller' >&2; exit 1`);
      place.env.PATH = `${place.top}:${place.env.PATH}`;
      const command = place.start(['run', 'a.inp', '--format=json']);
      await saying(command, /looking for the job/);
      const jobs = cluster.call('squeue', '-h', '-t', 'pending', '-o', '%i').split('\n');
      cluster.call('scontrol', 'release', jobs[0]);
      const { status, environment } = JSON.parse((await command).stdout);
      expect([status, jobs]).toEqual(['completed', [environment.job.id]]);
    },
  );

  slow('runs once when the connection is lost during its submission', async () => {
    const place = lab({ 'a.inp': ioTest() });
    const signal = join(place.top, 'submitting');
    const script = `#!/bin/sh\n[ "$1" = --version ] || { touch ${signal}; sleep 2; }\nexec ${cluster.bin}/sbatch "$@"\n`;
    writeFileSync(join(place.top, 'sbatch'), script, { mode: 0o755 });
    const ssh = await serveSsh(place, { searchPath: `${place.top}:${place.env.PATH}` });
    const { host, sshArgs } = ssh.settings;
    place.attach({ host, sshArgs, setup: [`TMPDIR=${place.own}`] });
    const command = place.start(['run', 'a.inp', '--format=json']);
    await until('the submission', () => existsSync(signal));
    ssh.cut();
    await saying(command, /connection was lost/);
    ssh.mend();
    const { id, status } = JSON.parse((await command).stdout);
    const submissions = cluster.calls().filter((call) => call.includes(id));
    expect([status, submissions.length]).toEqual(['completed', 1]);
  });

  slow('is cancelled while squeue fails', async () => {
    const place = lab({});
    writeFileSync(join(place.top, 'squeue'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    place.env.PATH = `${place.top}:${place.env.PATH}`;
    place.write('p.vdb', profile(`${place.own}/new`, ENDLESS));
    const { id } = await place.leave('p.vdb', /r · .*IOPS/);
    const { answer } = await place.json('cancel', id);
    expect([answer.status, place.onNode()]).toEqual(['cancelled', []]);
  });

  it('ends as interrupted at its time limit, and has removed its data', async () => {
    const place = lab({});
    place.write('p.vdb', profile(`${place.own}/new`, ENDLESS));
    const { job, id } = await place.leave('p.vdb', /r · .*IOPS/);
    // The warning that Slurm sends before the limit. Its own timer has steps of half a minute.
    cluster.call('scancel', '--batch', '--signal=USR1', job);
    const { answer } = await place.json('attach', id);
    expect(answer).toMatchObject({ status: 'interrupted', problems: [{ code: 'time-limit' }] });
    expect([answer.points.at(-1).complete, place.onNode()]).toEqual([false, []]);
  });

  slow(
    "ends at the user's own time limit, and resumes on the same node",
    async () => {
      const place = lab({}, { sbatchArgs: ['--time=1'] });
      const text = `${profile(`${place.own}/new`)}rd=long,wd=w,iorate=10,interval=1,${ENDLESS}\n`;
      place.write('p.vdb', text);
      const { answer } = await place.json('run', 'p.vdb');
      expect(answer).toMatchObject({ status: 'interrupted', problems: [{ code: 'time-limit' }] });
      expect(place.onNode()).toEqual([]);
      place.write('p.vdb', text.replace(ENDLESS, 'elapsed=2'));
      const resumed = await place.json('resume', answer.id);
      expect(resumed.answer).toMatchObject({ status: 'completed', resumes: answer.id });
      expect(cluster.calls().findLast((call) => call.startsWith('sbatch'))).toContain(
        '--nodelist=n1',
      );
    },
    180_000,
  );

  slow('writes a shared file only with consent, and only while it has its stamp', async () => {
    const place = lab({});
    const file = join(place.top, 'data');
    writeFileSync(file, Buffer.alloc(8 * 1024 ** 2, 1));
    place.write('p.vdb', profile(file));
    expect(reasonIn(await place.json('run', 'p.vdb')).code).toMatch(/consent/);
    place.attach({ setup: [`touch ${file}`] });
    const { answer } = await place.json('run', 'p.vdb', `--allow-write=${file}`);
    expect(answer.problems).toMatchObject([{ code: 'replaced' }]);
    expect(readFileSync(file).every((byte) => byte === 1)).toBe(true);
    place.attach();
    const allowed = await place.json('run', 'p.vdb', `--allow-write=${file}`);
    expect([allowed.answer.status, statSync(file).size]).toEqual(['completed', 8 * 1024 ** 2]);
  });

  slow('reads a shared file without a question, and keeps it', async () => {
    const place = lab({ data: Buffer.alloc(8 * 1024 ** 2, 1) });
    place.write('p.vdb', profile(place.path('data')).replace('rdpct=50', 'rdpct=100'));
    const { answer } = await place.json('run', 'p.vdb');
    expect([answer.status, statSync(place.path('data')).size]).toEqual([
      'completed',
      8 * 1024 ** 2,
    ]);
  });

  slow('removes its tree and its anchor', async () => {
    const place = lab({});
    place.write(
      'p.vdb',
      `fsd=f,anchor=${place.own}/tree,depth=1,width=2,files=5,size=16k\nfwd=w,fsd=f,operation=read,xfersize=4k,threads=1\nrd=r,fwd=w,fwdrate=50,format=yes,elapsed=2,interval=1\n`,
    );
    const { answer } = await place.json('run', 'p.vdb');
    expect([answer.status, answer.problems, place.onNode()]).toEqual(['completed', [], []]);
  });

  // The cluster's namespace has only loopback, so Vdbench listens on nothing else.
  it.runIf(vdbench.isThere)('runs Vdbench through a link, and removes its file', async () => {
    const place = lab({});
    symlinkSync(join(process.env.VDBENCH_HOME, 'vdbench'), join(place.top, 'vdbench'));
    place.attach({ workDir: join(place.top, 'shared'), setup: [`PATH=${place.top}:$PATH`] });
    place.write('p.vdb', profile(`${place.own}/new`, 'elapsed=3'));
    const { answer } = await place.json('run', 'p.vdb');
    expect(answer).toMatchObject({ status: 'completed', engine: 'vdbench', problems: [] });
    expect(place.onNode()).toEqual([]);
  });

  it('ends as interrupted when its node fails, and names the data that is left', async () => {
    const place = lab({});
    place.write('p.vdb', profile(`${place.own}/new`, ENDLESS));
    const { id } = await place.leave('p.vdb', /r · .*IOPS/);
    cluster.failNode();
    const { answer } = await place.json('attach', id);
    expect(answer).toMatchObject({ status: 'interrupted', problems: [{ code: 'node-failed' }] });
    expect(answer.warnings.at(-1)).toContain(`${place.own}/new on n1`);
  });
});
