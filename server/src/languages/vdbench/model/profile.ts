import type { SourceFile } from '#common/source';
import type { Reporter } from '../findings';
import type { DefinitionKind } from '../keywords/keyword';
import type { SyntaxCache } from '../syntax/cache';
import { listInputs, type ReadEnvironment, type ProfileLines } from '../syntax/readText';
import { buildStatements, type Statement } from '../syntax/statements';
import { expandHostMarkers, hasHostMarker } from '../syntax/substitution';
import { WorkBudget, Catalog } from './catalog';
import { withCountCopies } from './copies';
import { setting, wordsIn, type Definition, type Item } from './definition';
import { readDefinitions, type DefinitionIndex } from './definitionIndex';
import { listHosts } from './hosts';
import { resolveJob, STORAGE_KEY, WORKLOAD_KEY, type RdJob, type JobContext } from './jobs';

/** A profile as Vdbench holds it once it has read the text. */
export interface Profile extends DefinitionIndex {
  readonly root: SourceFile;
  readonly environment: ReadEnvironment;
  readonly text: ProfileLines;
  readonly statements: readonly Statement[];
  /** Any fsd or fwd makes the whole profile a file profile. */
  readonly kind: 'raw' | 'file';
  readonly catalogs: Readonly<Record<DefinitionKind, Catalog>>;
  readonly jobs: readonly RdJob[];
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
  text: ProfileLines,
  environment: ReadEnvironment,
  cache: SyntaxCache,
  report: Reporter,
): Profile {
  const hasPending = text.variableUses.some((use) => use.isRequired && use.value === undefined);
  let statements = buildStatements(text.lines, cache, 'written');
  let read = readDefinitions(statements, environment.version, hasPending);
  if (listInputs(text, environment).some(hasHostMarker)) {
    const labels = listHosts(read).map((host) => host.name);
    const lines = expandHostMarkers(text.lines, labels, environment.version, report);
    statements = buildStatements(lines, cache, 'expanded');
    read = readDefinitions(statements, environment.version, hasPending);
  }

  const { general, definitions, sections, templates } = read;
  const budget = new WorkBudget();
  const catalogs = buildCatalogs(read, budget);
  const kind = sections.fsd.length + sections.fwd.length > 0 ? 'file' : 'raw';
  const dedup = findDedupItem(read);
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
    ...read,
    root,
    environment,
    text,
    statements,
    kind,
    catalogs,
    jobs: catalogs.rd.members.map((rd) => resolveJob(rd, context)),
    validation: findValidationItem(general),
    dedup,
    isReplay: sections.rg.length > 0 || sections.sd.some(replays) || sections.rd.some(replays),
    isIncomplete:
      text.includes.some(({ file }) => !file) ||
      hidesNames(general) ||
      definitions.some(hidesNames),
  };
}

function buildCatalogs(read: DefinitionIndex, budget: WorkBudget): Record<DefinitionKind, Catalog> {
  const ofKind = (kind: DefinitionKind): Definition[] =>
    read.sections[kind].filter((entry) => !entry.isTemplate && !isSpecial(entry));
  return {
    hd: new Catalog(listHosts(read), budget),
    rg: new Catalog(ofKind('rg'), budget),
    fsd: new Catalog(withCountCopies(ofKind('fsd')), budget),
    sd: new Catalog(withCountCopies(ofKind('sd')), budget),
    wd: new Catalog(ofKind('wd'), budget),
    fwd: new Catalog(ofKind('fwd'), budget),
    rd: new Catalog(ofKind('rd'), budget),
  };
}

/** Any dedup item switches deduplication on, also one on an sd. */
function findDedupItem({ general, sections }: DefinitionIndex): Item | undefined {
  const hasDedup = ({ items }: Definition): boolean => items.some(isDedup);
  return general.items.find(isDedup) ?? sections.sd.find(hasDedup)?.items.find(isDedup);
}

function isDedup({ key }: Item): boolean {
  return key.startsWith('dedup');
}

/** Its own name is unknown, or it holds an `include=` that Vdbench takes for an item. */
function hidesNames({ head, name, items, hasBadItem }: Definition): boolean {
  if (head && (name === '' || name[0] === '$' || name[0] === '!')) return true;
  return hasBadItem && items.some(({ syntax }) => syntax.keyword === 'include');
}

/** A journal switches validation on as well, and only a later `validate=no` switches it off. */
function findValidationItem(general: Definition): Item | undefined {
  let on: Item | undefined;
  for (const item of general.items.filter(({ key }) => key === 'validate' || key === 'journal')) {
    const words = wordsIn(item.value);
    if (item.key === 'validate' && words.includes('no')) on = undefined;
    else if (words.length > 0 && words[0] !== 'no') on = item;
  }
  return on;
}
