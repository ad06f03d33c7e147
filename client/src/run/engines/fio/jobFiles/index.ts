// The engine for fio's own job files. It translates nothing: each point is one set of the user's jobs.
import { uniqueBy } from '#common/lists';
import type { Problem } from '#common/record';
import { findSpan, type Job, type JobRun } from '#run/job';
import type { Engine } from '../../engine';
import { fioEngine } from '..';
import { isOlder } from '../unsupported';
import { prepareLaunch } from './launch';
import { createReader } from './reader';
import { findSet, type JobSet } from './sets';

export const fioJobFileEngine: Engine = {
  name: fioEngine.name,
  availability: (probe) => fioEngine.availability(probe),
  findUnsupported(job, { programs: { fio } }) {
    const problems = [
      ...listUnlisted(job),
      ...uniqueBy(job.runs, ({ planned }) => String(planned)).flatMap((run) =>
        findProblems(run, job, fio?.version),
      ),
    ];
    return uniqueBy(problems, (problem) => JSON.stringify(problem));
  },
  prepare: prepareLaunch,
  reader: createReader,
};

function listUnlisted({ plan, runs }: Job): Problem[] {
  const selected = new Set(runs.map(({ definition }) => definition));
  return (plan.unlisted ?? [])
    .filter(({ rd }) => selected.has(rd))
    .map(({ name, reason, span }) => refuse(name, reason, span));
}

function findProblems(run: JobRun, job: Job, version: string | undefined): Problem[] {
  const set = findSet(job, run);
  const { needs, entries, environment } = set;
  const span = findSpan(job.plan, 'group', run.definition);
  const problems = listUnwritableLogs(set);
  if (needs && version !== undefined && isOlder(version, needs.version)) {
    const message = `${needs.name} needs fio ${needs.version} or later, but the target has ${version}. Install a newer fio, or remove that setting.`;
    problems.push({ code: 'unsupported', message, span: needs.span });
  }
  if (entries.length === 0) {
    const reason = `No job of [${run.definition}] would report any figures. Remove stats=0 from at least one job.`;
    problems.push(refuse('stats=0', reason, span));
  }
  for (const name of Object.keys(environment).filter((key) => key.startsWith('BENCHLENS_'))) {
    const reason = 'Names that start with BENCHLENS_ are reserved. Rename the variable.';
    problems.push(refuse(`\${${name}}`, reason, span));
  }
  return problems;
}

function listUnwritableLogs({ members }: JobSet): Problem[] {
  return members.flatMap(({ files, options }) => {
    const log = files.find(({ role }) => role === 'log');
    if (!log || options['uid'] === undefined) return [];
    const reason = `Logs go into the run's own folder, which another uid cannot write to. Remove one of the two.`;
    return refuse(`${log.option} with uid`, reason, log.span);
  });
}

function refuse(name: string, reason: string, span: Problem['span']): Problem {
  return { code: 'unsupported', message: `BenchLens does not run ${name}. ${reason}`, span };
}
