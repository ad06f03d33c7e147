import { uniqueBy } from '#common/lists';
import { touches, type Position } from '#common/span';
import { counted, listed, markdownText, shortened } from '#common/words';
import type { Hover } from '#server/languages/shared/adapter';
import { displayPath } from '#server/languages/shared/analysis';
import { hoverDirective } from '#server/languages/shared/directives/features';
import { toPhrase } from '../model/comments';
import { label, listNamedFiles, type Job } from '../model/job';
import type { JobFile, JobSet } from '../model/jobFile';
import { isSetting, keyOf, type OptionLine, type AppliedOption } from '../model/state';
import { findSweepHead, SWEEP } from '../model/sweeps';
import type { JobSection } from '../model/text';
import { findVariableUses, lookUp } from '../model/variables';
import { releaseText, type FioOption } from '../options/option';
import { findEngine, listEnginesWith } from '../options/table';
import { describeType } from '../options/values';
import { describeValue } from '../options/valueText';
import { countDataFiles, listFiles, listWorkers } from '../planning/files';
import { getSecrets } from '../secrets';
import { lineName, lineSpan, parse, type JobFileLine } from '../syntax/parse';
import { findLine, findSet, listAssignments } from './cursor';
import { describeLoad } from './hints';

export const SWEEP_DOC =
  'Runs the jobs below once for each value of a variable, which their options use as `${NAME}`. Several sweeps give every combination. Above `[global]`, it applies to all later jobs that use the variable.\n\nExample: `DEPTH=1,4,16,64`';

const LEFT_OUT = '*hidden*';
const MAX_ROWS = 40;
const MAX_VALUES = 8;

export function getHover(file: JobFile, at: Position): Hover | undefined {
  const line = findLine(file, at);
  if (!line || !touches(lineSpan(line), at)) return undefined;
  if (line.kind === 'comment') return hoverComment(file, line, at);
  const variable = line.kind === 'option' ? hoverVariable(file, line, at) : undefined;
  if (variable) return variable;
  const parts = { header: describeHeader, include: describeInclude, option: describeLine }[
    line.kind
  ](file, line);
  const markdown = parts.filter(Boolean).join('\n\n');
  return markdown === '' ? undefined : { span: lineSpan(line), markdown };
}

/** Its meaning, what it takes, and where it exists. */
export function describeOption(option: FioOption): string {
  const { doc, type, initial, alias, since, engines, name } = option;
  if (type.kind === 'obsolete') return `Obsolete. ${doc}`;
  const facts = [
    name !== 'ioengine' && type.kind !== 'text' && `Takes ${describeType(type)}.`,
    initial !== undefined && type.kind !== 'flag' && `The default is \`${initial}\`.`,
    alias && `Also called \`${alias}\`.`,
    engines && `Available only with ${listed(listEnginesWith(name))}.`,
    since && `Since fio ${releaseText(since)}.`,
  ];
  return [doc, facts.filter(Boolean).join(' ')].filter(Boolean).join('\n\n');
}

type HoverParagraph = string | false | undefined;

function hoverComment(file: JobFile, line: JobFileLine, at: Position): Hover | undefined {
  const head = findSweepHead(line.text);
  if (head) return { span: lineSpan(line, head.start), markdown: `**${SWEEP}**\n\n${SWEEP_DOC}` };
  const hasSecret = findVariableUses(line.text).some(({ name }) =>
    getSecrets(file).isSecretVariable(name),
  );
  const phrase = hasSecret ? undefined : toPhrase(line, file.environment.variables);
  return phrase && hoverDirective(phrase, at);
}

