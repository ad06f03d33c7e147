import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { errorCode, reasonAndRemedy } from '#common/errors';
import { writeNew } from '#common/files/atomic';
import { tryStat } from '#common/files/disk';
import { nearest } from '#common/nearest';
import type { ObservedLoad } from '#common/observedLoad';
import { tableAsText } from '#common/table';
import { shortened, suffixedSize } from '#common/words';
import { describeLoad, listLoadNotes } from '#gallery/observed';
import { OBSERVED_TEMPLATE, writeObservedProfile } from '#gallery/observed';
import {
  isDevice,
  validateAnswers,
  fillTemplate,
  readSummaryComment,
  TEMPLATES,
} from '#gallery/templates';
import type { TemplateOptions, Template } from '#gallery/templates';
import { EXIT, usageError, print, printJson, log, type ResultsOptions } from './command';

interface NewOptions extends ResultsOptions, TemplateOptions {
  readonly out?: string;
  readonly observe?: string;
  readonly seconds?: number;
  readonly target?: string;
  readonly iostat?: string;
  readonly device?: string;
}

interface NewProfile {
  readonly text: string;
  readonly observed?: ObservedLoad;
}

export async function newProfile(name: string | undefined, options: NewOptions): Promise<number> {
  checkSourceOptions(name, options);
  const isObserved = (options.observe ?? options.iostat) !== undefined;
  if (name === undefined && !isObserved) return listTemplates(options);
  const template = name === undefined ? OBSERVED_TEMPLATE : requireTemplate(name);
  const problem = validateAnswers(options, template);
  if (problem !== undefined) throw usageError(problem);

  const { out: file = template.file, place, format } = options;
  const check = (path: string): string | undefined =>
    isDevice(path) ? checkDevice(path) : checkPlace(resolve(dirname(file), path));
  const note = place ? check(place) : undefined;
  // An observation may take hours, so what would stop the writing is found out first.
  if (tryStat(file)) throw usageError(explainWriteError(file, { code: 'EEXIST' }));
  if (!tryStat(dirname(file))) throw usageError(explainWriteError(file, { code: 'ENOENT' }));
  const { text, observed }: NewProfile = isObserved
    ? await imitateLoad(options)
    : { text: fillTemplate(template, readSample(template), options) };
  try {
    writeNew(file, text);
  } catch (error) {
    throw usageError(explainWriteError(file, error));
  }
  if (format === 'json') printJson({ template: template.name, file, text, observed });
  else
    print(
      `Wrote ${file}. Use "benchlens plan" to see what it does, and "benchlens run" to run it.`,
    );
  if (note !== undefined) log(note);
  return EXIT.success;
}

function checkSourceOptions(name: string | undefined, options: NewOptions): void {
  const { observe, seconds, target, iostat, device } = options;
  if ([name, observe, iostat].filter((source) => source !== undefined).length > 1) {
    throw usageError('Give only one of a template, --observe and --iostat.');
  }
  if (observe === undefined && (seconds ?? target) !== undefined) {
    throw usageError('--seconds and --target can only be used with --observe DEVICE.');
  }
  if (iostat === undefined && device !== undefined) {
    throw usageError(
      '--device can only be used with --iostat FILE. To watch a device, use --observe DEVICE.',
    );
  }
}

async function imitateLoad(options: NewOptions): Promise<NewProfile> {
  const { observe = '', iostat, device } = options;
  const { readIostat, watchDevice } = await import('./observe');
  const observed = await (iostat === undefined
    ? watchDevice(observe, options)
    : readIostat(iostat, device));
  const text = writeObservedProfile(observed, options);
  log([`${observed.device}: ${describeLoad(observed)}.`, ...listLoadNotes(observed)].join('\n'));
  return { text, observed };
}

function listTemplates({ format, out, place, size }: NewOptions): number {
  if ((out ?? place ?? size) !== undefined) {
    throw usageError(
      'The name of a template is missing. To list the templates, run: benchlens new',
    );
  }
  const entries = TEMPLATES.map((template) => {
    const { name, file, bytes, leastBytes, mostBytes, takesDevice } = template;
    const summary = readSummaryComment(readSample(template));
    return { name, summary, file, bytes, leastBytes, mostBytes, takesDevice };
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
  const advice =
    meant === undefined ? 'To list the templates, run: benchlens new' : `Did you mean ${meant}?`;
  throw usageError(`There is no template called '${shortened(wanted)}'. ${advice}`);
}

function readSample({ file }: Template): string {
  return readFileSync(join(__dirname, '..', 'samples', file), 'utf8');
}

/** The place may be meant for another machine, so one that is not here is no error. */
function checkPlace(folder: string): string | undefined {
  const stats = tryStat(folder);
  if (!stats) {
    return `Note: ${folder} does not exist on this machine. Create it on the target before you run the profile.`;
  }
  if (stats.isDirectory()) return undefined;
  throw usageError(
    `${folder} is not a folder. Give --place the folder in which to create the scratch files.`,
  );
}

function checkDevice(path: string): string {
  if (tryStat(path)?.isDirectory()) {
    throw usageError(`${path} is a folder of devices. Give the full path of one device.`);
  }
  return `Note: a run that writes destroys the data on ${path}. It needs --allow-write.`;
}

function explainWriteError(file: string, error: unknown): string {
  const code = errorCode(error);
  if (code === 'EEXIST')
    return `${file} already exists, and was not changed. Choose another name with --out.`;
  return `${file} cannot be written: ${code === 'ENOENT' ? 'its folder does not exist.' : reasonAndRemedy(error)}`;
}
