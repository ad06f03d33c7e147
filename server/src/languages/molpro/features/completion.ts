import snippets from '../../../../../syntaxes/molpro.snippets.json';
import {
  MAX_ENTRIES,
  filterByPrefix,
  NO_SUGGESTIONS,
  snippetEntry,
  unlessComplete,
  withoutDoubling,
  type Suggestions,
  type Completion,
  type Completions,
  type Word,
} from '#server/languages/shared/completion';
import { completeDirective } from '#server/languages/shared/directives/features';
import { startOf, type Position } from '#common/span';
import { describeSubject } from '../model/directives';
import { isIoTest } from '../model/jobs';
import type { InputModel, SymbolTable } from '../model/input';
import { spanBetween } from '../syntax/slice';
import { type InputCard, parseSettings, findMarker } from '../syntax/card';
import { COMMANDS, findCommand, DIRECTIVES } from '../keywords/commands';
import { OPTIONS } from '../keywords/options';
import { locateCursor, isOnWord, type CardCursor } from './navigation';
import { isSettingKey, SETTING_KEYS, SETTINGS, MARKER_DOC, settingDoc } from '../keywords/settings';

/** What may stand where the user has typed some characters. */
interface Proposal {
  readonly typed: string;
  /** Matches what is left of the word behind the cursor. */
  readonly restPattern?: RegExp;
  readonly entries: readonly Completion[];
  readonly isPartial?: boolean;
  readonly takesSnippets?: boolean;
}

const NOTHING: Proposal = { typed: '', entries: [] };

/** A unit follows an amount, and a status follows a number and a name. */
const FIELDS_BEFORE_OPTIONS: Readonly<Record<string, number>> = { memory: 1, file: 2 };

const COMMAND_ENTRIES = [...COMMANDS].map(([label, { doc }]): Completion => {
  return { label, kind: 'definition', detail: 'command', doc };
});

const DIRECTIVE_ENTRIES = [...DIRECTIVES].map(([label, doc]): Completion => {
  return { label, kind: 'keyword', detail: 'directive', doc };
});

export function getCompletions(input: InputModel, at: Position): Completions {
  const cursor = locateCursor(input, at);
  if (!cursor) return { span: startOf(at), entries: [], isPartial: false };
  const { source, offset, line } = cursor;
  const directive = completeDirective(line.text, at, () => describeSubject('iotest'));
  if (directive && line.text.trimStart().startsWith('!')) return directive;
  const { typed, restPattern = /^\w*/, entries, isPartial = false } = propose(cursor, input);
  const after = source.text.slice(offset, line.start + line.text.length);
  const rest = restPattern.exec(after)?.[0] ?? '';
  const suggestions = unlessUnknownWord({ entries, isPartial }, { typed, rest });
  const span = spanBetween(source, offset - typed.length, offset + rest.length);
  return { span, ...withoutDoubling(suggestions, after.charAt(rest.length)) };
}

/** Molpro has more words than are known here, so one that matches no suggestion may be right. */
function unlessUnknownWord(suggestions: Suggestions, word: Word): Suggestions {
  const start = word.typed.toLowerCase();
  const isBegun = suggestions.entries.some(({ label }) => label.toLowerCase().startsWith(start));
  if (word.rest === '' && !isBegun && !/^\d/.test(start)) return NO_SUGGESTIONS;
  // A setting's key is not complete without its sign.
  return suggestions.entries.every(({ continues }) => continues)
    ? suggestions
    : unlessComplete(suggestions, word);
}

function propose(cursor: CardCursor, input: InputModel): Proposal {
  const { source, offset, line } = cursor;
  const previous = input.cards.findLast((card) => card.source === source && card.start < offset);
  const card = cursor.card && cursor.card.start < offset ? cursor.card : previous;
  const end = card ? card.start + card.text.length : -1;
  // Blanks at the end of a card are no part of it, though the user is still in it.
  const isInCard = card && end >= line.start && /^[ \t]*$/.test(source.text.slice(end, offset));
  if (card?.kind === 'end') return NOTHING;
  if (!isInCard || card.kind === 'open' || card.kind === 'close' || card.kind === 'label') {
    if (isInData(cursor, input) || cursor.card?.kind === 'comment' || cursor.card?.kind === 'title')
      return NOTHING;
    return withSnippets(proposeWords('', commandAround(cursor, input), input), cursor, input);
  }
  const before = source.text.slice(Math.max(card.start, line.start), offset);
  if (card.kind === 'comment') return proposeSettings(card, before, input);
  if (card.kind === 'title' || card.kind === 'text' || card.kind === 'row') {
    return card.kind === 'row' || /\$\w*$/.test(before) ? proposeVariables(before, input) : NOTHING;
  }
  const isFirstField =
    card.start >= line.start && (/^[\w-]*$/.test(before) || isOnWord(card, offset));
  if (!isFirstField) return proposeFields(card, before, input);
  return withSnippets(proposeWords(before, input.owners.get(card), input), cursor, input);
}

/** The whole command at the cursor is replaced. A snippet needs a line of its own, outside braces. */
function withSnippets(
  offer: Proposal,
  { offset, line, card }: CardCursor,
  input: InputModel,
): Proposal {
  const left = card && isOnWord(card, offset) ? card.start + card.word.length - offset : 0;
  const whole = { ...offer, restPattern: new RegExp(`^.{${left}}[\\w-]*`) };
  const isAlone = /^\s*[\w-]*\s*$/.test(line.text);
  if (!isAlone || !offer.takesSnippets) return whole;
  const isEmpty = input.cards.every((other) => other === card || other.kind === 'comment');
  const fitting = Object.values(snippets).filter((one) => isEmpty || !('isFileTemplate' in one));
  const own = fitting.map(snippetEntry);
  return { ...whole, entries: isEmpty ? [...own, ...offer.entries] : [...offer.entries, ...own] };
}

