import { paragraphs } from '#common/words';
import { POOLING_ADVICE } from '#results/compare/wording';
import { sparkline } from '../figures';
import type { HistoryView, SeriesView } from '../model/historyView';

const MOST_BARS = 60;

export function historyText({ summary, hostNote, series }: HistoryView): string {
  return paragraphs([
    hostNote === undefined ? [summary] : [summary, `${hostNote} ${POOLING_ADVICE}`],
    ...series.map(seriesLines),
  ]);
}

function seriesLines({ title, setup, findings, charts, runs }: SeriesView): string[] {
  const width = Math.max(...charts.map((chart) => chart.title.length));
  const bars = charts.map(({ title: name, values, texts }) => {
    const line = (values.length > MOST_BARS ? '…' : '') + sparkline(values.slice(-MOST_BARS));
    return `${name.padEnd(width)}  ${line}  latest ${texts.at(-1)}`;
  });
  const warned = runs.filter(({ warnings }) => warnings !== '');
  const titles = new Set(warned.flatMap(({ warnings }) => warnings.split(', ')));
  const warning = `Quality warnings in ${warned.length} of the runs: ${[...titles].join(', ')}.`;
  const lines = [...findings, ...bars, setup, ...(warned.length > 0 ? [warning] : [])];
  return [title, ...lines.map((line) => `  ${line}`)];
}
