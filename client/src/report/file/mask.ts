// Masks what a report is made from, and not the report, so that no wording can bring a name back.
import { isIP } from 'node:net';
import { LEFT_OUT, withoutSecrets } from '../../results/importers/secrets';
import type { Material } from '../view/material';
import { hostNamesIn } from './hostNames';

/** Words of BenchLens's own, which must stay as they are even if a host has the same name. */
const FIXED_FIELDS = new Set([
  'id',
  'record',
  'resumes',
  'status',
  'engine',
  'language',
  'kind',
  'code',
  'fingerprint',
  'startedAt',
  'intervals',
  'histogram',
]);

/** Fields whose keys are users' names. */
const BY_NAME = new Set(['hosts', 'workloads', 'storage', 'variables']);

/** `others` are names that no record holds, such as those by which ssh reaches a target. */
export function masked(material: Material, others: readonly string[] = []): Material {
  const mask = maskOf(hostNamesIn(material, others));
  const rewritten = (value: unknown, field = ''): unknown => {
    if (typeof value === 'string') return mask(value);
    if (Array.isArray(value)) return value.map((entry) => rewritten(entry));
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([key, entry]) => {
      const isSecret = field === 'variables' && withoutSecrets(`${key}=`) !== `${key}=`;
      if (isSecret) return [key, LEFT_OUT];
      if (BY_NAME.has(field)) return [mask(key), rewritten(entry)];
      return [key, FIXED_FIELDS.has(key) ? entry : rewritten(entry, key)];
    });
    return Object.fromEntries(entries);
  };
  const profiles = material.profiles.map((kept) => ({ ...kept, text: withoutSecrets(kept.text) }));
  return Object.assign({ ...material }, rewritten({ ...material, profiles }));
}

function maskOf(names: readonly string[]): (text: string) => string {
  const all = [...new Set(names.map((name) => name.toLowerCase()))];
  if (all.length === 0) return (text) => text;
  const machineOf = (name: string): string => machineAmong(all, name);
  const machines = [...new Set(all.map(machineOf))];
  const stem =
    ['host', 'machine'].find((word) => !all.some((name) => name.startsWith(word))) ?? 'x';
  const domains = all.flatMap((name) => (isIP(name) ? [] : (/\.(.+\..+)$/.exec(name)?.[1] ?? [])));
  const patterns = [
    ...domains.map((domain) => String.raw`(?<![\w-])(?:[\w-]+\.)*${escaped(domain)}`),
    ...[...new Set([...all, ...all.map(shortOf)])]
      .toSorted((a, b) => b.length - a.length)
      .map(patternOf),
  ];
  const pattern = new RegExp(patterns.join('|'), 'giu');
  return (text) =>
    text.replace(pattern, (found) => {
      const machine = machineOf(found.toLowerCase());
      if (!machines.includes(machine)) machines.push(machine);
      return `${stem}-${machines.indexOf(machine) + 1}`;
    });
}

/** `lab1` and `lab1.example.com` are one machine, unless another domain has a `lab1` too. */
function machineAmong(all: readonly string[], name: string): string {
  const namesakes = all.filter((other) => other.startsWith(`${shortOf(name)}.`));
  return namesakes.length > 1 ? name : shortOf(name);
}

function shortOf(name: string): string {
  return isIP(name) ? name : (name.split('.')[0] ?? name) || name;
}

/** One that could be part of a word is masked only where it stands alone. `lab10` is no `lab1`. */
function patternOf(name: string): string {
  if (isIP(name)) return String.raw`(?<!\d)${escaped(name)}(?!\d)`;
  const isDistinct = name.length > 3 && /\P{L}/u.test(name);
  const domain = String.raw`(?:(?:\.[a-z][\w-]*){2,})?`;
  return isDistinct
    ? String.raw`${escaped(name)}(?!\d)${domain}`
    : String.raw`(?<![\p{L}\p{N}])${escaped(name)}(?![\p{L}\p{N}])${domain}`;
}

function escaped(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}
