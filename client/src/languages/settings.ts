// Comparing and printing stored settings, which every language keeps in the same layout.
import type { Named, Parameters, Settings } from '#common/plan';
import { valueText } from '#common/plan/valueText';

/** Each is named after its section, with an s. */
const LISTS = ['hds', 'sds', 'wds', 'fsds', 'fwds', 'targets', 'jobs'] as const;

/** The settings by which a workload names its storage. */
export const STORAGE_NAMES = ['sds', 'fsds'];

/** What differs between two runs, each as a phrase: "rdpct of wd=oltp: 70 → 50". */
export function listChangedSettings(
  then: Parameters,
  now: Parameters,
  ignored: readonly string[] = [],
): string[] {
  return [
    ...settingChanges('', then.general ?? {}, now.general ?? {}),
    ...LISTS.flatMap((list) =>
      definitionChanges(list.slice(0, -1), then[list] ?? [], now[list] ?? [], ignored),
    ),
    ...settingChanges('', then.rd, now.rd),
    ...(then.base === now.base ? [] : ['the earlier point that its rate is a percentage of']),
  ];
}

/** Definitions are paired by name. Those that are left are taken as renamed, in their order. */
function definitionChanges(
  section: string,
  then: readonly Named[],
  now: readonly Named[],
  ignored: readonly string[],
): string[] {
  const byName = new Map(then.map((entry) => [entry.name, entry]));
  const namesNow = new Set(now.map(({ name }) => name));
  const unpaired = then.filter(({ name }) => !namesNow.has(name));
  const changes = now.flatMap((entry) => {
    const before = byName.get(entry.name) ?? unpaired.shift();
    const title = `${section}=${entry.name}`;
    if (!before) return [`${title} was added`];
    return settingChanges(` of ${title}`, without(before, ignored), without(entry, ignored));
  });
  return [...changes, ...unpaired.map(({ name }) => `${section}=${name} was removed`)];
}

function settingChanges(owner: string, then: Settings, now: Settings): string[] {
  const keys = new Set([...Object.keys(then), ...Object.keys(now)]);
  return [...keys]
    .filter((key) => key !== 'name' && JSON.stringify(then[key]) !== JSON.stringify(now[key]))
    .map((key) => `${key}${owner}: ${settingText(key, then)} → ${settingText(key, now)}`);
}

function settingText(key: string, settings: Settings): string {
  return settings[key] === undefined ? 'not set' : valueText(key, settings[key]);
}

/** A setting that differs between the versions comes from a loop, and is left out. */
export function commonSettingsText(versions: readonly Settings[], keys: readonly string[]): string {
  const texts = keys.flatMap((key) => {
    const values = new Set(versions.map((settings) => valueText(key, settings[key])));
    return values.size === 1 && versions[0]?.[key] !== undefined ? `${key}=${[...values][0]}` : [];
  });
  return texts.join(' ');
}

export function without<T extends Settings>(settings: T, keys: readonly string[]): T {
  return { ...settings, ...Object.fromEntries(keys.map((key) => [key, undefined])) };
}
