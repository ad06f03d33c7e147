import { basename } from 'node:path';
import type { Plan, SdParameters } from '#common/plan';
import { relativeRate } from '#common/plan/rates';
import { loopsText } from '#common/plan/valueText';
import type { RunRequest } from '#common/record';
import { createJob, refusal, refuseIfAny, findSpan, type Job } from '#run/job';
import type { Storage } from './area';
import { GLOBAL_SECTION, jobFile, translate } from './translate';
import { findUnsupported } from './unsupported';

/** A job file has no escape for a comment sign or a variable, and drops blanks at either end. */
const UNSPELLABLE = /[#;\p{Cc}]|\$(\{|pagesize|mb_memory|ncpus)|^\s|[\s\\]$/u;

/**
 * One job file for all the requested runs, in turn. It never creates or changes a lun that these
 * runs only read. Throws a `Refusal` for what a job file cannot do.
 */
export function exportFioJob(plan: Plan, request: RunRequest): string {
  if (plan.language !== 'vdbench')
    throw refusal('unsupported', 'Only a Vdbench profile can be exported.');
  // A job file cannot end its rounds by itself, so it has each point once.
  const job = createJob({ ...plan, rdDirectives: [] }, request);
  refuseIfAny(findUnsupported(job));
  const relative = job.runs.find(relativeRate);
  if (relative) {
    const message = `The rate of rd ${relative.rd} depends on an earlier result, which a job file cannot express. Give it a fixed rate, or run the profile in BenchLens with the fio engine.`;
    throw refusal('unsupported', message, findSpan(plan, 'rd', relative.definition, 'iorate'));
  }

  const written = writtenLuns(job);
  const createsFiles = job.runs[0]?.parameters.general?.formatsds !== false;
  const storageOf = (sd: SdParameters): Storage => {
    const isDevice = /^\/dev\/(?!shm\/)/.test(sd.lun);
    const mayLayOut = written.has(sd.lun) && !isDevice && createsFiles;
    return { filename: spellFilename(sd, plan), size: sd.size, isDevice, mayLayOut };
  };
  const approximations = new Set<string>();
  const sections = job.runs.flatMap((run, index) => {
    const translation = translate(run, { plan, storageOf, usesRamp: true });
    for (const approximation of translation.approximations) approximations.add(approximation);
    if (run.pause > 0 && index < job.runs.length - 1)
      approximations.add('A job file cannot pause between points, so pause= is ignored.');
    if (run.parameters.rd.search !== undefined)
      approximations.add('A job file cannot search for a rate, so it runs such an rd once.');
    const title = comment(`rd=${run.rd} ${loopsText(run.loops)}`);
    return translation.sections.map((lines, at) => {
      // Otherwise the weights of every run would count in each, and its jobs would wait for ever.
      const flow = lines.some((line) => line.startsWith('flow=')) ? [`flow_id=${index + 1}`] : [];
      return at === 0 ? [title, ...lines, ...flow, 'stonewall'] : [...lines, ...flow];
    });
  });
  const heading = [
    `Exported by BenchLens from ${basename(plan.file)}, for fio 3.24 or later.`,
    'A relative path starts in the folder in which fio is started.',
    ...notesOnLuns(job, written),
    ...[...approximations].map((text) => `Approximation: ${text}`),
  ];
  return jobFile([heading.map(comment), GLOBAL_SECTION, ...sections]);
}

function writtenLuns({ runs }: Job): Set<string> {
  const written = runs.flatMap(({ parameters: { wds, sds } }) =>
    sds.filter(({ name }) => wds.some((wd) => wd.rdpct < 100 && wd.sds.includes(name))),
  );
  return new Set(written.map(({ lun }) => lun));
}

function notesOnLuns({ runs }: Job, written: ReadonlySet<string>): string[] {
  const luns = new Set(runs.flatMap(({ parameters }) => parameters.sds.map(({ lun }) => lun)));
  return [...luns].map((lun) =>
    written.has(lun)
      ? `OVERWRITES ${lun}, without asking first.`
      : `Only reads ${lun}, which must exist in full: this job does not create or extend it.`,
  );
}

function spellFilename({ name, lun }: SdParameters, plan: Plan): string {
  if (UNSPELLABLE.test(lun)) {
    const message = `fio would misread the path ${lun} in a job file. Use a symbolic link whose name has no special characters.`;
    throw refusal('unsupported', message, findSpan(plan, 'sd', name, 'lun'));
  }
  // A colon would part two names, and a lone hyphen is standard input.
  return (lun === '-' ? './-' : lun).replaceAll(':', '\\:');
}

/** fio reads the rest of an overlong line as a new one, so a comment is folded. */
function comment(text: string): string {
  const words = text.replace(/\p{Cc}/gu, ' ').trim();
  const lines = words.match(/\S.{0,95}(?=\s|$)|\S{96}/gu) ?? [];
  return lines.map((line) => `# ${line}`).join('\n');
}
