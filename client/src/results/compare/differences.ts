// All that differed between two sides, besides the figures.
import { groupBy, sumBy } from '#common/lists';
import type { Parameters } from '#common/plan';
import { valueText } from '#common/plan/valueText';
import type { Point } from '#common/record';
import { durationText, listed, sizeText } from '#common/words';
import { adapterForPoint, describePoint } from '#languages';
import { listChangedSettings, STORAGE_NAMES } from '#languages/settings';
import { deviceText, healthText, listDevices, listQueues, listStorage } from '../devices';
import { QUEUE_SETTINGS, settingsKey, type RecordedDevice } from '../devices';
import { importSeriesKey, interfaceKey } from '../repeats';
import type { StoredRecord } from '../store';
import { engineTitle } from '../tools';
import { hasProfile, lacksProfile, spansLanguages, type Pair, type Sample } from './pairs';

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
  // The mount is compared separately, and only where both sides recorded it.
  storage: (record) =>
    listDevices(record).map((device) => deviceText({ ...device, mountType: undefined })),
  variables: ({ variables }) => Object.entries(variables).map((pair) => pair.join('=')),
} satisfies Record<string, SetupFactReader>;

/** Each as a phrase: "engine: fio 3.33 → Vdbench 5.04.07". */
export function listDifferences(pairs: readonly Pair[]): string[] {
  const [nearA = [], nearB = []] = (['a', 'b'] as const).map((side) =>
    listValues(listRecords(pairs, side), ({ approximations }) => approximations),
  );
  return [
    ...listSetupDifferences(pairs),
    ...compareStorage(pairs)('drive', (entry) => listQueues(entry).map(healthText)),
    ...nearA.filter((note) => !nearB.includes(note)).map((note) => `only in A: ${note}`),
    ...nearB.filter((note) => !nearA.includes(note)).map((note) => `only in B: ${note}`),
  ];
}

/** Why the runs of two samples are not repeats of each other. It is never empty. */
export function explainSeparation(pair: Pair): string[] {
  const { a, b } = pair;
  const [hasA, hasB] = [a, b].map(({ record, point }) =>
    listStorage(record, describePoint(point).paths).some(
      (entry) => settingsKey(entry) !== settingsKey({ name: entry.name }),
    ),
  );
  const reasons = [
    hasA !== hasB &&
      `device settings: ${hasA ? 'recorded → not recorded' : 'not recorded → recorded'}`,
    importSeriesKey(a.record) !== importSeriesKey(b.record) &&
      `source: ${sourceText(a.record)} → ${sourceText(b.record)}`,
    JSON.stringify(a.record.route) !== JSON.stringify(b.record.route) &&
      a.record.target === b.record.target &&
      'the connection to the target',
    ...listSetupDifferences([pair]),
  ].filter((reason) => typeof reason === 'string');
  if (reasons.length > 0) return reasons;
  return a.point.fingerprint === b.point.fingerprint && !lacksProfile(pair)
    ? ['the storage that its paths lead to']
    : ['the workload'];
}

function sourceText({ imported, profile }: StoredRecord): string {
  return `${imported ? 'an import' : 'a run'} of ${profile}`;
}

function listSetupDifferences(pairs: readonly Pair[]): string[] {
  const [a, b] = [listRecords(pairs, 'a'), listRecords(pairs, 'b')];
  const facts = Object.entries(SETUP_FACTS).flatMap(([name, fact]) => {
    const [ofA, ofB] = [listValues(a, fact), listValues(b, fact)];
    if (ofA.join() === ofB.join()) return [];
    return `${name}: ${listed(ofA) || 'not recorded'} → ${listed(ofB) || 'not recorded'}`;
  });
  const settings = pairs
    .filter(({ a: one, b: other }) => hasProfile(one.point) === hasProfile(other.point))
    .flatMap((pair) =>
      spansLanguages(pair)
        ? listNeutralDifferences(pair)
        : listChangedSettings(pair.a.point.parameters, pair.b.point.parameters),
    );
  const headings = pairs.flatMap(({ a: { point: one }, b: { point: other } }) =>
    one.title === other.title ? [] : `heading: ${one.title ?? 'none'} → ${other.title ?? 'none'}`,
  );
  const interfaces = pairs.flatMap(({ a: { point: one }, b: { point: other } }) =>
    interfaceKey(one) === interfaceKey(other)
      ? []
      : `I/O interface: ${one.ioInterface ?? 'not recorded'} → ${other.ioInterface ?? 'not recorded'}`,
  );
  const methods = pairs.flatMap((pair) => {
    const [one, other] = [pair.a, pair.b].map(({ point }) =>
      point.window ? 'five rounds' : 'single run',
    );
    return one === other ? [] : `method: ${one} → ${other}`;
  });
  return [
    ...facts,
    ...listDeviceDifferences(pairs),
    ...new Set([...interfaces, ...methods, ...settings, ...headings]),
  ];
}

/** For the end of a sentence. A phrase has colons and commas of its own, so semicolons separate them. */
export function differencesText(differences: readonly string[], most: number): string {
  const rest = differences.length - most;
  return [...differences.slice(0, most), ...(rest > 0 ? [`and ${rest} more`] : [])].join('; ');
}

