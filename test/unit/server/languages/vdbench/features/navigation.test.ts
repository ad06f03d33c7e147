import { describe, expect, test } from 'vitest';
import { findReferences, findDefinitions } from '#server/languages/vdbench/features/navigation';
import { analysed, dedent, open, pathOf, withMarks } from '#test/support/fixture';

/** The fixture itself marks the expected ranges. */
function check(fixture, find, options) {
  const opened = open(fixture.replace(/[«»]/g, ''), options);
  expect(withMarks(opened, find(opened))).toBe(dedent(fixture).replace('|', ''));
}

describe('go to definition', () => {
  test.each([
    ['a name', 'sd=«a»\nsd=b\nwd=w,sd=|a'],
    ['one name of a list', 'sd=a\nsd=«b»\nwd=w,sd=(a,\n  b|)'],
    ['a wildcard', 'sd=«a1»\nsd=b\nsd=«a2»\nwd=w,sd=a|*'],
    ['a range', 'sd=«a1»\nsd=«a2»\nsd=«a3»\nsd=a4\nwd=w,sd=(a1-a|3)'],
    ['a copy', 'sd=«d»,count=(1,9)\nwd=w,sd=|d7'],
    ['a name with quotes', 'sd="«a-b»"\nwd=w,sd=("a|-b")'],
    ['the right kind of namesake', 'sd=a\nwd=«a»,sd=a\nrd=r,wd=|a'],
    ['a name with a host marker', 'hd=a\nhd=b\nsd=«s$host»\nwd=w,sd=|sb'],
    ['the label in the old form of a host', 'host=(lab,«h»)\nwd=w,host=|h'],
    ['a host by its machine', 'hd=«h»,system=lab\nsd=s,host=|lab'],
    ['a target', 'fsd=a\nfsd=«b»\nfwd=w,fsd=a,target=|b'],
    ['a replay group', 'rg=«g»,devices=1\nsd=s,replay=|g'],
    ['into an include', 'include=./sds\nwd=w,sd=|a\n--- sds\nsd=«a»'],
    ['out of an include', 'sd=«a»\ninclude=./wds\n--- wds\nwd=w,sd=|a'],
    ['an include itself', 'include=./s|ds\n--- sds\n«»sd=a'],
    ['from a list with a fault', 'sd=«a»\nwd=w,sd=(|a,b-c)'],
    ['not an unknown name', 'sd=a\nwd=w,sd=|A'],
    ['not a template', 'sd=default\nwd=w,sd=|default'],
    ['not the host that no line defines', 'wd=w,host=|localhost'],
    ['not a path', 'sd=a,lun=|a'],
  ])('%s', (_, fixture) =>
    check(fixture, ({ profile, cursor }) => findDefinitions(profile, cursor)),
  );

  test('through a variable', () => {
    const find = ({ profile, cursor }) => findDefinitions(profile, cursor);
    check('sd=«long»\nwd=w,sd=$|x', find, { variables: { x: 'long' } });
  });
});

describe('references', () => {
  const find = ({ profile, cursor }) => {
    const { definitions, mentions } = findReferences(profile, cursor);
    return [...definitions, ...mentions];
  };

  test.each([
    ['names, wildcards and ranges', 'sd=«|a2»\nwd=w,sd=(«a2»,b)\nwd=v,sd=«a*»\nrd=r,sd=(«a1-a3»)'],
    ['not those that miss it', 'sd=«|a2»\nwd=w,sd=(a,a22,b*,a3-a5),xf=a2'],
    ['from a reference', 'sd=«a»\nwd=w,sd=«|a»\nwd=v,sd=«*»'],
    ['in a template', 'sd=«|a»\nwd=default,sd=«a»\nwd=w'],
    ['of every copy', 'sd=«|d»,count=(1,2)\nwd=w,sd=(«d1»,«d2»,d3)'],
    ['of one copy', 'sd=«d»,count=(1,2)\nwd=w,sd=(«|d1»,d2)'],
    ['once for a line that hosts repeat', 'hd=a\nhd=b\nsd=«|s»\nwd=w$host,sd=«s»'],
    ['of a host', 'hd=«|h»,system=lab\nsd=s,host=«lab»\nwd=w,host=(«h*»,lab)'],
    ['across files', 'include=./sds\nwd=w,sd=«a»\n--- sds\nsd=«|a»'],
    ['not in comments', 'sd=«|a»\n# wd=w,sd=a\nwd=v sd=a'],
  ])('%s', (_, fixture) => check(fixture, find));

  test('in other profiles that include the definition', () => {
    const fixture = `
      include=./sds
      wd=w,sd=«|a»
      --- sds
      sd=«a»
      --- sharing
      include=./sds
      wd=v,sd=«*»
      --- apart
      sd=a
      wd=v,sd=a
    `;
    check(fixture, ({ texts, profile, cursor }) => {
      const others = ['sharing', 'apart'].map((name) => analysed(texts, { root: pathOf(name) }));
      const found = findReferences(profile, cursor, [profile, ...others.map((one) => one.profile)]);
      return [...found.definitions, ...found.mentions];
    });
  });
});
