// Runs Molpro itself on a whole input.
import { posix } from 'node:path';
import { fingerprint, WHOLE_JOB, type Run, type Settings } from '#common/plan';
import type { Problem } from '#common/record';
import { findSpan, refusal, type Job } from '#run/job';
import { assignments, commandLine, quoted } from '#run/targets/quote';
import type { Engine, PreparedLaunch, Setup } from '../engine';
import { findScratchDirectory } from '../support';
import jobsScript from './jobs.sh';
import { readReports } from './readReports';

const STEP = /^[1 ]\s*PROGRAM \* (\S+)/;

/** Molpro takes few characters in a file's name, so the input always gets this one. */
const INPUT = 'input.inp';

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
  const placeOf = ({ parameters: { rd } }: Run): string => JSON.stringify([rd.scratch, rd.jobs]);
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

function prepareLaunch(setup: Setup): PreparedLaunch {
  const { job, probe, folder } = setup;
  const { scratch, jobs }: Settings = job.runs[0]?.parameters.rd ?? {};
  const files = [
    { name: INPUT, text: job.plan.sources[0]?.text ?? '' },
    ...(job.plan.molpro?.files ?? []),
  ].map(({ name, text }, index) => ({
    name: posix.normalize(name),
    text,
    upload: `file-${index}`,
  }));
  const clash = files.slice(1).find(({ name }) => /^(\/|input\.(inp|out)$)/.test(name));
  if (clash) throw refusal('unsupported', `The input reads ${clash.name}. Give that another name.`);

  // The input lies so deep in its folder that `../name` stays inside it.
  const climbs = files.map(({ name }) => name.split('/').filter((part) => part === '..').length);
  const depth = Array.from({ length: Math.max(...climbs) + 1 }, () => 'work').join('/');
  const copies = files.map(
    ({ name, upload }) =>
      `mkdir -p -- ${quoted(posix.dirname(name))} && cp -- "$folder/${upload}" ${quoted(name)}`,
  );
  const values = {
    folder,
    depth,
    scratch: findScratchDirectory(setup, String(scratch)),
    jobs: String(jobs),
    passes: String(job.runs.length),
  };
  const script = [
    assignments(values),
    `lay_out() {\n${copies.join(' &&\n')}\n}`,
    `set -- ${commandLine([probe.programs.molpro?.path ?? 'molpro', ...(setup.molproArgs ?? [])])}`,
    jobsScript,
  ].join('\n');
  return {
    files: Object.fromEntries(files.map(({ upload, text }) => [upload, text])),
    command: { script },
    approximations: [],
  };
}
