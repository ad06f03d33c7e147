import { dirname } from 'node:path';
import snippets from '../../../../../syntaxes/fio.snippets.json';
import { resolvePath } from '#common/paths';
import { spanInLine, startOf, type Position } from '#common/span';
import { sourceLines } from '#server/languages/shared/analysis';
import {
  MAX_ENTRIES,
  NO_SUGGESTIONS,
  snippetEntry,
  unlessComplete,
  withoutDoubling,
  withTypedFirst,
  type Completion,
  type Completions,
  type Suggestions,
  type Word,
} from '#server/languages/shared/completion';
import { completeDirective } from '#server/languages/shared/directives/features';
import { ALL_FINDINGS } from '../findings';
import { describeSubject } from '../model/directives';
import { reportedName } from '../model/job';
import type { JobFile } from '../model/jobFile';
import { engineOf, keyOf } from '../model/state';
import { SWEEP } from '../model/sweeps';
import { MACHINE_KEYWORDS } from '../model/variables';
import { ENGINES } from '../options/engines';
import type { FioOption } from '../options/option';
import { findEngine, findOption, OPTIONS } from '../options/table';
import { readValue } from '../options/values';
import { listVariableUses } from '../secrets';
import { findSection, findSectionBelow, findSet } from './cursor';
import { describeOption, SWEEP_DOC } from './hover';

interface Cursor {
  readonly file: JobFile;
  readonly at: Position;
  /** The line's text before the cursor, without its indentation. */
  readonly before: string;
  readonly after: string;
}

/** Suggestions for a word, which they replace. */
type Proposal = Suggestions & Word;

const NOTHING: Proposal = { ...NO_SUGGESTIONS, typed: '', rest: '' };

/** Taken one after another, these make a sound job. */
const LIKELIEST =
  'rw bs size direct ioengine iodepth runtime time_based filename directory numjobs group_reporting stonewall rwmixread ramp_time'.split(
    ' ',
  );

const RANKED = OPTIONS.filter(
  ({ type, isForProfile }) => type.kind !== 'obsolete' && !isForProfile,
).toSorted((a, b) => rank(a) - rank(b));

const INCLUDE: Completion = {
  label: 'include',
  kind: 'definition',
  text: 'include ',
  doc: 'Inserts the options of another file here.',
  continues: true,
};

const NAME_KEYWORDS = {
  $jobname: 'the section’s name',
  $jobnum: 'the clone’s number',
  $filenum: 'the file’s number',
};

