// The TextMate grammar and the reference page of fio job files, from the table of options.
import { directiveRule, rules } from './grammar.mjs';
import { asCode, notice, table } from './pages.mjs';

const LINE_END = '(?=[#;])|$';

const RUN_WORDS = {
  files: 'runs it',
  none: 'runs it',
  program: 'asks first',
  remote: 'asks first',
  unlisted: 'does not run it',
};

export function fioGrammar({ fioTable, fioEngines }) {
  const names = [...new Set(fioTable.OPTIONS.flatMap(fioTable.spellingsOf))];
  const withType = (isWanted) => fioTable.OPTIONS.filter(isWanted).flatMap(fioTable.spellingsOf);
  const words = fioTable.OPTIONS.flatMap(({ type }) =>
    Object.keys({ ...type.choices, ...type.synonyms }),
  );
  const choices = [...words, ...fioEngines.ENGINES.map(({ name }) => name)].filter((word) =>
    /^[a-z]/.test(word),
  );
  const texts = withType(
    ({ name, type }) => type.kind === 'text' && !['ioengine', 'bssplit'].includes(name),
  );
  const assignment = (options, patterns, contentName) => ({
    begin: String.raw`^\s*(${anyOf(options)})\s*(=)`,
    beginCaptures: captures('support.type.property-name', 'keyword.operator.assignment'),
    end: LINE_END,
    contentName,
    patterns: [...rules('variable'), ...patterns],
  });
  const directive = directiveRule('[#;]+', 'fio');
  return {
    name: 'fio',
    scopeName: 'source.fio',
    patterns: rules(
      'directive',
      'comment',
      'section',
      'include',
      'text',
      'option',
      'flag',
      'variable',
    ),
    repository: {
      directive: { ...directive, patterns: [...rules('variable'), ...directive.patterns] },
      comment: token('[#;].*', 'comment.line'),
      section: {
        patterns: [
          { match: String.raw`^\s*(\[global[^#;]*)`, captures: captures('keyword.other.global') },
          { match: String.raw`^\s*(\[[^#;]*)`, captures: captures('entity.name.function.job') },
        ],
      },
      include: {
        match: String.raw`^\s*(include)[ \t=]([^#;]*)`,
        captures: captures('keyword.control.include', 'string.unquoted.path'),
      },
      text: assignment(
        texts,
        [token(String.raw`\\:`, 'constant.character.escape')],
        scope('string.unquoted'),
      ),
      option: assignment(names, [
        token(String.raw`(?<![\w-])(?:${anyOf(choices)})(?![\w-])`, 'constant.language'),
        token(String.raw`(?i)(?<![\w.])(?:0x\h+|\d+(?:\.\d+)?[a-z%]*)`, 'constant.numeric'),
      ]),
      flag: {
        match: String.raw`^\s*(${anyOf(withType(({ type }) => type.kind === 'flag' || type.isOptional))})(?=\s*(?:[#;]|$))`,
        captures: captures('support.type.property-name'),
      },
      variable: token(
        String.raw`\$\{[^}#;]*\}|\$(?:pagesize|mb_memory|ncpus|(?i:jobname|jobnum|filenum|clientuid))`,
        'variable.other',
      ),
    },
  };
}

export function fioOptionsPage({ fioTable, fioEngines, fioValues, groupBy }) {
  const since = (release) => (release ? `3.${release}` : '');
  const topics = [...groupBy(fioTable.OPTIONS, ({ topic }) => topic)].flatMap(
    ([topic, options]) => {
      const hasEngines = options.some(({ engines }) => engines);
      const rows = options.map((option) => [
        asCode(fioTable.spellingsOf(option)),
        ...(hasEngines ? [option.engines.join(', ')] : []),
        fioValues.describeType(option.type),
        option.initial === undefined ? '' : asCode([option.initial]),
        option.doc + (option.effects ? '' : ' **BenchLens does not run a job with this option.**'),
        since(option.since),
      ]);
      const header = [
        'Option',
        ...(hasEngines ? ['Engines'] : []),
        'Value',
        'Default',
        'Meaning',
        'Since',
      ];
      return [`## ${topic}`, table(header, rows)];
    },
  );
  const engines = fioEngines.ENGINES.map(({ name, doc, data, since: release }) => [
    asCode([name]),
    doc,
    RUN_WORDS[data],
    since(release),
  ]);
  return [
    '# fio options',
    notice('server/src/languages/fio/options/'),
    'This page lists the options of fio 3.0 to 3.42. [fio job files](fio-jobs.md) explains sections, units and variables, and [Concepts](concepts.md) explains the basic words.\n\nA **clone** is one of the `numjobs` copies of a job. **Since** is the first fio version with the option, and is empty if 3.0 has it. Your build of fio may lack some engines and their options.',
    ...topics,
    '## Engines',
    table(['Engine', 'What it uses or does', 'BenchLens', 'Since'], engines),
  ].join('\n\n');
}

/** The longest first, so that no word hides one that it begins. */
function anyOf(words) {
  return [...new Set(words)].toSorted((a, b) => b.length - a.length || (a < b ? -1 : 1)).join('|');
}

function scope(name) {
  return `${name}.fio`;
}

function token(match, name) {
  return { match, name: scope(name) };
}

function captures(...names) {
  return Object.fromEntries(names.map((name, index) => [index + 1, { name: scope(name) }]));
}
