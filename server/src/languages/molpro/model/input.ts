import { groupBy } from '#common/lists';
import type { Files, SourceFile } from '#common/source';
import { lazy } from '#server/languages/shared/lazy';
import type { MolproReporter } from '../findings';
import { findCommand, isKnownWord } from '../keywords/commands';
import type { InputCard } from '../syntax/card';
import { partOf, type TextSlice } from '../syntax/slice';
import { pairBlocks } from './blocks';
import { readInput, type InputFiles } from './files';
import { buildJobs, type MolproJob } from './jobs';

/** An input with all that it includes. */
export interface InputModel extends InputFiles {
  /** The card that closes each opening one. One that is never closed is absent. */
  readonly closers: ReadonlyMap<InputCard, InputCard>;
  /** For each card after the first in a command's braces: that command. */
  readonly owners: ReadonlyMap<InputCard, InputCard>;
  /** Worked out on first use, since the checks seldom need them. */
  readonly variables: () => SymbolTable;
  readonly procedures: SymbolTable;
  readonly jobs: readonly MolproJob[];
  /** The values of BenchLens's own variables, which only `scratch` can use. */
  readonly givenValues?: Readonly<Record<string, string>> | undefined;
}

/** Where a variable gets a value, or a procedure its body. */
interface NameDefinition {
  readonly card: InputCard;
  readonly name: TextSlice;
}

/** By name in lower case, each in the order of the text. All names are global in Molpro. */
export type SymbolTable = ReadonlyMap<string, readonly NameDefinition[]>;

const ASSIGNED = /(?<![^\s,$])[a-z_]\w*(?=(?:\([^=,]{0,80}\))?\s*=)/gi;

export function buildInput(root: SourceFile, files: Files, report: MolproReporter): InputModel {
  const reading = readInput(root, files, report);
  const { cards } = reading;
  return {
    ...reading,
    closers: pairBlocks(cards, report),
    owners: findOwners(cards),
    variables: lazy(() => collectVariables(cards)),
    procedures: collectProcedures(cards),
    jobs: buildJobs(cards, report),
  };
}

/** An unknown word right after a brace is taken for a method that BenchLens has not met. */
export function isStep(
  card: InputCard,
  before: InputCard | undefined,
  { owners, procedures }: InputModel,
): boolean {
  const { kind, word } = card;
  if (kind !== 'command' || owners.has(card) || procedures.has(word)) return false;
  return findCommand(word)?.isStep ?? (before?.kind === 'open' && !isKnownWord(word));
}

export function procedureName(card: InputCard): TextSlice {
  const [whole = '', name = ''] = /^(?:proc(?:edure)?[\s,]+)?([^\s,=]+)/i.exec(card.text) ?? [];
  return partOf(card, whole.length - name.length, whole.length);
}

interface Braces {
  /** The body of a procedure holds commands, not directives. */
  readonly isBody: boolean;
  command?: InputCard | undefined;
}

function findOwners(cards: readonly InputCard[]): Map<InputCard, InputCard> {
  const owners = new Map<InputCard, InputCard>();
  const opened: Braces[] = [];
  let previous: InputCard | undefined;
  for (const card of cards) {
    if (card.kind === 'comment') continue;
    const braces = opened.at(-1);
    if (card.kind === 'open') {
      opened.push({ isBody: previous?.kind === 'bracedProc', command: braces?.command });
    } else if (card.kind === 'close') opened.pop();
    else if (braces?.command) owners.set(card, braces.command);
    else if (braces && !braces.isBody && card.kind === 'command') braces.command = card;
    previous = card;
  }
  return owners;
}

function collectVariables(cards: readonly InputCard[]): SymbolTable {
  const assigning = cards.filter(
    ({ kind, word }) =>
      kind === 'assignment' || kind === 'do' || (kind === 'command' && word === 'set'),
  );
  return byName(
    assigning.flatMap((card) =>
      [...card.text.matchAll(ASSIGNED)].map(({ index, 0: name }) => ({
        card,
        name: partOf(card, index, index + name.length),
      })),
    ),
  );
}

function collectProcedures(cards: readonly InputCard[]): SymbolTable {
  return byName(
    cards
      .filter(({ kind }) => kind === 'proc' || kind === 'bracedProc')
      .map((card) => ({ card, name: procedureName(card) })),
  );
}

function byName(definitions: readonly NameDefinition[]): SymbolTable {
  return groupBy(definitions, ({ name }) => name.text.toLowerCase());
}
