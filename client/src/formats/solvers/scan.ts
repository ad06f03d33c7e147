// Picks a few lines out of a solver's files, which can have millions.
import type { Source } from '../importer';
import { figureIn, plain } from '../point';

/** Of each pattern, so many hits are kept, and the last. */
const MOST_HITS = 200;

/** It is tried on a line with single blanks. `following` is how many more lines belong to a hit. */
export type Pattern = RegExp | { readonly at: RegExp; readonly following: number };

export interface Hit {
  readonly source: Source;
  readonly line: number;
  readonly text: string;
  /** What matched, and then its groups. */
  readonly match: readonly (string | undefined)[];
  /** The lines that follow, less the empty ones. */
  readonly following: string[];
  /** The line as it is written, if the file ends in it without a line break. */
  openEnd?: string;
}

export class Scan<Name extends string> {
  readonly #hits = new Map<Name, Hit[]>();

  static async of<Name extends string>(
    sources: readonly Source[],
    patterns: Readonly<Record<Name, Pattern>>,
  ): Promise<Scan<Name>> {
    const scan = new Scan<Name>();
    for (const source of sources) await scan.#read(source, patterns);
    return scan;
  }

  /** What matched, and nothing else of the files: the rest can name licences and their servers. */
  get excerpt(): string {
    const lines = [...this.#hits.values()].flat().map(({ match }) => `${match[0]}\n`);
    return [...new Set(lines)].join('');
  }

  all(name: Name): readonly Hit[] {
    return this.#hits.get(name) ?? [];
  }

  has(name: Name): boolean {
    return this.#hits.has(name);
  }

  /** The groups of the last hit. */
  groups(name: Name): readonly (string | undefined)[] {
    return this.all(name).at(-1)?.match.slice(1) ?? [];
  }

  text(name: Name): string | undefined {
    return this.groups(name).find((group) => group !== undefined);
  }

  figure(name: Name): number | undefined {
    return figureIn(this.text(name));
  }

  async #read(source: Source, patterns: Readonly<Record<Name, Pattern>>): Promise<void> {
    const rules = rulesOf(patterns);
    const any = new RegExp(rules.map(({ at }) => at.source).join('|'));
    let open: { hit: Hit; wanted: number }[] = [];
    let latest: { hit: Hit; written: string } | undefined;
    let line = 0;
    for await (const written of source.lines(512)) {
      line += 1;
      const text = plain(written);
      if (text === '') continue;
      if (open.length > 0)
        open = open.filter(({ hit, wanted }) => hit.following.push(text) < wanted);
      if (!any.test(text)) continue;
      for (const { name, at, following } of rules) {
        const match = at.exec(text);
        if (!match) continue;
        const hit = { source, line, text, match, following: [] };
        this.#keep(name, hit);
        if (following > 0) open.push({ hit, wanted: following });
        latest = { hit, written };
      }
    }
    if (latest?.hit.line === line && !source.endsInBreak) latest.hit.openEnd = latest.written;
  }

  #keep(name: Name, hit: Hit): void {
    const hits = this.#hits.get(name) ?? [];
    hits[Math.min(hits.length, MOST_HITS)] = hit;
    this.#hits.set(name, hits);
  }
}

function rulesOf<Name extends string>(
  patterns: Readonly<Record<Name, Pattern>>,
): { name: Name; at: RegExp; following: number }[] {
  const rules = [];
  for (const name in patterns) {
    const pattern: Pattern = patterns[name];
    rules.push({ name, ...(pattern instanceof RegExp ? { at: pattern, following: 0 } : pattern) });
  }
  return rules;
}
