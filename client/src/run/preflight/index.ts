// The pre-flight of a whole run: on the target alone, or on every host that the profile names.
import { dirname } from 'node:path';
import type { Problem } from '#common/record';
import { chooseEngine, type EngineChoice, type OtherHost } from '../engines';
import {
  isReachable,
  HostInspector,
  type InspectedHost,
  type HostInspections,
} from '../hosts/inspection';
import { Refusal, findSpan, type Job } from '../job';
import type { Probe, Target } from '../targets/target';
import {
  listCommands,
  PathChecker,
  refuseMounts,
  type RunningPaths,
  type PathCheckResult,
  type PathInspection,
} from './paths';
import { withHostLabels, commandsQuestion } from './questions';
import { findSharingHosts, withUsesElsewhere } from '../hosts/sharedDisks';

export interface PreflightInput {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name, or `auto`. */
  readonly engine: string;
}

/** The clearance is that of the target, with the open questions of all machines. */
export interface PreflightResult extends PathCheckResult {
  readonly choice: EngineChoice;
  /** As the engine does it. */
  readonly job: Job;
  readonly probe: Probe;
  readonly base: string;
  /** The machines that hds stand for. */
  readonly hosts: readonly CheckedHost[];
}

export type CheckedHost = InspectedHost & PathCheckResult;

export interface Preflight {
  /** Asks afresh. Throws a `Refusal` for what no consent can allow. */
  check(ahead?: RunningPaths): Promise<PreflightResult>;
}

/** `show` gets what the hosts are before anything is refused or asked. */
export function createPreflight(
  subject: PreflightInput,
  show: (inspections: HostInspections) => Promise<void>,
): Preflight {
  const { job: asked, target, probe, engine } = subject;
  if (asked.runs[0]?.parameters.hds) return new MultiHostPreflight(subject, show);
  const choice = chooseEngine(engine, asked, probe);
  const job = choice.engine.effectiveJob?.(asked) ?? asked;
  const base = probe.workDir ?? dirname(job.plan.file);
  const preflight = new PathChecker(job, target, base);
  return {
    check: async (ahead) => {
      const sight = await preflight.inspect();
      refusePathProblems(choice, sight);
      return { ...preflight.evaluate(sight, ahead), choice, job, probe, base, hosts: [] };
    },
  };
}

class MultiHostPreflight implements Preflight {
  readonly #subject: PreflightInput;
  readonly #show: (inspections: HostInspections) => Promise<void>;
  readonly #surveyor: HostInspector;
  /** Commands are consented to for one engine, so `auto` chooses once. */
  #engine: string;
  #mayExecute = false;

  constructor(subject: PreflightInput, show: (inspections: HostInspections) => Promise<void>) {
    refuseMounts(subject.job);
    this.#subject = subject;
    this.#show = show;
    this.#engine = subject.engine;
    this.#surveyor = new HostInspector(subject.job, subject.target, subject.probe);
  }

  async check(ahead?: RunningPaths): Promise<PreflightResult> {
    const { job: asked } = this.#subject;
    const inspections = await this.#surveyor.inspectAll(this.#mayExecute);
    if (this.#surveyor.placement.hasOtherHosts) await this.#show(inspections);
    refuseUnreachable(inspections, asked);
    const [target] = inspections;
    const all = inspections.filter(isReachable);

    const others = all.slice(1).map((host) => this.#asOtherHost(host, target.probe));
    const choice = chooseEngine(this.#engine, asked, target.probe, others);
    this.#engine = choice.engine.name;
    const job = choice.engine.effectiveJob?.(asked) ?? asked;

    const cleared = evaluateHosts(all, choice, ahead);
    const [own = { ...target, watched: [], written: [] }] = cleared;
    const open = [...this.#askOnCommands(job), ...cleared.flatMap((host) => host.pending)];
    const hosts = cleared.filter(({ login }) => login.hds.length > 0);
    const { machine, touched, watched, written, probe, base } = own;
    return { machine, touched, watched, written, probe, base, pending: open, choice, job, hosts };
  }

  /** A Vdbench that may not be started yet is taken to fit, until the look after the consent. */
  #asOtherHost({ login, probe }: InspectedHost, { programs }: Probe): OtherHost {
    const hd = login.hds[0]?.name ?? '';
    const isHeldBack =
      login.untrustedLauncher !== undefined && !this.#mayExecute && probe.programs.vdbench;
    if (!isHeldBack) return { hd, probe };
    return { hd, probe: { ...probe, programs: { ...probe.programs, vdbench: programs.vdbench } } };
  }

  #askOnCommands(job: Job): PathCheckResult['pending'] {
    const commands = listCommands(job);
    if (commands.length === 0 || this.#mayExecute) return [];
    const { name } = this.#subject.target.address;
    const where = this.#surveyor.placement.hasOtherHosts ? `${name} and the other hosts` : name;
    const question = commandsQuestion(commands, where);
    return [{ question, settle: () => (this.#mayExecute = true) }];
  }
}

function refusePathProblems({ engine }: EngineChoice, { touched }: PathInspection): void {
  const problems = engine.findPathProblems?.(touched) ?? [];
  if (problems.length > 0) throw new Refusal(problems);
}

function refuseUnreachable(inspections: HostInspections, { plan }: Job): void {
  const problems = inspections.flatMap((entry): Problem[] => {
    if (isReachable(entry)) return [];
    const { login, name, error } = entry;
    const span = findSpan(plan, 'hd', login.hds[0]?.name ?? '', 'system');
    return [{ code: error.code, message: `hd=${name}: ${error.message}`, span }];
  });
  if (problems.length > 0) throw new Refusal(problems);
}

/** One host's refusal does not hide another's. */
function evaluateHosts(
  all: readonly InspectedHost[],
  choice: EngineChoice,
  ahead: RunningPaths | undefined,
): CheckedHost[] {
  const problems: Problem[] = [];
  const cleared = all.flatMap((host): CheckedHost[] => {
    const others = all.filter((other) => other !== host);
    try {
      refusePathProblems(choice, host);
      const clearance = host.preflight.evaluate(withUsesElsewhere(host, others), ahead);
      const open = clearance.pending.map(({ question, settle }) => {
        const asked = host.touched.find(({ use }) => use.path === question.paths[0]);
        const sharers = asked ? findSharingHosts(asked.facts, others) : [];
        return { question: withHostLabels(question, host.login, sharers), settle };
      });
      return [{ ...host, ...clearance, pending: open }];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const where = others.length > 0 ? `On ${host.name}: ` : '';
      problems.push(...error.problems.map((one) => ({ ...one, message: where + one.message })));
      return [];
    }
  });
  if (problems.length > 0) throw new Refusal(problems);
  return cleared;
}
