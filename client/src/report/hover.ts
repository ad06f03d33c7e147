// The last measured figures of a definition, as Markdown. All that users wrote is escaped.
import { counted, markdownText } from '../../../server/src/common/words';
import type { RdResult, Section } from '../results/match';
import { ageText, figureCells, FIGURE_TITLES, measuredBy } from './figures';
import { caveatOf, latestFirst, peakOf, pointLabel, sharesOf, type Share } from './inline';
import { tableAsMarkdown } from './table';

const MOST = { rows: 50, rds: 4, changes: 6 };

export function rdHover(result: RdResult, now: number): string {
  const shares = result.measurements.map((entry) => ({ ...entry, metrics: entry.point.metrics }));
  return resultMarkdown(`rd=${result.rd}`, result, shares, now);
}

/** What a workload or a storage definition did in each rd that uses it. */
export function shareHover(
  results: readonly RdResult[],
  { section, name }: { section: Section; name: string },
  now: number,
): string | undefined {
  const used = latestFirst(results)
    .map((result) => ({ result, shares: sharesOf(result, section, name) }))
    .filter(({ shares }) => shares.length > 0);
  const parts = used
    .slice(0, MOST.rds)
    .map(({ result, shares }) =>
      resultMarkdown(`${section}=${name} in rd=${result.rd}`, result, shares, now),
    );
  if (used.length > MOST.rds) parts.push(`And ${counted(used.length - MOST.rds, 'more rd')}.`);
  return parts.length > 0 ? parts.join('\n\n---\n\n') : undefined;
}

function resultMarkdown(
  title: string,
  result: RdResult,
  shares: readonly Share[],
  now: number,
): string {
  const { lead, changes, plannedPoints } = result;
  const records = [...new Set(shares.map(({ record }) => record))];
  const ages = new Set(
    records
      .map(({ finishedAt, startedAt }) => finishedAt ?? startedAt)
      .toSorted()
      .map((time) => ageText(time, now)),
  );
  const age = ages.size > 1 ? `between ${[...ages][0]} and ${[...ages].at(-1)}` : [...ages][0];
  const notes = new Set(
    records.flatMap(({ warnings, approximations }) => [...warnings, ...approximations]),
  );
  const body = plannedPoints > 1 ? sweepMarkdown(shares, plannedPoints) : pointMarkdown(shares);
  return [
    `**Last measured: ${markdownText(title)}**`,
    ...(changes ? [staleMarkdown(changes)] : []),
    body,
    markdownText(`Measured by ${measuredBy(lead.record)}, ${age}.`),
    ...[...notes].map((note) => `*Note:* ${markdownText(note)}`),
  ].join('\n\n');
}

function pointMarkdown([share]: readonly Share[]): string {
  if (!share) return '';
  const [iops, throughput, latency, p99, reads] = figureCells(share.metrics);
  const figures = [throughput, `${latency} latency`, `${p99} at p99`, `${reads} reads`];
  const known = figures.filter((figure) => !figure?.startsWith('–'));
  return [`**${iops} IOPS**`, ...known, caveatOf(share)].filter(Boolean).join(' · ');
}

function sweepMarkdown(shares: readonly Share[], plannedPoints: number): string {
  const peak = peakOf(shares);
  const shown = shares.filter((share, index) => index < MOST.rows || share === peak);
  const rows = shown.map((share) => {
    const marks = [share === peak ? 'peak' : '', caveatOf(share)].filter(Boolean);
    const suffix = marks.length > 0 ? ` (${marks.join(', ')})` : '';
    return [pointLabel(share) + suffix, ...figureCells(share.metrics)];
  });
  const table = tableAsMarkdown({ header: ['Point', ...FIGURE_TITLES], rows, firstFigure: 1 });
  const remarks = [
    shown.length < shares.length ? `${counted(shares.length - shown.length, 'more point')}.` : '',
    shares.length < plannedPoints ? `${shares.length} of ${plannedPoints} points measured.` : '',
  ];
  return [table, ...remarks].filter(Boolean).join('\n\n');
}

export function staleMarkdown(changes: readonly string[]): string {
  const items = changes.slice(0, MOST.changes).map((change) => `- ${markdownText(change)}`);
  if (changes.length > MOST.changes) items.push(`- and ${changes.length - MOST.changes} more`);
  return ['**Stale.** Changed since:', ...items].join('\n');
}
