import { describe, expect, test } from 'vitest';
import { getCompletions } from '#server/languages/vdbench/features/completion/completion';
import { KINDS, usableKeywords } from '#server/languages/vdbench/keywords/table';
import { dedent, edited, open, textOf } from '#test/support/fixture';

function check(fixture, { exactly, first = [], has = [], lacks = [], pick, gives, ...options }) {
  const opened = open(fixture, options);
  const { span, entries } = getCompletions(opened.profile, opened.cursor);
  const labels = entries.map(({ label }) => label);
  if (exactly) expect(labels).toEqual(exactly);
  expect(labels.slice(0, first.length)).toEqual(first);
  expect(labels).toEqual(expect.arrayContaining(pick ? [...has, pick] : has));
  expect(labels.filter((label) => lacks.includes(label))).toEqual([]);
  expect(labels).toEqual([...new Set(labels)]);
  if (!pick) return;
  const { text = pick, suffix = '' } = entries.find(({ label }) => label === pick);
  const result = textOf(edited(opened, [{ span, text: text + suffix }]));
  expect(result.slice(-dedent(gives).length)).toBe(dedent(gives));
}

function cases(name, rows) {
  describe(name, () => test.each(rows)('%s', (_, fixture, expected) => check(fixture, expected)));
}

const SDS = 'sd=sd1,lun=a\nsd=sd2,lun=b\nsd=log,lun=c\n';
const WDS = `${SDS}wd=w1,sd=sd1\nwd=w2,sd=sd2\n`;
const FILES = 'fsd=f1,anchor=a\nfsd=f2,anchor=b\nfwd=w,fsd=f1\n';
const HOSTS = 'hd=h1,system=a\nhd=h2,system=b\n';

// prettier-ignore
cases('keywords', [
  ['an empty file starts with a definition', '|', { first: ['sd', 'fsd'], has: ['compratio', 'include'], lacks: ['lun'] }],
  ['of an sd', 'sd=s,|', { first: ['lun', 'size'], lacks: ['rdpct', 'wd', 'streams', 'include'] }],
  ['of a wd', `${SDS}wd=w,|`, { first: ['sd', 'xfersize', 'rdpct'], lacks: ['lun', 'elapsed'] }],
  ['of a raw rd', `${WDS}rd=r,|`, { first: ['wd', 'iorate', 'elapsed'], lacks: ['fwdrate', 'format'] }],
  ['of a file rd', `${FILES}rd=r,|`, { first: ['fwd', 'fwdrate', 'format'], lacks: ['iorate', 'forseekpct'] }],
  ['of an hd', 'hd=h,|', { first: ['system'], lacks: ['lun'] }],
  ['given ones are left out, also behind the cursor', 'sd=s,lun=a,|,size=1g', { has: ['threads'], lacks: ['lun', 'size'] }],
  ['given in short or by another name', `${SDS}wd=w,xf=4k,writepct=3,|`, { lacks: ['xfersize', 'rdpct', 'writepct'] }],
  ['a loop counts in both its spellings', `${WDS}rd=r,forth=2,|`, { lacks: ['threads', 'forthreads'] }],
  ['commands can be given again', `${WDS}rd=r,startcmd=a,|`, { has: ['startcmd'] }],
  ["a template's can be given again", 'sd=default,size=1g\nsd=s,|', { has: ['size'] }],
  ["but not a template's wd", `${WDS}rd=default,wd=w1\nrd=r,|`, { lacks: ['wd'] }],
  ['a template takes no lun', 'sd=default,|', { lacks: ['lun'] }],
  ['a wd takes no threads', `${SDS}wd=w,|`, { lacks: ['threads'] }],
  ['unless sds are concatenated', `concatenatesds=yes\n${SDS}wd=w,|`, { has: ['threads'] }],
  ['too new ones are left out', 'fsd=f,|', { version: '5.04.06', has: ['anchor'], lacks: ['mask'] }],
  ['a new one gets its =', 'sd=s,si|', { pick: 'size', gives: 'sd=s,size=' }],
  ['an old one keeps its value', 'sd=s,s|i=1g', { pick: 'size', gives: 'sd=s,size=1g' }],
  ['one in front leaves the next alone', 'sd=s,|size=1g', { pick: 'lun', gives: 'sd=s,lun=,size=1g', lacks: ['size'] }],
  ['rd is the start of rdpct', `${SDS}wd=w,rd|`, { pick: 'rdpct', gives: 'wd=w,rdpct=', lacks: ['elapsed'] }],
  ['in capitals', 'sd=s,SI|', { pick: 'size', gives: 'sd=s,size=' }],
  ['after a list', `${SDS}wd=w,sd=(sd1,sd2),|`, { first: ['xfersize'] }],
  ['in a profile on one line', 'sd=s,lun=a,wd=w,sd=s,|,rd=r', { first: ['xfersize'] }],
  ['after a character outside the BMP', 'sd=s,lun=😀,th|', { pick: 'threads', gives: '😀,threads=' }],
]);

