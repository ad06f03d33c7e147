import { describe, expect, it } from 'vitest';
import { loadGrammar, syntaxFile } from '#test/support/textmate';
import { codes, planned } from '#test/support/molproLanguage';

const grammar = await loadGrammar('molpro');

/** Each coloured piece of a text, after the first two parts of its scope. */
function colours(text) {
  let stack = null;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const role = scopes.at(-1).split('.').slice(0, 2).join('.');
      const piece = line.slice(startIndex, endIndex).trim();
      return /^(source|meta)/.test(role) || piece === '' ? [] : [`${role} ${piece}`];
    });
  });
}

describe('the grammar colours', () => {
  it.each([
    ['***,hf 1 ! a', ['keyword.other ***', 'string.unquoted ,hf 1', 'comment.line ! a']],
    ['{DF-CCSD(T)-F12;core}', ['support.function DF-CCSD(T)-F12', 'support.type core']],
    ['hf=1.d-8', ['variable.other hf', 'constant.numeric 1.d-8']],
    ["s='a!b'", ['variable.other s', "string.quoted 'a!b'"]],
    ['basis=6-31g*', ['storage.type basis', 'string.unquoted 6-31g*']],
    ['geometry={Hf}\nhf', ['storage.type geometry', 'support.function hf']],
    ['basis\nset\nend\nset', ['storage.type basis', 'storage.type end', 'support.function set']],
    [
      'geometry={\n1\ndo 2\nHe\n};hf',
      [
        'storage.type geometry',
        'constant.numeric 1',
        'string.unquoted do 2',
        'support.function hf',
      ],
    ],
    [
      'if (1.eq.n) then',
      ['keyword.control if', 'constant.numeric 1', 'keyword.operator .eq.', 'keyword.control then'],
    ],
    ['proc mine', ['keyword.control proc', 'entity.name mine']],
    ['{title,a};hf', ['keyword.other title', 'string.unquoted ,a', 'support.function hf']],
    [
      '!io_test jobs=2 ! a\niotest',
      [
        'keyword.other !io_test',
        'support.type jobs',
        'constant.other 2',
        'comment.line ! a',
        'support.function iotest',
      ],
    ],
    ['! IO_TEST job', ['comment.line ! IO_TEST job']],
    ['---\nhf', ['keyword.control ---', 'comment.block hf']],
  ])('%j', (text, expected) => expect(colours(text)).toEqual(expected));
});

it.each(Object.entries(syntaxFile('molpro.snippets.json')))(
  'the snippet %s is a sound test with the default settings',
  (_, { body }) => {
    const text = body.join('\n').replace(/\$\{\d+:([^}]*)\}/g, '$1');
    expect(codes(text)).toEqual([]);
    expect(planned(text)).toMatchObject({ runs: planned('iotest').runs, commands: [] });
  },
);
