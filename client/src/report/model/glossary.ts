// The words in the names of points, for a reader who writes no profiles.
import { groupBy } from '#common/lists';
import type { Point } from '#common/record';
import { grouped, listed } from '#common/words';
import { describePoint } from '#languages';
import { sweepCoordinates } from '#results/sweep';

const MEANINGS = Object.entries({
  xfersize: 'the size of each I/O',
  rdpct: 'the percentage of reads',
  seekpct: 'the percentage of I/Os that go to a random position',
  iorate: 'the requested rate',
  fwdrate: 'the requested rate',
  load: 'the requested rate, as a percentage of the highest rate',
});

/** Has only the terms that occur in these points. */
export function buildGlossary(points: readonly Point[]): string {
  const loops = new Set(points.flatMap((point) => Object.keys(sweepCoordinates(point))));
  const hasTail = points.some(({ metrics, bounds }) => metrics.latencyP99Ms ?? bounds);
  return [
    points.length > 1 && 'A point is one measured combination of parameters.',
    ...MEANINGS.filter(([term]) => loops.has(term)).map(([term, sense]) => `${term} is ${sense}.`),
    loops.has('threads') && explainThreads(points.filter((point) => 'threads' in point.loops)),
    hasTail && 'p99 is the time within which 99% of the I/Os were completed.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The value applies to each sd, so the storage may get a multiple of it. */
function explainThreads(points: readonly Point[]): string {
  const described = points.map((point) => ({
    threads: Number(point.loops['threads']),
    ...describePoint(point),
  }));
  if (described.some(({ isFileSystem, outstandingIos }) => isFileSystem || !outstandingIos))
    return 'threads is the number of threads of each workload.';
  if (described.every(({ threads, outstandingIos }) => outstandingIos === threads))
    return 'threads is the most I/Os that are outstanding at once (the queue depth).';
  const totals = [...groupBy(described, ({ threads }) => threads)]
    .toSorted(([a], [b]) => a - b)
    .map(([threads, same]) => {
      const amounts = [...new Set(same.map(({ outstandingIos = 0 }) => outstandingIos))];
      return `${listed(amounts.toSorted((a, b) => a - b).map(grouped), 'or')} at threads=${threads}`;
    });
  return `threads is the queue depth of each file or device. In total, the most I/Os that are outstanding at once is ${listed(totals, 'and', 12)}.`;
}