// prettier-ignore
cases('at the start of a line', [
  ['after a comma the definition goes on', 'sd=s,lun=a,\n  |', { first: ['size'], has: ['wd'], lacks: ['lun'] }],
  ['also past a comment', 'sd=s,lun=a, # why\r\n# more\r\n  si|\r\n', { pick: 'size', gives: '  size=\r\n' }],
  ['without a comma a new one is likelier', 'sd=s,lun=a\n|', { first: ['wd', 'sd', 'rd'], has: ['size'] }],
  ['no way back to an earlier section', `${WDS}rd=r\n|`, { first: ['rd'], lacks: ['hd', 'fsd', 'lun'] }],
  ['nor past the section below', 'sd=s,lun=a\n|\nsd=t,lun=b', { has: ['sd'], lacks: ['wd', 'rd'] }],
  ['a file profile has no sds', 'fsd=f,anchor=a\n|', { first: ['fwd', 'fsd', 'rd'], lacks: ['sd', 'wd'] }],
  ['an include carries the section in', 'wd=w\ninclude=./more\n--- more\n|', { has: ['rdpct'], lacks: ['include', 'lun'] }],
  ['and out again', 'include=./more\n|\n--- more\nwd=w', { has: ['rdpct'], lacks: ['lun'] }],
]);

// prettier-ignore
cases('values', [
  ['words', 'sd=s,openflags=|', { first: ['o_direct'], pick: 'o_sync', gives: 'openflags=o_sync' }],
  ['the whole word is replaced', 'sd=s,openflags=o_|dsync,size=1g', { pick: 'o_direct', gives: 'flags=o_direct,size=1g' }],
  ['a list leaves out what it has', 'sd=s,openflags=(o_direct,|)', { has: ['fsync'], lacks: ['o_direct'] }],
  ['sizes', `${SDS}wd=w,xf=|`, { has: ['4k', '(4k,50,64k,50)'] }],
  ['no list inside a list', `${SDS}wd=w,xf=(|)`, { has: ['4k'], lacks: ['(4k,50,64k,50)'] }],
  ['rates', `${WDS}rd=r,iorate=|`, { first: ['max', 'curve'] }],
  ['a curve is no entry of a list', `${WDS}rd=r,iorate=(100,|)`, { has: ['max'], lacks: ['curve'] }],
  ['too new ones are left out', `${SDS}wd=w,seekpct=|`, { version: '5.04.06', has: ['eof'], lacks: ['seqnz'] }],
  ['none for an unknown keyword', 'sd=s,what=|', { exactly: [] }],
  ['nor right before one', `${WDS}rd=r,iorate=|(1,2)`, { exactly: [] }],
  ['none right after a list', 'sd=s,openflags=(o_direct)|', { exactly: [] }],
]);

