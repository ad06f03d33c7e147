// Reads what Vdbench has left of an execution: its output folder, or any one file with its figures.
import { basename, dirname } from 'node:path';
import { Unreadable, type Imported, type Importer, type Source, type Tools } from '../importer';
import { accountOf, executionsIn, type Account } from './account';
import { averageNotes } from './averages';
import { factsOf } from './circumstances';
import { Ending } from './ending';
import { keptOf } from './kept';
import { notesOn, outcomeOf, type Outcome } from './outcome';
import { variablesIn } from './parmfile';
import { pointsOf } from './points';
import { profileOf } from './profile';
import { isReport, kindOf, KINDS, plain, reportNamed } from './reports';
import { runsOf } from './runs';

export const vdbenchImporter: Importer = {
  title: "Vdbench's output folder, flatfile or console log",
  async read(sources, tools) {
    const accounts: Account[] = [];
    const kinds = sources.map(kindOf);
    for (const kind of KINDS) {
      const own = sources.filter((_, index) => kinds[index] === kind);
      // Vdbench's own comes before a copy of another run's, so that the other reports go with it.
      const isOwn = (source: Source): number => Number(basename(source.name) === `${kind}.html`);
      for (const source of own.toSorted((a, b) => isOwn(b) - isOwn(a))) {
        accounts.push(await accountOf(source, kind));
      }
    }
    const rest = sources.filter((_, index) => kinds[index] === undefined);
    refuseUseless(accounts, rest);

    const executions = executionsIn(accounts);
    const owner = ownerOf(rest, executions);
    const results: Imported[] = [];
    for (const execution of executions) {
      results.push(await importedFrom(execution, execution === owner ? rest : undefined, tools));
    }
    return results;
  },
};

function refuseUseless(accounts: readonly Account[], rest: readonly Source[]): void {
  const [part] = rest;
  if (accounts.length === 0 && part && rest.every(isReport)) {
    throw new Unreadable(
      `${part.name} is one of Vdbench's reports, but not one with the figures of whole runs. Import a folder that has flatfile.html, summary.html or logfile.html.`,
    );
  }
  const [only] = accounts.length === 1 && !part ? accounts : [];
  if (only?.kind === 'flatfile' && only.rows === 0 && only.circumstances.from >= 0) {
    throw new Unreadable(
      `${only.source.name} is a flatfile, but its rows do not fit its line of column names. Import the file as Vdbench wrote it.`,
    );
  }
}

/** The execution whose output folder this is, and which so has all the other files. */
function ownerOf(rest: readonly Source[], executions: readonly Account[][]): Account[] | undefined {
  const reportsOf = (accounts: readonly Account[]): number =>
    accounts.filter(({ kind }) => kind !== 'console').length;
  const [most] = executions.toSorted((a, b) => reportsOf(b) - reportsOf(a));
  if (!most) return undefined;
  if (reportsOf(most) > 1) return most;
  const hasCompanion = rest.some((source) => isReport(source) || isStandardError(source));
  return executions.length === 1 && hasCompanion ? most : undefined;
}

async function importedFrom(
  accounts: readonly Account[],
  folder: readonly Source[] | undefined,
  tools: Tools,
): Promise<Imported> {
  const others = folder ?? [];
  // Another tool's output may have been put into the folder, and is left to its own importer.
  const reports = others.filter(
    (source) => source.name.endsWith('.html') || isReport(source) || isStandardError(source),
  );
  const sources = [...accounts.map(({ source }) => source), ...reports];
  const circumstances = accounts.map((account) => account.circumstances);
  const facts = factsOf(circumstances, reportNamed('config', others));
  const commandLine = circumstances.find(({ words }) => words.length > 0);
  const runs = runsOf(accounts);
  const told = { runs, commandLine, version: facts.engineVersion };
  const profile = await profileOf(reportNamed('parmfile', others), told, tools);
  const endings = [...accounts.map(({ ending }) => ending), ...(await endingsIn(others))];
  const points = await pointsOf(runs, profile.planned, sources);
  const outcome = outcomeOf(runs, points, endings);
  const measured = points.filter(({ kind }) => kind === 'measure').length;
  return {
    ...facts,
    ...outcome,
    engine: 'vdbench',
    language: 'vdbench',
    variables: variablesIn(commandLine?.words ?? []),
    plannedPoints:
      outcome.status === 'failed' ? Math.max(measured, profile.plannedPoints ?? 0) : measured,
    warnings: [...profile.warnings, ...notesOn(runs, profile.planned !== undefined, endings)],
    approximations: averageNotes(points),
    sources,
    identity: identityOf(accounts, outcome),
    from: folder && dirname(sources[0]?.name ?? ''),
    kept: { ...profile.kept, ...keptOf(accounts, others) },
  };
}

/** The files without rows that may tell why an execution failed. */
async function endingsIn(folder: readonly Source[]): Promise<Ending[]> {
  const reports = ['errorlog', 'status'].flatMap((name) => reportNamed(name, folder) ?? []);
  const endings: Ending[] = [];
  for (const source of [...folder.filter(isStandardError), ...reports]) {
    const ending = new Ending();
    for await (const line of source.lines()) ending.take(plain(line));
    endings.push(ending);
  }
  return endings;
}

function isStandardError({ head }: Source): boolean {
  return /^java\.lang\.\w+: /.test(head) && head.includes('at Vdb.');
}

/**
 * The rows tell an execution, so a folder is one with its flatfile, and the summary with the log.
 * What is imported while it still runs is told apart from all that comes later.
 */
function identityOf(accounts: readonly Account[], { problems }: Outcome): string {
  const [lead] = accounts.toSorted((a, b) => b.rows - a.rows);
  const flatfile = accounts.find(({ kind, rows }) => kind === 'flatfile' && rows > 0);
  const mayGoOn =
    problems[0]?.code === 'interrupted' && accounts.some(({ ending }) => ending.isWhole);
  if (lead?.rows) return mayGoOn ? `${lead.digest} so far` : (flatfile ?? lead).digest;
  const heads = accounts.map(({ source }) => source.head.replace(/\s+/g, ' ').trim());
  return JSON.stringify([heads, problems]);
}
