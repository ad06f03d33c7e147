import type { Problem } from '#common/record';

/** The problems that a refusal or a target's failure carries. Any other error has none. */
export function problemsOf(error: unknown): readonly Problem[] {
  return carriesProblems(error) ? error.problems : [];
}

function carriesProblems(error: unknown): error is { problems: readonly Problem[] } {
  return error instanceof Error && 'problems' in error && Array.isArray(error.problems);
}
