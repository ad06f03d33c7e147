// Applies a section's options to what it inherits, in fio's order.
import { memoize } from '#common/lists';
import type { Plain } from '#common/plan/plan';
import { grouped } from '#common/words';
import { LimitExceeded } from '#server/languages/shared/findings';
import { LIMITS } from '../limits';
import { splitPaths } from '../options/forms';
import type { KbBase } from '../options/numbers';
import type { FioOption } from '../options/option';
import { DEFAULTS, engineFamily, findEngine, findOption } from '../options/table';
import { cleanText, readValue } from '../options/values';
import { lineName, lineSpan, stripEnd, type JobFileLine } from '../syntax/parse';
import type { JobSection } from './text';
import {
  findVariableUses,
  lookUp,
  MACHINE_KEYWORD,
  substitute,
  type Variables,
  type VariableUse,
} from './variables';

/** One option line, read with some values of its variables. */
export interface OptionLine {
  readonly line: JobFileLine;
  readonly section: JobSection;
  readonly variables: Variables;
  readonly uses: readonly VariableUse[];
  /** This and `text`, which follows `=`, have their variables replaced. */
  readonly name: string;
  readonly text: string | undefined;
  /** Why only fio itself can tell the value. */
  readonly unknown: 'variable' | 'keyword' | 'arithmetic' | undefined;
  option?: FioOption | undefined;
  value?: Plain | undefined;
  base?: KbBase | undefined;
  /** Why fio refuses the value. */
  problem?: string | undefined;
  /** For a name that is not one of fio's own: the section's engine, if that is known here. */
  engine?: string | undefined;
  replaces?: AppliedOption | undefined;
}

/** An assignment that has taken effect. */
export type AppliedOption = OptionLine & { readonly option: FioOption };

export interface NamedFile {
  readonly path: string;
  readonly filename: AppliedOption;
  /** The setting that was put in front of its name. */
  readonly directory: AppliedOption | undefined;
}

/** All options in force at the end of a section. */
export interface SectionOptions {
  /** By canonical name. Each of two opposite options stands under the first one's name. */
  readonly settings: ReadonlyMap<string, AppliedOption>;
  /** What `filename` has named so far. */
  readonly files: readonly NamedFile[];
  /** `nrfiles`, as `filename` has changed it. */
  readonly fileCount: number;
  /** The section's own lines, in the order of the text. */
  readonly assignments: readonly OptionLine[];
  /** Some option may be set that is not known here. */
  readonly isIncomplete: boolean;
}

export const INITIAL_STATE: SectionOptions = {
  settings: new Map(),
  files: [],
  fileCount: 1,
  assignments: [],
  isIncomplete: false,
};

const OPPOSITES = new Map(Object.entries({ buffered: 'direct', rwmixwrite: 'rwmixread' }));
const NOT_INHERITED = ['name', 'uid', 'gid'];
const STAGES = ['first', undefined, 'last'] as const;

export function applySection(
  inherited: SectionOptions,
  section: JobSection,
  variables: Variables,
): SectionOptions {
  const assignments = section.lines.map((line) => splitLine(line, section, variables));
  const settings = new Map(inherited.settings);
  if (!section.isGlobal) for (const name of NOT_INHERITED) settings.delete(name);
  const isIncomplete =
    inherited.isIncomplete ||
    section.isIncomplete ||
    assignments.some(({ name, unknown }) => unknown === 'variable' && name.includes('${'));
  const { fileCount } = inherited;
  const state = { settings, files: [...inherited.files], fileCount, assignments, isIncomplete };

  const apply = (setting: OptionLine): void => {
    if (!hasOption(setting)) return;
    const { option, text } = setting;
    const key = keyOf(option);
    const replaces = settings.get(key);
    setting.base = !option.engines && settings.get('kb_base')?.value === '1000' ? 1000 : 1024;
    const { value, problem } = setting.unknown
      ? { value: option.type.kind === 'text' ? text : undefined, problem: undefined }
      : readValue(option.type, text, setting.base, replaces?.value ?? DEFAULTS.get(key));
    setting.value = value;
    setting.problem = problem;
    if (problem) return;
    setting.replaces = replaces;
    settings.set(key, setting);
    if (key === 'nrfiles') state.fileCount = Number(value ?? 1);
    if (key === 'filename') addFiles(state, setting);
  };

  for (const stage of STAGES) {
    for (const assignment of assignments) {
      const { option, line, name, uses } = assignment;
      // fio sorts the lines before it replaces their variables.
      const order = uses.length === 0 || lineName(line) === name ? option?.order : undefined;
      if (option && !option.engines && order === stage) apply(assignment);
    }
  }
  const engine = engineOf(state);
  if (engine !== undefined && !section.isGlobal) dropForeignOptions(settings, engine);
  for (const assignment of assignments) {
    if (assignment.option && !assignment.option.engines) continue;
    const option = findOption(assignment.name, engine);
    assignment.engine = engine;
    assignment.option = option;
    if (option && (engine === undefined || option.engines?.includes(engine))) apply(assignment);
  }
  return state;
}

