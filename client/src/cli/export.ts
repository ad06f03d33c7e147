import { readFileSync, statSync } from 'node:fs';
import { reasonAndRemedy } from '../../../server/src/common/errors';
import { writeAtomically } from '../results/atomic';
import { exportFioJob, isExport } from '../run/engines/fio/export';
import { problemsOf } from '../run/problems';
import { EXIT, type ProfileOptions } from './options';
import { Failure, print, printJson, say } from './output';
import { openProfile, planOrFail } from './profile';

const LARGEST_JOB = 64 * 1024 * 1024;

export interface ExportOptions extends ProfileOptions {
  readonly rd?: readonly string[];
  readonly out?: string;
}

export async function exportJob(file: string, options: ExportOptions): Promise<number> {
  const plan = planOrFail(file, await openProfile(file, options));
  const { out, rd, format } = options;
  let job: string;
  try {
    job = exportFioJob(plan, { rds: rd });
  } catch (error) {
    const problems = problemsOf(error);
    if (problems.length === 0) throw error;
    const status = problems.some(({ code }) => code === 'unknown-rd') ? EXIT.usage : EXIT.failure;
    const diagnostics = problems.map((problem) => ({ severity: 'error', ...problem }));
    throw new Failure(status, `${file} cannot be exported.`, diagnostics);
  }

  if (out !== undefined) save(job, out);
  if (format === 'json') printJson({ file, out, job });
  else if (out === undefined) print(job.trimEnd());
  else say(`Wrote ${out}.`);
  return EXIT.success;
}

/** A slip of the hand must not put a job file over the profile, or over a lun. */
function save(job: string, out: string): void {
  const existing = statSync(out, { throwIfNoEntry: false });
  const isReplaceable =
    !existing ||
    (existing.isFile() && existing.size <= LARGEST_JOB && isExport(readFileSync(out, 'utf8')));
  if (!isReplaceable)
    throw new Failure(EXIT.usage, `${out} exists and is no earlier export, so it is left alone.`);
  try {
    writeAtomically(out, job);
  } catch (error) {
    throw new Failure(EXIT.usage, `${out} cannot be written: ${reasonAndRemedy(error)}`);
  }
}
