import { describe, expect, it } from 'vitest';
import { FINDINGS } from '#server/languages/vdbench/findings';
import {
  codes,
  findings,
  FSD,
  FWD,
  lines,
  marked,
  raw,
  RD,
  SD,
  tree,
} from '#test/support/vdbenchLanguage';
import { unmarked, WD } from '#test/support/vdbenchLanguage';

/** For each code: a profile with that finding alone, and what else the analysis is given. */
const EXAMPLES = {
  'unreadable-file': ['«»\u0001\u0002\0\0\0\u0003'],
  'limit-exceeded': [lines(SD, 'wd=w,sd=(«sd1-sd999999999»)', RD)],
  'too-many-runs': [lines(SD, WD, '«rd=r»,wd=w,io=max,forth=(1-1000,1),forrdpct=(0-100,1)')],
  'no-run': [lines(`«»${SD}`, WD)],

  'text-after-blank': [raw({ rd: '« elapsed=600»' })],
  'missing-equals': [raw({ rd: 'forthreads=1,«2,4»' })],
  'missing-value': [raw({ wd: '«rdpct=»' })],
  'empty-item': [raw({ wd: '«,»rdpct=70' })],
  'unmatched-parenthesis': [raw({ wd: 'rdpct=70«)»' })],
  'unclosed-list': [raw({ rd: 'forthreads=«(1,2»' })],
  'unclosed-quote': [lines('sd=s,size=1g,openflags=o_direct,lun=«"a,threads=4»', WD, RD)],
  'odd-character': [lines('sd=s,size=1g,openflags=o_direct,lun=«a[1]»', WD, RD)],
  'accidental-eof': [`${raw()}«eof_marker»\n`],
  'path-as-comment': [`${raw()}«/data/b,size=1g»\n`],
  'pdm-directive': [raw({ top: '«*pdm output reports»' })],

  'bad-include': [raw({ top: 'include=«absent.txt»' })],
  'shadowed-include': [lines('include=«sds»', WD, RD), { files: { sds: SD, '../sds': SD } }],
  'undefined-variable': [raw({ wd: 'xfersize=«$block»' })],
  'unfilled-placeholder': [raw().replace('a.dat', '«{{device}}»')],
  'unused-variable': [`«»${raw()}`, { variables: { block: '4k' }, mustUse: ['block'] }],
  'host-marker-drops-lines': [
    lines('sd=s_$host,lun=$host.dat,', 'openflags=o_direct,', '«threads=4»', 'wd=w,sd=s*', RD),
  ],

  'unknown-keyword': [raw({ sd: '«threds»=4' })],
  'misplaced-keyword': [raw({ sd: '«rdpct»=70' })],
  'misplaced-definition': [lines(WD, '«sd=s»,lun=a.dat,size=1g,openflags=o_direct', RD)],
  'unsupported-keyword': [raw({ sd: '«streams»=4' })],
  'too-new': [raw({ top: '«timeout»=30' }), { version: '5.04.06' }],
  'repeated-keyword': [raw({ wd: '«rdpct=10»,rdpct=90' })],
  'misleading-abbreviation': [tree({ fwd: '«file»=random' })],
  'joins-previous-definition': [lines(SD, 'journal=«yes»', WD, RD)],

  'invalid-value': [raw({ rd: 'elapsed=«30s»' })],
  'invalid-range': [raw({ rd: 'forthreads=(«1-8»)' })],
  'invalid-name': [lines(SD, WD, 'rd=«24h»,wd=w,iorate=max')],
  'percent-negates': [raw({ wd: 'rdpct=«70%»' })],
  'out-of-range': [raw({ wd: 'rdpct=«150»' })],
  'fraction-dropped': [raw({ wd: 'rdpct=«66.7»' })],
  'surprising-suffix': [raw({ rd: 'elapsed=«20d»' })],
  'list-ignored': [raw({ wd: 'rdpct=«(0,50)»' })],
  'corrupt-list': [raw({ rd: 'forseekpct=«(-1,100)»' })],
  'single-value-range': [raw({ rd: 'forthreads=(«1-4,8»)' })],
  'not-a-distribution': [raw({ rd: 'xfersize=«(4k,512,8k,1024)»' })],
  'switch-misread': [raw({ top: 'create_anchors=«true»' })],
  'read-as-percentage': [raw({ rd: 'maxdata=«5»' })],
  'unaligned-size': [raw({ wd: 'xfersize=«1000»' })],

  'duplicate-name': [`${raw()}rd=«r»,wd=w,iorate=10\n`],
  'unknown-name': [lines(SD, 'wd=w,sd=(s,«nowhere»)', RD)],
  'selected-twice': [lines(SD, 'wd=w,sd=«(s,s*)»', RD)],
  'missing-keyword': [lines(SD, WD, '«rd=r»,wd=w')],
  'conflicting-settings': [raw({ wd: 'seekpct=0,«stride=(8k,64k)»' })],
  'template-misuse': [lines(SD, 'wd=default,rdpct=50', '«wd=default»', WD, RD)],
  'inherited-rates-win': [lines(SD, WD, 'rd=default,iorate=(100,200)', 'rd=r,wd=w,«iorate=500»')],
  'count-surprise': [lines('sd=«s1»,lun=a,openflags=o_direct,count=(1,2)', 'wd=w,sd=s*', RD)],
  'no-effect': [raw({ rd: '«format=yes»' })],
  'name-clash': [lines(SD, 'wd=«s»,sd=s', WD, 'rd=r,wd=*,iorate=max')],

  'bad-timing': [raw({ rd: '«elapsed=30»,interval=7' })],
  'bad-skew': [lines(SD, `${WD},skew=40`, 'rd=r,«wd=w»,iorate=max')],
  'bad-priority': [raw({ wd: '«iorate=50»' })],
  'bad-area': [raw({ wd: '«range=(60,40)»' })],
  'bad-tree': [tree({ fsd: '«totalsize=1g»' })],
  'missing-file': [raw({ rd: 'replay=«absent.bin»' })],
  'java-class': [raw({ top: 'auxreport=«my.Reporter»' })],
  'run-skipped': [lines(FSD, FWD, 'rd=r,fwd=w,fwdrate=max,«format=clean»,elapsed=60')],
  'repeated-format': [lines(FSD, FWD, 'rd=r,fwd=w,fwdrate=max,«format=yes»,forthreads=(1,2)')],
  'many-files': [tree({ fsd: 'depth=4,width=20' }).replace('files=100', '«$&»')],
  'more-threads-than-files': [tree({ fwd: '«threads=128»' })],
  'anchor-parent-missing': [tree().replace('anchor=tree', '«anchor=no/such/tree»')],
  'truncating-flag': [raw().replace('openflags=o_direct', 'openflags=«0x4200»')],
  'never-formatted': [lines(FSD, FWD, 'rd=r,fwd=w,fwdrate=max,«format=no»')],

  'misspelt-directive': [lines(SD, WD, '# «benchlens-requires» iops>=5k', RD)],
  'bad-directive': [lines(SD, WD, '# benchlens-require p99<=«5»', RD)],
  'misplaced-directive': [lines(SD, '# «benchlens-prepare»', WD, RD)],
  'conflicting-directives': [lines(SD, WD, '# benchlens-prepare', '# «benchlens-steady»', RD)],
  'unsuitable-directive': [lines(SD, WD, '# «benchlens-search» p99<2ms', 'rd=r,wd=w,iorate=50')],
  'unanswerable-condition': [lines(SD, WD, '# benchlens-require «write.iops>5»', RD)],

  'buffered-io': [lines('«sd=s»,lun=a.dat,size=1g', WD, RD)],
  'short-run': [raw({ rd: '«elapsed=2»' })],
  'unused-definition': [lines(SD, WD, '«wd=spare»,sd=s', RD)],
};

