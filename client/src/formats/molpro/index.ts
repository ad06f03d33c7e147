import { findStartTime } from '../dates';
import { readEach, decideStatus, type Importer, type ParsedRun } from '../importer';
import { MolproOutput } from './output';
import { jobPoint, toProblem, tablePoints, withCacheWarnings } from './points';

const UNFINISHED = 'The output is incomplete: the job was killed, or was still running.';

export const molproImporter: Importer = {
  title: "Molpro's output, or an excerpt with its I/O tests or timing",
  read: (sources) =>
    readEach(sources, async (source) => {
      const output = new MolproOutput();
      for await (const line of source.lines()) output.take(line);
      const imported = toImportedRun(output);
      if (!imported) return [];
      return [{ ...imported, startedAt: findStartTime([source]), kept: { 'engine.log': source } }];
    }),
};

function toImportedRun(output: MolproOutput): ParsedRun | undefined {
  const { tables, jobs, version, isWhole, hasClosed } = output;
  if (!isWhole && !hasClosed && tables.length + jobs.length === 0) return undefined;
  // An excerpt has no closing line, but its tables are printed only when their work is done.
  const hasTables = tables.length > 0 || jobs.some(({ programs }) => programs.length > 0);
  const hasEnded = hasClosed || (!isWhole && hasTables);
  const outcome = decideStatus(output.failures.map(toProblem), !hasEnded && UNFINISHED);
  const complete = outcome.status === 'completed';
  const points = [
    ...tables.flatMap((table, index) =>
      withCacheWarnings(tablePoints(table, `table ${index + 1}`)),
    ),
    ...jobs.map((job) => ({ ...jobPoint(job), complete })),
  ];
  const engineVersion = version ?? 'unknown';
  return { ...outcome, engine: 'molpro', engineVersion, language: 'molpro', points };
}