export function keyOf({ name }: FioOption): string {
  return OPPOSITES.get(name) ?? name;
}

/** The effective value, or else the default. Absent where only fio can tell it. */
export function valueOf(
  { settings }: Pick<SectionOptions, 'settings'>,
  key: string,
): Plain | undefined {
  const setting = settings.get(key);
  return setting ? storedValue(setting) : DEFAULTS.get(key);
}

/** In the terms of its key: `buffered=0` is stored as `direct=1`. */
export function storedValue({ option, value }: AppliedOption): Plain | undefined {
  if (!OPPOSITES.has(option.name) || value === undefined) return value;
  return typeof value === 'number' ? 100 - value : !value;
}

/** The engine's name, if it is one of fio's own. */
export function engineOf(
  state: Pick<SectionOptions, 'settings' | 'isIncomplete'>,
): string | undefined {
  const isOpen = state.isIncomplete && !state.settings.has('ioengine');
  return isOpen ? undefined : findEngine(String(valueOf(state, 'ioengine')))?.name;
}

export function isSetting(assignment: OptionLine): assignment is AppliedOption {
  return assignment.base !== undefined && assignment.problem === undefined;
}

function hasOption(assignment: OptionLine): assignment is AppliedOption {
  return assignment.option !== undefined;
}

/** The entries of a list of paths. A global list is split once for all its jobs. */
export const pathsOf = memoize(({ value }: AppliedOption): readonly string[] =>
  splitPaths(String(value)),
);

function splitLine(line: JobFileLine, section: JobSection, variables: Variables): OptionLine {
  const uses = findVariableUses(line.text);
  const whole = substitute(line.text, uses, variables);
  const equals = whole.indexOf('=');
  const name = equals < 0 ? whole : stripEnd(whole.slice(0, equals));
  const text = equals < 0 ? undefined : whole.slice(equals + 1);
  const option = findOption(name);
  const hasUnset = uses.some((use) => lookUp(variables, use.name) === undefined);
  const unknown = hasUnset ? 'variable' : findCalculation(text, option);
  // With all its fields from the start, each assignment has one shape, which is much faster.
  return {
    line,
    section,
    variables,
    uses,
    name,
    text,
    unknown,
    option,
    value: undefined,
    base: undefined,
    problem: undefined,
    engine: undefined,
    replaces: undefined,
  };
}

function findCalculation(text = '', option: FioOption | undefined): OptionLine['unknown'] {
  if (MACHINE_KEYWORD.test(text)) return 'keyword';
  const kind = option?.type.kind;
  const isNumeric = kind === 'number' || kind === 'fractions' || kind === 'sizeRanges';
  return isNumeric && /^\([^)]*\d.*\)/.test(text.slice(0, 200)) ? 'arithmetic' : undefined;
}

/** The first folder of a list is put in front, even of an absolute path. */
function addFiles(
  state: Pick<SectionOptions, 'settings'> & { files: NamedFile[]; fileCount: number },
  filename: AppliedOption,
): void {
  const { settings, files } = state;
  const directory = settings.get('directory');
  const prefix = directory ? `${pathsOf(directory)[0] ?? ''}/` : '';
  const names = splitPaths(cleanText(String(filename.value)));
  state.fileCount = (files.length === 0 ? 0 : state.fileCount) + names.length;
  files.push(...names.map((name) => ({ path: prefix + name, filename, directory })));
  if (files.length <= LIMITS.namedFiles) return;
  throw new LimitExceeded(
    lineSpan(filename.line),
    `BenchLens reads at most ${grouped(LIMITS.namedFiles)} file names in a job.`,
  );
}

function dropForeignOptions(settings: Map<string, AppliedOption>, engine: string): void {
  for (const [key, setting] of settings) {
    const isForeign =
      setting.engine !== undefined && engineFamily(setting.engine) !== engineFamily(engine);
    if (isForeign) settings.delete(key);
  }
}

/** fio keeps a percentage apart from a size in bytes, so a later size does not end it. */
export function findLastingShare({
  option,
  value,
  replaces,
}: AppliedOption): AppliedOption | undefined {
  if (option.type.kind !== 'number' || !option.type.takesShare || typeof value !== 'number')
    return undefined;
  let share = replaces;
  while (typeof share?.value === 'number') share = share.replaces;
  const isShare = typeof share?.value === 'string' && share.value.endsWith('%');
  return isShare && share?.value !== neutralShare(option.name) ? share : undefined;
}

/** The percentage that changes nothing. */
export function neutralShare(name: string): string {
  return name.startsWith('offset') ? '0%' : '100%';
}
