import { describe, expect, test } from 'vitest';
import textmate from 'vscode-textmate';
import { formatEdits } from '#server/languages/vdbench/features/format';
import { SECTIONS, spellingsOf } from '#server/languages/vdbench/keywords/keyword';
import { KEYWORDS, shortestSpelling } from '#server/languages/vdbench/keywords/table';
import { loadGrammar, syntaxFile } from '#test/support/textmate';
import { codesOf, meaningOf, open } from '#test/support/fixture';

const grammar = await loadGrammar('vdbench');

/** A short name for each scope that has a colour. Signs and plain text are left out. */
const ROLES = {
  comment: 'comment',
  'keyword.control': 'control',
  'keyword.operator.range': 'range',
  'entity.name': 'name',
  'support.type': 'keyword',
  'constant.language': 'default',
  'constant.numeric': 'number',
  'string.quoted': 'quoted',
  'string.unquoted': 'word',
  variable: 'variable',
};

function colours(text) {
  const found = [];
  let stack = textmate.INITIAL;
  for (const line of text.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    let last;
    for (const { startIndex, endIndex, scopes } of tokens) {
      const role = Object.entries(ROLES).find(([scope]) => scopes.at(-1).startsWith(scope))?.[1];
      const part = line.slice(startIndex, endIndex);
      if (role && role === last) found.at(-1).text += part;
      else if (role) found.push({ role, text: part });
      last = role;
    }
  }
  return found.map((token) => `${token.role}<${token.text}>`).join(' ');
}

describe('the grammar', () => {
  // prettier-ignore
  test.each([
    ['a definition', 'sd=sd1,lun=/dev/x,size=1.5G', 'control<sd> name<sd1> keyword<lun> word</dev/x> keyword<size> number<1.5G>'],
    ['a template, in any case', '  RD=default,EL=5', 'control<RD> default<default> keyword<EL> number<5>'],
    ['a reference inside a line', 'wd=4k_read,sd=sd*', 'control<wd> name<4k_read> keyword<sd> word<sd*>'],
    ['an unknown keyword', 'xsize=1,sizess=2', 'number<1> number<2>'],
    ['a unit that Vdbench lacks', 'elapsed=30s', 'keyword<elapsed> word<30s>'],
    ['ranges', 'forx=(4k-1m,d),sd=(a1-a2)', 'keyword<forx> number<4k> range<-> number<1m> word<d> keyword<sd> word<a1> range<-> word<a2>'],
    ['a hyphen outside a list', 'lun=a-b', 'keyword<lun> word<a-b>'],
    ['comment lines', '# a\n * b\n// c', 'comment<# a> comment<* b> comment<// c>'],
    ['all after a blank', 'rdpct=5, seekpct=0', 'keyword<rdpct> number<5> comment<seekpct=0>'],
    ['also inside a list', 'forth=(1 2)\nel=5', 'keyword<forth> number<1> comment<2)> keyword<el> number<5>'],
    ['a # inside a value is no comment', 'lun=a#b,size=1', 'keyword<lun> word<a#b> keyword<size> number<1>'],
    ['nor does it leave a number', 'rdpct=70#x', 'keyword<rdpct> word<70#x>'],
    ['quotes', 'startcmd="echo a,b",el=5', 'keyword<startcmd> quoted<"echo a,b"> keyword<el> number<5>'],
    ['an open quote ends with its line', 'lun="a\nsize=1', 'keyword<lun> quoted<"a> keyword<size> number<1>'],
    ['an open list too', 'forth=(1\nrd=r', 'keyword<forth> number<1> control<rd> name<r>'],
    ['unless a comma carries it on', 'forth=(1, # a\n\n# b\n  2),el=5', 'keyword<forth> number<1> comment<# a> comment<# b> number<2> keyword<el> number<5>'],
    ['variables and host markers', 'sd=s#host,lun=/$dir/!f', 'control<sd> name<s> variable<#host> keyword<lun> word</> variable<$dir> word</> variable<!f>'],
    ['an include takes its whole line', 'include=$d/my file', 'control<include> variable<$d> word</my file>'],
    ['eof ends the file', 'eof\nsd=a', 'control<eof> comment<sd=a>'],
  ])('%s', (_, text, expected) => expect(colours(text)).toBe(expected));

  test.each(SECTIONS)('knows each %s keyword, in full and at its shortest', (section) => {
    const spellings = KEYWORDS[section].flatMap((keyword) =>
      spellingsOf(keyword).flatMap((full) => [full, shortestSpelling(section, keyword, full)]),
    );
    const expected = spellings.map((spelling) => `keyword<${spelling}> number<1>`);
    expect(spellings.map((spelling) => colours(`,${spelling}=1`))).toEqual(expected);
  });
});

describe('the snippets', () => {
  const snippets = Object.values(syntaxFile('vdbench.snippets.json'));
  const textOf = ({ body }) => `${body.join('\n').replace(/\$\{\d+:([^}]*)\}/g, '$1')}\n`;
  const parts = (...prefixes) =>
    prefixes.map((prefix) => textOf(snippets.find((entry) => entry.label === prefix))).join('');
  const wholes = snippets.filter(({ isFileTemplate }) => isFileTemplate);
  const profiles = [
    ...wholes.map((snippet) => [snippet.label, textOf(snippet)]),
    ['the raw parts together', parts('sd-scratch', 'wd-workload', 'rd-run')],
    ['the file parts together', parts('fsd-tree', 'fwd-workload', 'rd-file-run')],
  ];

  test.each(profiles)('%s is a sound, formatted profile on scratch files', (_, text) => {
    const opened = open(text);
    // The fixture's folder, in which an anchor would be made, does not exist.
    const codes = codesOf(opened, 'error', 'warning', 'info', 'hint');
    expect(codes.filter((code) => code !== 'anchor-parent-missing')).toEqual([]);
    expect(formatEdits(opened.profile, opened.file, '  ')).toEqual([]);
    const { runs, writes } = meaningOf(opened);
    expect(runs).not.toEqual([]);
    expect(writes.filter(({ path }) => !path.startsWith('scratch.'))).toEqual([]);
  });

  test('none is left out above', () => {
    const all = profiles.map(([, text]) => text).join('');
    expect(snippets.filter((snippet) => !all.includes(textOf(snippet)))).toEqual([]);
  });
});