/** These concern the saved file or the command line, and are tested with those. */
const ELSEWHERE = ['encoding', 'unknown-language', 'bad-configuration', 'unknown-setting'];

describe('each finding', () => {
  it('has an example', () => {
    const covered = [...Object.keys(EXAMPLES), ...ELSEWHERE];
    expect(covered.toSorted()).toEqual(Object.keys(FINDINGS).toSorted());
  });

  it.each(Object.entries(EXAMPLES))('%s comes alone, on its range', (code, [example, options]) => {
    const text = unmarked(example);
    const found = findings(text, options).map((finding) => ({
      code: finding.code,
      severity: finding.severity,
      example: marked(text, finding.span),
    }));
    expect(found).toEqual([{ code, severity: FINDINGS[code].severity, example }]);
  });
});

describe('one mistake gives one finding', () => {
  const tenSds = 'sd=s,lun=a,size=1g,openflags=o_direct,count=(1,10)';
  const threeRds = ['a', 'b', 'c'].map((name) => `rd=${name},wd=w,iorate=max`).join('\n');
  const twoHosts = 'hd=a,system=localhost\nhd=b,system=localhost';
  const perHost = 'sd=s_$host,host=$host,lun=a,openflags=o_direct';

  it.each([
    ['unknown-keyword', 'a misspelt lun', lines('sd=s,lnu=a,openflags=o_direct', WD, RD)],
    ['unknown-keyword', 'a misspelt iorate', lines(SD, WD, 'rd=r,wd=w,ioraet=max')],
    ['unknown-name', 'a wd that three rds use', lines(SD, 'wd=w,sd=t', threeRds)],
    ['unknown-name', 'eighty missing sds', lines('wd=w,sd=(sd1-sd80)', RD)],
    ['invalid-name', 'a faulty name in use', lines(SD, 'wd=4k,sd=s', 'rd=r,wd=*,iorate=max')],
    ['invalid-value', 'a template', lines(SD, WD, 'rd=default,elapsed=30s', threeRds)],
    ['bad-timing', 'an inherited time', lines(SD, WD, 'rd=default,interval=7', threeRds)],
    ['invalid-value', 'a counted sd', lines(`${tenSds},threads=x`, 'wd=w,sd=s*', RD)],
    [
      'unknown-keyword',
      'a line for each host',
      lines(twoHosts, `${perHost},zz=1`, 'wd=w,sd=*', RD),
    ],
    ['text-after-blank', 'a blank before the rate', lines(SD, WD, 'rd=r,wd=w, iorate=max')],
    ['text-after-blank', 'blanks in a list', `${raw({ rd: 'forth=(1, 2, 4)' })}rd=b,wd=w,io=9\n`],
    ['text-after-blank', 'blanks round =', lines(SD, 'wd = w,sd = s', RD)],
    ['unclosed-list', 'a missing parenthesis', raw({ rd: 'forthreads=(1,2,elapsed=60' })],
    ['bad-include', 'the sds of a missing include', lines('include=sds', WD, RD)],
    ['bad-include', 'a file that includes itself', raw({ top: 'include=./profile.vdb' })],
    ['invalid-value', 'a negative size', raw({ wd: 'xfersize=-1' })],
    [
      'template-misuse',
      'a system that no host inherits',
      raw({ top: 'hd=default,system=a\nhd=b' }),
    ],
    ['undefined-variable', 'a variable as a name', lines(SD, 'wd=w,sd=$disks', RD)],
    ['misplaced-keyword', 'the other kind of rate', lines(SD, WD, 'rd=r,wd=w,fwdrate=max')],
  ])('%s for %s', (code, _what, text) => {
    expect(codes(text)).toEqual([code]);
  });

  it('and two mistakes give two', () => {
    const text = raw({ sd: 'threds=4', rd: 'elapsed=30s' });
    expect(codes(text)).toEqual(['unknown-keyword', 'invalid-value']);
  });
});

