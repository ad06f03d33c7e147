// The last measured figures of a definition, as Markdown. All that users wrote is escaped.
import { compact } from '#common/numberText';
import { loopsText, valueText } from '#common/plan/valueText';
import { tableAsMarkdown } from '#common/table';
import { counted, markdownText } from '#common/words';
import { adapterForPoint, rateUnit } from '#languages';
import type { DefinitionRef } from '#languages/adapter';
import type { BaselineComparison } from '#results/compare/baseline';
import type { RdResult } from '#results/match';
import { findAxes, sweepCoordinates, findCurves, findKnee, type Axis } from '#results/sweep';
import { standingText, baselineSentences } from '../baseline';
import { ageText, measuredAge, measuredBy, sparkline } from '../figures';
import {
  BLANK,
  buildTable,
  commonRateUnit,
  figureColumns,
  textColumn,
  buildPartTables,
} from '../model/tables';
import type { Column } from '../model/tables';
import { summarizeWarnings } from '../qualityWarnings';
import {
  incompleteText,
  findPeakFigures,
  pointLabel,
  latestFirst,
  originText,
  listDefinitionFigures,
  listPointFigures,
} from '../text/inline';
import type { ShownFigures } from '../text/inline';
import { summarizeValidation } from '../validation';

const MOST = { rds: 4, changes: 6, rows: 50, columns: 12 };

export function rdHover(result: RdResult, now: number, standing?: BaselineComparison): string {
  const shares = listPointFigures(result);
  const peak = findPeakFigures(shares);
  const isSweep = result.plannedPoints > 1;
  const sentences = peak
    ? [
        ...(standing ? baselineSentences(standing, peak.point) : []),
        ...describeTrend(peak, isSweep, now),
      ]
    : [];
  const doubts = summarizeWarnings(shares.map(({ point }) => point));
  const title = adapterForPoint(result.lead.point).definitionTitle(result.rd);
  return resultMarkdown(title, result, shares, now, [
    isSweep ? sweepMarkdown(shares, result.plannedPoints, standing) : pointMarkdown(shares),
    ...(peak && !isSweep ? buildPartTables(peak.point).map(tableAsMarkdown) : []),
    ...[...sentences, ...doubts.map(({ text }) => `⚠ ${text}`)].map(markdownText),
  ]);
}

/** What a workload or a storage definition did in each rd that uses it. */
export function definitionHover(
  results: readonly RdResult[],
  definition: DefinitionRef,
  now: number,
): string | undefined {
  const used = latestFirst(results)
    .map((result) => ({ result, shares: listDefinitionFigures(result, definition) }))
    .filter(({ shares }) => shares.length > 0);
  const parts = used.slice(0, MOST.rds).map(({ result, shares }) => {
    const { rd, plannedPoints, lead } = result;
    const { definitionTitle } = adapterForPoint(lead.point);
    const heading = `${definitionTitle(definition.name, definition.section)} in ${definitionTitle(rd)}`;
    const doubts = summarizeWarnings(shares.map(({ point }) => point)).map(({ title }) => title);
    return resultMarkdown(heading, result, shares, now, [
      plannedPoints > 1 ? sweepMarkdown(shares, plannedPoints, undefined) : pointMarkdown(shares),
      ...(doubts.length > 0 ? [markdownText(`⚠ ${doubts.join(', ')}.`)] : []),
    ]);
  });
  if (used.length > MOST.rds) parts.push(`And ${counted(used.length - MOST.rds, 'more rd')}.`);
  return parts.length > 0 ? parts.join('\n\n---\n\n') : undefined;
}

export function staleMarkdown(changes: readonly string[]): string {
  const items = changes.slice(0, MOST.changes).map((change) => `- ${markdownText(change)}`);
  if (changes.length > MOST.changes) items.push(`- and ${changes.length - MOST.changes} more`);
  return ['**Stale.** Changed since:', ...items].join('\n');
}

function resultMarkdown(
  title: string,
  { lead, changes, measurements }: RdResult,
  shares: readonly ShownFigures[],
  now: number,
  body: readonly string[],
): string {
  const records = [...new Set(shares.map(({ record }) => record))];
  const ages = new Set(
    records
      .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
      .map((record) => measuredAge(record, now)),
  );
  const age = ages.size > 1 ? `between ${[...ages][0]} and ${[...ages].at(-1)}` : [...ages][0];
  // A warning from before the run would repeat the points' own warning of the same code.
  const shown = new Set(shares.flatMap(({ point }) => point.verdicts.map(({ code }) => code)));
  const notes = new Set(
    records.flatMap(({ warnings, warningCodes = [], approximations }) => [
      ...warnings.filter((_, index) => !shown.has(warningCodes[index] ?? '')),
      ...approximations,
    ]),
  );
  const repeats = [...new Set(shares.map((share) => share.repeats))].toSorted((a, b) => a - b);
  const range = repeats.length > 1 ? `${repeats[0]} to ${repeats.at(-1)}` : String(repeats[0]);
  const origin = originText(shares);
  const mean = range === '1' ? '' : ` Each figure is over ${range} runs.`;
  const validation = summarizeValidation(measurements.map(({ point }) => point));
  const validated = validation ? [markdownText(validation.sentence)] : [];
  return [
    `**Last measured: ${markdownText(title)}**`,
    ...(validation?.isCorrupt ? [`⚠ **${validated[0]}**`] : []),
    ...(changes ? [staleMarkdown(changes)] : []),
    ...(origin ? [markdownText(`This shows ${origin}, which had the same settings.`)] : []),
    ...body,
    ...(validation?.isCorrupt ? [] : validated),
    markdownText(`Measured by ${measuredBy(lead.record)}, ${age}.${mean}`),
    ...[...notes].map((note) => `*Note:* ${markdownText(note)}`),
  ].join('\n\n');
}

