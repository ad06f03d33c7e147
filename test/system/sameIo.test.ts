// The engines on the same profiles, traced. Each sd has one thread, so that its order is exact.
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { loopDevice, root } from '#test/support/devices';
import { describeIf, describeNeeding, program, vdbench } from '#test/support/needs';
import { percent, tracedRun } from '#test/support/trace';

const SIZE = 8 * 1024 ** 2;
const QUARTERS = [0, 1, 2, 3];

// Vdbench listens on every interface, and has no setting for that.
const addresses = Object.values(networkInterfaces()).flat();
const isolated = {
  isThere: vdbench.isThere && addresses.every(({ internal }) => internal),
  what: `${vdbench.what}, and a network namespace with only loopback (see docs/contributing.md)`,
};

/** By name: the items of an sd, and those of its wd. */
const DRAWN = {
  mixed: ['range=(25,75)', 'rdpct=70'],
  partly: ['offset=2m', 'seekpct=30'],
  hits: ['hitarea=2m', 'rdpct=0,whpct=60'],
  sizes: ['align=4k', 'xfersize=(4k,50,16k,30,64k,20)'],
  between: ['align=8k', 'xfersize=(8k,32k,8k)'],
};
const FIXED = {
  ordered: ['offset=1m', 'seekpct=0,xfersize=64k'],
  strided: ['range=(50,100)', 'stride=(64k,64k)'],
};
const BEYOND_FIO = {
  wrapped: ['range=(75,125)', 'rdpct=50'],
  gaps: ['', 'seekpct=50,stride=(8k,40k)'],
  apart: ['hitarea=2m', 'rdpct=50,rhpct=80,whpct=20,seekpct=50'],
  aligned: ['', 'xfersize=(4k,50,64k,50)'],
  popular: ['', 'seekpct=poisson'],
};

const PASSES = `sd=sd1,lun=pass.dat,size=8m,threads=4
wd=wd1,sd=sd1,seekpct=eof,xfersize=64k,range=(10,90)
wd=wd2,sd=sd1,seekpct=eof,xfersize=64k,range=(25,50),rdpct=0
rd=rd1,wd=wd1,iorate=max
rd=rd2,wd=wd2,iorate=max`;

function profileOf(workloads) {
  const definitions = Object.entries(workloads);
  const line = (...items) => items.filter(Boolean).join(',');
  return [
    ...definitions.map(([name, [sd]]) => line(`sd=${name},lun=${name}.dat,size=8m,threads=1`, sd)),
    ...definitions.map(([name, [, wd]]) => line(`wd=on_${name},sd=${name}`, wd)),
    `rd=rd1,wd=*,iorate=${500 * definitions.length},elapsed=2`,
  ].join('\n');
}

/** Its files are there beforehand, so that no fill is traced. */
async function callsOf(engine, text, device) {
  const files = text.match(/\w+\.dat/g) ?? [];
  const local = engine === 'vdbench' ? { vdbench: join(process.env.VDBENCH_HOME, 'vdbench') } : {};
  const place = bench({
    'p.vdb': text,
    'benchlens.json': { targets: { local: { kind: 'local', ...local } } },
    ...Object.fromEntries(files.map((name) => [name, Buffer.alloc(SIZE)])),
  });
  const consent = (device ? [device] : files).map((path) => `--allow-write=${path}`);
  return (await tracedRun(place, [`--engine=${engine}`, ...consent])).calls;
}

/** In percent. */
function sharesOf(calls) {
  const ends = calls.map(({ offset, size }) => offset + size);
  const sizes = [...new Set(calls.map(({ size }) => size))];
  const shares = [
    ['reads', ({ isRead }) => isRead],
    ['in sequence', ({ offset }, index) => offset === ends[index - 1]],
    [
      'shortly after',
      ({ offset }, index) => offset > ends[index - 1] && offset < ends[index - 1] + 32_768,
    ],
    ['aligned to their size', ({ offset, size }) => offset % size === 0],
    ...sizes.map((bytes) => [`of ${String(bytes)} bytes`, ({ size }) => size === bytes]),
    ...QUARTERS.map((at) => [
      `in quarter ${at}`,
      ({ offset }) => Math.floor((4 * offset) / SIZE) === at,
    ]),
  ];
  return new Map(shares.map(([name, holds]) => [name, percent(calls, holds)]));
}

/** Each share that differs by more than chance can. I/Os in sequence count as a third of a draw. */
function differences(own, other) {
  const [mine, theirs] = [own, other].map(sharesOf);
  const leeway = 100 * 3.5 * Math.sqrt(0.25 * 3 * (1 / own.length + 1 / other.length));
  return [...new Set([...mine.keys(), ...theirs.keys()])]
    .map((name) => ({ name, own: mine.get(name) ?? 0, other: theirs.get(name) ?? 0 }))
    .filter((share) => Math.abs(share.own - share.other) > leeway);
}

function plain(calls) {
  return calls.map(({ isRead, offset, size }) => `${isRead ? 'read' : 'write'} ${offset} ${size}`);
}

function sameIoAs(engine, drawn) {
  it('draws the same mix, and follows the same sequences', async () => {
    const text = profileOf({ ...drawn, ...FIXED });
    const both = await Promise.all([callsOf('builtin', text), callsOf(engine, text)]);
    const on = (name) => both.map((calls) => calls.filter(({ file }) => file === `${name}.dat`));
    for (const name of Object.keys(drawn)) {
      expect(Math.min(...on(name).map(({ length }) => length)), name).toBeGreaterThan(100);
      expect(differences(...on(name)), name).toEqual([]);
    }
    for (const name of Object.keys(FIXED)) {
      const [own, other] = on(name).map((calls) => plain(calls.slice(0, 60)));
      expect(own, name).toEqual(other);
    }
  });

  it('makes the same single passes', async () => {
    const both = await Promise.all([callsOf('builtin', PASSES), callsOf(engine, PASSES)]);
    const [own, other] = both.map((calls) => plain(calls).toSorted());
    expect(own.length).toBeGreaterThan(100);
    expect(own).toEqual(other);
  });
}

describeNeeding(program('strace'), 'The built-in engine', () => {
  describeNeeding(program('fio'), 'beside fio', () => sameIoAs('fio', DRAWN));

  describeIf(isolated, 'beside Vdbench', () => {
    sameIoAs('vdbench', { ...DRAWN, ...BEYOND_FIO });

    describeIf(root, 'on a device', () => {
      it.each([
        ['range=(75,125)', 'seekpct=0'],
        ['offset=1m', 'seekpct=0'],
        ['threads=4', 'seekpct=0,streams=4'],
      ])('writes the same blocks with %s and %s', async (sd, wd) => {
        const { device } = loopDevice(bench(), 'disk', 8);
        const text = `sd=sd1,lun=${device},openflags=o_direct,${sd}
          wd=wd1,sd=sd1,rdpct=0,xfersize=256k,${wd}
          rd=rd1,wd=wd1,iorate=max,elapsed=2`;
        const blocks = async (engine) =>
          new Set(plain((await callsOf(engine, text, device)).filter(({ isRead }) => !isRead)));
        expect(await blocks('builtin')).toEqual(await blocks('vdbench'));
      });
    });
  });
});
