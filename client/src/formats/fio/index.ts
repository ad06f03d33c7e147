import { readEach, type ImportedRun, type Importer } from '../importer';
import { LARGEST_DOCUMENT_MIB, VERSION_KEY, readJsonItems, type OutputItem } from './documents';
import { FioRun } from './run';
import { readTextItems } from './text';

/** How fio introduces a job, in its text and before the document of a client. */
const TEXT = /: \(g=\d+\): rw=\w+, bs=|: \(groupid=\d+, jobs=\d+\): err=/;

const NO_FIGURES = "is fio's output, but has no figures: it is cut short, or no job did any I/O.";
const TOO_LARGE = `has a JSON document of more than ${LARGEST_DOCUMENT_MIB} MiB, which is the limit. Run fio with group_reporting, or with json instead of json+.`;

export const fioImporter: Importer = {
  title: "fio's JSON or normal output",
  async read(sources) {
    const readings = await readEach(sources, async (source) => {
      const { head } = source;
      if (!head.includes(VERSION_KEY) && !TEXT.test(head)) return [];
      // Where a file has both forms, the JSON tells more.
      return (
        (await readRuns(readJsonItems(source))) ??
        (await readRuns(readTextItems(source))) ??
        NO_FIGURES
      );
    });
    return readings.map((reading) =>
      'refused' in reading ? { ...reading, isFinal: reading.reason === TOO_LARGE } : reading,
    );
  },
};

async function readRuns(
  pieces: AsyncIterable<OutputItem>,
): Promise<Omit<ImportedRun, 'sources'>[] | string | undefined> {
  const results: Omit<ImportedRun, 'sources'>[] = [];
  let run: FioRun | undefined;
  let hasSignal = false;
  let isBroken = false;
  const close = (): void => {
    if (run) results.push(run.imported);
  };
  for await (const piece of pieces) {
    if (piece.kind === 'too-large') return TOO_LARGE;
    if (piece.kind === 'note') hasSignal ||= piece.text.includes('terminating on signal');
    else if (piece.kind === 'broken') isBroken = true;
    else {
      if (run?.isContinuedBy(piece.report)) run.take(piece.report);
      else {
        if (run && isBroken) run.wasStopped = true;
        close();
        run = new FioRun(piece.report);
      }
      run.wasStopped ||= hasSignal;
      [hasSignal, isBroken] = [false, false];
    }
  }
  if (run && (hasSignal || isBroken)) run.wasStopped = true;
  close();
  if (results.length > 0) return results;
  return isBroken ? "is cut short or damaged: fio's JSON in it is not whole." : undefined;
}
