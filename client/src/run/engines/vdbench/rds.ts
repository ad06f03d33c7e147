// The rds of the flat profile. Each has its templates' items, and one value in each loop.
import type { FlatItem, Plain, Plan, Settings } from '#common/plan';
import { RECOVERY } from '#formats/vdbench/heading';
import type { Job, JobRun } from '#run/job';
import type { Setup } from '../engine';
import { splitIntoBatches, type Batch } from './batches';
import { commandItems, isCommand } from './hooks';
import { spanKey, textsOf, spellValue, spellWord } from '#languages/vdbench/spelling';

const RATES = new Set(['iorate', 'fwdrate', 'rates', 'curve']);
const LOOP_KEYWORDS: Readonly<Record<string, string>> = {
  forcomp: 'forcompratio',
  foroperation: 'foroperations',
};

/** `whole` has each definition's items, by section and name. `aliases` are for the last rd. */
export function rdLines(
  setup: Setup,
  whole: ReadonlyMap<string, readonly FlatItem[]>,
  aliases: ReadonlyMap<string, string>,
): string[][] {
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
      item.key === 'wd' && aliases.size > 0 ? { ...item, text: `wd=${spellValue(wds)}` } : item,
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
    `rd=${spellWord(name)}`,
    ...textsOf(kept),
    ...(dealsOutSds ? [`sd=${spellValue(parameters.wds[0]?.sds ?? [])}`] : []),
    ...[...loops].map((key) => `${LOOP_KEYWORDS[key] ?? key}=${spellValue(loopValue(key, main))}`),
    ...rateItems(batch),
    ...(format ? [`format=${spellValue(formatWords(format, point))}`] : []),
    ...(request.smoke && point
      ? [`elapsed=${elapsed}`, `interval=${interval}`, `warmup=${warmup}`, 'pause=0']
      : []),
  ];
}

/** A later template's commands replace an earlier one's, and the plan says which are left. */
function withPlannedCommands(
  items: readonly FlatItem[],
  rd: string,
  { commands }: Plan,
): FlatItem[] {
  const spans = new Set(
    commands.filter((entry) => entry.rd === rd).map(({ span }) => spanKey(span)),
  );
  return items.filter(({ key, span }) => !isCommand(key) || spans.has(spanKey(span)));
}

function rateItems({ main, curve }: Batch): string[] {
  const { rd, fwds } = main.parameters;
  const key = fwds ? 'fwdrate' : 'iorate';
  const rate = rd[key];
  if (rate === undefined) return [];
  if (rate !== 'curve') return [`${key}=${spellValue(rate)}`];
  const shares = curve.map(({ parameters }) => Number.parseFloat(String(parameters.rd[key])));
  return shares.length > 0 ? [`${key}=curve`, `curve=${spellValue(shares)}`] : [`${key}=max`];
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
