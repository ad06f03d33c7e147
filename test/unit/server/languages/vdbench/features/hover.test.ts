import { describe, expect, test } from 'vitest';
import { getHover } from '#server/languages/vdbench/features/hover/hover';
import { open, pathOf, positionsIn, textAt } from '#test/support/fixture';

/** `title` is the first paragraph. All texts are compared as they are shown, without escapes. */
function check(fixture, { title, says = [], omits = [], on, ...options }) {
  const opened = open(fixture, options);
  const { span, markdown } = getHover(opened.profile, opened.cursor);
  const shown = markdown.replace(/\\(.)/g, '$1');
  if (title) expect(shown.split('\n')[0]).toBe(title);
  for (const text of says) expect(shown).toContain(text);
  for (const text of omits) expect(shown).not.toContain(text);
  if (on) expect(textAt(opened, span)).toBe(on);
}

function cases(name, rows) {
  describe(name, () => test.each(rows)('%s', (_, fixture, expected) => check(fixture, expected)));
}

const SDS = 'sd=sd1,lun=a\nsd=sd2,lun=b\nsd=log,lun=c\n';

// prettier-ignore
cases('a keyword', [
  ['full name, meaning and default', 'wd=w,x|f=8k', { on: 'xf=8k', says: ['**xfersize**', 'The size of each I/O.', 'Default: 4k.'] }],
  ['an abbreviation depends on its section', 'sd=s,c|o=(1,2)', { says: ['**count**'] }],
  ['a synonym keeps its name', 'wd=w,read|p=5', { says: ['**readpct**'] }],
  ['a faulty value is not explained', 'rd=r,el|=30s', { title: '**elapsed**', says: ['Default: 30.'] }],
  ['nor is a plain number repeated', 'sd=s,threads=|4', { title: '**threads**' }],
  ["an rd's threads count for each sd", 'sd=s,lun=a,count=(1,4)\nwd=w,sd=s*\nrd=r,wd=w,iorate=max,thr|eads=8', { says: ['This rd has **32 outstanding I/Os**.', 'applies to **each** sd'] }],
  ['one sd needs no total', 'sd=s,lun=a\nwd=w,sd=s\nrd=r,wd=w,iorate=max,thr|eads=8', { omits: ['This rd has'] }],
  ['its version', 'fsd=f,ma|sk=a', { says: ['Since Vdbench 5.04.07.'] }],
  ['a refused one says where it belongs', 'sd=s,str|eams=2', { says: ['It belongs on a wd.'] }],
  ['the words of its value', 'rd=r,format=(re|start,only)', { says: ['`restart`: Create only', '`only`: Only format'], omits: ['`clean`:'] }],
  ['a pair of words with one meaning', 'fwd=w,fileio=(random,sh|ared)', { says: ['several threads in one file'] }],
  ['on a later line of its list', 'rd=r,forth=(1,\n  |2)', { on: 'forth=(1,\n  2)', says: ['**forthreads**'] }],
]);

// prettier-ignore
test.each([
  ['wd=w,xfersize=8k', '8 KiB (8,192 bytes)'],
  ['wd=w,xfersize=512', '512 bytes'],
  ['wd=w,xfersize=(4k,75,1m,25)', '4 KiB (75%), 1 MiB (25%)'],
  ['wd=w,xfersize=(4k,64k,512)', 'from 4 KiB to 64 KiB, in steps of 512 bytes'],
  ['wd=w,rdpct=70', '70% reads, 30% writes'],
  ['wd=w,rdpct=70%', 'only writes'],
  ['wd=w,writepct=30', '70% reads, 30% writes'],
  ['wd=w,seekpct=30', '30% random, 70% sequential'],
  ['wd=w,seekpct=seq', 'sequential'],
  ['wd=w,seekpct=seqnz', 'sequential, from a random start'],
  ['wd=w,seekpct=eof', 'one sequential pass'],
  ['wd=w,range=(10,20.5)', 'from 10% to 20.5% of the sd'],
  ['wd=w,range=(90,110)', 'from 90% of the sd, wrapping around its end to 10%'],
  ['wd=w,hotband=(1g,2g)', 'from 1 GiB to 2 GiB'],
  ['wd=w,stride=(4k,128k)', 'from 4 KiB to 128 KiB'],
  ['sd=s,size=(1g,4)', '256 MiB (268,435,456 bytes)'],
  ['sd=s,count=(5,8)', '8 copies, numbered from 5'],
  ['fsd=f,sizes=(1m,0)', '1 MiB on average'],
  ['fsd=f,wss=30', '30% of the files'],
  ['fsd=f,wss=30%', 'the other 70% of the files'],
  ['fsd=f,shared=true', 'no'],
  ['fwd=w,stopafter=50%', '50% of the file'],
  ['fwd=w,rdpct=70%', 'reads and writes are not mixed'],
  ['rd=r,elapsed=1.5m', '1 min 30 s'],
  ['rd=r,elapsed=2d', '2 s'],
  ['rd=r,interval=0', 'half of elapsed, but at most 1 min'],
  ['rd=r,iorate=10k', '10,240 per second'],
  ['rd=r,iorate=50%', '50% of the previous point'],
  ['rd=r,iorate=(1000-30000,1000)', 'a loop over 30 values: 1,000, 2,000, 3,000, 4,000, 5,000, 6,000, …, 30,000 per second'],
  ['rd=r,dist=variable,iorate=(100,10,50,120)', '100 per second for 10 s, 50 per second for 2 min'],
  ['rd=r,xfersize=(4k-16k,d)', 'a loop over 3 values: 4 KiB, 8 KiB, 16 KiB'],
  ['rd=r,maxdata=5', '5% of the size of the sds'],
  ['rd=r,stopcurve=2.5', '2.5 ms'],
  ['compression=50', '2 to 1'],
])('%s is %s', (text, meaning) => {
  const [, keyword] = /(\w+)=[^=]*$/.exec(text);
  check(`${text}|`, { title: `**${keyword}**: ${meaning}` });
});