// prettier-ignore
cases('names', [
  ['with wildcards', `${SDS}wd=w,sd=|`, { exactly: ['sd1', 'sd2', 'log', 'sd*', '*'] }],
  ['of workloads', `${WDS}rd=r,wd=w|`, { exactly: ['w1', 'w2', 'w*'], pick: 'w*', gives: 'wd=w*' }],
  ['an rd can deal its sds out', `${WDS}rd=r,sd=|`, { has: ['sd1', 'single', 'range'] }],
  ['but not in a list', `${WDS}rd=r,sd=(|)`, { has: ['sd1'], lacks: ['single'] }],
  ['of copies', 'sd=d,lun=a,count=(1,2)\nwd=w,sd=|', { exactly: ['d1', 'd2', 'd*'] }],
  ['from an include', 'include=./sds\nwd=w,sd=|\n--- sds\nsd=far,lun=a', { exactly: ['far'] }],
  ['no template', 'sd=default,size=1g\nsd=s,lun=a\nwd=w,sd=|', { exactly: ['s'] }],
  ['a list leaves out what its range has', `${SDS}wd=w,sd=(sd1-sd2,|)`, { first: ['log'], lacks: ['sd1', 'sd2'] }],
  ['a range ends in no wildcard', `${SDS}wd=w,sd=(sd1-|)`, { pick: 'sd2', gives: '(sd1-sd2)', lacks: ['sd*', 'sd1'] }],
  ['a hyphen gets quotes in a list', 'sd=a-b,lun=a\nwd=w,sd=(|)', { pick: 'a-b', gives: 'sd=("a-b")' }],
  ['but not twice', 'sd=a-b,lun=a\nwd=w,sd=("a-|")', { pick: 'a-b', gives: 'sd=("a-b")' }],
  ['and not alone', 'sd=a-b,lun=a\nwd=w,sd=a-|', { pick: 'a-b', gives: 'sd=a-b' }],
  ['hosts of a wd', `${HOSTS}wd=w,host=|`, { exactly: ['h1', 'h2', 'h*'] }],
  ['hosts of an fwd take no wildcard', `${HOSTS}fwd=w,host=|`, { exactly: ['h1', 'h2'] }],
  ['nor does a target', `${FILES}target=|`, { exactly: ['f1', 'f2'] }],
  ['replay groups', 'rg=g,devices=1\nsd=s,replay=|', { exactly: ['g'] }],
  ['a new definition counts on', 'sd=sd1,lun=a\nsd=|', { exactly: ['sd2', 'default'] }],
  ['or takes a name that is missing', 'sd=|\nwd=w,sd=(log,x*)\nrd=r,sd=single', { exactly: ['log', 'sd1', 'default'] }],
]);

// prettier-ignore
cases('in broken text', [
  ['an open list', `${SDS}wd=w,sd=(sd1,|`, { pick: 'sd2', gives: 'sd=(sd1,sd2' }],
  ['an open list that swallows the next line', `${SDS}wd=w,sd=(sd1,|\nrd=r,wd=w`, { pick: 'log', gives: '(sd1,log\nrd=r,wd=w' }],
  ['a list that goes on in an empty line', `${SDS}wd=w,sd=(sd1,\n  |`, { first: ['sd2'], lacks: ['rd'] }],
  ['the middle line of a list', `${SDS}wd=w,sd=(sd1,\n  l|,\n  sd2)`, { pick: 'log', gives: '  log,\n  sd2)' }],
  ['an open quote', `${SDS}wd=w,sd="s|`, { pick: 'sd1', gives: 'sd="sd1' }],
  ['after faulty items', `${SDS}wd=w,,what,rdpct=),|`, { first: ['sd'] }],
  ['after a nameless definition', 'sd=,|', { first: ['lun'] }],
  ['in a definition out of order', `${WDS}sd=late,lun=d,|`, { first: ['size'] }],
  ['no keywords in the value of a lost line', 'sd=s$host,\n lun=a,\n size=|', { exactly: [] }],
]);

