import { resolve, dirname } from 'node:path';
import { shortened } from '#common/words';
import type { Reporter } from '../findings';
import {
  itemSpan,
  numberOf,
  setting,
  valueSpan,
  wordsIn,
  enabledSetting,
  label,
  settingSpan,
  type Item,
  type Definition,
} from '../model/definition';
import type { Profile } from '../model/profile';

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
export function checkGeneral(profile: Profile, report: Reporter): void {
  const { general, validation, dedup } = profile;
  const concatenation = enabledSetting(general, 'concatenatesds');
  if (validation) checkExclusions(profile, validation, NOT_WITH_VALIDATION, report);
  if (concatenation) checkExclusions(profile, concatenation, NOT_WITH_CONCATENATION, report);
  else checkWdThreads(profile, report);
  if (dedup) {
    checkDedup(profile, dedup, report);
    checkExclusions(profile, dedup, { general: ['pattern'], rd: ['forcomp'] }, report);
  }

  const formatsAll = enabledSetting(general, 'formatsds');
  const compression =
    numberOf(general, 'compratio') === 1 ? undefined : setting(general, 'compratio');
  reportConflict(validation, concatenation, report);
  reportConflict(formatsAll, concatenation, report);
  reportConflict(setting(general, 'pattern'), compression, report);
  if (compression && (numberOf(general, 'compratio') ?? 1) > 25) {
    report.add(
      'invalid-value',
      valueSpan(compression),
      'Vdbench cannot generate data that compresses more than 25 to 1. Use a ratio of 25 or less.',
    );
  }
  checkTraces(profile, report);
  checkJavaClass(setting(general, 'auxreport'), report);
  for (const wd of profile.sections.wd) checkJavaClass(setting(wd, 'user'), report);
}

export function reportConflict(
  item: Item | undefined,
  other: Item | undefined,
  report: Reporter,
): void {
  if (item?.value === undefined || !other) return;
  const message = `Vdbench refuses ${item.syntax.keyword}= together with ${other.syntax.keyword}=${shortened(other.syntax.text)}. Remove one of them.`;
  report.add('conflicting-settings', itemSpan(item), message);
}

/** `needed` completes the sentence "sd=a needs …". */
export function reportMissingKeyword(
  definition: Definition,
  needed: string,
  report: Reporter,
): void {
  report.add('missing-keyword', settingSpan(definition), `${label(definition)} needs ${needed}`);
}

function checkExclusions(
  { general, definitions }: Profile,
  cause: Item,
  excluded: Partial<Record<string, readonly string[]>>,
  report: Reporter,
): void {
  for (const { section, items } of [general, ...definitions]) {
    for (const item of items) {
      if (excluded[section]?.includes(item.key)) reportConflict(item, cause, report);
    }
  }
}

function checkWdThreads({ sections, general }: Profile, report: Reporter): void {
  if (general.hasBadItem) return;
  for (const definition of sections.wd) {
    const threads = setting(definition, 'threads');
    if (threads?.value === undefined) continue;
    const message = 'A wd takes threads= only with concatenatesds=yes. Put it on the sd or the rd.';
    report.add('conflicting-settings', itemSpan(threads), message);
  }
}

function checkDedup({ general }: Profile, dedup: Item, report: Reporter): void {
  if (general.hasBadItem || dedup.value === undefined) return;
  const isGeneral = general.items.includes(dedup);
  const lacksRatio = isGeneral && !setting(general, 'dedupratio');
  if (numberOf(general, 'dedupunit') && !lacksRatio) return;
  const missing = numberOf(general, 'dedupunit') ? 'dedupratio' : 'dedupunit';
  const message = `This turns on deduplication, which needs ${missing}= before the first definition.`;
  report.add('missing-keyword', itemSpan(dedup), message);
}

/** Vdbench opens a trace while it reads the profile. */
function checkTraces({ sections, isReplay, root, environment }: Profile, report: Reporter): void {
  if (!isReplay) return;
  for (const replay of new Set(sections.rd.map((rd) => setting(rd, 'replay')))) {
    const [trace] = wordsIn(replay?.value);
    if (!replay || trace === undefined) continue;
    if (environment.files.exists(resolve(dirname(root.path), trace))) continue;
    // An absolute path may be that of another machine.
    const severity = /^([a-z]:)?[\\/]/i.test(trace) ? 'warning' : 'error';
    const message = `The trace file '${shortened(trace)}' does not exist. Check its path.`;
    report.add('missing-file', valueSpan(replay), message, { severity });
  }
}

function checkJavaClass(item: Item | undefined, report: Reporter): void {
  const [name] = wordsIn(item?.value);
  if (!item || name === undefined || name.startsWith('Vdb.')) return;
  const message = `The Java class ${shortened(name)} is not part of Vdbench. The run fails unless the class is on Vdbench's class path.`;
  report.add('java-class', valueSpan(item), message);
}
