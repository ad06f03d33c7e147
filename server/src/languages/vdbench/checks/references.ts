import type { Fix, Severity } from '#common/finding';
import { nearest } from '#common/nearest';
import { listed, shortened } from '#common/words';
import { replacement } from '#server/languages/shared/findings';
import type { Reporter } from '../findings';
import { SECTIONS, type DefinitionKind } from '../keywords/keyword';
import type { Selection, Catalog } from '../model/catalog';
import {
  label,
  original,
  setting,
  settingSpan,
  valueSpan,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { STORAGE_KEY, WORKLOAD_KEY, type RdJob } from '../model/jobs';
import { isSpecial, type Profile } from '../model/profile';
import { stemOf } from '../syntax/ranges';
import { isLiteral, spanOf } from '../syntax/statements';
import { insertAbove } from './edits';
import { reportMissingKeyword } from './general';

const unusedNames = new WeakMap<Catalog, readonly string[]>();

/** Vdbench follows only the references that a run uses. The others get a warning. */
export function checkReferences(profile: Profile, report: Reporter): void {
  const { kind, catalogs, jobs } = profile;
  if (jobs.length === 0 || profile.isIncomplete) return;
  const storageKind = STORAGE_KEY[kind];
  const followed = new Set<Item>();
  const checkTargets = (reference: Item, targets: Selection, severity: Severity): void => {
    if (followed.has(reference)) return;
    followed.add(reference);
    const names = targets.unknown;
    reportUnknownNames({ reference, kind: storageKind, names }, severity, profile, report);
    if (kind === 'raw') checkSelectedTwice(reference, targets, severity, report);
  };
  for (const job of jobs) {
    checkWorkloads(job, profile, report);
    for (const { definition, reference, targets } of job.workloads) {
      if (reference) {
        checkTargets(reference, targets, 'error');
      } else if (!definition.hasBadItem && kind === 'raw') {
        reportMissingKeyword(definition, `sd=, because ${label(job.rd)} does not set it.`, report);
      }
    }
  }
  for (const workload of catalogs[WORKLOAD_KEY[kind]].members) {
    const reference = setting(workload, storageKind);
    if (!reference || followed.has(reference)) continue;
    checkTargets(reference, catalogs[storageKind].select(reference), 'warning');
  }
}

export function checkUnused(profile: Profile, report: Reporter): void {
  const { kind, catalogs, jobs } = profile;
  if (jobs.length === 0 || !jobs.every((job) => job.isValid)) return;
  const used = new Set<Definition>();
  const selections = new Set<Selection>();
  for (const { workloads } of jobs) {
    for (const { definition, targets } of workloads) {
      used.add(definition);
      const target =
        kind === 'file' && catalogs.fsd.find(setting(definition, 'target')?.syntax.text ?? '');
      if (target) used.add(original(target));
      if (selections.has(targets)) continue;
      if (targets.members.length > 1) selections.add(targets);
      for (const member of targets.members) used.add(original(member));
    }
  }
  for (const definition of profile.definitions) {
    const { section } = definition;
    if (used.has(definition) || definition.isTemplate || isSpecial(definition)) continue;
    if (section === STORAGE_KEY[kind] || section === WORKLOAD_KEY[kind]) {
      report.add('unused-definition', settingSpan(definition), `No rd uses ${label(definition)}.`);
    } else if (section === 'sd' || section === 'wd') {
      const message = `Vdbench ignores ${label(definition)}, because a profile with an fsd or fwd runs only file system workloads. Move it to its own profile.`;
      report.add('no-effect', settingSpan(definition), message);
    }
  }
}

export function reportUnknownNames(
  { reference, kind, names }: { reference: Item; kind: DefinitionKind; names: readonly string[] },
  severity: Severity,
  profile: Profile,
  report: Reporter,
): void {
  const name = names[0];
  if (name === undefined || report.isFull(severity)) return;
  const entry = names.length === 1 && reference.syntax.entries.find(({ text }) => text === name);
  const span = entry ? spanOf(reference.statement, entry) : valueSpan(reference);
  const guesses = names.length === 1 && !name.endsWith('*') && report.hasFewFindings;
  const meant = guesses ? findNearName(name, reference, kind, profile) : undefined;
  const isTypo = meant !== undefined && isLiteral(reference.statement, reference.syntax);
  const missing = name.endsWith('*') && names.length === 1 ? 'matches' : 'is called';
  const quoted = names.map((each) => `'${shortened(each)}'`);
  const shown = listed(quoted, 'or', 3);
  const message = `No ${kind} ${missing} ${shown}.${adviseOnName(name, meant, reference)}`;
  const fixes = [
    isTypo && entry ? replacement(`Change to ${meant}`, span, meant) : undefined,
    kind === 'sd' && report.hasFewFindings ? defineScratchSds(names, profile) : undefined,
  ];
  report.add('unknown-name', span, message, { severity, fixes });
}

function checkWorkloads(
  { rd, selection, workloads }: RdJob,
  profile: Profile,
  report: Reporter,
): void {
  const kind = WORKLOAD_KEY[profile.kind];
  const reference = setting(rd, kind);
  if (!reference) {
    if (workloads.length > 0 || rd.hasBadItem) return;
    const other = profile.kind === 'raw' ? setting(rd, 'fwd') : setting(rd, 'wd');
    const cause = other
      ? ` This is a ${profile.kind === 'raw' ? 'raw' : 'file system'} profile, so ${other.key}= is ignored.`
      : '';
    reportMissingKeyword(rd, `${kind}= to name the workloads that it runs.${cause}`, report);
    return;
  }
  reportUnknownNames({ reference, kind, names: selection.unknown }, 'error', profile, report);
  checkSelectedTwice(reference, selection, kind === 'wd' ? 'error' : 'warning', report);
}

function checkSelectedTwice(
  item: Item,
  { duplicate }: Selection,
  severity: Severity,
  report: Reporter,
): void {
  if (!duplicate) return;
  const message = `This selects ${label(duplicate)} twice. List it only once.`;
  report.add('selected-twice', valueSpan(item), message, { severity });
}

function adviseOnName(name: string, meant: string | undefined, reference: Item): string {
  if (name.startsWith('setsof')) return ' setsof needs a number above 0, as in setsof2.';
  if (/\*.|\?/.test(name)) return ' Only a * at the end is a wildcard.';
  if (/\D0\d*-/.test(reference.syntax.text)) {
    return ' A range drops the leading zeros after its first name.';
  }
  if (!reference.syntax.isList && /\d-/.test(name) && /\d$/.test(name)) {
    return ' A range needs parentheses.';
  }
  return meant === undefined ? '' : ` Did you mean ${meant}?`;
}

/** Scratch files beside the profile: safe to run, whatever disks the profile was written for. */
function defineScratchSds(patterns: readonly string[], profile: Profile): Fix | undefined {
  const names = patterns.map((pattern) => pattern.replace(/^\*$/, 'sd*').replace(/\*$/, '1'));
  const isLater = ({ section }: Definition): boolean =>
    SECTIONS.indexOf(section) > SECTIONS.indexOf('sd');
  const later = profile.definitions.find(isLater);
  if (!later || names.length > 1024 || !names.every((name) => /^[a-z][\w.]*$/i.test(name))) {
    return undefined;
  }
  const size = names.length > 8 ? '64m' : '1g';
  const lines = names.map((name) => `sd=${name},lun=${name}.dat,size=${size},openflags=o_direct`);
  const edit = insertAbove(profile, later, lines);
  const what =
    names.length === 1 ? `${names[0]} as a scratch file` : `${names.length} sds as scratch files`;
  return edit && { title: `Define ${what}`, edits: [edit] };
}

/** The definition that an unknown name most likely means. One that nothing refers to is likelier. */
function findNearName(
  name: string,
  reference: Item,
  kind: DefinitionKind,
  profile: Profile,
): string | undefined {
  const catalog = profile.catalogs[kind];
  const unused = unusedNames.get(catalog) ?? listUnusedNames(kind, profile);
  unusedNames.set(catalog, unused);
  // The same list cannot name a definition twice.
  const named = new Set(wordsIn(reference.value));
  const all = catalog.members.map((member) => member.name);
  const candidates = [...unused, ...all].filter((candidate) => !named.has(candidate));
  const meant = nearest(name, candidates);
  if (meant === undefined || meant.toLowerCase() === name.toLowerCase()) return meant;
  if (unused.includes(meant) || stemOf(meant) !== stemOf(name)) return meant;
  // Only the number is wrong, and then any other number is as near.
  return unused.find((candidate) => stemOf(candidate) === stemOf(name)) ?? meant;
}

function listUnusedNames(kind: DefinitionKind, { definitions, catalogs }: Profile): string[] {
  const patterns = new Set<string>();
  for (const { items } of definitions) {
    for (const { keyword, value } of items) {
      if (keyword?.type.refersTo !== kind) continue;
      for (const pattern of wordsIn(value)) patterns.add(pattern);
    }
  }
  const catalog = catalogs[kind];
  const used = new Set([...patterns].flatMap((pattern) => catalog.matching(pattern)));
  return catalog.members.filter((member) => !used.has(member)).map(({ name }) => name);
}
