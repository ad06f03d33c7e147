import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sumBy } from '#common/lists';
import { bench, measured, until } from '#test/support/cli';
import { loopDevice, root } from '#test/support/devices';
import { describeIf, describeNeeding, program, ROOT } from '#test/support/needs';
import { serveSsh, sshd } from '#test/support/sshd';

const expectWithinTenth = (actual, wanted) =>
  expect(Math.abs(actual / wanted - 1)).toBeLessThan(0.1);

/** 280 reads of 8 KiB and 120 writes of 32 KiB each second, until it is stopped. */
async function startLoad({ device, name }) {
  const job = (title, rw, bs, iops) => `--name=${title} --rw=${rw} --bs=${bs} --rate_iops=${iops}`;
  const words = `--thread --direct=1 --time_based --runtime=60 --filename=${device} ${job('r', 'randread', '8k', 280)} ${job('w', 'randwrite', '32k', 120)}`;
  const fio = execa('fio', words.split(' '), { reject: false });
  const stop = async () => {
    fio.kill();
    await fio;
  };
  onTestFinished(stop);
  const writes = () => readFileSync(`/sys/class/block/${name}/stat`, 'utf8').trim().split(/ +/)[4];
  const before = Number(writes());
  await until('the load', () => Number(writes()) > before + 20);
  return stop;
}

describeIf(root, 'An observed device', () => {
  describeNeeding(program('fio'), 'with a load from fio', () => {
    it('is imitated within 10% by both engines', async () => {
      const place = bench();
      const loop = loopDevice(place, 'app');
      const stop = await startLoad(loop);
      const made = await place.json('new', '--observe', loop.device, '--seconds=3', '--size=64m');
      await stop();
      expect(made.answer).toMatchObject({ file: 'observed.vdb', observed: { device: loop.name } });
      expect((await place.json('check', 'observed.vdb')).answer[0].diagnostics).toEqual([]);

      // Evenly spaced I/Os keep chance out of so short a run.
      const brief = 'warmup=1,elapsed=2,distribution=deterministic';
      place.write('observed.vdb', made.answer.text.replace('warmup=5,elapsed=30', brief));
      for (const engine of ['builtin', 'fio']) {
        const { answer } = await place.json('run', 'observed.vdb', '--engine', engine);
        const [{ metrics, workloads, parameters }] = measured(answer);
        const kib = ({ mibPerSec, iops }) => (1024 * mibPerSec) / iops;
        expectWithinTenth(metrics.iops, 400);
        expectWithinTenth(metrics.readPct, 70);
        expectWithinTenth(kib(workloads.reads), 8);
        expectWithinTenth(kib(workloads.writes), 32);
        expect(sumBy(parameters.sds, ({ threads }) => threads)).toBe(2);
      }
    });
  });

  describeNeeding(sshd, 'behind ssh', () => {
    it('gets a clear message where it is idle or unknown', async () => {
      const place = bench();
      const { name } = loopDevice(place, 'idle');
      place.write('benchlens.json', { targets: { lab: (await serveSsh(place)).settings } });
      const observe = (device) =>
        place.json('new', '--observe', device, '--seconds=1', '--target=lab');
      const unknown = await observe("no'such $(touch x)");
      expect(unknown.answer.error).toContain(
        "lab has no block device 'no'such $(touch x)'. It has",
      );
      expect(unknown.exitCode).toBe(2);
      const idle = await observe(name);
      expect(idle.answer.error).toMatch(`${name} was idle, with 0 IOPS on the target lab`);
      expect([idle.exitCode, existsSync(place.path('observed.vdb'))]).toEqual([1, false]);
    });
  });
});

describe('benchlens new --iostat', () => {
  it('reads standard input in any encoding, and takes the busiest or the named device', async () => {
    const text = readFileSync(join(ROOT, 'test/data/recordings/iostat/12.6.1-german.txt'), 'utf8');
    const place = bench({ 'io.txt': text });
    const input = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    const { stderr } = await place.start(['new', '--iostat', '-'], { stdin: 'pipe', input });
    expect(stderr).toMatch(
      /loop0 is the busiest device. To choose another, add --device NAME. The others are loop1\./,
    );
    expect(readFileSync(place.path('observed.vdb'), 'utf8')).toContain('iorate=1000,');

    const named = (device) =>
      place.json('new', '--iostat=io.txt', `--device=${device}`, '--out=b.vdb');
    expect((await named('sda')).answer.error).toMatch(/It has loop0, loop1 and loop2/);
    expect((await named('/dev/loop1')).answer.text).toContain('iorate=100,');
  });
});
