// A run as one entry of a list.
import { groupBy } from '#common/lists';
import { counted } from '#common/words';
import type { Side } from '#results/compare/comparison';
import type { StoredRecord } from '#results/store';
import { mergeResumedRepeats } from '#results/sweep';
import { findWorstOutcome, listChainAnswers, listSentences, summarizeAnswers } from './answers';
import { benchmarkView } from './benchmark';
import { listRunWarnings, summarizeWarnings } from './qualityWarnings';
import { measuredBy, peakRate, impreciseDateText } from './figures';
import { engineTitle } from '#results/tools';
import { adapterFor, rateUnit } from '#languages';
import { compact } from '#common/numberText';
import { summarizeRunValidation } from './validation';

export function runTitle({ label, imported, startedAt }: StoredRecord): string {
  return label ?? imported?.from ?? localTimeText(startedAt);
}

/** Names each side of one result by its title, with its id where that could mean other runs too. */
export function nameSides(sides: readonly Side[], all: readonly StoredRecord[]): Side[] {
  const titled = sides.map((side) => {
    const record = side.records.find(({ id }) => id === side.name);
    return { side, record, title: record ? runTitle(record) : side.name };
  });
  const namesakes = groupBy(titled, ({ title }) => title);
  const labelled = groupBy(all, ({ label }) => label);
  return titled.map(({ side, record, title }) => {
    if (!record) return side;
    if (sides.length === 1) {
      const { label } = record;
      const isOwn = ({ id }: StoredRecord): boolean => side.records.some((own) => own.id === id);
      return label !== undefined && labelled.get(label)?.every(isOwn)
        ? { ...side, name: label }
        : side;
    }
    const isShared =
      (namesakes.get(title)?.length ?? 0) > 1 ||
      (labelled.get(title)?.length ?? 0) > side.records.length;
    return { ...side, name: isShared ? `${title} (${record.id})` : title };
  });
}

/** "41.2k IOPS · fio on lab1 · 2026-03-02 14:05". The figure is over its resumed runs. */
export function runOutline(
  record: StoredRecord,
  chain: readonly StoredRecord[] = [record],
): string {
  const { status, engine, target, imported, label, startedAt, request, baselineSince } = record;
  const validation = summarizeRunValidation(chain);
  const parts = [
    validation?.isCorrupt && 'data corruption',
    request.smoke && 'smoke test',
    ...(request.smoke ? [] : summarizeAnswers(listChainAnswers(chain), record.points)),
    !validation?.isCorrupt && peakText(record, chain),
    !validation?.isCorrupt && validation?.short,
    baselineSince && 'baseline',
    status !== 'completed' && status,
    imported ? engineTitle(engine) : `${engineTitle(engine)} on ${target}`,
    (label ?? imported) && (impreciseDateText(record) ?? localTimeText(startedAt)),
  ];
  return parts.filter(Boolean).join(' · ');
}

/** It has a quality warning, or a question in its profile did not get a good answer. */
export function needsAttention(chain: readonly StoredRecord[]): boolean {
  const outcome = findWorstOutcome(listChainAnswers(chain)) ?? 'good';
  return outcome !== 'good' || listRunWarnings(chain).length > 0;
}

export function runDetails(record: StoredRecord): string {
  const { id, status, points, request, problems } = record;
  const measured = points.filter(({ kind }) => kind === 'measure');
  const warnings = summarizeWarnings(measured).map(({ title }) => title);
  const lines = [
    runTitle(record),
    `${id}, ${status}`,
    ...listSentences(record.answers ?? [], points).slice(0, 5),
    `Measured by ${measuredBy(record)}`,
    [
      counted(measured.length, 'point'),
      request.rds && adapterFor(record).definitionTitle(request.rds.join(', ')),
      (request.repeat ?? 1) > 1 && `run ${request.repeat} times`,
    ]
      .filter(Boolean)
      .join(' · '),
    warnings.length > 0 && `⚠ ${warnings.join(', ')}`,
    problems[0]?.message,
  ];
  return lines.filter(Boolean).join('\n');
}

function peakText(record: StoredRecord, chain: readonly StoredRecord[]): string | undefined {
  const isSearch = record.answers?.some(({ kind }) => kind === 'search');
  if (adapterFor(record).customResults || isSearch) return undefined;
  const view = benchmarkView(record);
  if (view) return view.headline;
  const [first, ...others] = mergeResumedRepeats(chain);
  const peak = peakRate(chain);
  if (!first || peak === undefined) return undefined;
  return `${others.length > 0 ? 'peak ' : ''}${compact(peak)} ${rateUnit(first.point)}`;
}

/** In the reader's time zone. */
export function localTimeText(time: string): string {
  const date = new Date(time);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}
