// What the device itself saw, on loop devices that nothing else uses.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { bench, measured, saying, until } from '#test/support/cli';
import { namespaces, serveCluster } from '#test/support/cluster';
import { loopDevice, mount, partitionOf, root } from '#test/support/devices';
import { describeIf, describeNeeding, isolatedVdbench, onPath, ROOT } from '#test/support/needs';
import { busyBoxTools, mockSysfs } from '#test/support/system';

const OF_DEVICE = ['other-load', 'not-from-device', 'split-requests', 'page-cache'];
const codesOf = ({ verdicts }) =>
  verdicts.map(({ code }) => code).filter((c) => OF_DEVICE.includes(c));
const messageOf = ({ verdicts }, code) => verdicts.find((one) => one.code === code)?.message;

const rd = (name, settings = '') => `rd=${name},wd=w,iorate=500,elapsed=3,threads=2${settings}`;
const profile = (lun, workload = 'xfersize=16k', rds = [rd('r')]) =>
  [`sd=s,lun=${lun},openflags=o_direct`, `wd=w,sd=s,rdpct=100,${workload}`, ...rds].join('\n');

async function run(place, text, ...options) {
  place.write('p.vdb', text);
  const { answer, stderr } = await place.json('run', 'p.vdb', '--engine=fio', ...options);
  expect(answer.status, stderr).toBe('completed');
  return answer;
}

/** A loop device keeps its queue's settings when it is detached. */
function setQueue(name, file, value) {
  const path = `/sys/block/${name}/queue/${file}`;
  const before = readFileSync(path, 'utf8');
  writeFileSync(path, String(value));
  onTestFinished(() => writeFileSync(path, before));
}

function expectAgreement({ devices, machines }, name, kib = 16) {
  const device = devices.find((one) => one.name === name);
  expect(device.requestKiB).toBeCloseTo(kib, 0);
  expect(device.iops / machines[0].askedIops).toBeGreaterThan(0.75);
  expect(device.iops / machines[0].askedIops).toBeLessThan(1.25);
}

function ext4(place) {
  const { device, name } = loopDevice(place, 'fs', 64);
  execaSync('mkfs.ext4', ['-q', '-b4096', '-E', 'lazy_itable_init=0,lazy_journal_init=0', device]);
  mount(['-o', 'noatime', device], place.path('mnt'));
  return name;
}

const needs = {
  isThere: root.isThere && ['fio', 'busybox'].every(onPath),
  what: 'root, loop devices, fio and BusyBox',
  install: 'sudo apt-get install fio busybox',
};

