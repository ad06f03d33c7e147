import { randomBytes } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { atTerminal, createAccount, findLeaks } from '#test/support/account';
import { bench, measured, saying, until } from '#test/support/cli';
import { HOSTS, namespaces, serveCluster } from '#test/support/cluster';
import { allTests, describeIf, describeNeeding, vdbench } from '#test/support/needs';
import { digestOf, reasonIn } from '#test/support/profiles';
import { MINE, pauseOf, twoPoints } from '#test/support/guard';

const MIB = 1024 ** 2;
const HDS = HOSTS.map((host) => `hd=${host},system=node-${host},user=root,shell=ssh`).join('\n');

async function cluster(settings) {
  const place = bench();
  return { ...place, ...(await serveCluster(place, { hostTimeout: 6, ...settings })) };
}

function onThreeHosts(engine, settings) {
  const RUN = ['run', 'p.vdb', '--format=json'];

  it("smoke-runs the gallery's template, also with unequal parts of one new file", async () => {
    const lab = await cluster(settings);
    await lab.json('new', 'multi-host', '--size=16m', `--place=${lab.shared}`, '--out=p.vdb');
    const text = readFileSync(lab.path('p.vdb'), 'utf8')
      .replace('host1.example', 'node-one,user=root')
      .replace('host2.example', 'node-two,user=root')
      .replace(/-2\.dat("?),size=8m/, '-1.dat$1,size=16m,offset=8m');
    lab.write('p.vdb', text);
    const { answer, stderr } = await lab.json('run', 'p.vdb', '--smoke');
    expect(answer.status, stderr).toBe('completed');
    expect(Object.keys(measured(answer).at(-1).hosts)).toEqual(['one', 'two']);
    expect(measured(answer).at(-1).ioInterface === 'threads').toBe(engine !== 'fio');
    expect(statSync(`${lab.shared}/multi-host-1.dat`).blocks * 512).toBeGreaterThanOrEqual(
      16 * MIB,
    );
  });

  it('runs as root on every host, with a password for sudo that the target never keeps', async () => {
    const place = bench();
    const account = createAccount(place);
    const lab = await serveCluster(place, { ...settings, sudo: true }, account);
    place.write(
      'p.vdb',
      `hd=one,system=node-one
hd=two,system=node-two
sd=own,lun=own.dat,size=4m,threads=2,openflags=o_direct
wd=w,sd=*,rdpct=70
rd=r,wd=w,iorate=200,elapsed=2`,
    );
    const terminal = atTerminal(place, ['run', 'p.vdb']);
    await terminal.answer(/sudo on lab:[^]*sudo: $/, account.sudoPassword);
    await terminal.answer(/via lab:[^]*empty to use the same as for lab\): $/, '');
    await terminal.answer(/via lab:[^]*empty to use the same as for \w+\): $/, '');
    await terminal.sees(/Run \S+: /);
    expect(findLeaks([account.sudoPassword], [place.top])).toEqual([]);
    const { exitCode, shown } = await terminal.ended;
    expect(exitCode, shown).toBe(0);
    const [record] = (await place.json('results')).answer;
    expect([record.engine, Object.keys(measured(record)[0].hosts)]).toEqual([
      engine,
      ['one', 'two'],
    ]);
    expect(['one', 'two'].map((host) => statSync(lab.fileOn(host, 'own.dat')).uid)).toEqual([0, 0]);
    expect(readdirSync(place.top).filter((name) => name.includes('-root.'))).toEqual([]);
    await until('the end of every part', () => place.processes().length === 0);
  });

  it.runIf(allTests)(
    'skips the rounds after a steady state, and judges reads apart',
    async () => {
      const lab = await cluster(settings);
      lab.write(
        'p.vdb',
        `${HDS}
sd=own,lun=own.dat,size=4m,threads=3,openflags=o_direct
wd=w,sd=*,rdpct=70
# benchlens-steady rounds=10
# benchlens-require read.p90<=1s, write.iops>=500
rd=rounds,wd=w,iorate=600,elapsed=2,distribution=deterministic
rd=after,wd=w,iorate=300,elapsed=2`,
      );
      const { answer, stderr } = await lab.json('run', 'p.vdb');
      expect(answer.status, stderr).toBe('completed');
      expect(answer.answers).toMatchObject([
        { reached: true },
        { status: 'pass' },
        { status: 'fail' },
      ]);
      expect(answer.points.filter(({ round }) => round).length).toBeLessThan(10);
      expect(measured(answer).map(({ hosts }) => Object.keys(hosts))).toEqual([HOSTS, HOSTS]);
    },
    170_000,
  );

  it.runIf(allTests)(
    'keeps the points before a host is cut off, leaves nothing running, and resumes',
    async () => {
      const lab = await cluster(settings);
      const profile = (seconds) => `${HDS}
sd=own,lun=own.dat,size=4m,threads=3,openflags=o_direct
sd=all,lun=${lab.shared}/all.dat,size=4m,threads=3,openflags=o_direct
wd=w,sd=*,rdpct=70
rd=first,wd=w,iorate=600,elapsed=2
rd=second,wd=w,iorate=300,elapsed=${seconds}`;
      lab.write('p.vdb', profile(600));
      const command = lab.start(RUN);
      const said = await saying(command, /second \(2 of 2\)/);
      expect(said).toMatch(/^three +node-three +reached +[+-]\d\.\d s .*fio 3/m);
      for (const host of HOSTS) {
        expect(lab.processesOn(host)).not.toEqual([]);
        // sshd is all that listens on the network.
        if (engine === 'fio')
          expect(lab.inside(host, 'ss', '-Hltun')).toMatch(/^[^\n]*:22 [^\n]*$/);
      }
      lab.cut('two');

      const record = JSON.parse((await command).stdout);
      expect(record).toMatchObject({
        status: 'failed',
        engine,
        problems: [
          { code: 'host-lost', message: expect.stringMatching(/hd=two/), span: { line: 2 } },
        ],
        environment: { hosts: HOSTS.map((name) => ({ name, host: `node-${name}` })) },
      });
      const [first, second] = measured(record);
      expect([first.complete, second.complete]).toEqual([true, false]);
      expect(second.verdicts[0]).toMatchObject({ code: 'host-lost' });
      const counts = HOSTS.map((host) => first.hosts[host].ios);
      expect(Math.min(...counts)).toBeGreaterThan(0);
      expect(Math.abs(counts[0] + counts[1] + counts[2] - first.metrics.ios)).toBeLessThan(3);
      expect(['lab', 'one', 'three'].flatMap(lab.processesOn)).toEqual([]);
      // Nothing can reach it, so it has to end by itself.
      await until('the end of the part on two', () => lab.processes().length === 0);

      const refused = await lab.json('resume', record.id);
      expect(reasonIn(refused)).toMatchObject({ code: 'unreachable', line: 2 });
      expect(refused.stderr).toMatch(
        /^two +node-two +UNREACHABLE\nthree .*\n +WRITE .*own.dat +4 MiB/m,
      );

      // No host's scratch data is asked about, not even that of the one that was cut off.
      lab.mend('two');
      lab.write('p.vdb', profile(2));
      const { answer: rest, stderr } = await lab.json('resume', record.id);
      expect(rest.status, stderr).toBe('completed');
      expect(rest.points.map(({ name, hosts }) => [name, Object.keys(hosts)])).toEqual([
        ['second', HOSTS],
      ]);
      const files = [
        ...HOSTS.map((host) => lab.fileOn(host, 'own.dat')),
        join(lab.shared, 'all.dat'),
      ];
      expect(files.map((file) => statSync(file).size)).toEqual(files.map(() => 4 * MIB));

      expect((await lab.json('scratch', '--target=lab', '--remove', '--yes')).exitCode).toBe(0);
      expect(files.filter(existsSync)).toEqual([]);
      const folders = HOSTS.flatMap((host) => readdirSync(lab.runsOn(host)));
      expect(folders.filter((name) => name.startsWith('host'))).toEqual([]);
    },
  );

  it("stops on all hosts when one's file is replaced during a pause", async () => {
    const lab = await cluster(settings);
    lab.write(
      'p.vdb',
      `${HDS}\n${twoPoints('lun=own.dat,size=4m,threads=3').replaceAll('seekpct=0,', '')}`,
    );
    const running = lab.json('run', 'p.vdb');
    await pauseOf(lab, { guardedIn: lab.runsOn('two') });
    writeFileSync(lab.fileOn('two', 'mine'), MINE);
    renameSync(lab.fileOn('two', 'mine'), lab.fileOn('two', 'own.dat'));

    const { answer } = await running;
    expect(answer.problems).toMatchObject([
      { code: 'replaced', message: expect.stringMatching(/own.dat on two has been replaced/) },
    ]);
    expect(measured(answer)).toMatchObject([{ name: 'one', complete: true }]);
    const removed = (await lab.json('scratch', '--remove', '--yes')).answer;
    expect(removed.map(({ host }) => host).toSorted()).toEqual(['one', 'three']);
    expect(readFileSync(lab.fileOn('two', 'own.dat')).equals(MINE)).toBe(true);
    expect(lab.processes()).toEqual([]);
  });

  it('takes consent host by host, waits for a busy one, outlives its client, and is cancelled everywhere', async () => {
    const lab = await cluster(settings);
    lab.write(
      'p.vdb',
      `hd=localhost\n${HDS}
sd=s,host=(localhost,two),lun=old.dat,host=one,lun=new.dat,size=2m
wd=w,sd=s,rdpct=0
rd=r,wd=w,iorate=300,elapsed=600`,
    );
    const [onTarget, onTwo, onOne] = ['lab', 'two', 'one'].map((host) =>
      lab.fileOn(host, 'old.dat'),
    );
    for (const file of [onTarget, onTwo, onOne]) writeFileSync(file, randomBytes(2 * MIB));
    const before = [onTarget, onTwo, onOne].map(digestOf);
    const path = join(lab.own, 'old.dat');

    const refused = await lab.json(...RUN, `--allow-write=${path}`, `--allow-write=one:${path}`);
    expect(reasonIn(refused).message).toMatch(
      /on two \(node-two\) via lab[^]*--allow-write two:\//,
    );
    expect([onTarget, onTwo, onOne].map(digestOf)).toEqual(before);

    const otherRun = execa('flock', [join(lab.runsOn('three'), 'lock'), 'cat']);
    const command = lab.start([...RUN, `--allow-write=${path}`, `--allow-write=two:${path}`]);
    await saying(command, /Another run is in progress on three/);
    otherRun.stdin.end();
    await saying(command, /^r · /m);
    command.kill('SIGKILL');
    await until('writes', () => digestOf(onTarget) !== before[0] && digestOf(onTwo) !== before[1]);
    const { answer } = await lab.json('cancel');
    expect(answer).toMatchObject({ status: 'cancelled', engine });
    expect(lab.processes()).toEqual([]);
    expect(digestOf(onOne)).toBe(before[2]);
    expect((await lab.json('scratch')).answer).toEqual([
      { target: 'lab', host: 'one', path: join(lab.own, 'new.dat'), size: 2 * MIB, removed: false },
    ]);
  });
}

