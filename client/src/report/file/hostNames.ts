// Finds the names and addresses of the machines that some results speak of.
import { isIP } from 'node:net';
import type { Stored } from '../../results/store';
import type { Material } from '../view/material';

/** They name no machine in particular. */
const NO_NAMES = /^(local|localhost|imported|default|unknown|127\.0\.0\.1|::1?|0\.0\.0\.0)$/i;

/** Fields that hold a host's name, wherever in a record they are. */
const HOST_FIELDS =
  /^(hosts?|hostnames?|system|address|machine|computer|clients?|servers?|nodes?)$/i;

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

const ADDRESSES =
  /(?<![\w.])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?!\w))/gi;

/** In the order in which they are met. */
export function hostNamesIn({ sides, profiles }: Material, others: readonly string[]): string[] {
  const records = sides.flatMap((side) => side.records);
  const texts = [...records.flatMap(textsOf), ...profiles.map(({ text }) => text)];
  const names = [
    ...records.flatMap(statedIn),
    ...others,
    ...[...new Set(texts)].flatMap(mentionedIn),
  ];
  const bare = names.map((name) => name.replace(/^.*@/, '').replace(/[._-]+$/, ''));
  return [...new Set(bare)].filter((name) => /[^\d]/.test(name) && !NO_NAMES.test(name));
}

function statedIn({ target, environment, points, variables }: Stored): string[] {
  const hosts = [environment.hosts ?? [], ...points.map(({ parameters }) => parameters.hds ?? [])];
  return [
    target,
    ...stringsIn([environment, variables], (key) => HOST_FIELDS.test(key)),
    ...stringsIn(hosts, (key) => key === 'name' || key === 'hd' || key === 'target'),
    ...points.flatMap(({ hosts: shares = {}, parameters, benchmark }) => [
      ...Object.keys(shares),
      ...stringsIn([parameters, benchmark], (key) => HOST_FIELDS.test(key)),
    ]),
  ].filter((name) => !name.includes('*'));
}

/** Labels and versions are left out, since `2.1.0.4` is more likely firmware than an address. */
function textsOf({
  environment,
  variables,
  problems,
  warnings,
  approximations,
  points,
  profile,
}: Stored): string[] {
  const parts = points.map(({ parameters, verdicts }) => [parameters, verdicts]);
  const all = [environment, variables, problems, warnings, approximations, parts, [profile]];
  return stringsIn(all, (key) => !/^(os|firmware|model|serial|\w*version)$/i.test(key));
}

function mentionedIn(text: string): string[] {
  const named = MENTIONS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...named.flatMap(([, names = '']) => names.split(/\s*,\s*/)),
    ...(text.match(ADDRESSES) ?? []).filter((address) => isIP(address) && /\d/.test(address)),
  ];
}

/** The entries of a list count as its own field's. */
function stringsIn(value: unknown, isWanted: (key: string) => boolean, key = ''): string[] {
  if (typeof value === 'string') return isWanted(key) ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, entry]) =>
    stringsIn(entry, isWanted, Array.isArray(value) ? key : name),
  );
}
