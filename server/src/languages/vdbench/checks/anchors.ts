// The only checks that look at the disk. They hold for a run on this machine.
import { dirname, isAbsolute, resolve } from 'node:path';
import { shortened } from '#common/words';
import type { Reporter } from '../findings';
import { pathOf } from '../model/copies';
import { label, placeOf, valueOf, type Definition } from '../model/definition';
import { isLocal } from '../model/hosts';
import { formatOf, type Job } from '../model/jobs';
import type { Profile } from '../model/profile';
import { operationsOf } from '../model/storage';
import { insertAbove } from './edits';

interface FirstUse {
  readonly job: Job;
  readonly fwd: Definition;
  readonly fsd: Definition;
}

// Only a few are looked at, since this runs on every key.
const MOST_ANCHORS = 16;
const MOST_JOBS = 200;

export function checkAnchorsOnDisk(profile: Profile, report: Reporter): void {
  if (profile.kind !== 'file' || !profile.catalogs.hd.members.every(isLocal)) return;
  for (const [anchor, use] of firstUses(profile)) {
    const isForeign = /^[a-z]:|\\|[$!]/i.test(anchor) && !isAbsolute(anchor);
    if (isForeign) continue;
    const path = resolve(dirname(profile.root.path), anchor);
    checkParent(dirname(path), use.fsd, profile, report);
    checkFormatted(path, use, profile, report);
  }
}

function firstUses({ jobs }: Profile): Map<string, FirstUse> {
  const uses = new Map<string, FirstUse>();
  for (const job of jobs.filter(({ isSound }) => isSound).slice(0, MOST_JOBS)) {
    for (const { definition: fwd, targets } of job.workloads) {
      for (const fsd of targets.members.slice(0, MOST_ANCHORS)) {
        if (!uses.has(pathOf(fsd))) uses.set(pathOf(fsd), { job, fwd, fsd });
        if (uses.size === MOST_ANCHORS) return uses;
      }
    }
  }
  return uses;
}

function checkParent(parent: string, fsd: Definition, profile: Profile, report: Reporter): void {
  const { general, definitions, surroundings } = profile;
  if (valueOf(general, 'create_anchors') === true || surroundings.files.exists(parent)) return;
  const edit = definitions[0] && insertAbove(profile, definitions[0], ['create_anchors=yes']);
  const fix = edit && { title: 'Add create_anchors=yes', edits: [edit] };
  const message = `${shortened(parent)} does not exist on this machine, and Vdbench creates only the last directory of an anchor.`;
  report.add('anchor-parent-missing', placeOf(fsd, 'anchor'), message, { fix });
}

function checkFormatted(
  path: string,
  { job, fwd, fsd }: FirstUse,
  { surroundings }: Profile,
  report: Reporter,
): void {
  const operations = operationsOf(job, fwd);
  const creates = operations.some((name) => /^(write|create|mkdir)$/.test(name));
  if (creates || formatOf(job.rd).size > 0 || !operations.includes('read')) return;
  if (surroundings.files.exists(resolve(path, 'vdb_control.file'))) return;
  const message = `Nothing before this run creates the files of ${label(fsd)}, and this machine does not have them. Use format=restart.`;
  report.add('never-formatted', placeOf(job.rd, 'format'), message);
}
