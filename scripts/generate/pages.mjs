// The reference pages.

export function keywordsPage(tables) {
  return [
    '# Keywords',
    notice('server/src/languages/vdbench/keywords/'),
    'The sections come in the only order that Vdbench accepts. Keywords ignore case, and can be cut down as far as **Shortest**. **Since** names the first version with the keyword, where 5.04.05 lacks it.',
    'A definition named `default` is a template for the later ones of its section. Sizes take the suffixes `k`, `m`, `g` and `t`, which are powers of 1024. A list stands in parentheses, and can hold ranges such as `(1-8,1)`, `(4k-1m,d)` and `(sd1-sd8)`.',
    ...tables.SECTIONS.flatMap((section) => sectionParts(section, tables)),
  ].join('\n\n');
}

export function findingsPage({ FINDINGS, MOLPRO_FINDINGS, FIO_FINDINGS }) {
  return [
    '# Findings',
    notice('server/src/languages/{vdbench,molpro,fio}/findings.ts'),
    'An **error** means that Vdbench would refuse the profile. A **warning** means that it would run, and do something that the author hardly meant. **Info** and **hint** are advice on method. [Molpro inputs](#molpro-inputs) and [fio job files](#fio-job-files) have their own sections.',
    'To switch a finding off, list its code in `disabledFindings`, in `benchlens.json` or in the settings. In a profile, `# benchlens-ignore CODE` covers the line below it, or as a remark its own line, and `# benchlens-ignore-file CODE` covers the file. A profile with errors still does not run.',
    index(FINDINGS),
    ...findingParts(FINDINGS, '##', 'vdbench'),
    '## Molpro inputs',
    'An **error** means that Molpro certainly fails. The comment that switches a finding off begins with `!`. [unreadable-file](#unreadable-file), [encoding](#encoding), [limit-exceeded](#limit-exceeded), [bad-include](#bad-include) and [bad-configuration](#bad-configuration) occur here too, with the limits listed in [Molpro inputs](molpro-input.md#limits).',
    index(MOLPRO_FINDINGS),
    ...findingParts(MOLPRO_FINDINGS, '###', 'molpro'),
    '## fio job files',
    'An **error** means that fio would refuse the file. A **warning** means that it would run something that the author hardly meant. What may well be meant is **info** or a **hint**. The findings about directives occur here too, as do [bad-include](#bad-include), [undefined-variable](#undefined-variable), [unused-variable](#unused-variable), [no-run](#no-run), [odd-character](#odd-character), [encoding](#encoding) and [limit-exceeded](#limit-exceeded), by the rules in [fio job files](fio-jobs.md).',
    index(FIO_FINDINGS),
    ...findingParts(FIO_FINDINGS, '###', 'ini'),
  ].join('\n\n');
}

function findingParts(findings, heading, language) {
  return Object.entries(findings).flatMap(([code, { severity, explanation, example }]) => [
    `${heading} ${code}`,
    `Severity: **${severity}**.`,
    explanation,
    ...(example === '' ? [] : [['```' + language, example, '```'].join('\n')]),
  ]);
}

function index(findings) {
  const rows = ['error', 'warning', 'info', 'hint'].map((severity) => {
    const codes = Object.keys(findings).filter((code) => findings[code].severity === severity);
    const links = codes.toSorted().map((code) => `[${code}](#${code})`);
    return [severity, links.join(', ')];
  });
  return table(['Usual severity', 'Codes'], rows);
}

export function notice(source) {
  return `<!-- Generated from ${source} by \`npm run generate\`. -->`;
}

function sectionParts(section, tables) {
  const { title, doc } = tables.SECTION_DOCS[section];
  const header = ['Keyword', 'Shortest', 'Value', 'Default', 'Meaning', 'Since'];
  const rows = [...tables.groupBy(tables.usableKeywords(section), rowKey).values()].map(
    (keywords) => keywordCells(section, keywords, tables),
  );
  const refused = tables.KEYWORDS[section].filter((keyword) => keyword.refused !== undefined);
  const refusals = [...tables.groupBy(refused, (keyword) => keyword.refused)].map(
    ([reason, keywords]) =>
      `Vdbench refuses ${asCode(keywords.map(({ name }) => name))} here. ${reason}`,
  );
  return [
    section === 'general' ? '## General parameters' : `## ${section}: ${title}`,
    doc,
    table(header, rows),
    ...refusals,
  ];
}

/** A loop is the same with and without its `for`, so both share a row. */
function rowKey({ name, loop }) {
  return loop === undefined ? name : `loop ${name.replace(/^for/, '')}`;
}

function keywordCells(section, keywords, { defaultText, shortestSpelling, spellingsOf }) {
  const [keyword] = keywords;
  const shortest = keywords.flatMap((each) =>
    spellingsOf(each).map((spelling) => shortestSpelling(section, each, spelling)),
  );
  return [
    asCode(keywords.flatMap(spellingsOf)),
    asCode(shortest),
    keyword.type.syntax.replaceAll('*', '\\*'),
    defaultText(keyword) ?? '',
    keyword.doc,
    keyword.since ?? '',
  ];
}

/** Padding every cell to the longest would triple a page, so the formatter is kept off. */
export function table(header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map(row);
  return ['<!-- prettier-ignore -->', ...lines].join('\n');
}

export function asCode(words) {
  return [...new Set(words)].map((word) => `\`${word}\``).join(', ');
}

function row(cells) {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}
