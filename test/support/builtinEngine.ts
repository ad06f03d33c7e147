// The built-in engine's own code, from a profile's text up to just before the system call.
import { createPhase } from '#engine/block/phase';
import { IoRequest } from '#engine/block/request';
import { IoSource } from '#engine/block/scheduler';
import { translateBlockJob } from '#run/engines/builtin/block/translate';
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
  const phase = createPhase(translateBlockJob(setupFor(text, options)).runs[0], () => 0);
  phase.onStart();
  return phase.tasks.map(({ assignment, phaseState }) => {
    const source = new IoSource(assignment, phaseState);
    const allocate = (length) => new Uint8Array(length);
    const request = new IoRequest(assignment.group, { descriptor: 0, allocate, poolBytes: MIB });
    return () => {
      const generator = source.scheduler.next(true);
      if (!generator || !source.prepare(request, generator)) return undefined;
      const { isRead, size, offset, bytes, from } = request;
      const data = bytes.subarray(from, from + size);
      return { sd: assignment.group.sd, wd: generator.stream.wd, isRead, size, offset, data };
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
