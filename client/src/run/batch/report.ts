// Reads what a batch job has found on its node, and completes the run's set-up and record with it.
import { posix } from 'node:path';
import { errorProblems } from '#common/errors';
import type { Environment, Problem, RunRecord } from '#common/record';
import { listed } from '#common/words';
import { listStorageChanges, routeDigest } from '#results/match/identity';
import { chooseEngine, findEngine, installedEngines } from '../engines';
import type { Engine, Setup } from '../engines/engine';
import { listGuardedPaths } from '../guard/paths';
import { describeMachine } from '../hosts/layout';
import { countResults, Refusal } from '../job';
import { hasEngine, type ActiveRun, type BatchRun } from '../lifecycle/active';
import {
  createsAnchors,
  describeLuns,
  listCacheWarnings,
  scratchDirectories,
} from '../preflight/paths';
import { decideAccess, findSpaceProblems } from '../preflight/rules';
import { listPathUses, type TouchedPath } from '../preflight/uses';
import { findUnsetVariables, listVariables } from '../preflight/variables';
import { parseInspection, parseProbe } from '../targets/scriptOutput';
import type { Probe, RunExit } from '../targets/target';
import type { ScriptOutputField } from '../targets/transport';
import { scratchLinkName } from './files';

type Report = readonly ScriptOutputField[];

/** The run as it is on its node. If the job has refused it, its record has the reasons. */
export function placeRun(active: ActiveRun, batch: BatchRun, report: Report): ActiveRun {
  const { setup: asked, record, address } = active;
  const pathsAt = report.findIndex(({ key }) => key === 'paths');
  const head = pathsAt < 0 ? report : report.slice(0, pathsAt);
  const probe = { ...parseProbe(head), runsFolder: asked.probe.runsFolder, workDir: asked.base };
  const launch = batch.launches[Number(findValue(report, 'launch'))];
  const engine = launch && findEngine(launch.engine, asked.job.plan.language);
  const job = engine?.effectiveJob?.(asked.job) ?? asked.job;
  const { facts: found } = parseInspection(report.slice(head.length));
  const touched = listPathUses(job).flatMap((use, index) =>
    found.slice(index, index + 1).map((facts) => ({ use, facts })),
  );
  const luns = describeLuns(touched);
  const guarded = listGuardedPaths(touched, luns);
  const setup = { ...asked, job, probe, luns, guarded, directories: scratchDirectories(touched) };

  const environment: Environment = {
    ...describeMachine({ probe, machine: findValue(report, 'machine') ?? '', touched }),
    job: {
      id: findValue(report, 'job') ?? '',
      node: findValue(report, 'jobNode') ?? probe.host,
      partition: findValue(report, 'jobPartition'),
      cpus: Number(findValue(report, 'jobCpus')) || undefined,
      submittedAt: record.startedAt,
    },
  };
  const warnings = listCacheWarnings(touched, probe, 'node');
  const problems = explainRefusal({ report, batch, setup, engine, touched, environment });
  const state = problems.length === 0 ? engine?.availability(probe) : undefined;
  const clockMs = 1000 * Number.parseFloat(findValue(report, 'clock') ?? '') || Infinity;
  const placed: RunRecord = {
    ...record,
    ...(engine && { engine: engine.name, route: routeDigest(address.settings, engine.name) }),
    ...(state && 'version' in state && { engineVersion: state.version }),
    environment,
    startedAt: new Date(
      Math.max(Date.parse(record.startedAt), Math.min(clockMs, Date.now())),
    ).toISOString(),
    plannedPoints: countResults(job),
    approximations: launch?.approximations ?? [],
    warnings: warnings.map(({ message }) => message),
    warningCodes: warnings.map(({ code }) => code),
    problems,
  };
  const newPaths = touched.flatMap(({ use, facts }) =>
    use.role === 'scratch' || batch.existing.includes(use.path) ? [] : facts.realPath,
  );
  return {
    ...active,
    setup,
    record: placed,
    batch: { ...batch, isPlaced: true, newPaths: [...new Set([...batch.newPaths, ...newPaths])] },
  };
}

/** A job that was killed, or whose node failed, has not removed its data. */
export function addLeftDataWarning(
  active: ActiveRun,
  { leftPaths }: RunExit,
): Pick<RunRecord, 'warnings' | 'warningCodes'> | undefined {
  const { run, setup, record, batch } = active;
  const made = (setup.guarded ?? []).flatMap(({ path }) =>
    batch?.newPaths.includes(path) ? path : [],
  );
  const folders = Object.values(setup.directories ?? {}).map((real, index) =>
    posix.join(real, `benchlens-${run.id}-${scratchLinkName(index)}`),
  );
  const paths = leftPaths ?? [...made, ...folders];
  if (paths.length === 0 || !hasEngine(active)) return undefined;
  const where = `${listed(paths)} on ${record.environment.job?.node}`;
  const message = leftPaths
    ? `The job did not remove ${where}, since something else has changed it or it cannot be deleted.`
    : `The job could not remove its data. Delete what is left of ${where}.`;
  return {
    warnings: [...record.warnings, message],
    warningCodes: [...(record.warningCodes ?? []), 'left-data'],
  };
}

