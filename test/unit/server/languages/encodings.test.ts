import { describe, expect, it } from 'vitest';
import { buildPlan as buildMolproPlan } from '#server/languages/molpro/planning/plan';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { bench } from '#test/support/cli';
import * as molpro from '#test/support/molproLanguage';
import { analysed, lines, planned, raw, tree } from '#test/support/vdbenchLanguage';

const latin1 = (text) => Buffer.from(text, 'latin1');
/** Its last byte is a backslash. */
const GBK = '\xb2\xe2\xca\xd4\x85\x5c';

const refusal = (line, code = 'encoding') =>
  expect.objectContaining({
    code,
    message: expect.stringMatching(/save it as UTF-8/i),
    span: expect.objectContaining({ line }),
  });

describe.each([
  ['Latin-1', 'Größe'],
  ['GBK', GBK],
])('text in %s', (_, word) => {
  it.each([
    ['a comment', raw({ top: `# ${word}` })],
    ['a remark', raw({ sd: `threads=8 ${word}` })],
    ['a remark inside a list', raw({ rd: `forthreads=(1, ${word}\n2)` })],
    ['the text after eof', `${raw()}eof\n${word}\n`],
  ])('is harmless in %s of a profile', (_where, text) => {
    expect(planned(latin1(text)).runs).toEqual(planned(text.replace(word, 'x')).runs);
  });

  it.each([
    ['a lun', raw().replace('a.dat', word), 1],
    ['a quoted lun', raw().replace('a.dat', `"a ${word}"`), 1],
    ['an anchor', tree().replace('=tree', `=${word}`), 1],
    ['an include', raw({ top: `include=${word}` }), 1],
    ['a command', raw({ rd: `startcmd="touch ${word}"` }), 3],
    ['a name', raw().replace('rd=r', `rd=${word}`), 3],
    ['a *pdm line', raw({ top: `*pdm output ${word}` }), 1],
  ])('stops a profile in %s', (_where, text, line) => {
    expect(buildPlan(analysed(latin1(text))).obstacles).toEqual([refusal(line)]);
  });

  it('stops a profile in a lun of an included file', () => {
    const files = { sds: latin1(`# sds\nsd=t,lun=${word},size=1g`) };
    const { obstacles } = buildPlan(analysed(raw({ top: 'include=./sds' }), { files }));
    expect(obstacles).toEqual([refusal(2)]);
  });

  it('is harmless in the prose of a Molpro input', () => {
    const text = lines(
      `***,${word}x`,
      `text,${word}x`,
      'geometry=a.xyz',
      `!io_test jobs=2 ! ${word}`,
      'iotest',
    );
    const files = { 'a.xyz': latin1(`1\n${word}\nHe 0 0 0 ! ${word}\n`) };
    expect(molpro.codes(latin1(text), files)).toEqual([]);
  });

  it.each([
    `!io_test scratch=/${word}\niotest`,
    `include,${word}.inp`,
    `file,2,${word}.wfu`,
    `system,'rm ${word}'`,
    'geometry=a.xyz',
  ])('stops a Molpro input in %j', (text) => {
    const files = { 'a.xyz': latin1(`1\ntitle\n${word} 0 0 0\n`) };
    const { obstacles } = buildMolproPlan(molpro.analysed(latin1(`hf\n${text}`), files));
    expect(obstacles).toEqual([refusal(2)]);
  });
});

it('a value that did not decode stops a profile when a variable brings it in', () => {
  const analysis = analysed(raw().replace('a.dat', '$lun'), { variables: { lun: 'a\ufffd' } });
  expect(buildPlan(analysis).obstacles).toEqual([refusal(1)]);
});

it('the command line refuses NUL bytes, and a value of benchlens.json that did not decode', async () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  const place = bench({
    'a.vdb': utf16(raw()),
    'a.molpro': utf16('iotest\n'),
    'nul/a.vdb': raw(),
    'nul/benchlens.json': utf16('{}'),
    'value/a.vdb': raw(),
    'value/benchlens.json': latin1('// Größe\n{"variables": {"lun": "/Größe"}}'),
    'comment/a.vdb': raw(),
    'comment/benchlens.json': latin1('// Größe\n{}'),
  });
  const files = ['a.vdb', 'a.molpro', 'nul/a.vdb', 'value/a.vdb', 'comment/a.vdb'];
  const { answer } = await place.json('check', ...files);
  expect(answer.map(({ diagnostics }) => diagnostics)).toMatchObject([
    [{ code: 'unreadable-file', message: expect.stringMatching(/NUL bytes.* Save it as UTF-8/) }],
    [{ code: 'unreadable-file', message: expect.stringMatching(/NUL bytes.* Save it as UTF-8/) }],
    [{ code: 'bad-configuration', message: expect.stringMatching(/Save it as UTF-8/) }],
    [{ code: 'bad-configuration', message: expect.stringMatching(/line 2 .* save it as UTF-8/) }],
    [],
  ]);
});
