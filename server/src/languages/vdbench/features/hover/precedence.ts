// Says, in Markdown, which other values an item replaces and which ones replace it.
import { basename } from 'node:path';
import { listed, shortened } from '#common/words';
import type { Section } from '#server/languages/vdbench/keywords/keyword';
import type { Selection } from '#server/languages/vdbench/model/catalog';
import {
  itemSpan,
  label,
  ownSetting,
  setting,
  original,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { findLoop, type RdJob, type RdWorkload } from '#server/languages/vdbench/model/jobs';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { holdsPassword, shownText, escapeText } from '../describe';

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

/** Names the template item that a definition inherits. */
export function templateText(inherited: Item, definition: Definition): string {
  return `${definition.section}=default, ${placeText(inherited, definition)}`;
}

/** The item by which an rd replaces a parameter of its workloads or their storage. */
export function findOverride(job: RdJob, key: string): Item | undefined {
  // A list of rates on an rd is the total, and leaves a wd's own rate alone.
  if (key === 'iorate') return undefined;
  const keyOnRd = ON_RD[key];
  return findLoop(job, key)?.item ?? (keyOnRd === undefined ? undefined : setting(job.rd, keyOnRd));
}

/** Names the rds and workloads that give a definition's parameter another value. May be empty. */
export function overridersText({ jobs }: Profile, definition: Definition, key: string): string {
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
