import type { QualityWarning } from '#common/record';
import { sizeText } from '#common/words';
import type { Command } from '#common/plan';
import type { Lun } from '../engines/engine';
import { Refusal, refusal, type Job } from '../job';
import { targetTitle, type PathFacts, type Probe, type Target } from '../targets/target';
import {
  willChange,
  mayWrite,
  decideAccess,
  findSpaceProblems,
  grantCovers,
  type Grant,
} from './rules';
import { lastingIdentity, findKnownData, rememberData, type KnownData } from './knownData';
import {
  pathQuestion,
  commandsQuestion,
  type ConsentAnswer,
  type ConsentQuestion,
} from './questions';
import { listPathUses, type PathUse } from './uses';

export interface TouchedPath {
  readonly use: PathUse;
  readonly facts: PathFacts;
}

/** Data that BenchLens knows. Its new stamp is remembered when a run that changes it ends. */
export interface WatchedPath {
  readonly path: string;
  readonly isChanged: boolean;
  readonly origin: KnownData['origin'];
}

/** What a machine has said of the job's paths. */
export interface PathInspection {
  readonly machine: string;
  readonly touched: readonly TouchedPath[];
}

export interface PathCheckResult extends PathInspection {
  readonly watched: readonly WatchedPath[];
  /** The real paths that the run changes. */
  readonly written: readonly string[];
  /** The run may start only when there are none. */
  readonly pending: readonly {
    question: ConsentQuestion;
    settle: (answer: ConsentAnswer) => void;
  }[];
}

/** What the runs ahead in the queue are doing. */
export interface RunningPaths {
  /** BenchLens's own data, of which nothing can be said before they end. */
  readonly watched: readonly string[];
  readonly written: readonly string[];
}

const NOTHING_RUNNING: RunningPaths = { watched: [], written: [] };

/** Holds one run's consents on one machine. Each is for what the path was when the user was asked. */
export class PathChecker {
  readonly #job: Job;
  readonly #target: Target;
  readonly #base: string;
  readonly #uses: readonly PathUse[];
  readonly #granted = new Map<string, Grant>();
  #mayExecute = false;

  constructor(job: Job, target: Target, base: string) {
    this.#job = job;
    this.#target = target;
    this.#base = base;
    this.#uses = listPathUses(job);
    refuseMounts(job);
  }

