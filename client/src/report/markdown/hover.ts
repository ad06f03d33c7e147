// The last measured figures of a definition, as Markdown. All that users wrote is escaped.
import { compact } from '#common/numberText';
import { loopsText, valueText } from '#common/plan/valueText';
import type { Point } from '#common/record';
import { tableAsMarkdown } from '#common/table';
import { counted, markdownText } from '#common/words';
import { adapterForPoint, rateUnit } from '#languages';
import type { DefinitionRef } from '#languages/adapter';
import type { BaselineComparison } from '#results/compare/baseline';
import type { RdResult } from '#results/match';
import type { RdAnswers } from '#results/match/answers';
import { isWhole, type Measurement } from '#results/match/measurements';
import { isCacheMeasured } from '#results/quality/pageCache';
import { findAxes, sweepCoordinates, findCurves, findKnee, type Axis } from '#results/sweep';
import { isKneeUnclear } from '#results/sweep';
import { vsBaselineText, baselineSentences } from '../baseline';
import { deviceSentence } from '../devices';
import { KNEE_MEANING, ageText, measuredAge, pointMeasuredBy, sparkline } from '../figures';
import { UNCLEAR_KNEE } from '../figures';
import { measureSpread } from '../model/spread';
import {
  BLANK,
  buildTable,
  commonRateUnit,
  figureColumns,
  textColumn,
  buildPartTables,
  type Column,
  TOO_FEW_IOS,
} from '../model/tables';
import { summarizeWarnings } from '../qualityWarnings';
import {
  incompleteText,
  findPeak,
  pointLabel,
  latestFirst,
  originText,
  narrowTo,
} from '../text/inline';
import { summarizeValidation } from '../validation';
import { answersMarkdown } from './answers';

const MOST = { rds: 4, changes: 6, rows: 50, columns: 12 };

/** `offer` gives the Markdown of a link that runs the rd with an engine. */
export function rdHover(
  result: RdResult,
  now: number,
  vsBaseline?: BaselineComparison,
  offer?: (engine: string) => string | undefined,
  answers?: RdAnswers,
): string {
  const { measurements, plannedPoints } = result;
  const peak = findPeak(measurements);
  const isSweep = plannedPoints > 1;
  const sentences = peak
    ? [
        ...describeSpread(measurements, isSweep),
        ...(vsBaseline ? baselineSentences(vsBaseline, peak.point) : []),
        ...describeTrend(peak, isSweep, now),
      ]
    : [];
  const device = peak && deviceSentence(peak, isSweep ? ' at the peak' : '');
  const warnings = summarizeWarnings(measurements.map(({ point }) => point));
  const title = adapterForPoint(result.lead.point).definitionTitle(result.rd);
  return resultMarkdown(title, result, measurements, now, [
    ...(answers && !result.changes ? answersMarkdown(answers, rateUnit(result.lead.point)) : []),
    figuresMarkdown(measurements, plannedPoints, vsBaseline),
    ...(peak && !isSweep ? buildPartTables(peak.point).map(tableAsMarkdown) : []),
    ...[...(device ? [device] : []), ...sentences].map(markdownText),
    ...warnings.map(({ text, engine }) =>
      [markdownText(`⚠ ${text}`), engine && offer?.(engine)].filter(Boolean).join(' '),
    ),
  ]);
}

/** What a workload or a storage definition did in each rd that uses it. */
export function definitionHover(
  results: readonly RdResult[],
  definition: DefinitionRef,
  now: number,
): string | undefined {
  const used = latestFirst(results)
    .map((result) => ({ result, measurements: narrowTo(result, definition) }))
    .filter(({ measurements }) => measurements.length > 0);
  const parts = used.slice(0, MOST.rds).map(({ result, measurements }) => {
    const { rd, plannedPoints, lead } = result;
    const { definitionTitle } = adapterForPoint(lead.point);
    const heading = `${definitionTitle(definition.name, definition.section)} in ${definitionTitle(rd)}`;
    const warnings = summarizeWarnings(measurements.map(({ point }) => point));
    const titles = warnings.map(({ title }) => title).join(', ');
    return resultMarkdown(heading, result, measurements, now, [
      figuresMarkdown(measurements, plannedPoints),
      ...(warnings.length > 0 ? [markdownText(`⚠ ${titles}.`)] : []),
    ]);
  });
  if (used.length > MOST.rds) parts.push(`And ${counted(used.length - MOST.rds, 'more rd')}.`);
  return parts.length > 0 ? parts.join('\n\n---\n\n') : undefined;
}

