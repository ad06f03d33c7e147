// The one flat profile that Vdbench gets: the job's own definitions and points, and nothing else.
// It has no include, variable, comment or `*pdm` line, and every loop in it has a single value.
import { groupBy } from '#common/lists';
import type { FlatDefinition, FlatItem, Plan, Plain, Settings } from '#common/plan';
import { RECOVERY } from '#formats/vdbench/heading';
import { spanKey, textsOf, escapeValue } from '#languages/vdbench/spelling';
import { escapeWord } from '#common/plan/vdbenchText';
import type { Job, JobRun } from '#run/job';
import type { Setup } from '../engine';
import { chooseAliases, splitIntoBatches, type Batch } from './batches';
import { generalItems, commandItems, isCommand, skipsRounds } from './hooks';
import { hasOtherHosts, hdLines } from './hosts';
import type { StoragePath } from './paths';

/** Definitions that no rd names, and that Vdbench uses all the same. */
const IMPLICIT = /^(format|journal_recovery)$/i;

const RATES = new Set(['iorate', 'fwdrate', 'rates', 'curve']);
const LOOP_KEYWORDS: Readonly<Record<string, string>> = {
  forcomp: 'forcompratio',
  foroperation: 'foroperations',
};

/** Each definition's items after those of its templates, by section and name. */
type ItemMap = ReadonlyMap<string, readonly FlatItem[]>;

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
    ...(skipsRounds(job) ? [[`monitor=${setup.folder}/monitor`]] : []),
    ...(forbidsFormat(setup, locations) ? [['formatsds=no']] : []),
    ...(hasOtherHosts(setup) ? hdLines(setup) : inSection('hd').map(({ items }) => textsOf(items))),
    ...inSection('rg').map(({ items }) => textsOf(items)),
    ...storageLines(plan, whole, locations),
    ...inSection(isFileRun ? 'fwd' : 'wd')
      .filter(({ name, isTemplate }) => isTemplate || workloads.has(name) || IMPLICIT.test(name))
      .flatMap(({ name, items }) => {
        const alias = aliases.get(name);
        const copy =
          alias === undefined ? [] : [[`wd=${escapeWord(alias)}`, ...textsOf(items.slice(1))]];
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

function withTemplates({ definitions }: Plan): ItemMap {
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
function storageLines(plan: Plan, whole: ItemMap, locations: readonly StoragePath[]): string[][] {
  const paths = groupBy(locations, ({ section, name }) => `${section} ${name}`);
  // A line with a host marker makes several definitions, which all have its span.
  const bySpan = groupBy(plan.definitions, ({ items }) => spanKey(items[0]?.span));
  return plan.places.flatMap(({ section, name, span }) => {
    const id = `${section} ${name}`;
    const own = paths.get(id);
    if (!own) return [];
    const key = section === 'sd' ? 'lun' : 'anchor';
    const stems = bySpan.get(spanKey(span))?.map((each) => `${each.section} ${each.name}`) ?? [];
    const stem = stems.length > 1 && whole.has(id) ? id : (stems[0] ?? '');
    const items = whole.get(stem) ?? [];
    const replaced = [key, 'count', ...(own.some(({ hd }) => hd !== undefined) ? ['host'] : [])];
    const rest = items.filter((item) => !replaced.includes(item.key));
    const pairs = own.flatMap(({ hd, profilePath }) => [
      ...(hd === undefined ? [] : [`host=${escapeWord(hd)}`]),
      `${key}=${profilePath}`,
    ]);
    return [[`${section}=${escapeWord(name)}`, ...pairs, ...textsOf(rest)]];
  });
}

/** Each rd has its templates' items, and one value in each loop. `aliases` are for the last rd. */
function rdLines(setup: Setup, whole: ItemMap, aliases: ReadonlyMap<string, string>): string[][] {
  const { job } = setup;
  const { plan } = job;
  const formatting = new Set(
    plan.runs.filter(({ kind }) => kind === 'format').map(({ definition }) => definition),
  );
  const rds = splitIntoBatches(job).map((batch, index, all) => {
    const { definition, parameters } = batch.main;
    const items = withPlannedCommands(whole.get(`rd ${definition}`) ?? [], definition, plan).filter(
      ({ key }) => key !== 'format' || !formatting.has(definition),
    );
    // A wildcard would select the copies too.
    const isLast = index === all.length - 1;
    const wds = parameters.wds.map(({ name }) => (isLast && aliases.get(name)) || name);
    const listed = items.map((item) =>
      item.key === 'wd' && aliases.size > 0 ? { ...item, text: `wd=${escapeValue(wds)}` } : item,
    );
    return { batch, items: listed };
  });
  const commands = commandItems(rds, setup);
  const lines = rds.map(({ batch, items }, index) => [
    ...rdLine(batch, items, job),
    ...(commands[index] ?? []),
  ]);
  // This rd is no run, but has the settings with which Vdbench recovers a journal.
  const recovery = whole.get(`rd ${RECOVERY}`);
  if (!recovery) return lines;
  return [[`rd=${RECOVERY}`, ...textsOf(withPlannedCommands(recovery, RECOVERY, plan))], ...lines];
}

function rdLine(batch: Batch, items: readonly FlatItem[], { request }: Job): string[] {
  const { name, main, point, format } = batch;
  const { parameters } = main;
  const kept = items.filter(({ key }) => !RATES.has(key) && !isLoop(key) && !isCommand(key));
  const loops = new Set(items.map(({ key }) => key).filter(isLoop));
  const dealsOutSds = /=\(?(single|range|setsof\d+)\)?$/.test(
    items.findLast(({ key }) => key === 'sd')?.text ?? '',
  );
  const { elapsed, interval, warmup } = parameters.rd;
  return [
    `rd=${escapeWord(name)}`,
    ...textsOf(kept),
    ...(dealsOutSds ? [`sd=${escapeValue(parameters.wds[0]?.sds ?? [])}`] : []),
    ...[...loops].map((key) => `${LOOP_KEYWORDS[key] ?? key}=${escapeValue(loopValue(key, main))}`),
    ...rateItems(batch),
    ...(format ? [`format=${escapeValue(formatWords(format, point))}`] : []),
    ...((request.smoke || main.isTrial) && point
      ? [`elapsed=${elapsed}`, `interval=${interval}`, `warmup=${warmup}`, 'pause=0']
      : []),
  ];
}

/** A later template's commands replace an earlier one's, and the plan says which are left. */
function withPlannedCommands(items: readonly FlatItem[], rd: string, plan: Plan): FlatItem[] {
  const own = plan.commands.filter((command) => command.rd === rd);
  const spans = new Set(own.map(({ span }) => spanKey(span)));
  return items.filter(({ key, span }) => !isCommand(key) || spans.has(spanKey(span)));
}

function rateItems({ main, curve }: Batch): string[] {
  const { rd, fwds } = main.parameters;
  const key = fwds ? 'fwdrate' : 'iorate';
  const rate = rd[key];
  if (rate === undefined) return [];
  if (rate !== 'curve') return [`${key}=${escapeValue(rate)}`];
  const shares = curve.map(({ parameters }) => Number.parseFloat(String(parameters.rd[key])));
  return shares.length > 0 ? [`${key}=curve`, `curve=${escapeValue(shares)}`] : [`${key}=max`];
}

/** The plan has a format wherever `once` leaves one. */
function formatWords({ parameters: { rd } }: JobRun, point: JobRun | undefined): string[] {
  const words = [rd.format ?? []].flat().filter((entry) => entry !== 'once');
  const endsThere = words.includes('only') || words.includes('clean');
  if (!point && !endsThere) words.push('only');
  return words.length > 0 ? words.map(String) : ['yes'];
}

/** A format has no loops of its own, but their values are among its parameters. */
function loopValue(key: string, { loops, parameters }: JobRun): Plain {
  const name = key.slice('for'.length);
  const { rd, fsds: [fsd] = [], fwds: [fwd] = [] } = parameters;
  const aliases: Settings = { comp: rd.compratio, operation: fwd?.operations };
  // What is left is a loop of raw runs, which does nothing to a format.
  return loops[name] ?? aliases[name] ?? fsd?.[name] ?? fwd?.[name] ?? 1;
}

function isLoop(key: string): boolean {
  return key.startsWith('for') && key !== 'format';
}
