// Words that BenchLens does not know. Molpro has many such, so only an obvious typo is a warning.
import { distance } from 'fastest-levenshtein';
import { lazy } from '#server/languages/shared/lazy';
import { isSwap, nearest } from '#common/nearest';
import { MAX_FINDINGS, replacement } from '#server/languages/shared/findings';
import { shortened } from '#common/words';
import type { MolproReporter } from '../findings';
import type { InputModel } from '../model/input';
import { wordSpan, type InputCard } from '../syntax/card';
import { partOf, spanOf } from '../syntax/slice';
import { COMMANDS, isKnownWord } from '../keywords/commands';
import { SETTING_KEYS } from '../keywords/settings';

/** No other word of Molpro is known to lie one letter away from any of these. */
const DISTINCT = [
  'iotest',
  'memory',
  'geometry',
  'basis',
  'include',
  'symmetry',
  'frequencies',
  'angstrom',
  'gthresh',
  'gprint',
  'enddo',
  'endif',
  'endproc',
];

const COMMAND_NAMES = [...COMMANDS.keys()];
const MISSPELT_MARKER = new RegExp(`^!io-?test(?=[\\s,]+(?:${SETTING_KEYS.join('|')})=)`, 'i');

export function checkWords(input: InputModel, report: MolproReporter): void {
  // A file that is not here may define any procedure.
  const seesAll = input.references.every(({ card, file }) => file ?? card.kind !== 'include');
  const used = lazy(
    () => new Set(input.cards.flatMap(({ kind, word }) => (kind === 'command' ? word : []))),
  );
  let unknown = 0;
  for (const card of input.cards) {
    if (card.kind === 'comment') checkMarker(card, report);
    if (card.kind === 'bracedProc') checkBlockName(card, used, report);
    if (card.kind !== 'command' || input.owners.has(card) || !isUnknown(card.word, input)) continue;
    if (++unknown > MAX_FINDINGS) continue;
    const meant = findTypo(card.word, DISTINCT) ?? findTransposition(card.word);
    if (meant !== undefined) reportTypo(card, meant, report);
    else if (seesAll) reportUnknown(card, input, report);
  }
}

function isUnknown(word: string, { procedures, variables }: InputModel): boolean {
  if (!/^[a-z][^$]*$/.test(word) || isKnownWord(word) || procedures.has(word)) return false;
  return !variables().has(word.replace(/\(.*/, ''));
}

/** A word that only stops early or goes on may be a spelling that Molpro accepts. */
function findTypo(word: string, candidates: readonly string[]): string | undefined {
  return candidates.find(
    (known) =>
      Math.abs(known.length - word.length) <= 1 &&
      (known === 'iotest' || !(known.startsWith(word) || word.startsWith(known))) &&
      (distance(word, known) === 1 || isSwap(word, known)),
  );
}

/** Methods differ by single letters, so for them only two letters in the wrong order count. */
function findTransposition(word: string): string | undefined {
  if (word.length < 4) return undefined;
  return COMMAND_NAMES.find((known) => known.length === word.length && isSwap(word, known));
}

/** `geomtry={…}` is, to Molpro, a procedure that is never called. */
function checkBlockName(card: InputCard, used: () => Set<string>, report: MolproReporter): void {
  const meant = findTypo(card.word, ['geometry', 'basis']);
  if (meant !== undefined && !used().has(card.word)) reportTypo(card, meant, report);
}

function checkMarker(comment: InputCard, report: MolproReporter): void {
  const marker = MISSPELT_MARKER.exec(comment.text)?.[0];
  if (marker === undefined) return;
  const span = spanOf(partOf(comment, 0, marker.length));
  const message = "BenchLens reads settings only from a comment that begins with '!io_test'.";
  report.add('misspelt-command', span, message, { write: '!io_test' });
}

function reportTypo(card: InputCard, meant: string, report: MolproReporter): void {
  const span = wordSpan(card);
  const hasSettings =
    meant === 'iotest' && SETTING_KEYS.some((key) => card.text.includes(`${key}=`));
  const fixes = [
    hasSettings ? replacement('Make it an !io_test comment', span, '!io_test') : undefined,
    replacement(`Change to ${meant}`, span, meant),
  ];
  const message = `'${card.word}' is not a known command. Did you mean ${meant}?`;
  report.add('misspelt-command', span, message, { fixes });
}

function reportUnknown(card: InputCard, { procedures }: InputModel, report: MolproReporter): void {
  const suggests = report.hasFewFindings && card.word.length > 3;
  const meant = suggests ? nearest(card.word, [...procedures.keys(), ...COMMAND_NAMES]) : undefined;
  const message = `BenchLens does not know the command '${shortened(card.word)}', so it is not checked. It may still be valid in Molpro.`;
  report.add('unknown-command', wordSpan(card), message, { write: meant });
}
