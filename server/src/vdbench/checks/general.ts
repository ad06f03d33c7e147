import { resolve, dirname } from 'node:path';
import { shortened } from '../../common/words';
import {
  itemSpan,
  numberOf,
  setting,
  valueOf,
  valueSpan,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import type { Profile } from '../model/profile';
import type { Report } from '../report';

/** The keys that cannot be used with data validation, and with concatenation, by section. */
const NOT_WITH_VALIDATION: Partial<Record<string, readonly string[]>> = {
  general: ['pattern'],
  sd: ['offset', 'align'],
  rd: ['forcomp'],
};
const NOT_WITH_CONCATENATION: Partial<Record<string, readonly string[]>> = {
  sd: ['range', 'offset', 'align', 'hitarea'],
  wd: ['rhpct', 'whpct'],
};

/** The general parameters, and what they rule out in the definitions. */
export function checkGeneral(profile: Profile, report: Report): void {
  const { general, validation } = profile;
  const concatenation = concatenationOf(profile);
  const dedup = dedupOf(profile);
  if (validation) checkExclusions(profile, validation, NOT_WITH_VALIDATION, report);
  if (concatenation) checkExclusions(profile, concatenation, NOT_WITH_CONCATENATION, report);
  else checkWdThreads(profile, report);
  if (dedup) {
    checkDedup(profile, dedup, report);
    checkExclusions(profile, dedup, { general: ['pattern'], rd: ['forcomp'] }, report);
  }

  const formatsAll =
    valueOf(general, 'formatsds') === true ? setting(general, 'formatsds') : undefined;
  const compression =
    numberOf(general, 'compratio') === 1 ? undefined : setting(general, 'compratio');
  reportConflict(validation, concatenation, report);
  reportConflict(formatsAll, concatenation, report);
  reportConflict(setting(general, 'pattern'), compression, report);
  if (compression && (numberOf(general, 'compratio') ?? 1) > 25) {
    report.add(
      'invalid-value',
      valueSpan(compression),
      'Vdbench cannot make data that compresses more than 25 to 1.',
    );
  }
  checkOutsiders(profile, report);
}

export function concatenationOf({ general }: Profile): Item | undefined {
  return valueOf(general, 'concatenatesds') === true
    ? setting(general, 'concatenatesds')
    : undefined;
}

/** Any dedup item switches deduplication on, also one on an sd. */
export function dedupOf({ general, catalogs }: Profile): Item | undefined {
  const dedupItem = ({ items, inherited }: Definition): Item | undefined =>
    items.find(isDedup) ?? (inherited.size > 0 ? [...inherited.values()].find(isDedup) : undefined);
  const sd = catalogs.sd.members.find(dedupItem);
  return dedupItem(general) ?? (sd && dedupItem(sd));
}

export function reportConflict(
  item: Item | undefined,
  other: Item | undefined,
  report: Report,
): void {
  if (item?.value === undefined || !other) return;
  const message = `Vdbench refuses ${item.syntax.keyword}= together with ${other.syntax.keyword}=${shortened(other.syntax.text)}.`;
  report.add('conflicting-settings', itemSpan(item), message);
}

function isDedup({ key }: Item): boolean {
  return key.startsWith('dedup');
}

function checkExclusions(
  { general, definitions }: Profile,
  cause: Item,
  excluded: Partial<Record<string, readonly string[]>>,
  report: Report,
): void {
  for (const { section, items } of [general, ...definitions]) {
    for (const item of items) {
      if (excluded[section]?.includes(item.key)) reportConflict(item, cause, report);
    }
  }
}

function checkWdThreads({ definitions, general }: Profile, report: Report): void {
  if (general.isDamaged) return;
  for (const definition of definitions) {
    const threads = definition.section === 'wd' ? setting(definition, 'threads') : undefined;
    if (threads?.value === undefined) continue;
    const message = 'A wd takes threads= only with concatenatesds=yes. Put it on the sd or the rd.';
    report.add('conflicting-settings', itemSpan(threads), message);
  }
}

function checkDedup({ general }: Profile, dedup: Item, report: Report): void {
  if (general.isDamaged || dedup.value === undefined) return;
  const isGeneral = general.items.includes(dedup);
  const lacksRatio = isGeneral && !setting(general, 'dedupratio');
  if (numberOf(general, 'dedupunit') && !lacksRatio) return;
  const missing = numberOf(general, 'dedupunit') ? 'dedupratio' : 'dedupunit';
  const message = `This switches deduplication on, which needs the general parameter ${missing}=.`;
  report.add('missing-keyword', itemSpan(dedup), message);
}

/** What the profile names outside itself, and Vdbench needs before any run. */
function checkOutsiders(
  { general, definitions, root, surroundings }: Profile,
  report: Report,
): void {
  const classes = [setting(general, 'auxreport')];
  for (const definition of definitions) {
    if (definition.section === 'wd') classes.push(setting(definition, 'user'));
    const replay = definition.section === 'rd' ? setting(definition, 'replay') : undefined;
    const [trace] = wordsIn(replay?.value);
    if (
      replay &&
      trace !== undefined &&
      !surroundings.files.exists(resolve(dirname(root.path), trace))
    ) {
      // An absolute path may be that of another machine.
      const severity = /^([a-z]:)?[\\/]/i.test(trace) ? 'warning' : 'error';
      report.add(
        'missing-file',
        valueSpan(replay),
        `The trace '${shortened(trace)}' does not exist.`,
        { severity },
      );
    }
  }
  for (const item of classes) {
    const [name] = wordsIn(item?.value);
    if (!item || name === undefined || name.startsWith('Vdb.')) continue;
    const message = `Vdbench does not come with the Java class ${shortened(name)}, and fails unless it is on its class path.`;
    report.add('java-class', valueSpan(item), message);
  }
}
