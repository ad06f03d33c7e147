// The answers to directives in a report: its first section, its conclusion and its checks.
import { uniqueBy } from '#common/lists';
import { loopsText } from '#common/plan/valueText';
import type { Point, QualityWarning } from '#common/record';
import type { Answer, SearchAnswer, SteadyAnswer } from '#common/record/answers';
import type { Side } from '#results/compare/comparison';
import { indexResumeChains } from '#results/repeats';
import {
  answerTitle,
  findRateUnit,
  findWorstOutcome,
  judgeAnswer,
  listChainAnswers,
  listSearchedFigures,
  listSentences,
  listTrialWarnings,
  measuredWithMargin,
  preparationTable,
  requireNote,
  requireSentence,
  requireTable,
  searchSentence,
  splitAnswers,
  STATUS_WORDS,
  steadySentence,
  steadyTable,
  trialTable,
} from '../answers';
import type { CiCheck } from './checks';
import type { PointEntry } from './entries';
import type { AnswerSection, Conclusion, RoundsChart, TrialsChart } from './view';

const TONES = { good: 'better', bad: 'worse', doubtful: 'mixed' } as const;

const STATUS_TONES = { pass: 'better', fail: 'worse', 'not-judged': 'mixed' } as const;

const MOST = { runs: 5, charts: 12, sentences: 6 };

/** A run, with those that it resumes. */
interface AnsweredRun {
  readonly id: string;
  readonly answers: readonly Answer[];
  readonly points: readonly Point[];
}

export function buildAnswerSections(sides: readonly Side[]): AnswerSection[] {
  return sides.flatMap((side) => {
    const runs = listAnsweredRuns(side);
    // Of many runs, an older one is shown only for a requirement that did not pass.
    const shown = runs.filter(
      ({ answers }, index) =>
        index < MOST.runs || splitAnswers(answers).require.some(({ status }) => status !== 'pass'),
    );
    return shown.flatMap((run) => {
      const owner = [sides.length > 1 && side.name, runs.length > 1 && `run ${run.id}`];
      const suffix = owner.some(Boolean) ? ` (${owner.filter(Boolean).join(', ')})` : '';
      return listSections(run).map((section) => ({ ...section, title: section.title + suffix }));
    });
  });
}

/** The answers come first, and what would have been the conclusion follows them. */
export function withAnswers(
  conclusion: Conclusion,
  sides: readonly Side[],
  entries: readonly PointEntry[],
): Conclusion {
  const all = sides.map((side) => ({ name: side.name, runs: listAnsweredRuns(side) }));
  const sentences = all.flatMap(({ name, runs }) => {
    const own = listSentences(pickAnswers(runs), listLatestPoints(runs));
    return own.map((sentence) => (sides.length > 1 ? `${name}: ${sentence}` : sentence));
  });
  const outcome = findWorstOutcome(all.flatMap(({ runs }) => pickAnswers(runs)));
  const [text, ...others] = sentences.slice(0, MOST.sentences);
  if (text === undefined || !outcome) return conclusion;
  const more = sentences.length > MOST.sentences ? ['The other answers are listed below.'] : [];
  // One point has its figures in the tiles. Tiles for the peaks of several would hide the answers.
  const peak = entries.length > 1 ? [conclusion.text] : [];
  if (sides.length > 1)
    return { ...conclusion, remarks: [text, ...others, ...more, ...conclusion.remarks] };
  // The answers may be about other rds, so the tiles name their point.
  const tiles = conclusion.tiles.map((tile) => ({
    ...tile,
    detail: tile.detail || (entries[0] ? `of the point "${entries[0].title}"` : ''),
  }));
  return {
    ...conclusion,
    text,
    tiles: entries.length > 1 ? [] : tiles,
    tone: outcome === 'good' ? (conclusion.tone ?? 'better') : TONES[outcome],
    remarks: [...others, ...more, ...peak, ...conclusion.remarks],
  };
}

/** The quality warnings that the answers of a side's searches mention, with the title of each search. */
export function listSearchWarnings(side: Side): (QualityWarning & { readonly title: string })[] {
  const runs = listAnsweredRuns(side);
  const points = listLatestPoints(runs);
  return splitAnswers(pickAnswers(runs)).search.flatMap((answer) =>
    listTrialWarnings(answer, points).map((warning) => ({
      ...warning,
      title: answerTitle(answer),
    })),
  );
}

/** Only a pass lets `run` succeed, so a requirement that was not judged is an error here. */
export function checkAnswers(side: Side, suffix = ''): CiCheck[] {
  const runs = listAnsweredRuns(side);
  const checks = pickAnswers(runs).map((answer): CiCheck => {
    const title = answerTitle(answer);
    const points = runs.find(({ answers }) => answers.includes(answer))?.points ?? [];
    const unit = findRateUnit(points, answer.rd);
    if (answer.kind === 'require') {
      const status = answer.status === 'not-judged' ? 'error' : answer.status;
      const parts = [
        `${STATUS_WORDS[answer.status].slice(2)}:`,
        measuredWithMargin(answer),
        requireNote(answer),
      ];
      const message = parts.filter(Boolean).join(' ');
      return { group: `Requirements${suffix}`, name: `${title}: ${answer.text}`, status, message };
    }
    const status = { good: 'pass', bad: 'fail', doubtful: 'skipped' } as const;
    const isSteady = answer.kind === 'steady';
    return {
      group: `${isSteady ? 'Steady state' : 'Searches'}${suffix}`,
      name: isSteady ? title : `${title}: ${answer.text}`,
      status: status[judgeAnswer(answer)],
      message: isSteady ? steadySentence(answer, unit) : searchSentence(answer, unit, points),
    };
  });
  // Several runs answer one requirement, and the worst of them counts.
  const rank = ({ status }: CiCheck): number =>
    ['fail', 'error', 'skipped', 'pass'].indexOf(status);
  const keyOf = ({ group, name }: CiCheck): string => `${group} ${name}`;
  const worst = new Set(
    uniqueBy(
      checks.toSorted((a, b) => rank(b) - rank(a)),
      keyOf,
    ),
  );
  return checks.filter((check) => worst.has(check));
}

