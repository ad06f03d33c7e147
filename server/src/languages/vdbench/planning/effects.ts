// What running a profile does to a machine: the paths that it changes, and the commands it executes.
import { truncates } from '#common/plan/openFlags';
import type { Write, Command } from '#common/plan/plan';
import { hideInCommand } from '#common/plan/secrets';
import type { Secrets } from '#common/secrets';
import type { Span } from '#common/span';
import { pathOf } from '../model/copies';
import {
  allSettings,
  allWords,
  itemSpan,
  numbersIn,
  setting,
  textOf,
  valueOf,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { systemOf } from '../model/hosts';
import { formatOf, skipsOwnRuns, type RdJob } from '../model/jobs';
import { pdmDirectives } from '../model/pdm';
import type { Profile } from '../model/profile';
import { changesFiles, writesRaw } from '../model/storage';
import { wholeLine } from '../syntax/line';

type AddWrite = (write: Omit<Write, 'rds'>) => void;

/** A device is never created or extended. What lies in /dev/shm is a file. */
const DEVICE = /^(\/dev\/(?!shm\/)|\\\\\.\\)/;

/** The value of `debug=` that does for an sd what `log=yes` does for an fsd. */
const LOG_SWITCH = 108;

/** A shell reads nothing into a word of these characters. */
const SHELL_SAFE = /^[\w.:-]+$/;

const CLOUD_FORMAT = "(a format deletes the object store's container and creates it again)";

/** All that running the profile can change, also where no workload writes. */
export function listWrites(profile: Profile): Write[] {
  const writes = new Map<string, Write & { rds: string[] }>();
  const add = (write: Omit<Write, 'rds'>, job?: RdJob): void => {
    const key = `${write.kind}:${write.name}:${write.path}`;
    const known = writes.get(key) ?? { ...write, rds: [] };
    if (job && known.rds.at(-1) !== job.rd.name) known.rds.push(job.rd.name);
    writes.set(key, known);
  };
  for (const job of profile.jobs) addJobWrites(job, profile, (write) => add(write, job));
  const monitor = setting(profile.general, 'monitor');
  if (monitor) add(sideWrite(String(monitor.value), 'monitor', itemSpan(monitor)));
  const trace = setting(profile.general, 'showlba');
  if (trace?.value === true) add(sideWrite('.', 'showlba', itemSpan(trace)));
  for (const { word, argument, line } of pdmDirectives(profile)) {
    if (word !== 'output') continue;
    add({ path: argument, name: '*pdm', kind: 'format', span: wholeLine(line) });
  }
  return [...writes.values()];
}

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

function addJobWrites(job: RdJob, profile: Profile, add: AddWrite): void {
  for (const { definition, targets } of job.workloads) {
    for (const storage of targets.members) {
      const kinds =
        profile.kind === 'raw'
          ? rawKinds(job, definition, storage, profile)
          : fileKinds(job, definition);
      if (isTruncated(job, definition, storage, profile)) kinds.push('format');
      for (const kind of kinds) addStorageWrites(storage, kind, add);
      addLogWrites(storage, profile, add);
      addJournalWrites(storage, profile, add);
    }
    const target = profile.catalogs.fsd.find(textOf(definition, 'target') ?? '');
    if (target) addStorageWrites(target, 'data', add);
  }
  addReplayWrites(job, add);
}

function rawKinds(
  job: RdJob,
  wd: Definition,
  sd: Definition,
  { general, isReplay }: Profile,
): Write['kind'][] {
  const formatting = valueOf(general, 'formatsds');
  const resets = valueOf(sd, 'resetlun') !== 0 || valueOf(sd, 'resetbus') !== 0;
  // A trace or a Java class decides for itself what it writes.
  const mayWrite = writesRaw(job, wd) || isReplay || setting(wd, 'user') !== undefined;
  const kinds: Write['kind'][] = [];
  if (formatting === true) kinds.push('format');
  if (formatting === undefined && setting(sd, 'size')) kinds.push('create');
  if (mayWrite) kinds.push('data');
  if (resets || valueOf(general, 'concatenatesds') === true) kinds.push('side');
  return kinds;
}

/** Even a run that only reads creates the anchor and its control file. */
function fileKinds(job: RdJob, fwd: Definition): Write['kind'][] {
  const format = formatOf(job.rd);
  const kinds: Write['kind'][] = [];
  if (format.size > 0) {
    kinds.push(format.has('restart') && !format.has('clean') ? 'create' : 'format');
  }
  if (!skipsOwnRuns(job.rd) && changesFiles(job, fwd)) kinds.push('data');
  return kinds.length > 0 ? kinds : ['side'];
}

/** Vdbench fills and formats with the flags of the storage or of `fwd=format`, whatever the rd says. */
function isTruncated(
  job: RdJob,
  workload: Definition,
  storage: Definition,
  { catalogs }: Profile,
): boolean {
  const owners = [job.rd, workload, storage, catalogs.fwd.find('format') ?? []].flat();
  return owners.some((owner) => wordsIn(valueOf(owner, 'openflags')).some(truncates));
}

/** The log of each read and write goes to Java's temporary folder, over any file of its name. */
function addLogWrites(storage: Definition, { general }: Profile, add: AddWrite): void {
  const isRaw = storage.section === 'sd';
  const cause = isRaw
    ? allSettings(general, 'debug').find(({ value }) => numbersIn(value).includes(LOG_SWITCH))
    : setting(storage, 'log');
  if (!cause?.value) return;
  for (const ending of isRaw ? ['log'] : ['log', 'files']) {
    add(sideWrite(`/tmp/${storage.name}.${ending}`, 'log', itemSpan(cause)));
  }
}

function addStorageWrites(storage: Definition, kind: Write['kind'], add: AddWrite): void {
  const isRaw = storage.section === 'sd';
  const paths = isRaw ? allSettings(storage, 'lun') : allSettings(storage, 'anchor').slice(-1);
  for (const item of paths) {
    const path = pathOf(storage, String(item.value));
    if (kind === 'create' && isRaw && DEVICE.test(path)) continue;
    add({ path, name: storage.name, kind, span: itemSpan(item) });
  }
}

function addJournalWrites(storage: Definition, { general }: Profile, add: AddWrite): void {
  const journal = setting(general, 'journal');
  if (!journal || allWords(general, 'journal').at(-1) === 'no') return;
  const folder = textOf(storage, 'journalDirectory') ?? '.';
  const span = itemSpan(setting(storage, 'journalDirectory') ?? journal);
  const { name } = storage;
  const paths = folder.startsWith('/dev/')
    ? [folder, `./${name}.map`]
    : [`${name}.jnl`, `${name}.map`, `vdbench.${name}.mmap.0`].map((file) => `${folder}/${file}`);
  for (const path of paths) add(sideWrite(path, 'journal', span));
}

/** A replay splits its trace into files, beside the trace unless `split=` names a directory. */
function addReplayWrites(job: RdJob, add: AddWrite): void {
  const replay = setting(job.rd, 'replay');
  if (!replay) return;
  const [trace = '', ...options] = wordsIn(replay.value);
  const split = options.findLast((option) => 'split'.startsWith(option.split('=')[0] ?? ''));
  const folder = split?.split('=')[1] ?? (trace.replace(/[^\\/]*$/, '') || '.');
  add(sideWrite(folder, 'replay', itemSpan(replay)));
}

function sideWrite(path: string, name: string, span: Span): Omit<Write, 'rds'> {
  return { path, name, kind: 'side', span };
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
