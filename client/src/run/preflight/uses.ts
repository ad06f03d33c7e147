import { groupBy } from '#common/lists';
import { fileCount, treeBytes, treeShape } from '#common/plan';
import type { FsdParameters, PathPart, Place, Plan, Run, Write } from '#common/plan';
import type { Span } from '#common/span';
import { adapterFor, describePoint, listRunnable } from '#languages';
import type { NamedFile } from '#languages/adapter';
import type { PathFacts } from '../targets/target';

/** One path that a job touches, with the most that any of its points does to it. */
export interface PathUse {
  /** As the profile spells it. */
  readonly path: string;
  /** Present where it holds a variable that the run's environment must have. */
  readonly parts?: readonly PathPart[] | undefined;
  readonly role: 'lun' | 'anchor' | 'scratch' | 'side';
  readonly writes: Set<Write['kind']>;
  /** The bytes that it must hold, where the profile says. */
  size?: number;
  /** The files of a tree. */
  files?: number;
  /** Some point reaches it through the page cache. */
  isBuffered: boolean;
  /** A tree that the guard cannot search in full between the job's points. */
  isLargeTree: boolean;
  /** Present where the engine opens it by this name, and makes it by itself. */
  readonly byName?: Pick<NamedFile, 'isLostAtAnyLength' | 'makesFolders' | 'remedyIfMissing'>;
  readonly span: Span | undefined;
  readonly sizeSpan: Span | undefined;
}

export interface TouchedPath {
  readonly use: Readonly<PathUse>;
  readonly facts: PathFacts;
}

/** A search of this many files takes some seconds, if their inodes are cached. */
export const LARGE_TREE_FILES = 1_000_000;

/** The keywords that give a path and its size. */
const KEYWORDS = {
  lun: ['lun', 'size'],
  anchor: ['anchor', 'size'],
  scratch: ['scratch', 'length'],
  side: [],
};

/** Every path of the job's own runs, and every hidden write of the plan that they bring on. */
export function listPathUses({ plan, runs }: { plan: Plan; runs: readonly Run[] }): PathUse[] {
  const { listNamedFiles } = adapterFor(plan);
  if (listNamedFiles) return mergeNamedFiles(listNamedFiles(plan, runs));
  const uses = new Map<string, PathUse>();
  const places = new Map(plan.places.map((place) => [`${place.section} ${place.name}`, place]));
  const unresolved = new Map(Object.entries(plan.molpro?.unresolved ?? {}));
  const add = (
    path: string,
    role: PathUse['role'],
    place?: Partial<Place>,
    size?: number,
  ): PathUse => {
    const [span = place?.span, sizeSpan = place?.span] = KEYWORDS[role].map(
      (key) => place?.settings?.[key],
    );
    const use = uses.get(path) ?? {
      path,
      parts: unresolved.get(path),
      role,
      writes: new Set(),
      isBuffered: false,
      isLargeTree: false,
      span,
      sizeSpan,
    };
    if (size !== undefined) use.size = Math.max(use.size ?? 0, size);
    uses.set(path, use);
    return use;
  };

  for (const { parameters, kind, definition } of runs) {
    const { sds, fsds = [], fwds = [], targets = [] } = parameters;
    const { scratch } = describePoint({ parameters });
    if (scratch) {
      const place = listRunnable(plan).find(({ name }) => name === definition) ?? plan.places[0];
      add(scratch.path, 'scratch', place, scratch.bytes).writes.add('scratch');
    }
    for (const { name, lun, luns = [lun], size, openflags } of sds) {
      for (const path of luns) {
        const use = add(path, 'lun', places.get(`sd ${name}`), size);
        use.isBuffered ||= !openflags.includes('o_direct');
      }
    }
    for (const fsd of [...fsds, ...targets]) {
      const { bytes, files } = estimateTree(fsd);
      const use = add(fsd.anchor, 'anchor', places.get(`fsd ${fsd.name}`), bytes);
      const isDirect = [fsd, ...fwds].some(({ openflags }) => openflags?.includes('o_direct'));
      use.isBuffered ||= kind !== 'format' && !isDirect;
      use.files = Math.max(use.files ?? 0, files);
      use.isLargeTree ||= files > LARGE_TREE_FILES && runs.length > 1;
    }
  }
  const rds = new Set(runs.map(({ definition }) => definition));
  for (const { path, kind, rds: by, span } of plan.writes) {
    if (kind === 'scratch') continue;
    if (by.length > 0 && !by.some((rd) => rds.has(rd))) continue;
    add(path, 'side', { span }).writes.add(kind);
  }
  return [...uses.values()];
}

/** A folder is used as a scratch directory is: it is neither held nor remembered. */
const NAMED_ROLES = { data: 'lun', side: 'side', folder: 'scratch' } as const;

function mergeNamedFiles(files: readonly NamedFile[]): PathUse[] {
  return [...groupBy(files, ({ path }) => path)].flatMap(([path, all]) => {
    const first = all.find(({ role }) => role === 'data') ?? all[0];
    if (!first) return [];
    const longest = all.reduce((a, b) => ((b.bytes ?? 0) > (a.bytes ?? 0) ? b : a));
    const isLostAtAnyLength = all.some((file) => file.isLostAtAnyLength);
    const writes = new Set<Write['kind']>();
    if (all.some(({ isWritten }) => isWritten)) writes.add('data');
    if (isLostAtAnyLength || all.some(({ isCreated }) => isCreated)) writes.add('create');
    const makesFolders = all.some((file) => file.makesFolders);
    return {
      path,
      role: NAMED_ROLES[first.role],
      writes,
      ...(longest.bytes !== undefined && { size: longest.bytes }),
      isBuffered: all.some(({ isBuffered }) => isBuffered),
      isLargeTree: false,
      byName: { isLostAtAnyLength, makesFolders, remedyIfMissing: first.remedyIfMissing },
      span: first.span,
      sizeSpan: longest.sizeSpan,
    };
  });
}

/** The luns, anchors and scratch directories of a whole plan, as it spells them, except those with a variable. */
export function listStoragePaths(plan: Plan): string[] {
  const uses = listPathUses({ plan, runs: plan.runs });
  return uses.filter(({ role, parts }) => role !== 'side' && !parts).map(({ path }) => path);
}

/** With `totalsize`, only a part of the files is created. */
function estimateTree(fsd: FsdParameters): { bytes: number; files: number } {
  const shape = treeShape(fsd);
  const whole = treeBytes(shape);
  const { totalsize = 0 } = fsd;
  if (totalsize <= 0 || totalsize >= whole) return { bytes: whole, files: fileCount(shape) };
  return { bytes: totalsize, files: (fileCount(shape) * totalsize) / whole };
}
