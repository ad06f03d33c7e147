// The text of `vdb_control.file`, by which Vdbench and BenchLens recognize each other's trees.
import { suffixedSize } from '#common/words';
import type { TreeSpec } from './work';

export const CONTROL_FILE = 'vdb_control.file';

/** The size of a file, or the count of a directory, that does not exist. */
export const MISSING = -1;

/** Vdbench reads no further than the second word of the first line. */
const SIGNATURE = 'by BenchLens';

type ControlShape = Omit<TreeSpec, 'fileMask' | 'directoryMask'>;

export interface ControlFile {
  readonly shape: ControlShape;
  /** Its lines on the files, if the run that wrote it came to its end. */
  readonly fileLines: readonly string[] | undefined;
}

export interface TreeContents {
  /** For each directory, `MISSING` or else the number of its entries. */
  readonly entryCounts: Int32Array;
  /** For each file, `MISSING` or else its size. */
  readonly sizes: Float64Array;
  /** For each file, its size once it is fully written. */
  readonly fullSizes: Float64Array;
}

/** A reader trusts the contents only of one that is written at the `end` of a run. */
export function controlFileText(
  when: 'start' | 'end',
  shape: ControlShape,
  contents: TreeContents,
): string {
  const lines = [
    `when  ${when} ${SIGNATURE}`,
    `depth ${shape.depth}`,
    `width ${shape.width}`,
    `files ${shape.files}`,
    `dist  ${shape.isEveryLevel ? 'all' : 'bottom'}`,
    ...shape.sizes.map((size) => `size  ${Math.trunc(size)}`),
    `directory status ${contents.entryCounts.length}`,
    ...Array.from(contents.entryCounts, (count) => (count === MISSING ? 'n' : 'y')),
    `file status ${contents.sizes.length}`,
    ...encodeFileLines(contents),
  ];
  return `${lines.join('\n')}\nchecksum: ${checksum(lines)} \n`;
}

/** Returns nothing for a text that is not a control file. */
export function parseControlFile(text: string): ControlFile | undefined {
  const lines = text
    .trim()
    .split('\n')
    .map((line) => line.replace(/\r$/, ''));
  const body = lines.findIndex((line) => line.startsWith('directory'));
  const head = lines.slice(0, body < 0 ? undefined : body).map((line) => line.split(/ +/));
  const valuesOf = (key: string): string[] =>
    head.filter(([first]) => first === key).map(([, value = '']) => value);
  const [depth = NaN, width = NaN, files = NaN] = ['depth', 'width', 'files'].map((key) =>
    Number(valuesOf(key)[0]),
  );
  const [when] = valuesOf('when');
  if (when === undefined || Number.isNaN(depth + width + files)) return undefined;

  const sizes = valuesOf('size').map(Number);
  const isWhole = lines.at(-1) === `checksum: ${checksum(lines.slice(0, -1))}`;
  const firstFile = lines.findIndex((line) => line.startsWith('file status')) + 1;
  return {
    shape: { depth, width, files, sizes, isEveryLevel: valuesOf('dist')[0] === 'all' },
    fileLines: when === 'end' && isWhole ? lines.slice(firstFile, -1) : undefined,
  };
}

/** The size that the lines give for each file. */
export function decodeFileLines(
  fileLines: readonly string[],
  fullSizes: Float64Array,
): Float64Array {
  const sizes = new Float64Array(fullSizes.length).fill(MISSING);
  let [file, status] = [0, 'n'];
  for (const line of fileLines) {
    const repeats = line.startsWith('=');
    if (!repeats) status = line;
    const end = Math.min(sizes.length, file + (repeats ? Number(line.slice(1)) : 1));
    for (; file < end; file++) {
      if (status !== 'n') sizes[file] = status === 'f' ? (fullSizes[file] ?? 0) : Number(status);
    }
  }
  return sizes;
}

/** As a profile would say it. Two shapes are the same if their texts are. */
export function shapeText({ depth, width, files, sizes, isEveryLevel }: ControlShape): string {
  const list = sizes.map((size) => suffixedSize(Math.trunc(size))).join(',');
  const spread = isEveryLevel ? ',distribution=all' : '';
  return `depth=${depth},width=${width},files=${files},sizes=${sizes.length > 1 ? `(${list})` : list}${spread}`;
}

/** `n` for none, `f` for full, or else the size. `= 3` repeats the line before it three times. */
function encodeFileLines({ sizes, fullSizes }: TreeContents): string[] {
  const statusOf = (file: number): string => {
    if (sizes[file] === MISSING) return 'n';
    return sizes[file] === fullSizes[file] ? 'f' : String(sizes[file]);
  };
  const lines: string[] = [];
  for (let file = 0; file < sizes.length;) {
    const [first, status] = [file, statusOf(file)];
    while (file < sizes.length && statusOf(file) === status) file++;
    lines.push(status);
    if (file - first > 1) lines.push(`= ${file - first - 1}`);
  }
  return lines;
}

function checksum(lines: readonly string[]): number {
  let sum = 0;
  for (const line of lines) {
    for (let index = 0; index < line.length; index++) sum += line.charCodeAt(index);
  }
  return sum;
}
