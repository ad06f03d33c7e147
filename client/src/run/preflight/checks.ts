// The pre-flight of a whole run: on the target alone, or on every host that the profile names.
import { dirname } from 'node:path';
import type { Problem } from '#common/record';
import { chooseEngine, type Choice, type OtherHost } from '../engines';
import { isSeen, Surveyor, type Seen, type Survey } from '../hosts/survey';
import { Refusal, spanOf, type Job } from '../job';
import type { Probe, Target } from '../targets/target';
import {
  commandsOf,
  Preflight,
  refuseMounts,
  type Ahead,
  type Clearance,
  type Sight,
} from './index';
import { onHost, questionOnCommands } from './questions';
import { sharersOf, withUsesElsewhere } from './sharing';

export interface Subject {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name, or `auto`. */
  readonly engine: string;
}

/** The clearance is that of the target, with the open questions of all machines. */
export interface Cleared extends Clearance {
  readonly choice: Choice;
  /** As the engine does it. */
  readonly job: Job;
  readonly probe: Probe;
  readonly base: string;
  /** The machines that hds stand for. */
  readonly hosts: readonly ClearedHost[];
}

export type ClearedHost = Seen & Clearance;

export interface Checks {
  /** Asks afresh. Throws a `Refusal` for what no consent can allow. */
  look(ahead?: Ahead): Promise<Cleared>;
}

/** `show` gets what the hosts are before anything is refused or asked. */
export function checksFor(subject: Subject, show: (survey: Survey) => Promise<void>): Checks {
  const { job: asked, target, probe, engine } = subject;
  if (asked.runs[0]?.parameters.hds) return new HostChecks(subject, show);
  const choice = chooseEngine(engine, asked, probe);
  const job = choice.engine.effectiveJob?.(asked) ?? asked;
  const base = probe.workDir ?? dirname(job.plan.file);
  const preflight = new Preflight(job, target, base);
  return {
    look: async (ahead) => {
      const sight = await preflight.see();
      refuseHazards(choice, sight);
      return { ...preflight.judge(sight, ahead), choice, job, probe, base, hosts: [] };
    },
  };
}

class HostChecks implements Checks {
  readonly #subject: Subject;
  readonly #show: (survey: Survey) => Promise<void>;
  readonly #surveyor: Surveyor;
  /** Commands are consented to for one engine, so `auto` chooses once. */
  #engine: string;
  #mayExecute = false;

  constructor(subject: Subject, show: (survey: Survey) => Promise<void>) {
    refuseMounts(subject.job);
    this.#subject = subject;
    this.#show = show;
    this.#engine = subject.engine;
    this.#surveyor = new Surveyor(subject.job, subject.target, subject.probe);
  }

  async look(ahead?: Ahead): Promise<Cleared> {
    const { job: asked } = this.#subject;
    const survey = await this.#surveyor.survey(this.#mayExecute);
    if (this.#surveyor.placement.hasOtherHosts) await this.#show(survey);
    refuseUnseen(survey, asked);
    const [target] = survey;
    const all = survey.filter(isSeen);

    const others = all.slice(1).map((host) => this.#asOtherHost(host, target.probe));
    const choice = chooseEngine(this.#engine, asked, target.probe, others);
    this.#engine = choice.engine.name;
    const job = choice.engine.effectiveJob?.(asked) ?? asked;

    const cleared = judged(all, choice, ahead);
    const [own = { ...target, watched: [], written: [] }] = cleared;
    const open = [...this.#askOnCommands(job), ...cleared.flatMap((host) => host.open)];
    const hosts = cleared.filter(({ site }) => site.hds.length > 0);
    const { machine, touched, watched, written, probe, base } = own;
    return { machine, touched, watched, written, probe, base, open, choice, job, hosts };
  }

  /** A Vdbench that may not be started yet is taken to fit, until the look after the consent. */
  #asOtherHost({ site, probe }: Seen, { programs }: Probe): OtherHost {
    const hd = site.hds[0]?.name ?? '';
    const isHeldBack = site.unvetted !== undefined && !this.#mayExecute && probe.programs.vdbench;
    if (!isHeldBack) return { hd, probe };
    return { hd, probe: { ...probe, programs: { ...probe.programs, vdbench: programs.vdbench } } };
  }

  #askOnCommands(job: Job): Clearance['open'] {
    const commands = commandsOf(job);
    if (commands.length === 0 || this.#mayExecute) return [];
    const { name } = this.#subject.target.address;
    const where = this.#surveyor.placement.hasOtherHosts ? `${name} and the other hosts` : name;
    const question = questionOnCommands(commands, where);
    return [{ question, settle: () => (this.#mayExecute = true) }];
  }
}

function refuseHazards({ engine }: Choice, { touched }: Sight): void {
  const problems = engine.findPathProblems?.(touched) ?? [];
  if (problems.length > 0) throw new Refusal(problems);
}

function refuseUnseen(survey: Survey, { plan }: Job): void {
  const problems = survey.flatMap((entry): Problem[] => {
    if (isSeen(entry)) return [];
    const { site, name, error } = entry;
    const span = spanOf(plan, 'hd', site.hds[0]?.name ?? '', 'system');
    return [{ code: error.code, message: `hd=${name}: ${error.message}`, span }];
  });
  if (problems.length > 0) throw new Refusal(problems);
}

/** One host's refusal does not hide another's. */
function judged(all: readonly Seen[], choice: Choice, ahead: Ahead | undefined): ClearedHost[] {
  const problems: Problem[] = [];
  const cleared = all.flatMap((host): ClearedHost[] => {
    const others = all.filter((other) => other !== host);
    try {
      refuseHazards(choice, host);
      const clearance = host.preflight.judge(withUsesElsewhere(host, others), ahead);
      const open = clearance.open.map(({ question, settle }) => {
        const asked = host.touched.find(({ use }) => use.path === question.paths[0]);
        const sharers = asked ? sharersOf(asked.facts, others) : [];
        return { question: onHost(question, host.site, sharers), settle };
      });
      return [{ ...host, ...clearance, open }];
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
