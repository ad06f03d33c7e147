import { stripVTControlCharacters } from 'node:util';
import { OutputReader, type MolproOutput } from './output';
import { jobPoint, toProblem, tablePoints, withCacheWarnings } from './points';
import { readEach, type ImportedRun, type Importer } from '../importer';
import { findStartTime } from '../dates';

export const molproImporter: Importer = {
  title: "Molpro's output, or an excerpt with its I/O tests or timing",
  read: (sources) =>
    readEach(sources, async (source) => {
      const reader = new OutputReader();
      for await (const line of source.lines()) reader.take(stripVTControlCharacters(line));
      const imported = toImportedRun(reader.output);
      if (!imported) return [];
      return [{ ...imported, startedAt: findStartTime([source]), kept: { 'engine.log': source } }];
    }),
};

function toImportedRun(output: MolproOutput): Omit<ImportedRun, 'sources'> | undefined {
  const { tables, jobs, version, isWhole, hasClosed } = output;
  if (!isWhole && !hasClosed && tables.length + jobs.length === 0) return undefined;
  const outcome = decideStatus(output);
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

function decideStatus(output: MolproOutput): Pick<ImportedRun, 'status' | 'problems'> {
  const { failures, hasClosed, isWhole, tables, jobs } = output;
  if (failures.length > 0) return { status: 'failed', problems: failures.map(toProblem) };
  // An excerpt has no closing line, but its tables are printed only when their work is done.
  const hasTables = tables.length > 0 || jobs.some(({ programs }) => programs.length > 0);
  if (hasClosed || (!isWhole && hasTables)) return { status: 'completed', problems: [] };
  const message = 'The output has no closing line: the job was killed, or was still running.';
  return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
}
