// What the built-in engine writes, as a compressor and a hash see it.
import { createHash } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { profileOf, threadsOf } from '#test/support/builtinEngine';
import { MIB } from '#test/support/engines';

/** The sds of 4 MiB, one after another, once the threads have taken so many turns. */
function written(text, turns) {
  const threads = threadsOf(text);
  const disks = new Map();
  for (let turn = 0; turn < turns; turn++) {
    const io = threads[turn % threads.length]();
    if (!io) continue;
    if (!disks.has(io.sd)) disks.set(io.sd, Buffer.alloc(4 * MIB));
    disks.get(io.sd).set(io.data, io.offset);
  }
  return Buffer.concat([...disks.values()]);
}

function onePass(top, xfersize) {
  const wd = `rdpct=0,seekpct=eof,xfersize=${xfersize}`;
  return written(profileOf({ top, sd: 'size=4m,threads=2', wd }), 8200);
}

function blocksOf(data, size) {
  return Array.from({ length: data.length / size }, (_, at) =>
    data.subarray(at * size, (at + 1) * size),
  );
}

function distinctBlocks(data, unit) {
  const digest = (block) => createHash('sha1').update(block).digest('hex');
  return [...new Map(blocksOf(data, unit).map((block) => [digest(block), block])).values()];
}

const dedupRatio = (data, unit) => data.length / unit / distinctBlocks(data, unit).length;

/** In pieces of 64 KiB, as storage does it. */
function compressionRatio(data) {
  const pieces = blocksOf(data, 65_536);
  return (
    (65_536 * pieces.length) / pieces.reduce((sum, piece) => sum + deflateRawSync(piece).length, 0)
  );
}

const missOf = (measured, fullSizes) => Math.abs(measured / fullSizes - 1);

it.each([
  [1, '4k'],
  [1, '512'],
  [1.5, '64k'],
  [2, '4k'],
  [2, '512'],
  [4, '(4k,50,128k,50)'],
  [10, '1k'],
  [10, '1m'],
  [25, '8k'],
])('compresses %d to 1 with xfersize=%s, and has no duplicates', (ratio, xfersize) => {
  const data = onePass(`compratio=${ratio}`, xfersize);
  expect(missOf(compressionRatio(data), ratio)).toBeLessThan(0.05);
  expect(dedupRatio(data, xfersize === '512' ? 512 : 4096)).toBe(1);
});

it.each([
  [1, 4096, '4k'],
  [1.2, 4096, '4k'],
  [3, 4096, '4k'],
  [3, 4096, '(4k,50,64k,50)'],
  [3, 8192, '2k'],
  [5, 512, '32k'],
  [16, 16_384, '128k'],
])('has %d blocks for each distinct one of %d bytes, with xfersize=%s', (ratio, unit, xfersize) => {
  const data = onePass(`dedupratio=${ratio},dedupunit=${unit}`, xfersize);
  expect(missOf(dedupRatio(data, unit), ratio)).toBeLessThan(0.01);
});

it('reaches both ratios at once, also after random rewrites', () => {
  const top = 'dedupratio=4,dedupunit=4k,compratio=3';
  const data = written(
    profileOf({ top, sd: 'size=4m,threads=3', wd: 'rdpct=0,xfersize=64k' }),
    2000,
  );
  expect(missOf(dedupRatio(data, 4096), 4)).toBeLessThan(0.01);
  expect(missOf(compressionRatio(Buffer.concat(distinctBlocks(data, 4096))), 3)).toBeLessThan(0.05);
});

it.each([
  ['dedupsets=7', 7],
  ['dedupsets=10%', 102],
])('repeats as many contents as %s says', (item, sets) => {
  const blocks = blocksOf(onePass(`dedupratio=2,dedupunit=4k,${item}`, '4k'), 4096);
  const marks = blocks.map((block) => block.toString('hex', 0, 8));
  expect(new Set(marks.filter((mark, at) => marks.indexOf(mark) < at)).size).toBe(sets);
});

it('reaches the general ratio over its sds together, and an own ratio on that sd alone', () => {
  const data = written(
    `dedupratio=2,dedupunit=4k
    sd=default,size=4m,threads=1
    sd=sd1,lun=a.dat
    sd=sd2,lun=b.dat
    sd=sd3,lun=c.dat,dedupratio=8
    wd=wd1,sd=sd*,rdpct=0,seekpct=eof,xfersize=64k
    rd=rd1,wd=wd1,iorate=max`,
    200,
  );
  expect(missOf(dedupRatio(data.subarray(0, 8 * MIB), 4096), 2)).toBeLessThan(0.01);
  expect(missOf(dedupRatio(data.subarray(8 * MIB), 4096), 8)).toBeLessThan(0.01);
  expect(distinctBlocks(data, 4096).length).toBeCloseTo(1024 + 128, -1);
});
