// Compare in Turns: asks what the sides differ in, runs them, and shows the answer in the panel.
import { window, type QuickPickItem } from 'vscode';
import { listEnvironmentVariables, type Plan } from '#common/plan';
import type { RunRecord, RunRequest } from '#common/record';
import { isSecretName, LEFT_OUT } from '#common/secrets';
import { counted } from '#common/words';
import { adapterFor, listRunnable } from '#languages';
import { findTurnSides } from '#results/compare/rounds';
import type { Store, StoredRecord } from '#results/store';
import { normaliseLabel } from '#results/store/recordFiles';
import { Refusal } from '#run/job';
import { defaultRounds } from '#run/procedures/turnOrder';
import type { PlannedSide, TurnsOptions } from '#run/procedures/turns';
import { findTarget, listTargets } from '#run/targets';
import { escapeLabel, escapeMessage, requireTrust } from '../messages';
import type { PanelSubject } from '../panel/subject';
import { requireDiskPath } from '../paths';
import { listSecretVariables, type OpenProfile } from '../profiles';
import type { Services } from '../services';
import { requireShownText, runOnce, submit } from './launch';
import { planOrAsk } from './variables';

type GivenSide = Pick<PlannedSide, 'name' | 'variables' | 'setup'> & { readonly target?: string };

interface Difference extends QuickPickItem {
  readonly askForSides: () => Promise<GivenSide[] | undefined>;
}

const TITLE = 'Compare in Turns';
const MOST_ROUNDS = 1000;

export async function compareInTurns(
  services: Services,
  profile: OpenProfile,
): Promise<StoredRecord | undefined> {
  requireTrust();
  const differences = await listDifferences(services, profile);
  const options = {
    title: TITLE,
    placeHolder: 'What is different between the sides that you want to compare?',
    ignoreFocusOut: true,
  };
  const given = await (await window.showQuickPick(differences, options))?.askForSides();
  const planned = given && (await planSides(services, profile, given));
  const request = planned?.[0] && (await askForRd(planned[0].plan));
  const rounds = request && (await askForRounds(planned?.length ?? 0));
  if (!given || !request || !rounds) return undefined;
  // The text may have been edited while the questions were open.
  return runSides(services, profile, given, { request, rounds });
}

/** Runs a stored comparison again, or with `isResumed` only the turns that it lacks. */
export function rerunTurns(
  services: Services,
  profile: OpenProfile,
  record: StoredRecord,
  { isResumed }: { readonly isResumed: boolean },
): Promise<StoredRecord | undefined> {
  requireTrust();
  const { sides = [], rounds = 1 } = record.turns ?? {};
  const values = sides.flatMap(({ variables, setup }) => [...Object.values(variables), ...setup]);
  if (values.some((value) => value.includes(LEFT_OUT))) {
    const nextStep = isResumed
      ? `To resume the comparison, run "benchlens resume ${record.id}" in a terminal.`
      : 'Start the comparison again with BenchLens: Compare in Turns.';
    throw new Error(`A side contains a secret, and results do not store secrets. ${nextStep}`);
  }
  const request = { ...record.request, repeat: (record.request.repeat ?? rounds) / rounds };
  return runSides(services, profile, sides, {
    request,
    rounds,
    earlier: isResumed ? record : undefined,
  });
}

/** All sides of the comparison that a record belongs to. */
export function toTurnsSubject(record: RunRecord, store: Store): PanelSubject {
  const sides = findTurnSides(record, store.list().records).filter(
    ({ records }) => records.length > 0,
  );
  return { store, sides: sides.map(({ records }) => ({ ids: records.map(({ id }) => id) })) };
}

function runSides(
  services: Services,
  profile: OpenProfile,
  given: readonly GivenSide[],
  {
    request,
    rounds,
    earlier,
  }: Pick<TurnsOptions, 'request' | 'earlier'> & { readonly rounds: number },
): Promise<StoredRecord | undefined> {
  const { uri } = profile.document;
  return runOnce(services, profile, { asked: [given, request, rounds], earlier }, async () => {
    services.problems.clear();
    const sides = await planSides(services, profile, given);
    const place = { uri: uri.toString(), path: requireDiskPath(uri) };
    return sides && submit(services, { ...place, sides, request, rounds, resumes: earlier?.id });
  });
}

async function listDifferences(
  { profiles, targets }: Services,
  { document }: OpenProfile,
): Promise<Difference[]> {
  const planning = await profiles.plan(document);
  if (!planning.plan && planning.missingVariables.length === 0)
    throw new Refusal(planning.obstacles);
  const configured = await targets.readConfiguration(requireDiskPath(document.uri));
  const used = planning.plan
    ? [...Object.keys(planning.plan.variables), ...listEnvironmentVariables(planning.plan)]
    : [
        ...planning.missingVariables,
        ...Object.keys({
          ...profiles.variablesOf(document),
          ...configured.configuration.variables,
        }),
      ];
  // A side is named after its value.
  const isSecret = (name: string): boolean =>
    isSecretName(name) ||
    listSecretVariables(planning).includes(name) ||
    profiles.isSecret(document, name);
  const targetNames = [...listTargets(configured).keys()];
  return [
    ...[...new Set(used)]
      .filter((name) => !isSecret(name))
      .map((name) => ({
        label: escapeLabel(`The value of $${name}`),
        askForSides: () => askForValues(name),
      })),
    ...(targetNames.length > 1
      ? [{ label: 'The target', askForSides: () => askForTargets(targetNames) }]
      : []),
    {
      label: 'A set-up command',
      detail:
        'Each side has a command that runs on the target before that side is measured, for example to change a setting.',
      askForSides: askForSetups,
    },
  ];
}

