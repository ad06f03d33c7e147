// Every system call that a worker makes on a tree. None follows a link that has replaced a file.
import { accessSync, closeSync, constants, fstatSync, fsyncSync, lstatSync } from 'node:fs';
import { lutimesSync, mkdirSync, openSync, readSync, rmdirSync } from 'node:fs';
import { unlinkSync, writeSync, type Stats } from 'node:fs';
import { Counters } from '../runtime/counters';
import { alignedBytes, PAGE, WriteData } from '../runtime/data';
import { openMode } from '../runtime/openFlags';
import { EngineError } from '../runtime/protocol';
import { MISSING } from './controlFile';
import { anchorError, explainCallError, type FsdPath } from './errors';
import type { FileTable } from './fileTable';
import type { FileTask } from './task';
import type { FileOperation, FileWorkload } from './work';

const SECTOR = 512;

export interface OpenFile extends FsdPath {
  readonly table: FileTable;
  readonly file: number;
  readonly descriptor: number;
}

/** Times each call, and counts it once it has succeeded. */
export class TimedCalls {
  readonly #workload: FileWorkload;
  readonly #counters: ReadonlyMap<FileOperation, Counters>;
  readonly #mode: number;
  readonly #readBuffer: Uint8Array | undefined;
  readonly #writeData: WriteData | undefined;

  constructor({ workload, counters, tree, compratio }: FileTask) {
    const largest = Math.max(...workload.xfersizes.map(({ size }) => size));
    this.#workload = workload;
    this.#counters = new Map([...counters].map(([name, memory]) => [name, new Counters(memory)]));
    this.#mode = (constants.O_NOFOLLOW ?? 0) | openMode(workload.flags);
    this.#readBuffer = counters.has('read') ? alignedBytes(largest).fill(0) : undefined;
    // Each grain has the ratio, so no write may be a part of one.
    const sizes = [...workload.xfersizes.map(({ size }) => size), ...tree.spec.sizes];
    const grain = compratio === 1 || sizes.every((size) => size % PAGE === 0) ? PAGE : SECTOR;
    this.#writeData = counters.has('write')
      ? new WriteData(largest, { compratio, grain })
      : undefined;
  }

  /** For an operation that is made of several calls. */
  count(operation: FileOperation, began: number): void {
    this.#counters.get(operation)?.add(false, 0, performance.now() - began, false);
  }

  /** A file that the table has as missing is created, and never replaced. */
  open(table: FileTable, file: number, writes: boolean): OpenFile {
    const at = table.filePath(file);
    let mode = this.#mode | (writes ? constants.O_RDWR : constants.O_RDONLY);
    if (writes && table.sizeOf(file) === MISSING) mode |= constants.O_CREAT | constants.O_EXCL;
    const descriptor = this.#timed('open', at, () => openSync(at.path, mode, 0o666));
    const stats = fstatSync(descriptor);
    if (writes) checkUnshared(at, stats);
    table.state.sizes[file] = stats.size;
    return { fsd: at.fsd, path: at.path, table, file, descriptor };
  }

  close(open: OpenFile): void {
    this.#timed('close', open, () => {
      if (this.#workload.flags.includes('fsync')) fsyncSync(open.descriptor);
      closeSync(open.descriptor);
    });
  }

  read(open: OpenFile, offset: number, size: number): void {
    const bytes = this.#readBuffer ?? new Uint8Array();
    const call = (): number => readSync(open.descriptor, bytes, 0, size, offset);
    this.#timed('read', open, () => checkWhole(call(), size), size);
  }

  write(open: OpenFile, offset: number, size: number): void {
    const from = this.#writeData?.take(size) ?? 0;
    this.#write(open, this.#writeData?.bytes, { from, offset, size });
  }

  writeWhatWasRead(open: OpenFile, offset: number, size: number): void {
    this.#write(open, this.#readBuffer, { from: 0, offset, size });
  }

  delete(at: FsdPath): void {
    this.#timed('delete', at, () => unlinkSync(at.path));
  }

  /** The file must be claimed. */
  deleteFile(table: FileTable, file: number): void {
    this.delete(table.filePath(file));
    table.state.sizes[file] = MISSING;
  }

  mkdir(at: FsdPath): void {
    this.#timed('mkdir', at, () => mkdirSync(at.path));
  }

  rmdir(at: FsdPath): void {
    this.#timed('rmdir', at, () => rmdirSync(at.path));
  }

  getattr(at: FsdPath): void {
    this.#timed('getattr', at, () => lstatSync(at.path));
  }

  /** Vdbench sets a time in the future, which would hide later changes from the pre-flight. */
  setattr(at: FsdPath): void {
    this.#timed('setattr', at, () => {
      const stats = lstatSync(at.path);
      checkUnshared(at, stats);
      lutimesSync(at.path, stats.atimeMs / 1000, Date.now() / 1000);
    });
  }

  access(at: FsdPath): void {
    this.#timed('access', at, () => accessSync(at.path, constants.R_OK));
  }

  #write(
    open: OpenFile,
    bytes: Uint8Array = new Uint8Array(),
    { from, offset, size }: { from: number; offset: number; size: number },
  ): void {
    const call = (): number => writeSync(open.descriptor, bytes, from, size, offset);
    this.#timed('write', open, () => checkWhole(call(), size), size);
    const { table, file } = open;
    if (offset + size > table.sizeOf(file)) table.state.sizes[file] = offset + size;
  }

  #timed<T>(operation: FileOperation, at: FsdPath, call: () => T, bytes = 0): T {
    const began = performance.now();
    try {
      const result = call();
      const ms = performance.now() - began;
      this.#counters.get(operation)?.add(operation === 'read', bytes, ms, false);
      return result;
    } catch (error) {
      throw error instanceof EngineError
        ? error
        : explainCallError(error, this.#workload, { operation, at, bytes });
    }
  }
}

function checkWhole(moved: number, size: number): void {
  if (moved === size) return;
  throw new Error(
    `only ${moved} of ${size} bytes were transferred, so the file has shrunk or the disk is full`,
  );
}

/** A file with a second name may be somebody's backup, anywhere on the file system. */
function checkUnshared(at: FsdPath, stats: Stats): void {
  if (stats.isFile() && stats.nlink <= 1) return;
  const message = `${at.path} has another hard link or is not a regular file, so it was not changed. Rebuild the tree with format=yes.`;
  throw anchorError(at, 'foreign-file', message);
}
