// The verdicts on several points, each kind once.
import { groupedBy } from '#common/lists';
import type { Point } from '#common/record';
import { CHECKS, warningText, warningTitle } from '#results/quality';
import { pointTitle } from '#languages';

export interface Doubt {
  readonly code: string;
  /** For the end of a line. */
  readonly title: string;
  /** With the evidence of the first point that has it, and the remedy. */
  readonly text: string;
}

/** The gravest first. */
export function doubtsAbout(points: readonly Point[]): Doubt[] {
  const all = points.flatMap((point) => point.verdicts.map((verdict) => ({ point, verdict })));
  const rankOf = (code: string): number => CHECKS.findIndex((check) => check.code === code);
  return [...groupedBy(all, ({ verdict }) => verdict.code)]
    .toSorted(([a], [b]) => rankOf(a) - rankOf(b))
    .flatMap(([code, [first, ...others]]) => {
      if (!first) return [];
      const [title, text] = [warningTitle(first.verdict), warningText(first.verdict)];
      if (points.length === 1) return [{ code, title, text }];
      const share = `${others.length + 1} of ${points.length}`;
      const where = others.length > 0 ? `At ${share} points, first` : 'At';
      const isAll = others.length + 1 === points.length;
      return [
        {
          code,
          title: isAll ? title : `${title} (${share})`,
          text: `${where} ${pointTitle(first.point)}: ${text}`,
        },
      ];
    });
}
