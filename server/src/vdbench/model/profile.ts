import type { SourceFile } from '../../common/source';
import type { Kind } from '../keywords/keyword';
import type { Report } from '../report';
import { expandHostMarkers, hasHostMarker } from '../syntax/hostMarkers';
import type { Surroundings, Text } from '../syntax/lines';
import { statementsOf, type Statement, type SyntaxCache } from '../syntax/stream';
import { Budget, Catalog } from './catalog';
import { withCountCopies } from './copies';
import { setting, wordsIn, type Definition, type Item } from './definition';
import { readDefinitions, type Definitions, type ReadOptions } from './definitions';
import { hostsOf } from './hosts';
import { jobOf, STORAGE_KEY, WORKLOAD_KEY, type Job } from './jobs';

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
  { cache, report }: { readonly cache: SyntaxCache; readonly report: Report },
): Profile {
  const options = readOptions(text, surroundings);
  let statements = statementsOf(text.lines, cache);
  let read = readDefinitions(statements, options);
  const mayHaveMarkers = [
    ...text.sources.map((file) => file.text),
    ...Object.values(surroundings.variables),
  ];
  if (mayHaveMarkers.some(hasHostMarker)) {
    const labels = hostsOf(read).map((host) => host.name);
    const lines = expandHostMarkers(text.lines, labels, surroundings.version, report);
    statements = statementsOf(lines, cache);
    read = readDefinitions(statements, options);
  }

  const { general, definitions, templates } = read;
  const budget = new Budget();
  const catalogs = catalogsOf(read, budget);
  const isFile = definitions.some(({ section }) => section === 'fsd' || section === 'fwd');
  const kind = isFile ? 'file' : 'raw';
  const context = {
    kind,
    workloads: catalogs[WORKLOAD_KEY[kind]],
    storage: catalogs[STORAGE_KEY[kind]],
    template: templates.get(WORKLOAD_KEY[kind]) ?? new Map(),
    budget,
  } as const;
  return {
    ...read,
    root,
    surroundings,
    text,
    statements,
    kind,
    catalogs,
    jobs: catalogs.rd.members.map((rd) => jobOf(rd, context)),
    validation: validationOf(general),
    isReplay: definitions.some((entry) => entry.section === 'rg' || setting(entry, 'replay')),
    isIncomplete:
      text.includes.some((include) => !include.file) ||
      definitions.some(({ head }) => /^$|^[$!]/.test(head?.syntax.text ?? '')),
  };
}

function readOptions({ variableUses }: Text, { version }: Surroundings): ReadOptions {
  const waits = variableUses.some(({ value, isRequired }) => isRequired && value === undefined);
  return {
    version,
    isPending: ({ syntax }, { start, end }) => waits && /=[$!]/.test(syntax.text.slice(start, end)),
  };
}

function catalogsOf(read: Definitions, budget: Budget): Record<Kind, Catalog> {
  const named = read.definitions.filter((entry) => !entry.isTemplate && !isSpecial(entry));
  const ofKind = (kind: Kind): Definition[] => named.filter(({ section }) => section === kind);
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
