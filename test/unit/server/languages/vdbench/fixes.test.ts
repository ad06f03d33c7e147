import { describe, expect, it } from 'vitest';
import {
  applied,
  findings,
  FSD,
  FWD,
  lines,
  raw,
  RD,
  SD,
  tree,
  WD,
} from '#test/support/vdbenchLanguage';

/** The first fix of the first finding gives `expected`, which has no finding left. */
function check(text, expected, options?) {
  const [{ fixes }] = findings(text, options);
  expect(applied(text, fixes[0])).toBe(expected);
  expect(findings(expected, options)).toEqual([]);
}

describe('the quick fix of an item', () => {
  it.each([
    ['sd', 'threds=4', 'threads=4'],
    ['wd', 'bs=8k', 'xfersize=8k'],
    ['wd', 'rdpct=70%', 'rdpct=70'],
    ['wd', 'seekpct=50%', 'seekpct=50'],
    ['wd', 'seekpct=randon', 'seekpct=random'],
    ['wd', 'xfersize=4kib', 'xfersize=4k'],
    ['wd', 'xfersize=1024 k', 'xfersize=1024k'],
    ['wd', 'rdpct=10,rdpct=90', 'rdpct=90'],
    ['wd', 'rdpct=70)', 'rdpct=70'],
    ['wd', ',rdpct=70', 'rdpct=70'],
    ['rd', ' elapsed=60', 'elapsed=60'],
    ['rd', 'elapsed=60 interval=5', 'elapsed=60,interval=5'],
    ['rd', 'elapsed = 60', 'elapsed=60'],
    ['rd', 'forthreads=(1, 2, 4)', 'forthreads=(1,2,4)'],
    ['rd', 'elapsed=30s', 'elapsed=30'],
    ['rd', 'elapsed=5min', 'elapsed=5m'],
    ['rd', 'elapsed=1h30m', 'elapsed=90m'],
    ['rd', 'elapsed=20d', 'elapsed=480h'],
    ['rd', 'elapsed=3,600', 'elapsed=3600'],
    ['rd', 'forthreads=1,2,4', 'forthreads=(1,2,4)'],
    ['rd', 'forthreads=(1,2,elapsed=60', 'forthreads=(1,2),elapsed=60'],
    ['rd', 'seekpct=(0,100)', 'forseekpct=(0,100)'],
    ['rd', 'format=yes', undefined],
    ['top', 'create_anchors=true', 'create_anchors=yes'],
    ['top', 'journal=n', 'journal=no'],
    ['top', '; a note', '# ; a note'],
    ['top', '*pdm output reports', '# pdm output reports'],
  ])('on %s turns %j into %j', (place, before, after) => {
    check(raw({ [place]: before }), raw({ [place]: after }));
  });

  it.each([
    ['fwd', 'file=random', 'fileselect=random'],
    ['fwd', 'rdpct=70', 'rdpct=70,fileio=random'],
    ['fwd', 'operation=raed', 'operation=read'],
    ['fsd', 'wss=30%', 'wss=30'],
  ])('on %s turns %j into %j', (place, before, after) => {
    check(tree({ [place]: before }), tree({ [place]: after }));
  });
});

describe.each(['\n', '\r\n'])('the quick fix of a definition, with %j', (lineBreak) => {
  const unused = 'wd=v,sd=s';
  const all = 'rd=r,wd=*,iorate=max';

  it.each([
    ['corrects a name', lines(SD, 'wd=w,sd=S', RD), raw()],
    ['adds the rate', lines(SD, WD, 'rd=r,wd=w'), raw()],
    ['takes the right kind of rate', lines(SD, WD, 'rd=r,wd=w,fwdrate=max'), raw()],
    ['adds o_direct', lines('sd=s,lun=a.dat,size=1g', WD, RD), raw()],
    ['moves a definition', lines(WD, SD, RD), raw()],
    ['moves the last definition', lines(SD, WD, all, unused), lines(SD, WD, unused, all)],
    ['moves a general parameter', lines(SD, WD, 'validate=yes', RD), raw({ top: 'validate=yes' })],
    ['defines a scratch file', lines(WD, RD), raw().replace('a.dat', 's.dat')],
    [
      'formats once',
      lines(FSD, FWD, 'rd=r,fwd=w,fwdrate=max,format=yes,forthreads=(1,2)'),
      lines(FSD, FWD, 'rd=r,fwd=w,fwdrate=max,format=once,forthreads=(1,2)'),
    ],
    [
      'creates anchors',
      tree().replace('=tree', '=a/b/c'),
      tree({ top: 'create_anchors=yes' }).replace('=tree', '=a/b/c'),
    ],
  ])('%s', (_what, before, after) => {
    check(before.replaceAll('\n', lineBreak), after.replaceAll('\n', lineBreak));
  });
});

describe('the quick fix of an include', () => {
  const files = { sds: SD };

  it('drops quotes and a comment', () => {
    check(lines('include="sds" # disks', WD, RD), lines('include=sds', WD, RD), { files });
  });

  it('names the file beside the profile', () => {
    const options = { files: { ...files, '../sds': SD } };
    check(lines('include=sds', WD, RD), lines('include=./sds', WD, RD), options);
  });
});

it("offers no fix for text that comes from a variable's value", () => {
  const found = findings(raw({ rd: 'elapsed=$time' }), { variables: { time: '30s' } });
  expect(found).toMatchObject([{ code: 'invalid-value', fixes: [] }]);
});
