import type { Hover } from '#server/languages/shared/adapter';
import { hoverDirective } from '#server/languages/shared/directives/features';
import type { Position } from '#common/span';
import { counted, markdownText, shortened, sizeText } from '#common/words';
import { toPhrase } from '../model/directives';
import type { InputModel } from '../model/input';
import { parseAmounts, WORD_BYTES, countWords, type MemoryAmount } from '../model/memory';
import { contains, lineAt, spanOf } from '../syntax/slice';
import { wordSpan, type InputCard, parseSettings, findMarker } from '../syntax/card';
import { findCommand, DIRECTIVES } from '../keywords/commands';
import { locateCursor, isOnWord, findNameAt, type CardCursor } from './navigation';
import {
  isSettingKey,
  SETTINGS,
  ioTestDoc,
  MARKER_DOC,
  settingDoc,
  settingsTable,
  valueText,
} from '../keywords/settings';

const MAX_ASSIGNMENTS = 5;
const DECIMAL_UNITS = ['kB', 'MB', 'GB', 'TB'];

const FIXED_DOCS: Readonly<Record<string, string>> = {
  '***': 'The title of the job. The rest of the line is free text.',
  '---': 'Ends the input. Molpro reads nothing after it.',
};

export function getHover(input: InputModel, at: Position): Hover | undefined {
  const cursor = locateCursor(input, at);
  if (!cursor?.card) return undefined;
  const { card, offset } = cursor;
  if (card.kind === 'comment')
    return hoverDirective(toPhrase(card), at) ?? settingHover(card, offset, input);
  if (card.kind === 'command' && card.word === 'memory') {
    const amounts = parseAmounts(card).flatMap((amount) => amountText(amount) ?? []);
    return hover(spanOf(card), [wordDoc(card, input), ...amounts]);
  }
  const doc = isOnWord(card, offset) ? wordDoc(card, input) : undefined;
  if (doc === undefined) return variableHover(cursor, input);
  const job = input.jobs.find((candidate) => candidate.card === card);
  return hover(wordSpan(card), [doc, job && ioTestDoc(job.settings)]);
}

function hover(span: Hover['span'], paragraphs: readonly (string | undefined)[]): Hover {
  return { span, markdown: paragraphs.filter((text) => text !== undefined).join('\n\n') };
}

function wordDoc(card: InputCard, { owners, procedures }: InputModel): string | undefined {
  const { kind, word } = card;
  if (kind === 'row' || kind === 'assignment' || kind === 'bracedProc') return undefined;
  const procedure = procedures.get(word)?.[0]?.card;
  const own =
    procedure && `A procedure, defined on line ${lineAt(procedure.source, procedure.start)}.`;
  const command = findCommand(word.replaceAll(' ', ''))?.doc;
  const directive = DIRECTIVES.get(word);
  const known = owners.has(card) ? (directive ?? command) : (command ?? directive);
  const doc = own ?? (kind === 'title' || kind === 'end' ? FIXED_DOCS[word] : known);
  return doc === undefined ? undefined : `**${markdownText(shortened(word))}**: ${doc}`;
}

function amountText(amount: MemoryAmount): string | undefined {
  const name = amount.name?.text.toLowerCase();
  if (!amount.value || name === 'ga_prealloc') return undefined;
  const lead = name === undefined ? '' : `${markdownText(shortened(name))}: `;
  const words = countWords(amount);
  if (words === undefined) {
    const doubt =
      'Without a unit, the amount counts words or megawords, depending on the Molpro version.';
    return amount.unit ? undefined : lead + doubt;
  }
  const bytes = words * WORD_BYTES;
  const whose = name === undefined || name === 'stack' ? ' for each process' : '';
  const sizes = `**${decimalSize(bytes)}** (${sizeText(bytes)}, ${counted(bytes, 'byte')})`;
  return `${lead}${counted(words, 'word')} ${words === 1 ? 'is' : 'are'} ${sizes}${whose}.`;
}

function decimalSize(bytes: number): string {
  const power = DECIMAL_UNITS.findLastIndex((_, index) => bytes >= 1000 ** (index + 1)) + 1;
  return `${Number((bytes / 1000 ** power).toPrecision(4))} ${DECIMAL_UNITS[power - 1] ?? 'B'}`;
}

function settingHover(comment: InputCard, offset: number, { jobs }: InputModel): Hover | undefined {
  const marker = findMarker(comment);
  if (!marker) return undefined;
  const job = jobs.find(({ comments }) => comments.includes(comment));
  if (contains(marker, offset)) {
    return hover(spanOf(marker), [MARKER_DOC, job?.card && settingsTable(job.settings)]);
  }
  const item = parseSettings(comment).find((candidate) => contains(candidate, offset));
  const key = item?.key.text.toLowerCase() ?? '';
  if (!item || !isSettingKey(key)) return undefined;
  const counts = job?.items.get(key)?.start === item.start;
  const isValid = SETTINGS[key].read(item.value?.text ?? '') !== undefined;
  const value = job && counts && isValid ? `: ${valueText(key, job.settings)}` : '';
  return hover(spanOf(item), [`**${key}**${value}`, settingDoc(key)]);
}

function variableHover(cursor: CardCursor, { variables }: InputModel): Hover | undefined {
  const name = findNameAt(cursor);
  const definitions = name && variables().get(name.text.toLowerCase());
  if (!name || !definitions) return undefined;
  const shown = definitions.slice(0, MAX_ASSIGNMENTS).map(({ card }) => {
    return `- line ${lineAt(card.source, card.start)}: ${markdownText(shortened(card.text))}`;
  });
  const heading = `**${markdownText(shortened(name.text))}**: a variable, set in ${counted(definitions.length, 'place')}.`;
  return hover(spanOf(name), [heading, shown.join('\n')]);
}
