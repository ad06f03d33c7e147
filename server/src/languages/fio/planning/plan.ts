import { sumBy, uniqueBy } from '#common/lists';
import type { Directives } from '#common/plan/directives';
import { planSeconds } from '#common/plan/duration';
import type { Place, Plan, Planning, Write } from '#common/plan/plan';
import { spanKey } from '#common/span';
import { grouped } from '#common/words';
import { listObstacles, type Analysis } from '#server/languages/shared/analysis';
import { SILENT } from '#server/languages/shared/directives/findings';
import { BLOCKING_WARNINGS } from '../findings';
import { LIMITS } from '../limits';
import { readDirectives } from '../model/directives';
import type { Job } from '../model/job';
import type { JobFile, JobSet } from '../model/jobFile';
import { headerSpan } from '../model/text';
import { isVariableName, lookUp } from '../model/variables';
import { listSecretUses, listVariableUses } from '../secrets';
import { lineSpan } from '../syntax/parse';
import { classifyWrite } from './effects';
import { planPoint, type PlannedPoint } from './run';

export function buildPlan({ model: file, findings }: Analysis<JobFile>): Planning {
  const obstacles = listObstacles(findings, ({ code }) => BLOCKING_WARNINGS.includes(code));
  if (!file) return { obstacles, missingVariables: [] };
  const secret = [...new Set(listSecretUses(file).map(({ name }) => name))];
  const secrets = secret.length > 0 ? { secretVariables: secret } : {};
  const unset = listVariableUses(file).filter(
    ({ name, value }) => value === undefined && isVariableName(name),
  );
  const missingVariables = [...new Set(unset.map(({ name }) => name))];
  if (obstacles.length > 0 || unset.length > 0) return { obstacles, missingVariables, ...secrets };

  const globals = file.sections.filter(({ isGlobal }) => isGlobal);
  const hasExitall = file.assignments.some(({ option }) => option?.name === 'exitall');
  const rdDirectives = readDirectives(file, SILENT);
  const directives = new Map(rdDirectives.map((own) => [own.rd, own]));
  const points: PlannedPoint[] = [];
  let items = 0;
  for (const set of file.sets) {
    for (const point of set.points) {
      const planned = planPoint(set, point, { file, globals, hasExitall, directives });
      points.push(planned);
      items += countItems(planned);
      if (items <= LIMITS.plannedItems) continue;
      const message = `The file is too large for BenchLens: its points have over ${grouped(LIMITS.plannedItems)} lines, jobs and files in total. Split the job file.`;
      const span = headerSpan(set.jobs[0].section, file.root);
      return { obstacles: [{ code: 'limit-exceeded', message, span }], missingVariables };
    }
  }
  return { plan: { ...joinPoints(file, points, rdDirectives), ...secrets } };
}

function countItems({ fio: { sections, jobs }, run }: PlannedPoint): number {
  const workers = sumBy(run.parameters.jobs ?? [], ({ numjobs }) => numjobs);
  return (
    workers +
    sumBy(sections, ({ lines }) => 1 + lines.length) +
    sumBy(jobs, ({ files }) => files.length)
  );
}

function joinPoints(
  file: JobFile,
  points: readonly PlannedPoint[],
  rdDirectives: readonly Directives[],
): Plan {
  const runs = points.map(({ run }) => run);

  const unlisted = uniqueBy(
    points.flatMap((point) => point.unlisted),
    ({ rd, name, span }) => `${rd} ${name} ${spanKey(span)}`,
  );
  // The value that was given for a swept variable may not be used at all.
  const variables = listVariableUses(file)
    .filter(({ name, value }) => value === lookUp(file.environment.variables, name))
    .map(({ name, value = '' }) => [name, value] as const);
  return {
    language: 'fio',
    file: file.root.path,
    runs,
    totalSeconds: planSeconds(runs, rdDirectives),
    writes: listWrites(points),
    commands: uniqueBy(
      points.flatMap(({ commands }) => commands),
      ({ rd, keyword, command }) => `${rd} ${keyword} ${command}`,
    ),
    ...(unlisted.length > 0 && { unlisted }),
    places: file.sets.flatMap((set) => listPlaces(set, file)),
    definitions: [],
    directives: [],
    ...(rdDirectives.length > 0 && { rdDirectives }),
    sources: file.sources.map(({ path, text }) => ({ path, text })),
    variables: Object.fromEntries(variables),
    fio: { runs: points.map(({ fio }) => fio) },
  };
}

/** One entry for each thing that happens to a path. */
function listWrites(points: readonly PlannedPoint[]): Write[] {
  const writes = new Map<string, Write & { rds: string[] }>();
  for (const { run, fio } of points) {
    for (const { name, files } of fio.jobs) {
      for (const file of files) {
        const effect = classifyWrite(file);
        if (!effect) continue;
        const { path, bytes, option, span } = file;
        const key = `${effect.detail} ${bytes} ${path}`;
        const write = writes.get(key) ?? {
          path,
          name: option || name,
          ...effect,
          ...(bytes && { bytes }),
          rds: [],
          span,
        };
        if (write.rds.at(-1) !== run.definition) write.rds.push(run.definition);
        writes.set(key, write);
      }
    }
  }
  return [...writes.values()];
}

/** The set, on its first header, and then each of its jobs. */
function listPlaces({ name, jobs }: JobSet, { root }: JobFile): Place[] {
  const toPlace = (job: Job): Place => ({
    section: 'job',
    name: job.name,
    span: headerSpan(job.section, root),
    lastLine: job.section.lastLine,
    settings: Object.fromEntries([...job.settings].map(([key, { line }]) => [key, lineSpan(line)])),
  });
  const lastLine = jobs.at(-1)?.section.lastLine ?? 0;
  return [{ ...toPlace(jobs[0]), section: 'group', name, lastLine }, ...jobs.map(toPlace)];
}
