// Finds the stored answers that belong to a plan's directives as they are written now.
import { groupBy } from '#common/lists';
import { fingerprint, type Loops, type Plan, type Run } from '#common/plan';
import type { Condition, Directives, SteadyDirective } from '#common/plan/directives';
import type { Point, RunRecord } from '#common/record';
import type { Answer, RequireAnswer, SearchAnswer, SteadyAnswer } from '#common/record/answers';
import { makeApplicabilityTest, presentProfile, type MatchContext, type RdResult } from './index';
import { adapterFor } from '#languages';

export interface RdAnswers {
  readonly directives: Directives;
  readonly require: readonly RequireAnswer[];
  /** One for each repeat. */
  readonly steady: readonly SteadyAnswer[];
  readonly search: readonly SearchAnswer[];
  /** Of a preparation: its last points. */
  readonly prepared: readonly Point[];
  /** The record of the searches or of the preparation. */
  readonly record: RunRecord | undefined;
  /** Some directive was added or edited after the run, or some point has not been run with it. */
  readonly isIncomplete: boolean;
}

interface Measured {
  readonly record: RunRecord;
  readonly point: Point;
}

/** For each rd that has directives. `records` come newest first. */
export function matchAnswers(
  plan: Plan,
  results: readonly RdResult[],
  records: readonly RunRecord[],
  context: MatchContext,
): Map<string, RdAnswers> {
  if (!plan.rdDirectives) return new Map();
  const planned = plan.runs.filter(({ kind }) => kind === 'measure');
  const runsByRd = groupBy(planned, ({ definition }) => definition);
  const resultsByRd = new Map(results.map((result) => [result.rd, result]));
  const applies = makeApplicabilityTest(context, adapterFor(plan).tool);
  const own = records.filter((record) => presentProfile(record, context) === context.profile);
  const match = (directives: Directives): RdAnswers => {
    const runs = runsByRd.get(directives.rd) ?? [];
    const result = resultsByRd.get(directives.rd);
    const current = result && !result.changes ? result.measurements : [];
    const answers = matchRequirements(directives, current);
    if (directives.isPreparation) return { ...answers, ...findPreparation(runs, own, applies) };
    const isPartial = current.length < runs.length;
    if (directives.steady) {
      const steady = findSteady(directives.steady, runs, current);
      const isIncomplete = answers.isIncomplete || isPartial || steady.length === 0;
      return { ...answers, steady, isIncomplete };
    }
    if (!directives.search) return { ...answers, isIncomplete: answers.isIncomplete || isPartial };
    const searches = runs.flatMap((run) => {
      const measured = current.find((one) => one.run === run);
      return findSearch(run, measured, own, applies) ?? [];
    });
    // A search in which no rate passed has no point, and hides the point of an earlier one.
    const found = current.filter(({ record, run }) =>
      searches.some((one) => one.run === run && one.record === record),
    );
    const ofFound = matchRequirements(directives, found);
    return {
      ...ofFound,
      search: searches.flatMap((one) => one.answers),
      record: searches[0]?.record,
      isIncomplete:
        ofFound.isIncomplete ||
        searches.length < runs.length ||
        (directives.require.length > 0 && found.length < runs.length),
    };
  };
  return new Map(plan.rdDirectives.map((directives) => [directives.rd, match(directives)]));
}

/** The answers to `benchlens-require` for points that are current. */
export function matchRequirements(
  directives: Directives,
  measured: readonly Measured[],
): RdAnswers {
  const stored = measured.flatMap((one) => listAnswers(one, 'require'));
  const byCondition = directives.require.map((condition) =>
    stored.filter((answer) => isAnswerTo(answer, condition)),
  );
  const require = stored.filter((answer) => directives.require.some((c) => isAnswerTo(answer, c)));
  // A condition on reads or writes is not judged on points without any.
  const isIncomplete = directives.require.some(
    ({ direction }, index) => (byCondition[index]?.length ?? 0) < (direction ? 1 : measured.length),
  );
  const none = { steady: [], search: [], prepared: [], record: undefined };
  return { ...none, directives, require, isIncomplete };
}

