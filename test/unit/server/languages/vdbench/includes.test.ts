import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listVisibleFindings } from '#server/languages/shared/suppression';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import {
  analysed,
  codes,
  findings,
  FOLDER,
  lines,
  marked,
  planned,
  raw,
  RD,
  SD,
} from '#test/support/vdbenchLanguage';
import { unmarked, WD } from '#test/support/vdbenchLanguage';

function expectRange(example, options?) {
  const text = unmarked(example);
  expect(findings(text, options).map(({ span }) => marked(text, span))).toEqual([example]);
}

describe('an included file', () => {
  const example = lines('# disks', '', `${SD},«threds»=4`);
  const included = unmarked(example);
  const files = { 'parts/sds': included };
  const path = join(FOLDER, 'parts', 'sds');
  const text = lines('include=parts/sds', WD, RD);

  it('shows a finding at its own place', () => {
    const found = listVisibleFindings(analysed(text, { files }), path);
    expect(found.map(({ span }) => marked(included, span))).toEqual([example]);
  });

  it('shows it on the include line too, with its origin', () => {
    expectRange(lines('include=«parts/sds»', WD, RD), { files });
    expect(findings(text, { files })).toMatchObject([{ origin: { file: path, line: 3 } }]);
  });

  it('does not shift the lines after it', () => {
    const sound = { sds: lines('# disks', '', SD) };
    expectRange(lines('include=sds', `${WD},rdpct=«150»`, RD), { files: sound });
  });

  it('may hold loose items of the definition above', () => {
    const { runs } = planned(lines(SD, WD, 'include=mix', RD), { files: { mix: 'rdpct=30' } });
    expect(runs[0].workloads[0].rdpct).toBe(30);
  });

  it('cannot include another', () => {
    const nested = { outer: 'include=inner', inner: SD };
    expect(codes(lines('include=outer', WD, RD), { files: nested })).toEqual(['bad-include']);
  });

  it.each([
    ['5.04.07', 'above.dat'],
    ['5.04.06', 'a.dat'],
  ])('with a bare name is found where %s looks first', (version, lun) => {
    const both = { sds: SD, '../sds': SD.replace('a.dat', 'above.dat') };
    const { runs } = planned(lines('include=sds', WD, RD), { files: both, version });
    expect(runs[0].parameters.sds[0].lun).toBe(lun);
  });
});

describe('a variable', () => {
  it.each(['4k', '(4k,50,8k,25,16k,25)'])('with the value %s shifts nothing after it', (block) => {
    expectRange(raw({ wd: 'xfersize=$block,rdpct=«150»' }), { variables: { block } });
  });

  it('takes the blame for a fault in its value', () => {
    expectRange(raw({ wd: 'rdpct=«!share»,seekpct=0' }), { variables: { share: 'most' } });
  });

  it('may hold whole items', () => {
    const variables = { mix: 'rdpct=30,xfersize=8k' };
    const { runs } = planned(raw({ wd: '$mix' }), { variables });
    expect(runs[0].workloads).toMatchObject([{ rdpct: 30, xfersize: 8192 }]);
  });

  it('is in the plan only if the profile uses it', () => {
    const variables = { block: '8k', other: '1' };
    expect(planned(raw({ wd: 'xfersize=$block' }), { variables }).variables).toEqual({
      block: '8k',
    });
  });

  it('without a value keeps the profile from running, and is named', () => {
    const planning = buildPlan(analysed(raw({ wd: 'xfersize=$block,rdpct=$share' })));
    expect(planning.missingVariables).toEqual(['block', 'share']);
  });
});

describe('a host marker', () => {
  const hosts = 'hd=first,system=localhost\nhd=b,system=localhost';
  const sd = 'sd=s_$host,host=$host,lun=#host.dat,openflags=o_direct';

  it('repeats its definition for each host', () => {
    const { runs } = planned(lines(hosts, sd, 'wd=w,sd=s_*', RD));
    expect(runs[0].parameters.sds).toMatchObject([
      { name: 's_first', lun: '0.dat' },
      { name: 's_b', lun: '1.dat' },
    ]);
  });

  it('shifts nothing after it', () => {
    expectRange(lines(hosts, `${sd},«threds»=4`, 'wd=w,sd=s_*', RD));
  });
});
