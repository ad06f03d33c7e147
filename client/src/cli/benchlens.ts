#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { VDBENCH_VERSIONS } from '#common/configuration/vdbenchVersions';
import { errorCode } from '#common/errors';
import { LANGUAGE_IDS } from '#common/languages';
import { hideSecrets } from '#common/secrets';
import { version } from '../../../package.json';
import { EXIT, reportError, type ResultsOptions } from './command';
import { examplesText } from './examples';
import type { SideOption } from './turns';

const PROFILE = 'a Vdbench profile, a fio job file or a Molpro input';
const RUN_ID = "the run's id; needed only if several runs are in progress";

const sideOptions: SideOption[] = [];

const program = new Command('benchlens')
  .description(
    'Measures storage. It checks and runs Vdbench profiles, fio job files and Molpro inputs, and stores and compares their results.',
  )
  .version(version)
  .configureOutput({ outputError: (text, write) => write(hideSecrets(text)) })
  .showHelpAfterError('Add --help to see the options and an example.')
  .exitOverride();

withFormatOption(program.command('new'))
  .description('write a profile from a template or an observed load, or list the templates')
  .argument('[template]', 'the name of a template; leave it out to list them')
  .option('--out <file>', 'the file to write')
  .option('--place <path>', 'the folder or block device for the test data')
  .option('--size <size>', 'the size of the test data, such as 4g')
  .option('--observe <device>', 'imitate the load on this block device; only its counters are read')
  .option('--seconds <n>', 'how long to observe the device (default: 30)', wholeNumberUpTo(86_400))
  .option(
    '--target <name>',
    'the machine that has the device: local, or a target in benchlens.json',
  )
  .option('--iostat <file>', 'imitate the load in this output of iostat -x; - is standard input')
  .option('--device <name>', 'the device to take from the iostat output (default: the busiest)')
  .action(lazilyWithLogin(async () => (await import('./new')).newProfile));

withProfileOptions(program.command('check'))
  .description('find errors and likely mistakes in profiles, without running anything')
  .argument('<file...>', 'Vdbench profiles, fio job files or Molpro inputs')
  .option('--disable <code>', 'do not show findings with this code (can be repeated)', collect)
  .action(lazily(async () => (await import('./check')).check));

withProfileOptions(program.command('plan'))
  .description('show what a profile would measure, write and execute, without running it')
  .argument('<file>', PROFILE)
  .action(lazily(async () => (await import('./plan')).plan));

withRunOptions(program.command('run'))
  .description('run a profile, and show and store its result')
  .action(lazilyWithLogin(async () => (await import('./run')).run));

withSideOptions(withRunOptions(program.command('ab')))
  .description(
    'find out which of two or more configurations (sides) is better, by running them in turns',
  )
  .option(
    '--side-target <name:target>',
    'the target on which a side runs (can be repeated)',
    collectSide('--side-target'),
  )
  .option(
    '--rounds <n>',
    'how many turns each side takes (default: 6, rounded up to a multiple of the number of sides)',
    wholeNumberUpTo(1000, 2),
  )
  .option(
    '--seed <n>',
    'repeat the order of turns of an earlier comparison, which printed this seed',
    wholeNumberUpTo(2 ** 31, 0),
  )
  .action(lazilyWithLogin(async () => (await import('./run')).ab));

withProfileOptions(program.command('export'))
  .description('convert a Vdbench profile to a fio job file')
  .argument('<file>', 'a Vdbench profile')
  .option('--rd <name>', 'export only this rd (can be repeated)', collect)
  .option('--out <file>', 'the file to write (default: standard output)')
  .action(lazily(async () => (await import('./export')).exportJob));

withFormatOption(program.command('attach'))
  .description('show the progress of a run that was started earlier, and then its result')
  .argument('[id]', RUN_ID)
  .action(lazilyWithLogin(async () => (await import('./run')).attach));

withFormatOption(program.command('cancel'))
  .description('stop a run, and keep what it has measured')
  .argument('[id]', RUN_ID)
  .option('--give-up', 'mark the run as ended even if its target cannot be reached')
  .action(lazilyWithLogin(async () => (await import('./run')).cancel));

withSideOptions(withConsentOptions(withFormatOption(program.command('resume'))))
  .description('measure the remaining points of an interrupted, cancelled or failed run')
  .argument('<id>', 'the id of the run, from "benchlens results"')
  .option(
    '--var <name=value>',
    'the value of a secret variable, which is not stored with a result (can be repeated)',
    parseVariable,
  )
  .action(lazilyWithLogin(async () => (await import('./run')).resume));

withFormatOption(program.command('doctor'))
  .description("show a target's engines, memory, free space and block devices")
  .option('--target <name>', 'the machine to check: local, or a target in benchlens.json')
  .action(lazilyWithLogin(async () => (await import('./doctor')).doctor));

withFormatOption(program.command('scratch'))
  .description('list or delete the scratch data: the test files that runs have created')
  .argument('[path...]', 'only these paths, as the list shows them')
  .option('--target <name>', 'only the data on this target')
  .option('--remove', 'delete the data, except what another program has changed')
  .option('--yes', 'do not ask before deleting')
  .action(lazilyWithLogin(async () => (await import('./scratch')).scratch));

