import type { SourceFile } from '#common/source';
import type { Reporter } from '../findings';
import type { Kind } from '../keywords/keyword';
import { expandHostMarkers, hasHostMarker } from '../syntax/hostMarkers';
import type { Surroundings, Text } from '../syntax/lines';
import type { SyntaxCache } from '../syntax/cache';
import { statementsOf, type Statement } from '../syntax/stream';
import { Budget } from './budget';
import { Catalog } from './catalog';
import { withCountCopies } from './copies';
import { setting, wordsIn, type Definition, type Item } from './definition';
import { readDefinitions, type Definitions, type ReadOptions } from './definitions';
import { hostsOf } from './hosts';
import { jobOf, STORAGE_KEY, WORKLOAD_KEY, type Job, type JobContext } from './jobs';

/** A profile as Vdbench holds it once it has read the text. */
export interface Profile extends Definitions {
  readonly root: SourceFile;
  readonly surroundings: Surroundings;
  readonly text: Text;
  readonly statements: readonly Statement[];
  /** Any fsd or fwd makes the whole profile a file profile. */
  readonly kind: 'raw' | 'file';
  readonly catalogs: Readonly<Record<Kind, Catalog>>;
  readonly jobs: readonly Job[];
  /** The item that switches data validation on. */
  readonly validation: Item | undefined;
  /** The item that switches deduplication on. */
  readonly dedup: Item | undefined;
  readonly isReplay: boolean;
  /** Some text could not be read, so a name may be defined where it cannot be seen. */
  readonly isIncomplete: boolean;
}

/** Settings of the recovery run and of format runs. They are no runs or workloads themselves. */
export function isSpecial({ section, name }: Definition): boolean {
  if (name === 'journal_recovery') return section === 'rd' || section === 'fwd';
  return section === 'fwd' && name === 'format';
}

export function buildProfile(
  root: SourceFile,
  text: Text,
  surroundings: Surroundings,
  { cache, report }: { readonly cache: SyntaxCache; readonly report: Reporter },
): Profile {
  const options = readOptions(text, surroundings);
  let statements = statementsOf(text.lines, cache, 'written');
  let read = readDefinitions(statements, options);
  const mayHaveMarkers = [
    ...text.sources.map((file) => file.text),
    ...Object.values(surroundings.variables),
  ];
  if (mayHaveMarkers.some(hasHostMarker)) {
    const labels = hostsOf(read).map((host) => host.name);
    const lines = expandHostMarkers(text.lines, labels, surroundings.version, report);
    statements = statementsOf(lines, cache, 'expanded');
    read = readDefinitions(statements, options);
  }

  const { general, definitions, sections, templates } = read;
  const budget = new Budget();
  const catalogs = catalogsOf(read, budget);
  const kind = sections.fsd.length + sections.fwd.length > 0 ? 'file' : 'raw';
  const dedup = dedupOf(read);
  const context: JobContext = {
    kind,
    workloads: catalogs[WORKLOAD_KEY[kind]],
    storage: catalogs[STORAGE_KEY[kind]],
    template: templates.get(WORKLOAD_KEY[kind]) ?? new Map(),
    hostCount: catalogs.hd.members.length,
    visitsEachTarget: kind === 'file' || dedup !== undefined,
    budget,
  };
  budget.spendOnHostReferences(definitions, context.hostCount);
  const replays = (entry: Definition): boolean => setting(entry, 'replay') !== undefined;
  return {
    general,
    definitions,
    sections,
    templates,
    root,
    surroundings,
    text,
    statements,
    kind,
    catalogs,
    jobs: catalogs.rd.members.map((rd) => jobOf(rd, context)),
    validation: validationOf(general),
    dedup,
    isReplay: sections.rg.length > 0 || sections.sd.some(replays) || sections.rd.some(replays),
    isIncomplete:
      text.includes.some(({ file }) => !file) ||
      hidesNames(general) ||
      definitions.some(hidesNames),
  };
}

function readOptions({ variableUses }: Text, { version }: Surroundings): ReadOptions {
  const hasPending = variableUses.some((use) => use.isRequired && use.value === undefined);
  return { version, hasPending };
}

function catalogsOf(read: Definitions, budget: Budget): Record<Kind, Catalog> {
  const ofKind = (kind: Kind): Definition[] =>
    read.sections[kind].filter((entry) => !entry.isTemplate && !isSpecial(entry));
  return {
    hd: new Catalog(hostsOf(read), budget),
    rg: new Catalog(ofKind('rg'), budget),
    fsd: new Catalog(withCountCopies(ofKind('fsd'), 'fsd'), budget),
    sd: new Catalog(withCountCopies(ofKind('sd'), 'sd'), budget),
    wd: new Catalog(ofKind('wd'), budget),
    fwd: new Catalog(ofKind('fwd'), budget),
    rd: new Catalog(ofKind('rd'), budget),
  };
}

/** Any dedup item switches deduplication on, also one on an sd. */
function dedupOf({ general, sections }: Definitions): Item | undefined {
  return general.items.find(isDedup) ?? sections.sd.find(hasDedup)?.items.find(isDedup);
}

function hasDedup({ items }: Definition): boolean {
  return items.some(isDedup);
}

function isDedup({ key }: Item): boolean {
  return key.startsWith('dedup');
}

/** Its own name is unknown, or it holds an `include=` that Vdbench takes for an item. */
function hidesNames({ head, name, items, isDamaged }: Definition): boolean {
  if (head && (name === '' || name[0] === '$' || name[0] === '!')) return true;
  return isDamaged && items.some(({ syntax }) => syntax.keyword === 'include');
}

/** A journal switches validation on as well, and only a later `validate=no` switches it off. */
function validationOf(general: Definition): Item | undefined {
  let on: Item | undefined;
  for (const item of general.items.filter(({ key }) => key === 'validate' || key === 'journal')) {
    const words = wordsIn(item.value);
    if (item.key === 'validate' && words.includes('no')) on = undefined;
    else if (words.length > 0 && words[0] !== 'no') on = item;
  }
  return on;
}
