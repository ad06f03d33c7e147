// The engines that a batch job may find on its node, each in the versions that make a difference.
import { posix } from 'node:path';
import type { Problem } from '#common/record';
import type { TargetSettings } from '#common/targets';
import { listEngines } from '../engines';
import type { Engine } from '../engines/engine';
import { Refusal, type Job } from '../job';
import { findUnsafeOpenFlags } from '../preflight/openFlags';
import { PROGRAMS, type Probe } from '../targets/target';

type ProgramName = (typeof PROGRAMS)[number];

/** The oldest version of each program that will do. An empty one stands for any. */
export type Requirement = Readonly<Partial<Record<ProgramName, string>>>;

export interface CandidateEngine {
  readonly engine: Engine;
  readonly requires: Requirement;
  /** A node that has just those versions. */
  readonly probe: Probe;
  /** The engine's effective job. */
  readonly job: Job;
}

/** A function of the engine's script, which starts Vdbench or Molpro by the real path that the job has found. */
export const LAUNCHER = 'start_launcher';

/** From each of these on, an engine supports more or is started in another way. The newest come first. */
export const REQUIREMENTS: Readonly<Record<string, readonly Requirement[]>> = {
  vdbench: ['5.04.07', '5.04.06', '5.04.05'].map((vdbench) => ({ vdbench, java: '1.7' })),
  fio: ['3.39', '3.25', '3.24', '3.7'].map((fio) => ({ fio })),
  builtin: ['25', '24', '23', '22', '21', '20'].map((node) => ({ node })),
  molpro: [{ molpro: '' }],
};

/** In the order in which the job tries them. Throws if no engine can do the job. */
export function listCandidates(
  wanted: string,
  job: Job,
  cluster: Probe,
  settings: TargetSettings,
): [CandidateEngine, ...CandidateEngine[]] {
  const unsupported: Problem[][] = [];
  const [first, ...others] = listEngines(wanted, job.plan.language).flatMap((engine) =>
    (REQUIREMENTS[engine.name] ?? []).flatMap((requires) => {
      const probe = assumeNode(requires, cluster, settings);
      const problems = [...findUnsafeOpenFlags(job, probe), ...engine.findUnsupported(job, probe)];
      if (problems.length === 0)
        return { engine, requires, probe, job: engine.effectiveJob?.(job) ?? job };
      unsupported.push(problems);
      return [];
    }),
  );
  if (first) return [first, ...others];
  throw new Refusal(unsupported.toSorted((a, b) => a.length - b.length)[0] ?? []);
}

/** What the job's shell is to look for. A relative path starts at the `workDir`. */
export function nameProgram(name: ProgramName, settings: TargetSettings, base = ''): string {
  const named = settings[name] ?? name;
  return named.includes('/') && !posix.isAbsolute(named) ? posix.join(base, named) : named;
}

function assumeNode(requires: Requirement, cluster: Probe, settings: TargetSettings): Probe {
  const programs = PROGRAMS.flatMap((name) => {
    const isLauncher = name === 'vdbench' || name === 'molpro';
    const path = isLauncher ? LAUNCHER : nameProgram(name, settings, cluster.workDir);
    const version = requires[name];
    // Vdbench's launcher finds a java without a path by itself.
    const isImplied = name === 'java' && !path.includes('/');
    return version === undefined || isImplied ? [] : [[name, { path, version }] as const];
  });
  return { ...cluster, os: 'a node that is not known yet', programs: Object.fromEntries(programs) };
}
