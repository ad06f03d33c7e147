// Where the built-in engine's I/Os go. Shares are checked to 5 points, which is 7 standard deviations.
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { builtinEngine } from '#run/engines/builtin';
import { translateBlockJob } from '#run/engines/builtin/block/translate';
import { percent } from '#test/support/trace';
import { DEVICE, iosOf, profileOf } from '#test/support/builtinEngine';
import { jobFor, MIB, PROBE, refusalOf, setupFor, underlined } from '#test/support/engines';

const KIB = 1024;
const MANY = 5000;
const SEEKINGS =
  '0 30 100 eof seqnz poisson 0,streams=2 60,stride=(1k,900k) 100,stride=(0,0)'.split(' ');

const offsetsOf = (parts, turns, options) =>
  iosOf(profileOf(parts), turns, options).map(({ offset }) => offset / KIB);

describe('An area', () => {
  it.each([
    ['the whole file', {}, {}, 0, 16_384],
    ['a device without its first block', {}, DEVICE, 64, 16_384],
    ['a range in percent', { sd: 'range=(25,75)' }, {}, 4096, 12_288],
    ['a range in bytes', { sd: 'range=(1m,3m)' }, {}, 1024, 3072],
    ["the wd's range", { sd: 'range=(25,75)', wd: 'range=(0,50)' }, {}, 0, 8192],
    ['an offset, with size as the end', { sd: 'offset=4m' }, {}, 4096, 16_384],
    ['an offset within a range', { sd: 'offset=4m,range=(25,75)' }, {}, 8192, 12_288],
    ['an offset on a device', { sd: 'offset=4m' }, DEVICE, 4160, 16_384],
    ['whole blocks around a range that is read', { sd: 'range=(100k,1000k)' }, {}, 64, 960],
    ['whole blocks within one that is written', { wd: 'range=(100k,1000k),rdpct=0' }, {}, 128, 960],
    ['no wrap in a single pass', { sd: 'range=(75,125)' }, {}, 12_288, 16_384],
  ])('is %s', (_, { sd, wd = 'rdpct=100' }, options, startKib, endKib) => {
    const offsets = offsetsOf({ sd, wd: `${wd},xfersize=64k,seekpct=eof` }, 300, options);
    const blocks = (endKib - startKib) / 64;
    expect(offsets).toEqual(Array.from({ length: blocks }, (__, block) => startKib + 64 * block));
  });

  it('wraps round the end of the sd, and still spares the first block of a device', () => {
    const parts = { wd: 'range=(75,125),xfersize=1m,seekpct=0' };
    const inMib = (options) => offsetsOf(parts, 9, options).map((kib) => kib / KIB);
    expect(inMib({})).toEqual([12, 13, 14, 15, 0, 1, 2, 3, 12]);
    expect(inMib(DEVICE)).toEqual([12, 13, 14, 15, 1, 2, 3, 12, 13]);
  });

  it("leaves out a device's first block of the largest size in the whole job", () => {
    const parts = { wd: 'seekpct=0', rd: 'iorate=max,forxfersize=(512,1m)' };
    expect(offsetsOf(parts, 2, DEVICE)).toEqual([1024, 1024.5]);
  });

  it('is never left by a write, whatever the profile', () => {
    const maybe = (...items) => fc.constantFrom('', ...items);
    const shape = fc.record({
      low: fc.integer({ min: 0, max: 90 }),
      width: fc.integer({ min: 30, max: 95 }),
      offset: fc.constantFrom(0, 512, 300 * KIB),
      isDevice: fc.boolean(),
      sizes: fc.constantFrom('4k', '(512,50,24k,50)', '(4k,64k,4k)', '100k'),
      seeking: fc.constantFrom(...SEEKINGS),
      hits: maybe(',whpct=40'),
      align: maybe(',align=4k'),
    });
    const staysInside = ({ low, width, offset, isDevice, sizes, seeking, hits, align }) => {
      fc.pre(!seeking.includes('streams') || low + width <= 100 || low <= 70);
      fc.pre(seeking !== 'eof' || low <= 70);
      const size = 15 * MIB + 1536;
      const text = profileOf({
        sd: `size=${size},threads=2,offset=${offset}${sizes === '(4k,64k,4k)' ? ',align=4k' : align}`,
        wd: `rdpct=0,range=(${low},${low + width}),xfersize=${sizes},seekpct=${seeking}${hits}`,
      });
      const ios = iosOf(text, 400, isDevice ? DEVICE : {});
      const [from, to] = [low, low + width].map((share) => Math.floor((size * share) / 100));
      const lowest = offset + (isDevice ? Math.max(...ios.map((io) => io.size)) : 0);
      const strays = ios.filter(({ offset: at, size: length }) => {
        const isInRange =
          (at >= from && at + length <= Math.min(to, size)) || at + length <= to - size;
        return !isInRange || at < lowest || length <= 0;
      });
      expect([ios.length > 0, strays]).toEqual([true, []]);
    };
    fc.assert(fc.property(shape, staysInside), { seed: 7, numRuns: 100 });
  });

  it.each([
    [{ sd: 'size=0,range=(1m,70m)' }, 'range=(1m,70m)', /past the end of sd \w+, which has 64 MiB/],
    [{ sd: 'size=0,offset=64m' }, 'size=0', /too small for two transfers/],
    [{ sd: 'size=0,hitarea=64m', wd: 'rhpct=50' }, 'size=0', /too small for two transfers/],
  ])('that the real size cannot hold is refused: %j', (parts, item, message) => {
    const text = profileOf(parts);
    const problem = refusalOf(() => translateBlockJob(setupFor(text)));
    expect([problem.code, underlined(problem, text)]).toEqual(['too-small', item]);
    expect(problem.message).toMatch(message);
  });

  it('is not written unless the plan lists the write', () => {
    const setup = setupFor(profileOf({ wd: 'rdpct=99' }), {
      luns: { 'a.dat': { isWritten: false } },
    });
    expect(() => translateBlockJob(setup)).toThrow(/does not list the write/);
  });
});

