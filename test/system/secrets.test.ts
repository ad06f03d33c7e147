import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { bench, measured, saying } from '#test/support/cli';
import { describeIf, describeNeeding, program, ROOT, vdbench } from '#test/support/needs';
import { serveSsh, sshd } from '#test/support/sshd';
import { filesHolding } from '#test/support/secrets';

/** Every secret here has this in it. */
const SECRET = /Zebra/;

const isolated = {
  isThere:
    vdbench.isThere &&
    Object.values(networkInterfaces())
      .flat()
      .every(({ internal }) => internal),
  what: `${vdbench.what}, and a network namespace with only loopback`,
};

/** A bench that notes all that its commands print. */
async function benchOn(kind, files, target = {}, variables = {}) {
  const here = bench(files);
  const settings = kind === 'ssh' ? (await serveSsh(here)).settings : { kind };
  here.write('benchlens.json', {
    targets: { it: { ...settings, ...target } },
    defaultTarget: 'it',
    variables,
  });
  const commands = [];
  const start = (...args) => {
    commands.push(here.start(args));
    return commands.at(-1);
  };
  const json = async (...args) => JSON.parse((await start(...args, '--format=json')).stdout);
  const kept = ({ id }, name) =>
    readFileSync(here.path(`.benchlens/results/${id}/${name}`), 'utf8');
  const leaks = async (stateKinds = readdirSync(here.env.BENCHLENS_STATE_DIR)) => {
    await start('results');
    await start('report', '--out', '.benchlens/plain.html');
    await start('report', '--mask-hosts', '--out', '.benchlens/masked.html');
    expect(existsSync(here.path('.benchlens/masked.csv'))).toBe(true);
    const printed = (await Promise.all(commands)).flatMap(({ stdout, stderr }) =>
      `${stdout}\n${stderr}`.split('\n'),
    );
    const folders = stateKinds.map((name) => join(here.env.BENCHLENS_STATE_DIR, name));
    return [
      ...printed.filter((line) => SECRET.test(line)),
      ...[here.path('.benchlens'), ...folders].flatMap((folder) => filesHolding(folder, SECRET)),
    ];
  };
  return { ...here, work: settings.workDir ?? here.folder, start, json, kept, leaks };
}

function onEitherTarget(name, suite) {
  describe(`${name}, locally`, () => suite('local'));
  describeNeeding(sshd, `${name}, over ssh`, () => suite('ssh'));
}

/** These engines execute no commands, so a secret can reach them only in a path. */
function keepsOutOfPaths(engine, kind) {
  it('is in no file or message, and Resume needs it again', async () => {
    const here = await benchOn(kind, {
      'p.vdb': `* password: Zebra7comment\ninclude=sds\nwd=w,sd=s\nrd=r,wd=w,iorate=100,elapsed=2,forthreads=(1,2)\n`,
      sds: 'sd=s,lun=data.$token,size=1m curl -u me:Zebra7remark\n',
    });
    const given = ['--var', 'token=Zebra7given'];
    await here.start('plan', 'p.vdb', ...given);
    const plan = await here.json('plan', 'p.vdb', ...given);
    const command = here.start('run', 'p.vdb', `--engine=${engine}`, '--format=json', ...given);
    await saying(command, /2 of 2/);
    command.kill('SIGINT');
    const first = JSON.parse((await command).stdout);
    expect(existsSync(join(here.work, 'data.Zebra7given'))).toBe(true);

    const { diagnostics } = await here.json('resume', first.id);
    expect(diagnostics).toMatchObject([{ code: 'needs-secret', message: /--var token=VALUE/ }]);
    const rest = await here.json('resume', first.id, ...given);
    expect(rest).toMatchObject({ status: 'completed', variables: { token: '[left out]' } });
    expect(measured(rest).map((point) => point.fingerprint)).toEqual([plan.runs[1].fingerprint]);
    // The list of scratch data has the file's real name, by which it is removed.
    expect(await here.leaks(['active', 'logs', 'saved'])).toEqual([]);
  });
}

describe('A secret of a run with the built-in engine', () => keepsOutOfPaths('builtin', 'local'));
describeNeeding(program('fio'), 'A secret of a run with fio', () => {
  describeNeeding(sshd, 'over ssh', () => keepsOutOfPaths('fio', 'ssh'));
});

