// From a profile, or one of its rds, to its results.
import { familyOf } from '#results/compare/sides';
import type { Stored } from '#results/store';
import type { Parts } from '../parts';
import { diskPathOf } from '../places';
import type { Profile } from '../profiles';
import { matchedResults } from '../views/annotations';
import { pickRun } from './choosing';
import { subjectOf } from './comparing';
import { listRuns } from './tree';

/** The run that is going, or else the one whose figures stand after the rd, or else the last. */
export async function showCharts(parts: Parts, profile: Profile, rd?: string): Promise<void> {
  const { records, runs, panel } = parts;
  const path = pathOf(profile);
  const record =
    runs.of(path)[0]?.active.record ?? shownFor(parts, profile, rd) ?? records.latestOf(path);
  if (!record) throw new Error('This profile has no results yet. Run it first.');
  const store = records.storeFor(path);
  // A run that has just begun may not be listed yet.
  const family = familyOf(record, [record, ...records.beside(path)]);
  const ids = [...new Set(family.map(({ id }) => id))];
  panel.show({ store, sides: [{ ids }], rd });
}

/** The runs that have measured an rd, by its name here or by what it does now. */
export async function showHistory(parts: Parts, profile: Profile, rd?: string): Promise<void> {
  const { records, panel } = parts;
  const path = pathOf(profile);
  const store = records.storeFor(path);
  const name = store.nameOf(path);
  const planned = profile.plan?.runs.filter(({ definition }) => definition === (rd ?? definition));
  const fingerprints = new Set(planned?.map(({ fingerprint }) => fingerprint));
  const hasIt = ({ profile: own, points }: Stored): boolean =>
    points.some(
      (point) =>
        fingerprints.has(point.fingerprint) || (own === name && point.rd === (rd ?? point.rd)),
    );
  const all = listRuns(store, records.beside(path)).filter(({ record }) => hasIt(record));
  const chosen = await pickRun(all, `History of ${rd === undefined ? name : `rd=${rd}`}`);
  const subject = chosen && (await subjectOf(records, [chosen]));
  if (subject) panel.show({ ...subject, rd });
}

function shownFor(parts: Parts, profile: Profile, rd?: string): Stored | undefined {
  const { results } = matchedResults(profile, parts);
  const hasOwn = parts.records.latestOf(pathOf(profile)) !== undefined;
  return results.find((result) => (rd === undefined ? !hasOwn : result.rd === rd))?.lead.record;
}

function pathOf({ document }: Profile): string {
  const path = diskPathOf(document.uri);
  if (path === undefined) throw new Error('Save the profile in a folder on a disk first.');
  return path;
}
