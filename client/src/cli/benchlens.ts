#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { VDBENCH_VERSIONS } from '#common/configuration/vdbenchVersions';
import { errorCode } from '#common/errors';
import { LANGUAGE_IDS } from '#common/languages';
import { hideSecrets } from '#common/secrets';
import { version } from '../../../package.json';
import { EXIT, reportError, type ResultsOptions } from './command';
import type { SideOption } from './turns';

const sideOptions: SideOption[] = [];

const program = new Command('benchlens')
  .description('Checks and runs Vdbench profiles and Molpro inputs, and keeps what they measured.')
  .version(version)
  .configureOutput({ outputError: (text, write) => write(hideSecrets(text)) })
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride();

withFormatOption(program.command('new'))
  .description('write a profile from a template or an observed load, or list the templates')
  .argument('[template]', 'its name; without one, all are listed')
  .option('--out <file>', 'where to write it')
  .option('--place <path>', 'where its data goes')
  .option('--size <size>', 'how much data it uses, such as 4g')
  .option('--observe <device>', 'imitate the load on this block device, which is not opened')
  .option('--seconds <n>', 'how long to observe it (default: 30)', wholeNumberUpTo(86_400))
  .option('--target <name>', 'where that device is: local, or a target of benchlens.json')
  .option('--iostat <file>', 'imitate the load in this output of iostat -x; - is standard input')
  .option('--device <name>', 'which device of that output (default: the busiest)')
  .action(lazilyWithLogin(async () => (await import('./new')).newProfile));

withProfileOptions(program.command('check'))
  .description('report what is wrong with profiles, without running anything')
  .argument('<file...>')
  .option('--disable <code>', 'do not show this finding (repeats)', collect)
  .action(lazily(async () => (await import('./check')).check));

withProfileOptions(program.command('plan'))
  .description('list the runs of a profile, what they write and what they execute')
  .argument('<file>')
  .action(lazily(async () => (await import('./plan')).plan));

withRunOptions(program.command('run'))
  .description('run a profile and store the result')
  .action(lazilyWithLogin(async () => (await import('./run')).run));

withSideOptions(withRunOptions(program.command('ab')))
  .description('say which of two or more sides is better, by running them in turns')
  .option(
    '--side-target <name:target>',
    'where a side runs (repeats)',
    collectSide('--side-target'),
  )
  .option(
    '--rounds <n>',
    'how many turns each side takes (default: 6, or the next multiple of the sides)',
    wholeNumberUpTo(1000, 2),
  )
  .option(
    '--seed <n>',
    'take turns in the order that this seed gave before',
    wholeNumberUpTo(2 ** 31, 0),
  )
  .action(lazilyWithLogin(async () => (await import('./run')).ab));

withProfileOptions(program.command('export'))
  .description('write a profile as a job file for fio')
  .argument('<file>')
  .option('--rd <name>', 'export only this rd (repeats)', collect)
  .option('--out <file>', 'write it there, and not to standard output')
  .action(lazily(async () => (await import('./export')).exportJob));

withFormatOption(program.command('attach'))
  .description('follow a run that is still going')
  .argument('[id]', 'needed only where several runs are going')
  .action(lazilyWithLogin(async () => (await import('./run')).attach));

withFormatOption(program.command('cancel'))
  .description('stop a run that is still going, and keep what it has measured')
  .argument('[id]', 'needed only where several runs are going')
  .option('--give-up', 'close its record even if the target cannot be reached')
  .action(lazilyWithLogin(async () => (await import('./run')).cancel));

withSideOptions(withConsentOptions(withFormatOption(program.command('resume'))))
  .description('run the points that an unfinished record lacks')
  .argument('<id>', 'a record id, as benchlens results lists it')
  .option(
    '--var <name=value>',
    'the value of a secret, which no record keeps (repeats)',
    parseVariable,
  )
  .action(lazilyWithLogin(async () => (await import('./run')).resume));

withFormatOption(program.command('doctor'))
  .description("show a target's engines, memory, free space and block devices")
  .option('--target <name>', 'the target to look at')
  .action(lazilyWithLogin(async () => (await import('./doctor')).doctor));

withFormatOption(program.command('scratch'))
  .description('list the files that BenchLens has created, or remove them')
  .argument('[path...]', 'only these, as the list spells them')
  .option('--target <name>', 'only those on this target')
  .option('--remove', 'delete those that nothing else has changed')
  .option('--yes', 'do not ask first')
  .action(lazilyWithLogin(async () => (await import('./scratch')).scratch));

withFormatOption(program.command('results'))
  .description('list the stored results, of one profile or of all, newest first')
  .argument('[file]')
  .action(lazily(async () => (await import('./results')).results));

withFormatOption(program.command('label'))
  .description('give results a label, by which they are compared as one')
  .argument('<text>', 'the label; an empty one removes it')
  .argument('<id...>', 'record ids, as benchlens results lists them')
  .action(lazily(async () => (await import('./results')).label));

withFormatOption(program.command('import'))
  .description('store what Vdbench, fio, Molpro, WinSAT, SPEC SFS or a solver has measured')
  .argument('<path...>', 'files, or folders of them; - is standard input')
  .option('--label <text>', 'a label to keep with the results')
  .action(lazily(async () => (await import('./import')).importResults));

withComparingOptions(program.command('compare'))
  .description('say whether B is better than A, point by point')
  .argument('<a>', 'a record id, a label, or last:N for the N results before the other side')
  .argument('<b>', 'the same')
  .action(lazily(async () => (await import('./compare')).compare));

withPoolingOption(withFormatOption(program.command('history')))
  .description('show each point of a profile over its runs, and the run at which it changed')
  .argument('<file>')
  .option('--rd <name>', 'only this rd (repeats)', collect)
  .action(lazily(async () => (await import('./history')).history));

