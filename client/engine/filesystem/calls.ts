// Every system call that a thread makes on a tree. None follows a link that stands in for a file.
import { accessSync, closeSync, constants, fstatSync, fsyncSync, lstatSync } from 'node:fs';
import { lutimesSync, mkdirSync, openSync, readSync, rmdirSync } from 'node:fs';
import { unlinkSync, writeSync, type Stats } from 'node:fs';

import { alignedBytes, PAGE, WriteData } from '../runtime/data';
import { DIRECT } from '../block/files';
import { Tally } from '../runtime/counters';
import { MISSING } from './control';
import type { Lane, Operation } from './work';
import { anchorFailure, Failure, failureOf, type Spot } from './failures';
import type { Ledger } from './fileTable';
import type { Task } from './task';

const SECTOR = 512;

export interface OpenFile extends Spot {
  readonly ledger: Ledger;
  readonly file: number;
  readonly descriptor: number;
}

/** Times each call, and counts it once it has succeeded. */
export class Calls {
  readonly #lane: Lane;
  readonly #tallies: ReadonlyMap<Operation, Tally>;
  readonly #mode: number;
  readonly #incoming: Uint8Array | undefined;
  readonly #outgoing: WriteData | undefined;

  constructor({ lane, tallies, tree, compratio }: Task) {
    const largest = Math.max(...lane.xfersizes.map(({ size }) => size));
    this.#lane = lane;
    this.#tallies = new Map([...tallies].map(([name, memory]) => [name, new Tally(memory)]));
    this.#mode = modeOf(lane.flags);
    this.#incoming = tallies.has('read') ? alignedBytes(largest).fill(0) : undefined;
    // Each grain has the ratio, so no write may be a part of one.
    const sizes = [...lane.xfersizes.map(({ size }) => size), ...tree.design.sizes];
    const grain = compratio === 1 || sizes.every((size) => size % PAGE === 0) ? PAGE : SECTOR;
    this.#outgoing = tallies.has('write')
      ? new WriteData(largest, { compratio, grain })
      : undefined;
  }

  /** For an operation that is made of several calls. */
  count(operation: Operation, began: number): void {
    this.#tallies.get(operation)?.add(false, 0, performance.now() - began, false);
  }

  /** A file that the ledger has as missing is created, and never replaced. */
  open(ledger: Ledger, file: number, writes: boolean): OpenFile {
    const spot = spotOf(ledger, file);
    let mode = this.#mode | (writes ? constants.O_RDWR : constants.O_RDONLY);
    if (writes && ledger.sizeOf(file) === MISSING) mode |= constants.O_CREAT | constants.O_EXCL;
    const descriptor = this.#timed('open', spot, () => openSync(spot.path, mode, 0o666));
    const stats = fstatSync(descriptor);
    if (writes) checkUnshared(spot, stats);
    ledger.state.sizes[file] = stats.size;
    return { fsd: spot.fsd, path: spot.path, ledger, file, descriptor };
  }

  close(open: OpenFile): void {
    this.#timed('close', open, () => {
      if (this.#lane.flags.includes('fsync')) fsyncSync(open.descriptor);
      closeSync(open.descriptor);
    });
  }

  read(open: OpenFile, offset: number, size: number): void {
    const bytes = this.#incoming ?? new Uint8Array();
    const call = (): number => readSync(open.descriptor, bytes, 0, size, offset);
    this.#timed('read', open, () => checkWhole(call(), size), size);
  }

  write(open: OpenFile, offset: number, size: number): void {
    const from = this.#outgoing?.take(size) ?? 0;
    this.#write(open, this.#outgoing?.bytes, { from, offset, size });
  }

  writeWhatWasRead(open: OpenFile, offset: number, size: number): void {
    this.#write(open, this.#incoming, { from: 0, offset, size });
  }

  delete(spot: Spot): void {
    this.#timed('delete', spot, () => unlinkSync(spot.path));
  }

  mkdir(spot: Spot): void {
    this.#timed('mkdir', spot, () => mkdirSync(spot.path));
  }

  rmdir(spot: Spot): void {
    this.#timed('rmdir', spot, () => rmdirSync(spot.path));
  }

  getattr(spot: Spot): void {
    this.#timed('getattr', spot, () => lstatSync(spot.path));
  }

  /** Vdbench sets a time in the future, which would hide later changes from the pre-flight. */
  setattr(spot: Spot): void {
    this.#timed('setattr', spot, () => {
      const stats = lstatSync(spot.path);
      checkUnshared(spot, stats);
      lutimesSync(spot.path, stats.atimeMs / 1000, Date.now() / 1000);
    });
  }

  access(spot: Spot): void {
    this.#timed('access', spot, () => accessSync(spot.path, constants.R_OK));
  }

  #write(
    open: OpenFile,
    bytes: Uint8Array = new Uint8Array(),
    { from, offset, size }: { from: number; offset: number; size: number },
  ): void {
    const call = (): number => writeSync(open.descriptor, bytes, from, size, offset);
    this.#timed('write', open, () => checkWhole(call(), size), size);
    const { ledger, file } = open;
    if (offset + size > ledger.sizeOf(file)) ledger.state.sizes[file] = offset + size;
  }

  #timed<T>(operation: Operation, spot: Spot, call: () => T, bytes = 0): T {
    const began = performance.now();
    try {
      const result = call();
      const ms = performance.now() - began;
      this.#tallies.get(operation)?.add(operation === 'read', bytes, ms, false);
      return result;
    } catch (error) {
      throw error instanceof Failure
        ? error
        : failureOf(error, this.#lane, { operation, spot, bytes });
    }
  }
}

export function spotOf(ledger: Ledger, file: number): Spot {
  return { fsd: ledger.state.fsd, path: ledger.filePath(file) };
}

function modeOf(flags: readonly string[]): number {
  let mode = constants.O_NOFOLLOW ?? 0;
  if (flags.includes('o_direct')) mode |= DIRECT;
  // Vdbench gives all three of its sync flags this one meaning on Linux.
  if (flags.some((flag) => /^o_.?sync$/.test(flag))) mode |= constants.O_DSYNC ?? 0x0400_0000;
  return mode;
}

function checkWhole(moved: number, size: number): void {
  if (moved === size) return;
  throw new Error(
    `only ${moved} of ${size} bytes were moved, so it has shrunk or the disk is full`,
  );
}

/** A file with a second name may be somebody's backup, anywhere on the file system. */
function checkUnshared(spot: Spot, stats: Stats): void {
  if (stats.isFile() && stats.nlink <= 1) return;
  const message = `${spot.path} is linked to from elsewhere, or is no plain file, so it is not changed. format=yes builds a tree of its own.`;
  throw anchorFailure(spot, 'foreign-file', message);
}
