import { describe, expect, test } from 'vitest';
import { rename, prepareRename } from '#server/languages/vdbench/features/rename/rename';
import {
  analysed,
  dedent,
  edited,
  open,
  pathOf,
  ROOT_FILE,
  textAt,
  textOf,
} from '#test/support/fixture';

/** Files whose names end in `.vdb` are further open profiles. */
function renamed(fixture, name, options) {
  const opened = open(fixture, options);
  const roots = [...opened.texts.keys()].filter((file) => file.endsWith('.vdb'));
  const others = roots.map((root) => analysed(opened.texts, { root }).profile);
  const edits = rename(opened.profile, opened.cursor, name, others);
  return edits.refusal ?? textOf(edited(opened, edits));
}

const FOUR = 'sd=a1\nsd=a2\nsd=a3\nsd=a4\n';

describe('renames', () => {
  // prettier-ignore
  test.each([
    ['from the definition', 'sd=|a\nwd=a,sd=a\nrd=a,wd=a,sd=a', 'b', 'sd=b\nwd=a,sd=b\nrd=a,wd=a,sd=b'],
    ['from a reference', 'wd=w\nrd=r,wd=(x,\n  |w)', 'v', 'wd=v\nrd=r,wd=(x,\n  v)'],
    ['an rd', 'rd=|r,wd=r', 'q', 'rd=q,wd=r'],
    ['only its case', 'fsd=|a\nfwd=w,fsd=a', 'A', 'fsd=A\nfwd=w,fsd=A'],
    ['a wildcard that still matches stays', 'sd=|a1\nsd=a2\nwd=w,sd=a*', 'a9', 'sd=a9\nsd=a2\nwd=w,sd=a*'],
    ['one that would lose it is spelled out', 'sd=|a1\nsd=a2\nwd=w,sd=a*', 'b', 'sd=b\nsd=a2\nwd=w,sd=(b,a2)'],
    ['and one that would gain it', 'sd=|b\nsd=a2\nwd=w,sd=a*', 'a1', 'sd=a1\nsd=a2\nwd=w,sd=a2'],
    ['with ranges where it can', `sd=|a0\n${FOUR}wd=w,sd=(x,a*)`, 'b', `sd=b\n${FOUR}wd=w,sd=(x,b,a1-a4)`],
    ['a range is split', `${FOUR}sd=|a5\nsd=a6\nwd=w,sd=(a1-a6)`, 'b', `${FOUR}sd=b\nsd=a6\nwd=w,sd=(a1-a4,b,a6)`],
    ['from the end of a range', `${FOUR}wd=w,sd=(a1-a|4)`, 'b', `${FOUR.replace('a4', 'b')}wd=w,sd=(a1-a3,b)`],
    ['a hyphen gets quotes in a list', 'sd=|a\nwd=w,sd=(a,c)\nwd=v,sd=a', 'x-y', 'sd=x-y\nwd=w,sd=("x-y",c)\nwd=v,sd=x-y'],
    ['and loses them', 'sd=|x-y\nwd=w,sd=("x-y",c)', 'a', 'sd=a\nwd=w,sd=(a,c)'],
    ['a target', 'fsd=|a\nfwd=w,fsd=a,target=a', 'b', 'fsd=b\nfwd=w,fsd=b,target=b'],
    ['in a faulty list', 'sd=|a\nwd=v,sd=(a,b', 'e', 'sd=e\nwd=v,sd=(e,b'],
    ['a range beside a variable with no value', `${FOUR.replace('a4', '|a4')}wd=w,sd=(a1-a4),xf=$x`, 'b', `${FOUR.replace('a4', 'b')}wd=w,sd=(a1-a3,b),xf=$x`],
    ['beside variables that select no sd', 'sd=|a,lun=$l,size=$s\nwd=w$n,sd=a,xfersize=(4k,50,\n$x,50)\nrd=r,wd=$w', 'e', 'sd=e,lun=$l,size=$s\nwd=w$n,sd=e,xfersize=(4k,50,\n$x,50)\nrd=r,wd=$w'],
    ['to the name that a reference misses', 'sd=|dsik\nwd=w,sd=disk', 'disk', 'sd=disk\nwd=w,sd=disk'],
    ['the second of two namesakes alone', 'sd=a\nsd=|a\nwd=w,sd=(a,a*)', 'b', 'sd=a\nsd=b\nwd=w,sd=(a,a*)'],
    ['copies', 'sd=|d,count=(1,4)\nwd=w,sd=(d1-d3)\nwd=v,sd=d4', 'disk', 'sd=disk,count=(1,4)\nwd=w,sd=(disk1-disk3)\nwd=v,sd=disk4'],
    ['their wildcard follows', 'sd=|d,count=(1,12)\nwd=w,sd=d*\nwd=v,sd=d1*', 'e', 'sd=e,count=(1,12)\nwd=w,sd=e*\nwd=v,sd=e1*'],
    ['unless it has others', 'sd=data\nsd=|d,count=(1,3)\nwd=w,sd=d*', 'e', 'sd=data\nsd=e,count=(1,3)\nwd=w,sd=(data,e1-e3)'],
    ['to a mask', 'sd=|d,count=(9,2)\nwd=w,sd=(d9-d10)', 'e%02d', 'sd=e%02d,count=(9,2)\nwd=w,sd=(e09,e10)'],
    ["a template's count", 'fsd=default,count=(1,2)\nfsd=|f\nfwd=w,fsd=f2', 'g', 'fsd=default,count=(1,2)\nfsd=g\nfwd=w,fsd=g2'],
    ['a host', 'hd=|h,system=lab\nsd=s,host=lab\nwd=w,host=h', 'g', 'hd=g,system=lab\nsd=s,host=lab\nwd=w,host=g'],
    ['whose machine stays', 'hd=|lab,jvms=2\nwd=w,host=lab', 'g', 'hd=g,system=lab,jvms=2\nwd=w,host=g'],
    ["also below a template's system", 'hd=default,system=x\nhd=|lab', 'g', 'hd=default,system=x\nhd=g,system=lab'],
    ['with its clients', 'hd=|h,system=x,clients=2\nwd=w,host=h_cl1', 'g', 'hd=g,system=x,clients=2\nwd=w,host=g_cl1'],
    ['on a line that hosts repeat', 'hd=a\nhd=b\nsd=|s\nwd=w$host,sd=s', 't', 'hd=a\nhd=b\nsd=t\nwd=w$host,sd=t'],
    ['across an include', 'include=./sds\nwd=w,sd=|a\n--- sds\nsd=a', 'b', 'include=./sds\nwd=w,sd=b\n--- sds\nsd=b'],
    [
      'in each open profile that shares the include',
      'include=./sds\nwd=w,sd=|a\n--- sds\nsd=a\n--- 2.vdb\ninclude=./sds\nwd=v,sd=a\n--- 3.vdb\nsd=a', 'b',
      'include=./sds\nwd=w,sd=b\n--- sds\nsd=b\n--- 2.vdb\ninclude=./sds\nwd=v,sd=b\n--- 3.vdb\nsd=a',
    ],
  ])('%s', (_, fixture, name, result) => expect(renamed(fixture, name)).toBe(dedent(result)));
});

