import { describe, expect, it } from 'vitest';
import { MOLPRO_FINDINGS } from '#server/languages/molpro/findings';
import { adapter } from '#server/languages/molpro';
import { listFixes } from '#server/languages/shared/suppression';
import { analysed, applied, codes, findings, marked, unmarked } from '#test/support/molproLanguage';

/** For each code: the severity, the text with its one finding, and the text after the first fix. */
const CASES = {
  'unbalanced-brace': [
    ['error', '«{»hf;wf,10,1,0\nmp2'],
    ['error', '{hf}«}»', '{hf}'],
    ['error', 'geometry=«{»He\n{hf}\nmp2'],
    ['error', '«{»hf\n---\n}'],
  ],
  'unbalanced-block': [
    ['error', '«do» i=1,3\nhf\n', 'do i=1,3\nhf\nenddo\n'],
    ['error', '«IF» (a.gt.1) THEN\r\nhf', 'IF (a.gt.1) THEN\r\nhf\r\nendif'],
    ['error', '«do» i=1,3\n---\nenddo', 'do i=1,3\nenddo\n---\nenddo'],
    ['error', 'do i=1,3\n«if» (i) then\nenddo', 'do i=1,3\nif (i) then\nendif\nenddo'],
    ['error', 'hf\n«end do»'],
    ['error', 'if (a.gt.1) hf\n«endif»'],
    ['error', 'hf;«else»'],
    ['warning', '«proc» mine\nhf\n', 'proc mine\nhf\nendproc\n'],
    ['warning', '«endproc»'],
  ],
  'bad-loop': [
    ['error', '«do i=1»\nenddo'],
    ['error', `${'do i=1,2\n'.repeat(20)}«do» j=1,2\n${'enddo\n'.repeat(21)}`],
  ],
  'bad-expression': [
    ['error', 'r=«(»1.2+0.1 ! bond', 'r=(1.2+0.1) ! bond'],
    ['error', 'r=«[»1,2\nhf', 'r=[1,2]\nhf'],
    ['error', 'r=1.2«)»', 'r=1.2'],
    ['error', 'r=1.2«+»', 'r=1.2'],
    ['error', 'r=2«*»/3', 'r=2/3'],
    ['error', 'r=«*»3', 'r=3'],
    ['error', 'a=1,\\\n b=2«^»,c=3', 'a=1,\\\n b=2,c=3'],
    ['error', 'if (a«.gt.») then\nendif', 'if (a) then\nendif'],
    ['error', 'if «(»a.gt.1 then\nendif', 'if (a.gt.1) then\nendif'],
    ['error', 'do i=1,n«-»\nenddo', 'do i=1,n\nenddo'],
    ['warning', 'operator=dip«+»', 'operator=dip'],
  ],
  'bad-memory': [
    ['error', '«memory»'],
    ['error', 'memory,«lots»,m'],
    ['error', 'memory,«-5»,m'],
    ['error', 'memory,«0»,m'],
    ['error', 'memory,500,«x»', 'memory,500,m'],
    ['error', 'memory,«stack»='],
    ['warning', 'memory,4,«gb»', 'memory,0.5,g'],
    ['warning', 'memory,800«MB»', 'memory,100,M'],
    ['warning', 'memory,«totl»=500,m', 'memory,total=500,m'],
  ],
  'bad-file-card': [
    ['error', '«file»'],
    ['error', 'file,«12»,a.wfu'],
    ['error', 'file,«a.wfu»'],
    ['warning', '«file,2»'],
    ['warning', 'file,2,«dir/a.wfu»'],
    ['warning', 'file,2,a.wfu,«nwe»', 'file,2,a.wfu,new'],
  ],
  'long-card': [['warning', `«occ»${',1'.repeat(600)}`]],
  'misspelt-command': [
    ['warning', '«iotset»', 'iotest'],
    ['warning', '{«IO_TEST»}', '{iotest}'],
    ['warning', '«io_test» length=1g\niotest', '!io_test length=1g\niotest'],
    ['warning', '«!iotest» length=1g\niotest', '!io_test length=1g\niotest'],
    ['warning', '«memroy»,32,m', 'memory,32,m'],
    ['warning', 'hf;«mutli»', 'hf;multi'],
    ['warning', '«geomtry»={}', 'geometry={}'],
  ],
  'bad-io-setting': [
    ['warning', '!io_test «lenght=1g»\niotest', '!io_test length=1g\niotest'],
    ['warning', '!io_test «colour=red»\niotest'],
    ['warning', '!io_test jobs=2\n!io_test «jobs=3»\niotest'],
    ['warning', '!io_test «length=10x»\niotest'],
    ['warning', '!io_test «length=99999999t»\niotest'],
    ['warning', '!io_test «length»\niotest'],
    ['warning', '!io_test «length=» jobs=2\niotest'],
    ['warning', '!io_test «length=4k»\niotest', '!io_test length=512k\niotest'],
    ['warning', '!io_test «transfer=5000»\niotest', '!io_test transfer=8k\niotest'],
    ['warning', '!io_test «transfer=65m»\niotest'],
    ['warning', '!io_test «jobs=0»\niotest'],
    ['warning', 'iotest !io_test «jobs=65»'],
    ['warning', '!io_test «seeks=0»\niotest'],
    ['warning', '!io_test «seeks=1.5»\niotest'],
    ['warning', '!io_test «cache=maybe»\niotest'],
    ['warning', '!io_test «scratch="a b»\niotest'],
    ['warning', '!io_test «scratch=""»\niotest'],
  ],
  'unused-io-setting': [
    ['warning', 'iotest\n«!io_test» length=1g'],
    ['warning', '!io_test jobs=2, «length=1g»\nhf'],
  ],
  'late-memory': [['info', 'file,2,a.wfu\n«memory»,32,m']],
  'file-not-found': [
    ['info', 'include «procedures»\nrunscf'],
    ['info', 'geometry=«water.xyz»'],
  ],
  'unknown-command': [
    ['hint', '«mymethod»,1'],
    ['hint', 'mine={hf}\n«mien»', 'mine={hf}\nmine'],
  ],
  'bad-include': [['error', 'include,«job.inp»']],
};

