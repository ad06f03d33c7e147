// Checks each option line by itself: whether fio takes its name and its value.
import { nearest } from '#common/nearest';
import { spanInLine } from '#common/span';
import { VARIABLE_ADVICE } from '#common/variableAdvice';
import { grouped, listed, shortened } from '#common/words';
import { replacement } from '#server/languages/shared/findings';
import type { FioReporter } from '../findings';
import { FIO_LIMITS } from '../limits';
import type { JobFile } from '../model/jobFile';
import { isSetting, type OptionLine, type AppliedOption } from '../model/state';
import { listCommentedFlags } from '../model/text';
import { isVariableName } from '../model/variables';
import { ENGINES } from '../options/engines';
import { releaseText, type FioOption } from '../options/option';
import { findEngine, findOption, listEnginesWith, OPTIONS, spellingsOf } from '../options/table';
import { readValue } from '../options/values';
import { listVariableUses } from '../secrets';
import { lineSpan, nameSpan, valueSpan } from '../syntax/parse';
import { removeLine, rewrite } from './edits';
import { checkReading } from './readings';

const SPELLINGS = OPTIONS.filter(({ isForProfile }) => !isForProfile).flatMap(spellingsOf);

/** What people write for an option, from habit or from another tool. */
const OTHER_NAMES = new Map(
  Object.entries({
    block_size: 'bs',
    engine: 'ioengine',
    depth: 'iodepth',
    qd: 'iodepth',
    queue_depth: 'iodepth',
    jobs: 'numjobs',
    duration: 'runtime',
    file: 'filename',
    dir: 'directory',
    block: 'bs',
    threads: 'numjobs',
    numruns: 'loops',
    warmup: 'ramp_time',
  }),
);

/** fio takes these only as flags of its command. */
const COMMAND_FLAGS = new Set(
  'output output-format minimal append-terse terse-version eta eta-newline eta-interval status-interval readonly section debug parse-only showcmd client server aux-path alloc-size max-jobs warnings-fatal idle-prof bandwidth-log'.split(
    ' ',
  ),
);

const SWITCH_WORDS = new Map(
  Object.entries({ true: '1', yes: '1', on: '1', false: '0', no: '0', off: '0' }),
);

export function checkOptions(file: JobFile, report: FioReporter): void {
  const hasProfile = file.assignments.some(({ name }) => name === 'profile');
  for (const assignment of file.assignments) {
    const { option, problem, section, line, name, text = '', uses } = assignment;
    // A text above the first section has its finding already.
    if (!section.header && file.sections.length > 1) continue;
    if (uses.length > 0 && Buffer.byteLength(name + text) >= FIO_LIMITS.lineBytes) {
      const message = `After its variables are replaced, this line is longer than fio's limit of ${grouped(FIO_LIMITS.lineBytes)} bytes. Shorten it.`;
      report.add('long-line', lineSpan(line), message);
    } else if (!option) reportUnknown(assignment, report);
    else if (option.type.kind === 'obsolete')
      reportObsolete(assignment, option, option.type.isRefused, report);
    else if (problem) reportValue(assignment, option, report);
    else if (option.isForProfile && !hasProfile) reportProfileOption(assignment, report);
    else if (isSetting(assignment)) checkSetting(assignment, file, report);
    else reportEngine(assignment, file, report);
  }
}

export function checkVariables(
  file: JobFile,
  mustUse: readonly string[],
  report: FioReporter,
): void {
  const uses = listVariableUses(file);
  const swept = new Set(file.sweeps.map(({ name }) => name));
  for (const { name, span, value } of uses) {
    if (value !== undefined) continue;
    const shown = shortened(name);
    const [, plain] = /^(\w+):?[-=?]/.exec(name) ?? [];
    if (!isVariableName(name)) {
      const message = `fio does not support shell syntax such as default values. It looks for a variable called '${shown}', and replaces it with empty text. Use only the variable's name.`;
      report.add('undefined-variable', span, message, { write: plain && `\${${plain}}` });
    } else if (swept.has(name)) {
      const message = `The variable '${shown}' is swept for only some of the jobs that use it, and has no value in the others. Move the sweep above [global], or give the variable a value. ${VARIABLE_ADVICE}`;
      report.add('undefined-variable', span, message);
    } else {
      const message = `The variable '${shown}' has no value, so fio would replace it with empty text. ${VARIABLE_ADVICE}`;
      report.add('undefined-variable', span, message);
    }
  }
  for (const name of mustUse) {
    const given = file.environment.variables[name];
    if (uses.some((use) => use.name === name && use.value === given)) continue;
    const reason = swept.has(name) ? 'a sweep sets it' : `the job file does not use \${${name}}`;
    report.add(
      'unused-variable',
      spanInLine(file.root.path, 1, 1, 1),
      `The value given for the variable '${name}' has no effect, because ${reason}.`,
    );
  }
}

