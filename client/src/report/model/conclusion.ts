// What stands first where nothing is compared: the peak, and whether it can be trusted.
import { counted, listed } from '#common/words';
import type { Compared, Side } from '#results/compare/comparison';
import { findTies } from '#results/compare/ties';
import type { RunStatus } from '#common/record';
import type { Stored } from '#results/store';
import { withinLatency } from '#results/sweep';
import { warningTitle } from '#results/quality';
import type { CheckCoverage } from '#results/quality/coverage';
import { headline } from '../figures';
import { adapterFor, rateUnit } from '#languages';
import { latencyText } from '#common/numberText';
import { BLANK, commonRateUnit, FIGURES, figureTitle, MAIN_FIGURES } from './tables';
import { describeCoverage } from './checks';
import { doubtsOf, type Entry, type Measured } from './entries';
import { customSentence, customTiles } from './customResults';
import type { CustomResults } from '#languages/adapter';
import { describePeers, describeRepeats } from './spread';
import type { Conclusion, BenchmarkSection, Tile } from './view';

type Titled = Measured & { readonly title: string };

const ENDINGS: Readonly<Record<RunStatus, string>> = {
  running: 'is still going',
  completed: 'ended',
  failed: 'failed',
  cancelled: 'was cancelled',
  interrupted: 'was interrupted',
};
const SMOKE = 'This is a smoke test: it shows that the profile runs, not how fast the storage is.';
const ONCE = 'Nothing was repeated, so it is not known how much the figures vary from run to run.';

/** Of one side, or of several that are not compared. */
export function plainConclusion(
  sides: readonly Side[],
  entries: readonly Entry[],
  {
    exhibits,
    coverage,
    limitMs,
  }: {
    exhibits: readonly BenchmarkSection[];
    coverage: CheckCoverage;
    limitMs: number | undefined;
  },
): Conclusion {
  const all = entries.flatMap(({ title, measured }) => measured.map((one) => ({ ...one, title })));
  const ofSides = sides.map(({ name }, side) => {
    const own = all.filter((measured) => measured.side === side);
    const headlines = exhibits.filter((exhibit) => exhibit.side === side).map((e) => e.headline);
    const custom = findCustomResults(own);
    const parts = [custom ? customSentence(custom, own) : sentenceOn(own), ...new Set(headlines)];
    const sentences = parts.filter(Boolean).map((part) => part.replace(/\.?$/, '.'));
    const said = sentences.join(' ') || 'There are no figures.';
    return sides.length > 1 ? `${name}: ${said}` : said;
  });
  const [text = '', ...others] = [...compareMany(sides, all), ...ofSides];
  const endings = endingsOf(sides);
  const rated = all.filter(({ point }) => !point.timing);
  const points = sides.flatMap(({ records }) => records.flatMap((record) => record.points));
  const isDoubted = points.some(({ verdicts }) => verdicts.length > 0);
  const isOnce = rated.length > 0 && rated.every(({ runs }) => runs.length === 1);
  const trust = [...describeDoubts(rated), ...describeCoverage(coverage)];
  const [only] = rated.length === 1 ? rated : [];
  const repeats = (only && describeRepeats(only)) ?? [];
  const custom = findCustomResults(all);
  const tiles = custom ? customTiles(custom, all) : tilesOf(soundest(all), limitMs);
  return {
    text,
    tone: isDoubted || endings.length > 0 ? 'mixed' : undefined,
    tiles: sides.length === 1 ? tiles : [],
    tally: [],
    remarks: [...others, ...endings, ...trust, isOnce ? ONCE : repeats].flat(),
  };
}

export function peakOf<T extends Measured>(all: readonly T[]): T | undefined {
  return topOf(soundest(all), 'iops');
}

/** A sentence for each run that is less than it was meant to be. */
export function endingsOf(sides: readonly Side[]): string[] {
  return sides.flatMap(({ name, records }) => {
    const sentences = unfinishedIn(records).map(({ id, status, points, plannedPoints }) => {
      const done = points.filter(({ kind, complete }) => kind === 'measure' && complete).length;
      const run = records.length > 1 ? `The run ${id}` : 'The run';
      const isKnown = plannedPoints > 0 && (status !== 'running' || points.length > 0);
      const share = isKnown ? `, with ${done} of ${counted(plannedPoints, 'point')} done` : '';
      return `${run} ${ENDINGS[status]}${share}.`;
    });
    if (records.every(({ request }) => request.smoke)) sentences.unshift(SMOKE);
    return sentences.map((sentence) => (sides.length > 1 ? `${name}: ${sentence}` : sentence));
  });
}

