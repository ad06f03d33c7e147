import { fioImporter } from '#formats/fio';
import type { ImportedRun, Importer, Rejection, TextSource, ImportTools } from '#formats/importer';
import { molproImporter } from '#formats/molpro';
import { abaqusImporter } from '#formats/solvers/abaqus';
import { ansysImporter } from '#formats/solvers/ansys';
import { nastranImporter } from '#formats/solvers/nastran';
import { specImporter } from '#formats/spec';
import { vdbenchImporter } from '#formats/vdbench';
import { winsatImporter } from '#formats/winsat';
import { isBinary } from './source';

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

export const KNOWN_FORMATS = `BenchLens can import: ${IMPORTERS.map(({ title }) => title).join('; ')}.`;

/** Offers the files of one folder to each importer in turn. */
export async function readFolder(
  sources: readonly TextSource[],
  tools: ImportTools,
): Promise<{ runs: ImportedRun[]; rejections: Rejection[] }> {
  const runs: ImportedRun[] = [];
  const rejections: Rejection[] = [];
  const left = new Set(sources.filter((source) => !isBinary(source)));
  for (const importer of IMPORTERS) {
    const results = left.size > 0 ? await importer.read([...left], tools) : [];
    const own = results.filter((result) => 'sources' in result);
    runs.push(...own);
    for (const source of own.flatMap((run) => run.sources)) left.delete(source);
    for (const rejection of results.filter((result) => 'reason' in result)) {
      rejections.push(own.length > 0 ? rejection : { ...rejection, isCompanion: false });
      if (rejection.isFinal) left.delete(rejection.source);
    }
  }
  // A text that only looked like one format may have been read as a later one.
  const unread = rejections.filter(({ source, isFinal }) => isFinal || left.has(source));
  return { runs, rejections: unread };
}
