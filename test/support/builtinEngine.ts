// The built-in engine's own code, from a profile's text up to just before the system call.
import { runShift } from '#engine/block/runShift';
import { Slot } from '#engine/block/slot';
import { Source } from '#engine/block/source';
import { workOf } from '#run/engines/builtin/translate';
import { MIB, setupFor } from './engines';

/** One sd of 16 MiB with one thread, one wd and one rd, with these items added. */
export function profileOf({ top = '', sd = '', wd = '', rd = 'iorate=max' } = {}) {
  const line = (...items) => items.filter(Boolean).join(',');
  const definitions = [
    line('sd=sd1,lun=a.dat,size=16m,threads=1', sd),
    line('wd=wd1,sd=sd1', wd),
    line('rd=rd1,wd=wd1', rd),
  ];
  return [top, ...definitions].filter(Boolean).join('\n');
}

export const DEVICE = { luns: { 'a.dat': { kind: 'block' } } };

/** The threads of a profile's first run. Each is a function that gives its next I/O, if there is one. */
export function threadsOf(text, options = {}) {
  const shift = runShift(workOf(setupFor(text, options)).runs[0], () => 0);
  shift.onStart();
  return shift.tasks.map(({ post, gate }) => {
    const source = new Source(post, new Int32Array(gate));
    const buffer = (length) => new Uint8Array(length);
    const slot = new Slot(post.pool, { descriptor: 0, buffer, poolBytes: MIB });
    return () => {
      const flow = source.turns.next(true);
      if (!flow || !source.prepare(slot, flow)) return undefined;
      const { isRead, size, offset, bytes, from } = slot;
      const data = bytes.subarray(from, from + size);
      return { sd: post.pool.sd, wd: flow.stream.wd, isRead, size, offset, data };
    };
  });
}

/** The I/Os of so many turns, which the threads take one after another. */
export function iosOf(text, turns, options = {}) {
  const threads = threadsOf(text, options);
  return Array.from({ length: turns }, (_, turn) => threads[turn % threads.length]()).filter(
    Boolean,
  );
}
