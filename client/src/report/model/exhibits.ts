// The records that are no sweep of points, in the words that the command line has for them.
import type { Advantage, Side } from '#results/compare/comparison';
import { benchmarkView } from '../benchmark';
import { measuredBy } from '../figures';
import { customView } from './customResults';
import type { BenchmarkSection } from './view';

export function exhibitsOf(
  sides: readonly Side[],
  advantage: Advantage | undefined,
): BenchmarkSection[] {
  const all = sides.flatMap(({ records }) => records);
  const own = sides.flatMap(({ name, records }, side) =>
    records.toReversed().flatMap((record) => {
      const view = benchmarkView(record) ?? customView(record, all);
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
