// What stands first where nothing is compared: the peak, and whether it can be trusted.
import { counted, listed } from '../../../../server/src/common/words';
import type { Compared, Side } from '../../results/compare/comparison';
import type { Status } from '../../results/record';
import { withinLatency } from '../../results/sweep';
import { verdictTitle } from '../../results/verdicts';
import { headline, latencyText, rateUnit } from '../figures';
import { rateText, testText } from '../molpro';
import { BLANK, FIGURES, MAIN_FIGURES, titleOf } from './cells';
import type { Entry, Measured } from './entries';
import type { Conclusion, Exhibit, Tile } from './view';

type Titled = Measured & { readonly title: string };

const TEST_TITLES: Readonly<Record<string, string>> = {
  SW: 'Sequential write',
  SR: 'Sequential read',
  SL: 'Seeks',
};

const ENDINGS: Readonly<Record<Status, string>> = {
  running: 'is still going,',
  completed: 'ended',
  failed: 'failed',
  cancelled: 'was cancelled',
  interrupted: 'was interrupted',
};

/** Of one side, or of several that are not compared. */
export function plainConclusion(
  sides: readonly Side[],
  entries: readonly Entry[],
  { exhibits, limitMs }: { exhibits: readonly Exhibit[]; limitMs: number | undefined },
): Conclusion {
  const all = entries.flatMap(({ title, measured }) => measured.map((m) => ({ ...m, title })));
  const said = sides.map(({ name }, side) => {
    const own = all.filter((measured) => measured.side === side);
    const headlines = exhibits.filter((exhibit) => exhibit.side === side).map((e) => e.headline);
    const sentences = [sentenceOn(own), ...new Set(headlines)].filter(Boolean);
    const text =
      sentences.map((part) => part.replace(/\.?$/, '.')).join(' ') || 'Nothing was measured.';
    return sides.length > 1 ? `${name}: ${text}` : text;
  });
  const ends = sides.flatMap(endingsOf);
  const isDoubted = all.some(({ verdicts }) => verdicts.length > 0);
  const isRepeated = all.some(({ runs }) => runs.length > 1);
  const remarks = [
    ...said.slice(1),
    ...ends,
    all.length > 0 && trustIn(all),
    all.length > 0 &&
      !isRepeated &&
      'Nothing was repeated, so it is not known how much the figures vary from run to run.',
  ];
  return {
    text: said[0] ?? '',
    tone: isDoubted || ends.length > 0 ? 'mixed' : undefined,
    tiles: sides.length === 1 ? tilesOf(soundest(all), limitMs) : [],
    tally: [],
    remarks: remarks.filter((remark) => typeof remark === 'string'),
  };
}

export function peakOf<T extends Measured>(all: readonly T[]): T | undefined {
  return topOf(soundest(all), 'iops');
}

function sentenceOn(all: readonly Titled[]): string {
  if (all.every(({ record }) => record.language === 'molpro')) {
    const texts = all
      .slice(0, 6)
      .map(({ point, title }) =>
        point.timing
          ? `${title} took ${FIGURES.elapsedSec.cell(point).text}`
          : testText({ ...point, name: title }),
      );
    return (
      texts.join(' · ') +
      (all.length > texts.length ? `, and ${all.length - texts.length} more` : '')
    );
  }
  const peak = peakOf(all);
  if (!peak) return '';
  const figures = `${headline(peak.point.metrics, rateUnit(peak.point))}${peak.point.complete ? '' : ' before it was cut short'}`;
  if (all.length === 1) return `${peak.title} did ${figures}`;
  return `The peak of ${counted(all.length, 'point')} is ${figures}, at ${peak.title}`;
}

function tilesOf(all: readonly Titled[], limitMs: number | undefined): Tile[] {
  if (all.every(({ record }) => record.language === 'molpro')) {
    const tests = all.filter(({ point }) => !point.timing);
    return (tests.length > 3 ? [] : tests).map(({ title, point: { name, metrics } }) => ({
      title: TEST_TITLES[name] ?? title,
      figure: rateText(name, metrics),
      detail: '',
    }));
  }
  const tile = (title: string, of: Titled | undefined, figure: Compared): Tile[] => {
    const { text } = of ? FIGURES[figure].cell(of.point) : BLANK;
    return text === BLANK.text
      ? []
      : [{ title, figure: text, detail: all.length > 1 ? (of?.title ?? '') : '' }];
  };
  const leads = all.map((lead) => ({ lead }));
  const tiles =
    all.length === 1
      ? MAIN_FIGURES.flatMap((figure) => tile(titleOf(figure, leads), all[0], figure))
      : [
          ...tile(`Most ${titleOf('iops', leads)}`, topOf(all, 'iops'), 'iops'),
          ...tile('Most throughput', topOf(all, 'mibPerSec'), 'mibPerSec'),
          ...tile('Lowest latency', topOf(all, 'latencyMs', -1), 'latencyMs'),
        ];
  if (limitMs === undefined) return tiles;
  const title = `${titleOf('iops', leads)} within ${latencyText(limitMs)}`;
  const [within] = tile(title, withinLatency(all, limitMs), 'iops');
  return [...tiles, within ?? { title, figure: BLANK.text, detail: 'no point is that quick' }];
}

function trustIn(all: readonly Measured[]): string {
  const doubted = all.filter(({ verdicts }) => verdicts.length > 0);
  if (doubted.length === 0) return 'No check found a reason to doubt the figures.';
  const titles = new Set(doubted.flatMap(({ verdicts }) => verdicts.map(verdictTitle)));
  const whose = all.length > 1 ? ` of ${doubted.length} of the ${all.length} points` : '';
  return `There is reason to doubt the figures${whose}: ${listed([...titles])}. The caveats say why.`;
}

function endingsOf({ records }: Side): string[] {
  const resumed = new Set(records.map(({ resumes }) => resumes));
  const open = records.filter(({ id, status }) => status !== 'completed' && !resumed.has(id));
  const isSmoke = records.length > 0 && records.every(({ request }) => request.smoke);
  return [
    ...(isSmoke
      ? ['This is a smoke test: it shows that the profile runs, and not how fast the storage is.']
      : []),
    ...open.map(({ id, status, points, plannedPoints }) => {
      const done = points.filter(({ kind, complete }) => kind === 'measure' && complete).length;
      const run = records.length > 1 ? `The run ${id}` : 'The run';
      return `${run} ${ENDINGS[status]} after ${done} of ${counted(plannedPoints, 'point')}.`;
    }),
  ];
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