export function staleMarkdown(changes: readonly string[]): string {
  const items = changes.slice(0, MOST.changes).map((change) => `- ${markdownText(change)}`);
  if (changes.length > MOST.changes) items.push(`- and ${changes.length - MOST.changes} more`);
  return ['**Stale.** These have changed since the run:', ...items].join('\n');
}

function resultMarkdown(
  title: string,
  { lead, changes, measurements: all }: RdResult,
  measurements: readonly Measurement[],
  now: number,
  body: readonly string[],
): string {
  const records = [...new Set(measurements.map(({ record }) => record))];
  const ages = new Set(
    records
      .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
      .map((record) => measuredAge(record, now)),
  );
  const age = ages.size > 1 ? `between ${[...ages][0]} and ${[...ages].at(-1)}` : [...ages][0];
  // A warning from before the run would repeat the points' own warning of the same code.
  const shown = new Set(
    measurements.flatMap(({ point }) => point.verdicts.map(({ code }) => code)),
  );
  if (all.every(({ point, record }) => isCacheMeasured(point, record))) shown.add('page-cache');
  const notes = new Set(
    records.flatMap(({ warnings, warningCodes = [], approximations }) => [
      ...warnings.filter((_, index) => !shown.has(warningCodes[index] ?? '')),
      ...approximations,
    ]),
  );
  const repeats = [...new Set(measurements.map((one) => one.repeats))].toSorted((a, b) => a - b);
  const range = repeats.length > 1 ? `${repeats[0]} to ${repeats.at(-1)}` : String(repeats[0]);
  const origin = originText(measurements);
  const mean = range === '1' ? '' : ` Each figure combines ${range} runs.`;
  const validation = summarizeValidation(all.map(({ point }) => point));
  const validated = validation ? [markdownText(validation.sentence)] : [];
  return [
    `**Last measured: ${markdownText(title)}**`,
    ...(validation?.isCorrupt ? [`⚠ **${validated[0]}**`] : []),
    ...(changes ? [staleMarkdown(changes)] : []),
    ...(origin ? [markdownText(`This shows ${origin}, which had the same settings.`)] : []),
    ...body,
    ...(validation?.isCorrupt ? [] : validated),
    markdownText(`Measured by ${pointMeasuredBy(lead.record, lead.point)}, ${age}.${mean}`),
    ...[...notes].map((note) => `*Note:* ${markdownText(note)}`),
  ].join('\n\n');
}

function pointMarkdown([one]: readonly Measurement[]): string {
  if (!one) return '';
  const unit = rateUnit(one.point);
  const [iops, throughput, latency, p99, reads] = figureColumns(unit).map(
    (c) => c.cell(one.point).text,
  );
  const figures = [throughput, `${latency} latency`, `${p99} at p99`, `${reads} reads`];
  const known = figures.filter((figure) =>
    [BLANK, TOO_FEW_IOS].every(({ text }) => !figure?.startsWith(text)),
  );
  const rate = `**${iops} ${unit}**`;
  return [rate, ...known, incompleteText(one)].filter(Boolean).join(' · ');
}

/** Of a sweep, only the point whose runs differ most. */
function describeSpread(measurements: readonly Measurement[], isSweep: boolean): string[] {
  const spreads = measurements.flatMap((one) => {
    const spread = measureSpread(one.repeatPoints.map((point) => ({ point })));
    return spread ? { one, ...spread } : [];
  });
  const [widest] = spreads.toSorted((a, b) => (b.value ?? 0) - (a.value ?? 0));
  if (!widest) return [];
  const { one, detail, text } = widest;
  const subject = isSweep
    ? `The runs differ most at ${pointLabel(one)}, where they`
    : `The ${one.repeats} runs`;
  return [`${subject} measured ${detail} ${rateUnit(one.point)}, a spread of ${text}.`];
}

function describeTrend(peak: Measurement, isSweep: boolean, now: number): string[] {
  const { trend = [] } = peak;
  const rates = trend.map(({ point }) => point.metrics.iops ?? 0);
  const [first] = trend;
  if (!first || trend.length < 2) return [];
  const since = ageText(first.record.startedAt, now);
  const subject = isSweep ? `Trend at ${pointLabel(peak)}` : 'Trend';
  const figures = rates.length <= 4 ? rates : [rates[0] ?? 0, rates.at(-1) ?? 0];
  const course = figures.map(compact).join(rates.length <= 4 ? ' → ' : ' … ');
  return [
    `${subject}: ${sparkline(rates)} ${course} ${rateUnit(peak.point)}, over ${trend.length} results. The first was ${since}.`,
  ];
}

