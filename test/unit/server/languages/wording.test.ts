import { expect, it } from 'vitest';
import { lines, problems } from '#test/support/vdbenchLanguage';

const SD = 'sd=s,lun=a,size=1g,openflags=o_direct';
const WD = 'wd=w,sd=s';
const RD = 'rd=r,wd=w,iorate=max';

// prettier-ignore
it.each([
  [lines(SD, WD, `${RD},elapsed=30s`), "'30s' is not a valid time. Use 30. elapsed= takes seconds without a unit, minutes as in 5m, or hours as in 1h."],
  [lines(SD, `${WD},xfersize=4kib`, RD), "'4kib' is not a valid size. Use 4k. xfersize= takes a size, such as 4k or 1g."],
  [lines(SD, `${WD},xfersize=big`, RD), "'big' is not a valid size. xfersize= takes a size, such as 4k or 1g."],
  [lines(SD, WD, `${RD},elapsed=1d`), 'Vdbench ignores the last letter, and reads 1d as 1 second.'],
  [lines(`${SD},threads=1`, `${WD},seekpct=0,streams=2`, RD), 'sd=s has 1 thread, but the number of threads must be a multiple of streams=2.'],
  [lines(SD, `${WD},xfersize=$block`, RD), `The variable 'block' has no value, so Vdbench would refuse the profile. Set it under "variables" in benchlens.json, or with --var NAME=VALUE.`],
])('a finding gives the cause and the next step: %#', (text, expected) => {
  expect(problems(text).map(({ message }) => message)).toContain(expected);
});
