// Applies a section's options to what it inherits, in fio's order.
import type { Plain } from '#common/plan/plan';
import { splitPaths } from '../options/forms';
import type { KbBase } from '../options/numbers';
import type { Option } from '../options/option';
import { defaultOf, engineFamily, findEngine, findOption } from '../options/table';
import { cleanText, readValue } from '../options/values';
import { stripEnd, type Line } from '../syntax/parse';
import type { Section } from './text';
import {
  findVariableUses,
  lookUp,
  MACHINE_KEYWORD,
  substitute,
  type Variables,
  type VariableUse,
} from './variables';

/** One option line, read with some values of its variables. */
export interface Assignment {
  readonly line: Line;
  readonly section: Section;
  readonly variables: Variables;
  readonly uses: readonly VariableUse[];
  /** This and `text`, which follows `=`, have their variables replaced. */
  readonly name: string;
  readonly text: string | undefined;
  /** Why only fio itself can tell the value. */
  readonly unknown: 'variable' | 'keyword' | 'arithmetic' | undefined;
  option?: Option | undefined;
  value?: Plain | undefined;
  base?: KbBase;
  /** Why fio refuses the value. */
  problem?: string | undefined;
  /** For a name that is not one of fio's own: the section's engine, if that is known here. */
  engine?: string | undefined;
  replaces?: Setting | undefined;
}

/** An assignment that has taken effect. */
export type Setting = Assignment & { readonly option: Option };

export interface NamedFile {
  readonly path: string;
  readonly filename: Setting;
  /** The setting that was put in front of its name. */
  readonly directory: Setting | undefined;
}

/** All options in force at the end of a section. */
export interface State {
  /** By canonical name. Each of two opposite options stands under the first one's name. */
  readonly settings: ReadonlyMap<string, Setting>;
  /** What `filename` has named so far. */
  readonly files: readonly NamedFile[];
  /** `nrfiles`, as `filename` has changed it. */
  readonly fileCount: number;
  /** The section's own lines, in the order of the text. */
  readonly assignments: readonly Assignment[];
  /** Some option may be set that is not known here. */
  readonly isIncomplete: boolean;
}

export const INITIAL_STATE: State = {
  settings: new Map(),
  files: [],
  fileCount: 1,
  assignments: [],
  isIncomplete: false,
};

const OPPOSITES = new Map(Object.entries({ buffered: 'direct', rwmixwrite: 'rwmixread' }));
const NOT_INHERITED = ['name', 'uid', 'gid'];
const STAGES = ['first', undefined, 'last'] as const;

export function applySection(inherited: State, section: Section, variables: Variables): State {
  const assignments = section.lines.map((line) => splitLine(line, section, variables));
  const settings = new Map(inherited.settings);
  if (!section.isGlobal) for (const name of NOT_INHERITED) settings.delete(name);
  const isIncomplete =
    inherited.isIncomplete ||
    section.isIncomplete ||
    assignments.some(({ name, unknown }) => unknown === 'variable' && name.includes('${'));
  const state = { ...inherited, settings, assignments, isIncomplete };

  const apply = (assignment: Assignment, option: Option): void => {
    const setting = Object.assign(assignment, { option });
    const key = keyOf(option);
    const replaces = settings.get(key);
    const base = !option.engines && settings.get('kb_base')?.value === '1000' ? 1000 : 1024;
    setting.base = base;
    if (setting.unknown) setting.value = option.type.kind === 'text' ? setting.text : undefined;
    else
      Object.assign(
        setting,
        readValue(option.type, setting.text, base, replaces?.value ?? defaultOf(option)),
      );
    if (setting.problem) return;
    setting.replaces = replaces;
    settings.set(key, setting);
    if (key === 'nrfiles') state.fileCount = Number(setting.value ?? 1);
    if (key === 'filename') Object.assign(state, addFiles(state, setting));
  };

  for (const stage of STAGES) {
    for (const assignment of assignments) {
      const { option, line } = assignment;
      // fio sorts the lines before it replaces their variables.
      const order = line.text.startsWith(assignment.name) ? option?.order : undefined;
      if (option && !option.engines && order === stage) apply(assignment, option);
    }
  }
  const engine = engineOf(state);
  if (engine !== undefined && !section.isGlobal) dropForeignOptions(settings, engine);
  for (const assignment of assignments) {
    if (assignment.option && !assignment.option.engines) continue;
    const option = findOption(assignment.name, engine);
    Object.assign(assignment, { engine, option });
    if (option && (engine === undefined || option.engines?.includes(engine)))
      apply(assignment, option);
  }
  return state;
}

export function keyOf({ name }: Option): string {
  return OPPOSITES.get(name) ?? name;
}

/** The effective value, or else the default. Absent where only fio can tell it. */
export function valueOf({ settings }: Pick<State, 'settings'>, key: string): Plain | undefined {
  const setting = settings.get(key);
  if (!setting) {
    const option = findOption(key);
    return option && defaultOf(option);
  }
  const { option, value } = setting;
  if (option.name === key || value === undefined) return value;
  return typeof value === 'number' ? 100 - value : !value;
}

/** The engine's name, if it is one of fio's own. */
export function engineOf(state: Pick<State, 'settings' | 'isIncomplete'>): string | undefined {
  const isOpen = state.isIncomplete && !state.settings.has('ioengine');
  return isOpen ? undefined : findEngine(String(valueOf(state, 'ioengine')))?.name;
}

export function isSetting(assignment: Assignment): assignment is Setting {
  return assignment.base !== undefined && assignment.problem === undefined;
}

function splitLine(line: Line, section: Section, variables: Variables): Assignment {
  const uses = findVariableUses(line.text);
  const whole = substitute(line.text, uses, variables);
  const equals = whole.indexOf('=');
  const name = equals < 0 ? whole : stripEnd(whole.slice(0, equals));
  const text = equals < 0 ? undefined : whole.slice(equals + 1);
  const option = findOption(name);
  const hasUnset = uses.some((use) => lookUp(variables, use.name) === undefined);
  const unknown = hasUnset ? 'variable' : findCalculation(text, option);
  return { line, section, variables, uses, name, text, unknown, option };
}

function findCalculation(text = '', option: Option | undefined): Assignment['unknown'] {
  if (MACHINE_KEYWORD.test(text)) return 'keyword';
  const kind = option?.type.kind;
  const isNumeric = kind === 'number' || kind === 'fractions' || kind === 'sizeRanges';
  return isNumeric && /^\([^)]*\d.*\)/.test(text.slice(0, 200)) ? 'arithmetic' : undefined;
}

/** The first folder of a list is put in front, even of an absolute path. */
function addFiles(state: State, filename: Setting): Pick<State, 'files' | 'fileCount'> {
  const directory = state.settings.get('directory');
  const prefix = directory ? `${splitPaths(String(directory.value))[0] ?? ''}/` : '';
  const added = splitPaths(cleanText(String(filename.value))).map((name) => ({
    path: prefix + name,
    filename,
    directory,
  }));
  const before = state.files.length === 0 ? 0 : state.fileCount;
  return { files: [...state.files, ...added], fileCount: before + added.length };
}

function dropForeignOptions(settings: Map<string, Setting>, engine: string): void {
  for (const [key, setting] of settings) {
    const isForeign =
      setting.engine !== undefined && engineFamily(setting.engine) !== engineFamily(engine);
    if (isForeign) settings.delete(key);
  }
}
