// Reads what the probe and inspect scripts say.
import { Group, type Frame } from './frames';
import type { Device, Inspection, PathFacts, Probe, Program } from './target';
import { inodeIn, PROGRAMS } from './target';

const VERSIONS = {
  java: /version "([\w.-]+)"/,
  fio: /^fio-(\d[\w.-]*)/m,
  molpro: /\b(20\d\d\.\d[\d.]*)/,
  node: /^v(\d[\d.]*)/m,
  vdbench: /distribution: vdbench(\d)(\d\d)(\d\d)?/,
} as const;

const KINDS = ['missing', 'file', 'directory', 'block', 'character', 'other'] as const;
const EBUSY = 16;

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
  const [size, modifiedAt] = stamp === '' ? [] : stamp.split(' ');
  const common = {
    realPath: group.text('real') ?? '',
    isReadable: group.has('readable'),
    isWritable: group.has('writable'),
    hasParent: group.has('parent'),
  };
  if (kind === 'block') return { ...common, ...blockFactsIn(group) };
  return {
    ...common,
    kind: kind === 'file' && stamp === '' ? 'unknown' : kind,
    size: Number(size ?? 0),
    stamp,
    inode: inodeIn(stamp),
    modifiedAt: modifiedAt === undefined ? undefined : Number(modifiedAt),
    fileSystem,
    fileSystemType,
    // Some file systems, such as ramfs and many a FUSE mount, give no size at all.
    freeBytes: allBlocks === '0' ? undefined : freeBytesIn([blocks, blockSize]),
    uses: group.all('use'),
  };
}

function blockFactsIn(
  group: Group,
): Pick<PathFacts, 'kind' | 'size' | 'stamp' | 'generation' | 'uses' | 'device'> {
  const device = deviceIn(group);
  const found = group
    .all('signature')
    .map((line) => line.trim())
    .filter((line) => line.includes('='));
  const signatures = group.has('signatures') ? found.join('; ') : undefined;
  const exclusive = group.number('exclusive');
  const uses = [...device.uses];
  if (exclusive === EBUSY) {
    uses.push('the kernel has it claimed, for a mount in a container, a RAID set or a ZFS pool');
  } else if (
    exclusive !== undefined &&
    exclusive !== 0 &&
    (signatures ?? 'zfs_member').includes('zfs_member')
  ) {
    uses.push(
      'it may belong to a ZFS pool, which only perl or python3 on the target could rule out',
    );
  }
  const identity = [
    group.text('generation'),
    device.serial,
    device.model,
    device.size,
    signatures,
    group.text('content'),
  ];
  return {
    kind: 'block',
    size: device.size,
    stamp: JSON.stringify(identity),
    generation: group.text('generation'),
    uses,
    device: { ...device, signatures },
  };
}

function deviceIn(group: Group): Device {
  return {
    path: group.text('device') ?? '',
    size: (group.number('sectors') ?? 0) * 512,
    model: group.text('model'),
    serial: group.text('serial'),
    firmware: group.text('firmware'),
    partition: group.text('partition'),
    uses: [...new Set(group.all('use'))],
  };
}

function freeBytesIn([blocks, blockSize]: readonly string[]): number | undefined {
  return blocks && blockSize ? Number(blocks) * Number(blockSize) : undefined;
}
