// Plans one point: what fio is given, and what it will do and report.
import { groupBy, sumBy, uniqueBy } from '#common/lists';
import type { Directives } from '#common/plan/directives';
import { fingerprint } from '#common/plan/fingerprint';
import {
  parseDirections,
  type FioEntry,
  type FioJob,
  type FioRun,
  type FioSection,
} from '#common/plan/fio';
import type { Command, Run, UnlistedEffect } from '#common/plan/plan';
import { hideInCommand, hideInCommandSettings, hideInParameters } from '#common/plan/secrets';
import { grouped } from '#common/words';
import { findRequirement } from '../checks/options';
import { LIMITS } from '../limits';
import { isOn, numberOf, type Job } from '../model/job';
import type { JobFile, JobSet, SweepPoint } from '../model/jobFile';
import { isSetting, type OptionLine, type AppliedOption } from '../model/state';
import type { JobSection } from '../model/text';
import { lookUp } from '../model/variables';
import { releaseText } from '../options/option';
import { getSecrets } from '../secrets';
import { lineSpan } from '../syntax/parse';
import {
  listCommands,
  listUnlistedFiles,
  listUnlistedOptions,
  listUnlistedValues,
  listUnlistedVariables,
} from './effects';
import {
  countDataFiles,
  findAssumption,
  listFiles,
  listWorkers,
  originIn,
  type Worker,
} from './files';
import { findAwaited, tidyPath, toParameters, toRunParameters } from './parameters';

export interface PlannedPoint {
  readonly run: Run;
  readonly fio: FioRun;
  readonly commands: readonly Command[];
  readonly unlisted: readonly UnlistedEffect[];
}

/** What is the same for all points of a file. */
export interface FileContext {
  readonly file: JobFile;
  readonly globals: readonly JobSection[];
  readonly hasExitall: boolean;
  /** By the names of their sets. */
  readonly directives: ReadonlyMap<string, Directives>;
}

export function planPoint(set: JobSet, point: SweepPoint, context: FileContext): PlannedPoint {
  const { file, hasExitall } = context;
  const { jobs, loops, variables } = point;
  const { name: rd, earlierWorkers } = set;
  const search = context.directives
    .get(rd)
    ?.search?.map(({ text }) => text)
    .join(', ');
  const secrets = getSecrets(file);
  const workers = listWorkers(jobs, earlierWorkers);
  const { planned, unlisted } = planJobs(jobs, workers, set !== file.sets.at(-1));
  const { sections, lines } = selectLines(point, context);
  const settings = lines.filter(isSetting);
  const runContext = { jobs, hasExitall, secrets, foreign: lines.filter(({ option }) => !option) };
  const toJobParameters = (job: Job, index: number): ReturnType<typeof toParameters> => {
    const data = planned[index]?.files.filter(({ role }) => role === 'data' || role === 'tree');
    return toParameters(job, data?.map(({ path }) => path) ?? [], runContext);
  };
  const parameters = hideInCommandSettings(
    {
      rd: { ...toRunParameters(runContext), ...(search && { search }) },
      wds: [],
      sds: [],
      jobs: jobs.map(toJobParameters),
    },
    secrets,
  );
  const { elapsed = null, interval, warmup } = parameters.rd;
  const workloads = (parameters.jobs ?? []).map(({ name, rw, bs, rwmixread = 50, paths }) => {
    const { reads, writes, isRandom } = parseDirections(rw);
    const rdpct = reads && writes ? rwmixread : 100 * Number(reads);
    return {
      wd: name,
      sds: paths.length > 0 ? [name] : [],
      rdpct,
      seekpct: isRandom ? 100 : 0,
      xfersize: [bs].flat()[reads ? 0 : 1] ?? Number(bs),
    };
  });
  const used = lines.flatMap(({ uses }) =>
    uses.map(({ name }) => [name, lookUp(variables, name) ?? ''] as const),
  );
  const needs = findNeeds(settings);
  return {
    run: {
      rd,
      definition: rd,
      kind: 'measure',
      elapsed,
      interval,
      warmup,
      pause: 0,
      loops,
      workloads,
      parameters,
      fingerprint: fingerprint(hideInParameters(parameters, secrets)),
    },
    fio: {
      sections,
      environment: Object.fromEntries(used),
      jobs: planned,
      entries: listEntries(workers),
      earlierWorkers,
      isStaggered: jobs.some(
        (job) => findAwaited(job, jobs) ?? (jobs.length > 1 && numberOf(job, 'startdelay') > 0),
      ),
      ...(needs && { needs }),
    },
    commands: listCommands(jobs, settings).map((command) => ({
      ...hideInCommand(command, secrets),
      rd,
    })),
    unlisted: [...unlisted, ...listUnlistedValues(settings), ...listUnlistedVariables(lines)].map(
      (entry) => ({
        ...entry,
        name: secrets.hide(entry.name),
        rd,
      }),
    ),
  };
}