function pointMarkdown([share]: readonly ShownFigures[]): string {
  if (!share) return '';
  const unit = rateUnit(share.point);
  const [iops, throughput, latency, p99, reads] = figureColumns(unit).map(
    (c) => c.cell(share).text,
  );
  const figures = [throughput, `${latency} latency`, `${p99} at p99`, `${reads} reads`];
  const known = figures.filter((figure) => !figure?.startsWith('–'));
  const rate = `**${iops} ${unit}**`;
  return [rate, ...known, incompleteText(share)].filter(Boolean).join(' · ');
}

function describeTrend(peak: ShownFigures, isSweep: boolean, now: number): string[] {
  const { trend = [] } = peak;
  const rates = trend.map(({ point }) => point.metrics.iops ?? 0);
  const [first] = trend;
  if (!first || trend.length < 2) return [];
  const since = ageText(first.record.startedAt, now);
  const subject = isSweep ? `Trend at ${pointLabel(peak)}` : 'Trend';
  const figures = rates.length <= 4 ? rates : [rates[0] ?? 0, rates.at(-1) ?? 0];
  const course = figures.map(compact).join(rates.length <= 4 ? ' → ' : ' … ');
  return [
    `${subject}: ${sparkline(rates)} ${course} ${rateUnit(peak.point)}, in ${trend.length} results, the first ${since}.`,
  ];
}

export function sweepMarkdown(
  shares: readonly ShownFigures[],
  plannedPoints: number,
  standing: BaselineComparison | undefined,
): string {
  const [inner, outer] = findAxes(shares)
    .toSorted((a, b) => a.values.length - b.values.length)
    .slice(-2);
  const fits =
    inner && outer && inner.values.length <= MOST.columns && outer.values.length <= MOST.rows;
  const blocks = fits ? buildSweepGrid(shares, outer, inner) : buildSweepTable(shares, standing);
  if (shares.length < plannedPoints) {
    blocks.push(`${shares.length} of ${plannedPoints} points measured.`);
  }
  return blocks.join('\n\n');
}

function buildSweepTable(
  shares: readonly ShownFigures[],
  standing: BaselineComparison | undefined,
): string[] {
  const peak = findPeakFigures(shares);
  const whole = shares.filter((share) => incompleteText(share) === '');
  const knees = new Set(findCurves(whole).map(findKnee));
  const changes = standing?.isBaseline ? undefined : standing?.points;
  const shown = shares.filter((share, index) => index < MOST.rows || share === peak);
  const nameOf = (share: ShownFigures): string => {
    const marks = [share === peak && 'peak', knees.has(share) && 'knee', incompleteText(share)];
    const suffix = marks.some(Boolean) ? ` (${marks.filter(Boolean).join(', ')})` : '';
    return pointLabel(share) + suffix + warningMark(share);
  };
  const onBaseline: Column<ShownFigures> = {
    title: 'On baseline',
    kind: 'figure',
    cell({ point }) {
      const change = changes?.get(point.fingerprint);
      return change ? { text: standingText(change) } : BLANK;
    },
  };
  const table = buildTable<ShownFigures>(shown, [
    textColumn('Point', nameOf),
    ...figureColumns(commonRateUnit(shares)),
    ...(changes ? [onBaseline] : []),
  ]);
  const hidden = shares.length - shown.length;
  return [tableAsMarkdown(table), ...(hidden > 0 ? [`${counted(hidden, 'more point')}.`] : [])];
}

/** Of further loops, it shows the values that the peak has. */
function buildSweepGrid(shares: readonly ShownFigures[], down: Axis, across: Axis): string[] {
  const peak = findPeakFigures(shares);
  if (!peak) return [];
  const further = findAxes(shares).filter(({ name }) => name !== down.name && name !== across.name);
  const slice = Object.fromEntries(
    further.map(({ name }) => [name, sweepCoordinates(peak.point)[name] ?? '']),
  );
  const cellAt = (place: Readonly<Record<string, unknown>>): string => {
    const share = shares.find(({ point }) => {
      const coordinates = sweepCoordinates(point);
      return Object.entries(place).every(([name, value]) => coordinates[name] === value);
    });
    if (!share) return '–';
    const iops = compact(share.metrics.iops ?? 0);
    const figure = incompleteText(share) === '' ? iops : `(${iops})`;
    return `${share === peak ? '★ ' : ''}${figure}${warningMark(share)}`;
  };
  const rows = down.values.map((row) => [
    loopsText({ [down.name]: row }),
    ...across.values.map((column) => cellAt({ ...slice, [down.name]: row, [across.name]: column })),
  ]);
  const rate = commonRateUnit(shares);
  const header = [
    `${rate} at ${across.name}=`,
    ...across.values.map((value) => valueText(across.name, value)),
  ];
  const [iops, throughput, latency] = figureColumns(rate).map(({ cell }) => cell(peak).text);
  const remarks = [
    `★ Peak at ${pointLabel(peak)}: ${iops} ${rate} · ${throughput} · ${latency}.`,
    further.length > 0 && `This is ${loopsText(slice)}; Chart shows the others.`,
    shares.some((share) => incompleteText(share) !== '') &&
      'In brackets: a smoke test, or cut short.',
  ];
  return [
    tableAsMarkdown({ header, rows, firstFigure: 1 }),
    markdownText(remarks.filter(Boolean).join(' ')),
  ];
}

function warningMark({ point }: ShownFigures): string {
  return point.verdicts.length > 0 ? ' ⚠' : '';
}