describe('a sound profile has no finding', () => {
  it.each([
    ['raw', raw()],
    ['file system', tree()],
    ['with remarks', `# a test\n${SD}   the first disk\n* next\n${WD} # rdpct=0 later\n${RD}\n`],
    ['with one item on each line', raw({ rd: 'elapsed=5m' }).replaceAll(',', '\n')],
    ['on one line', `${SD},${WD},${RD}`],
    ['with a list over lines', raw({ rd: 'forthreads=(1,\n# two\n  2,\n  4)' })],
    ['with abbreviations', raw({ wd: 'xf=8k,rdp=70,se=50', rd: 'el=1m,in=5,forth=(1-32,d)' })],
    ['with a mix of sizes', raw({ wd: 'xfersize=(4k,80,64k,20)' })],
    ['with a curve', lines(SD, WD, 'rd=r,wd=w,iorate=curve,curve=(10-100,10)')],
    ['with skews', lines(SD, 'wd=a,sd=s,skew=70', 'wd=b,sd=s', 'rd=r,wd=*,iorate=1000')],
    ['with validation', raw({ top: 'validate=yes', wd: 'rdpct=50' })],
    ['for Windows', lines('sd=s,lun=\\\\.\\PhysicalDrive1,openflags=directio', WD, RD)],
    [
      'on several hosts',
      lines(
        'hd=default,vdbench=/opt/vdbench,user=bench,shell=ssh',
        'hd=one,system=10.0.0.1',
        'hd=two,system=10.0.0.2',
        'sd=s_$host,host=$host,lun=/dev/sdb,openflags=o_direct',
        'wd=w,sd=s_*',
        RD,
      ),
    ],
  ])('%s', (_what, text) => {
    expect(findings(text)).toEqual([]);
  });
});

