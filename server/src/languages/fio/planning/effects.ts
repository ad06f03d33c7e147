// What a run executes, and what it does that a plan cannot list.
import { uniqueBy } from '#common/lists';
import type { FioFile, FioJob } from '#common/plan/fio';
import type { Command, UnlistedEffect, Write } from '#common/plan/plan';
import { shortened, sizeText } from '#common/words';
import { countClones, reportedName, textOf, type Job } from '../model/job';
import { engineOf, type OptionLine, type AppliedOption } from '../model/state';
import { isVariableName } from '../model/variables';
import { findEngine } from '../options/table';
import { lineSpan } from '../syntax/parse';
import { originIn } from './files';

type UnlistedJobEffect = Omit<UnlistedEffect, 'rd'>;

/** These make a program load other code, or change what a shell runs. */
const ACTIVE_VARIABLE =
  /^(?:LD_\w*|DYLD_\w*|BASH_\w*|BC_\w*|PATH|ENV|IFS|SHELLOPTS|PS4|GCONV_PATH|GLIBC_TUNABLES)$/;

/** `settings` are all lines of the run, since fio loads an engine even if a later line replaces it. */
export function listCommands(jobs: readonly Job[], settings: readonly AppliedOption[]): Command[] {
  const libraries = settings
    .filter(({ option, value }) => option.name === 'ioengine' && !findEngine(String(value)))
    .map(({ value, line }): Command => ({
      kind: 'library',
      command: `loads the library ${String(value).replace(/^external:/, '')}`,
      keyword: 'ioengine',
      span: lineSpan(line),
    }));
  return uniqueBy(
    [...libraries, ...jobs.flatMap(listJobCommands)],
    ({ keyword, command }) => `${keyword} ${command}`,
  );
}

function listJobCommands(job: Job): Command[] {
  const toCommand = (kind: Command['kind'], keyword: string, command: string): Command => ({
    kind,
    command,
    keyword,
    span: originIn(job, keyword, 'ioengine').span,
  });
  // fio appends the job's name without quotes, so the shell reads that too.
  const names = countClones(job) > 1 ? [reportedName(job), job.section.name] : [reportedName(job)];
  const commands = ['prerun', 'postrun'].flatMap((when) => {
    const text = textOf(job, `exec_${when}`);
    return text === undefined
      ? []
      : names.map((name) =>
          toCommand('shell', `exec_${when}`, `${text} > ${name}.${when}.txt 2>&1`),
        );
  });
  const engine = findEngine(engineOf(job) ?? '');
  if (engine?.data === 'program') {
    const words = [textOf(job, 'program'), textOf(job, 'arguments')].filter(Boolean).join(' ');
    commands.push(
      ...names.map((name) =>
        toCommand(
          'shell',
          'program',
          words.replaceAll('%n', () => name),
        ),
      ),
    );
  }
  if (engine?.data === 'remote') {
    const where = [...job.settings.values()]
      .filter(({ option }) => option.engines && !option.isSecret && !option.isReporting)
      .map(({ name, text }) => (text === undefined ? name : `${name}=${text}`));
    const files = job.files.map(({ path }) => `filename=${path}`);
    const text = [
      `rw=${textOf(job, 'rw')} through ${engine.name}, on data that BenchLens cannot check:`,
      ...where,
      ...files,
    ];
    commands.push(toCommand('remote', 'ioengine', text.join(' ').replace(/:$/, '')));
  }
  return commands;
}

/** What is not on the allow list is refused, with its own reason or a general one. */
export function listUnlistedOptions(job: Job, hasLaterRuns: boolean): UnlistedJobEffect[] {
  const found: UnlistedJobEffect[] = [];
  const add = (name: string, key: string, reason: string): void => {
    found.push({ name, reason, span: originIn(job, key).span });
  };
  for (const [key, { option }] of job.settings) {
    if (!option.effects)
      add(option.name, key, option.unlisted ?? 'BenchLens does not know what it changes.');
  }
  const engine = findEngine(engineOf(job) ?? '');
  if (engine?.data === 'unlisted') {
    add(
      `ioengine=${engine.name}`,
      'ioengine',
      'This engine can change a file or a device in other ways than by writing and trimming.',
    );
  }
  if (textOf(job, 'protocol') === 'unix') {
    add(
      'protocol=unix',
      'protocol',
      'A job that listens first deletes any file at the socket’s path.',
    );
  }
  if (hasLaterRuns && textOf(job, 'exit_what') === 'all') {
    add(
      'exit_what=all',
      'exit_what',
      'It also ends the later jobs, which BenchLens runs separately.',
    );
  }
  if (/\$jobname/i.test(job.section.name))
    add('$jobname', '', 'In a section name, it makes fio loop forever. Rename the section.');
  return found;
}

