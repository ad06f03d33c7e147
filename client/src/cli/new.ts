import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { errorCode, reasonAndRemedy } from '#common/errors';
import { writeNew } from '#common/files/atomic';
import { tryStat } from '#common/files/disk';
import { nearest } from '#common/nearest';
import { tableAsText } from '#common/table';
import { shortened, suffixedSize } from '#common/words';
import { validateAnswers, fillTemplate, readSummaryComment, TEMPLATES } from '#gallery/templates';
import type { TemplateOptions, Template } from '#gallery/templates';
import { EXIT, usageError, print, printJson, log, type ResultsOptions } from './command';

interface NewOptions extends ResultsOptions, TemplateOptions {
  readonly out?: string;
}

export async function newProfile(name: string | undefined, options: NewOptions): Promise<number> {
  if (name === undefined) return listTemplates(options);
  const template = requireTemplate(name);
  const problem = validateAnswers(options, template);
  if (problem !== undefined) throw usageError(problem);

  const { out: file = template.file, place, format } = options;
  const text = fillTemplate(template, readSample(template), options);
  const note = place ? checkPlace(resolve(dirname(file), place)) : undefined;
  try {
    writeNew(file, text);
  } catch (error) {
    throw usageError(explainWriteError(file, error));
  }
  if (format === 'json') printJson({ template: template.name, file, text });
  else print(`Wrote ${file}. benchlens plan shows what it does, and benchlens run runs it.`);
  if (note !== undefined) log(note);
  return EXIT.success;
}

function listTemplates({ format, out, place, size }: NewOptions): number {
  if ((out ?? place ?? size) !== undefined) {
    throw usageError('Name a template too. benchlens new lists them.');
  }
  const entries = TEMPLATES.map((template) => {
    const { name, file, bytes, leastBytes, mostBytes } = template;
    const summary = readSummaryComment(readSample(template));
    return { name, summary, file, bytes, leastBytes, mostBytes };
  });
  const rows = entries.map(({ name, bytes, summary }) => [name, suffixedSize(bytes), summary]);
  if (format === 'json') printJson(entries);
  else print(tableAsText({ header: ['Template', 'Size', 'Workload'], rows, firstFigure: 3 }));
  return EXIT.success;
}

function requireTemplate(wanted: string): Template {
  const template = TEMPLATES.find(({ name, file }) => name === wanted || file === wanted);
  if (template) return template;
  const names = TEMPLATES.map(({ name }) => name);
  const meant = nearest(wanted, names);
  const advice = meant === undefined ? 'benchlens new lists them.' : `Did you mean ${meant}?`;
  throw usageError(`There is no template called '${shortened(wanted)}'. ${advice}`);
}

function readSample({ file }: Template): string {
  return readFileSync(join(__dirname, '..', 'samples', file), 'utf8');
}

/** The place may be meant for another machine, so one that is not here is no error. */
function checkPlace(folder: string): string | undefined {
  const stats = tryStat(folder);
  if (!stats) {
    return `Note: ${folder} is not on this machine. Create it, here or on the target, before you run.`;
  }
  if (stats.isDirectory()) return undefined;
  throw usageError(`${folder} is no folder. The place is where the scratch files go.`);
}

function explainWriteError(file: string, error: unknown): string {
  const code = errorCode(error);
  if (code === 'EEXIST')
    return `${file} exists, and is left alone. Choose another name with --out.`;
  return `${file} cannot be written: ${code === 'ENOENT' ? 'its folder does not exist.' : reasonAndRemedy(error)}`;
}
