// What stands first in a comparison: its conclusion, the tally, and the largest sure changes.
import { counted } from '#common/words';
import type { Comparison, Side } from '#results/compare/comparison';
import { changeText, FIGURE_NAMES, OUTCOME_WORDS } from '#results/compare/changeText';
import { signedPercent } from '#common/numberText';
import { gainPct, listComparedRows, type ComparedRow } from './comparison';
import { endingsOf } from './conclusion';
import type { Entry } from './entries';
import type { Conclusion, Tile, Tone } from './view';

const TONES: readonly Tone[] = ['better', 'within-noise', 'mixed', 'worse', 'cannot-tell'];

export function comparedConclusion(
  comparison: Comparison,
  sides: readonly Side[],
  entries: readonly Entry[],
): Conclusion {
  const all = listComparedRows(entries);
  const { conclusion, overall } = comparison;
  const tally = TONES.map((tone) => ({
    tone,
    title: OUTCOME_WORDS[tone],
    count: all.filter(({ verdict }) => verdict === tone).length,
  })).filter(({ count }) => count > 0);
  const has = (tone: Tone): boolean =>
    overall?.verdict === tone || tally.some((part) => part.tone === tone || part.tone === 'mixed');
  const direction = has('better') ? 'better' : 'within-noise';
  const interval = overall?.intervalPct?.map(signedPercent).join(' to ');
  const tiles = [
    overall && {
      title: 'IOPS overall',
      figure: signedPercent(overall.changePct),
      detail: `${interval}, over ${counted(overall.points, 'repeated point')}`,
      tone: overall.verdict,
    },
    largestOf(all, 'better'),
    largestOf(all, 'worse'),
  ];
  return {
    text: conclusion,
    tone: has('worse') ? (has('better') ? 'mixed' : 'worse') : direction,
    tiles: all.length > 1 ? tiles.filter((tile) => tile !== undefined) : [],
    tally: all.length > 1 ? tally : [],
    remarks: [
      ...endingsOf(sides),
      ...sides.flatMap(({ name }, side) => errorsOn(name, side, entries)),
    ],
  };
}

/** Such runs are not compared, and yet may matter more than any that are. */
function errorsOn(name: string, side: number, entries: readonly Entry[]): string[] {
  const failed = entries.filter(({ measured }) =>
    measured.some(
      (own) => own.side === side && own.verdicts.some(({ code }) => code === 'io-errors'),
    ),
  );
  return failed.length > 0 ? [`${name} had I/O errors at ${counted(failed.length, 'point')}.`] : [];
}

function largestOf(all: readonly ComparedRow[], tone: 'better' | 'worse'): Tile | undefined {
  const sure = all.flatMap((point) =>
    FIGURE_NAMES.flatMap(([figure, name]) => {
      const change = point.changes[figure];
      const size = Math.abs(gainPct(point, figure));
      return change?.verdict === tone ? [{ title: point.title, figure, name, change, size }] : [];
    }),
  );
  const ofIops = sure.filter(({ figure }) => figure === 'iops');
  const [top] = (ofIops.length > 0 ? ofIops : sure).toSorted((a, b) => b.size - a.size);
  return (
    top && {
      title: `Largest sure ${tone === 'better' ? 'gain' : 'loss'}`,
      figure: `${changeText({ ...top.change, intervalPct: undefined })} ${top.name}`,
      detail: top.title,
      tone,
    }
  );
}