describe('A workload', () => {
  it('draws sizes from a mix, each aligned to itself', () => {
    const ios = iosOf(profileOf({ wd: 'xfersize=(4k,70,8k,0,64k,30)' }), MANY);
    expect(percent(ios, ({ size }) => size === 4 * KIB)).toBeCloseTo(70, -1);
    expect(new Set(ios.map(({ size }) => size / KIB))).toEqual(new Set([4, 64]));
    expect(ios.filter(({ offset, size }) => offset % size !== 0)).toEqual([]);
  });

  it('draws sizes from a range, and aligns them as the sd says', () => {
    const ios = iosOf(profileOf({ sd: 'align=4k', wd: 'xfersize=(8k,20k,4k)' }), MANY);
    for (const kib of [8, 12, 16, 20]) {
      expect(percent(ios, ({ size }) => size === kib * KIB)).toBeCloseTo(25, -1);
    }
    expect(percent(ios, ({ offset }) => offset % (4 * KIB) === 0)).toBe(100);
    expect(percent(ios, ({ offset }) => offset % (8 * KIB) === 0)).toBeCloseTo(50, -1);
  });

  it('reaches all of a disk of 100 TiB', () => {
    const ios = iosOf(profileOf({ sd: 'size=100t', wd: 'xfersize=512' }), MANY);
    expect(percent(ios, ({ offset }) => offset > 50 * 1024 ** 4)).toBeCloseTo(50, -1);
    expect(percent(ios, ({ offset }) => offset % 1024 === 0)).toBeCloseTo(50, -1);
  });

  it('strides forward, and starts again at the end', () => {
    const parts = { sd: 'size=256k', wd: 'stride=(64k,64k)' };
    expect(offsetsOf(parts, 5)).toEqual([0, 68, 136, 204, 0]);
    const offsets = offsetsOf({ wd: 'stride=(8k,20k)' }, 500);
    const gaps = offsets.slice(1).map((offset, index) => offset - offsets[index] - 4);
    expect(new Set(gaps)).toEqual(new Set([8, 12, 16]));
  });

  it('sends its hits to the start of the range, and its misses to the rest', () => {
    const parts = { sd: 'hitarea=2m', wd: 'range=(50,100),rdpct=50,rhpct=80,whpct=20' };
    const ios = iosOf(profileOf(parts), 2 * MANY);
    const hits = (reads) =>
      percent(
        ios.filter(({ isRead }) => isRead === reads),
        ({ offset }) => offset < 10 * MIB,
      );
    expect(hits(true)).toBeCloseTo(80, -1);
    expect(hits(false)).toBeCloseTo(20, -1);
  });

  it('cuts the last I/O of a single pass short at the end of the area', () => {
    const ios = iosOf(profileOf({ sd: 'size=16k,offset=512', wd: 'seekpct=eof' }), 9);
    expect(ios.map(({ size }) => size)).toEqual([4096, 4096, 4096, 3584]);
  });

  it('gives each of its streams a piece, and threads of its own', () => {
    const parts = { sd: 'threads=4', wd: 'streams=2,seekpct=0,xfersize=1m' };
    const inMib = (options) => offsetsOf(parts, 8, options).map((kib) => kib / KIB);
    expect(inMib({})).toEqual([0, 1, 8, 9, 2, 3, 10, 11]);
    expect(inMib(DEVICE)).toEqual([1, 2, 9, 10, 3, 4, 11, 12]);
  });

  it('begins anywhere with seqnz, and prefers the start with poisson', () => {
    const starts = Array.from({ length: 5 }, () => offsetsOf({ wd: 'seekpct=seqnz' }, 2));
    expect(new Set(starts.map(([first]) => first)).size).toBeGreaterThan(1);
    for (const [first, second] of starts) expect(second).toBe((first + 4) % 16_384);
    const early = percent(offsetsOf({ wd: 'seekpct=poisson' }, MANY), (kib) => kib < 16_384 / 3);
    expect(early).toBeCloseTo(66.5, -1);
  });
});

