// Finds the result of each card of a Molpro input. All of a card's figures come from one record.
import { posix } from 'node:path';
import { fingerprint, ioTestOf, WHOLE_JOB } from '#common/plan';
import type { Card, Plan, Run } from '#common/plan';
import { changesBetween } from '#languages/changes';
import type { Viewpoint } from './index';
import type { Point, RunRecord, TimedStep } from '#common/record';
import { isSameSystem, routeChanges, storageChangesSince } from './route';
import { asSmokeTest } from './smoke';

export interface CardResult {
  readonly record: RunRecord;
  readonly points: readonly Point[];
  /** What has changed since. Empty for a result that is current. */
  readonly changes: readonly string[];
}

/** Names that Molpro's timing gives to the same step. */
const ALIASES = [/^[ru]?hf/, /^[ru]?(ks|dft)/, /^(multi|mcscf|casscf)/, /^(mr)?ci$/, /^freq/];

/** The best result of an `iotest` card, or with `WHOLE_JOB` the timing of the whole input. */
export function cardResult(
  plan: Plan,
  card: string,
  records: readonly RunRecord[],
  { profile, target }: Viewpoint,
): CardResult | undefined {
  const candidates = records
    .filter(({ language, imported }) => language === 'molpro' && !imported)
    .filter((record) => posix.dirname(record.profile) === posix.dirname(profile))
    .flatMap((record) => resultIn(record, plan, card, record.profile === profile) ?? [])
    .map((result) => ({
      ...result,
      changes: [
        ...result.changes,
        ...routeChanges(result.record, target),
        ...result.points
          .slice(0, 1)
          .flatMap((point) => storageChangesSince(result.record, point, target)),
      ],
    }));
  const isFull = ({ record }: CardResult): boolean =>
    record.status === 'completed' && !record.request.smoke;
  const isCurrent = ({ changes }: CardResult): boolean => changes.length === 0;
  const full = candidates.filter((result) => isFull(result) && isCurrent(result));
  // Failing that, the latest that is full or current: an old smoke test does not come back.
  return (
    full.find(({ record }) => record.target === target?.name) ??
    full[0] ??
    candidates.find((result) => isFull(result) || isCurrent(result)) ??
    candidates[0]
  );
}

function resultIn(
  record: RunRecord,
  plan: Plan,
  card: string,
  isOwn: boolean,
): CardResult | undefined {
  const isJob = card === WHOLE_JOB;
  const runs = plan.runs.filter(({ definition }) => isJob || definition === card);
  const judged = record.points
    .filter(
      ({ name, metrics }) => (name === WHOLE_JOB) === isJob && Object.keys(metrics).length > 0,
    )
    .map((point) => ({ point, changes: changesSince(point, record, runs, plan) }));
  const current = judged.filter(({ changes }) => changes.length === 0);
  const ofCard = (entries: typeof judged): typeof judged =>
    entries.filter(({ point }) => point.rd === card);
  // Molpro's points hold none of a card's settings, so only its name ties them to it.
  const preferences = [
    ofCard(current),
    record.engine === 'molpro' ? [] : current,
    isOwn ? ofCard(judged) : [],
  ];
  const chosen = preferences.find((entries) => entries.length > 0);
  if (!chosen) return undefined;
  // Of repeats, the last.
  const points = [...new Map(chosen.map(({ point }) => [point.name, point])).values()];
  return { record, points, changes: [...new Set(chosen.flatMap(({ changes }) => changes))] };
}

/** The same test as one job, where it was last measured by the same engine on the same target. */
export function singleJobPoint(
  point: Point,
  record: RunRecord,
  records: readonly RunRecord[],
): Point | undefined {
  const { rd } = point.parameters;
  if (!(Number(rd.jobs) > 1)) return undefined;
  const alone = (settings: typeof rd): string =>
    fingerprint({ rd: { ...settings, jobs: 1, input: '' }, wds: [], sds: [] });
  const wanted = alone(rd);
  return records
    .filter((other) => isSameSystem(other, record, point))
    .filter((other) => posix.dirname(other.profile) === posix.dirname(record.profile))
    .flatMap(({ points }) => points.toReversed())
    .find(
      ({ complete, parameters }) =>
        complete && parameters.rd.jobs === 1 && alone(parameters.rd) === wanted,
    );
}

/** Steps go to the cards of their name, in order. In a loop they come round again, and add up. */
export function stepsByCard(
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

function changesSince(point: Point, record: RunRecord, runs: readonly Run[], plan: Plan): string[] {
  const then = point.parameters;
  const run = runs.find(({ parameters }) => ioTestOf(parameters)?.test === point.name) ?? runs[0];
  if (!run) return ['the card is gone'];
  if (record.engine !== 'molpro') {
    return changesBetween(
      then,
      record.request.smoke ? asSmokeTest(run.parameters) : run.parameters,
    );
  }
  // Molpro chooses the sizes itself.
  const { scratch, jobs } = run.parameters.rd;
  const cards = then.rd.input === plan.molpro?.digest ? [] : ["the input's cards"];
  return [...cards, ...changesBetween(then, { ...then, rd: { ...then.rd, scratch, jobs } })];
}
