// From a profile, or one of its rds, to its results.
import { runTitle } from '../../report/runEntry';
import type { Stored } from '../../results/store';
import type { Parts } from '../parts';
import { diskPathOf } from '../places';
import type { Profile } from '../profiles';
import { matchedResults } from '../views/matched';
import { pickRun } from './choosing';
import { subjectOf } from './comparing';

/** The run that is going, or else the one whose figures stand after the rd, or else the last. */
export async function showCharts(parts: Parts, profile: Profile, rd?: string): Promise<void> {
  const { records, runs, panel } = parts;
  const path = pathOf(profile);
  const record =
    runs.of(path)[0]?.active.record ?? shownFor(parts, profile, rd) ?? records.latestOf(path);
  if (!record) throw new Error('This profile has no results yet. Run it first.');
  const store = records.storeFor(path);
  const family = await subjectOf(records, [{ store, record }]);
  const ids = [...new Set([record.id, ...(family?.sides[0]?.ids ?? [])])];
  panel.show({ store, sides: [{ name: runTitle(record), ids }], rd });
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
  const all = records
    .beside(path)
    .filter(hasIt)
    .map((record) => ({ store, record }));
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
