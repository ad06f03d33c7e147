import { counted } from '#common/words';
import type { Side } from '#results/compare/comparison';
import { findEarlierResults, parseRollingName } from '#results/compare/rolling';
import { resolveSide, sampleByResult, UnknownSideError } from '#results/compare/sides';
import { toListing, Store, type StoredRecord } from '#results/store';
import { normaliseLabel, readLabel, readSummary, readWhole } from '#results/store/recordFiles';
import { usageError, log } from './command';

export function openStore(folder = process.cwd()): Store {
  return new Store(Store.findRoot(folder, process.cwd()));
}

export function requireRecord(store: Store, id: string): StoredRecord {
  const record = readOrFailIfDamaged(store, id);
  if (record) return record;
  const message = `There is no result ${id} in ${store.folderOf('')}. To list the results, run: benchlens results`;
  throw usageError(message);
}

/** The sides of a comparison that these ids, labels or `last:N` name, and a listing of all records. */
export function requireSides(
  store: Store,
  names: readonly string[],
  { keepsIntervals, poolsHosts }: { keepsIntervals: boolean; poolsHosts?: boolean | undefined },
): { sides: Side[]; records: readonly StoredRecord[] } {
  const labels = names.map(normaliseLabel);
  const whole = new Map<string, StoredRecord>();
  // A record with one of the labels is read whole at once, and not first as a summary.
  const reads = Array.from(store.listIds(), (id) => {
    const folder = store.folderOf(id);
    const label = readLabel(folder);
    const read = label !== undefined && labels.includes(label) && readWhole(folder);
    if (typeof read !== 'object') return read || readSummary(folder);
    const points = read.points.map((point) => ({ ...point, intervals: [] }));
    return whole.set(id, keepsIntervals ? read : { ...read, points }).get(id);
  });
  const { records, errors } = toListing(reads);
  for (const error of errors) log(`benchlens: ${error}`);
  for (const name of names) readOrFailIfDamaged(store, name);
  const source: Pick<Store, 'get' | 'folderOf'> = {
    get: (id) => whole.get(id) ?? store.get(id),
    folderOf: (id) => store.folderOf(id),
  };
  const resolve = (name: string): Side => {
    try {
      return { ...resolveSide(source, name, records), poolsHosts };
    } catch (error) {
      throw error instanceof UnknownSideError ? usageError(error.message) : error;
    }
  };
  const rolling = labels.filter(
    (name) => parseRollingName(name) !== undefined && !records.some(({ label }) => label === name),
  );
  const [rollingName] = rolling;
  if (rollingName === undefined) {
    const sides = labels.map(resolve);
    return { sides: poolsHosts ? sampleByResult(sides) : sides, records };
  }
  if (labels.length !== 2 || rolling.length !== 1) {
    throw usageError(
      `${rollingName} means the results before another one, so the other side must be one id or label.`,
    );
  }
  const other = resolve(labels.find((name) => name !== rollingName) ?? '');
  const earlier = requireEarlier(rollingName, other, records).flatMap(
    ({ id }) => source.get(id) ?? [],
  );
  const own = { name: rollingName, records: earlier, poolsHosts };
  return {
    sides: sampleByResult(labels.map((name) => (name === own.name ? own : other))),
    records,
  };
}

function requireEarlier(
  name: string,
  other: Side,
  records: readonly StoredRecord[],
): StoredRecord[] {
  const count = parseRollingName(name);
  if (!count) throw usageError(`${name} needs a whole number above 0, as in last:10.`);
  const results = findEarlierResults(other, count, records);
  if (results.length < count) {
    log(`benchlens: ${name} has only ${counted(results.length, 'result')} so far.`);
  }
  return results.flat();
}

function readOrFailIfDamaged(store: Store, id: string): StoredRecord | undefined {
  const read = store.read(id);
  if (typeof read !== 'string') return read;
  throw usageError(`${read} Restore it, or run its profile again.`);
}
