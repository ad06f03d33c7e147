// From a profile, or one of its rds, to its results.
import { findResumeChain } from '#results/compare/sides';
import type { Stored } from '#results/store';
import type { EditorServices } from '../parts';
import { diskPathOf } from '../places';
import type { OpenProfile } from '../profiles';
import { matchProfileResults } from '../views/annotations';
import { pickRun } from './choosing';
import { buildSubject } from './comparing';
import { listRuns } from './tree';

/** The run that is going, or else the one whose figures stand after the rd, or else the last. */
export async function showCharts(
  parts: EditorServices,
  profile: OpenProfile,
  rd?: string,
): Promise<void> {
  const { records, runs, panel } = parts;
  const path = requireDiskPath(profile);
  const record =
    runs.of(path)[0]?.active.record ??
    findShownRecord(parts, profile, rd) ??
    records.findLatest(path);
  if (!record) throw new Error('This profile has no results yet. Run it first.');
  const store = records.storeFor(path);
  // A run that has just begun may not be listed yet.
  const chain = findResumeChain(record, [record, ...records.listInSameStore(path)]);
  const ids = [...new Set(chain.map(({ id }) => id))];
  panel.show({ store, sides: [{ ids }], rd });
}

/** The runs that have measured an rd, by its name here or by what it does now. */
export async function showHistory(
  parts: EditorServices,
  profile: OpenProfile,
  rd?: string,
): Promise<void> {
  const { records, panel } = parts;
  const path = requireDiskPath(profile);
  const store = records.storeFor(path);
  const name = store.profileName(path);
  const planned = profile.plan?.runs.filter(({ definition }) => definition === (rd ?? definition));
  const fingerprints = new Set(planned?.map(({ fingerprint }) => fingerprint));
  const hasIt = ({ profile: own, points }: Stored): boolean =>
    points.some(
      (point) =>
        fingerprints.has(point.fingerprint) || (own === name && point.rd === (rd ?? point.rd)),
    );
  const all = listRuns(store, records.listInSameStore(path)).filter(({ record }) => hasIt(record));
  const chosen = await pickRun(all, `History of ${rd === undefined ? name : `rd=${rd}`}`);
  const subject = chosen && (await buildSubject(records, [chosen]));
  if (subject) panel.show({ ...subject, rd });
}

function findShownRecord(
  parts: EditorServices,
  profile: OpenProfile,
  rd?: string,
): Stored | undefined {
  const { results } = matchProfileResults(profile, parts);
  const hasOwn = parts.records.findLatest(requireDiskPath(profile)) !== undefined;
  return results.find((result) => (rd === undefined ? !hasOwn : result.rd === rd))?.lead.record;
}

function requireDiskPath({ document }: OpenProfile): string {
  const path = diskPathOf(document.uri);
  if (path === undefined) throw new Error('Save the profile in a folder on a disk first.');
  return path;
}
