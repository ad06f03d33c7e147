// Reads what Vdbench has left of an execution: its output folder, or any one file with its figures.
import type { Point } from '#common/record';
import { basename, dirname } from 'node:path';
import { groupBy } from '#common/lists';
import type { ImportedRun, Importer, ImportTools, Rejection, TextSource } from '../importer';
import { isReport, detectKind, KINDS_BY_PRECISION, feedLines, findReport } from './files';
import { MessageLog } from './messages';
import { mergeMetadata } from './metadata';
import { explainAverages, listNotes, decideOutcome, type ExecutionOutcome } from './outcome';
import { parseFile, groupByExecution, chooseCopies, type ParsedFile } from './parsedFile';
import { buildPoints } from './points';
import { parseVariables, matchProfile } from './profile';
import { mergeRuns } from './runs';

const OUTPUT_NAME = /\.html$|[\\/]swat_mon[\w.]*$/;

export const vdbenchImporter: Importer = {
  title: "Vdbench's output folder, flatfile or console log",
  async read(sources, tools) {
    const files: ParsedFile[] = [];
    const byKind = groupBy(sources, detectKind);
    for (const kind of KINDS_BY_PRECISION) {
      const own = byKind.get(kind) ?? [];
      // Vdbench's own comes before a copy of another run's, so that the other reports go with it.
      const isOwn = (source: TextSource): number =>
        Number(basename(source.name) === `${kind}.html`);
      for (const source of own.toSorted((a, b) => isOwn(b) - isOwn(a))) {
        files.push(await parseFile(source, kind));
      }
    }
    const rest = byKind.get(undefined) ?? [];
    const rejection = findRejection(files, rest);
    if (rejection) return [rejection];

    const executions = groupByExecution(files);
    const owner = findFolderOwner(rest, executions);
    const results: ImportedRun[] = [];
    for (const execution of executions) {
      results.push(await importExecution(execution, execution === owner ? rest : undefined, tools));
    }
    return results;
  },
};

function findRejection(files: ParsedFile[], [first, ...rest]: TextSource[]): Rejection | undefined {
  if (files.length === 0 && first && [first, ...rest].every(isReport)) {
    const reason =
      "is one of Vdbench's reports, but it does not have the figures of whole runs. Import a folder that has flatfile.html, summary.html or logfile.html.";
    return { source: first, reason };
  }
  const [only] = files.length === 1 && !first ? files : [];
  if (only?.kind !== 'flatfile' || only.rows > 0 || Number.isNaN(only.metadata.from))
    return undefined;
  const reason =
    'is a flatfile, but its rows do not match its column names. Import the file as Vdbench wrote it.';
  return { source: only.source, reason };
}

/** The execution whose output folder this is, and which so has all the other files. */
function findFolderOwner(
  rest: readonly TextSource[],
  executions: readonly ParsedFile[][],
): ParsedFile[] | undefined {
  const reportsOf = (files: readonly ParsedFile[]): number =>
    files.filter(({ kind }) => kind !== 'console').length;
  const [most] = executions.toSorted((a, b) => reportsOf(b) - reportsOf(a));
  if (!most) return undefined;
  if (reportsOf(most) > 1) return most;
  const hasCompanion = rest.some((source) => isReport(source) || isStandardError(source));
  return executions.length === 1 && hasCompanion ? most : undefined;
}

async function importExecution(
  files: readonly ParsedFile[],
  folder: readonly TextSource[] | undefined,
  tools: ImportTools,
): Promise<ImportedRun> {
  const others = folder ?? [];
  // Another tool's output may have been put into the folder, and is left to its own importer.
  const reports = others.filter(
    (source) => OUTPUT_NAME.test(source.name) || isReport(source) || isStandardError(source),
  );
  const sources = [...files.map(({ source }) => source), ...reports];
  const metadata = files.map((file) => file.metadata);
  const facts = mergeMetadata(metadata, findReport('config', others)?.head);
  const commandLine = metadata.find(({ words }) => words.length > 0);
  const runs = mergeRuns(files);
  const parmfile = findReport('parmfile', others);
  const profile = await matchProfile(parmfile, runs, commandLine, facts.engineVersion, tools);
  const logs = [...files.map(({ messages }) => messages), ...(await readMessageLogs(others))];
  const all = await buildPoints(runs, profile.planned, sources);
  const outcome = decideOutcome(runs, all, logs);
  const isPreparation = ({ kind, rd = '' }: Point): boolean =>
    kind === 'measure' && profile.preparations?.includes(rd) === true;
  const points = outcome.points.map((point): Point =>
    isPreparation(point) ? { ...point, kind: 'preparation' } : point,
  );
  const measured = points.filter(({ kind }) => kind === 'measure').length;
  return {
    ...facts,
    ...outcome,
    points,
    engine: 'vdbench',
    language: 'vdbench',
    variables: parseVariables(commandLine?.words ?? []),
    plannedPoints:
      outcome.status === 'failed' ? Math.max(measured, profile.plannedPoints ?? 0) : measured,
    warnings: [...profile.warnings, ...listNotes(runs, profile.planned !== undefined, logs)],
    approximations: explainAverages(points),
    sources,
    identity: computeIdentity(files, outcome),
    from: folder && dirname(sources[0]?.name ?? ''),
    kept: { ...profile.kept, ...chooseCopies(files, others) },
  };
}

/** The files without rows that may tell why an execution failed. */
async function readMessageLogs(folder: readonly TextSource[]): Promise<MessageLog[]> {
  const reports = ['errorlog', 'status'].flatMap((name) => findReport(name, folder) ?? []);
  const logs: MessageLog[] = [];
  for (const source of [...folder.filter(isStandardError), ...reports]) {
    const messages = new MessageLog();
    await feedLines(source, messages);
    logs.push(messages);
  }
  return logs;
}

function isStandardError({ head }: TextSource): boolean {
  return /^java\.lang\.\w+: /.test(head) && head.includes('at Vdb.');
}

/**
 * The rows identify an execution, so a folder equals its flatfile, and the summary equals the log.
 * An import of an execution that is still running differs from any later one.
 */
function computeIdentity(files: readonly ParsedFile[], { problems }: ExecutionOutcome): string {
  const [lead] = files.toSorted((a, b) => b.rows - a.rows);
  const flatfile = files.find(({ kind, rows }) => kind === 'flatfile' && rows > 0);
  const mayGoOn =
    problems[0]?.code === 'interrupted' && files.some(({ messages }) => messages.isWhole);
  if (lead?.rows) return mayGoOn ? `${lead.digest} so far` : (flatfile ?? lead).digest;
  const heads = files.map(({ source }) => source.head.replace(/\s+/g, ' ').trim());
  return JSON.stringify([heads, problems]);
}
