// The one flat profile that Vdbench gets: the job's own definitions and points, and nothing else.
// It has no include, variable, comment or `*pdm` line, and every loop in it has a single value.
import { groupedBy } from '#common/lists';
import type { FlatDefinition, FlatItem, Plan } from '#common/plan';
import type { Setup } from '../engine';
import { chooseAliases } from './batches';
import { generalItems } from './hooks';
import { hasOtherHosts, hdLines } from './hosts';
import type { StoragePath } from './paths';
import { rdLines } from './rds';
import { spanKey, textsOf, spellWord } from '#languages/vdbench/spelling';

/** Definitions that no rd names, and that Vdbench uses all the same. */
const IMPLICIT = /^(format|journal_recovery)$/i;

export function flatProfile(setup: Setup, locations: readonly StoragePath[]): string {
  const { job } = setup;
  const { plan } = job;
  const whole = withTemplates(plan);
  const inSection = (...sections: string[]): FlatDefinition[] =>
    plan.definitions.filter(({ section }) => sections.includes(section));
  const workloads = new Set(
    job.runs.flatMap(({ parameters: { wds, fwds = [] } }) =>
      [...wds, ...fwds].map(({ name }) => name),
    ),
  );
  const isFileRun = job.runs.some(({ parameters }) => parameters.fwds);
  const aliases = chooseAliases(job);
  const lines = [
    ...inSection('general').flatMap(({ items }) =>
      generalItems(items, setup).map((text) => [text]),
    ),
    ...(forbidsFormat(setup, locations) ? [['formatsds=no']] : []),
    ...(hasOtherHosts(setup) ? hdLines(setup) : inSection('hd').map(({ items }) => textsOf(items))),
    ...inSection('rg').map(({ items }) => textsOf(items)),
    ...storageLines(plan, whole, locations),
    ...inSection(isFileRun ? 'fwd' : 'wd')
      .filter(({ name, isTemplate }) => isTemplate || workloads.has(name) || IMPLICIT.test(name))
      .flatMap(({ name, items }) => {
        const alias = aliases.get(name);
        const copy =
          alias === undefined ? [] : [[`wd=${spellWord(alias)}`, ...textsOf(items.slice(1))]];
        return [textsOf(items), ...copy];
      }),
    ...rdLines(setup, whole, aliases),
  ];
  return lines.map(joinItems).join('');
}

/** An item with an open parenthesis would take in the rest of its line, so it ends the line. */
function joinItems(items: readonly string[]): string {
  const endsLine = (item: string, index: number): boolean =>
    index === items.length - 1 || item.split('(').length !== item.split(')').length;
  return items.map((item, index) => item + (endsLine(item, index) ? '\n' : ',')).join('');
}

/** Each definition's items after those of its templates, by section and name. */
function withTemplates({ definitions }: Plan): Map<string, FlatItem[]> {
  const templates = new Map<string, FlatItem[]>();
  const whole = new Map<string, FlatItem[]>();
  for (const { section, name, isTemplate, items } of definitions) {
    const all = [...(templates.get(section) ?? []), ...items.slice(1)];
    if (isTemplate) templates.set(section, all);
    else whole.set(`${section} ${name}`, all);
  }
  return whole;
}

/** With nothing to fill, no change on the target since the pre-flight can bring on a format. */
function forbidsFormat({ job }: Setup, locations: readonly StoragePath[]): boolean {
  const { sds = [], general = {} } = job.runs[0]?.parameters ?? {};
  const fills = locations.some(({ lun }) => lun?.fillFrom !== undefined);
  return sds.length > 0 && !fills && !('formatsds' in general);
}

/** A copy that `count=` makes is written out, in the place that Vdbench gives it. */
function storageLines(
  plan: Plan,
  whole: ReadonlyMap<string, readonly FlatItem[]>,
  locations: readonly StoragePath[],
): string[][] {
  const paths = groupedBy(locations, ({ section, name }) => `${section} ${name}`);
  // A line with a host marker makes several definitions, which all have its span.
  const stems = new Map<string, string[]>();
  for (const { section, name, items } of plan.definitions) {
    const key = spanKey(items[0]?.span);
    stems.set(key, [...(stems.get(key) ?? []), `${section} ${name}`]);
  }
  return plan.places.flatMap(({ section, name, span }) => {
    const id = `${section} ${name}`;
    const own = paths.get(id);
    if (!own) return [];
    const key = section === 'sd' ? 'lun' : 'anchor';
    const [first = '', ...others] = stems.get(spanKey(span)) ?? [];
    const stem = others.length > 0 && whole.has(id) ? id : first;
    const items = whole.get(stem) ?? [];
    const replaced = [key, 'count', ...(own.some(({ hd }) => hd !== undefined) ? ['host'] : [])];
    const rest = items.filter((item) => !replaced.includes(item.key));
    const pairs = own.flatMap(({ hd, profilePath }) => [
      ...(hd === undefined ? [] : [`host=${spellWord(hd)}`]),
      `${key}=${profilePath}`,
    ]);
    return [[`${section}=${spellWord(name)}`, ...pairs, ...textsOf(rest)]];
  });
}
