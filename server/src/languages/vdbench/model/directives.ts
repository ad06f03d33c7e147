// Assigns the `benchlens-…` comments to their rds, and tells what an rd allows.
import { groupBy } from '#common/lists';
import type { Condition, Directives } from '#common/plan/directives';
import { lineBreakOf } from '#common/source';
import { spanInLine } from '#common/span';
import { sourceLines } from '#server/languages/shared/analysis';
import {
  combineDirectives,
  type DirectiveTarget,
} from '#server/languages/shared/directives/combine';
import type { DirectiveReporter, CommentPart } from '#server/languages/shared/directives/findings';
import {
  looksLikeDirective,
  parseDirective,
  type Directive,
  type DirectiveName,
} from '#server/languages/shared/directives/parse';
import { lazy } from '#server/languages/shared/lazy';
import { partOfLine, type ProfileLine } from '../syntax/line';
import type { DirectiveBlock } from '../syntax/readText';
import { firstItem, itemSpan, listIn, numberOf, numbersIn, setting, valueOf } from './definition';
import {
  curvePoints,
  findLoop,
  formatOf,
  hasVariableRate,
  intervalOf,
  numbersFor,
  RATE_KEY,
  skipsOwnRuns,
  type RdJob,
} from './jobs';
import type { Profile } from './profile';
import { operationsOf } from './storage';

const TREE_LOOPS = ['depth', 'width', 'files', 'sizes', 'totalsize'];

/** In the order of the text. */
export function readDirectives(profile: Profile, report: DirectiveReporter): Directives[] {
  checkRemarks(profile, report);
  const { directiveBlocks } = profile.text;
  if (directiveBlocks.length === 0) return [];
  const byLine = groupBy(profile.jobs, ({ rd }) => {
    const { file, line } = itemSpan(firstItem(rd));
    return `${line}:${file}`;
  });
  const byName = groupBy(profile.jobs, ({ rd }) => rd.name);
  const following = new Map(profile.jobs.map((job, index) => [job, profile.jobs[index + 1]]));
  return directiveBlocks.flatMap((block) => {
    const directives = block.comments.flatMap(
      (line) => parseDirective(toPhrase(line), report) ?? [],
    );
    // Host markers make several rds of one line.
    const jobs = (block.below && byLine.get(`${block.below.number}:${block.below.file}`)) ?? [];
    checkPlace(directives, block, jobs.length > 0, report);
    return jobs.flatMap((job) => {
      const hasNamesake = (byName.get(job.rd.name)?.length ?? 0) > 1;
      const subject = describeSubject(job, profile, { hasNamesake, next: following.get(job) });
      return combineDirectives(directives, subject, report) ?? [];
    });
  });
}

export function toPhrase(line: ProfileLine): CommentPart {
  return { text: line.text, locate: (start, end) => partOfLine(line, start, end) };
}

interface Neighbours {
  readonly hasNamesake?: boolean;
  readonly next?: RdJob | undefined;
}

export function describeSubject(
  job: RdJob,
  profile: Profile,
  others: Neighbours = {},
): DirectiveTarget {
  const shares = lazy(() => listReadShares(job, profile));
  return {
    name: job.rd.name,
    loops: job.loops.map(({ name, values }) => ({
      name,
      values: values.map((value) => printLoopValue(name, value, profile)),
    })),
    findObstacle: (name) => (job.isValid ? findObstacle(name, job, profile, others) : undefined),
    does: (direction) =>
      shares()?.some((share) => (direction === 'read' ? share > 0 : share < 100)) ?? true,
    countIos: (direction) => countIos(job, profile, direction, shares()),
  };
}

/** Vdbench prints a negative value as a percentage, and raises a raw run's 0 threads to 1. */
export function printLoopValue(
  name: string,
  value: number | string,
  { kind }: Profile,
): number | string {
  if (name === 'threads' && value === 0 && kind === 'raw') return 1;
  return typeof value === 'number' && value < 0 ? `${-value}%` : value;
}

function checkPlace(
  directives: readonly Directive[],
  { below, disabledRd }: DirectiveBlock,
  hasRd: boolean,
  report: DirectiveReporter,
): void {
  for (const { name, nameSpan } of directives) {
    if (!hasRd) {
      const message = /^\s*rd=default\b/i.test(below?.text ?? '')
        ? `An rd does not inherit directives from rd=default. Put benchlens-${name} above each rd that needs it.`
        : `benchlens-${name} must be above an rd, with only comments and empty lines between them.`;
      report.add('misplaced-directive', nameSpan, message);
    } else if (below && disabledRd !== undefined && disabledRd > nameSpan.line) {
      const message = `The rd on line ${disabledRd} is commented out, so this directive applies to the rd on line ${below.number}.`;
      report.add('misplaced-directive', nameSpan, message, { severity: 'warning' });
    }
  }
}