onEitherTarget('A secret in a Molpro input', (kind) => {
  it('is in no file or message, also where another client ends the run', async () => {
    const card = "system,'fetch --token Zebra7card'";
    const output = readFileSync(join(ROOT, 'test/data/molpro/steps.out'), 'utf8');
    const here = await benchOn(kind, { 'job.molpro': `${card}\nhf\n` });
    here.write('../replay.out', ` ${card}\n got Zebra7card\n${output}`);
    const { targets } = JSON.parse(readFileSync(here.path('benchlens.json'), 'utf8'));
    const molpro = join(ROOT, 'test/support/molproStandIn.mjs');
    const target = {
      ...targets.it,
      molpro,
      molproArgs: ['--replay', join(here.top, 'replay.out'), '--token', 'Zebra7argument'],
    };
    here.write('benchlens.json', { targets: { it: target }, defaultTarget: 'it' });

    expect((await here.start('run', 'job.molpro')).stderr).toContain('--token [left out]');
    const command = here.start('run', 'job.molpro', '--allow-commands');
    await saying(command, /^Run \d/m);
    command.kill('SIGKILL');
    expect(filesHolding(here.path('.benchlens'), SECRET)).toEqual([]);
    const active = join(here.env.BENCHLENS_STATE_DIR, 'active');
    expect(readdirSync(active).map((name) => statSync(join(active, name)).mode & 0o777)).toEqual([
      0o600,
    ]);

    const record = await here.json('attach');
    expect(record.status).toBe('completed');
    expect(here.kept(record, 'engine.log')).toContain(` got [left out]\n${output}`);
    expect(await here.leaks()).toEqual([]);
  });
});

describeIf(isolated, 'With real Vdbench', () => {
  const target = { vdbench: join(process.env.VDBENCH_HOME ?? '', 'vdbench') };
  const RUN = ['run', 'p.vdb', '--engine=vdbench', '--allow-commands'];

  onEitherTarget('a secret in a command', (kind) => {
    it('reaches the command, and no file or message', async () => {
      const text = `sd=s,lun=data,size=1m,openflags=o_direct
wd=w,sd=s,xfersize=4k
rd=r,wd=w,iorate=100,elapsed=4,startcmd=("echo $password $api_key $pwd | tee got",cons),
endcmd=("echo --token Zebra7-literal",cons)`;
      const here = await benchOn(kind, { 'p.vdb': text }, target, { api_key: 'Zebra7config' });
      const given = ['--var', 'password=Zebra7-a,b=c', '--var', 'pwd=4096'];
      await here.start('run', 'p.vdb', ...given);
      const command = here.start(...RUN, ...given);
      await saying(command, /r · .*IOPS/);
      command.kill('SIGKILL');
      const record = await here.json('attach');
      expect(readFileSync(join(here.work, 'got'), 'utf8')).toBe('Zebra7-a,b=c Zebra7config 4096\n');
      const [{ intervals, metrics, fingerprint }] = measured(record);
      expect([intervals.length, metrics.bytes / metrics.ios]).toEqual([4, 4096]);
      expect(fingerprint).toBe((await here.json('plan', 'p.vdb', ...given)).runs[0].fingerprint);
      expect(here.kept(record, 'engine.log')).toContain('Cmd: [left out] [left out] [left out]');
      expect(here.kept(record, 'engine.log')).toMatch(/avg_2-4 .* 4096 /);
      expect(await here.leaks()).toEqual([]);
    });
  });

  it("an object store's password and token reach the store, and no file or message", async () => {
    const keys = [];
    // Node's HTTP server refuses Vdbench's method, LIST.
    const store = createServer((socket) =>
      socket.once('data', (request) => {
        keys.push(/X-Auth-(?:Key|Token): ?(\w+)/.exec(String(request))?.[1]);
        const headers = [`X-Storage-Url: ${url}/store`, 'X-Auth-Token: Zebra7token'];
        socket.end(['HTTP/1.1 200 OK', ...headers, 'Content-Length: 0', '', ''].join('\r\n'));
      }),
    );
    await once(store.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void store.close());
    const url = `http://127.0.0.1:${store.address().port}`;
    const text = `fsd=f,anchor=tree,depth=1,width=1,files=2,size=4k,cloud=(${url},me,Zebra7cloud)
fwd=w,fsd=f,operation=write,threads=1
rd=r,fwd=w,fwdrate=5,format=yes,elapsed=2`;
    const here = await benchOn('local', { 'p.vdb': text }, target);
    await here.start(...RUN);
    expect(new Set(keys)).toEqual(new Set(['Zebra7cloud', 'Zebra7token']));
    expect(await here.leaks()).toEqual([]);
  });
});
