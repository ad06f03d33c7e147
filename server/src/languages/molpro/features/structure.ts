import type { Fold, OutlineEntry } from '#server/languages/shared/adapter';
import { shortened } from '#common/words';
import { foldComments } from '#server/languages/shared/analysis';
import { isStep, procedureName, type InputModel } from '../model/input';
import { GEOMETRY_WORDS, restOf, wordSpan, type InputCard } from '../syntax/card';
import { lineAt, lineOf, spanBetween, spanOf } from '../syntax/slice';

type OutlineKind = 'title' | 'data' | 'step' | 'procedure' | 'block' | 'include';

/** A card with all that belongs to it: its braces, its rows, or its body. */
interface CardExtent {
  readonly card: InputCard;
  readonly first: InputCard;
  readonly last: InputCard;
}

/** The title, data, steps, procedures and includes, inside their loops and conditions. */
export function getOutline(input: InputModel, file: string): OutlineEntry[] {
  const top: OutlineEntry[] = [];
  const opened: { readonly end: number; readonly children: OutlineEntry[] }[] = [];
  for (const extent of listExtents(input, file)) {
    const section = classifySection(extent, input);
    if (!section) continue;
    const { card, first, last } = extent;
    const end = last.start + last.text.length;
    while ((opened.at(-1)?.end ?? Infinity) < end) opened.pop();
    const children: OutlineEntry[] = [];
    const span = spanBetween(card.source, first.start, end);
    const siblings = opened.at(-1)?.children ?? top;
    siblings.push({ section, ...describeCard(card, section), span, children });
    opened.push({ end, children });
  }
  return top;
}

export function getFolds(input: InputModel, file: string): Fold[] {
  const cards = listCards(input, file);
  const ends = new Map<number, number>();
  for (const [index, card] of cards.entries()) {
    const closer =
      card.kind === 'open' ? input.closers.get(card) : findLastCard(cards, index, input);
    if (closer?.source !== card.source || closer === card) continue;
    const line = lineAt(card.source, card.start);
    ends.set(line, Math.max(ends.get(line) ?? 0, lastHiddenLine(closer)));
  }
  const blocks = [...ends].map(([line, endLine]) => ({ line, endLine, isComment: false }));
  const folds = [...blocks, ...commentFolds(cards)].filter(({ line, endLine }) => endLine > line);
  return folds.toSorted((a, b) => a.line - b.line);
}

/** Once each, even if the file is included more often. */
function listCards({ cards }: InputModel, file: string): InputCard[] {
  const own = cards.filter(({ source }) => source.path === file);
  const again = own.findIndex(({ start }, index) => index > 0 && start === own[0]?.start);
  return again < 0 ? own : own.slice(0, again);
}

function listExtents(input: InputModel, file: string): CardExtent[] {
  const cards = listCards(input, file).filter(({ kind }) => kind !== 'comment');
  return cards.map((card, index) => {
    const before = cards[index - 1];
    const isBraced = before?.kind === 'open' && cards[index - 2]?.kind !== 'bracedProc';
    const first = isBraced && card.kind === 'command' ? before : card;
    const last = first === card ? findLastCard(cards, index, input) : input.closers.get(first);
    return { card, first, last: last?.source === card.source ? last : card };
  });
}

/** The card that ends what the one at an index begins. */
function findLastCard(
  cards: readonly InputCard[],
  index: number,
  { closers }: InputModel,
): InputCard | undefined {
  const card = cards[index];
  const next = cards[index + 1];
  if (!card) return undefined;
  if (!isData(card) && card.kind !== 'bracedProc') return closers.get(card);
  const wantsBody = card.kind === 'bracedProc' || /^[\s=,]*$/.test(restOf(card).text);
  if (next?.kind === 'open' && wantsBody) return closers.get(next);
  let last = card;
  for (let at = index + 1, row = next; row; row = cards[++at]) {
    if (row.kind === 'row') last = row;
    else if (row.kind !== 'comment') break;
  }
  return last;
}

function isData({ kind, word }: InputCard): boolean {
  return kind === 'command' && (word === 'basis' || GEOMETRY_WORDS.has(word));
}

function classifySection({ card, first }: CardExtent, input: InputModel): OutlineKind | undefined {
  const { kind, word } = card;
  if (kind === 'title' || kind === 'include') return kind;
  if (kind === 'proc' || kind === 'bracedProc') return 'procedure';
  if (kind === 'do' || kind === 'if') return 'block';
  if (isData(card)) return 'data';
  const isCall = kind === 'command' && input.procedures.has(word);
  return isCall || isStep(card, first, input) ? 'step' : undefined;
}

function describeCard(
  card: InputCard,
  section: OutlineKind,
): Pick<OutlineEntry, 'label' | 'detail' | 'nameSpan'> {
  if (section === 'procedure') {
    const name = procedureName(card);
    return { label: shortened(name.text), detail: 'procedure', nameSpan: spanOf(name) };
  }
  const rest = restOf(card).text.replace(/^[\s,=]+/, '');
  const detail = shortened(rest.replace(/\s+/g, ' '));
  const nameSpan = wordSpan(card);
  if (section === 'title') return { label: detail || card.word, detail: '', nameSpan };
  return { label: shortened(card.word || card.text), detail, nameSpan };
}

/** A closing card on a line of its own stays in view. */
function lastHiddenLine({ source, start }: InputCard): number {
  const line = lineAt(source, start);
  return /^\s*(\}|end)/i.test(lineOf(source, line).text) ? line - 1 : line;
}

function commentFolds(cards: readonly InputCard[]): Fold[] {
  const lines = cards.flatMap(({ kind, source, start }) => {
    const line = kind === 'comment' ? lineAt(source, start) : undefined;
    return line && lineOf(source, line).text.trimStart().startsWith('!') ? line : [];
  });
  return foldComments(lines);
}
