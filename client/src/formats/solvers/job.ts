// What the solvers have in common: which files are one job's, and how a job becomes a result.
import { basename } from 'node:path';
import { groupBy, sumBy } from '#common/lists';
import type { Environment, QualityWarning } from '#common/record';
import type { Duration, SolverJob } from '#common/record/benchmark';
import { grouped, shortened, sizeText } from '#common/words';
import { findStartTime } from '../dates';
import {
  benchmarkPoint,
  decideStatus,
  type ImportedRun,
  type Importer,
  type ImportResult,
  type TextSource,
} from '../importer';
import { LineScan, type LinePattern } from './scan';

/** Any machine that runs a solver can hold this much data, or a model this small, in memory. */
const SMALL_BYTES = 1024 ** 3;
const FEW_UNKNOWNS = 50_000;

/** A licence manager names its servers in free prose, so such a text cannot be quoted at all. */
const ABOUT_LICENCE = /licen[cs]|flex(lm|net)|ansysli|\bdsls\b|authori[sz]ation|entitlement/i;

const UNFINISHED =
  "The job's end is missing: the file is cut short, or the job was killed or was still running.";

/** What an importer found. Entries without a figure are left out of the record. */
export interface ParsedJob extends Pick<SolverJob, 'model' | 'cores' | 'memoryLimit'> {
  readonly engine: string;
  readonly version: string | undefined;
  readonly hasEnded: boolean;
  readonly failure: string | undefined;
  readonly size: Readonly<Record<string, number | undefined>>;
  /** The best first. */
  readonly durations: readonly (Omit<Duration, 'seconds'> & { seconds?: number | undefined })[];
  readonly volumes: Readonly<Record<string, number | undefined>>;
  readonly ioBytes?: number | undefined;
  readonly diskBytes?: number | undefined;
  /** The evidence that it fitted in memory, or false where it is known not to have. */
  readonly fit: string | false | undefined;
  readonly environment?: Environment;
  readonly warnings?: readonly string[];
  /** The lines of the excerpt that are no part of the record's id. */
  readonly notInIdentity?: RegExp;
}

interface SolverFormat<Name extends string> {
  readonly title: string;
  /** The files of one job have names that differ only in these. Without it, each file is a job. */
  readonly endings?: RegExp;
  /** Found in the head of a file that has results. */
  readonly output: RegExp;
  /** Whether a file belongs to a job but has no result, and the reason to reject it on its own. */
  readonly isCompanion: (source: TextSource) => boolean;
  readonly companionReason: string;
  readonly patterns: Readonly<Record<Name, LinePattern>>;
  readonly parseJob: (found: LineScan<Name>) => ParsedJob;
}

export function createSolverImporter<Name extends string>(format: SolverFormat<Name>): Importer {
  const { title, endings = /(?!)/, isCompanion, companionReason: reason } = format;
  const isOutput = ({ head }: TextSource): boolean => format.output.test(head);
  const jobKey = (source: TextSource): string | TextSource =>
    endings.test(source.name) ? source.name.replace(endings, '/$1').toLowerCase() : source;
  const readJob = async (files: TextSource[]): Promise<ImportResult[]> => {
    if (!files.some(isOutput))
      return files.map((source) => ({ source, reason, isCompanion: true }));
    const found = await LineScan.of(files, format.patterns);
    const job = format.parseJob(found);
    const path = files.find(({ name }) => endings.test(name))?.name;
    const model = job.model ?? (path && basename(path).replace(endings, ''));
    return [toImportedRun({ ...job, model }, found.excerpt, files)];
  };
  return {
    title,
    async read(sources) {
      const own = sources.filter((source) => isCompanion(source) || isOutput(source));
      const results: ImportResult[] = [];
      for (const files of groupBy(own, jobKey).values()) results.push(...(await readJob(files)));
      return results;
    },
  };
}

/** Evidence that a job fitted in memory, from an amount that it needed or moved. */
export function describeMemoryFit(
  what: string,
  bytes: number | undefined,
  room = 0,
): string | undefined {
  if (bytes === undefined || bytes > Math.max(room, SMALL_BYTES)) return undefined;
  return `${what} ${bytes > 0 ? `only ${sizeText(bytes)}` : 'almost nothing'}`;
}

export function quoteError(solver: string, lines: readonly (string | undefined)[]): string {
  const text = lines.join(' ').trim();
  if (ABOUT_LICENCE.test(text)) return `${solver} could not get its licence.`;
  return `${solver} says: ${shortened(text, 200)}`;
}

function toImportedRun(
  job: ParsedJob,
  excerpt: string,
  sources: readonly TextSource[],
): ImportedRun {
  const { engine, model, cores, memoryLimit, environment = {}, ioBytes, diskBytes } = job;
  const errors = job.failure ? [{ code: 'solver-error', message: job.failure }] : [];
  const { status, problems } = decideStatus(errors, !job.hasEnded && UNFINISHED);
  const identifying = job.notInIdentity ? excerpt.replace(job.notInIdentity, '') : excerpt;
  const size = Object.fromEntries(knownFigures(job.size));
  const durations = job.durations.flatMap(({ seconds, ...rest }) =>
    seconds === undefined ? [] : [{ ...rest, seconds }],
  );
  const volumes = knownFigures(job.volumes).map(([title, bytes]) => ({ title, bytes }));
  const fit = job.fit ?? fewUnknowns(size);
  const setup = { model, size, cores, memoryLimit, machineMemoryBytes: environment.memory };
  const fitsInMemory = fit === undefined ? undefined : fit !== false;
  const { seconds, cpuSec } = durations.find(({ isPart }) => !isPart) ?? {};
  const point = benchmarkPoint(
    model ?? 'job',
    { solver: engine, model, cores, memory: memoryLimit, ...size },
    {
      metrics: { elapsedSec: seconds, cpuSec, bytes: ioBytes || undefined, diskBytes },
      benchmark: { kind: 'solver', ...setup, durations, volumes, fitsInMemory },
    },
  );
  return {
    status,
    engine,
    engineVersion: job.version ?? 'unknown',
    startedAt: findStartTime(sources),
    environment,
    problems,
    warnings: job.warnings,
    points: [{ ...point, complete: status === 'completed', verdicts: fit ? [inMemory(fit)] : [] }],
    sources,
    identity: `${engine} ${identifying.split('\n').toSorted().join('\n')}`,
    kept: { 'excerpt.txt': excerpt },
  };
}

function knownFigures(figures: ParsedJob['size']): [string, number][] {
  return Object.entries(figures).flatMap(([name, figure]) =>
    figure === undefined ? [] : [[name, Math.round(figure)]],
  );
}

function fewUnknowns(size: SolverJob['size']): string | undefined {
  const [name, count = Infinity] = Object.entries(size)[0] ?? [];
  return count < FEW_UNKNOWNS ? `its model has only ${grouped(count)} ${name}` : undefined;
}

function inMemory(evidence: string): QualityWarning {
  return {
    code: 'in-memory',
    message: `The job fitted in memory, so its time says nothing about storage: ${evidence}.`,
    remedy:
      'Run a larger model, or give the solver less memory and use a machine with little free memory.',
  };
}

/** Absent unless every part is known. */
export function sumIfKnown(...parts: readonly (number | undefined)[]): number | undefined {
  const sum = sumBy(parts, (part) => part ?? NaN);
  return Number.isNaN(sum) ? undefined : Number(sum.toPrecision(15));
}
