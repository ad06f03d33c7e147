// Results that a language words itself, and the timing of a program's jobs, as a view has them.
import { elapsedText } from '#common/numberText';
import type { Point } from '#common/record';
import { listed } from '#common/words';
import { adapterFor } from '#languages';
import type { CustomResults } from '#languages/adapter';
import type { StoredRecord } from '#results/store';
import { customText } from '../customResults';
import type { BarChartView, BenchmarkSection, Tile } from './view';

const MOST = { bars: 12, named: 6, tiles: 3 };

interface Titled {
  readonly title: string;
  readonly point: Point;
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

export function customSentence(custom: CustomResults, all: readonly Titled[]): string {
  const parts = all.map(({ title, point }) => {
    if (!point.timing)
      return `${point.name} ${custom.figureText(point)}${title.slice(point.name.length)}`;
    const { elapsedSec, waitedSec } = point.metrics;
    const job = all.length > 1 ? title : 'The job';
    if (elapsedSec === undefined) return `${job} has no time`;
    const waited = waitedSec === undefined ? '' : `, of which it waited ${elapsedText(waitedSec)}`;
    const took = point.complete ? 'took' : 'ran unfinished for';
    return `${job} ${took} ${elapsedText(elapsedSec)}${waited}`;
  });
  return listed(parts, 'and', MOST.named);
}

export function customTiles(custom: CustomResults, all: readonly Titled[]): Tile[] {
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
