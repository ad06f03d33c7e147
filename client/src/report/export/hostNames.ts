// Finds the names and addresses of the machines that some results mention.
import type { StoredRecord } from '#results/store';
import type { ReportInput } from '../model/input';
import { findIdentifiers } from './identifiers';

/** They name no machine in particular. */
export const NO_NAMES =
  /^(local|localhost|imported|default|unknown|127\.0\.0\.1|::1?|0\.0\.0\.0)$/i;

/** Fields that hold a host's name, wherever in a record they are. */
const HOST_FIELDS =
  /^(hosts?|hostnames?|system|address|machine|computer|clients?|servers?|nodes?)$/i;

/** Fields in which `2.1.0.4` is a version, and no address. */
export const VERSION_FIELDS = /^(os|firmware|model|\w*version)$/i;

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

/** In the order in which they are met. */
export function findHostNames(
  { sides, profiles }: ReportInput,
  others: readonly string[],
): string[] {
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
export function findSerials({ sides }: ReportInput): string[] {
  const parts = sides
    .flatMap((side) => side.records)
    .map(({ environment, variables, points }) => [
      environment,
      variables,
      points.map(({ benchmark }) => benchmark),
    ]);
  return collectStrings(parts, isSerialField).filter((serial) => serial.length > 5);
}

export function isSerialField(key: string): boolean {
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

function listTexts({
  environment,
  variables,
  problems,
  warnings,
  approximations,
  points,
  profile,
  label,
}: StoredRecord): string[] {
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
