// The section "Warnings and notes": what to know before relying on the figures, by importance.
import { groupedBy } from '#common/lists';
import { counted, listed } from '#common/words';
import type { Comparison, Side } from '#results/compare/comparison';
import { warningTitle, type CheckCoverage } from '#results/quality';
import { pointTitle } from '#languages';
import { groupByCode } from '../qualityWarnings';
import { listShownRuns } from './entries';
import type { NoteGroup } from './view';

const MOST_EXAMPLES = 4;

export function collectNotes(
  sides: readonly Side[],
  comparison: Comparison | undefined,
  { unchecked }: CheckCoverage,
): NoteGroup[] {
  const onEach = (itemsOf: (side: Side) => readonly string[]): string[] => {
    const all = sides.flatMap((side) =>
      [...new Set(itemsOf(side))].map((item) => ({ side, item })),
    );
    return [...groupedBy(all, ({ item }) => item)].map(([item, own]) =>
      own.length === sides.length ? item : `${listed(own.map(({ side }) => side.name))}: ${item}`,
    );
  };
  const { a, b, unmatched, differences = [], notes = [] } = comparison ?? {};
  const noteGroups = [
    {
      title: 'What went wrong',
      items: onEach(({ records }) =>
        records.flatMap(({ problems }) => problems.map((p) => p.message)),
      ),
    },
    ...groupWarnings(sides),
    { title: 'Not measured in full', items: onEach(describeGaps) },
    {
      title: 'Not checked',
      items: unchecked.map(
        ({ subject, reason, isPartial }) =>
          `The check of ${subject} could not be made${isPartial ? ' in some runs' : ''}, because ${reason}.`,
      ),
    },
    { title: 'What else differed, from A to B', items: differences },
    {
      title: 'Not compared',
      items: [
        describeUnmatched(a?.name, unmatched?.a),
        describeUnmatched(b?.name, unmatched?.b),
      ].flat(),
    },
    {
      title: 'Known before the run',
      items: onEach(({ records }) => records.flatMap(({ warnings }) => warnings)),
    },
    {
      title: 'Where the engine departs from the profile',
      items: onEach(({ records }) => records.flatMap(({ approximations }) => approximations)),
    },
    { title: 'How this was judged', items: notes },
  ];
  return noteGroups.filter(({ items }) => items.length > 0);
}

function groupWarnings(sides: readonly Side[]): NoteGroup[] {
  const all = sides.flatMap(({ name, records }) =>
    [
      ...listShownRuns({ name, records }).map(({ point }) => point),
      ...records.flatMap(({ points }) => points.filter(({ benchmark }) => benchmark)),
    ].flatMap((point) => {
      const title = pointTitle(point);
      const place = sides.length > 1 ? `${name}, ${title}` : title;
      return point.verdicts.map((warning) => ({ ...warning, title, place }));
    }),
  );
  return groupByCode(all).map(([code, own]) => {
    const places = [...new Map(own.map((warning) => [warning.place, warning])).values()];
    const shown = places.slice(0, MOST_EXAMPLES);
    const rest = places.length - shown.length;
    const points = counted(new Set(own.map(({ title }) => title)).size, 'point');
    return {
      title: `${warningTitle({ code }).replace(/^./, (first) => first.toUpperCase())}: ${points}`,
      items: [
        ...shown.map(({ place, message }) => `${place}: ${message}`),
        ...(rest > 0 ? [`And ${rest} more, which the tables mark.`] : []),
      ],
      remedies: [...new Set(shown.flatMap(({ remedy }) => remedy ?? []))],
    };
  });
}

function describeGaps(side: Side): string[] {
  const runs = listShownRuns(side);
  const cut = runs.filter(({ point }) => !point.complete).map(({ point }) => pointTitle(point));
  const smokeTests = side.records.filter(({ request }) => request.smoke);
  const areShown = runs.some(({ record }) => record.request.smoke);
  const smoke = areShown
    ? 'A smoke test runs each point for a moment only.'
    : `Left out: ${counted(smokeTests.length, 'smoke test')}.`;
  return [
    ...(cut.length > 0 ? [`Cut short: ${listed(cut)}.`] : []),
    ...(smokeTests.length > 0 ? [smoke] : []),
  ];
}

function describeUnmatched(name: string | undefined, titles: readonly string[] = []): string[] {
  return titles.length > 0 ? [`Only ${name} has ${listed(titles)}.`] : [];
}
