// The reference pages.

export function keywordsPage(tables) {
  return [
    '# Keywords',
    notice('server/src/languages/vdbench/keywords/'),
    'This page lists the keywords of a Vdbench profile. [Profiles](profiles.md) explains how to write one, and [Concepts](concepts.md) explains words such as profile and point.',
    '- Definitions must appear in the order of the sections below.\n- A definition named `default` sets defaults for the later definitions of its kind.\n- Keywords are not case-sensitive. **Shortest** is the shortest abbreviation that Vdbench accepts.\n- **Since** is the first Vdbench version with the keyword. It is empty if 5.04.05 has it.\n- Sizes take the suffixes `k`, `m`, `g` and `t`, which are powers of 1024.\n- A list is written in parentheses. It can contain ranges such as `(1-8,1)`, `(4k-1m,d)` and `(sd1-sd8)`.',
    ...tables.SECTIONS.flatMap((section) => sectionParts(section, tables)),
  ].join('\n\n');
}

export function findingsPage({ FINDINGS, MOLPRO_FINDINGS, FIO_FINDINGS }) {
  return [
    '# Findings',
    notice('server/src/languages/{vdbench,molpro,fio}/findings.ts'),
    'A finding is a problem that BenchLens finds in the text of a profile. Look up its code on this page. Vdbench profiles come first, then [Molpro inputs](#molpro-inputs) and [fio job files](#fio-job-files). [Concepts](concepts.md) explains the basic words.\n\n- An **error** means that Vdbench would refuse the profile.\n- A **warning** means that the profile would run, but probably not as you intended.\n- **Info** and **hint** are advice on how to measure well.',
    'You can hide a finding in three ways. A profile with errors still does not run.\n\n- **On one line:** put `# benchlens-ignore CODE` above the line, or at its end.\n- **In one file:** put `# benchlens-ignore-file CODE` in the file.\n- **Everywhere:** add the code to `disabledFindings`, in `benchlens.json` or in the VS Code settings.',
    index(FINDINGS),
    ...findingParts(FINDINGS, '##', 'vdbench'),
    '## Molpro inputs',
    'An **error** means that Molpro would fail. To hide a finding, begin the comment with `!` instead of `#`.\n\nThese findings also apply to Molpro inputs: [unreadable-file](#unreadable-file), [encoding](#encoding), [limit-exceeded](#limit-exceeded), [bad-include](#bad-include) and [bad-configuration](#bad-configuration). [Molpro inputs](molpro-input.md#limits) lists the limits.',
    index(MOLPRO_FINDINGS),
    ...findingParts(MOLPRO_FINDINGS, '###', 'molpro'),
    '## fio job files',
    'An **error** means that fio would refuse the file. A **warning** means that the file would run, but probably not as you intended. **Info** and **hint** point out things that may be intended.\n\nThe findings about directives also apply to [fio job files](fio-jobs.md), and so do these: [bad-include](#bad-include), [undefined-variable](#undefined-variable), [unused-variable](#unused-variable), [no-run](#no-run), [odd-character](#odd-character), [encoding](#encoding) and [limit-exceeded](#limit-exceeded).',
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
