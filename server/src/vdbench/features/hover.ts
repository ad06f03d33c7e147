import { basename } from 'node:path';
import { touches, type Position, type Span } from '../../common/span';
import { counted, grouped, listed, markdownText, sizeText } from '../../common/words';
import { keyOf, type Keyword, type Section } from '../keywords/keyword';
import { fullSpelling, keywordFor, SECTION_DOCS } from '../keywords/table';
import {
  effectiveSettings,
  itemSpan,
  label,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import type { Profile } from '../model/profile';
import { RATE_LIST } from '../model/reading';
import { fileCount, shapeOf, treeBytes } from '../model/storage';
import { referredKind, spotAt } from './cursor';
import { keywordDoc, plainText } from './describe';

export interface Hover {
  readonly span: Span;
  readonly markdown: string;
}

/** The parameters that a definition's hover shows even where nobody has set them. */
const ALWAYS_SHOWN: Partial<Record<Section, readonly string[]>> = {
  sd: ['threads'],
  wd: ['xfersize', 'rdpct', 'seekpct'],
  fsd: ['depth', 'width', 'files', 'sizes'],
  fwd: ['operation', 'xfersize', 'fileio', 'threads'],
  rd: ['elapsed', 'interval', 'warmup'],
};

export function hoverAt(profile: Profile, position: Position): Hover | undefined {
  const { definition, item } = spotAt(profile, position);
  const variable = profile.text.variableUses.find(({ span }) => touches(span, position));
  const parts: string[] = [];
  if (variable?.value !== undefined)
    parts.push(`The variable is **${markdownText(variable.value)}**.`);
  if (item && item === definition.head) parts.push(...definitionParts(definition));
  else if (item?.keyword) parts.push(...itemParts(profile, definition, item, item.keyword));
  const span = item ? itemSpan(item) : variable?.span;
  return span && parts.length > 0 ? { span, markdown: parts.join('\n\n') } : undefined;
}

function definitionParts(definition: Definition): string[] {
  const { section, isTemplate } = definition;
  const { title, doc } = SECTION_DOCS[section];
  const role = isTemplate ? `What the ${section}s below it start from.` : doc;
  const settings = effectiveSettings(definition);
  const rows = [...settings.values()].flatMap((item) => {
    const isOwn = definition.items.includes(item);
    const origin = isOwn ? '' : `${section}=default, ${placeText(item, definition)}`;
    return item.keyword && item.value !== undefined
      ? [row(item.keyword, valueText(item), origin)]
      : [];
  });
  for (const key of isTemplate ? [] : (ALWAYS_SHOWN[section] ?? [])) {
    const keyword = keywordFor(section, key);
    if (settings.has(key) || keyword?.initial === undefined) continue;
    const value = plainText(keyword.initial, { key, unit: keyword.type.unit, isLoop: false });
    rows.push(row(keyword, value, "Vdbench's default"));
  }
  const table =
    rows.length > 0 ? [['| | Value | From |', '|:--|:--|:--|', ...rows].join('\n')] : [];
  const shape = shapeOf(definition);
  const tree =
    section === 'fsd' && !isTemplate
      ? [`${grouped(fileCount(shape))} files, ${sizeText(treeBytes(shape))}.`]
      : [];
  return [`**${markdownText(label(definition))}**: ${title}. ${role}`, ...table, ...tree];
}

function itemParts(
  profile: Profile,
  definition: Definition,
  item: Item,
  keyword: Keyword,
): string[] {
  const parts = [`**${fullSpelling(keyword, item.syntax.keyword)}**: ${keywordDoc(keyword)}`];
  if (item.value === undefined) return parts;
  const kind = referredKind(item);
  if (kind) {
    const { members } = profile.catalogs[kind].select(item);
    const names = listed(
      members.map(({ name }) => markdownText(name)),
      'and',
      20,
    );
    if (members.length > 0) parts.push(`Matches ${counted(members.length, kind)}: ${names}.`);
  } else if (
    keyword.type.unit !== undefined ||
    item.key === 'count' ||
    typeof item.value === 'boolean'
  ) {
    parts.push(`Here: **${markdownText(valueText(item))}**`);
  }
  const inherited = definition.inherited.get(item.key);
  if (inherited && keyword.repeats !== 'add') {
    const was = markdownText(inherited.syntax.text);
    parts.push(
      `Replaces the ${was} of ${definition.section}=default, ${placeText(inherited, definition)}.`,
    );
  }
  const overriders = overridingRds(profile, definition, keyword);
  if (overriders.length > 0) parts.push(`Replaced by rd ${listed(overriders.map(markdownText))}.`);
  return parts;
}

/** The rds that use a workload or its storage, and give this parameter themselves. */
function overridingRds({ jobs }: Profile, definition: Definition, keyword: Keyword): string[] {
  const key = keyOf(keyword);
  const overriding = jobs.filter(({ rd, loops, workloads }) => {
    const gives =
      loops.some(({ name }) => name === key) ||
      (/^(f?sd|openflags)$/.test(key) && effectiveSettings(rd).has(key));
    return (
      gives &&
      workloads.some(
        ({ definition: workload, targets }) =>
          workload === definition ||
          targets.members.some(({ items }) => items === definition.items),
      )
    );
  });
  return overriding.map(({ rd }) => rd.name);
}

function valueText({ key, keyword, value, syntax }: Item): string {
  // A range of names is clearer as written, and the password of `cloud` is not in the value.
  if (keyword?.type.refersTo)
    return wordsIn(value).length > 8 ? syntax.text : wordsIn(value).join(', ');
  const isLoop = keyword?.loop !== undefined || key === RATE_LIST;
  return plainText(value ?? '', { key, unit: keyword?.type.unit, isLoop });
}

function row(keyword: Keyword, value: string, origin: string): string {
  const name = keyword.sets === 'rdpct' ? 'rdpct' : keyword.name;
  return `| ${name} | ${markdownText(value)} | ${origin} |`;
}

function placeText(item: Item, { head }: Definition): string {
  const { file, line } = itemSpan(item);
  const isElsewhere = head !== undefined && itemSpan(head).file !== file;
  return isElsewhere ? `line ${line} of ${markdownText(basename(file))}` : `line ${line}`;
}