function listAnswers<Kind extends 'require' | 'search'>(
  { record, point }: Measured,
  kind: Kind,
): Extract<Answer, { kind: Kind }>[] {
  return (record.answers ?? [])
    .filter((answer): answer is Extract<Answer, { kind: Kind }> => answer.kind === kind)
    .filter((answer) => isAnswerFor(answer, point));
}

export function isAnswerFor(answer: RequireAnswer | SearchAnswer, point: Point): boolean {
  const name = (answer.kind === 'require' && answer.name) || point.name;
  return answer.rd === point.rd && name === point.name && isSameLoops(answer.loops, point.loops);
}

function isAnswerTo({ text, limit }: RequireAnswer, condition: Condition): boolean {
  const plain = (written: string): string => written.replace(/\s/g, '').toLowerCase();
  return limit === condition.limit && plain(text) === plain(condition.text);
}

function isSameLoops(a: Loops, b: Loops): boolean {
  return Object.keys(a).length === Object.keys(b).length && isSelected(a, b);
}

function isSelected(loops: Loops, selector: Loops): boolean {
  return Object.entries(selector).every(([name, value]) => loops[name] === value);
}

/** An answer holds while the same points are tracked, and `rounds` would not have changed it. */
function findSteady(
  { rounds, tracked, figure }: SteadyDirective,
  runs: readonly Run[],
  measured: readonly Measured[],
): SteadyAnswer[] {
  const [first] = measured;
  if (!first || measured.some(({ record }) => record !== first.record)) return [];
  const wanted = runs.filter(
    ({ loops }) => tracked.length === 0 || tracked.some((one) => isSelected(loops, one)),
  );
  const stored = (first.record.answers ?? []).filter((answer) => answer.kind === 'steady');
  const own = stored.filter(({ rd }) => rd === first.point.rd);
  const holds = (answer: SteadyAnswer): boolean =>
    answer.figure === figure &&
    (answer.reached || answer.isUnfinished ? answer.rounds <= rounds : answer.rounds === rounds) &&
    answer.tracked.length === wanted.length &&
    answer.tracked.every(({ loops }, index) => isSameLoops(loops, wanted[index]?.loops ?? {}));
  return own.every(holds) ? own : [];
}

function findPreparation(
  runs: readonly Run[],
  records: readonly RunRecord[],
  applies: (measured: Measured) => boolean,
): Pick<RdAnswers, 'prepared' | 'record'> {
  const wanted = new Set(runs.map((run) => run.fingerprint));
  for (const record of records) {
    const prepared = record.points.filter(
      (point) =>
        point.rd === runs[0]?.definition &&
        wanted.has(point.fingerprint) &&
        point.metrics.iops !== undefined &&
        applies({ record, point }),
    );
    if (prepared.length > 0) return { prepared, record };
  }
  return { prepared: [], record: undefined };
}

/** The search that gave a point, unless a later one of the same rd ended without any. */
function findSearch(
  run: Run,
  measured: Measured | undefined,
  records: readonly RunRecord[],
  applies: (measured: Measured) => boolean,
): { run: Run; record: RunRecord; answers: SearchAnswer[] } | undefined {
  const { iorate, fwdrate, search } = run.parameters.rd;
  const isOwnTrial = ({ kind, rd, loops, parameters }: Point): boolean =>
    kind === 'trial' &&
    rd === run.definition &&
    isSameLoops(loops, run.loops) &&
    fingerprint({ ...parameters, rd: { ...parameters.rd, iorate, fwdrate, search } }) ===
      run.fingerprint;
  const isFinished = ({ status, reason, text }: SearchAnswer): boolean =>
    text === search && (status !== 'unfinished' || reason !== undefined);
  for (const record of records) {
    if (measured && record.startedAt <= measured.record.startedAt) break;
    const point = record.answers && record.points.find(isOwnTrial);
    const answers = point ? listAnswers({ record, point }, 'search').filter(isFinished) : [];
    const hasPoint = answers.some(({ iops }) => iops !== undefined);
    if (point && answers.length > 0 && !hasPoint && applies({ record, point })) {
      return { run, record, answers };
    }
  }
  const answers = measured ? listAnswers(measured, 'search') : [];
  return measured && answers.length > 0 ? { run, record: measured.record, answers } : undefined;
}
