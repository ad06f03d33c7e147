// The reference pages.

export function keywordsPage(tables) {
  return [
    '# Keywords',
    notice('server/src/vdbench/keywords/'),
    'The sections come in the only order that Vdbench accepts. Keywords ignore case, and can be cut down as far as **Shortest**. **Since** names the first version with the keyword, where 5.04.05 lacks it.',
    ...tables.SECTIONS.flatMap((section) => sectionParts(section, tables)),
  ].join('\n\n');
}

export function findingsPage({ FINDINGS }) {
  return [
    '# Findings',
    notice('server/src/vdbench/findings.ts'),
    'An **error** means that Vdbench would refuse the profile. A **warning** means that it would run, and do something that the author hardly meant. **Info** and **hint** are advice on method.',
    'To switch a finding off, list its code in `disabledFindings`, in `benchlens.json` or in the settings. In a profile, `# benchlens-ignore CODE` covers the line below it, or as a remark its own line, and `# benchlens-ignore-file CODE` covers the file. A profile with errors still does not run.',
    ...Object.entries(FINDINGS).flatMap(([code, { severity, explanation, example }]) => [
      `## ${code}`,
      `Severity: **${severity}**.`,
      explanation,
      ...(example === '' ? [] : [['```vdbench', example, '```'].join('\n')]),
    ]),
  ].join('\n\n');
}

function notice(source) {
  return `<!-- Generated from ${source} by \`npm run generate\`. -->`;
}

function sectionParts(section, tables) {
  const { title, doc } = tables.SECTION_DOCS[section];
  const header = ['Keyword', 'Shortest', 'Value', 'Default', 'Meaning', 'Since'];
  const rows = tables.usableKeywords(section).map((keyword) => cellsOf(section, keyword, tables));
  const table = [header, header.map(() => '---'), ...rows].map(row).join('\n');
  const refusals = tables.KEYWORDS[section]
    .filter(({ refused }) => refused !== undefined)
    .map(({ name, refused }) => `Vdbench refuses \`${name}\` here. ${refused}`);
  return [
    section === 'general' ? '## General parameters' : `## ${section}: ${title}`,
    doc,
    // Padding every cell to the longest meaning would triple the page.
    `<!-- prettier-ignore -->\n${table}`,
    ...refusals,
  ];
}

function cellsOf(section, keyword, { defaultText, shortestSpelling, spellingsOf }) {
  const spellings = spellingsOf(keyword);
  return [
    asCode(spellings),
    asCode(spellings.map((spelling) => shortestSpelling(section, keyword, spelling))),
    keyword.type.syntax.replaceAll('*', '\\*'),
    defaultText(keyword) ?? '',
    keyword.doc,
    keyword.since ?? '',
  ];
}

function asCode(words) {
  return [...new Set(words)].map((word) => `\`${word}\``).join(', ');
}

function row(cells) {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}
