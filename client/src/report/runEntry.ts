// A run as one entry of a list.
import { counted } from '../../../server/src/common/words';
import type { Stored } from '../results/store';
import { benchmarkView } from './benchmark';
import { doubtsAbout } from './doubts';
import { compact, engineTitle, measuredBy, peakRate, rateUnit } from './figures';

export function runTitle({ label, imported, startedAt }: Stored): string {
  return label ?? imported?.from ?? timeText(startedAt);
}

/** "completed · fio on lab1 · 41.2k IOPS · 2026-03-02 14:05". */
export function runOutline(record: Stored): string {
  const { status, engine, target, imported, label, startedAt, request, baselineSince } = record;
  const parts = [
    baselineSince && 'baseline',
    status !== 'completed' && status,
    request.smoke && 'smoke test',
    imported ? engineTitle(engine) : `${engineTitle(engine)} on ${target}`,
    peakText(record),
    (label ?? imported) && timeText(startedAt),
  ];
  return parts.filter(Boolean).join(' · ');
}

export function runDetails(record: Stored): string {
  const { id, status, points, request, problems } = record;
  const measured = points.filter(({ kind }) => kind === 'measure');
  const doubts = doubtsAbout(measured).map(({ title }) => title);
  const lines = [
    runTitle(record),
    `${id}, ${status}`,
    `Measured by ${measuredBy(record)}`,
    [
      counted(measured.length, 'point'),
      request.rds && `rd=${request.rds.join(', ')}`,
      (request.repeat ?? 1) > 1 && `run ${request.repeat} times`,
    ]
      .filter(Boolean)
      .join(' · '),
    doubts.length > 0 && `⚠ ${doubts.join(', ')}`,
    problems[0]?.message,
  ];
  return lines.filter(Boolean).join('\n');
}

function peakText(record: Stored): string | undefined {
  if (record.language === 'molpro') return undefined;
  const view = benchmarkView(record);
  if (view) return view.headline;
  const [first, ...others] = record.points.filter(({ kind }) => kind === 'measure');
  const peak = peakRate(record);
  if (!first || peak === undefined) return undefined;
  return `${others.length > 0 ? 'peak ' : ''}${compact(peak)} ${rateUnit(first)}`;
}

/** In the reader's time zone. */
function timeText(time: string): string {
  const date = new Date(time);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}
