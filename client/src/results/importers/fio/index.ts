import { readEach, type Imported, type Importer, type Source } from '../importer';
import { MARK, piecesOf } from './documents';
import { FioRun } from './run';

/** How fio introduces a job, in its text and before the document of a client. */
const TEXT = /: \(g=\d+\): rw=\w+, bs=|: \(groupid=\d+, jobs=\d+\): err=/;

export const fioImporter: Importer = {
  title: "fio's JSON",
  read: (sources) =>
    readEach(sources, async (source) => {
      const { head } = source;
      return head.includes(MARK) || TEXT.test(head) ? runsIn(source) : [];
    }),
};

async function runsIn(source: Source): Promise<Omit<Imported, 'sources'>[] | string> {
  const results: Omit<Imported, 'sources'>[] = [];
  let run: FioRun | undefined;
  let hasSignal = false;
  let isBroken = false;
  const close = (): void => {
    if (run) results.push(run.imported);
  };
  for await (const piece of piecesOf(source)) {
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
  if (isBroken) return "is cut short or damaged: fio's JSON in it is not whole.";
  return "is fio's text for people. Run fio with --output-format=json+.";
}