/** The first release that takes a line, and the part of the line that needs it. */
export function findRequirement({ option, value, text = '', name, engine }: AppliedOption): {
  release: number;
  name: string;
} {
  const { type, since = 0 } = option;
  const [word = ''] = text.split(/[,:]/, 1);
  const ofChoice =
    type.kind === 'choice' && type.since && Object.hasOwn(type.since, word) ? type.since[word] : 0;
  const ofValue = (option.name === 'ioengine' ? findEngine(String(value))?.since : ofChoice) ?? 0;
  if (ofValue > since) return { release: ofValue, name: `${name}=${word}` };
  return { release: Math.max(since, RENAMED.get(name) ?? 0, engine === 'libblkio' ? 34 : 0), name };
}

/** New names of older options. */
const RENAMED = new Map(Object.entries({ log_window_value: 37, plids: 38, plid_select: 38 }));

function checkSetting(setting: AppliedOption, { environment }: JobFile, report: FioReporter): void {
  const { line, option, unknown, value } = setting;
  const { release, name } = findRequirement(setting);
  if (release > environment.release) {
    const message = `${name} needs fio ${releaseText(release)} or later, but the file is checked against fio ${releaseText(environment.release)}. If you use a later fio, change "fioVersion" in benchlens.json.`;
    report.add('newer-fio', lineSpan(line), message);
  }
  if (unknown === 'arithmetic') {
    const message =
      'Only some builds of fio support arithmetic in parentheses. Others refuse or misread the line. Write the result as a plain number.';
    report.add('build-dependent', valueSpan(line), message);
  }
  if (option.name === 'ioengine' && !unknown) checkEngine(setting, String(value), report);
  else checkReading(setting, report);
}

