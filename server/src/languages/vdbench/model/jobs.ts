import type { Span } from '#common/span';
import {
  NO_SELECTION,
  STEPS_PER_SELECTION,
  type Catalog,
  type Selection,
  type WorkBudget,
} from './catalog';
import {
  allWords,
  ANY_KEY,
  effectiveSettings,
  firstItem,
  listIn,
  numberOf,
  setting,
  valueOf,
  wordsIn,
  itemSpan,
  settingSpan,
  type Definition,
  type Item,
} from './definition';
import { RATE_LIST } from './meaning';
import type { Profile } from './profile';

/** An rd with its references followed. Its loops are not expanded, so that checking it is cheap. */
export interface RdJob {
  readonly rd: Definition;
  /** What its `wd=` or `fwd=` selects. */
  readonly selection: Selection;
  readonly workloads: readonly RdWorkload[];
  /** Outermost first. */
  readonly loops: readonly Loop[];
  /** With `sd=single`, `range` or `setsofN`: how the sds are divided among rds of their own. */
  readonly split: 'range' | number | undefined;
  /** It has workloads, and nothing that it uses is damaged or unknown. */
  readonly isValid: boolean;
}

export interface RdWorkload {
  readonly definition: Definition;
  /** The `sd=` or `fsd=` that applies: the rd's, or else the workload's. */
  readonly reference: Item | undefined;
  readonly targets: Selection;
}

export interface Loop {
  /** As Vdbench prints it. */
  readonly name: string;
  readonly values: readonly (number | string)[];
  readonly item: Item;
}

export interface JobContext {
  readonly kind: 'raw' | 'file';
  readonly workloads: Catalog;
  readonly storage: Catalog;
  /** The last `wd=default` or `fwd=default`, for an rd that names no workload. */
  readonly template: ReadonlyMap<string, Item>;
  readonly hostCount: number;
  /** Some check looks at every sd or fsd of a run, and not just at the distinct ones. */
  readonly visitsEachTarget: boolean;
  readonly budget: WorkBudget;
}

export const WORKLOAD_KEY = { raw: 'wd', file: 'fwd' } as const;
export const STORAGE_KEY = { raw: 'sd', file: 'fsd' } as const;
export const RATE_KEY = { raw: 'iorate', file: 'fwdrate' } as const;

/** A job, with all that it was made from beside its own definitions. */
export interface CachedJob extends Pick<JobContext, 'kind' | 'hostCount' | 'visitsEachTarget'> {
  readonly job: RdJob;
  readonly cost: number;
}

/** An rd keeps its job while the workload and the storage that it names do not change. */
export function resolveJob(rd: Definition, context: JobContext): RdJob {
  const { kind, hostCount, visitsEachTarget, budget } = context;
  const known = rd.cachedJob;
  if (known && isStillValid(known, context)) {
    budget.spend(known.cost, firstItem(rd));
    return known.job;
  }
  const { job, cost } = makeJob(rd, context);
  if (job.selection.named) rd.cachedJob = { job, cost, kind, hostCount, visitsEachTarget };
  return job;
}

function isStillValid(known: CachedJob, context: JobContext): boolean {
  const { selection, workloads } = known.job;
  return (
    known.kind === context.kind &&
    known.hostCount === context.hostCount &&
    known.visitsEachTarget === context.visitsEachTarget &&
    context.workloads.stillHas(selection) &&
    workloads.every(({ targets }) => context.storage.stillHas(targets))
  );
}

function makeJob(rd: Definition, context: JobContext): { job: RdJob; cost: number } {
  const { kind, storage, budget } = context;
  const workloadReference = setting(rd, WORKLOAD_KEY[kind]);
  const override = setting(rd, STORAGE_KEY[kind]);
  const selection = workloadReference ? context.workloads.select(workloadReference) : NO_SELECTION;
  const split = kind === 'raw' ? parseSplit(override) : undefined;
  const loops = collectLoops(rd, kind);
  const steps = loops.reduce((sum, { values }) => sum + values.length, rd.items.length);

  let cost = 0;
  const definitions =
    !workloadReference && override ? [impliedWorkload(rd, context)] : selection.members;
  const workloads = definitions.map((definition): RdWorkload => {
    const reference = override ?? setting(definition, STORAGE_KEY[kind]);
    let targets = NO_SELECTION;
    if (reference && split !== undefined) targets = storage.selectNames(['*'], reference);
    else if (reference) targets = storage.select(reference);
    const workload = { definition, reference, targets };
    const own = estimateCost(workload, steps, context);
    budget.spend(own, firstItem(rd));
    cost += own;
    return workload;
  });

  const isValid =
    !rd.hasBadItem &&
    selection.unknown.length === 0 &&
    workloads.length > 0 &&
    workloads.every(isValidWorkload);
  return { job: { rd, selection, workloads, loops, split, isValid }, cost };
}

export function findLoop({ loops }: RdJob, name: string): Loop | undefined {
  return loops.length === 0 ? undefined : loops.find((loop) => loop.name === name);
}

/** The numbers that a parameter takes in a job: its loop's, or else the definition's one. */
export function numbersFor(job: RdJob, name: string, definition: Definition): readonly number[] {
  const loop = findLoop(job, name);
  if (loop) return loop.values.filter((value) => typeof value === 'number');
  const own = numberOf(definition, name);
  return own === undefined ? [] : [own];
}

