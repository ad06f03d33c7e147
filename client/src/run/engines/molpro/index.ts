import { fingerprint, WHOLE_JOB } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, type Job } from '#run/job';
import type { Engine } from '../engine';
import { readReports } from './ending';
import { prepareLaunch } from './launch';

const STEP = /^[1 ]\s*PROGRAM \* (\S+)/;

export const molproEngine: Engine = {
  name: 'molpro',

  availability({ programs: { molpro } }) {
    if (molpro) return { version: molpro.version ?? 'unknown' };
    return { problem: 'The target has no Molpro. Name its program as "molpro" in benchlens.json.' };
  },

  findUnsupported,

  /** Molpro runs the whole input as it is, whichever card was asked for, and picks its own sizes. */
  effectiveJob({ plan, runs, request }) {
    const firstOfEachPass = runs.filter((run, index) => run.repeat !== runs[index - 1]?.repeat);
    const whole = firstOfEachPass.map((run) => {
      const { scratch, jobs, interval, warmup } = run.parameters.rd;
      const rd = { input: plan.molpro?.digest, scratch, jobs, interval, warmup };
      const parameters = { rd, wds: [], sds: [] };
      return { ...run, rd: WHOLE_JOB, parameters, fingerprint: fingerprint(parameters) };
    });
    return { plan, runs: whole, request };
  },

  prepare: prepareLaunch,

  reader: () => (line) => {
    const pass = /^benchlens-pass (\d+)$/.exec(line)?.[1];
    if (pass !== undefined) return [{ type: 'start', run: Number(pass) - 1 }];
    const step = STEP.exec(line)?.[1];
    return step === undefined ? [] : [{ type: 'step', name: step }];
  },

  readReports,
};

function findUnsupported({ plan, runs, request }: Job): Problem[] {
  const placeOf = ({ parameters: { rd } }: Job['runs'][number]): string =>
    JSON.stringify([rd.scratch, rd.jobs]);
  const [first] = runs;
  const other = first && runs.find((run) => placeOf(run) !== placeOf(first));
  if (other) {
    const message =
      'Molpro runs a whole input with one scratch and one jobs, and these cards differ. Run one card at a time.';
    return [{ code: 'unsupported', message, span: findSpan(plan, 'iotest', other.definition) }];
  }
  const message = 'Molpro runs an input only as it is, so it has no smoke test.';
  return request.smoke ? [{ code: 'unsupported', message }] : [];
}
