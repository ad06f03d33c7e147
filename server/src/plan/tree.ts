import type { Plain } from './plan';

export interface TreeShape {
  readonly depth: number;
  readonly width: number;
  readonly files: number;
  /** A size, (size, percent) pairs, or (average, 0). */
  readonly sizes: Plain | undefined;
  readonly isEveryLevel: boolean;
}

export function fileCount({ depth, width, files, isEveryLevel }: TreeShape): number {
  if (!isEveryLevel) return width ** depth * files;
  const directories = width === 1 ? depth : (width * (width ** depth - 1)) / (width - 1);
  return directories * files;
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
