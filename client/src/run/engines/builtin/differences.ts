// Where the built-in engine does only nearly what Vdbench does.
import type { Point, QualityWarning } from '#common/record';
import type { Job, JobRun } from '#run/job';
import { MOST_BLOCKING, queuedThreads } from './threads';
import { QUEUEING_FILE, type Work } from '#engine/block/work';

/** The part of the mean latency from which the engine's own is worth a doubt. */
const NOTABLE_SHARE = 0.05;

export function differencesOf({ runs }: Job, work: Work): string[] {
  const differences: [boolean, string][] = [
    [
      work.runs.some((run) => queuedThreads(run) > 0),
      `Above ${MOST_BLOCKING} threads, the built-in engine passes some I/Os through a queue. That costs processor time, and adds about 0.2 ms to their latency, or far more once the processors are busy. It is measured in each point, which gets a verdict where it passes ${100 * NOTABLE_SHARE}% of the latency.`,
    ],
    [
      runs.some(hasNarrowedStreams),
      'With streams=, the built-in engine keeps within range= and offset=, up to the end of the sd. Vdbench ignores them and uses the whole sd.',
    ],
    [
      runs.some(
        ({ parameters: { rd, wds } }) =>
          typeof rd.iorate === 'object' && wds.some((wd) => 'iorate' in wd),
      ),
      'In the built-in engine, a wd with its own iorate= keeps it while the rate of the run varies.',
    ],
  ];
  return differences.filter(([applies]) => applies).map(([, text]) => text);
}

export function withQueueingVerdicts(
  points: readonly Point[],
  outputs: ReadonlyMap<string, string>,
  { runs }: Job,
): Point[] {
  if (!outputs.has(QUEUEING_FILE)) return [...points];
  const addedByRun = queueingIn(outputs);
  const measured = points.filter(({ kind }) => kind === 'measure');
  return points.map((point) => {
    // Points come in the order of their runs, but `stopcurve` can leave out the end of a repeat.
    const own = measured.filter(({ repeat }) => repeat === point.repeat).indexOf(point);
    const index = runs.findIndex(({ repeat }) => repeat === point.repeat) + own;
    const verdict = own < 0 ? undefined : queueingVerdict(point, addedByRun[index]);
    return verdict ? { ...point, verdicts: [...point.verdicts, verdict] } : point;
  });
}

function queueingIn(outputs: ReadonlyMap<string, string>): Readonly<Record<number, number>> {
  try {
    return JSON.parse(outputs.get(QUEUEING_FILE) ?? '{}');
  } catch {
    // A run that died may have left it cut off.
    return {};
  }
}

function queueingVerdict({ metrics }: Point, addedMs = 0): QualityWarning | undefined {
  const { latencyMs = Infinity } = metrics;
  if (addedMs <= NOTABLE_SHARE * latencyMs) return undefined;
  const [added, whole] = [Math.min(addedMs, latencyMs), latencyMs].map((ms) =>
    Number(ms.toPrecision(2)),
  );
  return {
    code: 'engine-queueing',
    message: `About ${added} ms of the mean latency of ${whole} ms passed in the built-in engine's own queue, so the storage had fewer I/Os outstanding than threads= says.`,
    remedy: `Use at most ${MOST_BLOCKING} threads in a run, or fio or Vdbench.`,
  };
}

function hasNarrowedStreams({ parameters: { wds, sds } }: JobRun): boolean {
  const isNarrowed = [...wds, ...sds].some((entry) => 'range' in entry || 'offset' in entry);
  return isNarrowed && wds.some((wd) => 'streams' in wd);
}