/** Where a job gets a parameter from: its loop, or else the definition. */
export function parameterSpan(job: RdJob, name: string, definition: Definition): Span {
  const loop = findLoop(job, name);
  return loop ? itemSpan(loop.item) : settingSpan(definition, name);
}

export function countCombinations(loops: readonly Loop[]): number {
  return loops.reduce((product, { values }) => product * values.length, 1);
}

export function hasVariableRate(rd: Definition): boolean {
  if (!setting(rd, 'distribution')) return false;
  return allWords(rd, 'distribution').some((word) => word === 'variable' || word === 'spike');
}

/** The `format=` words in force. A `no` cancels the request, but not the options before it. */
export function formatOf(rd: Definition): ReadonlySet<string> {
  const words = allWords(rd, 'format');
  return new Set(words.at(-1) === 'no' ? [] : words.filter((word) => word !== 'no'));
}

export function skipsOwnRuns(rd: Definition): boolean {
  return allWords(rd, 'format').some((word) => word === 'only' || word === 'clean');
}

/** The reporting interval, where 0 stands for half the run but at most a minute. */
export function intervalOf(rd: Definition): number {
  const interval = numberOf(rd, 'interval') ?? 1;
  return interval === 0 ? Math.min(Math.trunc((numberOf(rd, 'elapsed') ?? 0) / 2), 60) : interval;
}

/** How many runs a job makes, without making them. */
export function runCount(job: RdJob, profile: Profile): number {
  const measured = countMeasuredRuns(job, profile);
  if (profile.kind === 'raw') return measured;
  const format = formatOf(job.rd);
  if (format.size === 0) return measured;
  return measured + (format.has('once') ? 1 : countCombinations(job.loops));
}

export function countMeasuredRuns(
  { rd, loops, split }: RdJob,
  { kind, catalogs }: Profile,
): number {
  if (kind === 'file' && skipsOwnRuns(rd)) return 0;
  const sds = catalogs.sd.members.length;
  const rds = split === undefined ? 1 : Math.ceil(sds / (split === 'range' ? 1 : split));
  return rds * countCombinations(loops) * (1 + curvePoints(rd, kind).length);
}

/** The percentages that follow each run at full speed. */
export function curvePoints(rd: Definition, kind: 'raw' | 'file'): readonly (number | string)[] {
  return setting(rd, RATE_KEY[kind])?.value === 'curve' ? listIn(valueOf(rd, 'curve')) : [];
}

/** What the checks will spend on one workload of one job, whose rd takes `rdSteps` to look through. */
function estimateCost(
  { definition, targets }: RdWorkload,
  rdSteps: number,
  context: JobContext,
): number {
  const { hostCount, visitsEachTarget } = context;
  const shared = rdSteps + countSteps(definition, hostCount);
  let steps = visitsEachTarget ? targets.members.length * STEPS_PER_SELECTION : 0;
  for (const target of targets.distinct) steps += shared + countSteps(target, hostCount);
  return 1 + steps / STEPS_PER_SELECTION;
}

function countSteps(definition: Definition, hostCount: number): number {
  const sizes = setting(definition, definition.section === 'fsd' ? 'sizes' : 'xfersize')?.value;
  const steps = definition.items.length + (typeof sizes === 'object' ? sizes.length : 0);
  if (hostCount === 1) return steps;
  return steps + hostCount * Math.max(1, allWords(definition, 'host').length);
}

function isValidWorkload({ definition, targets }: RdWorkload): boolean {
  if (definition.hasBadItem || targets.unknown.length > 0 || targets.distinct.length === 0) {
    return false;
  }
  return targets.distinct.every((target) => !target.hasBadItem);
}

function impliedWorkload(rd: Definition, { kind, template }: JobContext): Definition {
  const name = kind === 'raw' ? `rd=${rd.name}` : 'default';
  const hasBadItem = [...template.values()].some((item) => item.value === undefined);
  return {
    ...rd,
    section: WORKLOAD_KEY[kind],
    name,
    items: [],
    inherited: template,
    keyBits: ANY_KEY,
    hasBadItem,
  };
}

function parseSplit(reference: Item | undefined): RdJob['split'] {
  if (!reference) return undefined;
  const [word = '', ...others] = wordsIn(reference.value);
  if (others.length > 0) return undefined;
  if (word === 'single') return 1;
  if (word === 'range') return 'range';
  return /^setsof0*[1-9]\d*$/.test(word) ? Number(word.slice('setsof'.length)) : undefined;
}

function collectLoops(rd: Definition, kind: 'raw' | 'file'): Loop[] {
  if (rd.inherited.size === 0 && !rd.items.some(isLoop)) return [];
  const loops: Loop[] = [];
  let innermost: Loop | undefined;
  for (const item of effectiveSettings(rd).values()) {
    if (!isLoop(item)) continue;
    const loop = { name: item.keyword?.loop ?? RATE_KEY[kind], values: listIn(item.value), item };
    if (item.key !== RATE_LIST || kind === 'file') loops.push(loop);
    else if (!hasVariableRate(rd)) innermost = loop;
  }
  return innermost ? [...loops, innermost] : loops;
}

function isLoop(item: Item): boolean {
  return item.keyword?.loop !== undefined || item.key === RATE_LIST;
}
