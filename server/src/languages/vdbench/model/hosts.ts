import { matches } from '#common/plan/vdbenchText';
import { withClientCopies } from './copies';
import {
  allSettings,
  ANY_KEY,
  ownSetting,
  setting,
  textOf,
  wordsIn,
  type Definition,
  type Item,
} from './definition';
import type { DefinitionIndex } from './definitionIndex';

/** The hosts of a profile. Without any, there is one labelled `localhost`. */
export function listHosts({ general, sections, templates }: DefinitionIndex): Definition[] {
  const defined = sections.hd.filter((entry) => !entry.isTemplate);
  if (defined.length > 0) return withClientCopies(defined);
  const template = sections.hd.at(-1);
  const inherited = templates.get('hd') ?? new Map<string, Item>();
  const local = { section: 'hd', name: 'localhost', head: template?.head, items: [] } as const;
  return withClientCopies([
    { ...general, ...local, inherited, keyBits: ANY_KEY, hasBadItem: false },
  ]);
}

/** A host's label replaces the `system=` of its template, which only the implied host keeps. */
export function systemOf(host: Definition): string {
  const [first = 'default'] = wordsIn(host.head?.value);
  if (first !== 'default' && !ownSetting(host, 'system')) return first;
  return textOf(host, 'system') ?? 'localhost';
}

export function isLocal(host: Definition): boolean {
  return /^(localhost|127\.)/.test(systemOf(host));
}

/** An sd or an fwd reaches a host by its system as well as its label, a wd by its label alone. */
export function matchHosts(
  hosts: readonly Definition[],
  reference: Item | undefined,
  section: Definition['section'],
): readonly Definition[] {
  const patterns = wordsIn(reference?.value);
  if (patterns.length === 0) return hosts;
  return hosts.filter((host) =>
    patterns.some(
      (pattern) =>
        matches(pattern, host.name) || (section !== 'wd' && matches(pattern, systemOf(host))),
    ),
  );
}

/** The hosts that see an sd, or that run a workload. */
export function findHosts(
  hosts: readonly Definition[],
  definition: Definition,
): readonly Definition[] {
  const { section } = definition;
  const own = section === 'sd' ? allSettings(definition, 'host') : [];
  if (own.length < 2) return matchHosts(hosts, setting(definition, 'host'), section);
  return [...new Set(own.flatMap((reference) => matchHosts(hosts, reference, section)))];
}
