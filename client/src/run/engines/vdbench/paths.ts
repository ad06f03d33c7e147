// Vdbench gives many characters a meaning, and Java spells others by the locale. So a path that is
// not plain is reached through a link in the run's folder.
import type { Named } from '../../../../../server/src/plan';
import { refusal, spanOf, type Job } from '../../job';
import type { Lun, Setup } from '../engine';

const PLAIN = /^\/[\w./+-]+$/;

/** A lun or an anchor that the job uses. */
export interface Location {
  readonly section: 'sd' | 'fsd';
  /** Its sd or fsd. */
  readonly name: string;
  /** Absolute. */
  readonly path: string;
  /** What the flat profile says: the path, or a link to it. */
  readonly spelled: string;
  readonly lun?: Lun;
}

export function locationsOf(setup: Setup): Location[] {
  const { job, luns, base, folder } = setup;
  const links = new Map<string, string>();
  const linkTo = (path: string, kind: string): string => {
    const link = links.get(path) ?? `${folder}/${kind}${links.size + 1}`;
    links.set(path, link);
    return link;
  };

  const sds = byName(job.runs.flatMap(({ parameters }) => parameters.sds));
  const ofLuns = sds.flatMap((sd) =>
    [sd['luns'] ?? sd.lun].flat().map((written): Location => {
      const lun = luns[String(written)];
      if (!lun) throw new Error(`The pre-flight has not seen ${String(written)}.`);
      const { path } = lun;
      // It is by the name that Vdbench knows a device, whose first block it spares.
      const passesForDevice = path.startsWith('/dev');
      if (lun.kind !== 'file' && !(passesForDevice && PLAIN.test(path))) {
        const message = `Vdbench would take the device ${path} for a file. Use its plain name under /dev.`;
        throw refusal('unsupported', message, spanOf(job.plan, 'sd', sd.name, 'lun'));
      }
      const isMistaken = lun.kind === 'file' && passesForDevice && written !== path;
      const spelled = PLAIN.test(path) && !isMistaken ? path : linkTo(path, 'lun');
      return { section: 'sd', name: sd.name, path, spelled, lun };
    }),
  );
  const ofAnchors = [...anchorsOf(job)].map(([name, anchor]): Location => {
    const path = anchor.startsWith('/') ? anchor : `${base}/${anchor}`;
    return {
      section: 'fsd',
      name,
      path,
      spelled: PLAIN.test(path) ? path : linkTo(path, 'anchor'),
    };
  });
  return [...ofLuns, ...ofAnchors];
}

/** By fsd. */
function anchorsOf({ runs }: Job): Map<string, string> {
  const fsds = runs.flatMap(({ parameters: { fsds: own = [], targets = [] } }) => [
    ...own,
    ...targets,
  ]);
  return new Map(fsds.map((fsd) => [fsd.name, String(fsd['anchor'])]));
}

function byName<T extends Named>(all: readonly T[]): T[] {
  return [...new Map(all.map((entry) => [entry.name, entry])).values()];
}