function planJobs(
  jobs: readonly Job[],
  workers: readonly Worker[],
  hasLaterRuns: boolean,
): { planned: FioJob[]; unlisted: Omit<UnlistedEffect, 'rd'>[] } {
  const workersOf = groupBy(workers, ({ job }) => job);
  const isTooMany = sumBy(jobs, countDataFiles) > LIMITS.filesPerRun;
  const planned = jobs.map((job): FioJob => {
    const files = listFiles(job, workersOf.get(job) ?? [], isTooMany ? 1 : LIMITS.filesPerRun);
    const assumes = findAssumption(job);
    return {
      name: job.name,
      files: files.map((file) => ({
        ...file,
        path: file.path === '-' ? '-' : tidyPath(file.path),
      })),
      ...(assumes && { assumes }),
    };
  });
  const unlisted = [
    ...jobs.flatMap((job) => listUnlistedOptions(job, hasLaterRuns)),
    ...planned.flatMap(listUnlistedFiles),
  ];
  const [largest] = isTooMany ? jobs.toSorted((a, b) => countDataFiles(b) - countDataFiles(a)) : [];
  if (largest) {
    const reason = `The jobs have over ${grouped(LIMITS.filesPerRun)} files, which is more than BenchLens checks before a run. Use fewer files.`;
    unlisted.push({ name: 'nrfiles', reason, span: originIn(largest, 'nrfiles', 'numjobs').span });
  }
  return { planned, unlisted };
}

/**
 * The lines stay as they are written, with two exceptions. A `wait_for` that names a job of an
 * earlier run is left out, and an `exitall` from elsewhere in the file is put in.
 */
function selectLines(
  { jobs, stateOf }: SweepPoint,
  { globals, hasExitall }: FileContext,
): { sections: FioSection[]; lines: OptionLine[] } {
  const end = jobs.at(-1)?.section.lastLine ?? 0;
  const names = new Map(jobs.map(({ section, name }) => [section, name]));
  const waits = new Set<OptionLine | undefined>(
    jobs.filter((job) => findAwaited(job, jobs)).map(({ settings }) => settings.get('wait_for')),
  );
  const below = globals.findIndex(({ lastLine }) => lastLine > end);
  const parts = [...globals.slice(0, below < 0 ? undefined : below), ...names.keys()]
    .toSorted((a, b) => a.lastLine - b.lastLine)
    .map((section) => {
      const all = stateOf(section).assignments;
      return {
        section,
        kept: all.filter((one) => one.option?.name !== 'wait_for' || waits.has(one)),
      };
    });
  const lines = parts.flatMap(({ kept }) => kept);
  const sections = parts.map(({ section, kept }): FioSection => ({
    header: section.name,
    ...(names.has(section) && { job: names.get(section) }),
    lines: kept.map(({ line }) => line.text),
  }));
  const lacksExitall = hasExitall && !lines.some(({ option }) => option?.name === 'exitall');
  return {
    sections: lacksExitall ? [{ header: 'global', lines: ['exitall'] }, ...sections] : sections,
    lines,
  };
}

/** A worker with `group_reporting` joins the entry before it, if that is of its group. */
function listEntries(workers: readonly Worker[]): FioEntry[] {
  const entries: { jobname: string; groupid: number; members: Worker[] }[] = [];
  let groupid = 0;
  for (const worker of workers) {
    const { job, name, clone } = worker;
    if (worker !== workers[0] && clone === 0 && isOn(job, 'new_group')) groupid++;
    if (!isOn(job, 'stats')) continue;
    const last = entries.at(-1);
    if (isOn(job, 'group_reporting') && last?.groupid === groupid) last.members.push(worker);
    else entries.push({ jobname: name, groupid, members: [worker] });
  }
  return entries.map(({ members, ...entry }) => ({
    ...entry,
    jobs: uniqueBy(members, ({ job }) => job.name).map(({ job }) => job.name),
    workers: members.length,
  }));
}

function findNeeds(settings: readonly AppliedOption[]): FioRun['needs'] {
  const needs = settings.map((setting) => ({ ...findRequirement(setting), setting }));
  const [newest] = needs
    .filter(({ release }) => release > 0)
    .toSorted((a, b) => b.release - a.release);
  return (
    newest && {
      version: releaseText(newest.release),
      name: newest.name,
      span: lineSpan(newest.setting.line),
    }
  );
}
