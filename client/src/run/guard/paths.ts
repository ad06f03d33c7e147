// The paths that the guard holds for a run on one machine, and what it must know of each.
import { posix } from 'node:path';
import type { GuardedPath, Trait } from '#common/guard';
import type { Run } from '#common/plan';
import type { TouchedPath } from '../preflight/uses';
import { isOnLocalFileSystem, willChange } from '../preflight/rules';
import type { HostSetup, Setup } from '../engines/engine';

/** The name of each lun's link, by its real path. */
export function assignLinkNames(luns: Setup['luns']): Map<string, string> {
  const paths = new Set(Object.values(luns).map(({ path }) => path));
  return new Map([...paths].map((path, index) => [path, `lun${index + 1}`]));
}

/**
 * `taken` holds the devices that other parts of the run claim under the same kernel, as two accounts
 * on one machine do. The devices that this part claims are added to it.
 */
export function listGuardedPaths(
  touched: readonly TouchedPath[],
  luns: Setup['luns'],
  taken = new Set<string>(),
): GuardedPath[] {
  const links = assignLinkNames(luns);
  const writtenDevices = touched.flatMap(({ use, facts }) =>
    facts.device && willChange(use, facts) ? facts.device.path : [],
  );
  const guarded = new Map<string, GuardedPath>();
  for (const { use, facts } of touched.filter((entry) => entry.use.role !== 'scratch')) {
    const { realPath: path, device } = facts;
    const known = guarded.get(path);
    const isWritten = willChange(use, facts) || use.role === 'anchor';
    // A partition cannot be opened exclusively while its disk is.
    const isInWrittenDisk =
      device?.partition !== undefined && writtenDevices.includes(`/dev/${device.disk}`);
    const isClaimed =
      isWritten && device?.claim !== undefined && !isInWrittenDisk && !taken.has(device.path);
    if (isClaimed) taken.add(device.path);
    const traits: readonly (readonly [Trait, boolean])[] = [
      ['written', isWritten],
      ['claimed', isClaimed],
      ['holdable', device?.claim === 'holdable'],
      ['buffered', use.isBuffered],
      ['formatted', use.role === 'anchor' && use.writes.has('format')],
      ['local', isOnLocalFileSystem(facts)],
      ['large', use.isLargeTree],
      ['overlay', Boolean(use.byName && facts.fileSystemType?.startsWith('overlay'))],
    ];
    const own = traits.flatMap(([trait, applies]) => (applies ? trait : []));
    guarded.set(path, {
      name: known?.name ?? links.get(path) ?? `path${guarded.size + 1}`,
      kind: known?.kind ?? guardedKind({ use, facts }),
      path,
      ...(use.byName && { spellings: [...(known?.spellings ?? []), use.path] }),
      expected: facts.generation ?? facts.stamp,
      traits: [...new Set([...(known?.traits ?? []), ...own])],
      medium: device?.disk ?? (facts.inode && `${facts.fileSystem} ${facts.inode}`),
      span: known?.span ?? use.span,
    });
  }
  return [...guarded.values()];
}

/** The names of these paths, and of each that shares their data. */
export function namesSharingData(setup: Setup, paths: readonly string[]): string[] {
  const { guarded = [] } = setup;
  const own = new Set(paths);
  const media = new Set(guarded.flatMap(({ path, medium }) => (own.has(path) && medium) || []));
  const neighbours = guarded.filter(({ medium }) => medium && media.has(medium));
  const links = assignLinkNames(setup.luns);
  const all = [...paths, ...neighbours.map(({ path }) => path)];
  return [...new Set(all.flatMap((path) => links.get(path) ?? []))];
}

/** The names that the guard's `begin` takes before a point. */
export function namesWrittenBy({ parameters: { rd, wds, sds } }: Run, setup: Setup): string[] {
  // A trace or a Java class decides for itself what it writes.
  const writers = wds.filter((wd) => wd.rdpct < 100 || 'user' in wd || 'replay' in rd);
  const writtenLuns = sds
    .filter(({ name }) => writers.some((wd) => wd.sds.includes(name)))
    .flatMap(({ lun, luns = [lun] }) => luns);
  if (setup.hosts) return namesOnHosts(setup.hosts, writtenLuns);
  const paths = writtenLuns.flatMap((lun) => setup.luns[lun]?.path ?? []);
  return namesSharingData(setup, paths);
}

function namesOnHosts(hosts: readonly HostSetup[], writtenLuns: readonly string[]): string[] {
  const luns = hosts.flatMap((host) => {
    const paths = new Set(writtenLuns.map((lun) => host.luns[lun]?.path));
    const own = (host.guarded ?? []).filter(({ kind }) => kind !== 'anchor' && kind !== 'side');
    return own.map((lun) => ({ host, lun, isWritten: paths.has(lun.path) }));
  });
  const written = luns.filter(({ isWritten }) => isWritten);
  const reached = luns.filter(
    ({ host, lun, isWritten }) =>
      isWritten || written.some((other) => mayBeSame(lun, other.lun, host !== other.host)),
  );
  if (reached.length === luns.length) return ['all'];
  return reached.map(({ host, lun }) => `${host.run.id.split('-')[0]}.${lun.name}`);
}

/** Two hosts may know one file by different names. One that is still to be made has no inode yet. */
function mayBeSame(a: GuardedPath, b: GuardedPath, isOnTwoHosts: boolean): boolean {
  if (a.medium && a.medium === b.medium) return true;
  if (!isOnTwoHosts || a.kind !== 'file' || b.kind !== 'file') return false;
  const isLocal = a.traits.includes('local') && b.traits.includes('local');
  return !isLocal || (!a.medium && posix.basename(a.path) === posix.basename(b.path));
}

/** The names that `begin` takes before the files that are missing or short are filled. */
export function namesFilledIn(setup: Setup): string[] {
  const short = Object.values(setup.luns).filter(({ fillFrom }) => fillFrom !== undefined);
  const paths = short.map(({ path }) => path);
  return namesSharingData(setup, paths);
}

function guardedKind({ use, facts }: TouchedPath): GuardedPath['kind'] {
  const { kind } = facts;
  if (kind === 'block' || kind === 'character') return kind;
  if (use.byName) return 'named';
  if (use.role === 'lun') return 'file';
  // The guard creates no anchor for a run that only reads.
  const willExist = kind !== 'missing' || willChange(use, facts);
  return use.role === 'anchor' && willExist ? 'anchor' : 'side';
}