/** The nearest first. */
function cardsBefore({ source, offset }: CardCursor, { cards }: InputModel): InputCard[] {
  return cards
    .filter((card) => card.source === source && card.start < offset && card.kind !== 'comment')
    .toReversed();
}

function isInData(cursor: CardCursor, input: InputModel): boolean {
  const [last, earlier] = cardsBefore(cursor, input);
  if (last?.kind === 'row') return !last.word.startsWith('end');
  const opener = last?.kind === 'open' ? earlier : last;
  return /^(geom(etry)?|basis)\s*=?$/i.test(opener?.text ?? '');
}

/** The command in whose braces a new card would stand. */
function commandAround(cursor: CardCursor, input: InputModel): InputCard | undefined {
  const [last, earlier] = cardsBefore(cursor, input);
  if (last?.kind !== 'command' && last?.kind !== 'text') return undefined;
  return input.owners.get(last) ?? (earlier?.kind === 'open' ? last : undefined);
}

function proposeWords(
  whole: string,
  owner: InputCard | undefined,
  { procedures }: InputModel,
): Proposal {
  // No directive of `iotest` is published.
  if (owner) return isIoTest(owner) ? NOTHING : { typed: whole, entries: DIRECTIVE_ENTRIES };
  const prefix = /^(?:(?:df|ldf|pno)-)+/i.exec(whole)?.[0] ?? '';
  const typed = whole.slice(prefix.length);
  if (prefix !== '') {
    return { typed, entries: COMMAND_ENTRIES.filter(({ label }) => findCommand(label)?.isStep) };
  }
  const own = proposeNames(procedures, typed, 'name');
  const entries = [...own.entries, ...COMMAND_ENTRIES, ...DIRECTIVE_ENTRIES];
  return { ...own, entries, takesSnippets: true };
}

function proposeFields(card: InputCard, before: string, input: InputModel): Proposal {
  const options =
    card.kind === 'command' ? OPTIONS.get(card.word.replace(/^l?df-/, '')) : undefined;
  const typed = /[\w*+-]{0,40}$/.exec(before.slice(-40))?.[0] ?? '';
  const lead = before.slice(0, before.length - typed.length).trimEnd();
  const isValue = lead.endsWith('$') || (lead.endsWith('=') && card.word !== 'basis');
  const wanted = FIELDS_BEFORE_OPTIONS[card.word] ?? 0;
  const given = lead.split(/[\s,]+/).filter((field) => field !== '').length - 1;
  if (!options || isValue || /^\d+$/.test(typed)) return proposeVariables(before, input);
  const fitting = options.filter((option) => given >= wanted || option.endsWith('='));
  const entries = fitting.map((label): Completion => ({ label, kind: 'value' }));
  return { typed, restPattern: /^[\w*+-]*/, entries };
}

/** Only once a name is begun, since most fields are numbers and a list would be in the way. */
function proposeVariables(before: string, { variables }: InputModel): Proposal {
  const [, sign, typed = ''] = /(\$)?(\w{0,40})$/.exec(before.slice(-41)) ?? [];
  if (sign === undefined && !/^[a-z_]/i.test(typed)) return NOTHING;
  return proposeNames(variables(), typed, 'variable');
}

function proposeNames(definitions: SymbolTable, typed: string, kind: Completion['kind']): Proposal {
  const names = [...definitions.values()].flatMap(([first]) => first?.name.text ?? []);
  const fitting = filterByPrefix(names, typed, (name) => name).slice(0, MAX_ENTRIES);
  const entries = fitting.map((label) => ({ label, kind }));
  return { typed, entries, isPartial: names.length > MAX_ENTRIES };
}

function proposeSettings(comment: InputCard, before: string, { jobs }: InputModel): Proposal {
  const marker = findMarker(comment);
  if (!marker || before.length <= marker.text.length) {
    const typed = before.slice(1);
    if (marker || !'io_test'.startsWith(typed)) return NOTHING;
    const entry = { label: 'io_test', text: 'io_test ', doc: MARKER_DOC };
    return { typed, entries: [{ ...entry, kind: 'definition', continues: true }] };
  }
  const outsideQuotes = before.slice(1).replace(/"[^"]*"/g, '');
  if (/["!]/.test(outsideQuotes)) return NOTHING;
  const [first = '', value] = (before.split(/[\s,]/).at(-1) ?? '').split('=');
  if (value !== undefined) {
    const key = first.toLowerCase();
    const examples = isSettingKey(key) ? SETTINGS[key].examples : [];
    const entries = examples.map((label): Completion => ({ label, kind: 'value' }));
    // A directory may have any name, so one that is begun is left alone.
    return value.includes('"') || (key === 'scratch' && value !== '')
      ? NOTHING
      : { typed: value, restPattern: /^(?:"[^"]*"?|[^\s,!"])*/, entries };
  }
  const comments = jobs.find((job) => job.comments.includes(comment))?.comments ?? [comment];
  const items = comments.flatMap(parseSettings).filter((item) => item.value);
  const given = new Set(items.map(({ key }) => key.text.toLowerCase()));
  const entries = SETTING_KEYS.filter((key) => !given.has(key)).map((key): Completion => {
    return { label: key, kind: 'keyword', text: `${key}=`, doc: settingDoc(key), continues: true };
  });
  return { typed: first, entries };
}
