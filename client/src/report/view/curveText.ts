// What is read off a curve. The browser does this too, since a reader may choose another limit.
import { compact, latencyText } from '../figures';
import type { Cell, Curve, Step } from './view';

export function kneeText({ steps, knee }: Curve): Cell {
  const step = knee === undefined ? undefined : steps[knee];
  if (step) return stepText(step);
  const isShort = steps.filter(({ isSound }) => isSound).length < 3;
  return { text: '–', detail: isShort ? 'too few points' : 'not reached' };
}

/** Only a point that was measured to its end counts: nothing is read from between two. */
export function limitText({ steps }: Curve, limitMs: number): Cell {
  const [best] = steps
    .filter(({ isSound, latencyMs }) => isSound && latencyMs <= limitMs)
    .toSorted((a, b) => b.iops - a.iops);
  return best ? stepText(best) : { text: '–', detail: 'no point' };
}

function stepText({ iops, label, latencyMs }: Step): Cell {
  return { text: compact(iops), detail: `${label}, ${latencyText(latencyMs)}` };
}
