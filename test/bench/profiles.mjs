// Large and extreme profiles, for the benchmarks and for the tests of the limits.
const SD = 'sd=s,lun=a.dat,size=1g,openflags=o_direct\n';
const WD = 'wd=w,sd=s\n';
const RD = 'rd=r,wd=w,iorate=max\n';

/** A sound profile of so many lines, a third each sd, wd and rd. */
export function soundProfile(lineCount) {
  const third = Math.floor(lineCount / 3);
  const sd = (n) => `sd=sd${n},lun=/data/disk${n},size=${1 + (n % 8)}g,openflags=o_direct\n`;
  const wd = (n) => `wd=wd${n},sd=sd${n},xfersize=${4 << (n % 5)}k,rdpct=${n % 101},seekpct=100\n`;
  const rd = (n) => `rd=rd${n},wd=wd${n % third},iorate=${100 + n},elapsed=60,interval=5\n`;
  return repeated(third, sd) + repeated(third, wd) + repeated(lineCount - 2 * third, rd);
}

/** What each is, the one finding that it gives, and how to make it. */
export const EXTREMES = [
  {
    what: 'a sweep of a billion points',
    code: 'too-many-runs',
    make: () => `${SD}${WD}rd=r,wd=w,forth=(1-1000,1),forx=(1k-1000k,1k),iorate=(1-1000,1)\n`,
  },
  {
    what: 'a range of a billion numbers',
    code: 'limit-exceeded',
    make: () => `${SD}${WD}rd=r,wd=w,iorate=(1-1000000000,1)\n`,
  },
  {
    what: 'a range of a billion names',
    code: 'limit-exceeded',
    make: () => `${SD}wd=w,sd=(sd1-sd999999999)\n${RD}`,
  },
  {
    what: 'a billion copies',
    code: 'limit-exceeded',
    make: () => `sd=s,lun=a,count=(1,1000000000)\nwd=w,sd=s*\n${RD}`,
  },
  {
    what: 'a billion clients',
    code: 'limit-exceeded',
    make: () => `hd=localhost,clients=1000000000\n${SD}${WD}${RD}`,
  },
  {
    what: 'host markers that make millions of lines',
    code: 'limit-exceeded',
    make: () => `hd=localhost,clients=4000\n${repeated(1000, (n) => `sd=s${n}_$host,lun=a\n`)}`,
  },
  {
    what: 'wildcards that make a billion pairs',
    code: 'limit-exceeded',
    make: () =>
      repeated(1000, (n) => `sd=s${n},lun=a,size=${n + 1}m\n`) +
      repeated(1000, (n) => `wd=w${n},sd=*\n`) +
      repeated(1000, (n) => `rd=r${n},wd=*,iorate=max\n`),
  },
  {
    what: 'a file that includes itself',
    code: 'bad-include',
    make: () => `include=./extreme.vdb\n${SD}${WD}${RD}`,
  },
  {
    what: 'a line of a million parentheses',
    code: 'limit-exceeded',
    make: () => `sd=${'('.repeat(1_000_000)}`,
  },
  { what: 'a file of 100 MB', code: 'unreadable-file', make: () => Buffer.alloc(100e6, WD) },
  {
    what: 'a binary file',
    code: 'unreadable-file',
    make: () => Buffer.from(Array.from({ length: 1e6 }, (_, index) => (index * 7919) % 256)),
  },
  { what: '32,769 lines', code: 'limit-exceeded', make: () => soundProfile(32_769) },
];

export function repeated(count, line) {
  return Array.from({ length: count }, (_, index) => line(index)).join('');
}

/** A job file with a section of ten lines for each point. */
export function soundJobFile(lineCount) {
  const sections = Array.from({ length: Math.ceil(lineCount / 10) }, (_, index) => [
    `[job${index}]`,
    'stonewall',
    `filename=scratch${index}.dat`,
    'size=1g',
    'ioengine=libaio',
    'direct=1',
    'rw=randwrite',
    `iodepth=${1 + (index % 64)}`,
    'runtime=60s',
    'time_based',
  ]);
  return `${sections.flat().join('\n')}\n`;
}
