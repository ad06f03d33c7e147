// A report as Markdown, for a CI job's summary or a merge request. It has no charts.
import { latencyText } from '#common/numberText';
import type { Table } from '#common/table';
import { toPlainTable } from '../model/tables';
import type { DataTable, ReportView } from '../model/view';
import { kneeText, limitText } from '../model/sweepText';

/** Gives blocks of Markdown, or none where the view has nothing for it. */
type SectionWriter = (view: ReportView) => string[];

const SECTIONS: readonly SectionWriter[] = [
  writeConclusion,
  writeAnswers,
  writeRegressions,
  writeKnees,
  writeDatasheet,
  writeBenchmarks,
  writePoints,
  writeNotes,
  ({ setup }) => ['## Set-up', table(setup)],
  ({ profiles }) =>
    section(
      'Profile',
      profiles.flatMap(({ title, text }) => [escape(title), codeBlock(text)]),
    ),
];

export function renderMarkdown(view: ReportView): string {
  const blocks = [`# ${escape(view.title)}`, ...SECTIONS.flatMap((write) => write(view))];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function writeConclusion({ conclusion: { text, tiles, remarks }, sides }: ReportView): string[] {
  const sources = sides.map(({ name, letter, source, when, marks }) => {
    const subject = sides.length > 1 ? `${letter ? `${letter} is "${name}"` : name}. ` : '';
    return `${subject}Measured by ${source}, ${[when, ...marks].join(', ')}.`;
  });
  const figures = tiles.map(
    ({ title, figure, detail }) => `${title}: ${figure}${detail && ` (${detail})`}`,
  );
  return [`**${escape(text)}**`, ...remarks.map(escape), list([...figures, ...sources])];
}

function writeAnswers({ answers, conclusion }: ReportView): string[] {
  const blocks = answers.flatMap(({ title, text, table: own }) => [
    `### ${escape(title)}`,
    text === conclusion.text ? '' : escape(text),
    table(own),
  ]);
  return section('Answers', blocks);
}

function writeRegressions({ comparison }: ReportView): string[] {
  if (!comparison) return [];
  const { summary, regressions, suspects } = comparison;
  return section('Regressions', [
    escape(summary),
    ...dataTable(regressions),
    ...(suspects.rows.length > 0 ? [`${escape(suspects.title)}.`] : []),
    ...dataTable(suspects),
  ]);
}

function writeKnees({ sweeps, sides, rate, latencyLimitMs: limitMs }: ReportView): string[] {
  const rows = sweeps.flatMap(({ title, curves }) =>
    curves.map((curve) => {
      const loops = Object.entries(curve.at).map((loop) => loop.join('='));
      const side = sides.length > 1 ? `${sides[curve.side]?.name}: ` : '';
      const readings = [
        kneeText(curve),
        ...(limitMs === undefined ? [] : [limitText(curve, limitMs)]),
      ];
      return [
        side + [title, ...loops].join(' '),
        ...readings.map(({ text, load, latency }) =>
          latency ? `${text} ${latency} (${load})` : load,
        ),
      ];
    }),
  );
  if (rows.length === 0) return [];
  const within = limitMs === undefined ? [] : [`Most ${rate} within ${latencyText(limitMs)}`];
  return section('Knees', [
    escape(
      `The knee of a curve is the point beyond which more load raises latency faster than it raises ${rate}.`,
    ),
    table({ header: ['Curve', `${rate} at the knee`, ...within], rows, firstFigure: 1 }),
  ]);
}

function writeDatasheet({ datasheet }: ReportView): string[] {
  if (!datasheet) return [];
  return section('Datasheet', [table(toPlainTable(datasheet.table)), escape(datasheet.legend)]);
}

function writeBenchmarks({ benchmarks }: ReportView): string[] {
  return benchmarks.flatMap(({ title, headline, tables, text, notes }) =>
    section(title || 'Figures', [
      escape(headline),
      ...tables.flatMap((own) => [escape(own.title), table(own)]),
      text === undefined ? '' : codeBlock(text),
      ...notes.map(escape),
    ]),
  );
}

function writePoints({ tables: [first], glossary }: ReportView): string[] {
  return first ? section('All points', [...dataTable(first), escape(glossary)]) : [];
}

function writeNotes({ noteGroups }: ReportView): string[] {
  const blocks = noteGroups.flatMap(({ title, items, remedies = [] }) => [
    `### ${escape(title)}`,
    list(items),
    ...remedies.map((remedy) => `**What to do:** ${escape(remedy)}`),
  ]);
  return section('Warnings and notes', blocks);
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.some(Boolean) ? [`## ${escape(title)}`, ...blocks] : [];
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${escape(item)}`).join('\n');
}

function dataTable(own: DataTable): string[] {
  return [table(toPlainTable(own)), escape(own.note ?? '')];
}

function table({ header, rows, firstFigure }: Table): string {
  if (rows.length === 0) return '';
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => escape(cell.replaceAll('\n', '; '))).join(' | ')} |`;
  const rule = header.map((_, column) => (column < firstFigure ? ':--' : '--:'));
  return [line(header), `| ${rule.join(' | ')} |`, ...rows.map(line)].join('\n');
}

/** The fence is longer than any run of backticks in the text. */
function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text.replace(/\r\n?/g, '\n').trimEnd()}\n${fence}`;
}

/** Escapes only what could become markup or a link, so that the file also reads well as it is. */
function escape(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(
      /[\\`*[\]<>|&~#$@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./gu,
      '\\$&',
    )
    .replace(/^[-+=](?=[-= ]|$)|(?<=^\d+)[.)](?= |$)/, '\\$&');
}
