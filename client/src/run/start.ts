import { rmSync } from 'node:fs';
import { dirname, posix, win32 } from 'node:path';
import { reasonOf } from '../../../server/src/common/errors';
import { SCHEMA, type RunRecord } from '../results/record';
import { routeOf } from '../results/route';
import { Store } from '../results/store';
import { activeRuns, attachableRuns, type ActiveRun } from './active';
import { directoriesOf, lunsOf, Preflight, warningsOn, type Clearance } from './consent/preflight';
import type { Answer, Question } from './consent/questions';
import { chooseEngine, preferredEngine, type Choice } from './engines';
import { settle } from './follow';
import { refusal, type Job } from './job';
import { TargetError, type Probe, type Target } from './targets/target';

export interface Order {
  readonly job: Job;
  readonly target: Target;
  readonly probe: Probe;
  /** An engine's name. Without one, the target's own setting applies, or else `auto`. */
  readonly engine?: string | undefined;
  readonly store: Store;
  readonly label?: string | undefined;
  readonly resumes?: string | undefined;
}

/** How the shell around the run core talks to its user. */
export interface User {
  readonly signal: AbortSignal;
  ask(question: Question): Promise<Answer>;
  warn(message: string): void;
  queued(): void;
}

const STARTING_MS = 60_000;

/** Pre-flight, consent, a turn on the target, and the start. It throws rather than risk anything. */
export async function startRun(asked: Order, user: User): Promise<ActiveRun> {
  const { target, probe, engine = 'auto' } = asked;
  const preferred = preferredEngine(target.address.settings, asked.job.plan.language);
  const choice = chooseEngine(engine === 'auto' ? preferred : engine, asked.job, probe);
  const job = choice.engine.narrowed?.(asked.job) ?? asked.job;
  const order = { ...asked, job };
  const base = probe.workDir ?? dirname(job.plan.file);
  const preflight = new Preflight(job, target, base);

  for (;;) {
    const release = await waitForTurn(target, preflight, user);
    let clearance: Clearance;
    try {
      // An earlier run's end tells what its scratch data is now, even if its client is gone.
      await Promise.allSettled(runsOn(probe).map(settle));
      clearance = await preflight.look();
      user.signal.throwIfAborted();
      if (clearance.open.length === 0)
        return await launch(order, { choice, base, clearance }, user);
    } catch (error) {
      if (error instanceof TargetError && error.code === 'busy') continue;
      throw error;
    } finally {
      release();
    }
    // Nobody waits on a question, and after it the paths are looked at again.
    await askAll(clearance, user);
  }
}

/** A run that has to queue asks its questions at once, so that its user need not stay. */
async function waitForTurn(target: Target, preflight: Preflight, user: User): Promise<() => void> {
  const leaving = new AbortController();
  const signal = AbortSignal.any([user.signal, leaving.signal]);
  let asking: Promise<void> | undefined;
  const release = await target
    .takeTurn(signal, () => {
      user.queued();
      const going = activeRuns.all();
      const ahead = {
        watched: going.flatMap(({ watched }) => watched.map(({ path }) => path)),
        written: going.flatMap(({ written }) => written),
      };
      asking = preflight.look(ahead).then((clearance) => askAll(clearance, user));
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

async function askAll({ open }: Clearance, user: User): Promise<void> {
  for (const { question, settle: grant } of open) {
    const answer = await user.ask(question);
    if (answer === 'no')
      throw refusal(
        'no-consent',
        `Nothing was run, since the answer was no: ${question.title}`,
        question.span,
      );
    grant(answer);
  }
}

function runsOn({ host, runsFolder }: Probe): ActiveRun[] {
  return attachableRuns().filter(
    ({ setup: { probe } }) => probe.host === host && probe.runsFolder === runsFolder,
  );
}

async function launch(
  order: Order,
  { choice, base, clearance }: { choice: Choice; base: string; clearance: Clearance },
  user: User,
): Promise<ActiveRun> {
  const { job, target, probe, store } = order;
  const { machine, touched, watched, written } = clearance;
  const now = new Date();
  const id = Store.newId(now);
  const folder = (probe.platform === 'win32' ? win32 : posix).join(probe.runsFolder, id);
  const paths = { luns: lunsOf(touched), directories: directoriesOf(touched) };
  const { molproArgs } = target.address.settings;
  const setup = { job, probe, folder, base, ...paths, molproArgs };
  const { approximations, ...prepared } = choice.engine.prepare(setup);
  const warnings = warningsOn(touched, probe);
  for (const message of [...warnings, ...approximations]) user.warn(message);

  const record: RunRecord = {
    schema: SCHEMA,
    id,
    status: 'running',
    engine: choice.engine.name,
    engineVersion: choice.version,
    target: target.address.name,
    route: routeOf(target.address.settings, choice.engine.name),
    environment: environmentOf(probe, clearance),
    startedAt: now.toISOString(),
    resumes: order.resumes,
    language: job.plan.language,
    profile: store.nameOf(job.plan.file),
    variables: job.plan.variables,
    request: job.request,
    plannedPoints: job.runs.filter(({ kind }) => kind === 'measure').length,
    approximations,
    warnings,
    problems: [],
    points: [],
  };
  const run = { id, folder, base };
  const active = {
    run,
    address: target.address,
    machine,
    storeRoot: store.root,
    record,
    setup,
    watched,
    written,
    startingUntil: 0,
  };
  const withdraw = (): void => {
    activeRuns.delete(id);
    rmSync(store.folderOf(id), { recursive: true, force: true });
  };
  try {
    store.create(record, { sources: job.plan.sources, label: order.label });
    activeRuns.set(id, { ...active, startingUntil: Date.now() + STARTING_MS });
  } catch (error) {
    throw refusal(
      'cannot-store',
      `Nothing was run, since its result could not be kept in ${store.folderOf('')}: ${reasonOf(error)}.`,
    );
  }
  try {
    await target.start(
      run,
      prepared,
      watched.map(({ path }) => path),
    );
  } catch (error) {
    // After a lost connection the run may be going all the same, and following it will tell.
    const mayBeGoing = error instanceof TargetError && error.code === 'unreachable';
    if (!mayBeGoing) {
      withdraw();
      throw error;
    }
  }
  activeRuns.set(id, active);
  return active;
}

function environmentOf(
  { host, os, cpus, memory }: Probe,
  { touched }: Clearance,
): RunRecord['environment'] {
  const devices = touched
    .filter(({ use }) => use.role !== 'side')
    .map(({ use, facts: { realPath, kind, device, fileSystemType } }) => ({
      name: use.path,
      path: realPath,
      kind: kind === 'missing' ? 'new' : kind,
      ...(device
        ? { model: device.model, serial: device.serial, size: device.size }
        : { fileSystemType }),
    }));
  return { host, os, cpus, memory, devices };
}