describeNeeding(needs, 'The counters of a device', () => {
  it('agree with a quiet run, and then show split requests and the setting behind them', async () => {
    const place = bench();
    const { device, name } = loopDevice(place, 'disk');
    const text = profile(device, 'xfersize=16k', [
      rd('r'),
      rd('large', ',forxfersize=1m').replace('500', '50'),
    ]);
    const whole = await run(place, text);
    const [point] = measured(whole);
    expectAgreement(point, name);
    expect(point.intervals.at(-1).deviceIops).toBeGreaterThan(0);
    expect(measured(whole).map(codesOf)).toEqual([[], []]);
    expect(whole.environment.devices[0]).toMatchObject({
      disk: name,
      rotational: expect.any(Boolean),
    });

    setQueue(name, 'max_sectors_kb', 4);
    const split = await run(place, text, '--rd=r');
    expect(codesOf(split.points[0])).toEqual(['split-requests']);
    expect(messageOf(split.points[0], 'split-requests')).toMatch(/16 KiB .* of 4 KiB, .* is 4\./);
    const { answer } = await place.json('compare', whole.id, split.id);
    expect(answer.differences).toEqual([
      expect.stringMatching(/max_sectors_kb\): \d+ KiB → 4 KiB/),
    ]);
  });

  it('show another reader of the disk that holds a partition, to a client that comes after the end', async () => {
    const place = bench();
    const { device, name } = loopDevice(place, 'disk');
    place.write('p.vdb', profile(partitionOf(device)));
    const job = [
      '--name=other',
      `--filename=${device}`,
      '--readonly',
      '--rw=randread',
      '--direct=1',
    ];
    const other = execa(
      'fio',
      [...job, '--thread', '--bs=64k', '--rate_iops=500', '--time_based', '--runtime=120'],
      { reject: false },
    );
    onTestFinished(async () => {
      other.kill('SIGKILL');
      await other;
    });
    const client = place.start(['run', 'p.vdb', '--engine=builtin']);
    await saying(client, /warming up/);
    client.kill('SIGKILL');
    const runs = place.env.BENCHLENS_RUN_DIR;
    await until('the end', () =>
      readdirSync(runs).some((id) => existsSync(join(runs, id, 'status'))),
    );
    const { answer } = await place.json('results');
    const [point] = answer[0].points;
    expect(codesOf(point)).toEqual(['other-load']);
    expect(messageOf(point, 'other-load')).toMatch(new RegExp(`${name} did .* IOPS .* asked for`));
  });

  it('tell a hole and the page cache from ordinary work on a file system', async () => {
    const place = bench();
    const name = ext4(place);
    place.write('mnt/hole.dat', '');
    truncateSync(place.path('mnt/hole.dat'), 8 * 1024 ** 2);
    place.write('mnt/cached.dat', randomBytes(1024 ** 2));
    const sds = {
      hole: 'hole.dat,openflags=o_direct',
      cached: 'cached.dat',
      direct: 'new.dat,size=8m,openflags=o_direct',
      synced: 'new.dat,size=8m,openflags=(o_direct,o_sync)',
    };
    const text = [
      ...Object.entries(sds).map(([sd, rest]) => `sd=${sd},lun=mnt/${rest}`),
      ...Object.keys(sds).map(
        (sd, at) => `wd=${sd},sd=${sd},xfersize=16k,rdpct=${at < 2 ? 100 : 50}`,
      ),
      ...Object.keys(sds).map((sd) => `rd=${sd},wd=${sd},iorate=300,elapsed=3,threads=2`),
    ];
    const record = await run(place, text.join('\n'), '--engine=builtin');
    expect(measured(record).map(codesOf)).toEqual([
      ['not-from-device'],
      ['not-from-device', 'page-cache'],
      [],
      [],
    ]);
    expect(measured(record).map(({ devices }) => devices[0].name)).toEqual(Array(4).fill(name));
    expect(record.environment.devices[0]).toMatchObject({
      mountType: 'ext4',
      mountOptions: expect.stringContaining('noatime'),
    });
  });

  it('are followed to the members of a stacked device, with BusyBox and a sensor', async () => {
    const place = bench();
    const { device, name } = loopDevice(place, 'disk');
    const sys = mockSysfs(place);
    sys.addDisk(name, { 'queue/scheduler': 'none [kyber]' }, device);
    sys.addDisk('sdzz', { 'device/hwmon/hwmon3/temp1_input': 41_000 });
    // The mock hides sysfs, so the counters of both come from a second mount of it.
    mount(['-t', 'sysfs', 'sysfs'], join(place.top, 'real'));
    const disks = join(place.top, 'sys', 'devices');
    mkdirSync(join(disks, name, 'slaves'));
    execaSync('ln', ['-s', '../../sdzz', join(disks, name, 'slaves')]);
    for (const disk of [name, 'sdzz'])
      execaSync('ln', [
        '-sf',
        join(place.top, 'real/block', name, 'stat'),
        join(disks, disk, 'stat'),
      ]);
    const command = [...sys.prefix, 'env', `PATH=${busyBoxTools(place, ['fio'])}`];
    const lab = { kind: 'exec', command, workDir: place.folder };
    place.write('benchlens.json', { targets: { lab }, defaultTarget: 'lab' });
    const { points, environment } = await run(place, profile(device));
    expect(points[0].devices).toMatchObject([{ name, members: ['sdzz'] }, { isMember: true }]);
    expectAgreement(points[0], name);
    expect(codesOf(points[0])).toEqual([]);
    const health = { temperatureC: 41 };
    expect(environment.devices[0]).toMatchObject({
      scheduler: 'kyber',
      members: [{ disk: 'sdzz', before: health, after: health }],
    });
  });

  it('give no warning for the journal of a file system run', async () => {
    const place = bench();
    const name = ext4(place);
    const text = `fsd=f,anchor=mnt,depth=1,width=2,files=40,size=64k,openflags=o_direct
fwd=w,fsd=f,operation=write,xfersize=16k,threads=2
rd=r,fwd=w,fwdrate=400,format=yes,elapsed=3`;
    const [point] = measured(await run(place, text, '--engine=builtin'));
    expect([point.devices[0].name, codesOf(point)]).toEqual([name, []]);
  });

  it('cover the whole of a job by Molpro', async () => {
    const molpro = join(ROOT, 'test', 'support', 'molproStandIn.mjs');
    const molproArgs = ['--replay', join(ROOT, 'test', 'data', 'molpro', 'steps.out')];
    const place = bench({
      'job.inp': '***,water\n!io_test scratch=mnt\nhf\n',
      'benchlens.json': { targets: { local: { kind: 'local', molpro, molproArgs } } },
    });
    const name = ext4(place);
    const { stdout, stderr } = await place.start(['run', 'job.inp', '--allow-commands']);
    expect(stdout, stderr).toContain(`Device ${name}: `);
  });

  it('are said to be missing on tmpfs', async () => {
    const place = bench();
    mount(['-t', 'tmpfs', 'tmpfs'], place.path('mnt'));
    place.write('p.vdb', `sd=s,lun=mnt/a.dat,size=1m\nwd=w,sd=s\n${rd('r')}`);
    const { stdout } = await place.start(['run', 'p.vdb', '--smoke']);
    expect(stdout).toContain(
      'not checked, because no block device was found under mnt/a.dat, which is on tmpfs.',
    );
  });
});