/** An engine knows each scratch folder only by its link in the run's folder. */
export function withRealScratch(problem: Problem, { folder, directories = {} }: Setup): Problem {
  const message = Object.values(directories).reduceRight(
    (text, real, index) => text.replaceAll(`${folder}/${scratchLinkName(index)}`, () => real),
    problem.message,
  );
  return { ...problem, message };
}

function findValue(report: Report, wanted: string): string | undefined {
  return report.find(({ key }) => key === wanted)?.value || undefined;
}

interface Findings {
  readonly report: Report;
  readonly batch: BatchRun;
  readonly setup: Setup;
  readonly engine: Engine | undefined;
  readonly touched: readonly TouchedPath[];
  readonly environment: Environment;
}

/** The job only says that something is not as expected. The rules of every other run say what. */
function explainRefusal(findings: Findings): Problem[] {
  const { report, batch, setup, touched, environment } = findings;
  const reasons = report.filter(({ key }) => key === 'refused').map(({ value }) => value);
  if (reasons.length === 0) return [];
  const node = environment.job?.node ?? setup.probe.host;
  const problems = [
    ...(reasons.includes('variable') ? explainVariables(report, setup) : []),
    ...(reasons.includes('engine') ? explainEngine(report, batch, setup) : []),
    ...(reasons.includes('space') ? findSpaceProblems(touched) : []),
    ...touched.flatMap((path, index) =>
      reasons.includes(`path ${index}`) ? explainPath(path, findings) : [],
    ),
  ];
  for (const [, folder] of reasons.map((reason) => /^scratch (.*)/.exec(reason) ?? [])) {
    const message = `A folder cannot be created in ${folder}. Choose another scratch directory.`;
    if (folder !== undefined) problems.push({ code: 'cannot-open', message });
  }
  if (reasons.includes('resumed')) {
    const changes = listed(listStorageChanges(batch.resumed ?? {}, environment));
    const message = `The run cannot be resumed, because the following has changed: ${changes}. Its points would come from two different systems. Start a new run instead.`;
    problems.push({ code: 'changed-since-run', message });
  }
  if (problems.length === 0) {
    const message = `The job could not prepare the run (${listed(reasons)}). See out/slurm.out in the result's folder.`;
    problems.push({ code: 'job-failed', message });
  }
  return problems.map((problem) => ({ ...problem, message: `On ${node}: ${problem.message}` }));
}

function explainVariables(report: Report, { job }: Setup): Problem[] {
  const uses = listPathUses(job);
  const states = report.filter(({ key }) => key === 'variable');
  const values = new Map(listVariables(uses).map((name, index) => [name, states[index]?.value]));
  return findUnsetVariables(uses, values, "the job's environment");
}

function explainEngine(report: Report, { wanted }: BatchRun, { job, probe }: Setup): Problem[] {
  const unfit = findValue(report, 'unsupported');
  if (unfit !== undefined) return [{ code: 'unsupported', message: unfit }];
  const remedy =
    'If the program is an environment module, add its "module load" line to "setup" in benchlens.json.';
  try {
    chooseEngine(wanted, job, probe);
    return [
      {
        code: 'missing-engine',
        message: `${describeEngines(wanted, job, probe)} cannot run this profile. Choose another engine, or install a newer version.`,
      },
    ];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return errorProblems(error).map((problem) => {
      const message = problem.message.replace(/(?<=\b[Tt]he )target\b/g, 'node');
      const lacksProgram = problem.code === 'missing-engine' || problem.code === 'needs-molpro';
      return { ...problem, message: lacksProgram ? `${message} ${remedy}` : message };
    });
  }
}

function describeEngines(wanted: string, { plan }: Setup['job'], probe: Probe): string {
  const installed = installedEngines(wanted, plan.language, probe);
  return `The installed ${listed(installed.map(({ engine, version }) => `${engine.name} ${version}`))}`;
}

function explainPath(path: TouchedPath, { batch, setup, engine }: Findings): Problem[] {
  const { use, facts } = path;
  const name = facts.realPath || use.path;
  const refuse = (code: string, message: string): Problem[] => [{ code, message, span: use.span }];
  const decision = decideAccess(use, facts, createsAnchors(setup.job.plan));
  const own =
    decision.verdict === 'refused'
      ? [decision.problem]
      : (engine?.findPathProblems?.([path]) ?? []);
  if (batch.existing.includes(use.path)) {
    if (own.length > 0 && facts.kind !== 'missing') return own;
    const message = `${name} is not what the login node showed when the job was submitted, so it was not touched. It has changed since, or the login node and the compute node do not share that storage. Check the path, and run the profile again.`;
    return refuse('replaced', message);
  }
  if (own.length > 0) return own;
  if (use.role === 'scratch') return [];
  const message = `${name} exists already, and was not touched. A batch job uses existing data only if the login node showed it when the job was submitted. Remove it, or choose another path.`;
  return refuse('no-consent', message);
}
