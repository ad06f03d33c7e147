import type { Reporter } from '../findings';
import { pathOf } from '../model/copies';
import { itemSpan, label, placeOf, written, type Definition, type Item } from '../model/definition';
import { skipsOwnRuns } from '../model/jobs';
import type { Profile } from '../model/profile';
import { flagsItem, isDirect, operationsOf } from '../model/storage';
import { appendItem } from './edits';

/** Advice for storage that some run reads or writes through the page cache. */
export function checkCaching(profile: Profile, report: Reporter): void {
  const advised = new Set<Definition>();
  for (const job of profile.jobs) {
    if (!job.isSound || (profile.kind === 'file' && skipsOwnRuns(job.rd))) continue;
    for (const { definition, targets } of job.workloads) {
      const movesData =
        profile.kind === 'raw' ||
        operationsOf(job, definition).some((name) => name === 'read' || name === 'write');
      const needsAdvice = (storage: Definition): boolean =>
        !isDirect(flagsItem(job.rd, definition, storage)?.value) && !advised.has(written(storage));
      if (!movesData || !targets.sorts.some(needsAdvice)) continue;
      for (const storage of targets.members) {
        if (!needsAdvice(storage)) continue;
        advised.add(written(storage));
        advise(storage, flagsItem(job.rd, definition, storage), report);
      }
    }
  }
}

function advise(storage: Definition, flags: Item | undefined, report: Reporter): void {
  const isDevice = storage.section === 'sd' && pathOf(storage).startsWith('/dev/');
  const fix = flags ? undefined : appendItem(storage, 'openflags=o_direct');
  const span = flags ? itemSpan(flags) : placeOf(storage);
  // Solaris and Windows have raw devices, which need no flag.
  if (/^(\/dev\/r|\\\\\.\\)/.test(pathOf(storage)) && !/^\/dev\/(rbd|ram)/.test(pathOf(storage))) {
    return;
  }
  if (isDevice && !flags) {
    const message =
      'On Linux, Vdbench refuses to open a lun under /dev/ without openflags=o_direct.';
    report.add('buffered-io', span, message, { severity: 'warning', fix });
  } else {
    const message = `The I/O of ${label(written(storage))} goes through the page cache, so the figures may be those of memory.`;
    report.add('buffered-io', span, message, { fix });
  }
}
