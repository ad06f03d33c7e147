// Masks the input of a report and not its output, so that text derived from it holds no name either.
import { isIP } from 'node:net';
import type { ReportInput } from '../model/input';
import { findHostNames, isSerialField, NO_NAMES, findSerials, VERSION_FIELDS } from './hostNames';
import { findIdentifiers, type Identifier } from './identifiers';

/** Words and digests of BenchLens's own, which must stay as they are even if a host has the same name. */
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
  'base',
  'input',
  'route',
  'access',
  'identity',
  'medium',
  'startedAt',
  'intervals',
  'histogram',
]);

/** Fields whose keys are users' names. */
const BY_NAME = new Set(['hosts', 'workloads', 'storage', 'variables']);

/** `others` are names that no record holds, such as those by which ssh reaches a target. */
export function maskInput(input: ReportInput, others: readonly string[] = []): ReportInput {
  const masks = new Masks(findHostNames(input, others), findSerials(input));
  const rewriteValue = (value: unknown, field = ''): unknown => {
    if (typeof value === 'string') return masks.rewrite(value, field);
    if (Array.isArray(value)) return value.map((entry) => rewriteValue(entry));
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([key, entry]) => {
      if (BY_NAME.has(field))
        return [masks.rewrite(key), rewriteValue(entry, isSerialField(key) ? key : '')];
      const isFixed = FIXED_FIELDS.has(key) || (field === 'environment' && key === 'machine');
      return [key, isFixed ? entry : rewriteValue(entry, key)];
    });
    return Object.fromEntries(entries);
  };
  return Object.assign({ ...input }, rewriteValue(input));
}

/** Gives one thing the same mask everywhere, and two things never the same. */
class Masks {
  readonly #names: readonly string[];
  readonly #hostWord: string;
  /** The stated serial numbers in its first group, and then the known hosts. */
  readonly #known: RegExp;
  readonly #numbers = new Map<Identifier['kind'], Map<string, number>>();
  readonly #done = new Map<string, string>();

  constructor(names: readonly string[], serials: readonly string[]) {
    const all = [...new Set(names.map((name) => name.toLowerCase()))];
    this.#names = all;
    this.#hostWord =
      ['host', 'machine'].find((word) => !all.some((name) => name.startsWith(word))) ?? 'x';
    const domains = all.flatMap((name) =>
      isIP(name) ? [] : (/\.(.+\..+)$/.exec(name)?.[1] ?? []),
    );
    const patterns = [
      `(${longestFirst(serials).map(escapeRegExp).join('|') || '(?!)'})`,
      ...[...new Set(domains)].map(
        (domain) => String.raw`(?<![\w-])(?:[\w-]+\.){0,16}${escapeRegExp(domain)}`,
      ),
      ...longestFirst([...all, ...all.map(shortName)]).map(hostPattern),
    ];
    this.#known = new RegExp(patterns.join('|'), 'giu');
    for (const name of all) this.#assignMask('host', name);
  }

  rewrite(text: string, field = ''): string {
    if (isSerialField(field) && text !== '') return this.#assignMask('serial', text);
    if (VERSION_FIELDS.test(field)) return this.#rewriteKnown(text);
    const result = this.#done.get(text) ?? this.#rewriteAll(text);
    this.#done.set(text, result);
    return result;
  }

  #rewriteAll(text: string): string {
    const parts: string[] = [];
    let done = 0;
    for (const { kind, start, end } of findIdentifiers(text)) {
      const found = text.slice(start, end);
      if (NO_NAMES.test(found)) continue;
      parts.push(this.#rewriteKnown(text.slice(done, start)), this.#assignMask(kind, found));
      done = end;
    }
    return parts.join('') + this.#rewriteKnown(text.slice(done));
  }

  #rewriteKnown(text: string): string {
    return text.replace(this.#known, (found, serial?: string) =>
      this.#assignMask(serial === undefined ? 'host' : 'serial', found),
    );
  }

  #assignMask(kind: Identifier['kind'], found: string): string {
    const name = found.toLowerCase();
    const key = kind === 'host' ? canonicalHost(this.#names, name) : name;
    const numbers = this.#numbers.get(kind) ?? new Map<string, number>();
    this.#numbers.set(kind, numbers.set(key, numbers.get(key) ?? numbers.size + 1));
    return `${kind === 'host' ? this.#hostWord : kind}-${numbers.get(key)}`;
  }
}

function longestFirst(names: readonly string[]): string[] {
  return [...new Set(names)].toSorted((a, b) => b.length - a.length);
}

/** `lab1` and `lab1.example.com` are one machine, unless another domain has a `lab1` too. */
function canonicalHost(all: readonly string[], name: string): string {
  const namesakes = all.filter((other) => other.startsWith(`${shortName(name)}.`));
  const isKnown = namesakes.length === 1 || all.includes(shortName(name));
  return isKnown && namesakes.length < 2 ? shortName(name) : name;
}

function shortName(name: string): string {
  return isIP(name) ? name : (name.split('.')[0] ?? name) || name;
}

/** One that could be part of a word is masked only where it stands alone. `lab10` is no `lab1`. */
function hostPattern(name: string): string {
  if (isIP(name)) return String.raw`(?<!\d)${escapeRegExp(name)}(?!\d)`;
  const isDistinct = name.length > 3 && /\P{L}/u.test(name);
  const domain = String.raw`(?:(?:\.[a-z][\w-]*){2,})?`;
  return isDistinct
    ? String.raw`${escapeRegExp(name)}(?!\d)${domain}`
    : String.raw`(?<![\p{L}\p{N}])${escapeRegExp(name)}(?![\p{L}\p{N}])${domain}`;
}

function escapeRegExp(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}
