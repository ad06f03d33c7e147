// The hovers on items, includes, variables and host markers.
import { spanInLine, touches, type Position, type Span } from '#common/span';
import { counted, listed, sizeText } from '#common/words';
import type { Hover } from '#server/languages/shared/adapter';
import type { Include } from '#server/languages/shared/analysis';
import { fullSpelling, KINDS } from '#server/languages/vdbench/keywords/table';
import {
  itemSpan,
  label,
  listIn,
  wordsIn,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { hasVariableRate } from '#server/languages/vdbench/model/jobs';
import { RATE_LIST } from '#server/languages/vdbench/model/meaning';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { getSecrets } from '#server/languages/vdbench/secrets';
import { isComment } from '#server/languages/vdbench/syntax/readText';
import type { VariableUse } from '#server/languages/vdbench/syntax/substitution';
import { endLineOf, linesOf, locateCursor } from '../cursor';
import { itemsSummary, keywordDoc, escapeText, strong } from '../describe';
import { getDirectiveHover } from '../directives';
import { concurrencyText } from '../hints';
import { findMatches } from '../mentions';
import { definitionParts, precedenceNotes } from './definition';
import { valueText } from './value';

interface HoverContent {
  readonly span: Span;
  /** Paragraphs of Markdown. */
  readonly parts: readonly string[];
}

const HOST_MARKERS = /[$!]host|#hosts?/g;

const MAX_MATCHES = 12;

export function getHover(profile: Profile, position: Position): Hover | undefined {
  const substitution = describeSubstitution(profile, position);
  const subject = describeSubject(profile, position);
  const span = substitution?.span ?? subject?.span;
  const parts = [...(substitution?.parts ?? []), ...(subject?.parts ?? [])];
  if (!span || parts.length === 0) return undefined;
  return { span, markdown: getSecrets(profile).hideValues(parts.join('\n\n')) };
}

function describeSubject(profile: Profile, position: Position): HoverContent | undefined {
  const directive = getDirectiveHover(profile, position);
  if (directive) return { span: directive.span, parts: [directive.markdown] };
  const include = profile.text.includes.find(({ span }) => touches(span, position));
  if (include) return { span: include.span, parts: includeParts(profile, include) };
  const { definition, item } = locateCursor(profile, position);
  if (!item) return undefined;
  const parts =
    item === definition.head
      ? definitionParts(profile, definition)
      : itemParts(profile, definition, item, position);
  return { span: itemSpan(item), parts };
}

/** The whole path is shown, since Vdbench can pick a file from the parent folder. */
function includeParts({ catalogs }: Profile, { file }: Include): string[] {
  if (!file) return [];
  const counts = KINDS.flatMap((kind) => {
    const { length } = catalogs[kind].members.filter(
      ({ head }) => head?.statement.lines[0].file === file.path,
    );
    return length > 0 ? [counted(length, kind)] : [];
  });
  const defined = counts.length > 0 ? `, which defines ${listed(counts)}` : '';
  return [`Reads ${strong(file.path)}${defined}.`];
}

function describeSubstitution(profile: Profile, position: Position): HoverContent | undefined {
  const use = profile.text.variableUses.find(({ span }) => touches(span, position));
  if (!use) return describeHostMarker(profile, position);
  return {
    span: use.span,
    parts: [`The variable ${escapeText(use.name)} ${stateText(profile, use)}.`],
  };
}

function stateText(profile: Profile, { name, value }: VariableUse): string {
  const secrets = getSecrets(profile);
  if (secrets.isSecretVariable(name, value)) return 'is a secret, so its value is never shown';
  if (value === undefined) {
    return 'has no value. Set it under `variables` in `benchlens.json`, or in VS Code with the quick fix **Set value…**';
  }
  return `is ${strong(secrets.hide(value))}`;
}

function describeHostMarker(profile: Profile, position: Position): HoverContent | undefined {
  const { file, line } = position;
  const text = linesOf(profile, file)[line - 1] ?? '';
  if (isComment(text) || line >= (endLineOf(profile, file) ?? Infinity)) return undefined;
  for (const { 0: marker, index } of text.matchAll(HOST_MARKERS)) {
    const span = spanInLine(file, line, index + 1, index + 1 + marker.length);
    if (touches(span, position)) return { span, parts: [markerText(profile, marker)] };
  }
  return undefined;
}

function markerText({ catalogs }: Profile, marker: string): string {
  const labels = catalogs.hd.members.map(({ name }) => name);
  if (marker === '#hosts') return `The number of hosts: **${labels.length}**.`;
  const values = labels.flatMap((host, index) => {
    if (host === 'fileserver') return [];
    return marker === '#host' ? [String(index)] : [escapeText(host)];
  });
  return `Repeats the definition for each host, with ${listed(values)} in this place.`;
}

/** What is particular to this item comes first, and the keyword's own page last. */
function itemParts(
  profile: Profile,
  definition: Definition,
  item: Item,
  position: Position,
): string[] {
  const { keyword, syntax } = item;
  if (!keyword) return [];
  const name = `**${fullSpelling(keyword, syntax.keyword)}**`;
  const meaning = explainValue(profile, definition, item);
  return [
    meaning === undefined ? name : `${name}: ${escapeText(meaning)}`,
    ...wordParts(item),
    ...concurrencyParts(profile, definition, item),
    ...matchParts(profile, findMatches(profile, item, definition.section, position)),
    ...precedenceNotes(profile, definition, item),
    '---',
    keywordDoc(keyword),
  ];
}

/** Returns nothing where the value means just what it says. */
function explainValue(profile: Profile, definition: Definition, item: Item): string | undefined {
  const { keyword, key, value, syntax } = item;
  if (!keyword || value === undefined) return undefined;
  const amounts = listIn(value);
  const isWords = amounts.length > 0 && amounts.every((amount) => typeof amount === 'string');
  if (isWords && keyword.type.unit === undefined) return undefined;

  const text = valueText(profile, definition, item);
  const isLoop = keyword.loop !== undefined || (key === RATE_LIST && !hasVariableRate(definition));
  if (isLoop && amounts.length > 1)
    return `a loop over ${counted(amounts.length, 'value')}: ${text}`;
  const bytes = Number(amounts[0]);
  if (bytes >= 1024 && text === sizeText(bytes)) return `${text} (${counted(bytes, 'byte')})`;
  return text === '' || text === syntax.text ? undefined : text;
}

/** The meaning of each word of the value, such as `restart` or `o_dsync`. */
function wordParts({ keyword, value }: Item): string[] {
  // The words of `seekpct` are told as its value.
  if (keyword?.type.unit === 'percent') return [];
  const offers = keyword?.type.offers ?? [];
  const words = wordsIn(value);
  const whole = offers.find(({ word }) => word === `(${words.join(',')})`);
  const used = whole ? [whole] : offers.filter(({ word }) => words.includes(word));
  const lines = used.flatMap(({ word, doc }) => (doc === undefined ? [] : [`\`${word}\`: ${doc}`]));
  return lines.length > 0 ? [lines.join('  \n')] : [];
}

/** An rd's `threads` count for each sd or fwd, so the total can be several times the number. */
function concurrencyParts(profile: Profile, definition: Definition, { keyword }: Item): string[] {
  const job = keyword?.loop === 'threads' && profile.jobs.find(({ rd }) => rd === definition);
  const total = job && concurrencyText(job, profile);
  return total ? [`This rd has **${total}**.`] : [];
}

function matchParts(profile: Profile, members: readonly Definition[]): string[] {
  const [first] = members;
  if (!first) return [];
  if (members.length === 1) {
    // A copy's own items still hold the place of its number.
    const summary = first.copy ? '' : itemsSummary(profile, first.items);
    return [
      `Matches ${escapeText(label(first))}${summary === '' ? '.' : `: ${escapeText(summary)}`}`,
    ];
  }
  const names = members.map(({ name }) => escapeText(name));
  return [`Matches ${counted(names.length, first.section)}: ${listed(names, 'and', MAX_MATCHES)}.`];
}
