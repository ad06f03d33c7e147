// Starts or resumes a comparison in turns. Each side gets one record, in which a round is a repeat.
import { randomInt } from 'node:crypto';
import type { Plan } from '#common/plan';
import { findSecrets } from '#common/plan/secrets';
import type { RunRecord, RunRequest, Turns, TurnSide } from '#common/record';
import { LEFT_OUT } from '#common/secrets';
import { adapterFor } from '#languages';
import { findJobTiming } from '#results/compare/turns';
import { findTurnSides, roundOf } from '#results/compare/rounds';
import { Store, type StoredRecord } from '#results/store';
import { normaliseLabel } from '#results/store/recordFiles';
import { createJob, Refusal, refusal, type Job } from '../job';
import { activeRuns, type ActiveRun } from '../lifecycle/active';
import { pointsSoFar, requireSameConditions } from '../lifecycle/resume';
import type { StartCallbacks } from '../lifecycle/start';
import { createTarget } from '../targets';
import type { Probe, TargetAddress } from '../targets/target';
import { listStages, type ProcedureStage } from './procedure';
import { findSetupSecrets, setupQuestion } from './setupCommands';
import { startProcedure, type RecordOptions } from './start';
import { defaultRounds, orderTurns } from './turnOrder';

/** With its secrets. */
export interface PlannedSide extends Omit<TurnSide, 'target'> {
  readonly plan: Plan;
  readonly address: TargetAddress;
}

export interface TurnsOptions {
  readonly sides: readonly PlannedSide[];
  /** Of one turn. */
  readonly request: RunRequest;
  readonly store: Store;
  readonly probe: (address: TargetAddress) => Promise<Probe>;
  readonly rounds?: number | undefined;
  readonly seed?: number | undefined;
  readonly engine?: string | undefined;
  /** What each side's label begins with. */
  readonly label?: string | undefined;
  /** A record of the comparison that this one resumes. */
  readonly earlier?: StoredRecord | undefined;
}

export async function startTurns(options: TurnsOptions, user: StartCallbacks): Promise<ActiveRun> {
  const { sides, store, earlier } = options;
  const { records: stored } = store.list();
  const secrets = findSetupSecrets(
    sides.map(({ plan }) => plan),
    sides.flatMap(({ setup }) => setup),
  );
  const shown = sides.map(({ name, variables, address, setup, plan }) => ({
    name,
    variables: findSecrets(plan).with(secrets.values).hideVariables(variables),
    target: address.name,
    setup: setup.map((command) => secrets.hideInCommand(command)),
  }));
  requireUsableSetups(sides);
  const rounds = options.rounds ?? defaultRounds(sides.length);
  const turns = earlier?.turns ?? {
    id: Store.newId(new Date()),
    sides: shown,
    rounds,
    seed: options.seed ?? randomInt(2 ** 31),
    job: sides.some(({ plan }) => adapterFor(plan).customResults)
      ? findJobTiming(stored)
      : undefined,
  };
  const request = earlier?.request ?? {
    ...options.request,
    repeat: rounds * (options.request.repeat ?? 1),
  };
  const resumed = earlier ? findTurnSides(earlier, stored) : [];
  const labels = chooseLabels(options, stored);

  const records: (RecordOptions & { readonly turns: Turns })[] = [];
  for (const [side, { plan, address }] of sides.entries()) {
    const [last] = resumed[side]?.records ?? [];
    if (last) requireSameConditions(last, plan, address);
    const job = createRemainingJob(plan, request, last && { record: last, store });
    if (!job) continue;
    records.push({
      job,
      store,
      target: createTarget(address),
      probe: await options.probe(address),
      engine: last?.engine ?? options.engine,
      label: last ? last.label : labels[side],
      resumes: last?.id,
      turns: { ...turns, side },
    });
  }
  if (records.length === 0)
    throw refusal('nothing-to-run', 'Every round has been measured already.');

  const question = setupQuestion(
    sides.map((side) => ({ ...side, target: side.address.name })),
    secrets,
  );
  const confirm = async (): Promise<void> => {
    if (question && (await user.ask(question, [])) === 'no')
      throw refusal(
        'no-consent',
        `You did not consent, so nothing was run. The question was: ${question.title}`,
      );
  };
  return startProcedure(records, listTurnStages(sides, records, turns), user, confirm);
}

/** Absent where the side has measured all its points. */
function createRemainingJob(
  plan: Plan,
  request: RunRequest,
  earlier: { readonly record: RunRecord; readonly store: Store } | undefined,
): Job | undefined {
  try {
    return createJob(plan, request, earlier && pointsSoFar(earlier.record, earlier.store));
  } catch (error) {
    if (error instanceof Refusal && error.problems[0]?.code === 'nothing-to-run') return undefined;
    throw error;
  }
}

function listTurnStages(
  sides: readonly PlannedSide[],
  records: readonly { readonly job: Job; readonly turns: Turns }[],
  { rounds, seed }: Pick<Turns, 'rounds' | 'seed'>,
): ProcedureStage[] {
  return orderTurns(sides.length, rounds, seed).flatMap((order, index) =>
    order.flatMap((side): ProcedureStage[] => {
      const record = records.findIndex(({ turns }) => turns.side === side);
      const { job } = records[record] ?? {};
      const isInRound = (run: Job['runs'][number]): boolean =>
        roundOf(run, job?.request ?? {}, rounds) === index + 1;
      const from = job?.runs.findIndex(isInRound) ?? -1;
      if (!job || from < 0) return [];
      const { name, setup: commands = [] } = sides[side] ?? {};
      const title = `round ${index + 1} of ${rounds}, side ${name}`;
      const own = listStages(job, record, from, job.runs.findLastIndex(isInRound) + 1);
      const setup: ProcedureStage[] =
        commands.length > 0 ? [{ record, kind: 'setup', commands, title: `${title}, set-up` }] : [];
      return [...setup, ...own.map((stage) => ({ ...stage, title }))];
    }),
  );
}

function requireUsableSetups(sides: readonly PlannedSide[]): void {
  const hidden = sides.find(({ setup }) => setup.some((command) => command.includes(LEFT_OUT)));
  if (hidden) {
    const message = `The set-up command of side ${hidden.name} is needed again, because secrets are not stored with a result. In a terminal, run benchlens resume with --side-setup ${hidden.name}:COMMAND.`;
    throw refusal('needs-secret', message);
  }
  // The other's command could come between a set-up and its turn.
  const targets = sides.flatMap(({ setup, address }) => (setup.length > 0 ? address.name : []));
  const other = activeRuns
    .all()
    .find(({ record: { turns } }) =>
      turns?.sides.some(({ setup, target }) => setup.length > 0 && targets.includes(target)),
    );
  if (!other) return;
  const message = `The comparison ${other.procedure?.id} also has set-up commands for this target, which could undo those of this comparison. Wait until it ends, or cancel it.`;
  throw refusal('busy', message);
}

/** Runs with one label are averaged, so the labels of an earlier comparison are not used again. */
function chooseLabels({ sides, label }: TurnsOptions, stored: readonly StoredRecord[]): string[] {
  const taken = new Set(stored.map((record) => record.label));
  for (let number = 1; ; number++) {
    const labels = sides.map(({ name }) =>
      normaliseLabel([label, name].filter(Boolean).join(' ') + (number > 1 ? `-${number}` : '')),
    );
    if (!labels.some((one) => taken.has(one))) return labels;
  }
}