withFormatOption(program.command('results'))
  .description('list the stored results, newest first')
  .argument('[file]', 'only the results of this profile')
  .action(lazily(async () => (await import('./results')).results));

withFormatOption(program.command('label'))
  .description('label results; results with the same label are compared as one group')
  .argument('<text>', 'the label; an empty one removes it')
  .argument('<id...>', 'the ids of the results, from "benchlens results"')
  .action(lazily(async () => (await import('./results')).label));

withFormatOption(program.command('import'))
  .description('store the output of Vdbench, fio, Molpro, WinSAT, SPEC SFS or a solver as results')
  .argument('<path...>', 'files, or folders of them; - is standard input')
  .option('--label <text>', 'a label to keep with the results')
  .action(lazily(async () => (await import('./import')).importResults));

withComparingOptions(program.command('compare'))
  .description('show whether the results of side B are better or worse than those of side A')
  .argument(
    '<a>',
    'the side to compare against: a result id, a label, or last:N for the N results before the other side',
  )
  .argument('<b>', 'the side to judge, given in the same way')
  .action(lazily(async () => (await import('./compare')).compare));

withPoolingOption(withFormatOption(program.command('history')))
  .description('show how the results of a profile have changed over time')
  .argument('<file>', PROFILE)
  .option('--rd <name>', 'only this rd (can be repeated)', collect)
  .action(lazily(async () => (await import('./history')).history));

withFormatOption(program.command('prune'))
  .description('list or delete old results')
  .argument('[file]', 'only the results of this profile')
  .option('--older-than <age>', 'select the results older than this, such as 36h, 90d or 8w')
  .option(
    '--keep <n>',
    'select all but the latest n results of each profile',
    wholeNumberUpTo(1_000_000),
  )
  .option('--remove', 'delete the selected results, except baselines and runs in progress')
  .option('--yes', 'do not ask before deleting')
  .action(lazily(async () => (await import('./prune')).pruneResults));

withComparingOptions(program.command('report'))
  .description('write a report as HTML, CSV, Markdown or JUnit XML')
  .argument(
    '[id...]',
    'result ids, labels or last:N; two are compared (default: the latest result)',
  )
  .requiredOption(
    '--out <file>',
    'the file to write; its name must end in .html, .csv, .md or .xml',
  )
  .option('--mask-hosts', 'replace host names, addresses and serial numbers')
  .option(
    '--latency-limit <ms>',
    'also show the highest IOPS with a mean latency within this limit',
    parseAmount,
  )
  .action(lazily(async () => (await import('./report')).report));

program
  .command('lsp')
  .description('start the language server, for any editor')
  .option('--stdio', 'communicate over standard input and output (always on)')
  .option('--clientProcessId <pid>', 'exit when this process ends')
  .action(async () => (await import('#server')).startLanguageServer());

for (const command of [program, ...program.commands])
  command.addHelpText('after', examplesText(command.name()));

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
    'exit with status 1 unless the results show that no point is worse by more than this percentage',
    parseAmount,
  );
}

function withPoolingOption(command: Command): Command {
  return command.option(
    '--pool-hosts',
    'treat runs on different hosts of the same kind as repeats',
  );
}

function withRunOptions(command: Command): Command {
  return withConsentOptions(withProfileOptions(command))
    .argument('<file>', PROFILE)
    .option('--rd <name>', 'run only this rd (can be repeated)', collect)
    .option('--target <name>', 'the machine to run on: local, or a target in benchlens.json')
    .addOption(
      new Option('--engine <name>', 'the program that does the I/O')
        .choices(['auto', 'vdbench', 'fio', 'builtin', 'molpro'])
        .default('auto'),
    )
    .option('--smoke', 'smoke test: run each point for only two seconds')
    .option(
      '--repeat <n>',
      'measure each point n times, to see how much the figures vary',
      wholeNumberUpTo(1000),
    )
    .option('--label <text>', 'a label to keep with the result');
}

/** The three options fill one list, `sides`, since the order of the sides is that of their first mention. */
function withSideOptions(command: Command): Command {
  return command
    .option(
      '--side <name:var=value>',
      'a side, and the value of the variable $var on that side (can be repeated)',
      collectSide('--side'),
    )
    .option(
      '--side-setup <name:command>',
      'a shell command to run on its target before each turn of a side (can be repeated)',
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
    .option(
      '--allow-write <path>',
      'allow the run to overwrite this path; use HD:PATH for another host (can be repeated)',
      collect,
    )
    .option(
      '--allow-commands',
      "allow the run to execute the profile's commands and the set-up commands of sides",
    );
}

function withProfileOptions(command: Command): Command {
  const language = new Option('--language <name>', "the file's language, if it is not detected");
  const rules = new Option('--vdbench-version <version>', 'check against this version of Vdbench');
  return withFormatOption(command)
    .addOption(language.choices(LANGUAGE_IDS))
    .addOption(rules.choices(VDBENCH_VERSIONS))
    .option(
      '--var <name=value>',
      'the value of $name in the profile (can be repeated)',
      parseVariable,
    );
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
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function parseAmount(text: string): number {
  const digits = text.replace(/%$/, '');
  if (!/^\d*\.?\d+$/.test(digits))
    throw new InvalidArgumentError('Give a number, such as 5 or 0.5.');
  return Number(digits);
}
