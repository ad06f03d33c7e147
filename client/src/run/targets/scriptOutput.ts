// Parses the output of probe.sh, inspect.sh and collect.sh.
import { listed, grouped } from '#common/words';
import { storageIdentity } from '#results/match/identity';
import { parseInode, PROGRAMS, type BlockDevice, type InspectedDevice } from './target';
import type { Inspection, PathFacts, Probe, Program, RunArtifacts } from './target';
import type { ScriptOutputField } from './transport';

const VERSIONS = {
  java: /version "([\w.-]+)"/,
  fio: /^fio-(\d[\w.-]*)/m,
  molpro: /\b(20\d\d\.\d[\d.]*)/,
  node: /^v(\d[\d.]*)/m,
  vdbench: /distribution: vdbench(\d)(\d\d)(\d\d)?/,
} as const;

const KINDS = ['missing', 'file', 'directory', 'block', 'character', 'other'] as const;
const EBUSY = '16';

const UNCHECKED_REASONS: Readonly<Record<string, string>> = {
  descriptors: 'The search for programs that have a device open did not finish.',
  processes:
    'Some processes are hidden from this account, by a container or by the hidepid option of /proc. One of them may have a device open.',
  exports:
    'The kernel can export devices over NVMe-oF or iSCSI, and its list in /sys/kernel/config cannot be read.',
};

const NO_BLKID = "unknown data, since the target lacks util-linux's blkid";
const NO_CLAIM_CHECK =
  'The kernel could not be asked whether something has claimed the device, as Ceph, ZFS or a mount in a container does. This check needs perl, python3 or Node.js on the target, or root and blockdev.';

/** The frames about one thing, such as a path: from one opening key up to the next. */
class FrameGroup {
  readonly frames: ScriptOutputField[] = [];

  static split(frames: readonly ScriptOutputField[], ...openers: string[]): FrameGroup[] {
    const groups = [new FrameGroup()];
    for (const frame of frames) {
      if (openers.includes(frame.key)) groups.push(new FrameGroup());
      groups.at(-1)?.frames.push(frame);
    }
    return groups;
  }

  has(key: string): boolean {
    return this.frames.some((frame) => frame.key === key);
  }

  all(key: string): string[] {
    return this.frames.filter((frame) => frame.key === key).map(({ value }) => value);
  }

  /** An empty value counts as none. */
  text(key: string): string | undefined {
    return this.all(key)[0] || undefined;
  }

  number(key: string): number | undefined {
    const number = Number(this.text(key));
    return Number.isFinite(number) ? number : undefined;
  }
}