async function askForValues(variable: string): Promise<GivenSide[] | undefined> {
  const values = await askForList(
    `Each side is named after its value. Enter the value of $${variable} for this side`,
    (value, earlier) =>
      earlier.map(normaliseLabel).includes(normaliseLabel(value))
        ? 'Another side already has this value. Enter a different one.'
        : undefined,
  );
  const names = nameAfterValues(values?.map(normaliseLabel) ?? []);
  return values?.map((value, at) => ({
    name: names[at] ?? value,
    variables: { [variable]: value },
    setup: [],
  }));
}

/** `/mnt/hdd/test.dat` and `/mnt/ssd/test.dat` are called `hdd` and `ssd`. */
function nameAfterValues(values: readonly string[]): readonly string[] {
  const paths = values.map((value) => value.split(/[\\/]/));
  const isShared = (part: string): boolean => paths.every((parts) => parts.includes(part));
  const names = paths.map((parts) =>
    parts.filter((part) => part !== '' && !isShared(part)).join('/'),
  );
  return names.includes('') || new Set(names).size < names.length ? values : names;
}

async function askForTargets(names: readonly string[]): Promise<GivenSide[] | undefined> {
  const choices = names.map((name) => ({ label: escapeLabel(name), name }));
  const options = {
    title: TITLE,
    placeHolder: 'Select two or more targets',
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const chosen = await window.showQuickPick(choices, options);
  if (chosen && chosen.length < 2) throw new Error('A comparison needs two or more targets.');
  return chosen?.map(({ name }) => ({ name, target: name, variables: {}, setup: [] }));
}

async function askForSetups(): Promise<GivenSide[] | undefined> {
  const split = (text: string): { name: string; command: string } => {
    const [, name = '', command = ''] = /^([^:=]*):(.*)$/s.exec(text) ?? [];
    return { name: normaliseLabel(name), command: command.trim() };
  };
  const texts = await askForList(
    'Enter a name and a command for this side, as NAME: COMMAND',
    (text, earlier) => {
      const { name, command } = split(text);
      if (name === '' || command === '')
        return 'Enter a name, a colon and a command, such as fast: ./tune.sh fast';
      return earlier.some((other) => split(other).name === name)
        ? 'Another side already has this name. Enter a different one.'
        : undefined;
    },
  );
  return texts?.map(split).map(({ name, command }) => ({ name, variables: {}, setup: [command] }));
}

/** One entry for each side, until an empty one. */
async function askForList(
  request: string,
  findProblem: (text: string, earlier: readonly string[]) => string | undefined,
): Promise<string[] | undefined> {
  const entries: string[] = [];
  for (;;) {
    const mayEnd = entries.length >= 2;
    const text = await window.showInputBox({
      title: `${TITLE}: side ${entries.length + 1}`,
      prompt: escapeMessage(
        `${request}${mayEnd ? `, or leave it empty to compare ${entries.length} sides` : ''}.`,
      ),
      ignoreFocusOut: true,
      validateInput(typed) {
        if (typed.trim() !== '') return findProblem(typed.trim(), entries);
        return mayEnd ? undefined : 'A comparison needs two or more sides.';
      },
    });
    if (text === undefined) return undefined;
    if (text.trim() === '') return entries;
    entries.push(text.trim());
  }
}

async function askForRd(plan: Plan): Promise<RunRequest | undefined> {
  const names = listRunnable(plan).map(({ name }) => name);
  if (names.length < 2) return {};
  const choices = [
    { label: 'The whole file', request: {} },
    ...names.map((name) => ({
      label: escapeLabel(adapterFor(plan).definitionTitle(name)),
      request: { rds: [name] },
    })),
  ];
  const options = { title: TITLE, placeHolder: 'What should each side run?', ignoreFocusOut: true };
  return (await window.showQuickPick(choices, options))?.request;
}

async function askForRounds(sides: number): Promise<number | undefined> {
  const isValid = (text: string): boolean =>
    /^\s*\d+\s*$/.test(text) && Number(text) >= 2 && Number(text) <= MOST_ROUNDS;
  const text = await window.showInputBox({
    title: `${TITLE}: rounds`,
    prompt: `Each of the ${counted(sides, 'side')} runs once in each round. With more rounds, smaller differences can be detected.`,
    value: String(defaultRounds(sides)),
    ignoreFocusOut: true,
    validateInput: (typed) =>
      isValid(typed) ? undefined : `Enter a whole number from 2 to ${MOST_ROUNDS}.`,
  });
  return text === undefined ? undefined : Number(text);
}

/** Absent if the user gives no value for a variable that all sides lack. */
async function planSides(
  services: Services,
  profile: OpenProfile,
  given: readonly GivenSide[],
): Promise<PlannedSide[] | undefined> {
  const path = requireDiskPath(profile.document.uri);
  const configured = await services.targets.readConfiguration(path);
  const sides: PlannedSide[] = [];
  for (const { name, variables, setup, target } of given) {
    const plan = await planOrAsk(services.profiles, profile, variables);
    if (!plan) return undefined;
    requireShownText(plan);
    sides.push({
      name,
      variables,
      setup,
      plan,
      address: findTarget(configured, target),
    });
  }
  return sides;
}
