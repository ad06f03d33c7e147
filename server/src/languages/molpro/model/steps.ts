import type { Card } from '../syntax/card';
import { commandOf, isKnownWord } from '../words/commands';
import type { Input } from './input';

/** An unknown word right after a brace is taken for a method that BenchLens has not met. */
export function isStep(
  card: Card,
  before: Card | undefined,
  { owners, procedures }: Input,
): boolean {
  const { kind, word } = card;
  if (kind !== 'command' || owners.has(card) || procedures.has(word)) return false;
  return commandOf(word)?.isStep ?? (before?.kind === 'open' && !isKnownWord(word));
}
