// Masks the input of a report and not its output, so that text derived from it holds no name either.
import { isIP } from 'node:net';
import type { ReportInput } from '../model/input';
import { findIdentifiers, type Identifier } from './identifiers';
import type { StoredRecord } from '#results/store';

/** Words and digests of BenchLens's own, which must stay as they are even if a host has the same name. */
const FIXED_FIELDS = new Set([
  'id',
  'record',
  'resumes',
  'status',
  'engine',
  'leanerEngine',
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
  'readHistogram',
  'writeHistogram',
  'ioInterface',
  'figure',
  'unit',
]);

/** Fields whose keys are users' names. */
const BY_NAME = new Set(['hosts', 'workloads', 'storage', 'variables']);

/** They name no machine in particular. */
const NO_NAMES = /^(local|localhost|imported|default|unknown|127\.0\.0\.1|::1?|0\.0\.0\.0)$/i;

/** Fields that hold a host's name, wherever in a record they are. */
const HOST_FIELDS =
  /^(hosts?|hostnames?|system|address|machine|computer|clients?|servers?|nodes?)$/i;

/** Fields in which `2.1.0.4` is a version, and no address. */
const VERSION_FIELDS = /^(os|firmware|model|\w*version)$/i;

const SERIAL_FIELDS = /^(serial(_?(number|no))?|wwn|wwid)$/i;

const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N}_.-]*`;

/** What comes before or after a host's name in a profile, a path or a message. */
const MENTIONS = [
  String.raw`\b(?:hd|hos?t?s?|sys?t?e?m?)\s*=\s*["(]*(${NAME}(?:\s*,\s*${NAME}(?=\s*[,)]))*)`,
  String.raw`(?<![\w\\])\\\\(?:\?\\UNC\\)?(${NAME})\\`,
  String.raw`(?<![\w/])//(?:[^\s/@]+@)?(${NAME})[/:]`,
  String.raw`(?<![\w./-])(${NAME}[\p{L}\p{N}]):/(?!/)`,
  String.raw`\w@(${NAME})`,
  String.raw`\b(?:connect to host|resolve hostname|Connection to) (${NAME})`,
].map((pattern) => new RegExp(pattern, 'giu'));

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

/** In the order in which they are met. */
function findHostNames({ sides, profiles }: ReportInput, others: readonly string[]): string[] {
  const records = sides.flatMap((side) => side.records);
  const texts = [...records.flatMap(listTexts), ...profiles.map(({ text }) => text)];
  const names = [
    ...records.flatMap(listStatedHosts),
    ...others,
    ...[...new Set(texts)].flatMap(findMentionedHosts),
  ];
  const bare = names.map((name) => name.replace(/^.*@/, '').replace(/[._-]+$/, ''));
  return [...new Set(bare)].filter((name) => /[^\d]/.test(name) && !NO_NAMES.test(name));
}

/** The serial numbers that the records state. A short one would match any figure. */
function findSerials({ sides }: ReportInput): string[] {
  const parts = sides
    .flatMap((side) => side.records)
    .map(({ environment, variables, points }) => [
      environment,
      variables,
      points.map(({ benchmark }) => benchmark),
    ]);
  return collectStrings(parts, isSerialField).filter((serial) => serial.length > 5);
}

function isSerialField(key: string): boolean {
  return SERIAL_FIELDS.test(key);
}

function listStatedHosts({ target, environment, points, variables }: StoredRecord): string[] {
  const corruptions = points.map(({ validation }) => ({ hd: validation?.corruption?.host }));
  const hosts = [
    environment.hosts ?? [],
    corruptions,
    ...points.map(({ parameters }) => parameters.hds ?? []),
  ];
  return [
    target,
    ...collectStrings([{ ...environment, machine: undefined }, variables], (key) =>
      HOST_FIELDS.test(key),
    ),
    ...collectStrings(hosts, (key) => key === 'name' || key === 'hd' || key === 'target'),
    ...points.flatMap(({ hosts: shares = {}, parameters, benchmark }) => [
      ...Object.keys(shares),
      ...collectStrings([parameters, benchmark], (key) => HOST_FIELDS.test(key)),
    ]),
  ].filter((name) => !name.includes('*'));
}

function listTexts(record: StoredRecord): string[] {
  const { environment, variables, problems, warnings, approximations, points, profile, label } =
    record;
  const parts = points.map(({ parameters, verdicts }) => [parameters, verdicts]);
  const all = [environment, variables, problems, warnings, approximations, parts, [profile, label]];
  return collectStrings(all, (key) => !VERSION_FIELDS.test(key) && !isSerialField(key));
}

function findMentionedHosts(text: string): string[] {
  const named = MENTIONS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...named.flatMap(([, names = '']) => names.split(/\s*,\s*/)),
    // The first part of `nas01.example.com` is looked for alone too, but not that of `www.example.com`.
    ...findIdentifiers(text)
      .filter(({ kind }) => kind === 'host')
      .map(({ start, end }) => text.slice(start, end))
      .filter((name) => /^[a-z][\w-]*[\d-][\w-]*\./i.test(name)),
  ];
}

/** The entries of a list count as its own field's. */
function collectStrings(value: unknown, isWanted: (key: string) => boolean, key = ''): string[] {
  if (typeof value === 'string') return isWanted(key) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, entry]) =>
    collectStrings(entry, isWanted, Array.isArray(value) ? key : name),
  );
}