function figuresMarkdown(
  measurements: readonly Measurement[],
  plannedPoints: number,
  vsBaseline?: BaselineComparison,
): string {
  if (plannedPoints <= 1) return pointMarkdown(measurements);
  const [inner, outer] = findAxes(measurements)
    .toSorted((a, b) => a.values.length - b.values.length)
    .slice(-2);
  const fits =
    inner && outer && inner.values.length <= MOST.columns && outer.values.length <= MOST.rows;
  const blocks = fits
    ? buildSweepGrid(measurements, outer, inner)
    : buildSweepTable(measurements, vsBaseline);
  const measured = measurements.filter(({ point }) => point.complete).length;
  if (measured < plannedPoints) {
    const cut = measurements.length - measured;
    const rest = cut > 0 ? `, and ${cut} cut short` : '';
    blocks.push(`${measured} of ${plannedPoints} points measured${rest}.`);
  }
  return blocks.join('\n\n');
}

function buildSweepTable(
  measurements: readonly Measurement[],
  vsBaseline: BaselineComparison | undefined,
): string[] {
  const peak = findPeak(measurements);
  const curves = findCurves(measurements.filter(isWhole));
  const knees = new Set(curves.map(findKnee));
  const changes = vsBaseline?.isBaseline ? undefined : vsBaseline?.points;
  const shown = measurements.filter((one, index) => index < MOST.rows || one === peak);
  const nameOf = (one: Measurement): string => {
    const marks = [one === peak && 'peak', knees.has(one) && 'knee', incompleteText(one)];
    const suffix = marks.some(Boolean) ? ` (${marks.filter(Boolean).join(', ')})` : '';
    return pointLabel(one) + suffix + warningMark(one);
  };
  const onBaseline: Column<Point> = {
    title: 'Change from baseline',
    kind: 'figure',
    cell({ fingerprint }) {
      const change = changes?.get(fingerprint);
      return change ? { text: vsBaselineText(change) } : BLANK;
    },
  };
  const rows = shown.map((one) => ({ ...one.point, label: nameOf(one) }));
  const table = buildTable(rows, [
    textColumn('Point', ({ label }) => label),
    ...figureColumns(commonRateUnit(measurements)),
    ...(changes ? [onBaseline] : []),
  ]);
  const hidden = measurements.length - shown.length;
  return [
    tableAsMarkdown(table),
    ...(hidden > 0 ? [`And ${counted(hidden, 'more point')}.`] : []),
    ...(shown.some((one) => knees.has(one)) ? [KNEE_MEANING] : []),
    ...(curves.some(isKneeUnclear)
      ? [
          `${curves.length > 1 ? 'Not every curve has a' : 'There is no'} clear knee. ${UNCLEAR_KNEE}`,
        ]
      : []),
  ];
}

/** Of further loops, it shows the values that the peak has. */
function buildSweepGrid(measurements: readonly Measurement[], down: Axis, across: Axis): string[] {
  const peak = findPeak(measurements);
  if (!peak) return [];
  const further = findAxes(measurements).filter(
    ({ name }) => name !== down.name && name !== across.name,
  );
  const slice = Object.fromEntries(
    further.map(({ name }) => [name, sweepCoordinates(peak.point)[name] ?? '']),
  );
  const cellAt = (place: Readonly<Record<string, unknown>>): string => {
    const one = measurements.find(({ point }) => {
      const coordinates = sweepCoordinates(point);
      return Object.entries(place).every(([name, value]) => coordinates[name] === value);
    });
    if (!one) return '–';
    const iops = compact(one.point.metrics.iops ?? 0);
    const figure = isWhole(one) ? iops : `(${iops})`;
    return `${one === peak ? '★ ' : ''}${figure}${warningMark(one)}`;
  };
  const rows = down.values.map((row) => [
    loopsText({ [down.name]: row }),
    ...across.values.map((column) => cellAt({ ...slice, [down.name]: row, [across.name]: column })),
  ]);
  const rate = commonRateUnit(measurements);
  const header = [
    `${rate} at ${across.name}=`,
    ...across.values.map((value) => valueText(across.name, value)),
  ];
  const [iops, throughput, latency] = figureColumns(rate).map(({ cell }) => cell(peak.point).text);
  const remarks = [
    `★ Peak at ${pointLabel(peak)}: ${iops} ${rate} · ${throughput} · ${latency}.`,
    further.length > 0 && `This table is for ${loopsText(slice)}. Click Chart to see the others.`,
    !measurements.every(isWhole) &&
      'Figures in brackets are from a smoke test, or from a point that was cut short.',
  ];
  return [
    tableAsMarkdown({ header, rows, firstFigure: 1 }),
    markdownText(remarks.filter(Boolean).join(' ')),
  ];
}

function warningMark({ point }: Measurement): string {
  return point.verdicts.length > 0 ? ' ⚠' : '';
}