describe.each(Object.entries(CASES))('%s', (code, cases) => {
  it.each(cases.map((row) => [...row, undefined].slice(0, 3)))(
    '%s: %j',
    (severity, text, fixed) => {
      const plain = unmarked(text);
      const found = findings(plain);
      expect(found).toMatchObject([{ code, severity }]);
      expect(marked(plain, found[0].span)).toBe(text);
      expect(found[0].fixes[0] && applied(plain, found[0].fixes[0])).toBe(fixed);
    },
  );
});

describe.each(Object.entries(MOLPRO_FINDINGS))('the table entry of %s', (code, kind) => {
  it('has a case, and an example that shows it', () => {
    expect(CASES[code].map(([severity]) => severity)).toContain(kind.severity);
    expect(codes(kind.example)).toEqual(kind.example === '' ? [] : [code]);
  });
});

describe('there is no finding in', () => {
  it.each([
    '',
    "***,it's <L**2> (a} {b ! title",
    'text,do i=1 (then\ntitle if [ so',
    '{table,r,e;title,Results}\n{table,r\ntitle,a {b} c}',
    'do i=1,2;text,step;enddo',
    'if (a) then;text,yes;endif',
    'hf\n---\n}}} enddo (',
    'geometry={\n2\ndo {this} then; endif ! or --- (\nH 0 0 0\nH 0 0 1\n}',
    'geometry={1\nHe 0 0 0}',
    'geometry = \n{O;H1,O,r;H2,O,r,H1,theta}',
    'geometry\no\nh1,o,r\nendg\nhf',
    'basis\ndefault=6-31++g**\ns,h,1.0\nc,1.1,1.0\nend\nhf',
    'do i=1,2\nbasis\ndefault=vdz\nenddo',
    'basis={spdf,1,even,nprim=1;c;set,jk;default=avtz/jkfit}',
    'basis=aug-cc-pV(T+d)Z;b=6-311+g*;$m=[a+,b*];geometry=$name.xyz',
    'df-ccsd(t)-f12a;ccsd[t];pno-lccsd(t)-f12;dip+,,,0.01;occ_hf,3,1',
    '{multi;{iterations;do,diagci,1,to,3};anything,1}',
    'r=[1.0,\n 1.2, ! more\n 2[3]] ang',
    'r(2:)=(n-3)[1];x=-2**-1*#r;t=.not.a.and..true.;y=1.d-8,z=3 -4',
    "s='a;b!{(';e=$$macro(i)",
    'r=1+\\ ! goes on\n 2',
    'if (a.eq.1.or. \\\n b.eq.2) then\nelse if (c) then\nelseif(d)then\nelse\nend if',
    'if n.lt.2 then\nendif\nif(a)r=1\nif (b) {hf}\nif (a) if (b) exit',
    'if (a) then hf\nendif',
    'later\nproc later\nhf\nendproc\nproc b={hf;{mp2}}\nproc c{hf}\nb;c',
    'start: hf\ngoto,start:',
    '$method(i);show[1,f20.12],x',
    'memory,1500.0,M;memory 2 g;memory,500m;memory,64,mw;memory,8000000',
    'memory,Total=6250,m;memory,stack=1g,ga=500,m,ga_prealloc=0',
    'n=4;memory,n,m;memory,2*n,m;memory,$size,m;file,n,a.wfu,new',
    '! IO_TEST is the name of the job\n!iotest\niotest,1,2,anything=3',
    '!io_test LENGTH = 1.5G transfer=5000,cache=YES, scratch="/a b,c!" ! why\niotest',
  ])('%j', (text) => expect(codes(text)).toEqual([]));
});

describe('a finding is switched off', () => {
  it.each([
    'iotset ! benchlens-ignore misspelt-command',
    '! benchlens-ignore long-card, misspelt-command\niotset',
    'iotset\n\n! benchlens-ignore-file misspelt-command',
  ])('by %j', (text) => expect(codes(text)).toEqual([]));

  it('not by a remark on the line above', () => {
    expect(codes('hf ! benchlens-ignore misspelt-command\niotset')).toEqual(['misspelt-command']);
  });

  it('by a setting', () => expect(codes('iotset', {}, ['misspelt-command'])).toEqual([]));

  it('by the fixes on offer', () => {
    const text = 'hf\n  mymethod';
    const fixed = listFixes(analysed(text), findings(text)[0], adapter.comments).map((fix) =>
      applied(text, fix),
    );
    expect(fixed).toEqual([
      'hf\n  ! benchlens-ignore unknown-command\n  mymethod',
      '! benchlens-ignore-file unknown-command\nhf\n  mymethod',
    ]);
  });

  it.each(['{hf', '!io_test jobs=0'])('by no fix, where %j cannot run', (text) => {
    expect(listFixes(analysed(text), findings(text)[0], adapter.comments)).toEqual([]);
  });
});