function hoverVariable(file: JobFile, line: JobFileLine, at: Position): Hover | undefined {
  const use = findVariableUses(line.text).find(({ start, end }) =>
    touches(lineSpan(line, start, end), at),
  );
  if (!use) return undefined;
  const values = new Set(
    listAssignments(file, line).flatMap(({ variables }) => lookUp(variables, use.name) ?? []),
  );
  const [first] = values;
  const shown = [...values].map((value) => (value === '' ? 'empty text' : show(file, value)));
  const secrets = getSecrets(file);
  let text = `${values.size > 1 ? 'is swept over' : 'is'} ${listed(shown, 'and', MAX_VALUES)}.`;
  if (first === undefined)
    text =
      'has no value. Set it under `variables` in `benchlens.json`. Otherwise BenchLens asks for it before a run.';
  else if (secrets.isSecretVariable(use.name, first))
    text = 'is a secret, so its value is not shown.';
  const markdown = [`**${markdownText(shortened(use.name))}** ${text}`, ...describeLine(file, line)]
    .filter(Boolean)
    .join('\n\n');
  return { span: lineSpan(line, use.start, use.end), markdown };
}

/** A user's text, without secrets and as plain Markdown. */
function show(file: JobFile, text: string): string {
  return markdownText(shortened(getSecrets(file).hideInCommand(text), 120));
}

/** In plain units. Absent where only fio can tell it. */
function valueText(
  file: JobFile,
  { option, value, text, uses, variables }: AppliedOption,
): string | undefined {
  const secrets = getSecrets(file);
  if (
    option.isSecret ||
    uses.some(({ name }) => secrets.isSecretVariable(name, lookUp(variables, name)))
  )
    return LEFT_OUT;
  if (typeof value === 'string') return show(file, value);
  if (value === undefined) return text && show(file, text);
  return markdownText(describeValue(option.type, value));
}

function placeText({ line, section }: OptionLine, viewed: JobFileLine): string {
  const where =
    line.source === viewed.source
      ? `line ${line.number}`
      : `${displayPath(line.source.path, viewed.source.path)}, line ${line.number}`;
  return markdownText(
    section.header === viewed || !section.header ? where : `${label({ section })}, ${where}`,
  );
}

function describeLine(file: JobFile, line: JobFileLine): HoverParagraph[] {
  const assignments = listAssignments(file, line);
  const option = assignments[0]?.option;
  if (!option) return [];
  const settings = assignments.filter(isSetting);
  const [first] = settings;
  const values = [
    ...new Set(settings.slice(0, 100).flatMap((setting) => valueText(file, setting) || [])),
  ];
  const { type } = option;
  const choice = String(first?.value).replace(/:.*/s, '');
  const meaning =
    option.name === 'ioengine'
      ? findEngine(choice)?.doc
      : type.kind === 'choice' && type.choices[choice];
  const value =
    values.length === 0
      ? ''
      : ` = ${listed(values, 'or', MAX_VALUES)}${meaning && values.length === 1 ? `: ${markdownText(meaning)}` : ''}`;
  const key = keyOf(option);
  const replacing = file.assignments.filter(({ replaces }) => replaces?.line === line);
  const later = uniqueBy(replacing, (one) => `${one.line.number} ${one.line.source.path}`).map(
    (one) => placeText(one, line),
  );
  const earlier = first?.replaces;
  const isAdded = key === 'filename';
  return [
    `**${markdownText(option.name)}**${value}`,
    earlier &&
      `It ${isAdded ? 'is added to' : 'replaces'} ${valueText(file, earlier) ?? 'the value'} (${placeText(earlier, line)}).`,
    later.length > 0 &&
      `${isAdded ? 'More files are added' : 'It is replaced'} in ${later.slice(0, 4).join('; ')}${later.length > 4 ? ' and in later lines' : ''}.`,
    describeOption(option),
  ];
}

function describeInclude(file: JobFile, line: JobFileLine): HoverParagraph[] {
  const included = file.includes.find(
    ({ span }) => span.file === line.source.path && span.line === line.number,
  )?.file;
  if (!included) return [];
  const names = parse(included)
    .filter(({ kind }) => kind === 'option')
    .map((one) => markdownText(shortened(lineName(one), 30)));
  return [
    `**${markdownText(included.path)}**`,
    names.length === 0 ? 'It sets no option.' : `It sets ${listed(names, 'and', 12)}.`,
  ];
}

