// The paths of a job on one machine: what they are, which of them need consent, and how the engine
// and the record get to see them.
import type { QualityWarning } from '#common/record';
import { sizeText } from '#common/words';
import { termsFor } from '#languages';
import type { Lun } from '../engines/engine';
import { refuseIfAny, type Job } from '../job';
import { targetTitle, type Probe, type Target } from '../targets/target';
import { findKnownData, lastingIdentity, rememberData, type WatchedPath } from './knownData';
import { hasAsked, isConsentHeld } from './procedureConsent';
import { pathQuestion, type ConsentAnswer, type ConsentQuestion } from './questions';
import { decideAccess, findSpaceProblems, grantCovers, isPartlyGuarded } from './rules';
import { mayWrite, willChange, type GivenConsent } from './rules';
import { listPathUses, type PathUse, type TouchedPath } from './uses';
import { expandPaths } from './variables';

export interface PathInspection {
  readonly machine: string;
  readonly touched: readonly TouchedPath[];
}

export interface PathCheckResult extends PathInspection {
  readonly watched: readonly WatchedPath[];
  /** The real paths that the run changes. */
  readonly written: readonly string[];
  /** The run may start only when there are none. */
  readonly pending: readonly PendingQuestion[];
}

interface PendingQuestion {
  readonly question: ConsentQuestion;
  readonly grant: (answer: ConsentAnswer) => void;
}

/** The paths of the runs that a queued run waits for. */
export interface RunningPaths {
  /** Their stamps are not known until those runs end, so they cannot be evaluated yet. */
  readonly watched: readonly string[];
  readonly written: readonly string[];
}

/** Holds one run's consents on one machine. Each is for what the path was when the user was asked. */
export class PathChecker {
  readonly #target: Target;
  readonly #base: string;
  readonly #uses: readonly PathUse[];
  readonly #createsAnchors: boolean;
  readonly #grants = new Map<string, GivenConsent>();

  constructor(job: Job, target: Target, base: string) {
    this.#target = target;
    this.#base = base;
    this.#uses = listPathUses(job);
    this.#createsAnchors = createsAnchors(job.plan);
  }

  async inspect(): Promise<PathInspection> {
    const paths = await expandPaths(this.#uses, this.#target.address);
    const queries = this.#uses.map((use, index) => ({
      path: paths[index] ?? use.path,
      willWrite: mayWrite(use),
      mayFill: use.writes.has('create'),
    }));
    const { machine, facts: allFacts } = await this.#target.inspect(this.#base, queries);
    const touched = this.#uses.flatMap((use, index) =>
      allFacts.slice(index, index + 1).map((facts) => ({ use, facts })),
    );
    return { machine, touched };
  }

  /** Throws a `Refusal` for what no consent can allow. */
  evaluate(
    { machine, touched: all }: PathInspection,
    running?: RunningPaths,
    procedure?: string,
  ): PathCheckResult {
    const touched = all.filter(({ facts }) => !running?.watched.includes(facts.realPath));
    const decisions = touched.map((path) => ({
      ...path,
      ...decideAccess(path.use, path.facts, this.#createsAnchors),
    }));
    refuseIfAny(decisions.flatMap((one) => (one.verdict === 'refused' ? one.problem : [])));
    refuseIfAny(findSpaceProblems(touched));

    const { address } = this.#target;
    const target = targetTitle(address);
    const watched: WatchedPath[] = [];
    const written: string[] = [];
    const pending: PendingQuestion[] = [];
    for (const { use, facts, verdict } of decisions) {
      const path = facts.realPath;
      const known = findKnownData(machine, target, facts);
      const isHeld = procedure !== undefined && isConsentHeld(procedure, machine, facts);
      const wasAsked = procedure !== undefined && hasAsked(procedure, machine, facts);
      const heldBy = isHeld ? { procedure } : undefined;
      const origin = verdict === 'creates' ? 'scratch' : (known?.origin ?? heldBy);
      const isData = facts.kind === 'directory' ? use.role === 'anchor' : facts.kind !== 'block';
      // Even a run that only reads a tree rewrites its control file.
      const isChanged = verdict !== 'reads' || use.role === 'anchor';
      if (origin && isData) watched.push({ path, isChanged, origin });
      if (verdict !== 'reads') written.push(path);

      const isForeign = verdict === 'overwrites' && !known && !isHeld;
      const earlier = this.#grants.get(use.path);
      if (!isForeign && (wasAsked || !isPartlyGuarded(use, facts))) continue;
      if (grantCovers(earlier, machine, facts)) continue;
      const grant = (answer: ConsentAnswer): void => {
        const isBeingWritten = running?.written.includes(path) ?? false;
        this.#grants.set(use.path, { machine, facts, isBeingWritten });
        const identity = answer === 'remember' && lastingIdentity(facts);
        if (identity) rememberData({ origin: 'consented', address, machine, path, identity });
      };
      const context = { target, isForeign, hasChanged: earlier !== undefined || wasAsked };
      pending.push({ question: pathQuestion(use, facts, context), grant });
    }
    return { machine, touched, watched, written, pending };
  }
}

