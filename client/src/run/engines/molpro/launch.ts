import { posix } from 'node:path';
import type { Settings } from '#common/plan';
import { refusal } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { PreparedLaunch, Setup } from '../engine';
import { findScratchDirectory } from '../support';
import jobsScript from './jobs.sh';

/** Molpro takes few characters in a file's name, so the input always gets this one. */
const INPUT = 'input.inp';

export function prepareLaunch(setup: Setup): PreparedLaunch {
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
    ...Object.entries(values).map(([name, value]) => `${name}=${quoted(value)}`),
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
