// The section "Warnings and notes": what to know before relying on the figures, by importance.
import { groupBy, uniqueBy } from '#common/lists';
import type { RunRecord } from '#common/record';
import { capitalize, counted, listed } from '#common/words';
import type { Comparison, Side } from '#results/compare/comparison';
import { sideTitle } from '#results/compare/wording';
import { shownWarnings, warningTitle, type CheckCoverage } from '#results/quality';
import { pointTitle } from '#languages';
import { groupByCode } from '../qualityWarnings';
import { listSearchWarnings } from './answers';
import { listShownRuns } from './entries';
import type { NoteGroup } from './view';

const MOST_EXAMPLES = 4;

export function collectNotes(
  sides: readonly Side[],
  comparison: Comparison | undefined,
  { unchecked }: CheckCoverage,
): NoteGroup[] {
  /** Each item once. Where some side lacks it, it names the sides that have it. */
  const collect = (itemsOf: (side: Side) => readonly string[]): string[] => {
    const all = sides.flatMap((side) =>
      [...new Set(itemsOf(side))].map((item) => ({ side, item })),
    );
    return [...groupBy(all, ({ item }) => item)].map(([item, own]) =>
      own.length === sides.length ? item : `${listed(own.map(({ side }) => side.name))}: ${item}`,
    );
  };
  const fromRecords = (itemsOf: (record: RunRecord) => readonly string[]): string[] =>
    collect(({ records }) => records.flatMap(itemsOf));
  const problems = fromRecords((record) => record.problems.map(({ message }) => message));
  const notes = {
    'Not measured in full': collect(describeGaps),
    'Not checked': describeUnchecked(unchecked),
    'Other differences between the sides (A → B)': comparison?.differences ?? [],
    'Not compared': comparison ? describeUnmatched(comparison) : [],
    'Notes from before the run': fromRecords((record) => (record.imported ? [] : record.warnings)),
    'Where the engine differs from the profile': fromRecords((record) =>
      record.imported ? [] : record.approximations,
    ),
    'Notes on the imported files': fromRecords((record) =>
      record.imported ? [...record.warnings, ...record.approximations] : [],
    ),
    'How the sides were compared': comparison?.notes ?? [],
  };
  return [
    { title: 'What went wrong', items: problems },
    ...groupWarnings(sides),
    ...Object.entries(notes).map(([title, items]) => ({ title, items })),
  ].filter(({ items }) => items.length > 0);
}

/** Checks that one cause has prevented share a sentence. */
function describeUnchecked(unchecked: CheckCoverage['unchecked']): string[] {
  const causes = groupBy(
    unchecked,
    ({ reason, isPartial }) => `${isPartial ? ' in some runs' : ''}, because ${reason}`,
  );
  return [...causes].map(([cause, own]) => {
    const subjects = listed(own.map(({ subject }) => subject));
    return `The ${own.length > 1 ? 'checks' : 'check'} of ${subjects} could not be made${cause}.`;
  });
}

export function describeUnmatched(comparison: Comparison): string[] {
  return (['a', 'b'] as const)
    .filter((side) => comparison.unmatched[side].length > 0)
    .map(
      (side) =>
        `These points are not compared, because only ${sideTitle(comparison[side].name, comparison.paired && 'side')} has them: ${listed(comparison.unmatched[side])}.`,
    );
}

function groupWarnings(sides: readonly Side[]): NoteGroup[] {
  const isRepeated = sides.some(({ records }) =>
    records.some(({ request }) => (request.repeat ?? 1) > 1),
  );
  const ofPoints = sides.flatMap(({ name, records }) =>
    [
      ...listShownRuns({ name, records }).map(({ point }) => point),
      ...records.flatMap(({ points }) => points.filter(({ benchmark }) => benchmark)),
    ].flatMap((point) => {
      const title = pointTitle(point);
      const place = sides.length > 1 ? `${name}, ${title}` : title;
      const run = isRepeated && point.repeat ? `, run ${point.repeat}` : '';
      return shownWarnings(point).map((warning) => ({ ...warning, title, place, run }));
    }),
  );
  const ofTrials = sides.flatMap((side) =>
    listSearchWarnings(side).map((warning) => {
      const place = sides.length > 1 ? `${side.name}, ${warning.title}` : warning.title;
      return { ...warning, place, run: ', in a trial of its search' };
    }),
  );
  return groupByCode([...ofTrials, ...ofPoints]).map(([code, own]) => {
    const places = uniqueBy(own, ({ place }) => place);
    const shown = places.slice(0, MOST_EXAMPLES);
    const rest = places.length - shown.length;
    const points = counted(new Set(own.map(({ title }) => title)).size, 'point');
    return {
      title: `${capitalize(warningTitle({ code }))}: ${points}`,
      items: [
        ...shown.map(({ place, run, message }) => `${place}${run}: ${message}`),
        ...(rest > 0 ? [`The tables mark ${rest} more.`] : []),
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
    ? 'A smoke test runs each point only briefly.'
    : `The figures leave out ${counted(smokeTests.length, 'smoke test')}.`;
  return [
    ...(cut.length > 0 ? [`These points were cut short: ${listed(cut)}.`] : []),
    ...(smokeTests.length > 0 ? [smoke] : []),
  ];
}
