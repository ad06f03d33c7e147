import type { Fix } from '#common/finding';
import { nearest } from '#common/nearest';
import { listed, shortened } from '#common/words';
import type { Reporter } from '../findings';
import { SECTIONS, spellingsOf, type Section } from '../keywords/keyword';
import { findKeyword, isKind, KINDS, usableKeywords } from '../keywords/table';
import {
  allSettings,
  itemSpan,
  itemText,
  keywordSpan,
  label,
  ownSetting,
  setting,
  valueSpan,
  type Definition,
  type Item,
} from '../model/definition';
import { STORAGE_KEY, WORKLOAD_KEY } from '../model/jobs';
import type { Profile } from '../model/profile';
import { flagsItem } from '../model/storage';
import { isLiteral, reportProblem } from '../syntax/statements';
import { insertAbove, removalEdit, removeItem } from './edits';

/** In each section, the parameter whose items can seem to mean something else. */
const MISLEADING_KEYS: Partial<Record<Section, string>> = {
  sd: 'journalDirectory',
  fsd: 'journalDirectory',
  fwd: 'fileselect',
  rd: 'forcomp',
};

/** Keywords that users know from fio, from other sections and from Vdbench's own guide. */
const SYNONYMS = new Map([
  ['bs', 'xfersize'],
  ['blocksize', 'xfersize'],
  ['runtime', 'elapsed'],
  ['duration', 'elapsed'],
  ['ramp_time', 'warmup'],
  ['iodepth', 'threads'],
  ['numjobs', 'threads'],
  ['filename', 'lun'],
  ['rwmixread', 'rdpct'],
  ['readpct', 'rdpct'],
  ['forreadpct', 'forrdpct'],
  ['foriorate', 'iorate'],
  ['forfwdrate', 'fwdrate'],
  ['sizes', 'size'],
  ['xfersizes', 'xfersize'],
  ['operations', 'operation'],
]);

/** Reports what is wrong with each item by itself, or beside the others of its definition. */
export function checkItems(profile: Profile, report: Reporter): void {
  for (const statement of profile.statements) {
    if (statement.syntax.problems.length === 0) continue;
    for (const problem of statement.syntax.problems) reportProblem(report, statement, problem);
  }
  let inUse: Set<Item | undefined> | undefined;
  const isInUse = (item: Item): boolean => (inUse ??= listItemsInUse(profile)).has(item);

  checkDefinition(profile.general, profile, isInUse, report);
  for (const definition of profile.definitions) {
    const misleading = MISLEADING_KEYS[definition.section];
    if (definition.isClean && !(misleading && ownSetting(definition, misleading))) continue;
    checkDefinition(definition, profile, isInUse, report);
  }
}

function checkDefinition(
  definition: Definition,
  profile: Profile,
  isInUse: (item: Item) => boolean,
  report: Reporter,
): void {
  const { head, items } = definition;
  if (head && head.problems.length > 0) reportProblems(head, isInUse, report);
  for (const item of items) {
    if (item.problems.length > 0) reportProblems(item, isInUse, report);
    if (item.syntax.text === '') continue;
    if (!item.keyword) reportUnknownKeyword(profile, definition, item, report);
    else if (item.key === MISLEADING_KEYS[definition.section])
      checkMisleadingItem(definition, item, report);
  }
  checkRepeats(definition, report);
}

function reportProblems(item: Item, isInUse: (item: Item) => boolean, report: Reporter): void {
  for (const problem of item.problems) {
    const severity = problem.onlyIfUsed && !isInUse(item) ? 'warning' : problem.severity;
    reportProblem(report, item.statement, { ...problem, severity });
  }
}

/** The transfer sizes, open flags and references that Vdbench really uses. */
function listItemsInUse({ kind, sections, catalogs, jobs }: Profile): Set<Item | undefined> {
  const all = kind === 'raw' ? sections.wd : catalogs.fwd.members;
  const used = new Set(all.map((workload) => setting(workload, STORAGE_KEY[kind])));
  for (const { rd, workloads } of jobs) {
    used.add(setting(rd, WORKLOAD_KEY[kind]));
    for (const { definition, reference, targets } of workloads) {
      used.add(reference).add(setting(definition, 'host'));
      if (!setting(rd, 'forxfersize')) used.add(setting(definition, 'xfersize'));
      for (const target of targets.distinct) {
        used.add(flagsItem(rd, definition, target));
        for (const host of allSettings(target, 'host')) used.add(host);
      }
    }
  }
  return used;
}

function checkRepeats({ items }: Definition, report: Reporter): void {
  // Comparing in place is faster than a map for the handful of items that most definitions have.
  const seen = items.length > 12 ? new Map<string, Item>() : undefined;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (!item?.keyword || item.keyword.repeats === 'add') continue;
    const earlier = seen ? seen.get(item.key) : previousWithKey(items, index, item.key);
    seen?.set(item.key, item);
    if (earlier) reportRepeat(earlier, item, report);
  }
}

function previousWithKey(items: readonly Item[], index: number, key: string): Item | undefined {
  for (let before = index - 1; before >= 0; before--) {
    if (items[before]?.key === key) return items[before];
  }
  return undefined;
}

