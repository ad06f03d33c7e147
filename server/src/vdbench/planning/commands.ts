import type { Command } from '../../plan/plan';
import {
  allSettings,
  itemSpan,
  setting,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { isLocal, systemOf } from '../model/hosts';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { wholeLine } from '../syntax/line';

/** Every shell command and Java class that the profile makes Vdbench execute. */
export function commandsOf(profile: Profile): Command[] {
  const { general, catalogs, jobs } = profile;
  const hosts = catalogs.hd.members;
  const commands = [
    ...shellCommands(general, profile),
    ...javaClass(setting(general, 'auxreport')),
    ...pdmCommand(profile),
    ...hosts.flatMap((host) => [...shellCommands(host, profile), ...hostCommands(host)]),
  ];
  for (const { rd, workloads } of jobs) {
    const classes = workloads.flatMap(({ definition }) => javaClass(setting(definition, 'user')));
    for (const command of [...shellCommands(rd, profile), ...classes])
      commands.push({ ...command, rd: rd.name });
  }
  for (const cloud of catalogs.fsd.members.flatMap((fsd) => setting(fsd, 'cloud') ?? [])) {
    commands.push(shell(cloud, `curl ${String(cloud.value)}`));
  }
  return commands;
}

function shellCommands(definition: Definition, profile: Profile): Command[] {
  const items = [...definition.inherited.values(), ...definition.items];
  const keys = new Set(
    items.filter((item) => item.keyword?.type.isCommand).map((item) => item.key),
  );
  return [...keys]
    .flatMap((key) => allSettings(definition, key))
    .flatMap((item) => commandsIn(item, profile).map((command) => shell(item, command)));
}

/** The entries of a command keyword that are commands, and not options. */
function commandsIn({ key, value }: Item, { catalogs }: Profile): string[] {
  const words = wordsIn(value);
  if (key === 'mount') return words;
  if (key === 'data_errors') return words.filter((word) => !word.startsWith('remove'));
  if (key === 'timeout') return words.slice(1).filter((word) => !/^([+-]?\d+|abort)$/.test(word));
  const isOption = (word: string): boolean =>
    /^(cons|sum|log)/.test(word) || /^(master|slave|abort)$/i.test(word);
  return words.filter((word) => !isOption(word) && !catalogs.hd.find(word));
}

/** Vdbench pastes a host's settings into the command line that starts its workers. */
function hostCommands(host: Definition): Command[] {
  const master = setting(host, 'master');
  const asksName = master?.value === 'hostname' ? [shell(master, 'hostname')] : [];
  const install = setting(host, 'vdbench');
  const program = setting(host, 'shell');
  const cause = install ?? program ?? host.head;
  const isPlain = isLocal(host) && /^[\w.-]+$/.test(systemOf(host) + host.name) && !install;
  if (isPlain || !cause) return asksName;
  const user = setting(host, 'user');
  const login = [
    String(program?.value ?? 'rsh'),
    systemOf(host),
    ...(user ? ['-l', String(user.value)] : []),
  ];
  const launcher = `${String(install?.value ?? '.').replace(/\/$/, '')}/vdbench`;
  const command = [...(isLocal(host) ? [] : login), launcher, 'SlaveJvm', host.name].join(' ');
  return [...asksName, shell(cause, command)];
}

function pdmCommand(profile: Profile): Command[] {
  const directives = pdmDirectives(profile).filter(({ word }) => word !== 'output');
  const swat = directives.findLast(({ word }) => word === 'swat');
  const line = (swat ?? directives[0])?.line;
  if (!line) return [];
  return [
    {
      kind: 'shell',
      command: `${swat?.argument ?? 'swat'} pdm start`,
      keyword: '*pdm',
      span: wholeLine(line),
    },
  ];
}

function javaClass(item: Item | undefined): Command[] {
  if (!item) return [];
  return [{ ...shell(item, wordsIn(item.value).join(' ')), kind: 'java' }];
}

function shell(item: Item, command: string): Command {
  return {
    kind: 'shell',
    command,
    keyword: item.keyword?.name ?? item.syntax.keyword,
    span: itemSpan(item),
  };
}