function describeHeader(file: JobFile, line: JobFileLine): HoverParagraph[] {
  const section = file.sections.find(({ header }) => header === line);
  if (!section) return [];
  const set = findSet(file, section);
  const title = `**${markdownText(label({ section }))}**`;
  if (set) return describeJob(file, set, section, line);
  const below = file.sets
    .flatMap(({ jobs }) => jobs)
    .filter((job) => job.section.lastLine > section.lastLine);
  const settings = [...file.stateOf(section).settings.values()].map((setting) => [setting]);
  return [
    `${title} sets options for the ${counted(below.length, 'job')} below it.`,
    tabulate(file, settings, line),
  ];
}

function describeJob(
  file: JobFile,
  set: JobSet,
  section: JobSection,
  header: JobFileLine,
): HoverParagraph[] {
  const index = set.jobs.findIndex((job) => job.section === section);
  const versions = set.points.flatMap(({ jobs }) => jobs[index] ?? []);
  const [job] = versions;
  if (!job) return [];
  const others = set.jobs
    .filter((other) => other.section !== section)
    .map((other) => markdownText(label(other)));
  const company =
    others.length === 0 ? 'runs alone' : `runs together with ${listed(others, 'and', 4)}`;
  const points =
    set.points.length > 1 ? `, once for each of ${counted(set.points.length, 'point')}` : '';
  const load = describeLoad(versions);
  const settings = [...job.settings.keys()].map((key) =>
    versions.slice(0, 100).flatMap((version) => version.settings.get(key) ?? []),
  );
  return [
    `**${markdownText(label(job))}** ${company}${points}.${load === '' ? '' : ` It has ${markdownText(load)}.`}`,
    describeFiles(file, job),
    tabulate(file, settings, header, job),
  ];
}

function describeFiles(file: JobFile, job: Job): HoverParagraph {
  const count = countDataFiles(job);
  const workers = listWorkers([job]).filter(({ clone }) => clone < 3);
  const paths = listFiles(job, workers, 3)
    .filter(({ role }) => role === 'data')
    .map(({ path }) => show(file, path));
  const more = count > 3 ? ` and ${counted(count - paths.length, 'more file')}` : '';
  return (
    paths.length > 0 &&
    `It uses the ${paths.length > 1 ? 'files' : 'file'} ${more === '' ? listed(paths) : paths.join(', ') + more}.`
  );
}

/** Each entry holds the versions of one setting. A job also gets the defaults that shape its I/O. */
function tabulate(
  file: JobFile,
  settings: readonly (readonly AppliedOption[])[],
  header: JobFileLine,
  job?: Job,
): HoverParagraph {
  // A hover shows about ten lines, so the section's own options come first.
  const isOwn = ([first]: readonly AppliedOption[]): number =>
    Number(first?.section.header === header);
  const rows = settings
    .toSorted((a, b) => isOwn(b) - isOwn(a))
    .slice(0, MAX_ROWS)
    .flatMap((versions) => {
      const [first] = versions;
      if (!first) return [];
      const names =
        first.option.name === 'filename' && job
          ? [...new Set(listNamedFiles(job).map(({ filename }) => filename))]
          : [];
      const row = (all: readonly AppliedOption[], setting: AppliedOption): string[] => {
        const values = [...new Set(all.map((one) => valueText(file, one) ?? '?'))];
        return [
          markdownText(setting.option.name),
          listed(values, 'or', MAX_VALUES),
          placeText(setting, header),
        ];
      };
      return names.length > 1
        ? names.slice(0, MAX_VALUES).map((one) => row([one], one))
        : [row(versions, first)];
    });
  const defaults = Object.entries({
    rw: 'read',
    bs: '4 KiB',
    ioengine: 'psync',
    iodepth: '1',
    direct: 'off',
  })
    .filter(
      ([key]) =>
        job &&
        !job.settings.has(key) &&
        !(key === 'bs' && ['bssplit', 'bsrange'].some((other) => job.settings.has(other))),
    )
    .map(([key, value]) => [key, value, 'default']);
  const all = [['Option', 'Value', 'From'], [':--', ':--', ':--'], ...rows, ...defaults];
  return (
    all.length > 2 &&
    all.map((cells, row) => `| ${cells.join(row === 1 ? ' | ' : '&emsp;| ')} |`).join('\n')
  );
}
