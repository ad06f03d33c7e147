import { coordinatesOf } from '#results/sweep';
import type { Entry } from './entries';

const TERMS: readonly (readonly [string, string])[] = [
  ['xfersize', 'the size of each I/O'],
  ['threads', 'how many I/Os are asked for at once (the queue depth)'],
  ['rdpct', 'the percentage of reads'],
  ['seekpct', 'the percentage of I/Os that go to a random place'],
  ['iorate', 'the rate that was asked for'],
  ['fwdrate', 'the rate that was asked for'],
  ['load', 'the share of the highest rate that was asked for'],
];

/** Only the words that these points bring. */
export function glossaryOf(entries: readonly Entry[]): string {
  const points = entries.map(({ lead }) => lead.point);
  const loops = new Set(points.flatMap((point) => Object.keys(coordinatesOf(point))));
  const hasTail = points.some(({ metrics, bounds }) => metrics.latencyP99Ms ?? bounds);
  return [
    ...TERMS.filter(([term]) => loops.has(term)).map(([term, sense]) => `${term} is ${sense}.`),
    ...(hasTail ? ['p99 is the time within which 99% of I/Os were answered.'] : []),
  ].join(' ');
}