// prettier-ignore
cases('where Vdbench reads nothing', [
  ['a comment', '# sd=s,|', { exactly: [] }],
  ['after a blank', 'sd=s, |', { exactly: [] }],
  ['after eof', 'eof\n|', { exactly: [] }],
  ['a blank between quotes is read', 'sd=s,lun="a b",|', { first: ['size'] }],
  ['the codes of findings', '# benchlens-ignore short-run buf|', { pick: 'buffered-io', gives: 'short-run buffered-io' }],
  ['also in a remark', 'sd=s # benchlens-ignore-file |', { has: ['buffered-io'] }],
]);

// prettier-ignore
cases('variables', [
  ['those with a value', 'sd=s,size=$|', { variables: { size: '1g' }, exactly: ['$size', '$host'] }],
  ['those used elsewhere', 'sd=s,lun=$disk\nsd=t,lun=!d|', { exactly: ['!disk', '!host'] }],
  ['inside a path', 'sd=s,lun=/a/$d|i/b', { variables: { dir: 'x' }, pick: '$dir', gives: 'lun=/a/$dir/b' }],
  ['in an include', 'include=$|', { variables: { dir: 'x' }, has: ['$dir'] }],
  ['a long value shifts nothing', 'sd=s,lun=$d,si|', { variables: { d: '/a/long/path' }, pick: 'size', gives: '$d,size=' }],
]);

const TREE = '\n--- sds.txt\n--- .hidden\n--- parts/my disks\n';

// prettier-ignore
cases('include paths', [
  ['beside the profile, without itself', `include=|${TREE}`, { exactly: ['sds.txt', 'parts/'] }],
  ['in a folder', `include=parts/|${TREE}`, { exactly: ['my disks'] }],
  ['with a blank', `include=./parts/my d|${TREE}`, { pick: 'my disks', gives: `include=./parts/my disks${TREE}` }],
  ['none in a missing folder', `include=nowhere/|${TREE}`, { exactly: [] }],
]);

// prettier-ignore
cases('luns and anchors', [
  ['a new file first', `sd=s,lun=|${TREE}--- s.dat\n`, { exactly: ['s_2.dat', 'sds.txt', 's.dat', 'parts/'] }],
  ['what is typed first', `sd=s,lun=sd|${TREE}`, { first: ['sd'], has: ['sds.txt'] }],
  ['a blank gets quotes', `sd=s,lun=parts/m|${TREE}`, { pick: 'my disks', gives: `lun=parts/"my disks"${TREE}` }],
  ['but not twice', `sd=s,lun="parts/my |"${TREE}`, { pick: 'my disks', gives: `lun="parts/my disks"${TREE}` }],
  ['a folder keeps the one slash', `sd=s,lun=pa|/x${TREE}`, { pick: 'parts/', gives: `lun=parts/x${TREE}` }],
  ['only folders for an anchor', `fsd=f,anchor=|${TREE}`, { exactly: ['f.tree', 'parts/'] }],
  ['no device', 'sd=s,lun=/dev/|\n--- /dev/sda\n', { exactly: [] }],
]);

test('of thousands of names, the first that fit are sent, and the editor asks again', () => {
  const { profile, cursor } = open('sd=d,lun=a,count=(100,5000)\nwd=w,sd=d49|');
  const { entries, isPartial } = getCompletions(profile, cursor);
  expect(isPartial).toBe(true);
  expect(entries.slice(0, 3).map(({ label }) => label)).toEqual(['d*', 'd490', 'd491']);
  expect(entries.length).toBeLessThan(120);
});

test.each(KINDS)('each keyword that an %s is offered has its documentation', (kind) => {
  const { profile, cursor } = open(`${kind}=a,|`);
  const { entries } = getCompletions(profile, cursor);
  const docs = new Map(usableKeywords(kind).map(({ name, doc }) => [name, doc]));
  expect(entries).not.toEqual([]);
  for (const { label, doc } of entries) expect(doc).toContain(docs.get(label));
});
