import { isAbsolute } from 'node:path';
import { groupedBy } from '#common/lists';
import type { SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { fingerprint } from '#common/plan/fingerprint';
import { IO_TESTS, type Card as PlannedCard, type MolproInput } from '#common/plan/molpro';
import type { Place, Plan, Planning, Run, Settings, Write } from '#common/plan/plan';
import { findSecrets, hideInCommand } from '#common/plan/secrets';
import { listObstacles, type Analysis } from '#server/languages/shared/analysis';
import type { Input } from '../model/input';
import type { Job } from '../model/jobs';
import { isStep } from '../model/steps';
import { wordSpan, type Kind } from '../syntax/card';
import { spanOf } from '../syntax/page';
import { commandsOf } from './commands';
import { digestOf } from './digest';

const NO_CARDS: ReadonlySet<Kind> = new Set(['comment', 'open', 'close', 'row']);

export function buildPlan({ root, model: input, findings }: Analysis<Input>): Planning {
  const obstacles = listObstacles(findings, ({ code }) => code === 'bad-io-setting');
  const fault = input?.jobs.find(({ firstFault }) => firstFault)?.firstFault;
  if (fault && obstacles.length === 0) {
    obstacles.push({ code: 'bad-io-setting', message: fault.message, span: spanOf(fault.item) });
  }
  if (!input || obstacles.length > 0) return { obstacles, missingVariables: [] };
  return { plan: expand(root, input) };
}

function expand(root: SourceFile, input: Input): Plan {
  const { jobs, references } = input;
  const cards = plannedCards(input);
  const first = cards.find(({ span }) => span.file === root.path);
  const start = first?.span ?? spanInLine(root.path, 1, 1, 1);
  const read = references.flatMap(({ file }) => file ?? []);
  const sources = new Map([root, ...read].map(({ path, text }) => [path, { path, text }]));
  const secrets = findSecrets({ sources: [...sources.values()], variables: {} });
  const digest = digestOf(input, secrets);
  return {
    language: 'molpro',
    file: root.path,
    runs: jobs.flatMap((job) => runsOf(job, digest)),
    totalSeconds: 0,
    writes: writesOf(jobs, start),
    commands: commandsOf(input.cards).map((entry) => hideInCommand(entry, secrets)),
    places: jobs.map((job) => placeOf(job, start)),
    definitions: [],
    directives: [],
    sources: [...sources.values()],
    variables: {},
    molpro: { digest, cards, files: filesOf(input) },
  };
}

function runsOf({ name, card, settings }: Job, digest: string): Run[] {
  if (card) return IO_TESTS.map((test) => runOf(test, name, { test, ...settings }));
  return [runOf(name, name, { input: digest, scratch: settings.scratch, jobs: settings.jobs })];
}

function runOf(rd: string, definition: string, settings: Settings): Run {
  const parameters = { rd: { ...settings, interval: 1, warmup: 0 }, wds: [], sds: [] };
  return {
    rd,
    definition,
    kind: 'measure',
    elapsed: null,
    interval: 1,
    warmup: 0,
    pause: 0,
    loops: {},
    workloads: [],
    parameters,
    fingerprint: fingerprint(parameters),
  };
}

function placeOf({ name, card, items }: Job, start: Span): Place {
  return {
    section: card ? 'iotest' : 'job',
    name,
    span: card ? wordSpan(card) : start,
    lastLine: (card ? spanOf(card) : start).endLine,
    settings: Object.fromEntries([...items].map(([key, item]) => [key, spanOf(item)])),
  };
}

function writesOf(jobs: readonly Job[], start: Span): Write[] {
  return [...groupedBy(jobs, ({ settings }) => settings.scratch)].map(([path, users]) => {
    const item = users.map(({ items }) => items.get('scratch')).find(Boolean);
    const card = users[0]?.card;
    const unwritten = card ? wordSpan(card) : start;
    const rds = users.map(({ name }) => name);
    return { kind: 'scratch', path, name: 'scratch', rds, span: item ? spanOf(item) : unwritten };
  });
}

function plannedCards(input: Input): PlannedCard[] {
  return input.cards.flatMap((card, index) => {
    if (NO_CARDS.has(card.kind)) return [];
    const role = isStep(card, input.cards[index - 1], input) ? 'step' : 'other';
    return [{ word: card.word, role, span: wordSpan(card) }];
  });
}

function filesOf({ references }: Input): MolproInput['files'] {
  const byName = new Map<string, { name: string; text: string }>();
  for (const { name, file } of references) {
    if (file && !isAbsolute(name)) byName.set(name, { name, text: file.text });
  }
  return [...byName.values()];
}
