import { sizeText } from '#common/words';
import type { RunRecord } from '#common/record';

/** A sentence for each file that the run has left on its target. */
export function keptFileNotes({ keptFiles = [], target }: RunRecord): string[] {
  return keptFiles.map(({ path, size }) =>
    size === undefined
      ? `${path} could not be fetched, so it is still on ${target}.`
      : `${path} (${sizeText(size)}) was too large to fetch, so it is kept on ${target} and listed with the scratch data.`,
  );
}
