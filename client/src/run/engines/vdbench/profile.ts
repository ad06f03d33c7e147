// The one flat profile that Vdbench gets: the job's own definitions and points, and nothing else.
// It has no include, variable, comment or `*pdm` line, and every loop in it has a single value.
import type { Span } from '../../../../../server/src/common/span';
import type {
  FlatDefinition,
  FlatItem,
  Plain,
  Plan,
  Settings,
} from '../../../../../server/src/plan';
import type { Job, JobRun } from '../../job';
import type { Setup } from '../engine';
import { batchesOf, type Batch } from './batches';
import type { Location } from './paths';

/** Vdbench turns these back, wherever they stand in a value. */
const STAND_INS: Readonly<Record<string, string>> = { ' ': '[', ',': '^', '=': '{', '-': '}' };

/** Definitions that no rd names, and that Vdbench uses all the same. */
const IMPLICIT = /^(format|journal_recovery)$/i;

const RATES = new Set(['iorate', 'fwdrate', 'rates', 'curve']);
const COMMANDS = new Set(['startcmd', 'endcmd']);
const LOOP_KEYWORDS: Readonly<Record<string, string>> = {
  forcomp: 'forcompratio',
  foroperation: 'foroperations',
};

export function flatProfile(setup: Setup, locations: readonly Location[]): string {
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
  const recovery = whole.get('rd journal_recovery');
  const lines = [
    ...inSection('general').flatMap(({ items }) => textsOf(items).map((text) => [text])),
    ...(forbidsFormat(setup) ? [['formatsds=no']] : []),
    ...inSection('hd', 'rg').map(({ items }) => textsOf(items)),
    ...storageLines(plan, whole, locations),
    ...inSection(isFileRun ? 'fwd' : 'wd')
      .filter(({ name, isTemplate }) => isTemplate || workloads.has(name) || IMPLICIT.test(name))
      .map(({ items }) => textsOf(items)),
    ...(recovery
      ? [['rd=journal_recovery', ...textsOf(approved(recovery, 'journal_recovery', plan))]]
      : []),
    ...batchesOf(job).map((batch) =>
      rdLine(batch, whole.get(`rd ${batch.main.definition}`) ?? [], job),
    ),
  ];
  return lines.map((items) => `${items.join(',')}\n`).join('');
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
function forbidsFormat({ job, luns }: Setup): boolean {
  const { sds = [], general = {} } = job.runs[0]?.parameters ?? {};
  const fills = Object.values(luns).some(({ fillFrom }) => fillFrom !== undefined);
  return sds.length > 0 && !fills && !('formatsds' in general);
}

/** A copy that `count=` makes is written out, in the place that Vdbench gives it. */
function storageLines(
  plan: Plan,
  whole: ReadonlyMap<string, readonly FlatItem[]>,
  locations: readonly Location[],
): string[][] {
  const paths = new Map<string, string[]>();
  for (const { section, name, spelled } of locations) {
    paths.set(`${section} ${name}`, [...(paths.get(`${section} ${name}`) ?? []), spelled]);
  }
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
    const rest = items.filter((item) => item.key !== key && item.key !== 'count');
    return [[`${section}=${word(name)}`, ...own.map((path) => `${key}=${path}`), ...textsOf(rest)]];
  });
}

function rdLine(batch: Batch, items: readonly FlatItem[], { plan, request }: Job): string[] {
  const { name, main, point, format } = batch;
  const { definition, parameters } = main;
  const formats = plan.runs.some((run) => run.definition === definition && run.kind === 'format');
  const kept = approved(items, definition, plan).filter(
    ({ key }) => !RATES.has(key) && !isLoop(key) && !(formats && key === 'format'),
  );
  const loops = new Set(items.map(({ key }) => key).filter(isLoop));
  const dealsOutSds = /=\(?(single|range|setsof\d+)\)?$/.test(
    items.findLast(({ key }) => key === 'sd')?.text ?? '',
  );
  const { elapsed, interval, warmup } = parameters.rd;
  return [
    `rd=${word(name)}`,
    ...textsOf(kept),
    ...(dealsOutSds ? [`sd=${valueOf(parameters.wds[0]?.sds ?? [])}`] : []),
    ...[...loops].map((key) => `${LOOP_KEYWORDS[key] ?? key}=${valueOf(loopValue(key, main))}`),
    ...rateItems(batch),
    ...(format ? [`format=${valueOf(formatWords(format, point))}`] : []),
    ...(request.smoke && point
      ? [`elapsed=${elapsed}`, `interval=${interval}`, `warmup=${warmup}`, 'pause=0']
      : []),
  ];
}

/** A later template's commands replace an earlier one's, and the plan says which are left. */
function approved(items: readonly FlatItem[], rd: string, { commands }: Plan): FlatItem[] {
  const spans = new Set(
    commands.filter((entry) => entry.rd === rd).map(({ span }) => spanKey(span)),
  );
  return items.filter(({ key, span }) => !COMMANDS.has(key) || spans.has(spanKey(span)));
}

function rateItems({ main, curve }: Batch): string[] {
  const { rd, fwds } = main.parameters;
  const key = fwds ? 'fwdrate' : 'iorate';
  const rate = rd[key];
  if (rate === undefined) return [];
  if (rate !== 'curve') return [`${key}=${valueOf(rate)}`];
  const shares = curve.map(({ parameters }) => Number.parseFloat(String(parameters.rd[key])));
  return shares.length > 0 ? [`${key}=curve`, `curve=${valueOf(shares)}`] : [`${key}=max`];
}

/** The plan has a format wherever `once` leaves one. */
function formatWords({ parameters: { rd } }: JobRun, point: JobRun | undefined): string[] {
  const words = [rd['format'] ?? []].flat().filter((entry) => entry !== 'once');
  const endsThere = words.includes('only') || words.includes('clean');
  if (!point && !endsThere) words.push('only');
  return words.length > 0 ? words.map(String) : ['yes'];
}

/** A format has no loops of its own, but their values are among its parameters. */
function loopValue(key: string, { loops, parameters }: JobRun): Plain {
  const name = key.slice('for'.length);
  const { rd, fsds: [fsd] = [], fwds: [fwd] = [] } = parameters;
  const aliases: Settings = { comp: rd['compratio'], operation: fwd?.['operations'] };
  // What is left is a loop of raw runs, which does nothing to a format.
  return loops[name] ?? aliases[name] ?? fsd?.[name] ?? fwd?.[name] ?? 1;
}

function isLoop(key: string): boolean {
  return key.startsWith('for') && key !== 'format';
}

function valueOf(value: Plain): string {
  const entries = [value].flat().map((entry) => (typeof entry === 'string' ? word(entry) : entry));
  return entries.length === 1 ? String(entries[0]) : `(${entries.join(',')})`;
}

function word(text: string): string {
  return text.replace(/[ ,=-]/g, (character) => STAND_INS[character] ?? character);
}

function textsOf(items: readonly FlatItem[]): string[] {
  return items.map(({ text }) => text);
}

function spanKey(span: Span | undefined): string {
  return `${span?.file}:${span?.line}:${span?.column}`;
}