describe('refuses', () => {
  // prettier-ignore
  test.each([
    ['a name that is taken', 'fsd=|a\nfsd=b', 'B', 'fsd=b already exists.'],
    ['copies that would take one', 'sd=|d,count=(1,2)\nsd=e2', 'e', 'sd=e2 already exists.'],
    ["another host's machine", 'hd=|a\nhd=b,system=lab', 'lab', 'lab is already the system= of hd=b. Choose another name.'],
    ['a number', 'rd=|r', '24h', 'Vdbench would read 24h as a number. Choose another name.'],
    ['copies that would be numbers', 'sd=|d,count=(1,2)', '1e', 'Vdbench would read 1e1 as a number. Choose another name.'],
    ['a broken mask', 'sd=|d,count=(1,2)', 'e%q', 'no valid place for a number'],
    ['a separator', 'sd=|a', 'a,b', 'Use letters, digits'],
    ['a wildcard', 'sd=|a', 'a*', 'Use letters, digits'],
    ['nothing', 'sd=|a', '', 'Use letters, digits'],
    ['default', 'wd=|a', 'default', 'is reserved'],
    ['a word of the rd', 'sd=|a', 'single', 'is reserved'],
    ['an operation', 'fwd=|a', 'read', 'is reserved'],
    ['a long name under validation', 'validate=yes\nsd=|a', 'ninechars', 'at most 8 characters'],
    ['a template', 'sd=|default', 'b', 'Put the cursor on the name'],
    ['a wildcard under the cursor', 'sd=a\nwd=w,sd=|a*', 'b', 'Put the cursor on the name'],
    ['one copy', 'sd=d,count=(1,2)\nwd=w,sd=|d1', 'b', 'd1 is a numbered copy. Rename sd=d instead.'],
    ['the host that no line defines', 'wd=w,host=|localhost', 'b', 'is not defined'],
    ['a name with a host marker', 'sd=|s$host', 'b', 'comes from a variable or a host marker'],
    ['a name with a variable that has no value', 'sd=|s$n', 'b', 'comes from a variable or a host marker'],
    ['a label that $host spreads', 'hd=|a\nsd=s$host', 'b', 'because $host'],
    ['a label in a list of commands', 'startcmd=(date,a)\nhd=|a', 'b', 'would then execute it'],
    ['a list that grows too long', 'sd=|e\nsd=d%04d,count=(1,600)\nwd=w,sd=d*', 'd_', 'line 3: This reference would need a list of more than 512 words'],
    ['a name that another includer has', 'include=./sds\nwd=w,sd=|a\n--- sds\nsd=a\n--- 2.vdb\ninclude=./sds\nsd=b', 'b', 'In 2.vdb: sd=b already exists.'],
    [
      'a shared wildcard that includers read differently',
      'sd=a2\ninclude=./all\n--- all\nsd=|a1\nwd=w,sd=a*\n--- 2.vdb\nsd=a3\ninclude=./all', 'b',
      'In all, line 2, as 2.vdb includes it: This reference would select different sds',
    ],
    [
      'a shared wildcard that only one includer needs changed',
      'include=./sds\ninclude=./wds\n--- sds\nsd=|a1\nsd=a2\n--- wds\nwd=w,sd=a*\n--- 2.vdb\nsd=a1\nsd=a2\ninclude=./wds', 'b',
      'In wds, line 1, as 2.vdb includes it: This reference would select different sds',
    ],
    [
      'a shared reference to a name that each profile defines',
      'sd=|a\ninclude=./wds\n--- wds\nwd=w,sd=a\n--- 2.vdb\nsd=a\ninclude=./wds', 'b',
      'In wds, line 1, as 2.vdb includes it: This reference would select different sds',
    ],
    ['a range in a faulty list', 'sd=|a2\nwd=v,sd=(a1-a3,b-c)', 'e', 'line 2: This list has an error'],
    ['a reference with no value', 'sd=|a\nwd=w,sd=(a,$x)', 'b', 'In main.vdb, line 2: $x has no value'],
    ['a placeholder of a template', 'sd=|a\nwd=w,sd={{ disks }}', 'b', 'line 2: An unfilled template placeholder'],
    ['a variable in quotes', 'sd=|a\nwd=w,sd="$x"', 'b', 'line 2: $x has no value'],
    ['another name with no value', 'sd=|a1\nsd=a$n\nwd=w,sd=a*', 'b', 'line 2: $n has no value'],
    ['a count with no value', 'sd=|a0\nsd=a,count=(1,$n)\nwd=w,sd=a*', 'b', 'line 2: $n has no value'],
    ['a variable that stands for whole items', 'sd=|a\nwd=w,$more', 'b', 'line 2: $more has no value'],
    ['an include with no value', 'sd=|a\ninclude=$wds', 'b', 'line 2: $wds has no value'],
    ['an include that is missing', 'sd=|a\ninclude=./wds', 'b', 'line 2: The included file cannot be read'],
  ])('%s', (_, fixture, name, reason) => expect(renamed(fixture, name)).toContain(reason));

  test('a reference that a variable makes', () => {
    const result = renamed('sd=|a\nwd=w,sd=$x', 'b', { variables: { x: 'a' } });
    expect(result).toContain('line 2: This reference comes from a variable');
  });

  test.each(['sd=a$n', 'sd=a,count=(1,$n)'])('to spell out a wildcard over %s', (line) => {
    const fixture = `sd=|a0\n${line}\nwd=w,sd=a*`;
    const options = { variables: { n: '2' } };
    expect(renamed(fixture, 'b', options)).toContain('line 3: This reference would become a list');
    expect(renamed(fixture, 'a9', options)).toBe(`sd=a9\n${line}\nwd=w,sd=a*`);
  });
});

test.each([
  ['s|d=disk', 'disk', ROOT_FILE],
  ['sd=a-b\nwd=w,sd=(x,"a-|b")', 'a-b', ROOT_FILE],
  ['include=./sds\n--- sds\nhost=(lab,|h)', 'h', pathOf('sds')],
])('the editor is told which text %j renames', (fixture, name, file) => {
  const opened = open(fixture);
  const { span } = prepareRename(opened.profile, opened.cursor);
  expect([textAt(opened, span), span.file]).toEqual([name, file]);
});
