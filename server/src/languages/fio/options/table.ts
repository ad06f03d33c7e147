// The one table of options. It drives checks, completion, hover, the grammar and the reference.
import { groupBy } from '#common/lists';
import type { Plain } from '#common/plan/plan';
import { CONTROL_OPTIONS } from './control';
import { ENGINE_OPTIONS, ENGINES, type IoEngine } from './engines';
import type { FioOption } from './option';
import { readValue } from './values';
import { WORKLOAD_OPTIONS } from './workload';

export const OPTIONS: readonly FioOption[] = [
  ...WORKLOAD_OPTIONS,
  ...CONTROL_OPTIONS,
  ...ENGINE_OPTIONS,
];

export function spellingsOf({ name, alias }: FioOption): string[] {
  return alias === undefined ? [name] : [name, alias];
}

const BY_SPELLING = groupBy(
  OPTIONS.flatMap((option) => spellingsOf(option).map((spelling) => ({ spelling, option }))),
  ({ spelling }) => spelling,
);

const ENGINES_BY_NAME = new Map(ENGINES.map((engine) => [engine.name, engine]));

/** Where engines share a name: this engine's option, or else the first. */
export function findOption(spelling: string, engine?: string): FioOption | undefined {
  const entries = BY_SPELLING.get(spelling);
  const own = engine && entries?.find(({ option }) => option.engines?.includes(engine));
  return (own || entries?.[0])?.option;
}

export function listEnginesWith(spelling: string): string[] {
  return BY_SPELLING.get(spelling)?.flatMap(({ option }) => option.engines ?? []) ?? [];
}

/** fio takes any name that begins with `aio` or `linuxaio` for libaio. */
export function findEngine(name: string): IoEngine | undefined {
  return (
    ENGINES_BY_NAME.get(name) ??
    (/^(linux)?aio/.test(name) ? ENGINES_BY_NAME.get('libaio') : undefined)
  );
}

/** Engine options pass from a global section to a job only within one of these families. */
export function engineFamily(name: string): string {
  return name.replace(/_cmd$|_async$|(?<=^net)splice$|^(?:file|dir)(?=stat$)/, '');
}

export function defaultOf({ type, initial }: FioOption): Plain | undefined {
  return initial === undefined ? undefined : readValue(type, initial, 1024).value;
}

/** Of fio's own options, by their canonical names. */
export const DEFAULTS: ReadonlyMap<string, Plain | undefined> = new Map(
  OPTIONS.filter(({ engines }) => !engines).map((option) => [option.name, defaultOf(option)]),
);