export function getCompletions(file: JobFile, at: Position): Completions {
  const source = file.sources.find(({ path }) => path === at.file);
  const text = source && sourceLines(source)[at.line - 1];
  if (text === undefined || text.length > 8192) return { span: startOf(at), ...NO_SUGGESTIONS };
  const cursor = {
    file,
    at,
    before: text.slice(0, at.column - 1).trimStart(),
    after: text.slice(at.column - 1),
  };
  if (/^[#;]/.test(cursor.before)) {
    const own = proposeInComment(cursor);
    return own ? place(own, cursor) : completeQuestion(text, cursor);
  }
  return place(propose(cursor), cursor);
}

function rank({ name }: FioOption): number {
  return LIKELIEST.includes(name) ? LIKELIEST.indexOf(name) : LIKELIEST.length;
}

function place({ typed, rest, ...suggestions }: Proposal, { at, after }: Cursor): Completions {
  const span = spanInLine(at.file, at.line, at.column - typed.length, at.column + rest.length);
  return { span, ...withoutDoubling(suggestions, after.charAt(rest.length)) };
}

function wordAt(typed: string, { after }: Cursor, restPattern: RegExp): Word {
  return { typed, rest: restPattern.exec(after)?.[0] ?? '' };
}

function propose(cursor: Cursor): Proposal {
  const { before } = cursor;
  if (/[#;]/.test(before)) return NOTHING;
  if (before.startsWith('[')) return proposeHeader(cursor);
  if (before.startsWith('include '))
    return proposePaths(before.slice('include '.length), cursor, 'include');
  const [, name, value = ''] = /^([^=]*)=(.*)$/.exec(before) ?? [];
  const variable = /\$\{?\w{0,64}$/.exec(before.slice(-66))?.[0];
  if (variable !== undefined) return proposeVariables(variable, name?.trim(), cursor);
  if (name !== undefined) return proposeValues(name.trim(), value, cursor);
  return /^[\w-]*$/.test(before) ? proposeNames(cursor) : NOTHING;
}

/** A section may have any name, so only a start of `global` gets an offer. */
function proposeHeader(cursor: Cursor): Proposal {
  const word = wordAt(cursor.before.slice(1), cursor, /^[^\]#;]*\]?/);
  const isBegun = 'global'.startsWith(word.typed) && /^\]?$/.test(word.rest);
  const hasGlobal = cursor.file.sections.some(
    ({ header, isGlobal }) => header && isGlobal && header.number !== cursor.at.line,
  );
  if (!isBegun || hasGlobal || (word.rest !== '' && word.typed !== '')) return NOTHING;
  const entry: Completion = {
    label: 'global',
    kind: 'definition',
    text: 'global]',
    detail: 'options for all jobs below',
  };
  return { entries: [entry], isPartial: true, ...word };
}

function proposeNames(cursor: Cursor): Proposal {
  const { file, at, before, after } = cursor;
  const word = wordAt(before, cursor, /^[\w-]*/);
  const section = findSection(file, at);
  const state = section && file.stateOf(section);
  const engine = state && engineOf(state);
  const exact = findOption(before, engine);
  if (exact && word.rest === '' && standsAlone(exact)) return NOTHING;
  const others =
    state?.assignments.filter(
      ({ line }) => line.number !== at.line || line.source.path !== at.file,
    ) ?? [];
  const given = new Set(others.map(({ option }) => option && keyOf(option)));
  const fits = (option: FioOption): boolean =>
    option === exact ||
    (!given.has(keyOf(option)) &&
      (option.since ?? 0) <= file.environment.release &&
      (!option.engines || option.engines.includes(engine ?? '')));
  const hasValue = after.slice(word.rest.length).trimStart().startsWith('=');
  // Above the first section there can be no option, except in a file that others include.
  const isInSection =
    section && (section.header !== undefined || (file.sections.length === 1 && others.length > 0));
  const options = isInSection
    ? RANKED.filter(fits).map((option) =>
        toNameEntry(option, option.alias === before ? before : option.name, hasValue),
      )
    : [];
  const isAlone = after.slice(word.rest.length).trim() === '';
  const templates = Object.values(snippets).filter(
    (one) => isAlone && 'isFileTemplate' in one !== Boolean(isInSection),
  );
  const entries = [
    ...options,
    ...(isInSection && isAlone ? [INCLUDE] : []),
    ...templates.map(snippetEntry),
  ];
  return { entries: matching(entries, before), isPartial: true, ...word };
}

function standsAlone({ type }: FioOption): boolean {
  return type.kind === 'flag' || (type.kind === 'text' && type.isOptional === true);
}

function toNameEntry(option: FioOption, label: string, hasValue: boolean): Completion {
  const entry = { label, kind: 'keyword', doc: describeOption(option) } as const;
  return hasValue || standsAlone(option) ? entry : { ...entry, text: `${label}=`, continues: true };
}

/** The word itself, then what begins with it, then what holds it. */
function matching(entries: readonly Completion[], typed: string): Completion[] {
  const start = typed.toLowerCase();
  const score = ({ label }: Completion): number =>
    Number(label.toLowerCase() !== start) + Number(!label.toLowerCase().startsWith(start));
  return entries
    .filter(({ label }) => label.toLowerCase().includes(start))
    .toSorted((a, b) => score(a) - score(b));
}

function proposeValues(name: string, typed: string, cursor: Cursor): Proposal {
  const section = findSection(cursor.file, cursor.at);
  const option = findOption(name, section && engineOf(cursor.file.stateOf(section)));
  if (!option) return NOTHING;
  const { type } = option;
  if (type.kind === 'text' && (type.form === 'path' || type.form === 'paths')) {
    return option.name === 'filename_format'
      ? NOTHING
      : proposePaths(typed.replace(/^.*(?<!\\):/, ''), cursor, option.name);
  }
  if (!/^[\w./-]*$/.test(typed)) return NOTHING;
  const word = wordAt(typed, cursor, /^[^\s#;,]*/);
  const entries = listValues(option, cursor);
  const isSynonym =
    type.kind === 'choice'
      ? !readValue(type, typed, 1024).problem
      : option.name === 'ioengine' && findEngine(typed) !== undefined;
  const isComplete =
    word.rest === '' &&
    (isSynonym || /^\d/.test(typed) || entries.some(({ label }) => label === typed));
  if (!isComplete)
    return {
      ...unlessComplete(
        { entries: word.rest === '' ? matching(entries, typed) : entries, isPartial: true },
        word,
      ),
      ...word,
    };
  const withTyped = [
    ...entries.filter(({ label }) => label !== typed),
    { label: typed, kind: 'value' } as const,
  ];
  return { ...unlessComplete({ entries: withTyped, isPartial: true }, word), ...word };
}

function listValues({ name, type, examples = [] }: FioOption, { file, at }: Cursor): Completion[] {
  const toEntry = (label: string, detail = ''): Completion => ({
    label,
    kind: 'value',
    ...(detail !== '' && { detail }),
  });
  const exists = (since = 0): boolean => since <= file.environment.release;
  if (name === 'ioengine')
    return ENGINES.filter(({ since }) => exists(since)).map((engine) =>
      toEntry(engine.name, engine.doc),
    );
  if (name === 'wait_for') {
    const own = findSection(file, at)?.lastLine ?? 0;
    const above = file.sets
      .flatMap(({ jobs }) => jobs)
      .filter(({ section }) => section.lastLine < own);
    return [...new Set(above.slice(-MAX_ENTRIES).map(reportedName))]
      .toReversed()
      .map((label) => ({ label, kind: 'name' }));
  }
  if (type.kind === 'boolean' || type.kind === 'flag')
    return [toEntry('1', 'on'), toEntry('0', 'off')];
  if (type.kind !== 'choice') return examples.map((example) => toEntry(example));
  // An object lists the keys that are numbers first.
  return Object.entries(type.choices)
    .filter(([choice]) => exists(type.since?.[choice]))
    .toSorted(([a], [b]) => Number(a === '0') - Number(b === '0'))
    .map(([choice, meaning]) => toEntry(choice, meaning));
}

/** An existing file is never the first offer, since a job may overwrite it. */
function proposePaths(written: string, cursor: Cursor, option: string): Proposal {
  if (/[$"']|^\s/.test(written)) return NOTHING;
  const { file, at } = cursor;
  const cut = written.lastIndexOf('/') + 1;
  const word = wordAt(written.slice(cut), cursor, /^[^\s#;:/]*/);
  const isInclude = option === 'include';
  const folder = resolvePath(dirname(isInclude ? at.file : file.root.path), written.slice(0, cut));
  // The devices here need not be those of the target.
  const names = /^\/(dev|proc|sys)(\/|$)/.test(folder) ? [] : file.environment.files.list(folder);
  const wantsFolder = option === 'directory' || option === 'opendir';
  const found = names
    .filter(
      (name) =>
        name.startsWith(word.typed) &&
        !/^\.|[#;]/.test(name) &&
        (name.endsWith('/') || !wantsFolder),
    )
    .slice(0, MAX_ENTRIES)
    .map((name): Completion => {
      const text = isInclude ? name : name.replaceAll(':', '\\:');
      return name.endsWith('/')
        ? { label: name, kind: 'folder', text, continues: true }
        : { label: name, kind: 'file', text };
    });
  if (isInclude || word.typed + word.rest !== '')
    return { ...withTypedFirst({ entries: found, isPartial: true }, word), ...word };
  const fresh = ['', '2', '3']
    .map((number) => `scratch${number}.dat`)
    .find((name) => !names.includes(name));
  const first: Completion[] = wantsFolder
    ? [{ label: '.', kind: 'value', detail: 'this folder' }]
    : [{ label: fresh ?? 'new.dat', kind: 'value', detail: 'a new file' }];
  return { entries: wantsFolder && cut > 0 ? [] : [...first, ...found], isPartial: true, ...word };
}

function proposeVariables(typed: string, option: string | undefined, cursor: Cursor): Proposal {
  const { file, at } = cursor;
  const word = wordAt(typed, cursor, typed.includes('{') ? /^\w*\}?/ : /^\w*/);
  const elsewhere = listVariableUses(file).filter(
    ({ span }) => span.line !== at.line || span.file !== at.file,
  );
  const names = new Set([
    ...file.sweeps.map(({ name }) => name),
    ...Object.keys(file.environment.variables),
    ...elsewhere.map(({ name }) => name),
  ]);
  const keywords = Object.entries(option === 'filename_format' ? NAME_KEYWORDS : MACHINE_KEYWORDS);
  const variables = [...names].map((name): Completion => ({
    label: `\${${name}}`,
    kind: 'variable',
  }));
  const all = [
    ...variables,
    ...keywords.map(([label, detail]): Completion => ({ label, kind: 'variable', detail })),
  ];
  // In a command, `$name` may be the shell's own.
  const isCommand = option?.startsWith('exec_') === true && !typed.includes('{');
  const entries = isCommand
    ? []
    : all.filter(
        ({ label }) =>
          label.replace('{', '').toLowerCase().startsWith(typed.replace('{', '').toLowerCase()) &&
          (label.includes('{') || !typed.includes('{')),
      );
  const isClosed = word.rest === '}' && names.has(typed.slice(2));
  const suggestions = isClosed
    ? NO_SUGGESTIONS
    : unlessComplete({ entries: entries.slice(0, MAX_ENTRIES), isPartial: true }, word);
  return { ...suggestions, ...word };
}

/** The codes of findings, and the variable of a sweep. */
function proposeInComment(cursor: Cursor): Proposal | undefined {
  const [, code] =
    /^[#;]+\s*benchlens-ignore(?:-file)?\s(?:.*[\s,])?([\w-]*)$/.exec(cursor.before) ?? [];
  if (code !== undefined) {
    const word = wordAt(code, cursor, /^[\w-]*/);
    const entries = Object.entries(ALL_FINDINGS)
      .filter(([label, { severity }]) => severity !== 'error' && label.startsWith(code))
      .map(([label, { explanation }]): Completion => ({ label, kind: 'value', doc: explanation }));
    return { ...unlessComplete({ entries, isPartial: true }, word), ...word };
  }
  const [, rest] = /^[#;]+\s*benchlens-sweep:?\s+(.*)$/.exec(cursor.before) ?? [];
  if (rest === undefined) return undefined;
  if (!/^\w*$/.test(rest)) return NOTHING;
  const unset = listVariableUses(cursor.file).filter(
    ({ name, value }) => value === undefined && name.startsWith(rest),
  );
  const entries = [...new Set(unset.map(({ name }) => name))].map((label): Completion => ({
    label,
    kind: 'variable',
    text: `${label}=`,
  }));
  return { entries, isPartial: true, ...wordAt(rest, cursor, /^\w*/) };
}

function completeQuestion(text: string, { file, at, before, after }: Cursor): Completions {
  const shared = completeDirective(text.replace(/^(\s*);/, '$1#'), at, () => {
    const set = findSet(file, findSectionBelow(file, at));
    return set && describeSubject(set);
  });
  if (!shared) return { span: startOf(at), ...NO_SUGGESTIONS };
  const typed = /^[#;]+\s*([\w-]*)$/.exec(before)?.[1];
  if (typed === undefined || !SWEEP.startsWith(typed.toLowerCase())) return shared;
  const isLast = after.replace(/^[\w-]*/, '') === '';
  const sweep: Completion = {
    label: SWEEP,
    kind: 'keyword',
    doc: SWEEP_DOC,
    ...(isLast && { text: `${SWEEP} `, continues: true }),
  };
  return { ...shared, entries: [...shared.entries, sweep] };
}
