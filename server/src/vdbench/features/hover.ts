import { touches, type Position, type Span } from '../../common/span';
import { counted, listed, markdownText, shortened } from '../../common/words';
import type { Keyword, Section } from '../keywords/keyword';
import { fullSpelling, keywordFor, SECTION_DOCS } from '../keywords/table';
import {
  effectiveSettings,
  itemSpan,
  label,
  ownSetting,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { hasVariableRate } from '../model/jobs';
import type { Profile } from '../model/profile';
import { RATE_LIST } from '../model/reading';
import { spotAt } from './cursor';
import { keywordDoc, plainText, ratePairsText, treeSummary } from './describe';
import { matchedAt, referredKind } from './mentions';
import { precedenceNotes, templateText } from './precedence';

export interface Hover {
  readonly span: Span;
  /** Users' text in it is inert. */
  readonly markdown: string;
}

/** The parameters that a definition's hover shows even where nobody has set them. */
const ALWAYS_SHOWN: Readonly<Partial<Record<Section, readonly string[]>>> = {
  sd: ['threads'],
  wd: ['xfersize', 'rdpct', 'seekpct'],
  fsd: ['depth', 'width', 'files', 'sizes'],
  fwd: ['operation', 'xfersize', 'fileio', 'threads'],
  rd: ['elapsed', 'interval', 'warmup'],
};

const TABLE_HEAD = ['| Parameter | Value | From |', '|:--|:--|:--|'];
const MOST_MATCHES = 20;
const MOST_NAMES_IN_ROW = 8;
const LONGEST_VALUE = 400;

export function hoverAt(profile: Profile, position: Position): Hover | undefined {
  const { definition, item } = spotAt(profile, position);
  const variable = profile.text.variableUses.find(({ span }) => touches(span, position));
  const parts: string[] = [];
  if (variable?.value !== undefined) {
    parts.push(`The variable ${markdownText(variable.name)} is ${strong(variable.value)}.`);
  }
  if (item && item === definition.head) {
    parts.push(...definitionParts(definition));
  } else if (item?.keyword) {
    const name = fullSpelling(item.keyword, item.syntax.keyword);
    parts.push(
      `**${name}**: ${keywordDoc(item.keyword)}`,
      ...valueParts(item, definition),
      ...matchParts(profile, item, position),
      ...precedenceNotes(profile, definition, item),
    );
  }
  const span = item ? itemSpan(item) : variable?.span;
  return span && parts.length > 0 ? { span, markdown: parts.join('\n\n') } : undefined;
}

function definitionParts(definition: Definition): string[] {
  const { section, isTemplate } = definition;
  const { title, doc } = SECTION_DOCS[section];
  const role = isTemplate ? `What the ${section}s below it start from.` : doc;
  const parts = [`${strong(label(definition))}: ${title}. ${role}`];
  const rows = [...settingRows(definition), ...(isTemplate ? [] : defaultRows(definition))];
  if (rows.length > 0) parts.push([...TABLE_HEAD, ...rows].join('\n'));
  const tree = treeSummary(definition);
  if (tree !== undefined) parts.push(`${tree}.`);
  return parts;
}

function settingRows(definition: Definition): string[] {
  return [...effectiveSettings(definition).values()].flatMap((item) => {
    if (!item.keyword || item.value === undefined) return [];
    const isOwn = ownSetting(definition, item.key) === item;
    const origin = isOwn ? '' : templateText(item, definition);
    return row(item.keyword, valueText(item, definition), origin);
  });
}

function defaultRows(definition: Definition): string[] {
  const settings = effectiveSettings(definition);
  const unset = (ALWAYS_SHOWN[definition.section] ?? []).filter((key) => !settings.has(key));
  return unset.flatMap((key) => {
    const keyword = keywordFor(definition.section, key);
    if (keyword?.initial === undefined) return [];
    return row(keyword, plainText(keyword.initial, keyword), "Vdbench's default");
  });
}

/** Words and paths mean just what they say, so only amounts and switches are explained. */
function valueParts(item: Item, definition: Definition): string[] {
  const { keyword, key, value } = item;
  const isAmount = keyword?.type.unit !== undefined || key === 'count';
  const isExplained = value !== undefined && (isAmount || typeof value === 'boolean');
  return isExplained ? [`Here: ${strong(valueText(item, definition))}`] : [];
}

function matchParts(profile: Profile, item: Item, position: Position): string[] {
  const kind = referredKind(item);
  const names = matchedAt(profile, item, position).map(({ name }) => markdownText(name));
  if (!kind || names.length === 0) return [];
  return [`Matches ${counted(names.length, kind)}: ${listed(names, 'and', MOST_MATCHES)}.`];
}

function valueText({ key, keyword, value, syntax }: Item, definition: Definition): string {
  if (!keyword || value === undefined) return syntax.text;
  if (keyword.type.refersTo) {
    // A long range is clearer as written.
    const names = wordsIn(value);
    return names.length > MOST_NAMES_IN_ROW ? syntax.text : names.join(', ');
  }
  if (key !== RATE_LIST) return plainText(value, keyword);
  if (hasVariableRate(definition)) return ratePairsText(value);
  return plainText(value, { ...keyword, loop: keyword.name });
}

function row({ name, sets }: Keyword, value: string, origin: string): string {
  // The value of `writepct` is held as the share of reads.
  const parameter = sets === 'rdpct' ? sets : name;
  return `| ${parameter} | ${markdownText(shortened(value, LONGEST_VALUE))} | ${origin} |`;
}

function strong(text: string): string {
  // Markdown takes no emphasis that is empty, or that ends in a blank.
  const shown = shortened(text.trim(), LONGEST_VALUE) || '""';
  return `**${markdownText(shown)}**`;
}
