// A history in words and tables, for the command line and the editor's page.
import { extent } from 'simple-statistics';
import { signedPercent } from '#common/numberText';
import { groupBy } from '#common/lists';
import { counted, listed } from '#common/words';
import { rateUnit } from '#languages';
import type { ComparedFigure } from '#results/compare/comparison';
import { FIGURE_NAMES } from '#results/compare/changeText';
import { differencesText } from '#results/compare/differences';
import { pointsText } from '#results/compare/wording';
import type { History, HistoryChange, Series } from '#results/history';
import { LEAST_RUNS } from '#results/history/changePoints';
import { shownWarnings, warningTitle } from '#results/quality';
import { impreciseDateText, measuredBy } from '../figures';
import { localTimeText } from '../runEntry';
import type { StoredRecord } from '#results/store';
import { FIGURES, figureTitle } from './tables';
import type { HistoryChart, HistoryView, SeriesView } from './historyView';

/** Runs whose highest figure is this many times their lowest must not pass for stable. */
const WIDE_RATIO = 1.25;

export function buildHistoryView(
  name: string,
  { series, hostsApart }: History,
  poolsHosts: boolean,
): HistoryView {
  return {
    title: `History of ${name}`,
    summary: summarize(series),
    series: series.map(buildSeriesView),
    hostNote:
      hostsApart.length > 0
        ? `The runs on ${listed(hostsApart, 'and', 3)} are shown separately, because they were measured on different hosts.`
        : undefined,
    poolsHosts,
  };
}

function summarize(all: readonly Series[]): string {
  if (all.length === 0)
    return 'There is no history, because no full run is stored. Smoke tests do not count. Run the profile to start one.';
  const judged = all.filter(isJudged);
  const changed = judged.filter(({ changes }) => changes.length > 0);
  if (judged.length === 0)
    return `There are too few runs to find a change. A point needs at least ${LEAST_RUNS} runs in the same set-up.`;
  const rest = all.length - judged.length;
  const titlesOf = (some: readonly Series[]): string =>
    pointsText([...new Set(some.map(({ title }) => title))]);
  const varying = judged.filter((one) => one.changes.length === 0 && describeWideRange(one));
  return [
    changed.length > 0
      ? `Performance changed at ${titlesOf(changed)}.`
      : 'No significant change was found.',
    varying.length > 0 &&
      `The runs vary widely at ${titlesOf(varying)}, so a change could be missed there.`,
    rest > 0 &&
      `${rest} of the ${all.length} series ${rest === 1 ? 'has' : 'have'} too few runs to tell.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function isJudged({ runs, figures }: Series): boolean {
  return runs.length >= LEAST_RUNS && figures.length > 0;
}

function buildSeriesView(series: Series): SeriesView {
  const { title, sample, runs, changes, differences, figures } = series;
  const hosts = [...new Set(runs.flatMap(({ host }) => host ?? []))];
  const where = hosts.length > 1 ? counted(hosts.length, 'pooled host') : hosts[0];
  const dates = sample.runs.map(({ record }) => dateText(record));
  const span = [...new Set([dates[0], dates.at(-1)])].join(' to ');
  const setup = `${counted(runs.length, 'run')} by ${measuredBy(sample.record)}${where ? ` (${where})` : ''}, ${span}.`;
  const latest = changes.filter(({ id }) => id === changes.at(-1)?.id);
  const outcomes = new Set(latest.map(({ outcome }) => outcome));
  return {
    key: `${title} ${runs[0]?.id} ${sample.point.fingerprint}`,
    title,
    setup:
      differences.length > 0
        ? `${setup} Its set-up differs from that of the previous series in these ways: ${differencesText(differences, 4)}.`
        : setup,
    tone: outcomes.size > 1 ? 'mixed' : latest[0]?.outcome,
    findings: describeChanges(series),
    runs: sample.runs.map(({ record: { id, label }, point }, index) => ({
      id,
      title: [dates[index], label].filter(Boolean).join(' '),
      warnings: shownWarnings(point).map(warningTitle).join(', '),
    })),
    charts: figures.map((entry) => buildChart(series, entry)),
  };
}

function describeChanges(series: Series): string[] {
  const { changes, sample } = series;
  if (!isJudged(series)) return ['There are too few runs to tell.'];
  if (changes.length === 0) {
    const range = describeWideRange(series);
    return [
      `No significant change was found${range ? `, but the runs vary widely: ${range}` : ''}.`,
    ];
  }
  const describe = ({ figure, changePct, before, after }: HistoryChange): string => {
    return `${figureName(figure, series)} ${signedPercent(changePct)} (${figureText(figure, before)} → ${figureText(figure, after)})`;
  };
  return [...groupBy(changes, ({ id }) => id)].map(([id, own]) => {
    const { record } = sample.runs.find((run) => run.record.id === id) ?? sample;
    const outcomes = new Set(own.map(({ outcome }) => outcome));
    const word =
      outcomes.size > 1 ? 'Both better and worse' : outcomes.has('worse') ? 'Worse' : 'Better';
    const names = [record.label, id].filter(Boolean).join(', ');
    const caution = record === sample.record ? ' Only the latest run shows this so far.' : '';
    return `${word} since the run of ${dateText(record)} (${names}): ${own.map(describe).join(', ')}.${caution}`;
  });
}

/** Of the first figure that has one. */
function describeWideRange(series: Series): string | undefined {
  for (const { figure } of series.figures) {
    const [low, high] = extent(series.runs.map(({ metrics }) => metrics[figure] ?? 0));
    if (high >= WIDE_RATIO * low)
      return `${figureName(figure, series)} ranged from ${figureText(figure, low)} to ${figureText(figure, high)}`;
  }
  return undefined;
}

function figureName(figure: ComparedFigure, { sample }: Series): string | undefined {
  return figure === 'iops' ? rateUnit(sample.point) : new Map(FIGURE_NAMES).get(figure);
}

function buildChart(
  { runs, sample }: Series,
  { figure, levels }: Series['figures'][number],
): HistoryChart {
  const values = runs.map(({ metrics }) => metrics[figure] ?? 0);
  return {
    title: figureTitle(figure, rateUnit(sample.point)),
    figure,
    values,
    texts: values.map((value) => figureText(figure, value)),
    levels: levels.map((level) => ({ ...level, text: figureText(figure, level.mean) })),
  };
}

function figureText(figure: ComparedFigure, value: number): string {
  return FIGURES[figure].cell({ metrics: { [figure]: value } }).text;
}

function dateText(record: StoredRecord): string {
  return impreciseDateText(record) ?? localTimeText(record.startedAt);
}
