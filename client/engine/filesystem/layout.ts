// The names in a Vdbench tree. Each is computed from a number, so no list of them is ever kept.
import { directoryCount, fileCount } from '#common/plan/tree';
import type { TreeSpec } from './work';

export const DEFAULT_MASKS = {
  fileMask: 'vdb_f%04d.file',
  directoryMask: 'vdb.%d_%d.dir',
} as const;

/** The number that stands for the anchor, where that of a directory is expected. */
export const ANCHOR = -1;

const FIELD = /%(0\d+)?d/;

/**
 * Directories are numbered level by level. Within a level come all first children, then all second
 * ones, and so on. Files are numbered through the whole tree, in the order of their directories.
 */
export class TreeLayout {
  readonly directories: number;
  readonly files: number;
  readonly #spec: TreeSpec;
  readonly #fileMask: Mask;
  readonly #directoryMask: Mask;
  /** The number of the first directory that holds files. */
  readonly #firstWithFiles: number;

  constructor(spec: TreeSpec) {
    this.directories = directoryCount(spec);
    this.files = fileCount(spec);
    this.#spec = spec;
    this.#fileMask = new Mask(spec.fileMask);
    this.#directoryMask = new Mask(spec.directoryMask);
    this.#firstWithFiles = this.directories - this.files / spec.files;
  }

  /** From the anchor, with a slash at the end. */
  directoryPath(directory: number): string {
    const { width } = this.#spec;
    let path = '';
    for (let { level, rank } = this.#locate(directory); level > 0; level--) {
      path = `${this.#directoryMask.name(level, (rank % width) + 1)}/${path}`;
      rank = Math.floor(rank / width);
    }
    return path;
  }

  fileName(file: number): string {
    return this.#fileMask.name(file);
  }

  directoryOf(file: number): number {
    return this.#firstWithFiles + Math.floor(file / this.#spec.files);
  }

  parentOf(directory: number): number {
    const { level, rank } = this.#locate(directory);
    return level === 1 ? ANCHOR : this.#numberAt(level - 1, Math.floor(rank / this.#spec.width));
  }

  /** The file of this name, if the tree has one in that directory. */
  fileNamed(name: string, directory: number): number | undefined {
    const [file] = this.#fileMask.parse(name) ?? [];
    const isHere = file !== undefined && file < this.files && this.directoryOf(file) === directory;
    return isHere && this.fileName(file) === name ? file : undefined;
  }

  directoryNamed(name: string, parent: number): number | undefined {
    const { depth, width } = this.#spec;
    const above = parent === ANCHOR ? { level: 0, rank: 0 } : this.#locate(parent);
    const [level = 0, own = 0] = this.#directoryMask.parse(name) ?? [];
    const isHere = level === above.level + 1 && level <= depth && own >= 1 && own <= width;
    if (!isHere || this.#directoryMask.name(level, own) !== name) return undefined;
    return this.#numberAt(level, above.rank * width + own - 1);
  }

  /** What a name is in a tree of any shape, with these masks or the default ones. */
  kindOf(name: string): 'file' | 'directory' | undefined {
    if (this.#fileMask.parse(name) ?? DEFAULT_FILE.parse(name)) return 'file';
    const numbers = this.#directoryMask.parse(name) ?? DEFAULT_DIRECTORY.parse(name);
    return numbers ? 'directory' : undefined;
  }

  /** `rank` counts the directories of a level in the order of their paths. */
  #locate(directory: number): { level: number; rank: number } {
    const { width } = this.#spec;
    let [level, parents, position] = [1, 1, directory];
    for (; position >= parents * width; level++) {
      parents *= width;
      position -= parents;
    }
    return { level, rank: (position % parents) * width + Math.floor(position / parents) };
  }

  #numberAt(level: number, rank: number): number {
    const { width } = this.#spec;
    const first = directoryCount({ depth: level - 1, width });
    return first + (rank % width) * width ** (level - 1) + Math.floor(rank / width);
  }
}

/** Whether it has exactly this many decimal fields, with text between them, and no path separator. */
export function isPlainMask(mask: string, fields: number): boolean {
  const texts = literalParts(mask);
  return (
    texts.length === fields + 1 &&
    texts.every((text) => /^[\w.+-]+$/.test(text) && !/^\d+$/.test(text)) &&
    !/%0\d{3}/.test(mask)
  );
}

class Mask {
  readonly #texts: readonly string[];
  readonly #widths: readonly number[];
  readonly #pattern: RegExp;

  constructor(mask: string) {
    this.#texts = literalParts(mask);
    this.#widths = [...mask.matchAll(new RegExp(FIELD, 'g'))].map(([, width]) =>
      Number(width ?? 0),
    );
    const literals = this.#texts.map((text) => text.replace(/[.+]/g, '\\$&'));
    this.#pattern = new RegExp(`^${literals.join('(\\d+)')}$`);
  }

  name(...numbers: number[]): string {
    return numbers.reduce(
      (name, number, index) =>
        name + String(number).padStart(this.#widths[index] ?? 0, '0') + this.#texts[index + 1],
      this.#texts[0] ?? '',
    );
  }

  parse(name: string): number[] | undefined {
    return this.#pattern.exec(name)?.slice(1).map(Number);
  }
}

const DEFAULT_FILE = new Mask(DEFAULT_MASKS.fileMask);
const DEFAULT_DIRECTORY = new Mask(DEFAULT_MASKS.directoryMask);

function literalParts(mask: string): string[] {
  return mask.split(FIELD).filter((_, index) => index % 2 === 0);
}
