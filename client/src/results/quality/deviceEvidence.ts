// Sets what a machine's devices did beside what the run asked of them, for the checks that use that.
import { groupBy, memoize, sumBy } from '#common/lists';
import type { DeviceMetrics, DeviceSettings, MachineLoad, Point, RunRecord } from '#common/record';
import { listed } from '#common/words';
import { describePoint } from '#languages';
import { addDevices, explainNoDevice, listQueues, listStorage } from '../devices';
import type { RecordedDevice } from '../devices';

export interface DeviceEvidence {
  /** Its devices as one, without their members. The name is for a sentence. */
  readonly total: DeviceMetrics;
  readonly devices: readonly DeviceMetrics[];
  readonly load: MachineLoad;
  readonly storage: readonly RecordedDevice[];
  readonly queues: readonly DeviceSettings[];
  readonly asked: Pick<DeviceMetrics, 'iops' | 'mibPerSec'>;
  readonly isDirect: boolean;
  readonly isRaw: boolean;
}

const ofRecord = memoize((record: RunRecord) =>
  memoize((point: Point) => gatherEvidence(point, record)),
);

/** One for each machine. Empty unless the devices under all of the point's storage were counted. */
export function listEvidence(point: Point, record: RunRecord): readonly DeviceEvidence[] {
  return ofRecord(record)(point);
}

export function findEvidenceObstacle(point: Point, record: RunRecord): string | undefined {
  if (listEvidence(point, record).length > 0) return undefined;
  if (describePoint(point).trims) return 'trims move no data';
  return explainNoDevice(record, describePoint(point).paths) ?? 'the result has no device counters';
}

/** An import is no run of ours, so nobody could have looked at its device. */
export function isOwnRun(_point: Point, { imported }: RunRecord): boolean {
  return imported === undefined;
}

function gatherEvidence(point: Point, record: RunRecord): DeviceEvidence[] {
  const { paths, storage: described, trims } = describePoint(point);
  const all = listStorage(record, paths);
  if (trims || all.length === 0 || all.some(({ isCounted }) => !isCounted)) return [];
  const machines = [...groupBy(point.devices ?? [], ({ host }) => host)];
  const found = machines.flatMap(([host, devices]) => {
    const load = point.machines?.find((machine) => machine.host === host);
    const { askedIops: iops, askedMibPerSec: mibPerSec } = load ?? {};
    if (!load || iops === undefined || mibPerSec === undefined) return [];
    const storage = all.filter((entry) => host === undefined || entry.host === host);
    const counted = devices.filter(({ isMember }) => !isMember);
    const names = listed(
      counted.map(({ name }) => name),
      'and',
      3,
    );
    return {
      total: addDevices(host === undefined ? names : `${names} on ${host}`, counted),
      devices,
      load,
      storage,
      queues: storage.flatMap(listQueues),
      asked: { iops, mibPerSec },
      isDirect: described.length > 0 && described.every(({ access }) => access === 'direct'),
      isRaw: storage.every(({ kind }) => kind === 'block'),
    };
  });
  return found.length === Math.max(machines.length, point.machines?.length ?? 0) ? found : [];
}

/** These charge a process with all the reads that it causes. */
const CHARGES_READS = /^(ext[234]|xfs)$/;

/** The share of the bytes that the run asked for which its devices moved. */
export function servedShare(all: readonly DeviceEvidence[]): number {
  const asked = sumBy(all, (one) => one.asked.mibPerSec);
  return asked > 0 ? sumBy(all, servedMibPerSec) / asked : NaN;
}

/** Another program's I/O is left out, as far as it can be told from the run's own. */
export function servedMibPerSec({ total, load, storage }: DeviceEvidence): number {
  const isCharged = storage.every(
    ({ kind, mountType = '' }) => kind === 'block' || CHARGES_READS.test(mountType),
  );
  const { ownReadMibPerSec = Infinity, ownWriteMibPerSec = Infinity } = isCharged ? load : {};
  const read = total.readMibPerSec ?? 0;
  return Math.min(read, ownReadMibPerSec) + Math.min(total.mibPerSec - read, ownWriteMibPerSec);
}
