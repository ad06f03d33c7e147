// The TextMate grammar of Molpro inputs. Its words come from the language's tables.
import { directiveRule, rules } from './grammar.mjs';

const CARD_START = String.raw`(?:^|(?<=[;{}]))\s*`;
const WORD_END = String.raw`(?=[\s,;!}]|$)(?!\s*=)`;
const CONTROL = String.raw`do|end ?do|if|else ?if|else|end ?if|end ?proc|goto|exit|include`;
const GEOMETRY = 'geometry|geom|zmat';

export function molproGrammar(tables) {
  return {
    name: 'Molpro',
    scopeName: 'source.molpro',
    patterns: rules('directive', 'end', 'prose', 'blocks', 'words', 'fields'),
    repository: {
      directive: directiveRule('!+', 'molpro'),
      end: {
        begin: `${CARD_START}(---)`,
        beginCaptures: captures('keyword.control.end'),
        end: '(?!)',
        contentName: scope('comment.block'),
      },
      prose: { patterns: prose() },
      blocks: { patterns: blocks() },
      words: { patterns: words(tables) },
      comments: { patterns: comments(tables) },
      fields: { patterns: fields() },
    },
  };
}

function prose() {
  const parts = captures('keyword.other.title', 'string.unquoted.title');
  const text = String.raw`(text|title)(?=\s*,|\s+[^\s=!;}])((?:\{[^!{}]*\}|[^!}])*)`;
  return [
    { match: String.raw`${CARD_START}(\*{3})([^!]*)`, captures: parts },
    { match: `(?i)${CARD_START}${text}`, captures: parts },
  ];
}

function blocks() {
  const block = (begin, end, first = []) => ({
    begin: `(?i)${CARD_START}${begin}`,
    beginCaptures: captures('storage.type.block'),
    end: `(?i)${end}`,
    endCaptures: captures('storage.type.block'),
    patterns: [...first, ...rules('fields')],
  });
  // After the count of an XYZ geometry comes a line of free text.
  const xyzTitle = {
    begin: String.raw`^\s*(\d+)\s*\n`,
    beginCaptures: captures('constant.numeric'),
    end: String.raw`^([^}]*)`,
    endCaptures: captures('string.unquoted.title'),
  };
  // Any brace ends a block, so that one left open does not colour the rest of the file.
  const brace = '(?=[{}])';
  const bareEnd = String.raw`${CARD_START}(endg?)\b|${brace}`;
  return [
    block(String.raw`(${GEOMETRY})\s*=?\s*\{`, brace, [xyzTitle]),
    block(String.raw`(basis)\s*=?\s*\{`, brace),
    block(String.raw`(basis|geometry)(?=\s*(?:[;!]|$))`, bareEnd),
    {
      match: String.raw`(?i)${CARD_START}(basis|${GEOMETRY})\s*[=,]\s*([^;!{}]*)`,
      captures: captures('storage.type.block', 'string.unquoted.name'),
    },
  ];
}

function words({ COMMANDS, DIRECTIVES }) {
  const word = (pattern, ...scopes) => ({
    match: `(?i)${CARD_START}${pattern}`,
    captures: captures(...scopes),
  });
  const commands = [...COMMANDS.keys()].join('|');
  const composed = String.raw`(?:(?:df|ldf|pno|eom)-)*(?:${commands})(?:\(\w+\)|\[t\]|-t)?(?:-[fr]12\w*)?`;
  return [
    word(String.raw`(${CONTROL})(?=[\s,;!}(]|$)(?!\s*=)`, 'keyword.control'),
    word(String.raw`(proc)[\s,]+([\w-]+)`, 'keyword.control', 'entity.name.function'),
    word(String.raw`([\w-]+)(?=\s*=\s*\{)`, 'entity.name.function'),
    word(`(${composed})${WORD_END}`, 'support.function.command'),
    word(`(${[...DIRECTIVES.keys()].join('|')})${WORD_END}`, 'support.type.directive'),
    word(String.raw`([a-z]\w*:)`, 'entity.name.label'),
  ];
}

/** Settings have no comment scope, since editors offer no completion inside one. */
function comments({ SETTING_KEYS }) {
  const remark = { match: '!.*', name: scope('comment.line') };
  const settings = {
    begin: String.raw`!io_test(?![^\s,])|(?i:!\s*io_test)(?=[\s,]+\w+\s*=)`,
    beginCaptures: { 0: { name: scope('keyword.other.settings') } },
    end: '$',
    name: scope('meta.settings'),
    patterns: [
      remark,
      {
        match: String.raw`(?i)\b(${SETTING_KEYS.join('|')})\s*=\s*("[^"]*"|[^\s,!]*)`,
        captures: captures('support.type.setting', 'constant.other.setting'),
      },
    ],
  };
  return [settings, remark];
}

function fields() {
  const token = (match, name) => ({ match, name: scope(name) });
  return [
    ...rules('comments'),
    token(`'[^']*'|"[^"]*"`, 'string.quoted'),
    token(String.raw`(?i)\.(?:eq|ne|lt|le|gt|ge|and|or|xor|not)\.`, 'keyword.operator.word'),
    token(String.raw`(?i)\.(?:true|false|t|f)\.`, 'constant.language'),
    token(String.raw`(?i)\bthen\b`, 'keyword.control'),
    token(String.raw`(?i)\$+\w+|\b[a-z_]\w*(?=(?:\([^=,]*\))?\s*=)`, 'variable.other'),
    token(
      String.raw`(?i)(?<!\w)(?:\d+(?:\.(?![a-z]{2,3}\.)\d*)?|\.\d+)(?:[de][+-]?\d+)?(?!\w)`,
      'constant.numeric',
    ),
    token(String.raw`\\\s*$`, 'constant.character.escape'),
  ];
}

function captures(...scopes) {
  return Object.fromEntries(scopes.map((name, index) => [index + 1, { name: scope(name) }]));
}

function scope(name) {
  return `${name}.molpro`;
}
