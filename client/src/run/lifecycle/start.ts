import { listed } from '#common/words';
import { storageChanges } from '#results/match/identity';
import type { RunRecord } from '#common/record';
import { checksFor, type Checks, type Cleared } from '../preflight/checks';
import type { Answer, Question } from '../preflight/questions';
import { activeRuns, attachableRuns, watchersOf, type ActiveRun } from './active';
import { preferredEngine } from '../engines';
import { settle } from './follow';
import { HostBusy, isOn, settleUnheard } from '../hosts/parts';
import type { Survey } from '../hosts/survey';
import { refusal } from '../job';
import { environmentOf, launch, type Order } from './launch';
import { targetAt } from '../targets';
import { TargetError, titleOf, type Probe, type Target } from '../targets/target';

export type { Order };

/** How the shell around the run core talks to its user. */
export interface User {
  readonly signal: AbortSignal;
  /** `later` are the questions that will follow, if the answer is yes. */
  ask(question: Question, later: readonly Question[]): Promise<Answer>;
  warn(message: string): void;
  /** Another run has its turn on the target or the host of this title. */
  queued(machine: string): void;
  /** Comes at each look at a profile's hosts, before anything is refused or asked. */
  showHosts(survey: Survey): Promise<void> | void;
}

/** Pre-flight, consent, a turn on the target, and the start. It throws rather than risk anything. */
export async function startRun(order: Order, user: User): Promise<ActiveRun> {
  const { job, target, probe, store, resumes, engine: asked = 'auto' } = order;
  const engine =
    asked === 'auto' ? preferredEngine(target.address.settings, job.plan.language) : asked;
  const checks = checksFor({ job, target, probe, engine }, async (survey) =>
    user.showHosts(survey),
  );
  const earlier = resumes === undefined ? undefined : store.get(resumes);

  for (;;) {
    const release = await waitForTurn(target, checks, user);
    let cleared: Cleared | HostBusy;
    try {
      // An earlier run's end tells what its scratch data is now, even if its client is gone.
      await Promise.allSettled(runsOn(probe).map(settle));
      await settleUnheard(probe);
      cleared = await checks.look();
      user.signal.throwIfAborted();
      if (earlier) requireSameStorage(earlier, cleared);
      if (cleared.open.length === 0) return await launch(order, cleared, (text) => user.warn(text));
    } catch (error) {
      if (error instanceof TargetError && error.code === 'busy') continue;
      if (!(error instanceof HostBusy)) throw error;
      cleared = error;
    } finally {
      release();
    }
    // Nobody waits on a question or on a host, and after either the paths are looked at again.
    await (cleared instanceof HostBusy ? waitForHost(cleared, user) : askAll(cleared, user));
  }
}

/** A run that has to queue asks its questions at once, so that its user need not stay. */
async function waitForTurn(target: Target, checks: Checks, user: User): Promise<() => void> {
  const leaving = new AbortController();
  const signal = AbortSignal.any([user.signal, leaving.signal]);
  let asking: Promise<void> | undefined;
  const release = await target
    .takeTurn(signal, () => {
      user.queued(target.address.name);
      const going = activeRuns.all().flatMap(watchersOf);
      const ahead = {
        watched: going.flatMap(({ watched }) => watched.map(({ path }) => path)),
        written: going.flatMap(({ written }) => written),
      };
      asking = checks.look(ahead).then((cleared) => askAll(cleared, user));
      asking.catch((error: unknown) => leaving.abort(error));
    })
    .catch((error: unknown) => {
      throw leaving.signal.aborted ? leaving.signal.reason : error;
    });
  await asking?.catch((error: unknown) => {
    release();
    throw error;
  });
  return release;
}

/** No turn is held meanwhile, so two targets that are each other's hosts cannot block each other. */
async function waitForHost({ address }: HostBusy, user: User): Promise<void> {
  const release = await targetAt(address).takeTurn(user.signal, () =>
    user.queued(titleOf(address)),
  );
  release();
}

async function askAll({ open }: Cleared, user: User): Promise<void> {
  for (const [index, { question, settle: grant }] of open.entries()) {
    const later = open.slice(index + 1).map((entry) => entry.question);
    const answer = await user.ask(question, later);
    if (answer === 'no')
      throw refusal(
        'no-consent',
        `Nothing was run, since the answer was no: ${question.title}`,
        question.span,
      );
    grant(answer);
  }
}

/** The rest of a run must be measured on the machines and the storage that its beginning was. */
function requireSameStorage({ id, environment }: RunRecord, cleared: Cleared): void {
  const changes = storageChanges(environment, environmentOf(cleared));
  if (changes.length === 0) return;
  const message = `The run ${id} cannot be resumed, since this has changed: ${listed(changes)}. Its points would come from two different systems. Start a new run instead.`;
  throw refusal('changed-since-run', message);
}

function runsOn(probe: Probe): ActiveRun[] {
  return attachableRuns().filter(({ setup, parts = [] }) =>
    [setup.probe, ...parts].some((machine) => isOn(machine, probe)),
  );
}
