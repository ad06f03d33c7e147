import type { Side } from '#results/compare/comparison';
import { findSharedTurns } from '#results/compare/rounds';
import { compareTurns } from '#results/compare/turns';
import { summarizeRunValidation } from '../validation';
import type { Conclusion } from './view';

/** All sides of a comparison in turns together begin with its answer. */
export function withTurns(conclusion: Conclusion, sides: readonly Side[]): Conclusion {
  const turns = findSharedTurns(sides);
  // A corruption stays the headline.
  const isCorrupt = sides.some(({ records }) => summarizeRunValidation(records)?.isCorrupt);
  if (turns?.sides.length !== sides.length || isCorrupt) return conclusion;
  const { conclusion: text, isFinished } = compareTurns(sides, turns);
  const remarks = sides.length > 2 ? [conclusion.text, ...conclusion.remarks] : conclusion.remarks;
  return {
    ...conclusion,
    text,
    remarks,
    ...(!isFinished && { tone: 'mixed', tiles: [], tally: [] }),
  };
}
