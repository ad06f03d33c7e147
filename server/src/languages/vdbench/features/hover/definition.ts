// The hover on a definition's name: each effective value, and where it comes from.
import { counted, listed } from '#common/words';
import type { Section } from '#server/languages/vdbench/keywords/keyword';
import { SECTION_DOCS } from '#server/languages/vdbench/keywords/table';
import {
  allSettings,
  effectiveSettings,
  label,
  written,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { isSpecial, type Profile } from '#server/languages/vdbench/model/profile';
import { treeSummary } from '../describe';
import { inert, strong, table } from './markdown';
import { replacersText, templateText } from './precedence';
import { runParts } from './run';
import { initialText, valueText } from './value';

/** The parameters that are shown even where nobody has set them. */
const ALWAYS_SHOWN: Readonly<Partial<Record<Section, readonly string[]>>> = {
  sd: ['threads'],
  wd: ['xfersize', 'rdpct', 'seekpct'],
  fsd: ['depth', 'width', 'files', 'sizes'],
  fwd: ['operation', 'xfersize', 'fileio', 'threads'],
  rd: ['elapsed', 'interval', 'warmup'],
};

const HEADER = ['Parameter', 'Value', 'From', 'Replaced by'];

/** Of the items of one keyword that adds up. */
const MOST_REPEATS = 8;

export function definitionParts(profile: Profile, definition: Definition): string[] {
  const tree = treeSummary(definition);
  const rows = [...settingRows(profile, definition), ...initialRows(profile, definition)];
  return [
    `${strong(label(definition))}: ${roleOf(definition)}`,
    ...copyParts(profile, definition),
    ...(tree === undefined ? [] : [`${tree}.`]),
    ...table(HEADER, rows),
    ...runParts(profile, definition),
  ];
}

function roleOf(definition: Definition): string {
  const { section, name, isTemplate } = definition;
  if (isTemplate) return `what the ${section}s below it start from.`;
  if (!isSpecial(definition)) return `${SECTION_DOCS[section].title}.`;
  return `the settings of ${name === 'format' ? 'format runs' : 'the recovery run'}.`;
}

function copyParts({ catalogs }: Profile, definition: Definition): string[] {
  const { section } = definition;
  if (section === 'general') return [];
  const copies = catalogs[section].members.filter(
    (member) => member.copy && written(member) === definition,
  );
  const names = copies.map(({ name }) => inert(name));
  return names.length > 0 ? [`Makes ${counted(names.length, section)}: ${listed(names)}.`] : [];
}

function settingRows(profile: Profile, definition: Definition): string[][] {
  const items = [...effectiveSettings(definition).values()].flatMap((item) =>
    item.keyword?.repeats === 'add'
      ? allSettings(definition, item.key).slice(0, MOST_REPEATS)
      : [item],
  );
  return items.map((item) => [
    parameterOf(item),
    inert(valueText(profile, definition, item)),
    definition.items.includes(item) ? '' : templateText(item, definition),
    replacersText(profile, definition, item.key),
  ]);
}

function initialRows(profile: Profile, definition: Definition): string[][] {
  // Format runs have defaults of their own.
  if (definition.isTemplate || isSpecial(definition)) return [];
  const settings = effectiveSettings(definition);
  const unset = (ALWAYS_SHOWN[definition.section] ?? []).filter((key) => !settings.has(key));
  return unset.map((key) => [
    key,
    initialText(profile, definition, key) ?? '',
    "Vdbench's default",
    replacersText(profile, definition, key),
  ]);
}

function parameterOf({ keyword, key }: Item): string {
  // The value of `writepct` is held as the share of reads.
  return key === 'rdpct' ? key : (keyword?.name ?? key);
}
