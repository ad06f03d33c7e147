// Node.js has no direct I/O on macOS. A run goes through the cache there, and each point says so.
import { ioTestOf, type Parameters } from '#common/plan';
import type { Point } from '#common/record';
import { THROUGH_THE_CACHE } from '#results/quality/pageCache';
import type { Setup } from '../engine';

const MESSAGE =
  'The I/O went through the cache, because the built-in engine has no direct I/O on macOS. The figures show the speed of the cache and the drive together, and can be far above those of the drive.';

const REMEDY = 'To measure a drive alone, attach a Linux target.';

export function listDirectIoApproximations({ job, probe }: Setup): string[] {
  const isCached = job.runs.some((run) => losesDirectIo(run, probe));
  return isCached
    ? [
        `The run uses the page cache, because the built-in engine cannot use direct I/O on macOS. ${REMEDY}`,
      ]
    : [];
}

export function addDirectIoWarnings(points: readonly Point[], { probe }: Setup): Point[] {
  const warning = { code: THROUGH_THE_CACHE, message: MESSAGE, remedy: REMEDY };
  return points.map((point) =>
    losesDirectIo(point, probe) ? { ...point, verdicts: [warning, ...point.verdicts] } : point,
  );
}

function losesDirectIo(
  { parameters }: { readonly parameters: Parameters },
  { platform }: Setup['probe'],
): boolean {
  if (platform !== 'darwin') return false;
  const { sds, fsds = [], fwds = [] } = parameters;
  const hasFlag = [...sds, ...fsds, ...fwds].some(({ openflags }) =>
    openflags?.includes('o_direct'),
  );
  return hasFlag || ioTestOf(parameters)?.cache === false;
}
