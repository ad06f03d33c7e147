// Reads what the probe and inspect scripts say.
import { listed } from '#common/words';
import { storageIdentity } from '#results/match/identity';
import { Group, type Frame } from './frames';
import type { Device, InspectedDevice, Inspection, PathFacts, Probe, Program } from './target';
import { inodeIn, PROGRAMS } from './target';
import { signatureText } from './signatures';
import { NO_CLAIM_CHECK, uncheckedIn } from './unchecked';

const VERSIONS = {
  java: /version "([\w.-]+)"/,
  fio: /^fio-(\d[\w.-]*)/m,
  molpro: /\b(20\d\d\.\d[\d.]*)/,
  node: /^v(\d[\d.]*)/m,
  vdbench: /distribution: vdbench(\d)(\d\d)(\d\d)?/,
} as const;

const KINDS = ['missing', 'file', 'directory', 'block', 'character', 'other'] as const;
const EBUSY = '16';

export function probeIn(frames: readonly Frame[]): Probe {
  const [machine = new Group(), ...groups] = Group.split(frames, 'program', 'device');
  const program = (name: keyof typeof VERSIONS): Program | undefined => {
    const group = groups.find((entry) => entry.text('program') === name);
    if (!group) return undefined;
    const printed = group.all('printed').join('\n');
    const version = VERSIONS[name].exec(printed)?.slice(1).filter(Boolean).join('.');
    return {
      path: group.text('path') ?? name,
      version,
      complaint: version ? undefined : printed.trim(),
    };
  };
  const memoryKiB = machine.number('memoryKiB');
  return {
    host: machine.text('host') ?? '',
    platform: 'linux',
    os: machine.text('os') ?? 'Linux',
    cpus: machine.number('cpus'),
    memory: memoryKiB === undefined ? undefined : memoryKiB * 1024,
    runsFolder: machine.text('runs') ?? '',
    runsKey: machine.text('runsKey'),
    addresses: [...new Set(machine.text('addresses')?.trim().split(' '))],
    caller: machine.text('caller'),
    clockOffsetMs: clockOffsetIn(frames),
    workDir: machine.text('work'),
    freeBytes: freeBytesIn(machine.text('free')?.split(' ') ?? []),
    programs: Object.fromEntries(PROGRAMS.map((name) => [name, program(name)])),
    devices: groups.filter((group) => group.has('device')).map(deviceIn),
    unchecked: [machine, ...groups].flatMap(uncheckedIn),
  };
}

export function inspectionIn(frames: readonly Frame[]): Inspection {
  const [head = new Group(), ...paths] = Group.split(frames, 'path');
  return {
    machine: head.text('machine') ?? '',
    now: head.number('now') ?? 0,
    facts: paths.map(factsIn),
  };
}

/** Of several readings, the one that was the least delayed. */
function clockOffsetIn(frames: readonly Frame[]): number | undefined {
  const offsets = frames
    .filter(({ key }) => key === 'clock')
    .map(({ value, heardAt = NaN }) => Math.round(1000 * Number.parseFloat(value) - heardAt))
    .filter(Number.isFinite);
  return offsets.length > 0 ? Math.max(...offsets) : undefined;
}

function factsIn(group: Group): PathFacts {
  const kind = KINDS.find((known) => known === group.text('kind')) ?? 'unknown';
  const [fileSystem, blocks = '', blockSize = '', allBlocks, fileSystemType] =
    group.text('fileSystem')?.split(' ') ?? [];
  const stamp = group.text('stamp') ?? '';
  const [size] = stamp.split(' ');
  const common = {
    realPath: group.text('real') ?? '',
    isReadable: group.has('readable'),
    isWritable: group.has('writable'),
    hasParent: group.has('parent'),
    readers: [...new Set(group.all('reader'))],
    storage: storageIdentity(group.text('storage'), group.text('attachment')),
  };
  if (kind === 'block') return { ...common, ...blockFactsIn(group) };
  return {
    ...common,
    kind: kind === 'file' && stamp === '' ? 'unknown' : kind,
    size: Number(size),
    stamp,
    inode: inodeIn(stamp),
    fileSystem,
    fileSystemType,
    // Some file systems, such as ramfs and many a FUSE mount, give no size at all.
    freeBytes: allBlocks === '0' ? undefined : freeBytesIn([blocks, blockSize]),
    uses: [...new Set(group.all('use'))],
    strayFolder: group.text('stray'),
    linkInTree: group.text('link'),
  };
}

