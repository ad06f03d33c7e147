import { saveFile, WriteError } from '#report/export/saving';
import { exportFioJob } from '#run/engines/fio/export';
import { EXIT, toCommandError, usageError, print, printJson, log } from './command';
import type { ProfileOptions } from './command';
import { openProfile, planOrFail } from './profile';

interface ExportOptions extends ProfileOptions {
  readonly rd?: readonly string[];
  readonly out?: string;
}

export async function exportJob(file: string, options: ExportOptions): Promise<number> {
  const plan = planOrFail(file, (await openProfile(file, options)).planning());
  const { out, rd, format } = options;
  let job: string;
  try {
    job = exportFioJob(plan, { rds: rd });
  } catch (error) {
    throw toCommandError(error, `${file} cannot be exported.`);
  }

  if (out !== undefined) save(job, out);
  if (format === 'json') printJson({ file, out, job });
  else if (out === undefined) print(job.trimEnd());
  else log(`Wrote ${out}.`);
  return EXIT.success;
}

function save(job: string, out: string): void {
  try {
    saveFile(out, job, { kind: 'export' });
  } catch (error) {
    throw error instanceof WriteError ? usageError(error.message) : error;
  }
}
