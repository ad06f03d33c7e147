import type { Named, Parameters, Settings } from '#common/plan';
import { valueText } from '#common/plan/valueText';

const SECTIONS = { hd: 'hds', sd: 'sds', wd: 'wds', fsd: 'fsds', fwd: 'fwds' } as const;

/** What differs between two runs, each as a phrase: "rdpct of wd=oltp: 70 → 50". */
export function changesBetween(then: Parameters, now: Parameters): string[] {
  return [
    ...differences('', then.general ?? {}, now.general ?? {}),
    ...Object.entries(SECTIONS).flatMap(([section, list]) =>
      definitionChanges(section, then[list] ?? [], now[list] ?? []),
    ),
    ...definitionChanges('target', then.targets ?? [], now.targets ?? []),
    ...differences('', then.rd, now.rd),
    ...(then.base === now.base ? [] : ['the run that its rate is a percentage of']),
  ];
}

/** Definitions are paired by name. Those that are left are taken as renamed, in their order. */
function definitionChanges(
  section: string,
  then: readonly Named[],
  now: readonly Named[],
): string[] {
  const byName = new Map(then.map((entry) => [entry.name, entry]));
  const namesNow = new Set(now.map(({ name }) => name));
  const unpaired = then.filter(({ name }) => !namesNow.has(name));
  const changes = now.flatMap((entry) => {
    const before = byName.get(entry.name) ?? unpaired.shift();
    const title = `${section}=${entry.name}`;
    return before ? differences(` of ${title}`, before, entry) : [`${title} is new`];
  });
  return [...changes, ...unpaired.map(({ name }) => `${section}=${name} is no longer used`)];
}

function differences(owner: string, then: Settings, now: Settings): string[] {
  const keys = new Set([...Object.keys(then), ...Object.keys(now)]);
  return [...keys]
    .filter((key) => key !== 'name' && JSON.stringify(then[key]) !== JSON.stringify(now[key]))
    .map((key) => `${key}${owner}: ${valueText(key, then[key])} → ${valueText(key, now[key])}`);
}
