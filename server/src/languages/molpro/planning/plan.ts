import { isAbsolute } from 'node:path';
import { groupBy, uniqueBy } from '#common/lists';
import { fingerprint, shortDigest } from '#common/plan/fingerprint';
import { IO_TESTS, type Card as PlannedCard, type MolproInput } from '#common/plan/molpro';
import type { Place, Plan, Planning, Run, Settings, Write } from '#common/plan/plan';
import { findSecrets, hideInCommand } from '#common/plan/secrets';
import type { Secrets } from '#common/secrets';
import { splitLines, type SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { listObstacles, type Analysis } from '#server/languages/shared/analysis';
import { SILENT } from '#server/languages/shared/directives/findings';
import { readDirectives } from '../model/directives';
import { isStep, type InputModel } from '../model/input';
import type { MolproJob } from '../model/jobs';
import { wordSpan, type CardKind } from '../syntax/card';
import { spanOf } from '../syntax/slice';
import { isHarmless, listCommands } from './commands';
import { fillInScratch } from './scratch';

const NO_CARDS: ReadonlySet<CardKind> = new Set(['comment', 'open', 'close', 'row']);

export function buildPlan({ root, model: input, findings }: Analysis<InputModel>): Planning {
  const obstacles = listObstacles(findings, ({ code }) => code === 'bad-io-setting');
  const error = input?.jobs.find(({ firstError }) => firstError)?.firstError;
  if (error && obstacles.length === 0) {
    obstacles.push({ code: 'bad-io-setting', message: error.message, span: spanOf(error.item) });
  }
  if (!input || obstacles.length > 0) return { obstacles, missingVariables: [] };
  return { plan: expand(root, input) };
}

function expand(root: SourceFile, input: InputModel): Plan {
  const { jobs, variables, unresolved } = fillInScratch(input);
  const cards = listCards(input);
  const first = cards.find(({ span }) => span.file === root.path);
  const start = first?.span ?? spanInLine(root.path, 1, 1, 1);
  const read = input.references.flatMap(({ file }) => file ?? []);
  const unique = uniqueBy([root, ...read], ({ path }) => path);
  const sources = unique.map(({ path, text }) => ({ path, text }));
  const secrets = findSecrets({ sources, variables });
  const digest = computeDigest(input, secrets);
  const rdDirectives = readDirectives(input, SILENT);
  return {
    language: 'molpro',
    file: root.path,
    runs: jobs.flatMap((job) => planRuns(job, digest)),
    totalSeconds: 0,
    writes: listWrites(jobs, start),
    commands: listCommands(input.cards).map((entry) => hideInCommand(entry, secrets)),
    places: jobs.map((job) => toPlace(job, start)),
    definitions: [],
    directives: [],
    ...(rdDirectives.length > 0 ? { rdDirectives } : {}),
    sources,
    variables,
    molpro: {
      digest,
      cards,
      files: listFiles(input),
      ...(Object.keys(unresolved).length > 0 && { unresolved }),
    },
  };
}

function planRuns({ name, card, settings }: MolproJob, digest: string): Run[] {
  if (card) return IO_TESTS.map((test) => createRun(test, name, { test, ...settings }));
  return [createRun(name, name, { input: digest, scratch: settings.scratch, jobs: settings.jobs })];
}

function createRun(rd: string, definition: string, settings: Settings): Run {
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

function toPlace({ name, card, items }: MolproJob, start: Span): Place {
  return {
    section: card ? 'iotest' : 'job',
    name,
    span: card ? wordSpan(card) : start,
    lastLine: (card ? spanOf(card) : start).endLine,
    settings: Object.fromEntries([...items].map(([key, item]) => [key, spanOf(item)])),
  };
}

function listWrites(jobs: readonly MolproJob[], start: Span): Write[] {
  return [...groupBy(jobs, ({ settings }) => settings.scratch)].map(([path, users]) => {
    const item = users.map(({ items }) => items.get('scratch')).find(Boolean);
    const card = users[0]?.card;
    const unwritten = card ? wordSpan(card) : start;
    const rds = users.map(({ name }) => name);
    return { kind: 'scratch', path, name: 'scratch', rds, span: item ? spanOf(item) : unwritten };
  });
}

function listCards(input: InputModel): PlannedCard[] {
  return input.cards.flatMap((card, index) => {
    if (NO_CARDS.has(card.kind)) return [];
    const role = isStep(card, input.cards[index - 1], input) ? 'step' : 'other';
    return [{ word: card.word, role, span: wordSpan(card) }];
  });
}

function listFiles({ references }: InputModel): MolproInput['files'] {
  const files = references.flatMap(({ name, file }) =>
    file && !isAbsolute(name) ? { name, text: file.text } : [],
  );
  return uniqueBy(files, ({ name }) => name);
}

/** Equal for inputs that differ only in comments, blanks, case, secrets and card separators. */
function computeDigest({ cards, references }: InputModel, secrets: Secrets): string {
  const texts = cards
    .filter((card) => card.kind !== 'comment' && !(card.kind === 'end' && isHarmless(card)))
    .map(({ text }) => secrets.hide(text));
  const geometries = references
    .filter(({ card }) => card.kind !== 'include')
    .flatMap(({ file }) => splitLines(file?.text.replace(/!.*/g, '') ?? ''));
  const lines = [...texts, ...geometries].map(normalise).filter((line) => line !== '');
  return shortDigest(lines.join('\n'));
}

/** Quoted text stays as it is. A blank between two fields counts as a comma. */
function normalise(text: string): string {
  return text.trim().replace(
    /('[^']*')|[^']+/g,
    (part, quoted?: string) =>
      quoted ??
      part
        .toLowerCase()
        .replace(/\s+/g, ' ')
        .replace(/ ?([,=*/^]|[+-](?= )) ?/g, '$1')
        .replace(/([([]) | ([)\]])/g, '$1$2')
        .replaceAll(' ', ','),
  );
}