function checkEngine(setting: AppliedOption, name: string, report: FioReporter): void {
  if (findEngine(name)) return;
  const span = valueSpan(setting.line);
  if (/^external:|\/|\.(so|o|dll|dylib)\b/.test(name)) {
    report.add(
      'unknown-engine',
      span,
      'fio loads this engine as a library, so its options are not checked.',
      { severity: 'info' },
    );
    return;
  }
  const plain = name.slice(0, 200).replace(/^[\s"']+|["']$/g, '');
  const meant = report.hasFewFindings
    ? nearest(
        plain,
        ENGINES.map((engine) => engine.name),
      )
    : undefined;
  const blank = /^\s/.test(name)
    ? ' The space after = is read as part of the name. Remove it.'
    : '';
  const message = `fio has no engine called '${shortened(name)}', so it looks for a library of that name.${blank || (meant ? ` Did you mean ${meant}?` : '')}`;
  report.add('unknown-engine', span, message, {
    fix: meant ? rewrite(setting, `ioengine=${meant}`) : undefined,
  });
}

function reportUnknown(assignment: OptionLine, report: FioReporter): void {
  const { line, name, text, unknown, engine, uses } = assignment;
  if (unknown === 'variable' && name.includes('${')) return;
  const bare = name.replace(/^-+/, '');
  const spaced = /^(\w+)(?:\s*:\s*|\s+)(\S.*)$/s.exec(bare);
  const meant = report.hasFewFindings ? findMeant(spaced?.[1] ?? bare) : undefined;
  const value = spaced && text === undefined ? spaced[2] : text;
  const corrected = meant && (value === undefined ? meant : `${meant}=${value.trimStart()}`);
  let advice = meant ? ` Did you mean ${spaced ? shortened(corrected ?? '') : meant}?` : '';
  if (COMMAND_FLAGS.has(bare)) advice = ` It is a command-line option of fio: fio --${bare}.`;
  else if (/^(\/[/*]|!|\*|')/.test(name)) advice = ' A comment begins with # or ;.';
  const isMeant =
    meant !== undefined && !COMMAND_FLAGS.has(bare) && (!spaced || text === undefined);
  const fix =
    uses.length > 0 && !spaced && line.text.startsWith(name) && meant
      ? replacement(`Change to ${meant}`, nameSpan(line), meant)
      : rewrite(assignment, corrected ?? '');
  const what =
    name === ''
      ? 'This line has no option name.'
      : `fio has no option called '${shortened(name)}'.`;
  if (engine !== undefined) {
    report.add('unknown-option', nameSpan(line), what + advice, {
      fixes: [isMeant ? fix : undefined, removeLine(line)],
    });
  } else if (isMeant || !/^[\w-]+$/.test(name)) {
    report.add(
      'unknown-option',
      nameSpan(line),
      `${what}${advice} The line is valid only if the job's engine adds this option.`,
      { severity: 'warning', fix: isMeant ? fix : undefined },
    );
  }
}

function findMeant(name: string): string | undefined {
  const plain = name.trim().toLowerCase().replaceAll('-', '_');
  if (findOption(plain) && !OTHER_NAMES.has(plain)) return plain;
  const started = SPELLINGS.filter((spelling) => plain.length > 3 && spelling.startsWith(plain));
  return (
    OTHER_NAMES.get(plain) ??
    nearest(plain, SPELLINGS) ??
    started.toSorted((a, b) => a.length - b.length)[0]
  );
}

function reportEngine(
  { line, name, engine, section }: OptionLine,
  file: JobFile,
  report: FioReporter,
): void {
  const owners = `${name} is an option of ${listed(listEnginesWith(name))}`;
  if (listCommentedFlags(file).has('ioengine') && !file.stateOf(section).settings.has('ioengine')) {
    const message = `${owners}, so fio accepts it only with --ioengine on its command line. To run the file in BenchLens, add an ioengine line.`;
    report.add('wrong-engine', nameSpan(line), message, { severity: 'warning' });
    return;
  }
  const where = section.isGlobal ? 'the engine in this global section is' : 'this job uses';
  report.add(
    'wrong-engine',
    nameSpan(line),
    `${owners}, but ${where} ${engine}. Change ioengine, or remove this line.`,
    {
      fix: removeLine(line),
    },
  );
}

function reportProfileOption({ line, name }: OptionLine, report: FioReporter): void {
  const meant = OTHER_NAMES.get(name);
  const message = `${name} has no effect, because only one of fio's built-in profiles uses it.${meant ? ` Did you mean ${meant}?` : ''}`;
  const fixes = [
    meant ? replacement(`Change to ${meant}`, nameSpan(line), meant) : undefined,
    removeLine(line),
  ];
  report.add('ignored-option', nameSpan(line), message, { fixes });
}

function reportObsolete(
  { line, problem }: OptionLine,
  { name, doc }: FioOption,
  isRefused: boolean,
  report: FioReporter,
): void {
  const isError = isRefused || problem !== undefined;
  const message = `fio ${isError ? 'no longer accepts' : 'ignores'} ${name}. ${doc.replaceAll('`', '')} Remove this line.`;
  report.add('obsolete-option', nameSpan(line), message, {
    severity: isError ? 'error' : 'warning',
    fix: removeLine(line),
  });
}

function reportValue(assignment: OptionLine, { type }: FioOption, report: FioReporter): void {
  const { line, name, text, problem, uses, base = 1024 } = assignment;
  const plain = (text ?? '').slice(0, 200).replace(/^[\s="']+|["',]+$/g, '');
  const isValid = (value: string): boolean => !readValue(type, value, base).problem;
  const [, variable] = /^\$\(?(\w+)\)?$/.exec(plain) ?? [];
  const choices = type.kind === 'choice' && report.hasFewFindings ? Object.keys(type.choices) : [];
  const candidates = [
    type.kind === 'boolean' && plain === '' ? '1' : plain,
    plain.toLowerCase(),
    SWITCH_WORDS.get(plain.toLowerCase()),
    nearest(plain, choices),
  ];
  const meant = variable
    ? `\${${variable}}`
    : candidates.find((one) => one !== undefined && one !== '' && isValid(one));
  const notes = [
    variable && ' A variable needs braces, as in ${NAME}.',
    /^\s/.test(text ?? '') &&
      isValid(plain) &&
      ' The space after = is read as part of the value. Remove it.',
    uses.length > 0 &&
      ` After its variables are replaced, the value is '${shortened(text ?? '')}'.`,
  ];
  const fix = meant === undefined ? undefined : rewrite(assignment, `${name}=${meant}`);
  const bare = type.kind === 'flag' && text === '' ? rewrite(assignment, name) : undefined;
  report.add('bad-value', valueSpan(line), `${name} ${problem}.${notes.filter(Boolean).join('')}`, {
    fix: fix ?? bare,
  });
}
