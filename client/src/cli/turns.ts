// The sides of `benchlens ab`, from its options or from a record, and its answer.
import type { Turns } from '#common/record';
import { listed, paragraphs } from '#common/words';
import { turnsText } from '#report/text/comparison';
import { findTurnSides } from '#results/compare/rounds';
import { compareTurns } from '#results/compare/turns';
import type { Store, StoredRecord } from '#results/store';
import { normaliseLabel } from '#results/store/recordFiles';
import { requireSecrets, reusableVariables } from '#run/lifecycle/resume';
import { orderTurns } from '#run/procedures/turnOrder';
import type { PlannedSide } from '#run/procedures/turns';
import { findTarget } from '#run/targets';
import { failure, print, printJson, usageError } from './command';
import type { ProfileOptions, ResultsOptions } from './command';
import { openProfile, planOrFail } from './profile';

/** The value of `--side`, `--side-target` or `--side-setup`. */
export interface SideOption {
  readonly flag: string;
  readonly text: string;
}

export interface SideOptions extends ProfileOptions {
  /** In the order of the command line. */
  readonly sides?: readonly SideOption[];
  readonly target?: string;
}

interface GivenSide {
  readonly name: string;
  readonly variables: Record<string, string>;
  readonly setup: string[];
  target?: string | undefined;
}

const FORMS: Readonly<Record<string, string>> = {
  '--side': 'NAME:VAR=VALUE',
  '--side-target': 'NAME:TARGET',
  '--side-setup': 'NAME:COMMAND',
};

export function planSides(file: string, options: SideOptions): Promise<PlannedSide[]> {
  const sides = parseSides(options.sides ?? []);
  if (sides.length < 2) {
    throw usageError(
      'A comparison needs two or more sides. Name each with --side NAME:VAR=VALUE, --side-target NAME:TARGET or --side-setup NAME:COMMAND.',
    );
  }
  return Promise.all(sides.map((side) => planSide(file, options, side)));
}

/** The options only give again what a record keeps secret. */
export function planResumedSides(
  record: StoredRecord,
  store: Store,
  options: SideOptions,
): Promise<PlannedSide[]> {
  const given = parseSides(options.sides ?? []);
  const stored = findTurnSides(record, store.list().records);
  const unknown = given.find(({ name }) => !stored.some((side) => side.name === name));
  if (unknown) {
    const names = listed(stored.map(({ name }) => name));
    throw usageError(`The comparison has no side called ${unknown.name}. It has ${names}.`);
  }
  const sides = (record.turns?.sides ?? []).map(({ name, target, setup }, at) => {
    const [last] = stored[at]?.records ?? [];
    if (!last)
      throw failure(
        `The result of side ${name} has been deleted, so the comparison cannot be resumed.`,
      );
    const again = given.find((side) => side.name === name);
    const commands = again?.setup.length ? again.setup : [...setup];
    return { last, side: { name, target, setup: commands, variables: again?.variables ?? {} } };
  });
  const same = { ...options, language: record.language };
  return Promise.all(
    sides.map(({ last, side }) => planSide(store.profilePath(record), same, side, last)),
  );
}

/** Gives the latest record of each side. */
export function printTurns(
  record: StoredRecord,
  turns: Turns,
  store: Store,
  { format }: ResultsOptions,
): StoredRecord[] {
  const sides = findTurnSides(record, store.list().records).map(({ name, records }) => ({
    name,
    records: records.flatMap(({ id }) => store.get(id) ?? []),
  }));
  const result = compareTurns(sides, turns);
  const order = orderTurns(sides.length, turns.rounds, turns.seed).map((round) =>
    round.map((side) => sides[side]?.name),
  );
  const advice = result.isFinished ? [] : [`To continue it, run: benchlens resume ${record.id}`];
  if (format === 'json') printJson({ ...result, order });
  else print(paragraphs([[turnsText(result, sides)], advice]));
  return sides.flatMap(({ records }) => records.slice(0, 1));
}

/** No message quotes a value, which may be a secret. */
function parseSides(options: readonly SideOption[]): GivenSide[] {
  const sides = new Map<string, GivenSide>();
  for (const { flag, text } of options) {
    const [, given = '', rest] = /^([^:=]*)(?::(.*))?$/s.exec(text) ?? [];
    const name = normaliseLabel(given);
    // A bare name is a side that changes nothing.
    const isWellFormed = flag === '--side' ? !rest || rest.indexOf('=') > 0 : rest?.trim();
    if (name === '' || !isWellFormed) throw usageError(`Write ${flag} as ${FORMS[flag]}.`);
    const side = sides.get(name) ?? { name, variables: {}, setup: [] };
    sides.set(name, side);
    if (!rest) continue;
    if (flag === '--side-setup') side.setup.push(rest);
    else if (flag === '--side') addVariable(side, rest);
    else if (side.target === undefined) side.target = rest;
    else throw usageError(`--side-target gives side ${name} two targets. Give it one.`);
  }
  return [...sides.values()];
}

function addVariable({ name, variables }: GivenSide, assignment: string): void {
  const variable = assignment.slice(0, assignment.indexOf('='));
  if (Object.hasOwn(variables, variable))
    throw usageError(`--side gives ${variable} twice for side ${name}. Give it one value.`);
  variables[variable] = assignment.slice(variable.length + 1);
}

async function planSide(
  file: string,
  options: SideOptions,
  { name, variables, setup, target = options.target }: GivenSide,
  earlier?: StoredRecord,
): Promise<PlannedSide> {
  const own = { ...options, var: { ...options.var, ...variables } };
  const opened = await openProfile(file, own, earlier && reusableVariables(earlier));
  const planning = opened.planning();
  if (earlier && !planning.plan) requireSecrets(earlier, planning.missingVariables);
  const plan = planOrFail(`With side ${name}, ${file}`, planning);
  // A misspelt name would make the sides equal.
  const unused = Object.keys(variables).find(
    (variable) => !Object.hasOwn(plan.variables, variable),
  );
  if (unused !== undefined)
    throw usageError(`Side ${name} gives $${unused} a value, but ${file} does not use it.`);
  const { configured } = opened;
  return { name, variables, setup, plan, address: findTarget(configured, target) };
}
