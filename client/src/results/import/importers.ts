import { fioImporter } from '#formats/fio';
import { ImportError, type ImportedRun, type Importer, type Rejection } from '#formats/importer';
import type { TextSource, ImportTools } from '#formats/importer';
import { molproImporter } from '#formats/molpro';
import { abaqusImporter } from '#formats/solvers/abaqus';
import { ansysImporter } from '#formats/solvers/ansys';
import { nastranImporter } from '#formats/solvers/nastran';
import { isBinary } from './source';
import { specImporter } from '#formats/spec';
import { vdbenchImporter } from '#formats/vdbench';
import { winsatImporter } from '#formats/winsat';

/** Molpro's comes last, since an excerpt of its output may stand anywhere in any text. */
const IMPORTERS: readonly Importer[] = [
  vdbenchImporter,
  fioImporter,
  winsatImporter,
  specImporter,
  abaqusImporter,
  nastranImporter,
  ansysImporter,
  molproImporter,
];

export const KNOWN_FORMATS = `BenchLens reads: ${IMPORTERS.map(({ title }) => title).join('; ')}.`;

/** What became of the files of one folder. */
export interface FolderResults {
  readonly results: readonly ImportedRun[];
  /** About the files that are of a known format but gave no result. */
  readonly faults: readonly SkippedFiles[];
}

export interface SkippedFiles {
  readonly names: readonly string[];
  readonly message: string;
  /** The file only lies beside a result. */
  readonly isHarmless?: boolean;
}

/** Offers the files of one folder to each importer in turn. */
export async function readFolder(
  sources: readonly TextSource[],
  tools: ImportTools,
): Promise<FolderResults> {
  const results: ImportedRun[] = [];
  const faults: SkippedFiles[] = [];
  const left = new Set(sources.filter((source) => !isBinary(source)));
  const givenUp: TextSource[] = [];
  for (const importer of IMPORTERS) {
    try {
      const readings = left.size > 0 ? await importer.read([...left], tools) : [];
      const own = readings.filter((reading) => 'sources' in reading);
      results.push(...own);
      for (const source of own.flatMap((imported) => imported.sources)) left.delete(source);
      const refusals = readings.filter((reading) => 'refused' in reading);
      faults.push(...refusals.map((refusal) => toSkippedFiles(refusal, own.length > 0)));
      for (const { refused, isFinal } of refusals) {
        if (isFinal && left.delete(refused)) givenUp.push(refused);
      }
    } catch (error) {
      if (!(error instanceof ImportError)) throw error;
      faults.push({ names: [...left].map(({ name }) => name), message: error.message });
    }
  }
  // A text that only looked like one format may have been read as a later one.
  const unread = new Set([...left, ...givenUp].map(({ name }) => name));
  return { results, faults: faults.filter(({ names }) => names.some((name) => unread.has(name))) };
}

function toSkippedFiles(
  { refused, reason, isCompanion = false }: Rejection,
  hasResult: boolean,
): SkippedFiles {
  const message = `${refused.name} ${reason}`;
  return { names: [refused.name], message, isHarmless: isCompanion && hasResult };
}