  /** Asks the target afresh. */
  async inspect(): Promise<PathInspection> {
    const questions = this.#uses.map((use) => ({
      path: use.path,
      willWrite: mayWrite(use),
      mayFill: use.writes.has('create'),
    }));
    const { machine, facts: allFacts } = await this.#target.inspect(this.#base, questions);
    const touched = this.#uses.flatMap((use, index) =>
      allFacts.slice(index, index + 1).map((facts) => ({ use, facts })),
    );
    return { machine, touched };
  }

  /** Throws a `Refusal` for what no consent can allow. */
  evaluate(
    { machine, touched: all }: PathInspection,
    ahead: RunningPaths = NOTHING_RUNNING,
  ): PathCheckResult {
    const touched = all.filter(({ facts }) => !ahead.watched.includes(facts.realPath));
    const createsAnchors = this.#job.plan.definitions.some(({ items }) =>
      items.some(({ key, text }) => key === 'create_anchors' && /=\(?y/i.test(text)),
    );
    const rulings = touched.map((entry) => ({
      ...entry,
      ruling: decideAccess(entry.use, entry.facts, { createsAnchors }),
    }));
    const problems = rulings.flatMap(({ ruling }) =>
      ruling.verdict === 'refused' ? [ruling.problem] : [],
    );
    if (problems.length === 0) problems.push(...findSpaceProblems(touched));
    if (problems.length > 0) throw new Refusal(problems);

    const watched: WatchedPath[] = [];
    const open: PathCheckResult['pending'][number][] = [];
    for (const { use, facts, ruling } of rulings) {
      const known = findKnownData(machine, targetTitle(this.#target.address), facts);
      const isGranted = grantCovers(this.#granted.get(use.path), machine, facts);
      if (ruling.verdict === 'overwrites' && !known && !isGranted) {
        open.push(this.#ask({ use, facts }, machine, ahead.written.includes(facts.realPath)));
      }
      const origin = ruling.verdict === 'creates' ? 'scratch' : known?.origin;
      const isData = facts.kind === 'directory' ? use.role === 'anchor' : facts.kind !== 'block';
      // Even a run that only reads a tree rewrites its control file.
      const isChanged = ruling.verdict !== 'reads' || use.role === 'anchor';
      if (origin && isData) watched.push({ path: facts.realPath, isChanged, origin });
    }
    const written = rulings
      .filter(({ ruling }) => ruling.verdict !== 'reads')
      .map(({ facts }) => facts.realPath);
    return { machine, touched, watched, written, pending: [...open, ...this.#askOnCommands()] };
  }

  #ask(
    { use, facts }: TouchedPath,
    machine: string,
    isBeingWritten: boolean,
  ): PathCheckResult['pending'][number] {
    const { address } = this.#target;
    const question = pathQuestion(use, facts, {
      target: targetTitle(address),
      hasChanged: this.#granted.has(use.path),
    });
    const settle = (answer: ConsentAnswer): void => {
      this.#granted.set(use.path, { machine, facts, isBeingWritten });
      const identity = lastingIdentity(facts);
      if (answer !== 'remember' || identity === undefined) return;
      rememberData({ origin: 'consented', address, machine, path: facts.realPath, identity });
    };
    return { question, settle };
  }

  #askOnCommands(): PathCheckResult['pending'] {
    const commands = listCommands(this.#job);
    if (commands.length === 0 || this.#mayExecute) return [];
    const question = commandsQuestion(commands, this.#target.address.name);
    return [{ question, settle: () => (this.#mayExecute = true) }];
  }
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
    const lun: Lun = {
      path,
      kind,
      size,
      isWritten: mayWrite(use),
      fillFrom: fills ? facts.size : undefined,
    };
    return [use.path, lun] as const;
  });
  return Object.fromEntries(entries);
}

export function scratchDirectories(touched: readonly TouchedPath[]): Record<string, string> {
  const directories = touched.filter(({ use }) => use.role === 'scratch');
  return Object.fromEntries(directories.map(({ use, facts }) => [use.path, facts.realPath]));
}

/** What each lun or anchor really is, for the record. */
export function describeDevices(touched: readonly TouchedPath[]): object[] {
  return touched
    .filter(({ use }) => use.role !== 'side')
    .map(({ use, facts: { realPath, kind, device, fileSystemType, storage } }) => ({
      name: use.path,
      path: realPath,
      kind: kind === 'missing' ? 'new' : kind,
      ...(device
        ? {
            model: device.model,
            serial: device.serial,
            firmware: device.firmware,
            size: device.size,
          }
        : { fileSystemType }),
      ...storage,
    }));
}

export function listCacheWarnings(
  touched: readonly TouchedPath[],
  { memory }: Probe,
  machine = 'target',
): QualityWarning[] {
  const data = touched.filter(({ use }) => use.role !== 'side');
  const inMemory = data.filter(
    ({ facts }) => facts.kind !== 'block' && /^(tmpfs|ramfs)$/.test(facts.fileSystemType ?? ''),
  );
  const warnings = inMemory
    .slice(0, 1)
    .map(
      ({ facts }) =>
        `${facts.realPath} is on ${facts.fileSystemType}, so the figures are those of memory.`,
    );
  const buffered = data.filter(({ use }) => use.isBuffered);
  const bytes = buffered.reduce((sum, { use, facts }) => sum + (use.size ?? facts.size), 0);
  if (warnings.length === 0 && buffered.length > 0 && memory !== undefined && bytes < memory) {
    warnings.push(
      `The ${sizeText(bytes)} of buffered data fit in the ${machine}'s ${sizeText(memory)} of memory, so the figures are likely those of the page cache. Add openflags=o_direct.`,
    );
  }
  return warnings.map((message) => ({ code: 'page-cache', message }));
}

export function listCommands({ plan, runs }: Job): Command[] {
  const rds = new Set(runs.map(({ definition }) => definition));
  return plan.commands.filter(({ rd }) => rd === undefined || rds.has(rd));
}

export function refuseMounts({ plan }: Job): void {
  const mounts = plan.commands.find(({ keyword }) => keyword === 'mount');
  if (!mounts) return;
  const message =
    'mount= changes what the paths are once the run has started, so they cannot be checked. Mount first, and leave it out.';
  throw refusal('unknown-path', message, mounts.span);
}
