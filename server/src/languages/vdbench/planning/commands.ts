import type { Command, Write } from '#common/plan/plan';
import { hideInCommand } from '#common/plan/secrets';
import type { Secrets } from '#common/secrets';
import {
  allSettings,
  itemSpan,
  setting,
  textOf,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { systemOf } from '../model/hosts';
import type { RdJob } from '../model/jobs';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { wholeLine } from '../syntax/line';

/** A shell reads nothing into a word of these characters. */
const SHELL_SAFE = /^[\w.:-]+$/;

const CLOUD_FORMAT = "(a format deletes the object store's container and creates it again)";

/** Every shell command and Java class that the profile makes Vdbench execute. */
export function listCommands(
  profile: Profile,
  writes: readonly Write[],
  secrets: Secrets,
): Command[] {
  const { general, catalogs, jobs } = profile;
  const aroundFormat = itemsAroundFormat(profile, writes);
  const clouds = new Set(catalogs.fsd.members.flatMap((fsd) => setting(fsd, 'cloud') ?? []));
  const commands = [
    ...commandItems(general).flatMap((item) => shellCommands(item)),
    ...javaClass(setting(general, 'auxreport')),
    ...pdmCommands(profile),
    ...catalogs.hd.members.flatMap(hostCommands),
    ...[...clouds].map(cloudCommand),
    ...aroundFormat.flatMap((item) => shellCommands(item, profile)),
    ...jobs.flatMap((job) => jobCommands(job, aroundFormat, profile)),
  ];
  return commands
    .map((entry) => hideInCommand(entry, secrets))
    .map((entry) =>
      entry.keyword === 'cloud' ? { ...entry, command: `${entry.command} ${CLOUD_FORMAT}` } : entry,
    );
}

/** The run that creates or formats sds takes its commands from the file's last `rd=default`. */
function itemsAroundFormat({ kind, templates }: Profile, writes: readonly Write[]): Item[] {
  const mayFormat = writes.some((write) => write.kind === 'create' || write.kind === 'format');
  if (kind !== 'raw' || !mayFormat) return [];
  return ['startcmd', 'endcmd'].flatMap((key) => templates.get('rd')?.get(key) ?? []);
}

function jobCommands(
  { rd, workloads }: RdJob,
  listed: readonly Item[],
  profile: Profile,
): Command[] {
  const items = commandItems(rd).filter((item) => !listed.includes(item));
  const commands = [
    ...items.flatMap((item) => shellCommands(item, profile)),
    ...workloads.flatMap(({ definition }) => javaClass(setting(definition, 'user'))),
  ];
  return commands.map((command) => ({ ...command, rd: rd.name }));
}

function commandItems({ inherited, items }: Definition): Item[] {
  return [...inherited.values(), ...items].filter((item) => item.keyword?.type.isCommand);
}

/** Only an item after the hd section can name a host, so only that gets the `profile`. */
function shellCommands(item: Item, profile?: Profile): Command[] {
  return commandWords(item, profile).map((command) => shellCommand(item, command));
}

/** The entries of a command keyword that are commands, and not options. */
function commandWords({ key, value }: Item, profile: Profile | undefined): string[] {
  const words = wordsIn(value);
  if (key === 'mount') return words;
  if (key === 'data_errors') return words.filter((word) => !word.startsWith('remove'));
  if (key === 'timeout') return words.slice(1).filter((word) => !/^([+-]?\d+|abort)$/.test(word));
  const isOption = (word: string): boolean =>
    /^(cons|sum|log)/.test(word) || /^(master|slave|abort)$/i.test(word);
  return words.filter((word) => !isOption(word) && !profile?.catalogs.hd.find(word));
}

function hostCommands(host: Definition): Command[] {
  const mounts = allSettings(host, 'mount').flatMap((item) => shellCommands(item));
  const master = setting(host, 'master');
  const asksName = master?.value === 'hostname' ? [shellCommand(master, 'hostname')] : [];
  return [...mounts, ...asksName, ...workerCommand(host)];
}

/** Vdbench pastes a host's settings into the command line that starts its workers. */
function workerCommand(host: Definition): Command[] {
  // Any other name or address, even of this machine, may be reached through the remote shell.
  const isRemote = systemOf(host) !== 'localhost';
  const master = textOf(host, 'master');
  const install = setting(host, 'vdbench');
  const isOwnWorker = !isRemote && !install && SHELL_SAFE.test(host.name + (master ?? ''));
  const cause = install ?? (isRemote ? setting(host, 'shell') : undefined) ?? host.head;
  if (isOwnWorker || !cause) return [];

  const user = textOf(host, 'user');
  const login = [textOf(host, 'shell'), systemOf(host), ...(user ? ['-l', user] : [])];
  const launcher = `${String(install?.value ?? '.').replace(/\/$/, '')}/vdbench`;
  const words = [
    ...(isRemote ? login : []),
    launcher,
    'SlaveJvm',
    ...(master ? ['-m', master] : []),
    host.name,
  ];
  return [shellCommand(cause, words.join(' '))];
}

/** The login stays out of the plan, unless it could end the quotes that Vdbench puts round it. */
function cloudCommand(item: Item): Command {
  const entries = item.syntax.entries.map(({ text }) => text);
  const breaksOut = entries.some((entry) => entry.includes("'"));
  return shellCommand(item, `curl ${breaksOut ? entries.join(',') : String(item.value)}`);
}

function pdmCommands(profile: Profile): Command[] {
  const directives = pdmDirectives(profile);
  const program = directives.findLast(({ word }) => word === 'swat');
  const first = program ?? directives.find(({ word }) => word !== 'output');
  const output = directives.filter(({ word }) => word === 'output');
  const commands = [
    ...output.map(({ line, argument }) => ({ line, command: `chmod -R 777 ${argument}` })),
    ...(first ? [{ line: first.line, command: `${program?.argument ?? 'swat'} pdm start` }] : []),
  ];
  return commands.map(({ line, command }) => ({
    kind: 'shell',
    command,
    keyword: '*pdm',
    span: wholeLine(line),
  }));
}

function javaClass(item: Item | undefined): Command[] {
  if (!item) return [];
  return [{ ...shellCommand(item, wordsIn(item.value).join(' ')), kind: 'java' }];
}

function shellCommand(item: Item, command: string): Command {
  const keyword = item.keyword?.name ?? item.syntax.keyword;
  return { kind: 'shell', command, keyword, span: itemSpan(item) };
}
