// What an rd comes to: its runs, their time, and the values that its workloads end up with.
import { counted, durationText } from '#common/words';
import {
  numberOf,
  ownSetting,
  setting,
  type Definition,
} from '#server/languages/vdbench/model/definition';
import { skipsOwnRuns, WORKLOAD_KEY, type Job } from '#server/languages/vdbench/model/jobs';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { curvePoints, runCount } from '#server/languages/vdbench/model/runCount';
import { inert, table } from './markdown';
import { replacementIn } from './precedence';
import { initialText, valueText } from './value';

const COLUMNS = {
  raw: ['sd', 'xfersize', 'rdpct', 'seekpct'],
  file: ['fsd', 'operation', 'xfersize', 'threads'],
} as const;

const MOST_WORKLOADS = 8;

export function runParts(profile: Profile, rd: Definition): string[] {
  const job = profile.jobs.find((candidate) => candidate.rd === rd);
  if (!job?.isSound) return [];
  const keys = COLUMNS[profile.kind];
  const rows = job.workloads
    .slice(0, MOST_WORKLOADS)
    .map(({ definition }) => [
      inert(definition.name),
      ...keys.map((key) => cellOf(profile, job, definition, key)),
    ]);
  const hidden = job.workloads.length - rows.length;
  return [
    ...(skipsOwnRuns(rd) ? [] : table([WORKLOAD_KEY[profile.kind], ...keys], rows)),
    ...(hidden > 0 ? [`And ${counted(hidden, 'more workload')}.`] : []),
    totalText(profile, job),
  ];
}

/** A value that the workload does not give itself says where it comes from. */
function cellOf(profile: Profile, job: Job, workload: Definition, key: string): string {
  const replacement = replacementIn(job, key);
  if (replacement) return `${inert(valueText(profile, job.rd, replacement))} _(rd)_`;
  const item = setting(workload, key);
  if (!item) return `${initialText(profile, workload, key) ?? ''} _(default)_`;
  const text = inert(valueText(profile, workload, item));
  return ownSetting(workload, key) ? text : `${text} _(${workload.section}=default)_`;
}

function totalText(profile: Profile, job: Job): string {
  const { rd } = job;
  const all = runCount(job, profile);
  const measures = profile.kind === 'raw' ? all : fileMeasures(job);
  const formats = all > measures ? [counted(all - measures, 'format run')] : [];
  if (measures === 0) return `${formats.join('') || 'No run'}.`;

  const seconds = (numberOf(rd, 'elapsed') ?? 0) + (numberOf(rd, 'warmup') ?? 0);
  // A replay lasts as long as its trace.
  const isTimed = !profile.isReplay && Number.isSafeInteger(measures * seconds);
  const time = isTimed ? ` in ${durationText(measures * seconds)}` : '';
  return `${[counted(measures, 'run') + time, ...formats].join(', and ')}.`;
}

function fileMeasures({ rd, loops }: Job): number {
  if (skipsOwnRuns(rd)) return 0;
  const points = 1 + curvePoints(rd, 'file').length;
  return loops.reduce((product, { values }) => product * values.length, points);
}
