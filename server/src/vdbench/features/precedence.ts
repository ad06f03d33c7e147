// Says, in Markdown, which other values an item replaces and which ones replace it.
import { basename } from 'node:path';
import { listed, markdownText, shortened } from '../../common/words';
import type { Selection } from '../model/catalog';
import {
  itemSpan,
  ownSetting,
  setting,
  written,
  type Definition,
  type Item,
} from '../model/definition';
import { loopNamed, type Job, type Workload } from '../model/jobs';
import type { Profile } from '../model/profile';

/** The parameters that an rd replaces without a loop, and the rd's own parameter for each. */
const REPLACED_BY: Readonly<Record<string, string>> = {
  sd: 'sd',
  fsd: 'fsd',
  openflags: 'openflags',
  operation: 'operations',
};

export function precedenceNotes(profile: Profile, definition: Definition, item: Item): string[] {
  if (item.value === undefined || item.keyword?.repeats !== undefined) return [];
  const last = ownSetting(definition, item.key);
  if (last && last !== item)
    return [`Replaced by a later value on ${placeText(last, definition)}.`];

  const notes: string[] = [];
  const inherited = definition.inherited.get(item.key);
  // The value of `cloud` holds a password.
  if (inherited && item.key !== 'cloud') {
    const was = markdownText(shortened(inherited.syntax.text));
    notes.push(`Replaces the ${was} of ${templateText(inherited, definition)}.`);
  }
  const rds = replacingJobs(profile, definition, item.key).map(({ rd }) => markdownText(rd.name));
  if (rds.length > 0) notes.push(`Replaced by rd ${listed(rds)}.`);
  return notes;
}

/** Names the template item that a definition inherits. */
export function templateText(inherited: Item, definition: Definition): string {
  return `${definition.section}=default, ${placeText(inherited, definition)}`;
}

function placeText(item: Item, { head }: Definition): string {
  const { file, line } = itemSpan(item);
  const isElsewhere = head !== undefined && itemSpan(head).file !== file;
  return isElsewhere ? `line ${line} of ${markdownText(basename(file))}` : `line ${line}`;
}

/** The jobs that use a workload or its storage, and whose rd gives this parameter itself. */
function replacingJobs({ jobs }: Profile, definition: Definition, key: string): Job[] {
  const keyOnRd = REPLACED_BY[key];
  const gives = (job: Job): boolean =>
    loopNamed(job, key) !== undefined ||
    (keyOnRd !== undefined && setting(job.rd, keyOnRd) !== undefined);

  // Many workloads share one selection, which is searched once.
  const searched = new Map<Selection, boolean>();
  const uses = ({ definition: workload, targets }: Workload): boolean => {
    if (workload === definition) return true;
    const isTarget =
      searched.get(targets) ?? targets.members.some((member) => written(member) === definition);
    searched.set(targets, isTarget);
    return isTarget;
  };
  return jobs.filter((job) => gives(job) && job.workloads.some(uses));
}
