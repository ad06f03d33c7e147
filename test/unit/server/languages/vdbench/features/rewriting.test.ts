import { describe, expect, test } from 'vitest';
import { formatEdits, spellOutEdits } from '#server/languages/vdbench/features/format';
import { edited, open, textOf } from '#test/support/fixture';

/** Rewrites the file with the cursor, or else the profile. With no result, nothing may change. */
function check(editsOf, fixture, result = fixture.replace('|', ''), options = {}) {
  const opened = open(fixture, options);
  const edits = editsOf(opened.profile, opened.cursor?.file ?? opened.file);
  expect(textOf(edited(opened, edits))).toBe(result);
}

describe('the formatter', () => {
  const format = (profile, file) => formatEdits(profile, file, '  ');

  // prettier-ignore
  test.each([
    ['puts definitions at the margin', '  sd=a\n\twd=w', 'sd=a\nwd=w'],
    ['indents what goes on', 'sd=a,\nlun=x\n\t\tsize=1g\nwd=w\nsd=(a,\nb)', 'sd=a,\n  lun=x\n  size=1g\nwd=w\n  sd=(a,\n  b)'],
    ['but not general parameters', ' compratio=2\n validate=yes', 'compratio=2\nvalidate=yes'],
    ['trims the ends of lines', 'sd=a \t\n# note  \n', 'sd=a\n# note\n'],
    ['keeps one empty line', '\n\nsd=a\n \n\n\nwd=w\n\n\n', 'sd=a\n\nwd=w\n'],
    ['keeps CRLF', 'SD=a, \r\nlun=x\r\n\r\n\r\nwd=w\r\n', 'sd=a,\r\n  lun=x\r\n\r\nwd=w\r\n'],
    ['lowers keywords, and nothing else', 'SD=Disk,LUN=/A,Size=1G,WHAT=1', 'sd=Disk,lun=/A,size=1G,WHAT=1'],
    ['leaves a blank inside a line, which cuts it', 'wd=w, RDPCT=70', undefined],
    ['leaves comments where they are', 'sd=a\n     # aligned\n', undefined],
    ['leaves all after eof', ' sd=a\neof\n  SD=b  \n\n\n', 'sd=a\neof\n  SD=b  \n\n\n'],
    ['leaves a capital that host markers look at', 'hd=a\nsd=s$host,lun=x\nSD=t,LUN=y', 'hd=a\nsd=s$host,lun=x\nSD=t,lun=y'],
    ['changes only its own file', ' sd=a\ninclude=./more\n--- more\n| LUN=x', ' sd=a\ninclude=./more\n--- more\nlun=x'],
  ])('%s', (_, fixture, result) => check(format, fixture, result));

  test('leaves what a variable holds', () => {
    check(format, 'sd=a,$MORE,Size=1g', 'sd=a,$MORE,size=1g', { variables: { MORE: 'LUN=x' } });
  });
});

describe('spelling out', () => {
  // prettier-ignore
  test.each([
    ['each abbreviation', 'rd=r,el=30m,in=6,forx=(4K),\n  FORTH=32,io=max', 'rd=r,elapsed=30m,interval=6,forxfersize=(4K),\n  forthreads=32,iorate=max'],
    ['by its section', 'co=2\nsd=s,co=(1,2)\nrd=r,co=3', 'compratio=2\nsd=s,count=(1,2)\nrd=r,compratio=3'],
    ['to the synonym that was begun', 'wd=w,re=5\nwd=v,wr=5', 'wd=w,readpct=5\nwd=v,writepct=5'],
    ['not where the full keyword reads the value differently', 'fwd=w,filesel=(random,once)', undefined],
    ['nor where it would keep a range together', 'wd=w,hos=(h1-h2)', undefined],
    ['nor an item with a fault', 'rd=r,el=30s', undefined],
    ['nor loose items, which an include can put anywhere', 'co=2', undefined],
    ['nor in a file that two sections include', 'sd=s\ninclude=./x\nrd=r\ninclude=./x\n--- x\n|co=(1,2)', undefined],
  ])('%s', (_, fixture, result) => check(spellOutEdits, fixture, result));

  test('not into the name of a variable, which overwrites it in 5.04.05', () => {
    const options = { version: '5.04.05', variables: { elapsed: '4' } };
    check(spellOutEdits, 'rd=r,el=60,in=2', 'rd=r,el=60,interval=2', options);
  });
});