/** The settings of two languages have no names in common. */
function listNeutralDifferences({ a, b }: Pair): string[] {
  const [one = {}, other = {}] = [a, b].map(({ point }): Record<string, string> => {
    const { storage, measuredSec } = describePoint(point);
    const bytes = sumBy(storage, (entry) => entry.bytes ?? NaN);
    return {
      data: bytes > 0 ? sizeText(bytes) : 'all of the storage',
      'measured time': measuredSec === undefined ? 'until done' : durationText(measuredSec),
    };
  });
  return Object.keys(one)
    .filter((name) => one[name] !== other[name])
    .map((name) => `${name}: ${one[name]} → ${other[name]}`);
}

/** What one side has not recorded is not known to differ. */
function compareStorage(
  pairs: readonly Pair[],
): (title: string, read: (entry: RecordedDevice) => (string | undefined)[]) => string[] {
  const [a = [], b = []] = (['a', 'b'] as const).map((side) => {
    const runs = pairs.flatMap((pair) => pair[side].runs);
    return [...groupBy(runs, ({ record }) => record)].flatMap(([record, own]) =>
      listStorage(
        record,
        own.flatMap(({ point }) => describePoint(point).paths),
      ),
    );
  });
  return (title, read) => {
    const [ofA = [], ofB = []] = [a, b].map((side) =>
      [...new Set(side.flatMap(read))].flatMap((value) => value || []).toSorted(),
    );
    const isKnown = ofA.length > 0 && ofB.length > 0;
    return isKnown && ofA.join() !== ofB.join()
      ? [`${title}: ${listed(ofA, 'and', 4)} → ${listed(ofB, 'and', 4)}`]
      : [];
  };
}

function listDeviceDifferences(pairs: readonly Pair[]): string[] {
  const differ = compareStorage(pairs);
  return [
    ...differ('file system', ({ mountType }) => [mountType]),
    ...differ('mount options', ({ mountOptions }) => [mountOptions]),
    ...Object.entries(QUEUE_SETTINGS).flatMap(([title, read]) =>
      differ(title, (entry) => listQueues(entry).map(read)),
    ),
  ];
}

/** What keeps the first point of B from matching its closest in A. */
export function explainClosestMismatch(a: readonly Sample[], b: readonly Sample[]): string[] {
  const [first] = b;
  if (!first) return [];
  const comparable = ({ point }: Sample): Parameters =>
    adapterForPoint(point).comparable(point.parameters);
  const wanted = comparable(first);
  const misses = a.map((sample) => {
    const pair = { a: sample, b: first };
    // The names of an import's definitions are made up, and two languages share no settings.
    const isUnlike = spansLanguages(pair) || hasProfile(sample.point) !== hasProfile(first.point);
    const isImported = sample.record.imported ?? first.record.imported;
    const ofPattern = isUnlike || isImported ? listPatternDifferences(pair) : [];
    if (ofPattern.length > 0) return ofPattern;
    return isUnlike
      ? [explainUnlikeSettings(pair)]
      : listChangedSettings(comparable(sample), wanted, STORAGE_NAMES);
  });
  return misses.toSorted((one, other) => one.length - other.length)[0] ?? [];
}

function explainUnlikeSettings(pair: Pair): string {
  if (lacksProfile(pair))
    return 'one was imported without its profile or job file, so some of its settings are unknown';
  const [kindA, kindB] = [pair.a, pair.b].map(({ point }) => adapterForPoint(point).fileKind);
  return `one is from a ${kindA} and one from a ${kindB}, with settings that do not correspond`;
}

function listPatternDifferences({ a, b }: Pair): string[] {
  const [one, other] = [describePattern(a.point), describePattern(b.point)];
  return Object.keys(one)
    .filter((name) => name in other && one[name] !== other[name])
    .map((name) => `${name}: ${one[name]} → ${other[name]}`);
}

function describePattern(point: Point): Record<string, string> {
  const { pattern, rate, storage } = describePoint(point);
  if (!pattern) return {};
  return {
    'transfer size': valueText('xfersize', pattern.transferBytes),
    reads: `${pattern.readPct}%`,
    'random I/O': `${pattern.randomPct}%`,
    'queue depth for each device or file': String(pattern.queueDepth),
    rate: rate?.kind === 'fixed' ? `${rate.perSecond} per second` : (rate?.kind ?? 'not known'),
    ...(hasProfile(point) && {
      'devices or files': String(storage.length),
      access: [...new Set(storage.map(({ access }) => access))].join(' and '),
    }),
  };
}

function listRecords(pairs: readonly Pair[], side: 'a' | 'b'): StoredRecord[] {
  return [...new Set(pairs.flatMap((pair) => pair[side].runs.map(({ record }) => record)))];
}

function listValues(records: readonly StoredRecord[], fact: SetupFactReader): string[] {
  const values = records.flatMap((record) => [fact(record) ?? []].flat().map(String));
  return [...new Set(values)].toSorted();
}
