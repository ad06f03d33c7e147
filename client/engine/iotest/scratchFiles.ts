import { constants, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, reasonOf } from '#common/errors';
import type { WorkIoTest } from '../block/work';
import { DIRECT } from '../block/files';
import { Failure } from '../block/task';

/** A new file that has lost its name already, so that no end of the run can leave it behind. */
export function openScratchFile({ scratch, cache, card }: WorkIoTest): number {
  // The global loads only when it is used, which spares every other run the time.
  const path = join(scratch, `benchlens-${crypto.randomUUID()}.tmp`);
  const mode = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL | (cache ? 0 : DIRECT);
  try {
    return openSync(path, mode, 0o600);
  } catch (error) {
    const lacksDirectIo = errorCode(error) === 'EINVAL' && !cache;
    const [code, key, message] = lacksDirectIo
      ? [
          'no-direct-io',
          'cache',
          `${scratch} has no direct I/O. Choose another place, or add cache=yes.`,
        ]
      : ['cannot-open', 'scratch', `No file can be made in ${scratch}: ${reasonOf(error)}.`];
    throw new Failure({ code, message, section: 'iotest', name: card, key });
  } finally {
    // A refused direct open creates the file all the same.
    rmSync(path, { force: true });
  }
}