/** Newest first. Smoke tests are among them only where there is nothing else. */
function listAnsweredRuns({ records }: Side): AnsweredRun[] {
  const hasFullRun = records.some(({ request }) => !request.smoke);
  const shown = records.filter(({ request }) => !hasFullRun || !request.smoke);
  const chains = uniqueBy(shown.map(indexResumeChains(shown)), ([newest]) => newest?.id ?? '');
  return chains
    .map((chain) => ({
      id: chain[0]?.id ?? '',
      answers: listChainAnswers(chain),
      points: chain.toReversed().flatMap(({ points }) => points),
    }))
    .filter(({ answers, points }) => answers.length > 0 || points.some(isPreparation));
}

/** The requirements of every run, and the other answers of the newest run that has their rd. */
function pickAnswers(runs: readonly AnsweredRun[]): Answer[] {
  const owners = new Map<string, AnsweredRun>();
  return runs.flatMap((run) =>
    run.answers.filter(({ kind, rd }) => {
      if (kind === 'require') return true;
      if (!owners.has(rd)) owners.set(rd, run);
      return owners.get(rd) === run;
    }),
  );
}

/** Each rd's points from the newest run that answers for it, as `pickAnswers` takes its searches. */
function listLatestPoints(runs: readonly AnsweredRun[]): Point[] {
  const ownerOf = (rd: string | undefined): AnsweredRun | undefined =>
    runs.find(({ answers }) =>
      answers.some((answer) => answer.kind !== 'require' && answer.rd === rd),
    );
  return runs.flatMap((run) => run.points.filter(({ rd }) => ownerOf(rd) === run));
}

function isPreparation({ kind }: Point): boolean {
  return kind === 'preparation';
}

function listSections({ answers, points }: AnsweredRun): AnswerSection[] {
  const { require } = splitAnswers(answers);
  const prepared = points.filter(isPreparation);
  const sections = answers.flatMap((answer): AnswerSection[] => {
    const unit = findRateUnit(points, answer.rd);
    if (answer.kind === 'steady') return [buildSteadySection(answer, unit)];
    return answer.kind === 'search' ? [buildSearchSection(answer, unit, points)] : [];
  });
  if (require.length > 0) {
    sections.unshift({
      title: 'Requirements',
      text: requireSentence(require),
      table: requireTable(require),
      tones: require.map(({ status }) => STATUS_TONES[status]),
    });
  }
  if (prepared.length > 0) {
    const text =
      'These figures were measured while the storage was prepared. They are not a result.';
    sections.push({ title: 'Preparation', text, table: preparationTable(prepared), tones: [] });
  }
  return sections;
}

function buildSteadySection(answer: SteadyAnswer, unit: string): AnswerSection {
  const { tracked, figure, rd } = answer;
  const units = { iops: unit, throughput: 'MiB/s', mean: 'Mean latency, ms' };
  const rounds = tracked.slice(0, MOST.charts).map(({ loops, values, window }): RoundsChart => ({
    title: `${units[figure]} of ${loopsText(loops) || rd} in each round`,
    values,
    window,
  }));
  return {
    title: `Steady state of ${answerTitle(answer)}`,
    text: steadySentence(answer, unit),
    table: steadyTable(answer),
    tones: [],
    rounds: rounds.filter(({ values }) => values.length > 0),
  };
}

function buildSearchSection(
  answer: SearchAnswer,
  unit: string,
  points: readonly Point[],
): AnswerSection {
  const found = answer.trials.findLastIndex(
    ({ passed, isFullLength, metrics }) =>
      passed && isFullLength && metrics.iops === answer.metrics?.iops,
  );
  const trials = listSearchedFigures(answer).map((figure, index): TrialsChart => ({
    title: `${figure} in ms, by the ${unit} of each trial`,
    limitMs: answer.limits?.[index],
    trials: answer.trials.flatMap(({ askedIops, metrics, actuals, passed }, at) => {
      const iops = askedIops ?? metrics.iops;
      const ms = actuals[index];
      if (iops === undefined || typeof ms !== 'number') return [];
      return { number: at + 1, iops, ms, passed, isAnswer: at === found };
    }),
  }));
  return {
    title: `Search of ${answerTitle(answer)}`,
    text: searchSentence(answer, unit, points),
    table: trialTable(answer, unit),
    tones: [],
    trials: trials.filter((chart) => chart.trials.length > 0),
  };
}
