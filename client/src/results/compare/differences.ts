// All that differed between two sides, besides the figures.
import type { Parameters } from '#common/plan';
import { listed, sizeText } from '#common/words';
import { adapterForPoint } from '#languages';
import { listChangedSettings, STORAGE_NAMES } from '#languages/settings';
import { listDevices, deviceText } from '../devices';
import { interfaceKey } from '../repeats';
import type { StoredRecord } from '../store';
import { engineTitle } from '../tools';
import { hasProfile, type Pair, type Sample } from './pairs';

export type SetupFactReader = (
  record: StoredRecord,
) => string | number | undefined | readonly string[];

export const SETUP_FACTS = {
  engine: ({ engine, engineVersion }) => `${engineTitle(engine)} ${engineVersion}`,
  target: ({ target }) => target,
  host: ({ environment }) => environment.host,
  system: ({ environment }) => environment.os,
  CPUs: ({ environment }) => environment.cpus,
  memory: ({ environment: { memory } }) => memory && sizeText(memory),
  storage: (record) => listDevices(record).map(deviceText),
  variables: ({ variables }) => Object.entries(variables).map((pair) => pair.join('=')),
} satisfies Record<string, SetupFactReader>;

/** Each as a phrase: "engine: fio 3.33 → Vdbench 5.04.07". */
export function listDifferences(pairs: readonly Pair[]): string[] {
  const [a, b] = [listRecords(pairs, 'a'), listRecords(pairs, 'b')];
  const facts = Object.entries(SETUP_FACTS).flatMap(([name, fact]) => {
    const [ofA, ofB] = [listValues(a, fact), listValues(b, fact)];
    if (ofA.join() === ofB.join()) return [];
    return `${name}: ${listed(ofA) || 'not recorded'} → ${listed(ofB) || 'not recorded'}`;
  });
  const settings = pairs
    .filter(({ a: one, b: other }) => hasProfile(one.point) === hasProfile(other.point))
    .flatMap((pair) => listChangedSettings(pair.a.point.parameters, pair.b.point.parameters));
  const headings = pairs.flatMap(({ a: { point: one }, b: { point: other } }) =>
    one.title === other.title ? [] : `heading: ${one.title ?? 'none'} → ${other.title ?? 'none'}`,
  );
  const interfaces = pairs.flatMap(({ a: { point: one }, b: { point: other } }) =>
    interfaceKey(one) === interfaceKey(other)
      ? []
      : `I/O interface: ${one.ioInterface ?? 'not recorded'} → ${other.ioInterface ?? 'not recorded'}`,
  );
  const approximationsOf: SetupFactReader = ({ approximations }) => approximations;
  const [nearA, nearB] = [listValues(a, approximationsOf), listValues(b, approximationsOf)];
  return [
    ...facts,
    ...new Set([...interfaces, ...settings, ...headings]),
    ...nearA.filter((note) => !nearB.includes(note)).map((note) => `only in A: ${note}`),
    ...nearB.filter((note) => !nearA.includes(note)).map((note) => `only in B: ${note}`),
  ];
}

/** What keeps the first point of B from matching its closest in A. */
export function explainClosestMismatch(a: readonly Sample[], b: readonly Sample[]): string[] {
  const [first] = b;
  if (!first) return [];
  const comparable = ({ point }: Sample): Parameters =>
    adapterForPoint(point).comparable(point.parameters);
  const wanted = comparable(first);
  const misses = a.map((sample) => listChangedSettings(comparable(sample), wanted, STORAGE_NAMES));
  return misses.toSorted((one, other) => one.length - other.length)[0] ?? [];
}

function listRecords(pairs: readonly Pair[], side: 'a' | 'b'): StoredRecord[] {
  return [...new Set(pairs.flatMap((pair) => pair[side].runs.map(({ record }) => record)))];
}

function listValues(records: readonly StoredRecord[], fact: SetupFactReader): string[] {
  const values = records.flatMap((record) => [fact(record) ?? []].flat().map(String));
  return [...new Set(values)].toSorted();
}
