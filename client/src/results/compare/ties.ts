// Which measurements of one workload, on several volumes say, cannot be told from the best.
import type { ComparedFigure } from './comparison';
import { measureDifference } from './figures';
import type { Sample } from './pairs';
import { ALPHA } from './statistics';

/** `best`, and those with its workload that are not worse by more than noise. */
export function findTies<T extends Sample>(
  best: T,
  all: readonly T[],
  figure: ComparedFigure,
): T[] {
  const peers = all.filter(({ workload }) => workload === best.workload);
  // The best was picked after measuring, so the test is corrected for every pair.
  const alpha = ALPHA / ((peers.length * (peers.length - 1)) / 2);
  return peers.filter(
    (peer) =>
      peer === best || !((measureDifference(figure, { a: peer, b: best })?.test?.p ?? 1) <= alpha),
  );
}
