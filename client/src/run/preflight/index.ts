// The pre-flight of a whole run: on the target alone, or on every host that the profile names.
import { dirname } from 'node:path';
import type { Problem } from '#common/record';
import { listCandidates, type CandidateEngine } from '../batch/candidates';
import { forecastPaths, refuseUnfitForBatch } from '../batch/forecast';
import { chooseEngine, type EngineChoice } from '../engines';
import { findSharingHosts, HostInspector, withUsesElsewhere } from '../hosts/inspection';
import type { InspectedHost, ShowHosts } from '../hosts/inspection';
import { Refusal, refusal, refuseIfAny, type Job } from '../job';
import type { Probe, Target } from '../targets/target';
import { PathChecker, type PathCheckResult, type RunningPaths } from './paths';
import { commandsQuestion, withHostLabels, withRootNote } from './questions';

interface PreflightInput {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name, or `auto`. */
  readonly engine: string;
  /** The id of the procedure whose consents count. */
  readonly procedure?: string | undefined;
}

export type CheckedHost = InspectedHost & PathCheckResult;

/** The target's own result, but with the pending questions of all machines. */
export interface PreflightResult extends CheckedHost {
  readonly choice: EngineChoice;
  /** The engine's effective job. */
  readonly job: Job;
  /** The machines that hds stand for. */
  readonly hosts: readonly CheckedHost[];
  /** For a batch job: the engines among which it chooses. `choice` is then the one that does the most. */
  readonly candidates?: readonly CandidateEngine[] | undefined;
}

/**
 * Each call inspects the machines again, and keeps the consents given so far. It throws a `Refusal`
 * for what no consent can allow.
 */
export type Preflight = (running?: RunningPaths) => Promise<PreflightResult>;

/** Chooses the engine and inspects each machine, the target first. */
type Inspect = (mayExecute: boolean) => Promise<{
  readonly choice: EngineChoice;
  readonly job: Job;
  readonly machines: readonly [InspectedHost, ...InspectedHost[]];
  /** Where the profile's commands would run. */
  readonly where: string;
  readonly candidates?: readonly CandidateEngine[];
}>;

export function createPreflight(input: PreflightInput, showHosts: ShowHosts): Preflight {
  const hasHds = input.job.runs[0]?.parameters.hds !== undefined;
  const inspect = input.target.scheduler
    ? inspectForBatch(input)
    : hasHds
      ? inspectHosts(input, showHosts)
      : inspectTarget(input);
  let mayExecute = false;
  return async (running) => {
    const { choice, job, machines, where, candidates } = await inspect(mayExecute);
    const checked = evaluateHosts(machines, choice, running, input.procedure);
    const onPaths = checked.flatMap(({ pending }) => pending);
    const addresses = machines.map(({ login }) => login.address);
    const question = mayExecute ? undefined : commandsQuestion(job, where, addresses);
    const onCommands = question ? [{ question, grant: () => (mayExecute = true) }] : [];
    // A host's own Vdbench is probed only after the consent to commands, so that comes first.
    const pending = hasHds ? [...onCommands, ...onPaths] : [...onPaths, ...onCommands];
    const [target = { ...machines[0], watched: [], written: [] }] = checked;
    const hosts = checked.filter(({ login }) => login.hds.length > 0);
    return { ...target, pending, choice, job, hosts, candidates };
  };
}

function inspectTarget({ job: asked, target, probe, engine }: PreflightInput): Inspect {
  const choice = chooseEngine(engine, asked, probe);
  const job = choice.engine.effectiveJob?.(asked) ?? asked;
  refuseMounts(job);
  const { address } = target;
  const base = probe.workDir ?? dirname(job.plan.file);
  const checker = new PathChecker(job, target, base);
  const machine = { login: { address, hds: [] }, name: address.name, probe, base, checker };
  return async () => {
    const inspection = await checker.inspect();
    return { choice, job, machines: [{ ...machine, ...inspection }], where: address.name };
  };
}

/** The node is not known yet, so consent is asked for what any of its engines may do. */
function inspectForBatch({
  job: asked,
  target,
  probe,
  engine,
  procedure,
}: PreflightInput): Inspect {
  const { address } = target;
  refuseUnfitForBatch(asked, address.name, procedure !== undefined);
  refuseMounts(asked);
  const candidates = listCandidates(engine, asked, probe, address.settings);
  const lead = candidates.find(({ job }) => job.plan.commands.length > 0) ?? candidates[0];
  const { job } = lead;
  const choice = { engine: lead.engine, version: 'unknown' };
  const base = probe.workDir ?? '/';
  const checker = new PathChecker(job, target, base);
  const machine = { login: { address, hds: [] }, name: address.name, probe, base, checker };
  return async () => {
    const forecast = await forecastPaths(job, target, base);
    return {
      choice,
      job,
      machines: [{ ...machine, ...forecast }],
      where: address.name,
      candidates,
    };
  };
}

function inspectHosts({ job, target, probe, engine }: PreflightInput, show: ShowHosts): Inspect {
  refuseMounts(job);
  const inspector = new HostInspector(job, target, probe);
  const where =
    target.address.name + (inspector.placement.hasOtherHosts ? ' and the other hosts' : '');
  return async (mayExecute) => {
    const machines = await inspector.inspectAll(mayExecute, show);
    const [{ probe: own }, ...hosts] = machines;
    const others = hosts.map(({ login, probe: theirs }) => {
      // Until an untrusted launcher may be started, it is assumed to be the target's version.
      const isAssumed = login.untrustedLauncher && !mayExecute && theirs.programs.vdbench;
      const { vdbench } = (isAssumed ? own : theirs).programs;
      const programs = { ...theirs.programs, vdbench };
      return { hd: login.hds[0]?.name ?? '', probe: { ...theirs, programs } };
    });
    const choice = chooseEngine(engine, job, own, others);
    // Consent to commands is for one engine, so `auto` chooses only once.
    engine = choice.engine.name;
    return { choice, job: choice.engine.effectiveJob?.(job) ?? job, machines, where };
  };
}

/** Collects the refusals of all hosts, so that the first does not hide the others. */
function evaluateHosts(
  all: readonly InspectedHost[],
  { engine }: EngineChoice,
  running: RunningPaths | undefined,
  procedure: string | undefined,
): CheckedHost[] {
  const problems: Problem[] = [];
  const checked = all.flatMap((host): CheckedHost[] => {
    const others = all.filter((other) => other !== host);
    try {
      refuseIfAny(engine.findPathProblems?.(host.touched) ?? []);
      const result = host.checker.evaluate(withUsesElsewhere(host, others), running, procedure);
      const pending = result.pending.map(({ question, grant }) => {
        const asked = host.touched.find(({ use }) => use.path === question.paths[0]);
        const sharers = asked ? findSharingHosts(asked.facts, others) : [];
        const labelled = withHostLabels(question, host.login, sharers);
        return { question: withRootNote(labelled, host.login.address), grant };
      });
      return [{ ...host, ...result, pending }];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const where = others.length > 0 ? `On ${host.name}: ` : '';
      problems.push(...error.problems.map((one) => ({ ...one, message: where + one.message })));
      return [];
    }
  });
  refuseIfAny(problems);
  return checked;
}

function refuseMounts({ plan }: Job): void {
  const mounts = plan.commands.find(({ keyword }) => keyword === 'mount');
  if (!mounts) return;
  const message =
    'BenchLens cannot run a profile with mount=, because the paths would change after they were checked. Mount the file system yourself, and remove mount=.';
  throw refusal('unknown-path', message, mounts.span);
}
