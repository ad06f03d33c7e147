import type { Run } from '#common/plan';
import { compressedPercent, duplicatePercent } from './data';
import { jobCount } from './pacing';
import {
  hasOneCursor,
  isDeterministic,
  isDirect,
  isMixed,
  isPaced,
  type FioStream,
} from './streams';

/** Each way in which fio's I/O for a stream is near to what the profile says, and not the same. */
export function listApproximations(stream: FioStream, run: Run): string[] {
  const { wd, sd, threads } = stream;
  const jobs = jobCount(stream);
  const writes = wd.rdpct < 100;
  const isMix = typeof wd.xfersize !== 'number' && wd.xfersize.length > 3;
  const differences = [
    threads < sd.threads &&
      `fio divides the threads of ${sd.name} among its workloads, which in Vdbench share them.`,
    threads > jobs &&
      isDirect(sd) &&
      `To keep ${wd.name} in order, fio queues its I/Os with libaio instead of using threads.`,
    threads > jobs &&
      !isDirect(sd) &&
      `To keep ${wd.name} in order without o_direct, fio does its I/Os one at a time, whatever threads= says.`,
    isMixed(wd) &&
      wd.seekpct < 100 &&
      `In fio, the reads and the writes of ${wd.name} each follow a cursor of their own, so fewer of them are sequential.`,
    wd.seekpct > 0 &&
      wd.seekpct < 100 &&
      jobs > 1 &&
      `In fio, each thread of ${wd.name} follows a cursor of its own, so fewer I/Os are sequential.`,
    isMix &&
      !hasOneCursor(wd) &&
      sd.align === undefined &&
      `fio aligns every I/O of ${wd.name} to its smallest transfer size, and not to its own.`,
    isPaced(run) &&
      isDeterministic(run) &&
      (jobs > 1 || stream.share < 1) &&
      'With distribution=deterministic, the jobs of fio tend to start their I/Os together.',
    writes &&
      compressedPercent(run) > 0 &&
      "For the same compratio=, fio's data compresses about 15% less than Vdbench's.",
    writes &&
      duplicatePercent(run, sd) > 0 &&
      'For dedupratio=, fio repeats the block that it wrote last, and it fills new files without duplicates.',
    'maxdata' in run.parameters.rd &&
      'fio divides maxdata= among its jobs beforehand, counts the warm-up, and stops on the byte. The rate falls off as its jobs end one by one.',
  ];
  return differences.filter((text) => text !== false);
}
