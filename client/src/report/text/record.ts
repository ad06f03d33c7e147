import { groupBy, sumBy } from '#common/lists';
import { counted, durationText, listed, sizeText } from '#common/words';
import { indexResumeChains } from '#results/repeats';
import type { Point } from '#common/record';
import type { StoredRecord } from '#results/store';
import {
  findCurves,
  findKnee,
  isKneeUnclear,
  mergeRepeats,
  mergeResumedRepeats,
} from '#results/sweep';
import type { LivePoint } from '#run/collector';
import type { Setup } from '#run/engines/engine';
import type { Job } from '#run/job';
import {
  answerTitle,
  findRateUnit,
  listSentences,
  listWorst,
  STATUS_WORDS,
  preparationTable,
  requireTable,
  splitAnswers,
  steadyTable,
  trialTable,
} from '../answers';
import { benchmarkView } from '../benchmark';
import { listRunWarnings, summarizeWarnings } from '../qualityWarnings';
import { engineTitle } from '#results/tools';
import { compact } from '#common/numberText';
import {
  ageText,
  headline,
  measuredBy,
  peakRate,
  sourceText,
  impreciseDateText,
  keptFileNotes,
  KNEE_MEANING,
  UNCLEAR_KNEE,
} from '../figures';
import { buildDeviceSummary, listDeviceLines } from '../devices';
import { customText } from '../customResults';
import { buildTable, figureColumns, buildPartTables, textColumn } from '../model/tables';
import { wallClockSeconds } from './plan';
import { tableAsText, type Table } from '#common/table';
import { loopsText } from '#common/plan/valueText';
import { adapterFor, rateUnit, pointTitle } from '#languages';
import { summarizeRunValidation } from '../validation';

/**
 * `others` are the records that simultaneous jobs are compared with. `shownNotes` are on the screen
 * already, from the start of the run.
 */
export function recordText(
  record: StoredRecord,
  others: readonly StoredRecord[] = [],
  shownNotes: ReadonlySet<string> = new Set(),
): string {
  const kind = record.request.smoke ? 'Smoke test' : 'Run';
  const notes = [...record.warnings, ...record.approximations, ...keptFileNotes(record)]
    .filter((note) => !shownNotes.has(note))
    .map((note) => `Note: ${note}`);
  const reasons = record.imported ? record.problems.map(({ message }) => message) : [];
  const hadEngine = record.imported || record.engineVersion !== 'unknown' || record.points[0];
  const source = hadEngine ? `, measured by ${measuredBy(record)}` : '. Nothing was measured';
  const outcome = `${kind} ${record.id} ${record.status}${source}.`;
  const validation = summarizeRunValidation([record]);
  const blocks = [
    validation && `${validation.sentence}\n`,
    answersText(record),
    figuresText(record, others),
  ];
  return [...blocks, outcome, ...reasons, ...notes].filter(Boolean).join('\n');
}

function answersText(record: StoredRecord): string {
  const { answers = [], points } = record;
  const { require, steady, search } = splitAnswers(answers);
  // A language that words its own results marks its preparations there.
  const prepared = adapterFor(record).customResults
    ? []
    : points.filter(({ kind }) => kind === 'preparation');
  const titled = (title: string, table: Table): string =>
    table.rows.length > 0 ? `${title}${tableAsText(table)}` : '';
  const blocks = [
    listSentences(answers, points).join('\n'),
    titled('', requireTable(require)),
    ...steady.map((one) => titled(`Steady state of ${answerTitle(one)}:\n`, steadyTable(one))),
    ...search.map((one) =>
      titled(`Search of ${answerTitle(one)}:\n`, trialTable(one, findRateUnit(points, one.rd))),
    ),
    titled('', preparationTable(prepared)),
  ];
  return blocks
    .filter(Boolean)
    .map((block) => `${block}\n`)
    .join('\n');
}

function figuresText(record: StoredRecord, others: readonly StoredRecord[]): string {
  const custom = adapterFor(record).customResults;
  if (custom) return customText(custom, record, others);
  const view = benchmarkView(record);
  const blocks = view
    ? [
        view.headline,
        ...view.tables.map((table) => `${table.title}\n${tableAsText(table)}`),
        ...view.notes,
      ]
    : pointBlocks(record);
  return blocks.map((block) => `${block}\n`).join('\n');
}

function pointBlocks(record: StoredRecord): string[] {
  const { points, request } = record;
  const measured = points.filter(({ kind }) => kind === 'measure');
  const [first] = measured;
  if (!first) return [];
  const titleOf = (point: Point): string => pointRunTitle(point, request.repeat);
  const columns = [textColumn('Point', titleOf), ...figureColumns(rateUnit(first))];
  const parts = measured.flatMap((point) =>
    buildPartTables(point).map((table) => `${titleOf(point)}:\n${tableAsText(table)}`),
  );
  const merged = mergeRepeats(measured);
  const byRd = groupBy(merged, ({ point }) => point.rd);
  const curves = [...byRd.values()].flatMap(findCurves);
  const unclear = curves.filter(isKneeUnclear).map(({ loops, entries }) => {
    const title = `${entries[0]?.point.rd ?? ''} ${loopsText(loops)}`.trim();
    return `The curve of "${title}" has no clear knee.`;
  });
  const knees = curves.flatMap((curve) => {
    const knee = findKnee(curve)?.point;
    return knee
      ? `The knee is at the point "${pointTitle(knee)}": ${headline(knee.metrics, rateUnit(knee))}.`
      : [];
  });
  const mergedPoints = merged.map(({ point }) => point);
  const warnings = summarizeWarnings(mergedPoints);
  const devices = buildDeviceSummary(mergedPoints);
  return [
    tableAsText(buildTable(measured, columns)),
    ...parts,
    devices
      ? `What the device did, by the kernel's counters:\n${tableAsText(devices)}`
      : listDeviceLines(mergedPoints, record).join('\n'),
    [...knees, ...(knees.length > 0 ? [KNEE_MEANING] : [])].join('\n'),
    [...unclear, ...(unclear.length > 0 ? [UNCLEAR_KNEE] : [])].join('\n'),
    warnings.map(({ code, text }) => `Warning: ${text} [${code}]`).join('\n'),
  ].filter(Boolean);
}

