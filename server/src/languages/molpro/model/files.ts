// Reads an input and the files that it names, within the limits.
import { dirname } from 'node:path';
import { resolvePath } from '#common/paths';
import type { Include } from '#server/languages/shared/analysis';
import { LimitExceeded, checkByteOrderMark } from '#server/languages/shared/findings';
import { isUnreadable, findLineStarts, type Files, type SourceFile } from '#common/source';
import { spanInLine, type Span } from '#common/span';
import { grouped, shortened } from '#common/words';
import type { MolproReporter } from '../findings';
import { LIMITS, MOLPRO_LIMITS } from '../limits';
import { asRow, splitFields, GEOMETRY_WORDS, wordSpan, type InputCard } from '../syntax/card';
import { lineOf, spanOf, type IndexedFile, type TextSlice } from '../syntax/slice';
import { parse } from '../syntax/parse';

/** A file that an `include` or `geometry` card names. */
interface FileReference extends Include {
  readonly card: InputCard;
  /** As it is spelled, without quotes. */
  readonly name: string;
  readonly via: Span;
}

export interface InputFiles {
  /** Those of an included file follow its `include` card. */
  readonly cards: readonly InputCard[];
  /** The input's own comes first. */
  readonly sources: readonly IndexedFile[];
  readonly references: readonly FileReference[];
}

const NOUNS = {
  characters: 'characters',
  marks: 'line breaks and punctuation characters',
  cards: 'cards, braces and comments',
  reads: 'cards that name a file',
} as const;

const MARK = /[\n;{}[\]!'"\\:]|\r(?!\n)/g;

export function readInput(root: SourceFile, files: Files, report: MolproReporter): InputFiles {
  const cards: InputCard[] = [];
  const sources = new Map<string, IndexedFile>();
  const references: FileReference[] = [];
  const spent = { characters: 0, marks: 0, cards: 0, reads: 0 };
  const start = spanInLine(root.path, 1, 1, 1);

  function spend(what: keyof typeof spent, amount: number, via = start): void {
    spent[what] += amount;
    if (spent[what] <= LIMITS[what]) return;
    const message = `BenchLens reads at most ${grouped(LIMITS[what])} ${NOUNS[what]} in an input and the files that it reads.`;
    throw new LimitExceeded(via, message);
  }

  /** `chain` holds the files that are being read, outermost first. */
  function read(content: SourceFile, chain: readonly string[], from?: FileReference): void {
    const via = from?.via;
    spend('characters', content.text.length, via);
    for (MARK.lastIndex = 0; MARK.test(content.text);) spend('marks', 1, via);
    const source = sources.get(content.path) ?? checkSource(content, report, via);
    sources.set(source.path, source);
    for (const parsed of parse(source)) {
      const card = from?.card.includesRows ? asRow(parsed) : parsed;
      spend('cards', 1, via);
      checkLength(card, via);
      cards.push(card);
      const field = fileField(card);
      if (!field) continue;
      spend('reads', 1, via);
      const name = field.text.replace(/^(['"])(.*)\1$/, '$2');
      const span = spanOf(field);
      const file = name.includes('$') ? undefined : readNamed(card, name, span, chain);
      const reference = { card, name, span, file, via: via ?? span };
      references.push(reference);
      if (file && card.kind === 'include') read(file, [...chain, file.path], reference);
      else if (file) spend('characters', file.text.length, reference.via);
    }
  }

  /** Molpro looks in the folder that it is started in, also for a name in an included file. */
  function readNamed(
    card: InputCard,
    name: string,
    span: Span,
    chain: readonly string[],
  ): SourceFile | undefined {
    const path = resolvePath(dirname(root.path), name);
    const subject = `The file '${shortened(name)}'`;
    const isInclude = card.kind === 'include';
    if (isInclude && chain.includes(path)) {
      report.add('bad-include', span, `${subject} includes itself. Remove this card.`);
      return undefined;
    }
    if (isInclude && chain.length > MOLPRO_LIMITS.includeDepth) {
      const message = `Includes can be nested at most ${MOLPRO_LIMITS.includeDepth} levels deep.`;
      report.add('bad-include', wordSpan(card), message);
      return undefined;
    }
    const file = files.read(path);
    if (!isUnreadable(file)) return file;
    if (file.cause === 'missing') {
      const hope = isInclude ? ' Molpro may find it in its own library.' : '';
      report.add('file-not-found', span, `${subject} was not found, so it is not checked.${hope}`);
    } else report.add('bad-include', span, `${subject} ${file.reason}.`);
    return undefined;
  }

  read(root, [root.path]);
  return { cards, sources: [...sources.values()], references };
}

function checkSource(file: SourceFile, report: MolproReporter, via: Span | undefined): IndexedFile {
  const source = { ...file, lineStarts: findLineStarts(file.text) };
  const isTooLong = (start: number, index: number): boolean =>
    (source.lineStarts[index + 1] ?? source.text.length) - start > LIMITS.lineLength;
  const line = source.lineStarts.findIndex(isTooLong) + 1;
  if (line > 0) {
    const message = `BenchLens reads at most ${grouped(LIMITS.lineLength)} characters in a line.`;
    throw new LimitExceeded(via ?? spanOf(lineOf(source, line)), message);
  }
  checkByteOrderMark(source, 'Molpro may not be able to read', report);
  return source;
}

function checkLength(card: InputCard, via: Span | undefined): void {
  if (card.text.length <= LIMITS.cardLength || card.kind === 'end') return;
  const message = `BenchLens reads at most ${grouped(LIMITS.cardLength)} characters in a card.`;
  throw new LimitExceeded(via ?? wordSpan(card), message);
}

function fileField(card: InputCard): TextSlice | undefined {
  if (card.kind === 'include') return splitFields(card)[0];
  if (card.kind !== 'command' || !GEOMETRY_WORDS.has(card.word)) return undefined;
  const [sign, name] = splitFields(card);
  return sign?.text === '=' ? name : undefined;
}
