// What the solvers have in common: which files are one job's, and how a job becomes a result.
import { basename } from 'node:path';
import { groupedBy } from '#common/lists';
import { grouped, shortened, sizeText } from '#common/words';
import type { Duration, SolverJob } from '#common/record/benchmark';
import type { Environment, Problem, RunStatus, QualityWarning } from '#common/record';
import { benchmarkPoint, type ImportedRun, type TextSource } from '../importer';
import { findStartTime } from '../dates';
import { parseFigure } from '../text';

/** Any machine that runs a solver keeps so much in memory, and so a model of so few unknowns. */
const SMALL_BYTES = 1024 ** 3;
const FEW_UNKNOWNS = 50_000;

type Optional<T> = { readonly [Key in keyof T]: T[Key] | undefined };

/** What an importer found. Entries without a figure are left out of the record. */
export interface ParsedJob extends Pick<SolverJob, 'model' | 'cores' | 'memoryLimit'> {
  readonly engine: string;
  readonly version: string | undefined;
  readonly hasEnded: boolean;
  readonly failure: string | undefined;
  readonly size: Readonly<Record<string, number | undefined>>;
  /** The best first. */
  readonly durations: readonly (Omit<Duration, 'seconds'> & Optional<Pick<Duration, 'seconds'>>)[];
  readonly volumes: Readonly<Record<string, number | undefined>>;
  readonly ioBytes?: number | undefined;
  readonly diskBytes?: number | undefined;
  /** The evidence that it fitted in memory, or false where it is known not to have. */
  readonly fit: string | false | undefined;
  readonly environment?: Environment;
  readonly warnings?: readonly string[];
  readonly excerpt: string;
  /** The lines that tell the job from any other, if not the whole excerpt. */
  readonly identifying?: string;
}

/** The files of each job: those whose names differ only in one of these endings. */
export function groupByJob(sources: readonly TextSource[], endings: RegExp): TextSource[][] {
  const keyOf = (source: TextSource): string | TextSource =>
    endings.test(source.name) ? source.name.replace(endings, '/$1').toLowerCase() : source;
  return [...groupedBy(sources, keyOf).values()];
}

export function findJobName(sources: readonly TextSource[], endings: RegExp): string | undefined {
  const name = sources.find((source) => endings.test(source.name))?.name;
  return name && basename(name).replace(endings, '');
}

/** Evidence that a job fitted in memory, from an amount that it needed or moved. */
export function describeMemoryFit(
  what: string,
  bytes: number | undefined,
  room = 0,
): string | undefined {
  if (bytes === undefined || bytes > Math.max(room, SMALL_BYTES)) return undefined;
  return `${what} ${bytes > 0 ? `only ${sizeText(bytes)}` : 'next to nothing'}`;
}

export function quoteError(solver: string, lines: readonly (string | undefined)[]): string {
  const text = lines.join(' ').trim();
  if (isAboutLicence(text)) return `${solver} could not get its licence.`;
  return `${solver} says: ${shortened(text, 200)}`;
}

export function toImportedRun(job: ParsedJob, sources: readonly TextSource[]): ImportedRun {
  const { engine, model, cores, memoryLimit, environment = {}, ioBytes, diskBytes } = job;
  const { status, problems } = decideStatus(job);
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
    identity: `${engine} ${(job.identifying ?? job.excerpt).split('\n').toSorted().join('\n')}`,
    kept: { 'excerpt.txt': job.excerpt },
  };
}

function decideStatus({ failure, hasEnded }: ParsedJob): {
  status: RunStatus;
  problems: Problem[];
} {
  if (failure) return { status: 'failed', problems: [{ code: 'solver-error', message: failure }] };
  if (hasEnded) return { status: 'completed', problems: [] };
  const message =
    "The job's end is missing: the file is cut short, or the job was killed or was still running.";
  return { status: 'interrupted', problems: [{ code: 'interrupted', message }] };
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
    remedy: 'Run a larger model, or give the solver less memory on a machine with little to spare.',
  };
}

/** A licence manager names its servers in free prose, so such a text cannot be quoted at all. */
function isAboutLicence(text: string): boolean {
  return /licen[cs]|flex(lm|net)|ansysli|\bdsls\b|authori[sz]ation|entitlement/i.test(text);
}

/** The solvers' MB and GB are powers of two. */
export function parseBytes(amount: string | undefined, unit = 'MB'): number | undefined {
  const figure = parseFigure(amount);
  const power = 'KMGT'.indexOf(unit.charAt(0).toUpperCase()) + 1;
  return figure === undefined ? undefined : Math.round(figure * 1024 ** power);
}

/** Absent unless every part is known. */
export function sumIfKnown(...parts: readonly (number | undefined)[]): number | undefined {
  const sum = parts.reduce((total: number, part) => total + (part ?? NaN), 0);
  return Number.isNaN(sum) ? undefined : Number(sum.toPrecision(15));
}