export function listingText(records: readonly StoredRecord[], now: number): string {
  const chainOf = indexResumeChains(records);
  const rows = records.map((record) => {
    const { id, imported, status, label, engine, target } = record;
    // All figures of a row include the runs that it resumes or was resumed by.
    const chain = chainOf(record);
    const peak = peakRate(chain);
    const complete = mergeResumedRepeats(chain).filter(({ point }) => point.complete);
    const repeats = complete.map(({ runs }) => runs.length).toSorted((a, b) => a - b);
    const [worst] = listWorst(splitAnswers(record.answers ?? []).require);
    const remark = record.request.smoke ? 'smoke' : worst && STATUS_WORDS[worst.status].slice(2);
    return [
      id,
      imported?.from ?? record.profile,
      remark ? `${status} (${remark})` : status,
      imported || target !== 'local' ? sourceText(record) : `${engineTitle(engine)} on ${target}`,
      [label, record.baselineSince && '(baseline)'].filter(Boolean).join(' '),
      impreciseDateText(record) ?? ageText(record.startedAt, now),
      listed(listRunWarnings(chain), 'and', 2),
      String(complete.length),
      [...new Set([repeats[0], repeats.at(-1)])].join(' to ') || '–',
      peak === undefined ? '–' : compact(peak),
    ];
  });
  const words = ['Id', 'Profile', 'Status', 'Measured by', 'Label', 'Started', 'Quality warnings'];
  const header = [...words, 'Points', 'Repeats', 'Peak IOPS'];
  return tableAsText({ header, rows, firstFigure: words.length });
}

/** Where a run stands: "sweep threads=4 (3 of 5) · 41.2k IOPS … · 1 min 12 s left". */
export function progressText(setup: Setup, live: LivePoint): string {
  const text = pointProgressText(setup, live);
  const { run, index, upcoming } = live;
  if (!run || index === undefined || adapterFor(setup.job.plan).customResults) return text;
  const isOpenEnded = [run, ...upcoming].some(
    ({ kind, elapsed }) => kind === 'measure' && elapsed === null,
  );
  const bound = upcoming.some(({ round }) => round) ? 'at most ' : '';
  return isOpenEnded ? text : `${text} · ${bound}${durationText(secondsLeft(live))} left`;
}

/** The same without the time that is left. */
export function pointProgressText({ job, luns }: Setup, live: LivePoint): string {
  const { run, index, latest } = live;
  if (!run || index === undefined) {
    const filled = Object.values(luns).filter(({ fillFrom }) => fillFrom !== undefined);
    const total = sumBy(filled, ({ size, fillFrom = 0 }) => size - fillFrom);
    return `filling ${counted(filled.length, 'file')}: ${sizeText(live.bytes)} of ${sizeText(Math.max(total, live.bytes))}`;
  }
  const place = placeText(job, live);
  const custom = adapterFor(job.plan).customResults;
  if (custom) {
    const state = latest ? custom.progressText(run, latest, live.bytes) : (live.step ?? 'starting');
    return `${run.rd}${place} · ${state}`;
  }
  const figures = latest
    ? `${latest.warmup ? 'warming up, ' : ''}${headline(latest, rateUnit(run))}`
    : (live.step ?? 'starting');
  const title = `${run.rd} ${loopsText(run.loops)}`.trim();
  return `${title}${place} · ${figures}`;
}

/** The rounds of a point count as one, since nobody knows how many there will be. */
function placeText({ plan, runs }: Job, { run, isSurplus }: LivePoint): string {
  const points = runs.filter(({ round = 1 }) => round === 1);
  const index = points.findIndex(
    (one) => one.planned === run?.planned && one.repeat === run.repeat,
  );
  const steady = plan.rdDirectives?.find(({ rd }) => rd === run?.definition)?.steady;
  const round = run?.round && `round ${run.round} of at most ${steady?.rounds}`;
  const parts = [
    points.length > 1 && `${index + 1} of ${points.length}`,
    isSurplus ? 'steady, finishing this point' : round,
  ].filter(Boolean);
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}

export function secondsLeft({ run, seconds, upcoming }: LivePoint): number {
  const spent = Math.min(seconds, (run?.elapsed ?? 0) + (run?.warmup ?? 0));
  return Math.max(0, wallClockSeconds(run ? [run, ...upcoming] : upcoming) - spent);
}

function pointRunTitle({ name, loops, repeat, complete }: Point, repeats = 1): string {
  const parts = [name, loopsText(loops), repeats > 1 && `#${repeat}`, !complete && '(cut short)'];
  return parts.filter(Boolean).join(' ');
}
