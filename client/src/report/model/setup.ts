// What was measured, where, by what and when.
import * as z from 'zod/mini';
import { groupBy } from '#common/lists';
import { counted, listed, sizeText } from '#common/words';
import type { Side } from '#results/compare/comparison';
import { SETUP_FACTS, type SetupFactReader } from '#results/compare/differences';
import { deviceText, listDevices } from '#results/devices';
import type { StoredRecord } from '#results/store';
import { listHealthLines, listSettingsLines } from '../devices';
import { measuredBy, impreciseDateText } from '../figures';
import type { Table } from '#common/table';
import { listUnfinished } from './conclusion';
import type { ReportInput } from './input';
import type { ProfileText, SideView } from './view';

const MOST_VALUES = 16;

const HOST = z.looseObject({
  name: z.string(),
  system: z.optional(z.string()),
  host: z.optional(z.string()),
  os: z.optional(z.string()),
  cpus: z.optional(z.number()),
  memory: z.optional(z.number()),
});

const FACTS: Readonly<Record<string, SetupFactReader>> = {
  'Measured by': measuredBy,
  Label: ({ label }) => label,
  Product: ({ environment }) => environment.product,
  Host: SETUP_FACTS.host,
  System: SETUP_FACTS.system,
  CPUs: SETUP_FACTS.CPUs,
  Memory: SETUP_FACTS.memory,
  Hosts: ({ environment }) => [environment.hosts ?? []].flat().flatMap(hostText),
  Storage: (record) => listDevices(record).map(deviceText),
  'Device settings': listSettingsLines,
  'Drive health': listHealthLines,
  Profile: ({ profile, imported }) => (imported ? undefined : profile),
  Variables: SETUP_FACTS.variables,
  Runs: runText,
};

export function buildSideView({ name, records }: Side, letter: string | undefined): SideView {
  const times = records.map(startText).toSorted();
  const days = [...new Set([times[0], times.at(-1)].map((time) => time?.slice(0, 10)))];
  return {
    name,
    letter,
    source: listed([...new Set(records.map(measuredBy))], 'and', 3),
    when: records.length === 1 ? (times[0] ?? '') : days.join(' to '),
    marks: [
      ...(records.every(({ request }) => request.smoke) ? ['smoke test'] : []),
      ...new Set(listUnfinished(records).map(({ status }) => status)),
    ],
  };
}

export function buildSetupTable(sides: readonly Side[]): Table {
  const rows = Object.entries(FACTS).map(([title, fact]) => [
    title,
    ...sides.map(({ records }) => {
      const all = [...new Set(records.toReversed().flatMap((record) => fact(record) ?? []))];
      const rest = all.length - MOST_VALUES;
      return [...all.slice(0, MOST_VALUES), ...(rest > 0 ? [`and ${rest} more`] : [])].join('\n');
    }),
  ]);
  return {
    header: ['', ...sides.map(({ name }) => (sides.length > 1 ? name : ''))],
    rows: rows.filter(([, ...cells]) => cells.some(Boolean)),
    firstFigure: sides.length + 1,
  };
}

/** Each text once. Where not all runs used it, its title says which did. */
export function groupProfiles({ sides, profiles }: ReportInput): ProfileText[] {
  const sidesById = groupBy(
    sides.flatMap((side) => side.records.map(({ id }) => ({ id, side }))),
    ({ id }) => id,
  );
  const groups = groupBy(profiles, ({ name, text }) => `${name}\n${text}`).values();
  return [...groups].flatMap((own) => {
    const ids = new Set(own.map(({ record }) => record).toReversed());
    const uses = [...ids].flatMap((id) => sidesById.get(id) ?? []);
    const users = sides.flatMap((side) => {
      const using = uses.filter((use) => use.side === side).map(({ id }) => id);
      return using.length === side.records.length ? [side.name] : using;
    });
    const whose = ids.size === sidesById.size ? '' : `, as run in ${listed(users)}`;
    return own.slice(0, 1).map(({ name, text }) => ({ title: `${name}${whose}`, text }));
  });
}

function runText(record: StoredRecord): string {
  const { id, status, request } = record;
  const { smoke, repeat = 1, rds } = request;
  const parts = [
    startText(record),
    status,
    smoke && 'smoke test',
    rds && `only ${listed(rds)}`,
    repeat > 1 && `${repeat} times`,
  ];
  return `${id} (${parts.filter(Boolean).join(', ')})`;
}

/** In UTC, since a report may be read in another time zone. */
function startText(record: StoredRecord): string {
  const { startedAt } = record;
  return impreciseDateText(record) ?? `${startedAt.slice(0, 10)} ${startedAt.slice(11, 16)} UTC`;
}

function hostText(entry: object): string[] {
  const { data } = HOST.safeParse(entry);
  if (!data) return [];
  const { name, system, host = system, os, cpus, memory } = data;
  const facts = [host, os, cpus && counted(cpus, 'CPU'), memory && sizeText(memory)];
  return [facts.some(Boolean) ? `${name} (${facts.filter(Boolean).join(', ')})` : name];
}