/** A directive at the end of a line of parameters. */
function checkRemarks({ text }: Profile, report: DirectiveReporter): void {
  for (const line of text.remarkedLines) {
    const source = text.sources.find(({ path }) => path === line.file);
    const written = source ? (sourceLines(source)[line.number - 1] ?? '') : '';
    const start = written.search(/(?<=\S)\s+(?:[#*/]+\s*)?benchlens/i);
    const comment = `# ${written.slice(start).replace(/^[\s#*/]+/, '')}`;
    if (!source || start < 0 || !looksLikeDirective(comment)) continue;
    const span = spanInLine(line.file, line.number, start + 1, written.length + 1);
    const above = spanInLine(line.file, line.number, 1, 1);
    const edits = [
      { span: above, text: comment + lineBreakOf(source.text) },
      { span, text: '' },
    ];
    const message = 'A directive needs a line of its own, above its rd.';
    const fix = { title: 'Move the directive above this line', edits };
    report.add('misplaced-directive', span, message, { fix });
  }
}

function findObstacle(
  name: DirectiveName,
  job: RdJob,
  profile: Profile,
  { hasNamesake, next }: Neighbours,
): string | undefined {
  const { rd, split, workloads } = job;
  const { kind, isReplay } = profile;
  if (hasNamesake)
    return 'An rd with a directive needs a unique name, but another rd has the same name. Rename one of them.';
  if (name === 'prepare') return undefined;
  if (kind === 'file' && skipsOwnRuns(rd)) {
    return 'With format=only or format=clean, this rd measures nothing. Move the directive to an rd that measures.';
  }
  if (name === 'require') return undefined;

  const what =
    name === 'steady'
      ? 'benchlens-steady repeats the same points'
      : 'benchlens-search sets the rate itself';
  const rateKey = RATE_KEY[kind];
  const rates = listRates(job, profile);
  if (isReplay) return `${what}, which a replay does not allow.`;
  if (split !== undefined) {
    return `benchlens-${name} cannot be used with sd=single, sd=range or sd=setsof. Write an rd for each group of sds.`;
  }
  if (formatOf(rd).size > 0 && TREE_LOOPS.some((loop) => findLoop(job, loop))) {
    return `benchlens-${name} needs the same files for every point, but a loop of this rd changes the tree. Write an rd for each tree.`;
  }
  if (next && isPercentage(listRates(next, profile)[0])) {
    return `The rate of rd=${next.rd.name} is a percentage of the previous point, so it cannot follow an rd with benchlens-${name}. Move rd=${next.rd.name} elsewhere.`;
  }
  if (name === 'steady') {
    const isRelative = curvePoints(rd, kind).length > 0 || rates.some(isPercentage);
    return isRelative
      ? `${what}, but a curve or a percentage would give each round different rates. Use ${rateKey}=max or a number.`
      : undefined;
  }
  if (rates.length !== 1 || rates[0] !== 'max' || hasVariableRate(rd)) {
    return `${what}, starting from the maximum. Write ${rateKey}=max.`;
  }
  if (workloads.some(({ definition }) => kind === 'raw' && setting(definition, 'iorate'))) {
    return `${what}, so the wds of this rd cannot set iorate=. Remove it from them.`;
  }
  const dataLimit = ['maxdata', 'maxdataread', 'maxdatawritten'].find((key) => setting(rd, key));
  if (dataLimit) return `Each trial of a search runs for a fixed time. Remove ${dataLimit}.`;
  const seeks = workloads.flatMap(
    ({ definition }) =>
      findLoop(job, 'seekpct')?.values ?? numbersIn(valueOf(definition, 'seekpct')).slice(0, 1),
  );
  if (seeks.some((share) => Number(share) < 0)) {
    return 'Each trial of a search runs for a fixed time, but seekpct=eof stops after one pass. Use seekpct=0.';
  }
  return undefined;
}

function listRates(job: RdJob, { kind }: Profile): readonly (number | string)[] {
  return findLoop(job, RATE_KEY[kind])?.values ?? listIn(setting(job.rd, RATE_KEY[kind])?.value);
}

function isPercentage(rate: number | string | undefined): boolean {
  return String(rate).endsWith('%') || Number(rate) < 0;
}

/** The share of reads of each workload in each point. Absent where that is not known. */
function listReadShares(job: RdJob, { kind, isReplay }: Profile): number[] | undefined {
  if (!job.isValid || isReplay) return undefined;
  return job.workloads.flatMap(({ definition }) => {
    const shares = numbersFor(job, 'rdpct', definition);
    if (kind === 'raw') return shares;
    const mixed = shares.filter((share) => share >= 0);
    if (mixed.length > 0) return mixed;
    return operationsOf(job, definition).flatMap((operation) => {
      if (operation === 'read') return [100];
      if (operation === 'write') return [0];
      return ['create', 'copy', 'move', 'get', 'put'].includes(operation) ? [50] : [];
    });
  });
}

function countIos(
  job: RdJob,
  profile: Profile,
  direction: Condition['direction'],
  shares: readonly number[] = [],
): number | undefined {
  const rates = listRates(job, profile).filter((rate) => typeof rate === 'number' && rate > 0);
  const elapsed = numberOf(job.rd, 'elapsed');
  if (!job.isValid || rates.length === 0 || !elapsed || hasVariableRate(job.rd)) return undefined;
  // Without `warmup=`, the first interval is the warm-up.
  const seconds = elapsed - (numberOf(job.rd, 'warmup') ? 0 : intervalOf(job.rd));
  const ios = Math.min(...rates.map(Number)) * Math.max(0, seconds);
  if (!direction || shares.length === 0) return ios;
  const own = shares.map((share) => (direction === 'read' ? share : 100 - share) / 100);
  // How several workloads divide the rate is not worked out, so they get the most favourable share.
  const sorted = own.filter((share) => share > 0).toSorted((a, b) => a - b);
  return ios * (sorted.at(job.workloads.length === 1 ? 0 : -1) ?? 1);
}
