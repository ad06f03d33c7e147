import { describe, expect, it } from 'vitest';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import {
  analysed,
  applied,
  findings,
  FSD,
  lines,
  marked,
  planned,
} from '#test/support/vdbenchLanguage';
import { problems, raw, RD, SD, WD } from '#test/support/vdbenchLanguage';

/** Each error and warning, as its severity, its code and the text that it marks. */
function summary(text, options?) {
  return problems(text, options).map(
    ({ severity, code, span }) => `${severity} ${code} ${/«(.*)»/s.exec(marked(text, span))[1]}`,
  );
}

describe('the name that is proposed for an unknown one', () => {
  const sds = (...names) => lines(...names.map((name) => SD.replace('sd=s', `sd=${name}`)));
  const fsds = lines(...['f1', 'f2'].map((name) => `fsd=${name},anchor=${name},files=10`));
  const all = 'rd=r,wd=*,iorate=max';
  const allFiles = 'rd=r,fwd=*,fwdrate=max,format=yes';
  const hosts = 'hd=h1,system=localhost\nhd=h2,system=localhost';

  it.each([
    ['an unused sd', 'sd2', lines(sds('sd1', 'sd2'), 'wd=a,sd=sd1', 'wd=b,sd=sd3', all)],
    ['an unused wd', 'w2', lines(SD, 'wd=w1,sd=s', 'wd=w2,sd=s', 'rd=r,wd=(w1,w3),iorate=9')],
    ['an unused fsd', 'f2', lines(fsds, 'fwd=a,fsd=f1', 'fwd=b,fsd=f3', allFiles)],
    ['an unused target', 'f2', lines(fsds, 'fwd=a,fsd=f1,operation=copy,target=f3', allFiles)],
    [
      'an unused fwd',
      'w2',
      lines(FSD, 'fwd=w1,fsd=f', 'fwd=w2,fsd=f', 'rd=a,fwd=w1,fwdrate=9', 'rd=b,fwd=w3,fwdrate=9'),
    ],
    ['an unused host', 'h2', lines(hosts, SD, 'wd=a,sd=s,host=h1', 'wd=b,sd=s,host=h3', all)],
    ['one outside a wildcard', 'b2', lines(sds('a1', 'b2'), 'wd=a,sd=a*', 'wd=b,sd=a2', all)],
    ['any unused number', 'sd9', lines(sds('sd1', 'sd9'), 'wd=a,sd=sd1', 'wd=b,sd=sd10', all)],
    ['the same in lower case', 'sd1', lines(sds('sd1', 'sd2'), 'wd=a,sd=sd1', 'wd=b,sd=SD1', all)],
    ['a nearer one', 'disk1', lines(sds('disk1', 'disk2'), 'wd=a,sd=disk1', 'wd=b,sd=dsik1', all)],
    ['one that the list lacks', 's2', lines(sds('s1', 's2'), 'wd=a,sd=*', 'wd=b,sd=(s1,s3)', all)],
  ])('is %s', (_what, meant, text) => {
    const { message, fixes } = findings(text).find(({ code }) => code === 'unknown-name');
    expect(message).toContain(`Did you mean ${meant}?`);
    expect(fixes[0].title).toBe(`Change to ${meant}`);
  });
});