/** Takes all lines of a run, since a `filename` or `directory` counts even after it is replaced. */
export function listUnlistedValues(settings: readonly AppliedOption[]): UnlistedJobEffect[] {
  return settings.flatMap((setting) => {
    const { option, text = '', line } = setting;
    const reason = findUncertainty(setting);
    return reason
      ? { name: `${option.name}=${shortened(text)}`, reason, span: lineSpan(line) }
      : [];
  });
}

function findUncertainty({
  option,
  unknown,
  value,
  text = '1',
}: AppliedOption): string | undefined {
  if (unknown && !option.isSecret)
    return 'Its value is calculated on the target, so BenchLens cannot check it. Write the number, or use a variable.';
  if (option.effects !== 'listed') return undefined;
  if (option.type.kind === 'boolean' && !/^\s*[01]$/.test(text)) return 'Write 0 or 1.';
  const isNegative = [value].flat().some((one) => typeof one === 'number' && one < 0);
  return isNegative
    ? 'fio reads a negative number as a very large one. Use a positive number.'
    : undefined;
}

export function listUnlistedFiles({ files }: FioJob): UnlistedJobEffect[] {
  return files.flatMap(({ path, role, effects, option, span }) => {
    if (role === 'data' && path === '-') {
      return {
        name: `${option}=-`,
        reason:
          'It uses standard input or output, which BenchLens needs for the run. Name a file instead.',
        span,
      };
    }
    return role === 'tree' && effects.some((effect) => effect !== 'read')
      ? {
          name: 'opendir',
          reason:
            'The job can change or delete any file below the folder. Name the files with filename, or only read them and remove size.',
          span,
        }
      : [];
  });
}

export function listUnlistedVariables(lines: readonly OptionLine[]): UnlistedJobEffect[] {
  return lines.flatMap(({ uses, line }) =>
    uses
      .filter(({ name }) => ACTIVE_VARIABLE.test(name) || !isVariableName(name))
      .map(({ name, start, end }) => ({
        name: `\${${shortened(name)}}`,
        reason:
          'fio receives variables as environment variables, where this name is not safe. Choose another name.',
        span: lineSpan(line, start, end),
      })),
  );
}

/** Absent for a file that is only read. */
export function classifyWrite({
  role,
  effects,
  bytes,
}: FioFile): Pick<Write, 'kind' | 'detail'> | undefined {
  const has = (effect: FioFile['effects'][number]): boolean => effects.includes(effect);
  if (effects.every((effect) => effect === 'read')) return undefined;
  if (role === 'memory') return { kind: 'format', detail: 'overwritten by the I/O buffers' };
  if (role !== 'data' && role !== 'tree') return { kind: 'side', detail: SIDE_FILES[role] };
  const isWritten = has('write') || has('trim') || has('overwrite');
  const layout = bytes
    ? `if it is missing or shorter than ${sizeText(bytes)}`
    : 'if it is a regular file';
  const parts = [
    has('layout') ? `recreated ${layout}` : has('create') && 'created if it is missing',
    (has('write') || has('overwrite')) && 'written',
    has('trim') && 'trimmed',
    has('delete') && 'deleted',
  ];
  const isLost = has('delete') || (has('layout') && !bytes);
  const kind = isWritten ? 'data' : isLost ? 'format' : 'create';
  return { kind, detail: parts.filter(Boolean).join(', then ') };
}

const SIDE_FILES = {
  log: 'a log is written',
  state: 'the state of the verification is written',
  dump: 'blocks that fail verification are written',
  output: 'the output of a command is written',
  input: 'read',
} as const;
