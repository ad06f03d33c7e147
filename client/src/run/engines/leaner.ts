// Finds the points that fio would do with less work for the processors than the engine that ran them.
import { groupBy } from '#common/lists';
import type { Point } from '#common/record';
import { describePoint } from '#languages';
import { Refusal } from '../job';
import type { Setup } from './engine';
import { chooseEngine } from './index';

const LEANEST = 'fio';

export function withLeanerEngine(
  points: readonly Point[],
  engine: string,
  setup: Setup,
): readonly Point[] {
  if (engine === LEANEST || !points.some(gainsFromQueue)) return points;
  const rds = [...groupBy(points.filter(gainsFromQueue), ({ rd }) => rd).keys()];
  const supported = new Set(rds.filter((rd) => canRun(rd, setup)));
  return points.map((point) =>
    supported.has(point.rd) && gainsFromQueue(point) ? { ...point, leanerEngine: LEANEST } : point,
  );
}

/** Only then does fio keep the I/Os in a queue of the kernel, in place of one thread for each. */
function gainsFromQueue(point: Point): boolean {
  const { rate, storage, outstandingIos = 0, isFileSystem } = describePoint(point);
  const isDirect = storage.length > 0 && storage.every(({ access }) => access === 'direct');
  const isDeep = outstandingIos > storage.length;
  return point.kind === 'measure' && !isFileSystem && rate?.kind === 'max' && isDirect && isDeep;
}

/** The whole rd, since that is what a click runs. */
function canRun(rd: string | undefined, { job, probe, hosts = [] }: Setup): boolean {
  const runs = job.runs.filter(({ definition }) => definition === rd);
  const others = hosts
    .filter(({ address }) => address.via)
    .map((host) => ({ hd: host.hds[0] ?? '', probe: host.probe }));
  try {
    chooseEngine(LEANEST, { ...job, runs }, probe, others);
    return probe.platform === 'linux';
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