export function parseProbe(frames: readonly ScriptOutputField[]): Probe {
  const [machine = new FrameGroup(), ...groups] = FrameGroup.split(frames, 'program', 'device');
  const program = (name: keyof typeof VERSIONS): Program | undefined => {
    const group = groups.find((entry) => entry.text('program') === name);
    if (!group) return undefined;
    const printed = group.all('printed').join('\n');
    const version = VERSIONS[name].exec(printed)?.slice(1).filter(Boolean).join('.');
    const complaint = version ? undefined : printed.trim();
    return {
      path: group.text('path') ?? name,
      version,
      complaint,
      obstacle: group.text('obstacle'),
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
    clockOffsetMs: parseClockOffset(frames),
    workDir: machine.text('work'),
    freeBytes: parseFreeBytes(machine.text('free')?.split(' ') ?? []),
    programs: Object.fromEntries(PROGRAMS.map((name) => [name, program(name)])),
    devices: groups.filter((group) => group.has('device')).map(parseDevice),
    unchecked: [machine, ...groups].flatMap(parseUnchecked),
  };
}

export function parseInspection(frames: readonly ScriptOutputField[]): Inspection {
  const [head = new FrameGroup(), ...paths] = FrameGroup.split(frames, 'path');
  return { machine: head.text('machine') ?? '', facts: paths.map(parsePathFacts) };
}

/** Of several readings, the one that was the least delayed. */
function parseClockOffset(frames: readonly ScriptOutputField[]): number | undefined {
  const offsets = frames
    .filter(({ key }) => key === 'clock')
    .map(({ value, receivedAt = NaN }) => Math.round(1000 * Number.parseFloat(value) - receivedAt))
    .filter(Number.isFinite);
  return offsets.length > 0 ? Math.max(...offsets) : undefined;
}

function parsePathFacts(group: FrameGroup): PathFacts {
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
  if (kind === 'block') return { ...common, ...parseBlockFacts(group) };
  return {
    ...common,
    kind: kind === 'file' && stamp === '' ? 'unknown' : kind,
    size: Number(size),
    stamp,
    inode: parseInode(stamp),
    fileSystem,
    fileSystemType,
    // Some file systems, such as ramfs and many a FUSE mount, give no size at all.
    freeBytes: allBlocks === '0' ? undefined : parseFreeBytes([blocks, blockSize]),
    uses: [...new Set(group.all('use'))],
    strayFolder: group.text('stray'),
    linkInTree: group.text('link'),
  };
}

function parseBlockFacts(
  group: FrameGroup,
): Pick<PathFacts, 'kind' | 'size' | 'stamp' | 'generation' | 'uses' | 'unchecked' | 'device'> {
  const device = parseDevice(group);
  const content = parseContent(group);
  const { claim, uses, unchecked } = parseClaims(group);
  // Without every signature, the first MiB has to tell that the content has changed.
  const contentKey = content.signatures ?? [content.unclearContent, group.text('content')];
  return {
    kind: 'block',
    size: device.size,
    stamp: JSON.stringify([group.text('generation'), device.model, contentKey]),
    generation: group.text('generation'),
    uses: [...device.uses, ...uses],
    unchecked: [...parseUnchecked(group), ...unchecked],
    device: { ...device, ...content, claim },
  };
}

function parseContent(group: FrameGroup): Pick<InspectedDevice, 'signatures' | 'unclearContent'> {
  if (!group.has('signatures')) return { signatures: undefined, unclearContent: NO_BLKID };
  const found = group
    .all('signature')
    .map((line) => line.trim())
    .filter((line) => line.includes('='));
  const ambiguous = group.all('ambiguous').map((line) => {
    const [name, ...types] = line.trim().split(' ');
    return `several signatures${types.length > 0 ? ` (${listed(types)})` : ''} on ${name}`;
  });
  const unread = group.all('unread').map((name) => `unknown data on ${name}, which cannot be read`);
  if (ambiguous.length + unread.length === 0) return { signatures: found.join('; ') };
  const unclearContent = [...found.map(signatureText), ...ambiguous, ...unread].join(', ');
  return { signatures: undefined, unclearContent };
}

/** The results of an exclusive open of the device, and of each second path to it. */
function parseClaims(
  group: FrameGroup,
): Pick<InspectedDevice, 'claim'> & Record<'uses' | 'unchecked', string[]> {
  if (!group.has('claim')) return { uses: [], unchecked: [] };
  // A run that this one has to wait for holds the device now. The guard tries again at the start.
  const answers = [...group.all('claim'), ...group.all('secondClaim')].map((answer) =>
    answer === EBUSY && group.has('ownRun') ? '0' : answer,
  );
  const subjects = ['it', ...group.all('secondPath').map((path) => `its second path ${path}`)];
  const uses = subjects
    .filter((_, index) => answers[index] === EBUSY)
    .map(
      (subject) =>
        `the kernel has claimed ${subject} for a mount in a container, a RAID array, Ceph or a ZFS pool`,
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

function parseDevice(group: FrameGroup): BlockDevice {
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

function parseFreeBytes([blocks, blockSize]: readonly string[]): number | undefined {
  return blocks && blockSize ? Number(blocks) * Number(blockSize) : undefined;
}

export function parseArtifacts(frames: readonly ScriptOutputField[]): RunArtifacts {
  const [head = new FrameGroup(), ...groups] = FrameGroup.split(frames, 'file', 'kept');
  const unmoved = [head, ...groups].flatMap((group) => group.all('unmoved'));
  const kept = groups
    .filter((group) => group.has('kept'))
    .map((group) => ({ path: group.text('kept') ?? '', stamp: group.text('stamp') ?? '' }));
  return {
    stamps: head.has('stamped') ? head.all('stamp') : undefined,
    changedAt: head.all('changed').map(Number),
    lastSignAt: head.number('lastSign'),
    fault: head.text('fault'),
    counters: head.frames.find(({ bytes }) => bytes)?.bytes?.toString(),
    outputs: parseOutputs(groups.filter((group) => group.has('file'))),
    kept: [...kept, ...unmoved.map((path) => ({ path, stamp: '' }))],
    needsFolder: unmoved.length > 0,
  };
}

/**
 * A record's `out` folder is flat, so `a/b` becomes `a-b`. Where that name is taken, also in another
 * case of its letters, as on Windows and macOS, it gets a number.
 */
function parseOutputs(files: readonly FrameGroup[]): Map<string, Buffer> {
  const outputs = new Map<string, Buffer>();
  const taken = new Set<string>();
  for (const file of files) {
    const flat = (file.text('file') ?? '').replace(/[/\\]/g, '-');
    let name = flat;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${flat}~${number}`;
    taken.add(name.toLowerCase());
    outputs.set(name, file.frames[1]?.bytes ?? Buffer.alloc(0));
  }
  return outputs;
}

/** The checks that `emit_unseen` reports as failed. They stand in the question and in `doctor`. */
function parseUnchecked(group: FrameGroup): string[] {
  const closed = group.all('closed').length;
  const ofClosed = `Permission to list the open files of ${closed === 1 ? 'one process' : `${grouped(closed)} processes`} was denied, so BenchLens cannot tell whether a device is open there. This happens without root, and also to root in a container or under a security policy.`;
  const keys = new Set(group.all('unseen'));
  return [
    ...(closed > 0 ? [ofClosed] : []),
    ...[...keys].flatMap((key) => UNCHECKED_REASONS[key] ?? []),
  ];
}

/** What a device holds, for the question before it is overwritten. */
export function contentText({ signatures, unclearContent }: InspectedDevice): string {
  if (signatures === undefined) return unclearContent ?? 'unknown data';
  if (signatures === '')
    return 'no known file system or partition table, but it may hold other data';
  return signatures.split('; ').map(signatureText).join(', ');
}

/** From a device's name and blkid's fields: `ext4 "home" on sdb1`. */
function signatureText(signature: string): string {
  const field = (name: string): string | undefined =>
    new RegExp(` ${name}=((?:\\\\.|\\S)+)`).exec(signature)?.[1]?.replace(/\\(.)/g, '$1');
  const [label, table] = [field('LABEL'), field('PTTYPE')];
  const parts = [field('TYPE'), label && `"${label}"`, table && `a ${table} partition table`];
  return `${parts.filter(Boolean).join(' ')} on ${signature.split(' ')[0]}`;
}
