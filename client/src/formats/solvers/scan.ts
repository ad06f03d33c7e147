// Picks a few lines out of a solver's files, which can have millions.
import type { TextSource } from '../importer';
import { parseFigure, normalizeLine } from '../text';

/** Of each pattern, so many hits are kept, and the last. */
const MOST_MATCHES = 200;

/** It is tried on a line with single blanks. `following` is how many more lines belong to a hit. */
export type LinePattern = RegExp | { readonly at: RegExp; readonly following: number };

export interface LineMatch {
  readonly source: TextSource;
  readonly line: number;
  readonly text: string;
  /** What matched, and then its groups. */
  readonly match: readonly (string | undefined)[];
  /** The lines that follow, less the empty ones. */
  readonly following: string[];
  /** The line as it is written, if the file ends in it without a line break. */
  openEnd?: string;
}

export class LineScan<Name extends string> {
  readonly #hits = new Map<string, LineMatch[]>();

  static async of<Name extends string>(
    sources: readonly TextSource[],
    patterns: Readonly<Record<Name, LinePattern>>,
  ): Promise<LineScan<Name>> {
    const scan = new LineScan<Name>();
    for (const source of sources) await scan.#read(source, patterns);
    return scan;
  }

  /** What matched, and nothing else of the files: the rest can name licences and their servers. */
  get excerpt(): string {
    const lines = [...this.#hits.values()].flat().map(({ match }) => `${match[0]}\n`);
    return [...new Set(lines)].join('');
  }

  all(name: Name): readonly LineMatch[] {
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
    return parseFigure(this.text(name));
  }

  /** Of a pattern whose groups are an amount and its unit. */
  bytes(name: Name): number | undefined {
    const [amount, unit] = this.groups(name);
    return parseBytes(amount, unit);
  }

  async #read(source: TextSource, patterns: Readonly<Record<string, LinePattern>>): Promise<void> {
    const rules = Object.entries(patterns).map(([name, pattern]) =>
      pattern instanceof RegExp ? { name, at: pattern, following: 0 } : { name, ...pattern },
    );
    const any = new RegExp(rules.map(({ at }) => at.source).join('|'));
    let open: { hit: LineMatch; wanted: number }[] = [];
    let latest: { hit: LineMatch; written: string } | undefined;
    let line = 0;
    for await (const written of source.lines(512)) {
      line += 1;
      const text = normalizeLine(written);
      if (text === '') continue;
      if (open.length > 0)
        open = open.filter(({ hit, wanted }) => hit.following.push(text) < wanted);
      if (!any.test(text)) continue;
      for (const { name, at, following } of rules) {
        const match = at.exec(text);
        if (!match) continue;
        const hit = { source, line, text, match, following: [] };
        const hits = this.#hits.get(name) ?? [];
        hits[Math.min(hits.length, MOST_MATCHES)] = hit;
        this.#hits.set(name, hits);
        if (following > 0) open.push({ hit, wanted: following });
        latest = { hit, written };
      }
    }
    if (latest?.hit.line === line && !source.endsInBreak) latest.hit.openEnd = latest.written;
  }
}

/** The solvers' MB and GB are powers of two. */
export function parseBytes(amount: string | undefined, unit = 'MB'): number | undefined {
  const figure = parseFigure(amount);
  const power = 'KMGT'.indexOf(unit.charAt(0).toUpperCase()) + 1;
  return figure === undefined ? undefined : Math.round(figure * 1024 ** power);
}
