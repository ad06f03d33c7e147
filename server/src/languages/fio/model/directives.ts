// Assigns the `# benchlens-…` comments to their sets of jobs.
import { sumBy } from '#common/lists';
import type { Directives } from '#common/plan/directives';
import { spanInLine } from '#common/span';
import { grouped } from '#common/words';
import {
  combineDirectives,
  type DirectiveTarget,
} from '#server/languages/shared/directives/combine';
import type { DirectiveReporter } from '#server/languages/shared/directives/findings';
import {
  looksLikeDirective,
  parseDirective,
  type DirectiveName,
} from '#server/languages/shared/directives/parse';
import { LimitExceeded } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import { lineSpan, parse, type JobFileLine } from '../syntax/parse';
import { isDirective, toPhrase } from './comments';
import {
  countClones,
  directionsOf,
  isMixed,
  isTimed,
  knows,
  label,
  numberOf,
  type Job,
} from './job';
import type { JobFile, JobSet } from './jobFile';
import { valueOf } from './state';
import { findSweepHead, toLoopValue } from './sweeps';

/** In the order of the text. */
export function readDirectives(file: JobFile, report: DirectiveReporter): Directives[] {
  return file.sets.flatMap((set) => {
    const directives = set.jobs[0].section.comments.filter(isQuestion).flatMap((line) => {
      const phrase = toPhrase(line, file.environment.variables);
      return (phrase && parseDirective(phrase, report)) ?? [];
    });
    return directives.length === 0
      ? []
      : (combineDirectives(directives, describeSubject(set), report) ?? []);
  });
}

export function checkDirectives(file: JobFile, report: DirectiveReporter): void {
  const candidates = file.sources.flatMap((source) =>
    parse(source).filter(
      ({ kind, text, remark }) =>
        (remark ?? kind === 'comment') && isDirective(remark?.text ?? text),
    ),
  );
  if (candidates.length === 0) return;
  const extra = candidates[LIMITS.directives];
  if (extra)
    throw new LimitExceeded(
      lineSpan(extra),
      `BenchLens reads at most ${grouped(LIMITS.directives)} directives in a file.`,
    );
  readDirectives(file, report);
  const aboveSection = new Set(
    file.sections.flatMap(({ header, comments }) => (header ? comments : [])),
  );
  const firstJobs = new Map(
    file.sets.flatMap(({ jobs }) =>
      jobs.flatMap(({ section }) => section.comments.map((line) => [line, jobs[0]] as const)),
    ),
  );
  const aboveSet = new Set(file.sets.flatMap(({ jobs }) => jobs[0].section.comments));
  for (const line of candidates) {
    const { kind, text, remark, source, number } = line;
    if (remark && /benchlens/i.test(remark.text)) {
      const span = spanInLine(
        source.path,
        number,
        remark.column,
        remark.column + remark.text.length,
      );
      report.add(
        'misplaced-directive',
        span,
        'A directive needs a line of its own, above its section.',
      );
    }
    if (kind !== 'comment' || aboveSet.has(line)) continue;
    const isSweep = findSweepHead(text) !== undefined;
    if (isSweep && aboveSection.has(line)) continue;
    const phrase = isSweep ? undefined : toPhrase(line, file.environment.variables);
    if (phrase && !parseDirective(phrase, report)) continue;
    const first = firstJobs.get(line);
    const message = first
      ? `This job runs together with ${label(first)}, so they are measured as one point. Move the directive above that section, or add stonewall to this one.`
      : `This directive must be above ${isSweep ? 'a' : 'a job’s'} section, with only comments and empty lines between them.`;
    report.add('misplaced-directive', lineSpan(line), message);
  }
}

export function describeSubject({ name, sweeps, points }: JobSet): DirectiveTarget {
  const jobs = points.flatMap((point) => point.jobs);
  return {
    name,
    loops: sweeps.map((sweep) => ({ name: sweep.name, values: sweep.values.map(toLoopValue) })),
    findObstacle: (directive) => findObstacle(directive, jobs, points[0]?.jobs.length ?? 1),
    does: (direction) => jobs.some((job) => !knows(job, 'rw') || does(job, direction)),
    countIos(direction) {
      const counts = points.map((point) => sumBy(point.jobs, (job) => countIos(job, direction)));
      const fewest = Math.min(...counts);
      return Number.isFinite(fewest) ? fewest : undefined;
    },
  };
}

function isQuestion({ text }: JobFileLine): boolean {
  return findSweepHead(text) === undefined && looksLikeDirective(text);
}

function does(job: Job, direction: 'read' | 'write'): boolean {
  const { reads, writes } = directionsOf(job);
  if (isMixed(job) && valueOf(job, 'rwmixread') === (direction === 'read' ? 0 : 100)) return false;
  return direction === 'read' ? reads || job.settings.has('verify') : writes;
}

function findObstacle(
  directive: DirectiveName,
  jobs: readonly Job[],
  together: number,
): string | undefined {
  if (directive !== 'steady' && directive !== 'search') return undefined;
  const untimed = jobs.find((job) => knows(job, 'time_based', 'runtime') && !isTimed(job));
  if (untimed)
    return `benchlens-${directive} needs jobs that run for a fixed time. Add runtime and time_based to ${label(untimed)}.`;
  if (directive === 'steady') return undefined;
  if (together > 1)
    return 'benchlens-search sets the rate of one job, so that job must run alone. Add stonewall.';
  const limit = ['rate', 'rate_iops', 'thinktime', 'latency_target'].find((key) =>
    jobs.some((job) => numberOf(job, key) > 0),
  );
  return limit && `benchlens-search sets the rate itself. Remove ${limit} from the job.`;
}

/** At most. `rate_iops` limits each direction of each clone. */
function countIos(job: Job, direction: 'read' | 'write' | undefined): number {
  const rate = valueOf(job, 'rate_iops');
  if (typeof rate !== 'number' || rate <= 0 || !isTimed(job)) return Infinity;
  const directions = direction ? Number(does(job, direction)) : 1 + Number(isMixed(job));
  return rate * directions * countClones(job) * numberOf(job, 'runtime');
}
