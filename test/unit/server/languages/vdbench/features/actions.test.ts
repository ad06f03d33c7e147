import { describe, expect, test } from 'vitest';
import { touches } from '#common/span';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { adapter } from '#server/languages/vdbench';
import { listFixes } from '#server/languages/shared/suppression';
import { edited, open, textOf } from '#test/support/fixture';

function findingsAt({ analysis }, cursor) {
  return listVisibleFindings(analysis, cursor.file).filter(({ span }) => touches(span, cursor));
}

/** Applies the action with this title. `before` and `after` stand around the part that changes. */
function check(fixture, title, result, { before = '', after = '' } = {}) {
  const opened = open(before + fixture + after);
  const offers = findingsAt(opened, opened.cursor).flatMap((finding) =>
    listFixes(opened.analysis, finding, adapter.comments).map((fix) => ({
      ...fix,
      code: finding.code,
    })),
  );
  expect(offers.map((offer) => offer.title)).toContain(title);
  const { edits, code } = offers.find((offer) => offer.title === title);
  const fixed = edited(opened, edits);
  expect(textOf(fixed)).toBe(before + result + after);
  const count = ({ analysis, file }) =>
    listVisibleFindings(analysis, file).filter((finding) => finding.code === code).length;
  expect(count(fixed)).toBeLessThan(count(opened));
}

const SD = 'sd=s,lun=a,size=1g,openflags=o_direct\n';
const WD = 'wd=w,sd=s\n';
const RD = 'rd=r,wd=w,iorate=max\n';

describe('quick fixes', () => {
  // prettier-ignore
  test.each([
    ['wd=w,sd=s,rd|ptc=70\n', 'Change to rdpct', 'wd=w,sd=s,rdpct=70\n'],
    ['wd=w,sd=s,rdpct=|70%\n', 'Change to 70', 'wd=w,sd=s,rdpct=70\n'],
    ['wd=w,sd=s, |rdpct=70\n', 'Remove the space', 'wd=w,sd=s,rdpct=70\n'],
    ['wd=w,sd=|S\n', 'Change to s', 'wd=w,sd=s\n'],
    ['wd=w,sd=s,|rdpct=1,rdpct=2\n', 'Remove rdpct=', 'wd=w,sd=s,rdpct=2\n'],
    ['wd=w,sd=(s,|log)\n', 'Define log as a scratch file', 'sd=log,lun=log.dat,size=1g,openflags=o_direct\nwd=w,sd=(s,log)\n'],
    [`${WD}|sd=t,lun=b\n`, 'Move it above wd=w', `sd=t,lun=b\n${WD}`],
  ])('%j: %s', (fixture, title, result) => check(fixture, title, result, { before: SD, after: RD }));

  test.each([
    ['elapsed=|30s', 'Change to 30', 'elapsed=30'],
    ['forthreads=1,|2,4', 'Change to (1,2,4)', 'forthreads=(1,2,4)'],
    ['forthreads=(1,|2', 'Close the list', 'forthreads=(1,2)'],
  ])('%j: %s', (fixture, title, result) => check(fixture, title, result, { before: SD + WD + RD }));

  test('adds o_direct in front of a remark', () => {
    const result = 'sd=s,lun=a,openflags=o_direct # why\n';
    check('|sd=s,lun=a # why\n', 'Add openflags=o_direct', result, { after: WD + RD });
  });

  test('reach from an include line into the file', () => {
    const before = `${SD}include=./w|d\n${RD}--- wd\n`;
    const opened = open(`${before}wd=w,sd=s,rdpct=70%`);
    const [fix] = listFixes(
      opened.analysis,
      findingsAt(opened, opened.cursor)[0],
      adapter.comments,
    );
    expect(textOf(edited(opened, fix.edits))).toBe(`${before.replace('|', '')}wd=w,sd=s,rdpct=70`);
  });
});

describe('switching a finding off', () => {
  const HERE = 'Ignore percent-negates here';

  // prettier-ignore
  test.each([
    ['above its line', 'wd=w,sd=s,\n  rdpct=|70%\n', 'wd=w,sd=s,\n  # benchlens-ignore percent-negates\n  rdpct=70%\n'],
    ['in the comment that is there', '* benchlens-ignore short-run\nwd=w,sd=s,rdpct=|70%\n', '* benchlens-ignore percent-negates short-run\nwd=w,sd=s,rdpct=70%\n'],
    ['with the line breaks of the file', 'wd=w,sd=s,rdpct=|70%\r\n', '# benchlens-ignore percent-negates\r\nwd=w,sd=s,rdpct=70%\r\n'],
  ])('%s', (_, fixture, result) => check(fixture, HERE, result, { before: SD, after: RD }));

  test('in the whole file', () => {
    const result = '# benchlens-ignore-file buffered-io\nsd=s,lun=a\n';
    check('|sd=s,lun=a\n', 'Ignore buffered-io in this file', result, { after: WD + RD });
  });

  test('in the included file that has it', () => {
    const main = `${SD}include=./wd\n${RD}--- wd\n`;
    const result = `${main}# benchlens-ignore percent-negates\nwd=w,sd=s,rdpct=70%`;
    check(`${main.replace('./wd', './w|d')}wd=w,sd=s,rdpct=70%`, HERE, result);
  });

  test.each([
    ['an error is not switched off', `${SD + WD + RD}elapsed=|30s`, ['Change to 30']],
    ['a finding about the file has no line', `|${SD}`, ['Ignore no-run in this file']],
  ])('%s', (_, fixture, titles) => {
    const opened = open(fixture);
    const fixes = findingsAt(opened, opened.cursor).flatMap((at) =>
      listFixes(opened.analysis, at, adapter.comments),
    );
    expect(fixes.map(({ title }) => title)).toEqual(titles);
  });
});