const BLKIO = '/sys/fs/cgroup/blkio';
const blkio = { isThere: needs.isThere && existsSync(`${BLKIO}/tasks`), what: 'cgroup v1' };

describeIf(blkio, 'The I/O limits of a cgroup', () => {
  it('are recorded', async () => {
    const place = bench();
    const { device, name } = loopDevice(place, 'disk');
    const group = `${BLKIO}/benchlens-${randomBytes(4).toString('hex')}`;
    mkdirSync(group);
    onTestFinished(async () => {
      await until('an empty cgroup', () => readFileSync(`${group}/tasks`, 'utf8') === '');
      rmdirSync(group);
    });
    const number = readFileSync(`/sys/block/${name}/dev`, 'utf8').trim();
    writeFileSync(`${group}/blkio.throttle.read_iops_device`, `${number} 1250`);
    const command = ['sh', '-c', 'echo $$ >"$0/cgroup.procs" && exec "$@"', group];
    const lab = { kind: 'exec', command, workDir: place.folder };
    place.write('benchlens.json', { targets: { lab }, defaultTarget: 'lab' });
    const { environment } = await run(place, profile(device), '--smoke');
    expect(environment.devices[0].ioLimits).toEqual({ riops: 1250 });
  });
});

async function runOnTwoHosts(engine, settings) {
  const place = bench();
  await serveCluster(place, settings);
  const disks = ['one', 'two'].map((hd) => ({ hd, ...loopDevice(place, hd) }));
  const text = [
    ...disks.map(({ hd }) => `hd=${hd},system=node-${hd},user=root,shell=ssh`),
    ...disks.map(({ hd, device }) => `sd=s${hd},host=${hd},lun=${device},openflags=o_direct`),
    'wd=w,sd=*,rdpct=100,xfersize=16k',
    'rd=r,wd=w,iorate=600,elapsed=6,threads=2',
  ];
  const { points, environment } = await run(place, text.join('\n'), `--engine=${engine}`);
  expect(points[0].devices).toMatchObject(disks.map(({ name }) => ({ name, requestKiB: 16 })));
  expect(points[0].machines[0].ownReadMibPerSec).toBeGreaterThan(0);
  expect(codesOf(points[0])).toEqual([]);
  expect(environment.hosts.map(({ devices }) => devices[0].disk)).toEqual(
    disks.map(({ name }) => name),
  );
}

describeNeeding({ ...namespaces, isThere: namespaces.isThere && root.isThere }, 'Each host', () => {
  it('has its devices sampled', () => runOnTwoHosts('fio'));
});

describeIf(
  { ...isolatedVdbench, isThere: isolatedVdbench.isThere && needs.isThere },
  'Vdbench',
  () => {
    const vdbench = `${process.env.VDBENCH_HOME}/vdbench`;

    it('agrees with the counters', async () => {
      const place = bench({ 'benchlens.json': { targets: { local: { kind: 'local', vdbench } } } });
      const { device, name } = loopDevice(place, 'disk');
      const [point] = measured(await run(place, profile(device), '--engine=vdbench'));
      expectAgreement(point, name);
      expect(codesOf(point)).toEqual([]);
    });

    it('has the devices of each host sampled', () => runOnTwoHosts('vdbench', { vdbench }));
  },
);
