import type { SdParameters } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type JobRun } from '#run/job';
import type { Setup } from '../engine';
import { settingSpan, listTransferSizes, PAGE } from '../support';
import type { LunLink } from './launch';
import type { FioStream } from './streams';

export const EINVAL = 22;
export const ENOSPC = 28;
const HARMLESS =
  /^note:|terminating on signal|bs_unaligned may not|Saving output of|multiple writers may|verification read phase/;

/** What is known of a call of fio that failed. */
export interface FioFailure {
  readonly run: JobRun | undefined;
  readonly messages: readonly string[];
  /** The job that had an error. A fill has no workload. */
  readonly failedJob: (Partial<FioStream> & { sd: SdParameters; errno: number }) | undefined;
}

/** A sentence with the line of fio's that says the most. */
export function describeFailure(messages: readonly string[]): string {
  const complaints = messages.filter((line) => !HARMLESS.test(line));
  const best = complaints.find((line) => / (on|at) file /.test(line)) ?? complaints[0] ?? '';
  const words = best.replace(/^fio: |\.$/g, '');
  return `fio failed${words === '' ? '' : `: ${words}`}.`;
}

export function problemWithFio(
  { run, messages, failedJob }: FioFailure,
  links: readonly LunLink[],
  { job: { plan } }: Setup,
): Problem {
  const message = describeFailure(messages).replace(
    /\blun\d+\b/g,
    (name) => links.find((link) => link.name === name)?.lun.path ?? name,
  );
  if (!failedJob) {
    return { code: 'engine-failed', message, span: run && findSpan(plan, 'rd', run.definition) };
  }

  const { wd, sd, errno } = failedJob;
  if (errno === ENOSPC)
    return { code: 'no-room', message, span: findSpan(plan, 'sd', sd.name, 'size') };
  if (errno !== EINVAL || !sd.openflags.includes('o_direct'))
    return { code: 'io-error', message, span: findSpan(plan, 'sd', sd.name, 'lun') };
  const wasOpened = messages.some((line) => line.includes('io_u error'));
  if (wd && run && wasOpened && listTransferSizes(wd).some((size) => size % PAGE !== 0)) {
    return {
      code: 'unaligned-size',
      message: `${message} Direct I/O needs transfer sizes that are multiples of the device's block size.`,
      span: settingSpan(plan, run, 'wd', wd.name, 'xfersize'),
    };
  }
  return {
    code: 'no-direct-io',
    message,
    span: settingSpan(plan, run, 'sd', sd.name, 'openflags'),
  };
}
