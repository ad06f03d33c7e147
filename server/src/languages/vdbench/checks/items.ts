import { replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import type { Section } from '../keywords/keyword';
import { isKind } from '../keywords/table';
import {
  allSettings,
  itemSpan,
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
import { reportProblem } from '../syntax/stream';
import { removeItem } from './edits';
import { reportUnknownKeyword } from './unknownKeyword';

/** In each section, the parameter whose items can seem to mean something else. */
const DECEPTIVE_KEYS: Partial<Record<Section, string>> = {
  sd: 'journalDirectory',
  fsd: 'journalDirectory',
  fwd: 'fileselect',
  rd: 'forcomp',
};

/** Reports what is wrong with each item by itself, or beside the others of its definition. */
export function checkItems(profile: Profile, report: Reporter): void {
  for (const statement of profile.statements) {
    if (statement.syntax.problems.length === 0) continue;
    for (const problem of statement.syntax.problems) reportProblem(report, statement, problem);
  }
  let inUse: Set<Item | undefined> | undefined;
  const isInUse = (item: Item): boolean => (inUse ??= latentItemsInUse(profile)).has(item);

  checkDefinition(profile.general, profile, isInUse, report);
  for (const definition of profile.definitions) {
    if (definition.isOrdinary && !hasDeceptiveItem(definition)) continue;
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
    else if (item.key === DECEPTIVE_KEYS[definition.section])
      checkAppearance(definition, item, report);
  }
  checkRepeats(definition, report);
}

function hasDeceptiveItem(definition: Definition): boolean {
  const key = DECEPTIVE_KEYS[definition.section];
  return key !== undefined && ownSetting(definition, key) !== undefined;
}

function reportProblems(item: Item, isInUse: (item: Item) => boolean, report: Reporter): void {
  for (const problem of item.problems) {
    const severity = problem.isLatent && !isInUse(item) ? 'warning' : problem.severity;
    reportProblem(report, item.statement, { ...problem, severity });
  }
}

/** The transfer sizes, open flags and references that Vdbench really uses. */
function latentItemsInUse({ kind, sections, catalogs, jobs }: Profile): Set<Item | undefined> {
  const all = kind === 'raw' ? sections.wd : catalogs.fwd.members;
  const used = new Set(all.map((workload) => setting(workload, STORAGE_KEY[kind])));
  for (const { rd, workloads } of jobs) {
    used.add(setting(rd, WORKLOAD_KEY[kind]));
    for (const { definition, reference, targets } of workloads) {
      used.add(reference).add(setting(definition, 'host'));
      if (!setting(rd, 'forxfersize')) used.add(setting(definition, 'xfersize'));
      for (const target of targets.sorts) {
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
    const message = `Vdbench takes ${name}= only once here.${listAdvice}`;
    report.add('repeated-keyword', itemSpan(item), message, { severity: 'error' });
  } else if (isKind(item.key) && standsAlone(item) && earlier.statement !== item.statement) {
    const message = `This is no new definition: it replaces the ${name}=${earlier.syntax.text} of the definition above.`;
    report.add('joins-previous-definition', itemSpan(item), message);
  } else if (earlier.value !== undefined && item.value !== undefined) {
    const message = `This has no effect, since a later ${item.syntax.keyword}=${item.syntax.text} replaces it.${listAdvice}`;
    report.add('repeated-keyword', itemSpan(earlier), message, { fix: removeItem(earlier) });
  }
}

/** Items that Vdbench reads as something other than they seem. */
function checkAppearance(definition: Definition, item: Item, report: Reporter): void {
  const { key, syntax } = item;
  if (item.value === undefined || report.isFull('warning')) return;
  if (key === 'fileselect' && 'file'.startsWith(syntax.keyword) && !syntax.isList) {
    const message = `${syntax.keyword}= is short for fileselect=, not for fileio=.`;
    const fix = replacement('Write fileselect', keywordSpan(item), 'fileselect');
    report.add('misleading-abbreviation', keywordSpan(item), message, { fix });
  } else if (key === 'journalDirectory' && /^(y|yes|n|no|recover|noflush)$/.test(syntax.text)) {
    const message = `On ${label(definition)} this names a journal directory called '${syntax.text}'. To switch journaling, put it before the first definition.`;
    report.add('joins-previous-definition', valueSpan(item), message);
  } else if (
    key === 'forcomp' &&
    !syntax.keyword.startsWith('for') &&
    isDetached(definition, item)
  ) {
    const message = `This applies to ${label(definition)} alone. For all runs, put it before the first definition.`;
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