describe('The built-in engine refuses', () => {
  const objection = (text, probe = PROBE) => builtinEngine.findUnsupported(jobFor(text), probe)[0];

  it.each([
    [{ top: 'validate=yes', sd: 'size=1g' }, 'validate=yes'],
    [{ top: 'journal=yes', sd: 'size=1g' }, 'journal=yes'],
    [{ top: 'formatsds=yes' }, 'formatsds=yes'],
    [{ top: 'dedupratio=2,dedupunit=4k,dedupflipflop=yes' }, 'dedupflipflop=yes'],
    [{ wd: 'hotband=(10,50)' }, 'hotband=(10,50)'],
    [{ sd: 'openflags=clear_cache' }, 'openflags=clear_cache'],
  ])('by name: %j', (parts, item) => {
    const text = profileOf(parts);
    const problem = objection(text);
    expect([problem.code, underlined(problem, text)]).toEqual(['unsupported', item]);
    expect(problem.message).toContain(`does not support ${item.split('=')[0]}=`);
  });

  it('a replay, by name', () => {
    const text = 'sd=sd1,lun=a.dat,size=16m,replay=1\nwd=wd1,sd=sd1\nrd=rd1,wd=wd1,replay=t.bin.gz';
    const messages = builtinEngine
      .findUnsupported(jobFor(text, { includes: { 't.bin.gz': '' } }), PROBE)
      .map(({ message }) => message);
    expect(messages.join()).toContain('does not support replay=');
  });

  it('80 sds with 32 threads each, and says what would fit', () => {
    const text = (threads) =>
      `sd=sd,lun=a,count=(1,80),size=1m,threads=${threads}\nwd=wd1,sd=sd*\nrd=rd1,wd=wd1,iorate=max`;
    expect(objection(text(32)).message).toMatch(/asks for 2,560. Lower threads= to 12 for each sd/);
    expect(objection(text(12))).toBeUndefined();
  });

  it('buffers that the memory cannot hold', () => {
    const text = profileOf({ sd: 'size=1g,threads=256', wd: 'xfersize=16m' });
    expect(objection(text, { ...PROBE, memory: 4096 * MIB }).message).toMatch(/need 4 GiB/);
  });

  it('flags as numbers, but on Linux', () => {
    const text = profileOf({ sd: 'openflags=0x101000' });
    expect(objection(text)).toBeUndefined();
    expect(objection(text, { ...PROBE, platform: 'win32' }).message).toMatch(/only on Linux/);
  });
});
