import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { compareSides } from '#results/compare';
import { recordOf } from '#test/support/importing';
import { bench, until } from '#test/support/cli';
import { describeNeeding, program } from '#test/support/needs';

const JOBS = `[global]
filename=data
size=256k
[reads]
rw=randread
numjobs=2
[writes]
stonewall
rw=write
bs=8k
`;

async function fio(place, ...args) {
  return (await execa('fio', args, { cwd: place.folder, all: true, reject: false })).all;
}

const countsOf = ({ points }) =>
  points.map(({ name, metrics }) => [name, metrics.ios, metrics.bytes]);
const side = (record) => ({ name: 'run', records: [record] });

describeNeeding(program('fio'), "Real fio's JSON", () => {
  it('has a point for each group, which matches with and without group reporting', async () => {
    const place = bench({ 'a.fio': JOBS });
    const plus = await recordOf(await fio(place, '--output-format=json+', 'a.fio'));
    const text = await fio(place, '--output-format=json', '--group_reporting', 'a.fio');
    const grouped = await recordOf(text);
    expect(countsOf(plus)).toEqual([
      ['reads', 128, 512 * 1024],
      ['writes', 32, 256 * 1024],
    ]);
    expect(plus.points[0].histogram.reduce((sum, { count }) => sum + count, 0)).toBe(128);
    const { read } = JSON.parse(text).jobs[0];
    const { iops, latencyMs, latencyP99Ms } = grouped.points[0].metrics;
    expect(iops / read.iops).toBeCloseTo(1, 4);
    expect((latencyMs * 1e6) / read.lat_ns.mean).toBeCloseTo(1, 4);
    expect((latencyP99Ms * 1e6) / read.clat_ns.percentile['99.000000']).toBeCloseTo(1, 4);
    expect(compareSides(side(plus), side(grouped)).points).toHaveLength(2);
  });

  it('is one run with its status documents, among text and notes', async () => {
    const job = '--name=a --filename=data --size=256k --iodepth=2 --rate_iops=40'.split(' ');
    const text = await fio(bench(), ...job, '--status-interval=1', '--output-format=normal,json');
    expect(countsOf(await recordOf(text))).toEqual([['a', 64, 256 * 1024]]);
  });

  it('has failed with its job', async () => {
    const job = '--name=a --filename=none --size=4k --allow_file_create=0'.split(' ');
    const record = await recordOf(await fio(bench(), ...job, '--output-format=json'));
    expect([record.status, record.points]).toEqual(['failed', []]);
  });

  it("counts a server's jobs once", async () => {
    const place = bench({ 'a.fio': JOBS });
    const socket = `sock:${place.path('socket')}`;
    const server = execa('fio', [`--server=${socket}`], { cwd: place.folder, reject: false });
    onTestFinished(() => void server.kill('SIGKILL'));
    await until('the server', () => existsSync(place.path('socket')));
    const record = await recordOf(
      await fio(place, '--output-format=json', `--client=${socket}`, 'a.fio'),
    );
    expect(countsOf(record)).toEqual([
      ['reads', 128, 512 * 1024],
      ['writes', 32, 256 * 1024],
    ]);
  });
});