test('a small maxdata was a multiple before 5.04.07', () => {
  check('rd=r,maxdata=5|', { version: '5.04.06', says: ['5 times the size of the sds'] });
});

// prettier-ignore
cases('a reference', [
  ['a wildcard', `${SDS}wd=w,sd=s|d*`, { says: ['Matches 2 sds: sd1 and sd2.'] }],
  ['a range', `${SDS}wd=w,sd=(log,sd1|-sd2)`, { says: ['Matches 2 sds: sd1 and sd2.'] }],
  ['the keyword stands for the whole list', `${SDS}wd=w,s|d=(log,sd*)`, { says: ['3 sds: log, sd1 and sd2.'] }],
  ['one name shows its definition', `${SDS}wd=w,sd=lo|g`, { says: ['Matches sd=log: lun=c'] }],
  ['many are cut short', 'sd=d,lun=a,count=(1,900)\nwd=w,sd=|*', { says: ['900 sds: d1, d2', 'd12 and 888 more.'] }],
  ['no match is left to the finding', `${SDS}wd=w,sd=|x*`, { omits: ['Matches'] }],
  ["an sd finds a host by its machine", 'hd=h,system=lab\nsd=s,host=|lab', { says: ['Matches hd=h'] }],
  ['an fwd takes no wildcard for hosts', 'hd=h\nfwd=w,host=|h*', { omits: ['Matches'] }],
]);

// prettier-ignore
cases('which value applies', [
  ['a later one', 'wd=w,rd|pct=1,\n  rdpct=2', { says: ['Replaced by a later value on line 2.'] }],
  ["a template's", 'wd=default,xf=8k\nwd=w,xf=|4k', { says: ['Replaces the 8k of wd=default, line 1.'] }],
  ['only the rds that use it', `${SDS}wd=w,sd=sd1,xf=|4k\nwd=v,sd=sd1\nrd=a,wd=w,forx=8k\nrd=b,wd=v,forx=8k`, { says: ['Replaced by rd=a.'] }],
  ["an sd's threads", 'sd=s,lun=a,th=|4\nwd=w,sd=s\nrd=a,wd=w,th=1\nrd=b,wd=w', { says: ['Replaced by rd=a.'] }],
  ["an sd's flags", 'sd=s,lun=a,op=|fsync\nwd=w,sd=s,op=o_sync\nrd=a,wd=w', { says: ['Replaced by wd=w.'] }],
  ['also through a template', 'sd=default,th=|4\nsd=s,lun=a\nwd=w,sd=s\nrd=a,wd=w,th=1', { says: ['Replaced by rd=a.'] }],
  ["a wd's own rate stays", `${SDS}wd=w,sd=sd1,iorate=|5\nrd=a,wd=w,iorate=(10,20)`, { omits: ['Replaced'] }],
]);

