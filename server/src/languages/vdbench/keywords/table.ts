import { SECTIONS, spellingsOf, type Keyword, type DefinitionKind, type Section } from './keyword';
import { FSD, FWD } from './sections/file';
import { GENERAL } from './sections/general';
import { HD, RG } from './sections/hosts';
import { SD, WD } from './sections/raw';
import { RD } from './sections/run';

/** Each section's keywords, in the order in which Vdbench tries them on an abbreviation. */
export const KEYWORDS: Readonly<Record<Section, readonly Keyword[]>> = {
  general: GENERAL,
  hd: HD,
  rg: RG,
  fsd: FSD,
  sd: SD,
  wd: WD,
  fwd: FWD,
  rd: RD,
};

export const SECTION_DOCS: Readonly<Record<Section, { title: string; doc: string }>> = {
  general: {
    title: 'general parameters',
    doc: 'Settings for the whole profile, before any definition.',
  },
  hd: { title: 'host definition', doc: 'A machine that runs workloads.' },
  rg: { title: 'replay group', doc: 'Traced devices that are replayed together.' },
  fsd: { title: 'file system definition', doc: 'A tree of directories and files.' },
  sd: { title: 'storage definition', doc: 'A device or a file.' },
  wd: {
    title: 'workload definition',
    doc: 'The kind of I/O to do on sds: its size, its mix of reads and writes, and its order.',
  },
  fwd: { title: 'file workload definition', doc: 'An operation on the files of fsds.' },
  rd: { title: 'run definition', doc: 'Which workloads run, how fast and for how long.' },
};

/** The keyword that Vdbench refuses on a section's `default` definition. */
export const REFUSED_ON_TEMPLATE: Partial<Record<Section, string>> = { sd: 'lun', rd: 'format' };

export const KINDS: readonly DefinitionKind[] = SECTIONS.filter((section) => section !== 'general');

const KIND_NAMES: ReadonlySet<string> = new Set(KINDS);

export function isKind(keyword: string): keyword is DefinitionKind {
  return KIND_NAMES.has(keyword);
}

/** The keyword that `typed` reaches: the first that it spells, or begins with 2 letters or more. */
export function findKeyword(section: Section, typed: string): Keyword | undefined {
  return spellingIndex(section).get(typed);
}

/** The full spelling that `typed` abbreviates. */
export function fullSpelling(keyword: Keyword, typed: string): string {
  return spellingsOf(keyword).find((spelling) => spelling.startsWith(typed)) ?? keyword.name;
}

export function shortestSpelling(section: Section, keyword: Keyword, spelling: string): string {
  for (let length = 2; length < spelling.length; length++) {
    const typed = spelling.slice(0, length);
    if (!isKind(typed) && findKeyword(section, typed) === keyword) return typed;
  }
  return spelling;
}

/** The keywords that can be written in a section. */
export function usableKeywords(section: Section): Keyword[] {
  return KEYWORDS[section].filter((keyword) => keyword.refused === undefined);
}

/** The keyword that gives a parameter its name and initial value. */
export function keywordFor(section: Section, key: string): Keyword | undefined {
  return findKeyword(section, key) ?? KEYWORDS[section].find(({ sets }) => sets === key);
}

const spellings = new Map<Section, Map<string, Keyword>>();

function spellingIndex(section: Section): Map<string, Keyword> {
  const known = spellings.get(section);
  if (known) return known;
  const reached = new Map<string, Keyword>();
  for (const keyword of KEYWORDS[section]) {
    for (const spelling of spellingsOf(keyword)) {
      for (let length = keyword.exact ? spelling.length : 2; length <= spelling.length; length++) {
        const typed = spelling.slice(0, length);
        if (!reached.has(typed)) reached.set(typed, keyword);
      }
    }
  }
  spellings.set(section, reached);
  return reached;
}