describeNeeding(namespaces, 'A profile on three hosts', () => {
  describe('through fio', () => onThreeHosts('fio', { engine: 'fio' }));

  // Its master is in the cluster's own network, so it can listen there.
  describeIf(vdbench, 'through Vdbench', () => {
    const settings = { vdbench: join(process.env.VDBENCH_HOME ?? '', 'vdbench') };
    onThreeHosts('vdbench', settings);

    it('makes a tree on each host, and on no other', async () => {
      const lab = await cluster(settings);
      lab.write(
        'p.vdb',
        `create_anchors=yes\n${HDS}
fsd=f_$host,anchor=${lab.own}/$host,files=8,size=64k
fwd=w_$host,fsd=f_$host,host=$host,operation=write
rd=r,fwd=*,fwdrate=300,format=yes,elapsed=2`,
      );
      const { answer, stderr } = await lab.json('run', 'p.vdb');
      expect(answer.status, stderr).toBe('completed');
      expect(Object.keys(measured(answer)[0].hosts)).toEqual(HOSTS);
      expect(HOSTS.map((host) => readdirSync(lab.fileOn(host, '')))).toEqual(
        HOSTS.map((host) => [host]),
      );
      expect((await lab.json('scratch')).answer).toHaveLength(3);
    });
  });
});
