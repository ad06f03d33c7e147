// The records that are no sweep of points, in the words that the command line has for them.
import type { Advantage, Side } from '../../results/compare/comparison';
import type { Point } from '../../results/record';
import type { Stored } from '../../results/store';
import { benchmarkView } from '../benchmark';
import { measuredBy } from '../figures';
import { molproText } from '../molpro';
import { FIGURES } from './cells';
import type { Bars, Exhibit } from './view';

const MOST_BARS = 12;

export function exhibitsOf(sides: readonly Side[], advantage: Advantage | undefined): Exhibit[] {
  const all = sides.flatMap(({ records }) => records);
  const own = sides.flatMap(({ name, records }, side) =>
    records.toReversed().flatMap((record) => {
      const view = benchmarkView(record) ?? molproView(record, all);
      const parts = [sides.length > 1 && name, all.length > sides.length && record.id];
      const title = parts.filter(Boolean).join(': ');
      const source = `Measured by ${measuredBy(record)}.`;
      return view ? [{ ...view, title, side, notes: [...view.notes, source] }] : [];
    }),
  );
  if (!advantage) return own;
  const tables = [{ ...advantage.table, title: '' }];
  return [{ title: 'Advantage', headline: '', tables, notes: [advantage.formula] }, ...own];
}

function molproView(record: Stored, all: readonly Stored[]): Omit<Exhibit, 'title'> | undefined {
  if (record.language !== 'molpro' || record.points.length === 0) return undefined;
  const text = molproText(record, all).trimEnd();
  return { headline: '', tables: [], notes: [], text, bars: record.points.flatMap(waitingIn) };
}

/** The steps that took longest, since that is where a faster disk can win. */
function waitingIn({ timing, title }: Point): Bars[] {
  const steps = [timing?.steps ?? [], timing?.programs ?? []]
    .map((all) => all.filter(({ name, elapsedSec }) => name !== 'TOTAL' && elapsedSec))
    .find(({ length }) => length > 0);
  if (!steps) return [];
  const longest = steps.toSorted((a, b) => (b.elapsedSec ?? 0) - (a.elapsedSec ?? 0));
  const rows = longest.slice(0, MOST_BARS).map(({ name, elapsedSec = 0, waitedSec = 0 }) => ({
    label: name,
    amounts: [elapsedSec - waitedSec, waitedSec],
    text: FIGURES.elapsedSec.cell({ metrics: { elapsedSec } }).text,
  }));
  const heading = ['Where the time went', title].filter(Boolean).join(': ');
  return [{ title: heading, parts: ['computing', 'waiting'], rows }];
}