// prettier-ignore
cases('a definition', [
  ['each value and its source', 'wd=default,xf=8k\nwd=|w,rdpct=70', { title: '**wd=w**: workload definition.', says: [
    '| xfersize | 8 KiB | wd=default, line 1 |',
    '| rdpct | 70% reads, 30% writes |  |',
    "| seekpct | random | Vdbench's default |",
  ] }],
  ['a template in another file', 'include=./base\nwd=|w\n--- base\n#\nwd=default,xf=8k', { says: ['wd=default, line 2 of base'] }],
  ['a default that an rd replaces', `${SDS}wd=|w,sd=sd1\nrd=r,wd=w,forx=8k`, { says: ["| xfersize | 4 KiB | Vdbench's default | rd=r |"] }],
  ['a template shows no defaults', 'wd=def|ault,xf=8k', { says: ['| Parameter | Value |\n'], omits: ['rdpct'] }],
  ['every lun', 'hd=a\nhd=b\nsd=|s,host=a,lun=x,host=b,lun=y', { says: ['| lun | x |', '| lun | y |'] }],
  ['its copies', 'sd=|d%02d,lun=a,count=(9,2)', { says: ['Defines 2 sds: d09 and d10.'] }],
  ["an fsd's tree", 'fsd=|f,anchor=a,depth=2,width=3,files=10,size=1m', { says: ['90 files, 90 MiB.'] }],
  ['the settings of format runs', 'fwd=for|mat,threads=4', { says: ['settings of format runs'], omits: ['4 KiB'] }],
  ["an rd's workloads and runs", `${SDS}wd=default,seek=0\nwd=w,sd=sd*,xf=8k\nrd=|r,wd=w,io=max,forrd=(0,50),th=(1,2),el=60,warm=15`, { says: [
    '| wd | sd | xfersize | rdpct | seekpct |',
    '| w | sd* | 8 KiB | 0%, 50% _(rd)_ | sequential _(wd=default)_ |',
    '4 points in 5 min.',
  ] }],
  ['a file rd', 'fsd=f,anchor=a\nfwd=w,fsd=f\nrd=|r,fwd=w,fwdrate=max,format=yes,op=write', { says: [
    '| w | f | write _(rd)_ | 4 KiB _(default)_ | 1 _(default)_ |',
    '1 point in 30 s, and 1 format run.',
  ] }],
  ['an rd that only formats', 'fsd=f,anchor=a\nfwd=w,fsd=f\nrd=|r,fwd=w,fwdrate=max,format=only', { says: ['\n1 format run.'] }],
  ['a sweep too large to plan', `${SDS}wd=w,sd=sd1\nrd=|r,wd=w,io=(1-1000,1),th=(1-1000,1),forx=(1k-1000k,1k)`, { says: ['1,000,000,000 points'] }],
]);

// prettier-ignore
cases('what is replaced before reading', [
  ['a variable', 'wd=w,xf=$|xf', { variables: { xf: '8k' }, on: '$xf', title: 'The variable xf is **8k**.', says: ['8 KiB'] }],
  ['one without a value', 'wd=w,xf=$|xf', { says: ['The variable xf has no value.', '**xfersize**'] }],
  ['a host marker', 'hd=a\nhd=b\nsd=s_$ho|st,lun=x', { on: '$host', says: ['for each host, with a and b in this place'] }],
  ["a host's number", 'hd=a\nhd=b\nsd=s#ho|st,lun=x', { says: ['with 0 and 1 in'] }],
  ['the number of hosts', 'hd=a\nhd=b\nsd=s,th=#ho|sts', { title: 'The number of hosts: **2**.' }],
  ['an include', `include=s|ds\n--- ../sds\n${SDS}wd=w`, { title: `Reads **${pathOf('../sds')}**, which defines 3 sds and 1 wd.` }],
]);

test.each(['# sd=|s $host', 'sd=s rem|ark', 'sd=s,wh|at=1', 'eof\nsd=|s', 'include=no|where', '|'])(
  'nothing on %j',
  (fixture) => {
    const { profile, cursor } = open(fixture);
    expect(getHover(profile, cursor)).toBeUndefined();
  },
);

function everyHover(opened) {
  const positions = [...opened.texts.keys()].flatMap((file) => positionsIn(opened, file));
  return positions.map((at) => getHover(opened.profile, at)?.markdown ?? '').join('\n');
}

test.each(['<img/src=x>', '`x`', '__x__', '&amp;x', 'www.x.com', 'x@y.zz', '~~x~~'])(
  "a user's %s stays inert wherever it is shown",
  (text) => {
    const opened = open(
      `
      hd=${text}
      include=./${text.replace('=', '')}
      sd=a${text},lun=$lun,size=${text}
      sd=c${text},lun=b,count=(1,2)
      sd=m$host,lun=m
      wd=${text},sd=c*,xf=4k
      wd=v,sd=(a${text},c*)
      rd=${text},wd=${text},iorate=max,forx=8k
      --- ${text.replace('=', '')}
      sd=default,size=1g,journal=${text}
      `,
      { variables: { lun: text } },
    );
    const markdown = everyHover(opened);
    expect(markdown.replace(/\\(.)/g, '$1')).toContain(text);
    expect(markdown).not.toContain(text);
  },
);

test('a link or a bar in a value breaks out of no table', () => {
  const opened = open('|sd=s,lun=$lun', { variables: { lun: 'a](command:x)|b' } });
  expect(everyHover(opened)).not.toMatch(/[^\\]\]\(|[^\\]\|b/);
  expect(everyHover(opened)).toContain('\\|b');
});

test.each(['(url,me,secret)', '(url,secret)'])(
  'the password of cloud=%s is never shown',
  (value) => {
    const opened = open(`fsd=default,cloud=${value}\nfsd=f,cloud=${value}\nfwd=w,fsd=f`);
    expect(everyHover(opened)).toContain('| cloud |');
    expect(everyHover(opened)).not.toContain('secret');
  },
);
