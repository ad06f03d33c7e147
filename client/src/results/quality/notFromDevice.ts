import { percentText, throughputText } from '#common/numberText';
import { termsFor } from '#languages';
import type { QualityCheck } from './check';
import { findEvidenceObstacle, isOwnRun, listEvidence } from './deviceEvidence';
import { servedMibPerSec, servedShare, type DeviceEvidence } from './deviceEvidence';

const LEAST_SHARE = 0.5;
/** Of fewer I/Os than this, chance decides how many fall between two samples. */
const LEAST_IOS = 20;
/** In less time than this, one stall can hide most of the I/O from the samples. */
const SHORT = { seconds: 1, leastShare: 0.1 };

export const notFromDevice: QualityCheck = {
  code: 'not-from-device',
  title: 'not from the device',
  reason: 'most of the I/O did not reach the device',
  subject: 'I/O reaching the device',
  appliesTo: (point, record) => isOwnRun(point, record) && Boolean(point.metrics.mibPerSec),
  findObstacle: (point, record) =>
    findEvidenceObstacle(point, record) ??
    (listEvidence(point, record).every(isConclusive) ? undefined : 'the point was too short'),
  findWarning(point, record) {
    const evidence = listEvidence(point, record).find(
      (one) => isConclusive(one) && servedShare([one]) < LEAST_SHARE,
    );
    if (!evidence) return undefined;
    const { total, asked, isDirect, isRaw } = evidence;
    const served = servedMibPerSec(evidence);
    const share = percentText(100 * servedShare([evidence]));
    const moved = served > 0 ? `only ${throughputText(served)} (${share})` : 'none';
    const message = `Most of the I/O did not reach the device: ${total.name} transferred ${moved} of the ${throughputText(asked.mibPerSec)} that this run asked for.`;
    if (!isDirect) {
      return {
        message: `${message} The page cache, or a hole in a sparse file, served the rest.`,
        remedy: `Add ${termsFor(point).directIo}, or use several times as much data as the target has memory.`,
      };
    }
    return isRaw
      ? { message, remedy: 'Check whether a layer above the device caches or compresses the I/O.' }
      : {
          message: `${message} A hole in a sparse file, or the file system's cache or compression, served the rest.`,
          remedy:
            'Write the whole file once before you read it. A file made by truncate or fallocate holds no data.',
        };
  },
};

function isConclusive(evidence: DeviceEvidence): boolean {
  const { asked, load } = evidence;
  const share = servedShare([evidence]);
  const isDoubtful =
    load.seconds < SHORT.seconds && share >= SHORT.leastShare && share < LEAST_SHARE;
  return asked.iops * load.seconds >= LEAST_IOS && !isDoubtful;
}
