import type { Span } from '#common/span';
import { treeBytes, treeShapeOf, type Named, type Plan, type Run, type Write } from '#common/plan';
import { describePoint, listRunnable } from '#languages';

/** One path that a job touches, with the most that it does to it. */
export interface PathUse {
  /** As the profile spells it. */
  readonly path: string;
  readonly role: 'lun' | 'anchor' | 'scratch' | 'side';
  readonly writes: ReadonlySet<Write['kind']>;
  /** The bytes that it must hold, where the profile says. */
  readonly size: number | undefined;
  /** Some run reaches it through the page cache. */
  readonly isBuffered: boolean;
  readonly span: Span | undefined;
  readonly sizeSpan: Span | undefined;
}

interface MutablePathUse extends PathUse {
  readonly writes: Set<Write['kind']>;
  size: number | undefined;
  isBuffered: boolean;
}

/** Every path of the job's own runs, and every hidden write of the plan that they bring on. */
export function listPathUses({ plan, runs }: { plan: Plan; runs: readonly Run[] }): PathUse[] {
  const uses = new Map<string, MutablePathUse>();
  const places = new Map(plan.places.map((place) => [`${place.section} ${place.name}`, place]));
  const note = (
    path: string,
    role: PathUse['role'],
    spans: Pick<PathUse, 'span' | 'sizeSpan'>,
  ): MutablePathUse => {
    const use = uses.get(path) ?? {
      path,
      role,
      writes: new Set(),
      size: undefined,
      isBuffered: false,
      ...spans,
    };
    uses.set(path, use);
    return use;
  };
  const noteStorage = (
    section: 'sd' | 'fsd',
    storage: Named,
    size: number | undefined,
    flags: unknown,
  ): void => {
    const key = section === 'sd' ? 'lun' : 'anchor';
    const { settings = {}, span } = places.get(`${section} ${storage.name}`) ?? {};
    for (const path of [storage.luns ?? storage[key] ?? []].flat()) {
      const use = note(String(path), key, {
        span: settings[key] ?? span,
        sizeSpan: settings['size'] ?? span,
      });
      if (size !== undefined) use.size = Math.max(use.size ?? 0, size);
      use.isBuffered ||= !String(flags).includes('o_direct');
    }
  };

  for (const { parameters, kind, definition } of runs) {
    const { scratch } = describePoint({ parameters });
    if (scratch) {
      const place = listRunnable(plan).find(({ name }) => name === definition) ?? plan.places[0];
      const [span, sizeSpan] = ['scratch', 'length'].map(
        (key) => place?.settings[key] ?? place?.span,
      );
      const use = note(scratch.path, 'scratch', { span, sizeSpan });
      if (scratch.bytes !== undefined) use.size = Math.max(use.size ?? 0, scratch.bytes);
      use.writes.add('scratch');
    }
    for (const sd of parameters.sds) noteStorage('sd', sd, sd.size, sd.openflags);
    for (const fsd of [...(parameters.fsds ?? []), ...(parameters.targets ?? [])]) {
      const flags = [fsd, ...(parameters.fwds ?? [])].map(({ openflags }) => openflags);
      noteStorage('fsd', fsd, expectedTreeBytes(fsd), kind === 'format' ? 'o_direct' : flags);
    }
  }
  const rds = new Set(runs.map(({ definition }) => definition));
  for (const { path, kind, rds: by, span } of plan.writes) {
    if (kind === 'scratch') continue;
    if (by.length > 0 && !by.some((rd) => rds.has(rd))) continue;
    note(path, 'side', { span, sizeSpan: span }).writes.add(kind);
  }
  return [...uses.values()];
}

/** The luns, anchors and scratch directories of a whole plan, as it spells them. */
export function listStoragePaths(plan: Plan): string[] {
  const uses = listPathUses({ plan, runs: plan.runs });
  return uses.filter(({ role }) => role !== 'side').map(({ path }) => path);
}

function expectedTreeBytes(fsd: Named): number {
  const whole = treeBytes(treeShapeOf(fsd));
  const limit = Number(fsd.totalsize);
  return limit > 0 ? Math.min(limit, whole) : whole;
}
