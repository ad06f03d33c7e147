// A report's words and tables, for a mail program or a file preview that runs no scripts.
import { latencyText } from '#common/numberText';
import type { Table } from '#common/table';
import { kneeText, limitText } from '../model/curveText';
import { positionText } from '../model/positions';
import type { Caveat, Cell, BenchmarkSection, DataTable, SweepView, View } from '../model/view';

export function plainHtml(view: View): string {
  const { title, sides, conclusion, sweeps, exhibits, comparison, caveats, sheets } = view;
  const sources = sides.map(({ name, letter, source, when, marks }) => {
    const who = sides.length > 1 ? `${[letter, name].filter(Boolean).join(': ')}. ` : '';
    return `${who}Measured by ${[source, when, ...marks].join(', ')}.`;
  });
  const tiles = conclusion.tiles.map((tile) => `${tile.title}: ${tile.figure} ${tile.detail}`);
  return [
    element('h1', title),
    ...paragraphs(sources),
    section('Conclusion', paragraphs([conclusion.text, ...tiles, ...conclusion.remarks])),
    section('Charts', [
      element('p', 'Open this file in a browser to see its charts.'),
      ...sweeps.map((sweep) => kneesHtml(sweep, view)),
      ...exhibits.flatMap(exhibitHtml),
    ]),
    comparison &&
      section('Regressions', [element('p', comparison.summary), sheetHtml(comparison.regressions)]),
    section('Caveats', caveats.flatMap(caveatHtml)),
    section('Set-up', [tableHtml(view.setup)]),
    section(
      'Profile',
      view.profiles.flatMap((p) => [element('h3', p.title), element('pre', p.text)]),
    ),
    sheets[0] && section('All points', [sheetHtml(sheets[0])]),
  ].join('\n');
}

export function escaped(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;');
}

function section(title: string, parts: readonly string[]): string {
  return parts.length > 0 ? `<section>${element('h2', title)}${parts.join('\n')}</section>` : '';
}

function element(name: string, text: string): string {
  return `<${name}>${escaped(text)}</${name}>`;
}

function paragraphs(texts: readonly string[]): string[] {
  return texts.filter(Boolean).map((text) => element('p', text));
}

function caveatHtml({ title, items, remedies = [] }: Caveat): string[] {
  const list = `<ul>${items.map((item) => element('li', item)).join('')}</ul>`;
  return [element('h3', title), list, ...paragraphs(remedies.map((remedy) => `Remedy: ${remedy}`))];
}

function exhibitHtml({ title, headline, tables, text, notes }: BenchmarkSection): string[] {
  return [
    ...paragraphs([title, headline]),
    ...tables.flatMap((table) => [...paragraphs([table.title]), tableHtml(table)]),
    ...(text ? [element('pre', text)] : []),
    ...paragraphs(notes),
  ];
}

function kneesHtml({ title, curves }: SweepView, { sides, rate, latencyLimitMs }: View): string {
  const limits = latencyLimitMs === undefined ? [] : [latencyLimitMs];
  const rows = curves.map((curve) => [
    [sides.length > 1 && sides[curve.side]?.name, positionText(curve.at)]
      .filter(Boolean)
      .join(', '),
    ...[kneeText(curve), ...limits.map((ms) => limitText(curve, ms))].map((reading) =>
      Object.values(reading).join(' '),
    ),
  ]);
  const header = [title, `${rate} at the knee`, ...limits.map((ms) => `within ${latencyText(ms)}`)];
  return tableHtml({ header, rows, firstFigure: 1 });
}

function sheetHtml({ columns, rows }: DataTable): string {
  const header = columns.map(({ title }) => title);
  return tableHtml({ header, rows: rows.map(({ cells }) => cells.map(cellText)), firstFigure: 0 });
}

function cellText({ text, detail }: Cell): string {
  return detail ? `${text} (${detail})` : text;
}

function tableHtml({ header, rows }: Table): string {
  const row = (cells: readonly string[], name: string): string =>
    `<tr>${cells.map((cell) => element(name, cell)).join('')}</tr>`;
  const body = rows.map((cells) => row(cells, 'td')).join('\n');
  return rows.length > 0 ? `<table class="plain">${row(header, 'th')}\n${body}</table>` : '';
}