/** A run that another has resumed is made whole by that one. */
export function unfinishedIn(records: readonly Stored[]): Stored[] {
  const resumed = new Set(records.map(({ resumes }) => resumes));
  return records.filter(({ id, status }) => status !== 'completed' && !resumed.has(id));
}

/** Present only where all the points share it. */
function findCustomResults(all: readonly Measured[]): CustomResults | undefined {
  const [custom, ...others] = new Set(all.map(({ record }) => adapterFor(record).customResults));
  return others.length === 0 ? custom : undefined;
}

function sentenceOn(all: readonly Titled[]): string {
  const peak = peakOf(all);
  if (!peak) return '';
  const { point, title } = peak;
  const figures = headline(point.metrics, rateUnit(point));
  const cut = point.complete ? '' : ', before it was cut short';
  if (all.length === 1) return `${title} did ${figures}${cut}`;
  const peers = peak.isSound ? describePeers(peak, soundest(all), 'point') : undefined;
  return peers ?? `The peak of ${counted(all.length, 'point')} is ${figures}, at ${title}${cut}`;
}

/** Several sides lead with their spread, since the first of them is no answer. */
function compareMany(sides: readonly Side[], all: readonly Titled[]): string[] {
  const named = all
    .filter(({ isSound, point }) => isSound && !point.timing)
    .map((measured) => ({ ...measured, title: sides[measured.side]?.name ?? '' }));
  const peak = peakOf(named);
  const peers = named.filter(({ workload }) => workload === peak?.workload);
  const isOneEach = new Set(peers.map(({ side }) => side)).size === peers.length;
  const sentence = peak && isOneEach && describePeers(peak, named, 'result');
  return sentence ? [sentence] : [];
}

function tilesOf(all: readonly Titled[], limitMs: number | undefined): Tile[] {
  const rate = commonRateUnit(all);
  const tile = (title: string, of: Titled | undefined, figure: Compared): Tile[] => {
    const cell = of && FIGURES[figure].cell(of.point);
    if (!of || !cell || cell === BLANK) return [];
    const ties = findTies(of, all, figure).length;
    const name = ties > 1 ? `one of ${ties} points that cannot be told apart` : of.title;
    const detail = all.length > 1 ? [name, doubtsOf([of])].filter(Boolean).join(': ') : '';
    return [{ title, figure: cell.text, detail }];
  };
  const tiles =
    all.length === 1
      ? MAIN_FIGURES.flatMap((figure) => tile(figureTitle(figure, rate), all[0], figure))
      : [
          ...tile(`Most ${rate}`, topOf(all, 'iops'), 'iops'),
          ...tile('Most throughput', topOf(all, 'mibPerSec'), 'mibPerSec'),
          ...tile('Lowest latency', topOf(all, 'latencyMs', -1), 'latencyMs'),
        ];
  if (limitMs === undefined) return tiles;
  const title = `${rate} within ${latencyText(limitMs)} mean latency`;
  const [within] = tile(title, withinLatency(all, limitMs), 'iops');
  return [...tiles, within ?? { title, figure: BLANK.text, detail: 'no point is that quick' }];
}

function describeDoubts(all: readonly Measured[]): string[] {
  const doubted = all.filter(({ verdicts }) => verdicts.length > 0);
  if (doubted.length === 0) return [];
  const titles = new Set(doubted.flatMap(({ verdicts }) => verdicts.map(warningTitle)));
  const whose = all.length > 1 ? ` of ${doubted.length} of the ${all.length} points` : '';
  return [`There is reason to doubt the figures${whose}: ${listed([...titles])}. See the caveats.`];
}

function soundest<T extends Measured>(all: readonly T[]): readonly T[] {
  const sound = all.filter(({ isSound }) => isSound);
  return sound.length > 0 ? sound : all;
}

function topOf<T extends Measured>(all: readonly T[], figure: Compared, sign = 1): T | undefined {
  const valueOf = ({ point }: T): number => sign * (point.metrics[figure] ?? NaN);
  const known = all.filter((measured) => !Number.isNaN(valueOf(measured)));
  return known.toSorted((a, b) => valueOf(b) - valueOf(a))[0];
}
