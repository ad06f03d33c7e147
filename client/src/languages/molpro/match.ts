// Which card of a Molpro input each measured point and each timed step belongs to.
import { uniqueBy } from '#common/lists';
import { fingerprint, ioTestOf, WHOLE_JOB } from '#common/plan';
import type { Card, Parameters, Plan, Run } from '#common/plan';
import type { Point, RunRecord, TimedStep } from '#common/record';
import type { CustomResults, PointGroup } from '../adapter';
import { listChangedSettings } from '../settings';

const SMOKE_TEST = { transfers: 16, seeks: 100 };

/** Names that Molpro's timing gives to the same step. */
const ALIASES = [/^[ru]?hf/, /^[ru]?(ks|dft)/, /^(multi|mcscf|casscf)/, /^(mr)?ci$/, /^freq/];

export const selectPoints: CustomResults['selectPoints'] = (record, { plan, name, isOwnFile }) => {
  const isJob = name === WHOLE_JOB;
  const runs = plan.runs.filter(({ definition }) => isJob || definition === name);
  const all = record.points
    .filter(
      (point) => (point.name === WHOLE_JOB) === isJob && Object.keys(point.metrics).length > 0,
    )
    .map((point) => ({ point, changes: listChanges(point, record, runs, plan) }));
  const current = all.filter(({ changes }) => changes.length === 0);
  const ofCard = (entries: typeof all): typeof all =>
    entries.filter(({ point }) => point.rd === name);
  // Molpro's points hold none of a card's settings, so only its name ties them to it.
  const preferences = [
    ofCard(current),
    record.engine === 'molpro' ? [] : current,
    isOwnFile ? ofCard(all) : [],
  ];
  const chosen = preferences.find((entries) => entries.length > 0);
  if (!chosen) return undefined;
  // Of repeats, the last.
  const points = uniqueBy(chosen, ({ point }) => point.name).map(({ point }) => point);
  return { points, changes: [...new Set(chosen.flatMap(({ changes }) => changes))] };
};

export function smokeTest(parameters: Parameters): Parameters {
  const test = ioTestOf(parameters);
  if (!test) return parameters;
  const length = Math.min(test.length, SMOKE_TEST.transfers * test.transfer);
  const seeks = Math.min(test.seeks, SMOKE_TEST.seeks);
  return { ...parameters, rd: { ...parameters.rd, length, seeks } };
}

/** The latest result of the same test as a single job. */
export function findSingleJob(point: Point, { listPeers }: PointGroup): Point | undefined {
  const { rd } = point.parameters;
  if (!(Number(rd.jobs) > 1)) return undefined;
  const alone = (settings: typeof rd): string =>
    fingerprint({ rd: { ...settings, jobs: 1, input: '' }, wds: [], sds: [] });
  const wanted = alone(rd);
  return listPeers(point).find(
    ({ complete, parameters }) =>
      complete && parameters.rd.jobs === 1 && alone(parameters.rd) === wanted,
  );
}

/** Steps go to the cards of their name, in order. In a loop they come round again, and add up. */
export function matchSteps(
  cards: readonly Card[],
  steps: readonly TimedStep[],
): Map<Card, TimedStep[]> {
  const commands = cards.filter(({ role }) => role === 'step');
  const byCard = new Map<Card, TimedStep[]>();
  let next = 0;
  for (const step of steps) {
    const inTurn = [...commands.slice(next), ...commands.slice(0, next)];
    const card = inTurn.find(({ word }) => isSameStep(word, step.name));
    if (!card) continue;
    byCard.set(card, [...(byCard.get(card) ?? []), step]);
    next = commands.indexOf(card) + 1;
  }
  return byCard;
}

function isSameStep(word: string, step: string): boolean {
  const [written = '', timed = ''] = [word, step].map((name) =>
    name
      .toLowerCase()
      .replace(/^l?df-/, '')
      .replace(/^[ru](?=ccsd|mp2)/, ''),
  );
  const isAlias = ALIASES.some((alias) => alias.test(written) && alias.test(timed));
  return isAlias || written.startsWith(timed) || (written.length > 3 && timed.startsWith(written));
}

function listChanges(point: Point, record: RunRecord, runs: readonly Run[], plan: Plan): string[] {
  const then = point.parameters;
  const run = runs.find(({ parameters }) => ioTestOf(parameters)?.test === point.name) ?? runs[0];
  if (!run) return ['the card was removed'];
  if (record.engine !== 'molpro') {
    const now = record.request.smoke ? smokeTest(run.parameters) : run.parameters;
    return listChangedSettings(then, now);
  }
  // Molpro chooses the sizes itself.
  const { scratch, jobs } = run.parameters.rd;
  const cards = then.rd.input === plan.molpro?.digest ? [] : ["the input's cards"];
  return [...cards, ...listChangedSettings(then, { ...then, rd: { ...then.rd, scratch, jobs } })];
}
