import { chmodSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { bench, measured } from '#test/support/cli';
import { loopDevice, makeFileSystem, mount, root } from '#test/support/devices';
import { describeNeeding, fuse, program } from '#test/support/needs';
import { queueDrive } from '#test/support/queueDrive';

/** A container or a sysctl may forbid io_uring here too. */
const TRIAL = ['--name=t', '--ioengine=io_uring', '--filename=/dev/zero', '--size=4k', '--rw=read'];
const BEST = execaSync('fio', TRIAL, { reject: false }).failed ? 'libaio' : 'io_uring';

const profile = (lun, rd) => `sd=s,lun=${lun},size=8m,openflags=o_direct,threads=32
wd=w,sd=s,rdpct=70
rd=r,wd=w,iorate=max,elapsed=2,${rd}`;

async function run(lab, text, settings = {}) {
  lab.write('p.vdb', text);
  lab.write('benchlens.json', { targets: { local: { kind: 'local', ...settings } } });
  const { answer, stderr, exitCode } = await lab.json('run', 'p.vdb', '--engine=fio');
  expect(exitCode, stderr).toBe(0);
  return answer;
}

/** A fio whose kernel refuses these calls, as a container's filter does. */
function fioWithout(lab, calls) {
  const options = `-f -qq --seccomp-bpf -o /dev/null -e trace=${calls} -e inject=${calls}:error=EPERM`;
  lab.write('restricted', `#!/bin/sh\nexec strace ${options} fio "$@"\n`);
  chmodSync(lab.path('restricted'), 0o755);
  return { fio: lab.path('restricted') };
}

const interfacesOf = (record) => measured(record).map(({ ioInterface }) => ioInterface);

describeNeeding(program('fio'), "fio's I/O interface", () => {
  it('keeps exactly the threads of the profile in flight, also a number that io_uring would round up', async () => {
    const lab = bench();
    const record = await run(lab, profile('data', 'forthreads=(5,32)'));
    const [five, deep] = measured(record);
    expect([five.ioInterface, deep.ioInterface]).toEqual([
      expect.not.stringMatching('threads'),
      BEST,
    ]);
    const inFlight = ({ reported }) => (reported.iops * reported.latencyMs) / 1000;
    expect(inFlight(five)).toBeLessThan(5.05);
    expect(inFlight(deep)).toSatisfy((depth) => depth > 16 && depth < 32.3);
    expect(deep.metrics.readPct).toBeCloseTo(70, -1);
    const job = readFileSync(lab.path(`.benchlens/results/${record.id}/out/point-2.fio`), 'utf8');
    expect(job).toContain(`ioengine=${BEST}`);
  });

  describeNeeding(program('strace'), 'on a kernel that forbids calls', () => {
    it.for([
      ['io_uring_setup', 'libaio'],
      ['io_uring_setup,io_setup', 'threads'],
    ])('does without %s by %s', async ([calls, expected]) => {
      const lab = bench();
      const record = await run(lab, profile('data', 'threads=4'), fioWithout(lab, calls));
      expect(interfacesOf(record)).toEqual([expected]);
    });
  });

  describeNeeding(root, 'on a file system that serves a queue one I/O at a time', () => {
    it('uses threads', async () => {
      const lab = bench();
      const { device } = loopDevice(lab, 'disk', 32);
      makeFileSystem(device);
      // With this option, ext4 serves direct I/O from its cache, within the call.
      mount(['-o', 'data=journal', device], lab.path('mounted'));
      expect(interfacesOf(await run(lab, profile('mounted/data', 'threads=8')))).toEqual([
        'threads',
      ]);
    });
  });
});

describeNeeding(fuse, 'On a slow drive with a deep queue', () => {
  it.for(['builtin', 'fio'])('%s reports no more than the drive can do', async (engine) => {
    const drive = await queueDrive({ servers: 4, serviceMs: 40 });
    const text = `sd=s,lun=${drive.path},size=8m,openflags=o_direct,threads=16
wd=w,sd=s
rd=r,wd=w,iorate=max,elapsed=3`;
    const { answer } = await bench({ 'p.vdb': text }).json('run', 'p.vdb', `--engine=${engine}`);
    const share = measured(answer)[0].metrics.iops / drive.maxIops;
    // One I/O at a time would give a quarter. Those in flight at the end, without their time, 1.08.
    expect(share).toSatisfy((part) => part > 0.5 && part < 1.04);
  });
});
