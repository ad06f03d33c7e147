// What is read off a curve. The browser does this too, since a reader may choose another limit.
import { compact, latencyText } from '#common/numberText';
import type { Curve, Step } from './view';

export interface Reading {
  readonly text: string;
  /** The step that it was read at, or why there is none. */
  readonly load: string;
  readonly latency?: string;
}

export function kneeText({ steps, knee }: Curve): Reading {
  const step = knee === undefined ? undefined : steps[knee];
  if (step) return stepText(step);
  const isShort = steps.filter(({ isSound }) => isSound).length < 3;
  return { text: '–', load: isShort ? 'too few points' : 'not reached' };
}

/** Only a point that was measured to its end counts: nothing is read from between two. */
export function limitText({ steps }: Curve, limitMs: number): Reading {
  const [best] = steps
    .filter(({ isSound, latencyMs }) => isSound && latencyMs <= limitMs)
    .toSorted((a, b) => b.iops - a.iops);
  return best ? stepText(best) : { text: '–', load: 'no point' };
}

function stepText({ iops, label, latencyMs }: Step): Reading {
  return { text: compact(iops), load: label, latency: `at ${latencyText(latencyMs)}` };
}