function blockFactsIn(
  group: Group,
): Pick<PathFacts, 'kind' | 'size' | 'stamp' | 'generation' | 'uses' | 'unchecked' | 'device'> {
  const device = deviceIn(group);
  const content = contentIn(group);
  const { claim, uses, unchecked } = claimsIn(group);
  // Without every signature, the first MiB has to tell that the content has changed.
  const holding = content.signatures ?? [content.unclearContent, group.text('content')];
  return {
    kind: 'block',
    size: device.size,
    stamp: JSON.stringify([group.text('generation'), device.model, holding]),
    generation: group.text('generation'),
    uses: [...device.uses, ...uses],
    unchecked: [...uncheckedIn(group), ...unchecked],
    device: { ...device, ...content, claim },
  };
}

function contentIn(group: Group): Pick<InspectedDevice, 'signatures' | 'unclearContent'> {
  const found = group
    .all('signature')
    .map((line) => line.trim())
    .filter((line) => line.includes('='));
  const ambiguous = group.all('ambiguous').map((line) => {
    const [name, ...types] = line.trim().split(' ');
    return `several signatures${types.length > 0 ? ` (${listed(types)})` : ''} on ${name}`;
  });
  const unread = group.all('unread').map((name) => `unknown data on ${name}, which cannot be read`);
  if (!group.has('signatures'))
    return {
      signatures: undefined,
      unclearContent: "unknown data, since the target lacks util-linux's blkid",
    };
  if (ambiguous.length + unread.length === 0) return { signatures: found.join('; ') };
  const unclearContent = [...found.map(signatureText), ...ambiguous, ...unread].join(', ');
  return { signatures: undefined, unclearContent };
}

/** What the kernel has answered to an exclusive open of the device, and of each second path to it. */
function claimsIn(
  group: Group,
): Pick<InspectedDevice, 'claim'> & Record<'uses' | 'unchecked', string[]> {
  if (!group.has('claim')) return { uses: [], unchecked: [] };
  // A run that this one has to wait for holds the device now. The guard asks again at the start.
  const answers = [...group.all('claim'), ...group.all('secondClaim')].map((answer) =>
    answer === EBUSY && group.has('ownRun') ? '0' : answer,
  );
  const subjects = ['it', ...group.all('secondPath').map((path) => `its second path ${path}`)];
  const uses = subjects
    .filter((_, index) => answers[index] === EBUSY)
    .map(
      (subject) =>
        `the kernel has ${subject} claimed, for a mount in a container, a RAID set, Ceph or a ZFS pool`,
    );
  const [own] = answers;
  const isInPool = group.has('zfs') && group.all('signature').join().includes('zfs_member');
  if (own !== '0' && own !== EBUSY && isInPool)
    uses.push('it belongs to a ZFS pool, which may be imported');
  const unchecked = subjects.flatMap((subject, index) => {
    const answer = answers[index] ?? '';
    if (answer === '0' || answer === EBUSY) return [];
    return index === 0 && answer === ''
      ? NO_CLAIM_CHECK
      : `The kernel could not be asked whether something has claimed ${subject}.`;
  });
  const claim = group.has('canHold') ? 'holdable' : 'checkable';
  return { claim: own === '0' ? claim : undefined, uses, unchecked };
}

function deviceIn(group: Group): Device {
  return {
    path: group.text('device') ?? '',
    size: (group.number('sectors') ?? 0) * 512,
    model: group.text('model'),
    serial: group.text('serial'),
    firmware: group.text('firmware'),
    partition: group.text('partition'),
    disk: group.text('disk'),
    uses: [...new Set(group.all('use'))],
  };
}

function freeBytesIn([blocks, blockSize]: readonly string[]): number | undefined {
  return blocks && blockSize ? Number(blocks) * Number(blockSize) : undefined;
}