describe('a mistake behind a stray blank', () => {
  const hidden = (text) => summary(text).filter((entry) => !entry.includes('text-after-blank'));

  it.each([
    [{ sd: ' threds=4' }, 'unknown-keyword threds'],
    [{ sd: ' nonsense=4' }, 'unknown-keyword nonsense'],
    [{ wd: 'xfersize=4k rdpct=150' }, 'out-of-range 150'],
    [{ wd: 'xfersize=4k rdpcx=50 # mixed' }, 'unknown-keyword rdpcx'],
    [{ rd: ' interval=5, elapsed=30s' }, 'invalid-value 30s'],
    [{ rd: 'elapsed=30, interval=7' }, 'bad-timing elapsed=30'],
  ])('in %j is a warning, and leaves the plan as it is', (items, expected) => {
    const text = raw(items);
    expect(hidden(text)).toEqual([`warning ${expected}`]);
    expect(planned(text).runs).toEqual(planned(text.replace(/ .*/g, '')).runs);
  });

  it('shows beside a blank that is an error', () => {
    expect(summary(lines(SD, 'wd=w, sd=t', RD))).toEqual([
      'error text-after-blank  sd=t',
      'warning unknown-name t',
    ]);
  });

  it('shows after a value that holds a blank', () => {
    expect(hidden(lines('sd=s,openflags=o_direct,lun=my disk,size=1gg', WD, RD))).toEqual([
      'warning invalid-value 1gg',
    ]);
  });

  it('has its quick fix', () => {
    const text = raw({ sd: ' threds=4' });
    expect(applied(text, findings(text)[1].fixes[0])).toBe(raw({ sd: ' threads=4' }));
  });

  it('has no quick fix that would write the repaired text', () => {
    const [, list] = findings(raw({ rd: ' forthreads=1 ,2' }));
    expect(list).toMatchObject({ code: 'missing-equals', fixes: [] });
  });

  it.each([
    'elapsed=60   # elapsed=30s',
    'elapsed=60   interval=7 was too coarse',
    'elapsed=60,  threds=4 did not help',
    'elapsed=60   owner=lab',
    'elapsed=60   elapsed=600',
    'elapsed=60   short,pause=1',
  ])('is not looked for in the remark of %j', (rd) => {
    expect(hidden(raw({ rd }))).toEqual([]);
  });

  it('is told from a remark on another line', () => {
    const text = raw({ sd: ' threds=4', rd: 'elapsed=60  interval=7 was too coarse' });
    expect(hidden(text)).toEqual(['warning unknown-keyword threds']);
  });

  it.each([{ sd: ' count=(1,1000000000)' }, { rd: ' forth=(1-1000,1),forrdpct=(0-100,1)' }])(
    'in %j passes no limit',
    (items) => {
      expect(planned(raw(items)).runs).toHaveLength(1);
    },
  );
});

describe('an unfilled placeholder', () => {
  const spaced = lines(
    'sd=s,lun={{ device }},size={{ size }},openflags=o_direct',
    'wd=w,sd=s,xfersize={{ block }},rdpct=70',
    'rd=r,wd=w,iorate=max,elapsed={{ secs }},interval=1',
  );

  it.each([spaced, spaced.replaceAll(' ', '')])('is the only finding in %j', (text) => {
    const placeholders = text.match(/\{\{.*?\}\}/g);
    expect(summary(text)).toEqual(placeholders.map((one) => `error unfilled-placeholder ${one}`));
    expect(findings(text).map(({ message }) => message.split(' is an unfilled')[0])).toEqual(
      placeholders,
    );
    expect(buildPlan(analysed(text))).toMatchObject({ missingVariables: [] });
  });

  it.each([
    ['{{ n | default(8, true) }}', raw({ sd: 'threads=@' })],
    ['{{ n * 2 }}', raw({ rd: 'forthreads=(1,@)' })],
    ['${{ inputs.time }}', raw({ rd: 'elapsed=@' })],
    ['{{ disks }}', lines(SD, 'wd=w,sd=@', RD)],
    ['{{ name }}', lines(SD.replace('sd=s', 'sd=@'), WD, RD)],
    ['{{ more }}', lines(SD, WD, 'rd=r,wd=w,@')],
    ['{% if direct %}', lines('@', SD, WD, RD)],
  ])('is named as %s', (placeholder, text) => {
    expect(summary(text.replace('@', placeholder))).toEqual([
      `error unfilled-placeholder ${placeholder}`,
    ]);
  });

  it('hides no other mistake', () => {
    expect(summary(raw({ wd: 'xfersize={{ block }},rdpcx=70' }))).toEqual([
      'error unfilled-placeholder {{ block }}',
      'error unknown-keyword rdpcx',
    ]);
  });

  it('is a warning where Vdbench accepts the text, and so is what it hides', () => {
    const text = lines('sd=s,openflags=o_direct,lun=d{{ n }},threds=4', WD, RD);
    expect(summary(text)).toEqual([
      'warning unfilled-placeholder {{ n }}',
      'warning unknown-keyword threds',
    ]);
    expect(planned(text).runs).toHaveLength(1);
  });

  it('is found behind a stray blank', () => {
    expect(findings(raw({ rd: ' elapsed={{secs}}' }))).toMatchObject([
      { code: 'text-after-blank', message: expect.stringContaining("'elapsed={{secs}}'") },
      { code: 'unfilled-placeholder', severity: 'warning' },
    ]);
  });

  it.each([
    { top: '# Made from {{ template }}' },
    { rd: 'elapsed=60  taken from {{ secs }}' },
    { top: 'startcmd="docker ps --format {{.ID}}"' },
  ])('is not seen in %j', (items) => {
    expect(findings(raw(items))).toEqual([]);
  });
});