describe('switching a finding off', () => {
  const odd = (name) => `wd=${name},sd=s,rdpct=150`;
  const profile = (...middle) => lines(SD, ...middle, 'rd=r,wd=*,iorate=max');
  const linesOf = (text, options?) => findings(text, options).map(({ span }) => span.line);

  it('by setting leaves the other codes', () => {
    const text = raw({ wd: 'rdpct=150', rd: 'elapsed=2' });
    expect(codes(text, { disabled: ['short-run'] })).toEqual(['out-of-range']);
  });

  it('by a comment line covers the next line only', () => {
    expect(linesOf(profile('# benchlens-ignore out-of-range', odd('a'), odd('b')))).toEqual([4]);
  });

  it('by a remark covers its own line only', () => {
    expect(linesOf(profile(`${odd('a')} # benchlens-ignore out-of-range`, odd('b')))).toEqual([3]);
  });

  it('for the file covers every line, with several codes', () => {
    const comment = '# benchlens-ignore-file short-run, out-of-range';
    expect(linesOf(profile(odd('a'), comment, odd('b')))).toEqual([]);
  });

  it('for the file does not reach into an included one', () => {
    const text = profile('# benchlens-ignore-file out-of-range', 'include=more');
    expect(linesOf(text, { files: { more: odd('a') } })).toEqual([3]);
  });

  it('does not cover another code', () => {
    expect(linesOf(profile('# benchlens-ignore short-run', odd('a')))).toEqual([3]);
  });
});

describe('a keyword that is too new', () => {
  it.each([
    ['loop=3', '5.04.05', '5.04.06'],
    ['timeout=30', '5.04.06', '5.04.07'],
    ['report=no_fsd_detail', '5.04.06', '5.04.07'],
  ])('%s on %s names %s, which has it', (top, version, since) => {
    expect(findings(raw({ top }), { version })).toMatchObject([
      { code: 'too-new', message: expect.stringContaining(`needs Vdbench ${since}`) },
    ]);
    expect(findings(raw({ top }), { version: since })).toEqual([]);
  });
});
