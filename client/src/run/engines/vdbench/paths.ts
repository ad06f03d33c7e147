// The path that the flat profile gives each lun and anchor. Vdbench gives many characters a meaning,
// and Java encodes others by the locale, so files and unusual anchors are reached through links.
import { groupBy, uniqueBy } from '#common/lists';
import type { FsdParameters } from '#common/plan';
import { listed } from '#common/words';
import { Placement } from '#languages/vdbench/placement';
import { assignLinkNames } from '#run/guard/paths';
import { findHost, listLinkedHosts, findLunLink } from '#run/hosts/links';
import { refusal, findSpan, type Job } from '#run/job';
import type { Lun, Setup } from '../engine';
import { findLun, listSds } from '../support';
import { findPrefilledLuns, hasOtherHosts } from './hosts';

const PLAIN = /^\/[\w./+-]+$/;

/** A lun or an anchor that the job uses. */
export interface StoragePath {
  readonly section: 'sd' | 'fsd';
  /** Its sd or fsd. */
  readonly name: string;
  /** Absolute. */
  readonly path: string;
  /** What the flat profile says: the path, or a link to it. */
  readonly profilePath: string;
  readonly lun?: Lun;
  /** The host of a lun, in a run that has other hosts. */
  readonly hd?: string;
}

export function listStoragePaths(setup: Setup): StoragePath[] {
  if (hasOtherHosts(setup)) return listStoragePathsOnHosts(setup);
  const { job, luns, base, folder } = setup;
  const links = new Map<string, string>();
  const names = assignLinkNames(luns);
  const linkTo = (path: string): string => {
    const link = links.get(path) ?? `${folder}/anchor${links.size + 1}`;
    links.set(path, link);
    return link;
  };

  const ofLuns = listSds(job).flatMap((sd) =>
    [sd.luns ?? sd.lun].flat().map((written): StoragePath => {
      const lun = findLun(setup, { lun: written });
      const { path } = lun;
      const profilePath = choosePathName(lun, `${folder}/${names.get(path)}`, sd.name, job);
      return { section: 'sd', name: sd.name, path, profilePath, lun };
    }),
  );
  const ofAnchors = listFsds(job).map(({ name, anchor }): StoragePath => {
    const path = anchor.startsWith('/') ? anchor : `${base}/${anchor}`;
    return { section: 'fsd', name, path, profilePath: PLAIN.test(path) ? path : linkTo(path) };
  });
  return [...ofLuns, ...ofAnchors];
}

/** Each sd has a lun for each host that uses it, and for no other. An fsd has one anchor for all. */
function listStoragePathsOnHosts(setup: Setup): StoragePath[] {
  const { job, folder } = setup;
  const placement = new Placement(job);
  const hosts = listLinkedHosts(setup);
  const hostPaths = groupBy(placement.listHostPaths(job.runs), ({ storage }) => storage);
  const filled = findPrefilledLuns(setup, placement);

  const ofLuns = listSds(job).flatMap((sd) => {
    const { name } = sd;
    const own = hostPaths.get(name)?.map(({ hd, path: written }): StoragePath => {
      const host = findHost(hosts, hd);
      const link = findLunLink(host, written);
      const { path } = link.lun;
      const isFilled = filled.has(`${host.number} ${path}`);
      const lun = isFilled ? { ...link.lun, fillFrom: undefined } : link.lun;
      const profilePath = choosePathName(lun, `${host.run.folder}/${link.name}`, name, job);
      return { section: 'sd', name, path, profilePath, lun, hd };
    });
    // A wd may name an sd that none of its hosts sees.
    const [hd = ''] = placement.lunsOf(sd).keys();
    const unused = `${folder}/unused-${name}`;
    return own ?? [{ section: 'sd', name, path: unused, profilePath: unused, hd } as const];
  });
  const ofAnchors = listFsds(job).map(({ name, anchor }): StoragePath => {
    const bases = hostPaths.get(name)?.map(({ hd }) => findHost(hosts, hd).run.base) ?? [];
    const paths = new Set(
      bases.map((base) => (anchor.startsWith('/') ? anchor : `${base}/${anchor}`)),
    );
    const [path = ''] = paths;
    if (paths.size === 1 && PLAIN.test(path))
      return { section: 'fsd', name, path, profilePath: path };
    const message = `An anchor must have the same path on every host, with only letters, digits, dots and hyphens in its names. This anchor is ${listed([...paths])}.`;
    throw refusal('unsupported', message, findSpan(job.plan, 'fsd', name, 'anchor'));
  });
  return [...ofLuns, ...ofAnchors];
}

/** Vdbench recognises a device by its name, and only then finds its size and skips block 0. */
function choosePathName({ path, kind }: Lun, link: string, sd: string, { plan }: Job): string {
  if (kind === 'file') return link;
  if (path.startsWith('/dev') && PLAIN.test(path)) return path;
  const message = `Vdbench would treat the device ${path} as a file. Use its plain name under /dev.`;
  throw refusal('unsupported', message, findSpan(plan, 'sd', sd, 'lun'));
}

function listFsds({ runs }: Job): FsdParameters[] {
  const all = runs.flatMap(({ parameters: { fsds = [], targets = [] } }) => [...fsds, ...targets]);
  return uniqueBy(all, ({ name }) => name);
}
