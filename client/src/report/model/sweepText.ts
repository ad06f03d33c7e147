// The slices of a sweep, and what is read off its curves. The reader chooses the slice and the limit.
import { compact, latencyText } from '#common/numberText';
import type { CurveStep, CurveView, SideView, SweepAxis, SweepPosition } from './view';

interface CurveReading {
  readonly text: string;
  /** The step that it was read at, or why there is none. */
  readonly load: string;
  readonly latency?: string;
}

export function kneeText({ steps, knee, isKneeUnclear }: CurveView): CurveReading {
  const step = knee === undefined ? undefined : steps[knee];
  if (step) return stepText(step);
  if (isKneeUnclear) return { text: '–', load: 'no clear knee' };
  const isShort = steps.filter(({ isValid }) => isValid).length < 3;
  return { text: '–', load: isShort ? 'too few points' : 'not reached at these loads' };
}

/** Only a point that was measured to its end counts: nothing is read from between two. */
export function limitText({ steps }: CurveView, limitMs: number): CurveReading {
  const [best] = steps
    .filter(({ isValid, latencyMs }) => isValid && latencyMs <= limitMs)
    .toSorted((a, b) => b.iops - a.iops);
  return best ? stepText(best) : { text: '–', load: 'no point is within the limit' };
}

function stepText({ iops, label, latencyMs }: CurveStep): CurveReading {
  return { text: compact(iops), load: label, latency: `at ${latencyText(latencyMs)}` };
}

/** An axis that a position lacks does not count against it. */
export function isWithin(at: SweepPosition, slice: SweepPosition): boolean {
  return Object.entries(slice).every(([name, value]) => (at[name] ?? value) === value);
}

/** Every combination of the axes' values. */
export function listPositions(axes: readonly SweepAxis[]): SweepPosition[] {
  return axes.reduce<SweepPosition[]>(
    (known, { name, values }) =>
      known.flatMap((at) => values.map((value) => ({ ...at, [name]: value }))),
    [{}],
  );
}

/** What measured the sides of a chart. Where that differs, each is named. */
export function sourcesText(sides: readonly SideView[]): string {
  const sources = new Set(sides.map(({ source }) => source));
  const parts = sources.size > 1 ? sides.map(({ name, source }) => `${source} (${name})`) : sources;
  return `Measured by ${[...parts].join('; ')}.`;
}
