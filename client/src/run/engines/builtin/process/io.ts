import { readSync, writeSync } from 'node:fs';
import { errorCode, reasonOf } from '../../../../../../server/src/common/errors';
import type { Stream, WorkSd } from '../work';
import { alignedBytes, WriteData } from './data';
import { pacer } from './pace';
import { Tally } from './tally';
import { Failure, type IoTask } from './task';

interface Served extends Stream {
  readonly index: number;
  readonly tally: Tally;
}

/** Prepares one thread of an sd's pool, and gives the loop that it runs until the gate closes. */
export function ioLoop({
  sd,
  descriptor,
  gate,
  tallies,
  cursors: cursorMemory,
  pace,
}: IoTask): () => void {
  const streams = sd.streams.map((stream, index) => ({
    ...stream,
    index,
    tally: new Tally(tallies[index]),
  }));
  const largest = Math.max(...streams.flatMap(({ sizes }) => sizes.map(({ size }) => size)));
  const totalShare = streams.reduce((sum, { share }) => sum + share, 0);
  const incoming = alignedBytes(largest).fill(0);
  const outgoing = streams.some(({ readShare }) => readShare < 1)
    ? new WriteData(largest)
    : undefined;
  const cursors = new BigInt64Array(cursorMemory);
  const isDue = pacer(pace, new Int32Array(gate));
  let isSequential = false;

  /** Where the I/O goes. A jump moves the cursor too, so the next sequential I/O follows it. */
  const place = ({ seekShare, index }: Served, size: number): number => {
    const jump = Math.random() < seekShare ? randomOffset(sd, size) : undefined;
    if (jump !== undefined && seekShare === 1) {
      isSequential = false;
      return jump;
    }
    for (;;) {
      const cursor = Atomics.load(cursors, index);
      const next = Number(cursor);
      const offset = jump ?? (next < sd.start || next + size > sd.end ? sd.start : next);
      isSequential = offset === next;
      if (Atomics.compareExchange(cursors, index, cursor, BigInt(offset + size)) === cursor)
        return offset;
    }
  };

  return () => {
    while (isDue()) {
      const stream = drawn(streams, totalShare);
      const { size } = drawn(stream.sizes, 1);
      const data = Math.random() < stream.readShare ? undefined : outgoing;
      const offset = place(stream, size);
      const from = data?.take(size);
      const began = performance.now();
      let moved: number;
      try {
        moved = data
          ? writeSync(descriptor, data.bytes, from, size, offset)
          : readSync(descriptor, incoming, 0, size, offset);
      } catch (error) {
        throw ioFailure(error, { sd, wd: stream.wd, size, offset, isRead: !data });
      }
      const ms = performance.now() - began;
      if (moved !== size) {
        const cause = new Error(
          `only ${moved} bytes were moved, so the file has shrunk or the disk is full`,
        );
        throw ioFailure(cause, { sd, wd: stream.wd, size, offset, isRead: !data });
      }
      stream.tally.add(!data, size, ms, isSequential);
    }
  };
}

/** Uniform, with repeats, and aligned to the I/O's own size. */
function randomOffset({ start, end }: WorkSd, size: number): number {
  const first = Math.ceil(start / size);
  return (first + Math.floor(Math.random() * (Math.floor(end / size) - first))) * size;
}

function drawn<T extends { readonly share: number }>(choices: readonly T[], total: number): T {
  let left = choices.length === 1 ? 0 : Math.random() * total;
  for (const choice of choices) {
    left -= choice.share;
    if (left < 0) return choice;
  }
  return drawn(choices, total);
}

function ioFailure(
  error: unknown,
  io: { sd: WorkSd; wd: string; size: number; offset: number; isRead: boolean },
): Failure {
  const { sd, wd, size, offset, isRead } = io;
  if (errorCode(error) === 'EINVAL' && sd.flags.includes('o_direct')) {
    const message = `${sd.path} takes no direct I/O of ${size} bytes. The size must be a multiple of the device's block size, which is 512 or 4096.`;
    return new Failure({ code: 'unaligned-io', message, section: 'wd', name: wd, key: 'xfersize' });
  }
  const message = `${isRead ? 'Reading' : 'Writing'} ${size} bytes at offset ${offset} of ${sd.path} failed: ${reasonOf(error)}.`;
  return new Failure({ code: 'io-error', message, section: 'sd', name: sd.name, key: 'lun' });
}