withFormatOption(program.command('prune'))
  .description('list the old results, of one profile or of all, or delete them')
  .argument('[file]')
  .option('--older-than <age>', 'those older than this, such as 36h, 90d or 8w')
  .option('--keep <n>', 'those beyond the latest n of each profile', wholeNumberUpTo(1_000_000))
  .option('--remove', 'delete them; a baseline and a run that is going always stay')
  .option('--yes', 'do not ask first')
  .action(lazily(async () => (await import('./prune')).pruneResults));

withComparingOptions(program.command('report'))
  .description('write results as a page, a sheet, Markdown or JUnit XML; two sides are compared')
  .argument('[id...]', 'record ids, labels or last:N; without any, the latest result')
  .requiredOption('--out <file>', 'a name that ends in .html, .csv, .md or .xml')
  .option('--mask-hosts', 'replace host names, addresses and serial numbers')
  .option('--latency-limit <ms>', 'also give the IOPS within this mean latency', parseAmount)
  .action(lazily(async () => (await import('./report')).report));

program
  .command('lsp')
  .description('start the language server, for any editor')
  .option('--stdio', 'talk over standard input and output, which is the only way')
  .option('--clientProcessId <pid>', 'end when this process does')
  .action(async () => (await import('#server')).startLanguageServer());

// A reader such as `head` may close the pipe early, which is no failure.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.usage;
});

/** Loads a command's code only when it runs, and makes its result or its error the exit status. */
function lazily<Given extends unknown[]>(
  load: () => Promise<(...given: Given) => number | Promise<number>>,
): (this: Command, ...given: Given) => Promise<void> {
  return async function (...given) {
    process.exitCode = await load()
      .then((command) => command(...given))
      .catch((error: unknown) => reportError(error, this.opts<ResultsOptions>()));
  };
}

/** The same for a command that may ask for a target's password. */
function lazilyWithLogin<Given extends unknown[]>(
  load: () => Promise<(...given: Given) => Promise<number>>,
): (this: Command, ...given: Given) => Promise<void> {
  return lazily(async () => {
    const [command, { withTerminalPrompts }] = await Promise.all([load(), import('./login')]);
    return (...given: Given) => withTerminalPrompts(() => command(...given));
  });
}

function withFormatOption(command: Command): Command {
  const format = new Option('--format <format>', 'text for people, or one JSON document');
  return command.addOption(format.choices(['text', 'json']).default('text'));
}

function withComparingOptions(command: Command): Command {
  return withPoolingOption(withFormatOption(command)).option(
    '--fail-on-regression <pct>',
    'exit with 1 unless a larger loss is ruled out',
    parseAmount,
  );
}

function withPoolingOption(command: Command): Command {
  return command.option('--pool-hosts', 'take runs on hosts that are alike for repeats');
}

function withRunOptions(command: Command): Command {
  return withConsentOptions(withProfileOptions(command))
    .argument('<file>')
    .option('--rd <name>', 'run only this rd (repeats)', collect)
    .option('--target <name>', 'where to run: local, or a target of benchlens.json')
    .addOption(
      new Option('--engine <name>', 'what does the I/O')
        .choices(['auto', 'vdbench', 'fio', 'builtin', 'molpro'])
        .default('auto'),
    )
    .option('--smoke', 'run every point for two seconds only')
    .option('--repeat <n>', 'run everything n times', wholeNumberUpTo(1000))
    .option('--label <text>', 'a label to keep with the result');
}

/** The three options fill one list, `sides`, since the order of the sides is that of their first mention. */
function withSideOptions(command: Command): Command {
  return command
    .option(
      '--side <name:var=value>',
      'a side, and the value that it gives $var (repeats)',
      collectSide('--side'),
    )
    .option(
      '--side-setup <name:command>',
      'a shell command to run on its target before each turn of a side (repeats)',
      collectSide('--side-setup'),
    )
    .hook(
      'preAction',
      (own) => void own.setOptionValue('sides', sideOptions.length > 0 ? sideOptions : undefined),
    );
}

function collectSide(flag: string): (text: string) => void {
  return (text) => void sideOptions.push({ flag, text });
}

function withConsentOptions(command: Command): Command {
  return command
    .option('--allow-write <path>', 'consent to overwrite this path, or HD:PATH (repeats)', collect)
    .option(
      '--allow-commands',
      "consent to execute the profile's commands, and those of a side's set-up",
    );
}

function withProfileOptions(command: Command): Command {
  const language = new Option(
    '--language <name>',
    "the file's language, where its content does not tell",
  );
  const rules = new Option('--vdbench-version <version>', 'check by the rules of this version');
  return withFormatOption(command)
    .addOption(language.choices(LANGUAGE_IDS))
    .addOption(rules.choices(VDBENCH_VERSIONS))
    .option('--var <name=value>', 'the value of $name in the profile (repeats)', parseVariable);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseVariable(
  assignment: string,
  earlier?: Record<string, string>,
): Record<string, string> {
  const equals = assignment.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  const name = assignment.slice(0, equals);
  // The parser's own error would print the value, which may be a secret.
  if (Object.hasOwn(earlier ?? {}, name))
    program.error(`error: --var gives ${name} twice. Give each variable one value.`);
  return { ...earlier, [name]: assignment.slice(equals + 1) };
}

function wholeNumberUpTo(most: number, least = 1): (text: string) => number {
  return (text) => {
    const count = /^\d+$/.test(text) ? Number(text) : -1;
    if (count >= least && count <= most) return count;
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

function parseAmount(text: string): number {
  const digits = text.replace(/%$/, '');
  if (!/^\d*\.?\d+$/.test(digits))
    throw new InvalidArgumentError('Give a number, such as 5 or 0.5.');
  return Number(digits);
}