export function createsAnchors({ definitions }: Job['plan']): boolean {
  return definitions.some(({ items }) =>
    items.some(({ key, text }) => key === 'create_anchors' && /=\(?y/i.test(text)),
  );
}

/** What the engines are told of each lun. Of two names for one new file, the first fills it. */
export function describeLuns(touched: readonly TouchedPath[]): Record<string, Lun> {
  const luns = touched.filter(({ use }) => use.role === 'lun');
  const sizes = new Map<string, number>();
  for (const { use, facts } of luns) {
    sizes.set(facts.realPath, Math.max(sizes.get(facts.realPath) ?? facts.size, use.size ?? 0));
  }
  const filled = new Set<string>();
  const entries = luns.map(({ use, facts }) => {
    const path = facts.realPath;
    const kind = facts.kind === 'block' || facts.kind === 'character' ? facts.kind : 'file';
    const size = sizes.get(path) ?? 0;
    const fills =
      kind === 'file' && size > facts.size && willChange(use, facts) && !filled.has(path);
    if (fills) filled.add(path);
    const fillFrom = fills ? facts.size : undefined;
    return [use.path, { path, kind, size, isWritten: mayWrite(use), fillFrom }] as const;
  });
  return Object.fromEntries(entries);
}

export function scratchDirectories(touched: readonly TouchedPath[]): Record<string, string> {
  const directories = touched.filter(({ use }) => use.role === 'scratch');
  return Object.fromEntries(directories.map(({ use, facts }) => [use.path, facts.realPath]));
}

/** What each lun or anchor really is, for the record. */
export function describeDevices(touched: readonly TouchedPath[]): object[] {
  const data = touched.filter(({ use }) => use.role !== 'side');
  return data.map(({ use, facts: { realPath, kind, device, fileSystemType, storage } }) => {
    const { model, serial, firmware, size } = device ?? {};
    const medium = device ? { model, serial, firmware, size } : { fileSystemType };
    const shownKind = kind === 'missing' ? 'new' : kind;
    return { name: use.path, path: realPath, kind: shownKind, ...medium, ...storage };
  });
}

export function listCacheWarnings(
  touched: readonly TouchedPath[],
  { memory }: Probe,
  machine = 'target',
  { directIo } = termsFor(),
): QualityWarning[] {
  const data = touched.filter(({ use }) => use.role !== 'side');
  const inMemory = data.find(
    ({ facts }) => facts.kind !== 'block' && /^(tmpfs|ramfs)$/.test(facts.fileSystemType ?? ''),
  )?.facts;
  const buffered = data.filter(({ use }) => use.isBuffered);
  const bytes = buffered.reduce((sum, { use, facts }) => sum + (use.size ?? facts.size), 0);
  const fits = buffered.length > 0 && memory !== undefined && bytes < memory;
  const message = inMemory
    ? `${inMemory.realPath} is on ${inMemory.fileSystemType}, so the run measures memory, not storage. To measure storage, choose a path on a disk.`
    : fits &&
      `The ${sizeText(bytes)} of buffered data fit in the ${machine}'s ${sizeText(memory)} of memory, so the run probably measures the page cache, not the storage. Add ${directIo}.`;
  return message ? [{ code: 'page-cache', message }] : [];
}
