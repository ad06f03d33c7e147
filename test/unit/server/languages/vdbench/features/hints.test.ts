import { describe, expect, test } from 'vitest';
import { getHints } from '#server/languages/vdbench/features/hints';
import { edited, open, textOf, wholeFile } from '#test/support/fixture';

/** The fixture shows each expected hint as ‹text›. */
function check(fixture, { lines = {}, ...options } = {}) {
  const opened = open(fixture.replace(/‹.*?›/g, ''), options);
  const hints = getHints(opened.profile, { ...wholeFile(opened.file), ...lines });
  const edits = hints.map(({ at, text }) => ({ span: at, text: `‹${text.replace('→ ', '')}›` }));
  expect(textOf(edited(opened, edits))).toBe(fixture);
}

test('a total is set apart from the value before it', () => {
  const { profile, file } = open('sd=s,lun=a\nrd=r,sd=s,interval=1');
  expect(getHints(profile, wholeFile(file))).toMatchObject([{ text: '→ 8 outstanding I/Os' }]);
});

describe('abbreviations', () => {
  test.each([
    ['are completed in place', 'rd=r,el‹apsed›=5,\n  FORX‹fersize›=4k,warmup=1'],
    ['by their section', 'co‹mpratio›=2\nsd=s,co‹unt›=(1,2)\nrd=r'],
    ['also the misleading ones', 'fwd=w,file‹select›=random'],
    ['but no usual short form', 'fsd=f,size=x\nfwd=w,xfersize=4k,readpct=5'],
    ['nor one that is still being typed', 'rd=r,el'],
    ['nor loose items, which an include can put anywhere', 'co=2'],
    ['once on a line that hosts repeat', 'hd=a\nhd=b\nsd=s$host,th‹reads›=2'],
  ])('%s', (_, fixture) => check(fixture));

  test('not inside a variable', () => {
    check('rd=r,$more,in‹terval›=2', { variables: { more: 'el=10' } });
  });

  test('only in the lines that are asked for', () => {
    check('rd=a,el=5\nrd=b,el‹apsed›=5\nrd=c,el=5', { lines: { line: 2, endLine: 2 } });
  });
});

describe('outstanding I/O', () => {
  const RAW = 'sd=a,lun=a,threads=4\nsd=b,lun=b\nwd=one,sd=a\nwd=both,sd=*\n';

  test.each([
    ["adds up the sds' threads", 'rd=r,wd=both‹12 outstanding I/Os›'],
    ['counts a shared sd once', 'rd=r,wd=*‹12 outstanding I/Os›'],
    ["multiplies the rd's", 'rd=r,wd=both,threads=32‹64 outstanding I/Os› # why'],
    ['spans a loop', 'rd=r,wd=both,\n  forthreads=(1-1024,d)‹2–2,048 outstanding I/Os›'],
    ["follows the rd's own sds", 'rd=r,wd=both,sd=b‹8 outstanding I/Os›'],
    ['is not repeated where it is written', 'rd=r,wd=one,threads=32'],
    ['is unknown with an unknown workload', 'rd=r,wd=(one,other)'],
    ['and where the sds are dealt out', 'rd=r,wd=both,sd=range'],
    ['a template has none', 'rd=default,wd=both\nrd=r‹12 outstanding I/Os›'],
  ])('%s', (_, fixture) => check(RAW + fixture));

  test('counts copies', () => {
    check('sd=d,lun=d,count=(1,80),threads=32\nrd=r,sd=d*‹2,560 outstanding I/Os›');
  });

  test('is not counted for each sd when they are concatenated', () => {
    check(`concatenatesds=yes\n${RAW}rd=r,wd=both,threads=4`);
  });
});

describe('the threads of a file run', () => {
  const TREES = 'fsd=f,anchor=f,count=(1,3)‹10 files, 40 KiB in each of 3 copies›\n';
  const FILES = `${TREES}fwd=a,fsd=f1,threads=4\nfwd=b,fsd=f*,threads=8\n`;

  test.each([
    ['are rounded down for each fsd', 'rd=r,fwd=*‹10 threads in total›'],
    ['and raised to one each', 'rd=r,fwd=b,threads=1‹3 threads in total›'],
    ['also for each operation', 'rd=r,fwd=b,operations=(read,write,open)‹9 threads in total›'],
    ['are not repeated', 'rd=r,fwd=a,threads=16'],
    ['and none runs in a mere format', 'rd=r,fwd=a,format=only'],
  ])('%s', (_, fixture) => check(FILES + fixture));
});

describe("an fsd's files", () => {
  test.each([
    'fsd=f,depth=2,width=10,files=100,sizes=1m‹10,000 files, 9.77 GiB›',
    'fsd=f,depth=2,width=2,files=1,distribution=all‹6 files, 24 KiB›',
    'fsd=f,files=100,sizes=(1m,50,3m,50)‹100 files, about 200 MiB›',
    'fsd=f,files=1024,sizes=1m,totalsize=100m‹1,024 files, 1 GiB (100 MiB created)›',
    'fsd=default,files=1\nfsd=f‹1 file, 4 KiB›',
    'fsd=f,files=many',
    'fsd=f,depth=1000,width=1000',
  ])('%s', (fixture) => check(fixture));
});