function reportRepeat(earlier: Item, item: Item, report: Reporter): void {
  const name = item.keyword?.name ?? '';
  const listAdvice = item.keyword?.type.refersTo ? ` To name several, write ${name}=(a,b).` : '';
  if (item.keyword?.repeats === 'fail') {
    const message = `Vdbench accepts ${name}= only once here.${listAdvice}`;
    report.add('repeated-keyword', itemSpan(item), message, { severity: 'error' });
  } else if (isKind(item.key) && standsAlone(item) && earlier.statement !== item.statement) {
    const message = `This does not start a new definition. It replaces ${name}=${earlier.syntax.text} in the definition above.`;
    report.add('joins-previous-definition', itemSpan(item), message);
  } else if (earlier.value !== undefined && item.value !== undefined) {
    const message = `This has no effect, because a later ${item.syntax.keyword}=${item.syntax.text} replaces it.${listAdvice}`;
    report.add('repeated-keyword', itemSpan(earlier), message, { fix: removeItem(earlier) });
  }
}

/** Items that Vdbench reads as something other than they seem. */
function checkMisleadingItem(definition: Definition, item: Item, report: Reporter): void {
  const { key, syntax } = item;
  if (item.value === undefined || report.isFull('warning')) return;
  if (key === 'fileselect' && 'file'.startsWith(syntax.keyword) && !syntax.isList) {
    const message = `${syntax.keyword}= is short for fileselect=, not for fileio=.`;
    report.add('misleading-abbreviation', keywordSpan(item), message, { write: 'fileselect' });
  } else if (key === 'journalDirectory' && /^(y|yes|n|no|recover|noflush)$/.test(syntax.text)) {
    const message = `On ${label(definition)} this names a journal directory called '${syntax.text}'. To turn journaling on or off, move it before the first definition.`;
    report.add('joins-previous-definition', valueSpan(item), message);
  } else if (
    key === 'forcomp' &&
    !syntax.keyword.startsWith('for') &&
    isDetached(definition, item)
  ) {
    const message = `This applies only to ${label(definition)}. To apply it to every rd, move it before the first definition.`;
    report.add('joins-previous-definition', itemSpan(item), message);
  }
}

/** On a line of its own, after a definition that is otherwise written with commas. */
function isDetached({ head, items }: Definition, item: Item): boolean {
  const previous = (items[items.indexOf(item) - 1] ?? head)?.statement.syntax;
  return standsAlone(item) && !previous?.endsWithComma && (previous?.items.length ?? 0) > 1;
}

function standsAlone({ statement }: Item): boolean {
  return statement.syntax.items.length === 1;
}

function reportUnknownKeyword(
  profile: Profile,
  { section }: Definition,
  item: Item,
  report: Reporter,
): void {
  if (report.isFull('error')) return;
  const typed = item.syntax.keyword;
  const written = keywordSpan(item);
  const span = typed === '' ? { ...written, endColumn: written.column + 1 } : written;
  if (isKind(typed) && !SECTIONS.some((other) => findKeyword(other, typed))) {
    report.add(
      'misplaced-definition',
      span,
      `Every ${typed} must come before the first ${section}. Move this one up.`,
    );
    return;
  }
  const homes = SECTIONS.filter((other) => isFullKeyword(other, typed));
  const synonym = SYNONYMS.get(typed);
  const hasSynonym = synonym !== undefined && findKeyword(section, synonym) !== undefined;
  if (homes.length > 0 && !hasSynonym) {
    const message = `${typed}= cannot be used ${placeText([section])}. It belongs ${placeText(homes)}.`;
    const fix = homes.includes('general') ? moveToTop(profile, item) : undefined;
    report.add('misplaced-keyword', span, message, { fix });
    return;
  }
  const meant = hasSynonym ? synonym : likelyKeyword(section, typed);
  const write = isLiteral(item.statement, item.syntax) ? meant : undefined;
  report.add('unknown-keyword', span, explainUnknown(section, typed, meant), { write });
}

function explainUnknown(section: Section, typed: string, meant: string | undefined): string {
  if (typed === '') return "There is no keyword before this '='.";
  if (typed === 'include') return 'include= works only at the start of a line, in lower case.';
  const unknown = `There is no keyword '${shortened(typed)}' ${placeText([section])}.`;
  if (/[^ -~]/.test(typed)) {
    return `${unknown} It contains a tab or a pasted character, which may be invisible.`;
  }
  if (meant !== undefined) return `${unknown} Did you mean ${meant}?`;
  return typed.length === 1 ? `${unknown} An abbreviation needs at least two letters.` : unknown;
}

function likelyKeyword(section: Section, typed: string): string | undefined {
  const visible = typed.replace(/[^!-~]/g, '');
  const spellings = [...usableKeywords(section).flatMap(spellingsOf), ...KINDS];
  if (visible === '') return undefined;
  const completions = spellings.filter((spelling) => spelling.startsWith(visible));
  if (completions.length > 0 && visible.length > 2) return completions[0];
  return visible.length > 1 ? nearest(visible, spellings) : undefined;
}

function isFullKeyword(section: Section, typed: string): boolean {
  const keyword = findKeyword(section, typed);
  return !!keyword && keyword.refused === undefined && spellingsOf(keyword).includes(typed);
}

function placeText(sections: readonly Section[]): string {
  const places = sections.map((section) => {
    if (section === 'general') return 'before the first definition';
    return `on ${section === 'wd' ? 'a' : 'an'} ${section}`;
  });
  return listed(places, 'or');
}

function moveToTop(profile: Profile, item: Item): Fix | undefined {
  const [first] = profile.definitions;
  const insertion = first && insertAbove(profile, first, [itemText(item)]);
  const deletion = removalEdit(item);
  if (!insertion || !deletion) return undefined;
  return { title: 'Move it before the first definition', edits: [insertion, deletion] };
}
