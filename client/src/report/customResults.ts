// Results that a language words itself: as inline text, a hover, plain text and a report's parts.
import { groupBy } from '#common/lists';
import type { RunRecord, Point } from '#common/record';
import { tableAsMarkdown, tableAsText } from '#common/table';
import { markdownText, listed } from '#common/words';
import type { CustomResults } from '#languages/adapter';
import type { RdAnswers } from '#results/match/answers';
import { groupPoints, type CustomResult } from '#results/match/custom';
import { listDeviceLines } from './devices';
import { measuredAge, measuredBy, sourceText, keptFileNotes } from './figures';
import { answersMarkdown } from './markdown/answers';
import { staleMarkdown } from './markdown/hover';
import { listAnswerParts, withOutcome, type InlineText } from './text/inline';
import { elapsedText } from '#common/numberText';
import { adapterFor } from '#languages';
import type { StoredRecord } from '#results/store';
import type { BarChartView, BenchmarkSection, Tile } from './model/view';

const MOST = { bars: 12, named: 6, tiles: 3 };

interface TitledPoint {
  readonly title: string;
  readonly point: Point;
}

export function customInline(
  custom: CustomResults,
  result: CustomResult,
  answers?: RdAnswers,
): InlineText {
  const { record, points, changes, origin } = result;
  const parts = [
    custom.inlineText(result),
    answers?.directives.isPreparation && 'preparation',
    ...(answers ? listAnswerParts(answers) : []),
    record.status !== 'completed' && record.status,
    record.request.smoke && 'smoke test',
    origin && `figures of ${origin}`,
    sourceText(record),
    changes.length > 0 && 'stale',
  ];
  const isSound =
    record.status === 'completed' &&
    points.every(({ complete, verdicts }) => complete && verdicts.length === 0);
  const state = changes.length > 0 ? 'stale' : isSound ? 'current' : 'warning';
  return withOutcome({ text: parts.filter(Boolean).join(' · '), state }, answers);
}

export function customHover(
  custom: CustomResults,
  result: CustomResult,
  now: number,
  answers?: RdAnswers,
): string {
  const { record, changes } = result;
  const blocks = [
    ...custom.details(result),
    ...listDeviceLines(result.points, record),
    `Measured by ${measuredBy(record)}, ${measuredAge(record, now)}.`,
    ...custom.hoverNotes(result),
    ...record.warnings,
    ...record.approximations,
    ...keptFileNotes(record),
  ];
  return [
    '**Last measured**',
    ...(changes.length > 0 ? [staleMarkdown(changes)] : []),
    ...(answers ? answersMarkdown(answers, 'IOPS') : []),
    ...blocks.map((block) =>
      typeof block === 'string' ? markdownText(block) : tableAsMarkdown(block),
    ),
  ].join('\n\n');
}

/** A section for each timed job, and for each repeat of each definition. */
export function customText(
  custom: CustomResults,
  record: RunRecord,
  records: readonly RunRecord[],
): string {
  const groups = groupBy(record.points, (point) =>
    point.timing ? point : `${point.rd} ${point.repeat}`,
  );
  const sections = [...groups.values()].map((points) => {
    const { title, rd, kind, repeat = 1 } = points[0] ?? {};
    const heading = [
      rd,
      (record.request.repeat ?? 1) > 1 && `#${repeat}`,
      title && `(${title})`,
      kind === 'preparation' && '(preparation)',
    ];
    const details = custom.details(groupPoints(record, points, records));
    const blocks = [
      heading.filter(Boolean).join(' '),
      ...details,
      ...listDeviceLines(points, record),
    ];
    return blocks.map((block) => (typeof block === 'string' ? block : tableAsText(block)));
  });
  return sections.map((lines) => `${lines.join('\n')}\n`).join('\n');
}

export function customView(
  record: StoredRecord,
  all: readonly StoredRecord[],
): Omit<BenchmarkSection, 'title'> | undefined {
  const custom = adapterFor(record).customResults;
  if (!custom || record.points.length === 0) return undefined;
  const text = customText(custom, record, all).trimEnd();
  return { headline: '', tables: [], notes: [], text, bars: record.points.flatMap(buildWaitBars) };
}

export function customSentence(custom: CustomResults, all: readonly TitledPoint[]): string {
  const parts = all.map(({ title, point }) => {
    if (!point.timing)
      return `${point.name} ${custom.figureText(point)}${title.slice(point.name.length)}`;
    const { elapsedSec, waitedSec } = point.metrics;
    const job = all.length > 1 ? title : 'The job';
    if (elapsedSec === undefined) return `${job} has no recorded time`;
    const waited = waitedSec === undefined ? '' : `, of which it waited ${elapsedText(waitedSec)}`;
    const took = point.complete ? 'took' : 'ran unfinished for';
    return `${job} ${took} ${elapsedText(elapsedSec)}${waited}`;
  });
  return listed(parts, 'and', MOST.named);
}

export function customTiles(custom: CustomResults, all: readonly TitledPoint[]): Tile[] {
  const tests = all.filter(({ point }) => !point.timing);
  return (tests.length > MOST.tiles ? [] : tests).map(({ title, point }) => ({
    title: custom.explainName(point.name) ?? title,
    figure: custom.figureText(point),
    detail: '',
  }));
}

/** The steps that took longest, since that is where a faster disk can win. */
function buildWaitBars({ timing, title }: Point): BarChartView[] {
  const steps = [timing?.steps ?? [], timing?.programs ?? []]
    .map((all) => all.filter(({ name, elapsedSec }) => name !== 'TOTAL' && elapsedSec))
    .find(({ length }) => length > 0);
  if (!steps) return [];
  const longest = steps.toSorted((a, b) => (b.elapsedSec ?? 0) - (a.elapsedSec ?? 0));
  const rows = longest.slice(0, MOST.bars).map(({ name, elapsedSec = 0, waitedSec = 0 }) => ({
    label: name,
    amounts: [elapsedSec - waitedSec, waitedSec],
    text: elapsedText(elapsedSec),
  }));
  const heading = ['Where the time went', title].filter(Boolean).join(': ');
  return [{ title: heading, parts: ['computing', 'waiting'], rows }];
}
