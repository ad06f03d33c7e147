// What data validation found. A corruption matters more than any figure, so it comes first.
import type { Point, RunRecord } from '#common/record';
import { corruptionText, mergeValidation } from '#common/record/validation';
import { counted } from '#common/words';

interface ValidationSummary {
  readonly isCorrupt: boolean;
  readonly sentence: string;
  /** For a line or a list. Empty where no block was compared. */
  readonly short: string;
}

/** Absent where the points ran without data validation. */
export function summarizeValidation(points: readonly Point[]): ValidationSummary | undefined {
  const validation = mergeValidation(points);
  if (!validation) return undefined;
  const { corruption, validatedBlocks } = validation;
  if (corruption) {
    const short = corruptionText(corruption);
    return { isCorrupt: true, sentence: `${short}.`, short };
  }
  if (!validatedBlocks) {
    const sentence = 'No block was validated, because no block was read after it was written.';
    return { isCorrupt: false, sentence, short: '' };
  }
  const short = `${counted(validatedBlocks, 'block')} validated`;
  return { isCorrupt: false, sentence: `No corruption was found: ${short}.`, short };
}

/** The same for whole runs. A corruption in a journal's recovery belongs to no point. */
export function summarizeRunValidation(
  records: readonly RunRecord[],
): ValidationSummary | undefined {
  const summary = summarizeValidation(records.flatMap(({ points }) => points));
  const problems = records.flatMap((record) => record.problems);
  const problem = problems.find(({ code }) => code === 'corruption');
  if (summary?.isCorrupt || !problem) return summary;
  return { isCorrupt: true, sentence: problem.message, short: corruptionText({}) };
}
