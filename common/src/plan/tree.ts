import { anyNumber } from './vdbenchNumbers';
import type { FsdParameters, Plain, Plan } from './plan';

export interface TreeShape {
  readonly depth: number;
  readonly width: number;
  readonly files: number;
  /** A size, (size, percent) pairs, or (average, 0). */
  readonly sizes: Plain | undefined;
  readonly isEveryLevel: boolean;
}

/** How a format writes its files. A number that cannot be read is NaN. */
interface FormatSettings {
  /** For each fsd. */
  readonly threads: number;
  readonly xfersize: number;
  /** They replace the fsd's. */
  readonly openflags?: readonly string[];
}

export function treeShape({ depth, width, files, sizes, distribution }: FsdParameters): TreeShape {
  return { depth, width, files, sizes, isEveryLevel: distribution === 'all' };
}

export function directoryCount({ depth, width }: Pick<TreeShape, 'depth' | 'width'>): number {
  return width === 1 ? depth : (width * (width ** depth - 1)) / (width - 1);
}

export function fileCount(shape: TreeShape): number {
  const { depth, width, files, isEveryLevel } = shape;
  return (isEveryLevel ? directoryCount(shape) : width ** depth) * files;
}

/** Exact for one file size. For a mix it is the expected total, which Vdbench draws at random. */
export function treeBytes(shape: TreeShape): number {
  const numbers = [shape.sizes].flat().map(Number);
  const [first = 0, share = 0] = numbers;
  if (numbers.length <= 2 && share === 0) return fileCount(shape) * first;
  const sizes = numbers.filter((_, index) => index % 2 === 0);
  const weighted = sizes.map((size, index) => (size * (numbers[2 * index + 1] ?? 0)) / 100);
  return Math.round(fileCount(shape) * weighted.reduce((sum, part) => sum + part, 0));
}

/** `fwd=format` is no workload, so no run has it. It inherits all but the size from templates. */
export function readFormatSettings({ definitions }: Pick<Plan, 'definitions'>): FormatSettings {
  const fwds = definitions.filter(({ section }) => section === 'fwd');
  const own = fwds.findLast(({ name }) => name === 'format');
  const usual = { threads: 8, xfersize: 128 * 1024 };
  if (!own) return usual;

  const inherited = fwds
    .slice(0, fwds.indexOf(own))
    .flatMap(({ isTemplate, items }) => (isTemplate ? items : []))
    .filter(({ key }) => key !== 'xfersize');
  const wordsOf = (wanted: string): string[] | undefined => {
    const item = [...inherited, ...own.items].findLast(({ key }) => key === wanted);
    return item?.text
      .replace(/^[^=]*=|[()]/g, '')
      .toLowerCase()
      .split(',');
  };
  const numberOf = (key: string): number | undefined =>
    wordsOf(key)?.map((word) => Math.trunc(anyNumber(word) ?? NaN))[0];
  return {
    threads: numberOf('threads') ?? 1,
    xfersize: numberOf('xfersize') ?? usual.xfersize,
    openflags: wordsOf('openflags')?.map((flag) => (flag === 'directio' ? 'o_direct' : flag)),
  };
}

/** In bytes, and 0 for all files. A loop's 0 or percentage refers to what the fsd itself says. */
export function totalSizeBytes({ totalsize, basesize = 0 }: FsdParameters): number {
  if (totalsize === undefined || totalsize > 0) return totalsize ?? 0;
  return totalsize === 0 ? basesize : Math.trunc((basesize * -totalsize) / 100);
}
