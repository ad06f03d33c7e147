// Where values come from, in Markdown: all of a definition's, and what replaces one item's.
import { basename } from 'node:path';
import { pointSeconds } from '#common/plan/duration';
import { counted, durationText, listed, shortened } from '#common/words';
import { SILENT } from '#server/languages/shared/directives/findings';
import { readDirectives } from '#server/languages/vdbench/model/directives';
import type { Section } from '#server/languages/vdbench/keywords/keyword';
import { SECTION_DOCS } from '#server/languages/vdbench/keywords/table';
import type { Selection } from '#server/languages/vdbench/model/catalog';
import {
  allSettings,
  effectiveSettings,
  label,
  numberOf,
  original,
  ownSetting,
  setting,
  itemSpan,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import {
  skipsOwnRuns,
  WORKLOAD_KEY,
  runCount,
  countMeasuredRuns,
  findLoop,
  type RdJob,
  type RdWorkload,
} from '#server/languages/vdbench/model/jobs';
import { isSpecial, type Profile } from '#server/languages/vdbench/model/profile';
import { treeSummary, escapeText, strong, table, holdsPassword, shownText } from '../describe';
import { initialText, valueText } from './value';

/** The parameters that are shown even where they are not set. */
const ALWAYS_SHOWN: Readonly<Partial<Record<Section, readonly string[]>>> = {
  sd: ['threads'],
  wd: ['xfersize', 'rdpct', 'seekpct'],
  fsd: ['depth', 'width', 'files', 'sizes'],
  fwd: ['operation', 'xfersize', 'fileio', 'threads'],
  rd: ['elapsed', 'interval', 'warmup'],
};

const HEADER = ['Parameter', 'Value', 'From', 'Replaced by'];

/** Of the items of one keyword that adds up. */
const MAX_REPEATS = 8;

const COLUMNS = {
  raw: ['sd', 'xfersize', 'rdpct', 'seekpct'],
  file: ['fsd', 'operation', 'xfersize', 'threads'],
} as const;

const MAX_WORKLOADS = 8;

/** The parameters that an rd replaces without a loop, and the rd's own parameter for each. */
const ON_RD: Readonly<Record<string, string>> = {
  sd: 'sd',
  fsd: 'fsd',
  openflags: 'openflags',
  operation: 'operations',
};

/** The parameters of its storage that a workload replaces. */
const ON_WORKLOAD: Readonly<Partial<Record<Section, readonly string[]>>> = {
  sd: ['openflags', 'range'],
  fsd: ['openflags'],
};

const MAX_OVERRIDERS = 4;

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

export function precedenceNotes(profile: Profile, definition: Definition, item: Item): string[] {
  if (item.value === undefined || item.keyword?.repeats !== undefined) return [];
  const last = ownSetting(definition, item.key);
  if (last && last !== item) {
    return [`Replaced by a later value on ${placeText(last, definition)}.`];
  }

  const notes: string[] = [];
  const inherited = definition.inherited.get(item.key);
  if (inherited && !holdsPassword(profile, inherited)) {
    const was = escapeText(shortened(shownText(profile, inherited)));
    notes.push(`Replaces the ${was} of ${templateText(inherited, definition)}.`);
  }
  const replacers = overridersText(profile, definition, item.key);
  if (replacers !== '') notes.push(`Replaced by ${replacers}.`);
  return notes;
}

function roleOf(definition: Definition): string {
  const { section, name, isTemplate } = definition;
  if (isTemplate) return `defaults for the ${section}s below it.`;
  if (!isSpecial(definition)) return `${SECTION_DOCS[section].title}.`;
  return `the settings of ${name === 'format' ? 'format runs' : 'the recovery run'}.`;
}

function copyParts({ catalogs }: Profile, definition: Definition): string[] {
  const { section } = definition;
  if (section === 'general') return [];
  const copies = catalogs[section].members.filter(
    (member) => member.copy && original(member) === definition,
  );
  const names = copies.map(({ name }) => escapeText(name));
  return names.length > 0 ? [`Defines ${counted(names.length, section)}: ${listed(names)}.`] : [];
}

function settingRows(profile: Profile, definition: Definition): string[][] {
  const items = [...effectiveSettings(definition).values()].flatMap((item) =>
    item.keyword?.repeats === 'add'
      ? allSettings(definition, item.key).slice(0, MAX_REPEATS)
      : [item],
  );
  return items.map((item) => [
    // The value of `writepct` is held as the share of reads.
    item.key === 'rdpct' ? item.key : (item.keyword?.name ?? item.key),
    escapeText(valueText(profile, definition, item)),
    definition.items.includes(item) ? '' : templateText(item, definition),
    overridersText(profile, definition, item.key),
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
    overridersText(profile, definition, key),
  ]);
}

function runParts(profile: Profile, rd: Definition): string[] {
  const job = profile.jobs.find((candidate) => candidate.rd === rd);
  if (!job?.isValid) return [];
  const keys = COLUMNS[profile.kind];
  const rows = job.workloads
    .slice(0, MAX_WORKLOADS)
    .map(({ definition }) => [
      escapeText(definition.name),
      ...keys.map((key) => cellText(profile, job, definition, key)),
    ]);
  const hidden = job.workloads.length - rows.length;
  return [
    ...(skipsOwnRuns(rd) ? [] : table([WORKLOAD_KEY[profile.kind], ...keys], rows)),
    ...(hidden > 0 ? [`And ${counted(hidden, 'more workload')}.`] : []),
    totalText(profile, job),
  ];
}

/** A value that the workload does not give itself says where it comes from. */
function cellText(profile: Profile, job: RdJob, workload: Definition, key: string): string {
  const replacement = findOverride(job, key);
  if (replacement) return `${escapeText(valueText(profile, job.rd, replacement))} _(rd)_`;
  const item = setting(workload, key);
  if (!item) return `${initialText(profile, workload, key) ?? ''} _(default)_`;
  const text = escapeText(valueText(profile, workload, item));
  return ownSetting(workload, key) ? text : `${text} _(${workload.section}=default)_`;
}

function totalText(profile: Profile, job: RdJob): string {
  const { rd } = job;
  const all = runCount(job, profile);
  const measures = countMeasuredRuns(job, profile);
  const formats = all > measures ? [counted(all - measures, 'format run')] : [];
  if (measures === 0) return `${formats.join('') || 'No points'}.`;

  const directives = readDirectives(profile, SILENT).find((own) => own.rd === rd.name);
  const timing = { elapsed: numberOf(rd, 'elapsed') ?? 0, warmup: numberOf(rd, 'warmup') ?? 0 };
  const seconds = pointSeconds({ ...timing, pause: 0 }, directives);
  const bound = directives?.search ? 'about ' : directives?.steady ? 'up to ' : '';
  // A replay lasts as long as its trace.
  const isTimed = !profile.isReplay && Number.isSafeInteger(measures * seconds);
  const time = isTimed ? ` in ${bound}${durationText(measures * seconds)}` : '';
  return `${[counted(measures, 'point') + time, ...formats].join(', and ')}.`;
}

/** Names the template item that a definition inherits. */
function templateText(inherited: Item, definition: Definition): string {
  return `${definition.section}=default, ${placeText(inherited, definition)}`;
}

/** The item by which an rd replaces a parameter of its workloads or their storage. */
function findOverride(job: RdJob, key: string): Item | undefined {
  // A list of rates on an rd is the total, and leaves a wd's own rate alone.
  if (key === 'iorate') return undefined;
  const keyOnRd = ON_RD[key];
  return findLoop(job, key)?.item ?? (keyOnRd === undefined ? undefined : setting(job.rd, keyOnRd));
}

/** Names the rds and workloads that give a definition's parameter another value. May be empty. */
function overridersText({ jobs }: Profile, definition: Definition, key: string): string {
  if (definition.section === 'rd') return '';
  const uses = createUsageTest(definition, key);
  const canWorkloadReplace = ON_WORKLOAD[definition.section]?.includes(key) ?? false;
  const replacers = new Set<Definition>();
  for (const job of jobs) {
    if (findOverride(job, key)) {
      if (job.workloads.some(uses)) replacers.add(job.rd);
    } else if (canWorkloadReplace) {
      const giving = job.workloads.filter((each) => setting(each.definition, key) && uses(each));
      for (const workload of giving) replacers.add(workload.definition);
    }
  }
  const labels = [...replacers].map((replacer) => escapeText(label(replacer)));
  return listed(labels, 'and', MAX_OVERRIDERS);
}

/** Tells whether a workload or its storage gets a parameter from a definition or template. */
function createUsageTest(source: Definition, key: string): (workload: RdWorkload) => boolean {
  const item = setting(source, key);
  const getsIt = (definition: Definition): boolean =>
    source.isTemplate ? setting(definition, key) === item : original(definition) === source;

  // Many workloads share one selection, which is searched once.
  const searched = new Map<Selection, boolean>();
  return ({ definition, targets }) => {
    if (getsIt(definition)) return true;
    const isTarget = searched.get(targets) ?? targets.members.some(getsIt);
    searched.set(targets, isTarget);
    return isTarget;
  };
}

function placeText(item: Item, { head }: Definition): string {
  const { file, line } = itemSpan(item);
  const isElsewhere = head !== undefined && itemSpan(head).file !== file;
  return isElsewhere ? `line ${line} of ${escapeText(basename(file))}` : `line ${line}`;
}
