import { lazy } from '#server/languages/shared/lazy';
import type { Files, SourceFile } from '#common/source';
import type { MolproReporter } from '../findings';
import type { Card } from '../syntax/card';
import { pairBlocks, type Closers } from './blocks';
import { jobsIn, type Job } from './jobs';
import { proceduresIn, variablesIn, type Definitions } from './names';
import { readInput, type Reading } from './reading';

/** An input with all that it includes. */
export interface Input extends Reading {
  readonly closers: Closers;
  /** For each card after the first in a command's braces: that command. */
  readonly owners: ReadonlyMap<Card, Card>;
  /** Worked out on first use, since the checks seldom need them. */
  readonly variables: () => Definitions;
  readonly procedures: Definitions;
  readonly jobs: readonly Job[];
}

export function buildInput(root: SourceFile, files: Files, report: MolproReporter): Input {
  const reading = readInput(root, files, report);
  const { cards } = reading;
  const closers = pairBlocks(cards, report);
  return {
    ...reading,
    closers,
    owners: ownersIn(cards),
    variables: lazy(() => variablesIn(cards)),
    procedures: proceduresIn(cards),
    jobs: jobsIn(cards, report),
  };
}

interface Braces {
  /** The body of a procedure holds commands, not directives. */
  readonly isBody: boolean;
  command?: Card | undefined;
}

function ownersIn(cards: readonly Card[]): Map<Card, Card> {
  const owners = new Map<Card, Card>();
  const opened: Braces[] = [];
  let previous: Card | undefined;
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
