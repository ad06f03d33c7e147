// For engines that run on several hosts: the scripts for the link to each host, and its failures.
import { connectionTo } from '#common/targets';
import { listed, shortened } from '#common/words';
import type { Problem } from '#common/record';
import type { HostSetup, Lun, Setup } from '../engines/engine';
import { assignLinkNames } from '../guard/paths';
import { refusal, findSpan, type JobRun } from '../job';
import { assignments, commandLine, quoted } from '../targets/quote';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import type { Launch, TargetAddress } from '../targets/target';
import { commandOnHost } from '../targets/transport';
import hostSide from './hostSide.sh';
import relay from './relay.sh';
import relayCall from './relayCall.sh';
import targetSide from './targetSide.sh';
import watchdog from './watchdog.sh';

const DEFAULT_TIMEOUT_SECONDS = 15;
const HOST_PROBLEM = /^benchlens: host-(lost|fault) (\d+) ?(.*)/;

/** A host with its number in the scripts. */
export interface LinkedHost extends HostSetup {
  /** From 1. */
  readonly number: number;
  readonly links: readonly HostLunLink[];
}

/** A real path on a host, and the name of the link to it in the folder of the run's part there. */
export interface HostLunLink {
  readonly name: string;
  readonly lun: Lun;
}

export function listLinkedHosts({ hosts = [] }: Setup): LinkedHost[] {
  return hosts.map((host, index) => {
    // Of two spellings of one path, only one says that it is to be filled.
    const luns = new Map<string, Lun>();
    for (const lun of Object.values(host.luns))
      if (!luns.has(lun.path) || lun.fillFrom !== undefined) luns.set(lun.path, lun);
    const names = assignLinkNames(host.luns);
    const own = [...luns.values()].map((lun) => ({ name: names.get(lun.path) ?? '', lun }));
    return { ...host, number: index + 1, links: own };
  });
}

export function findHost(hosts: readonly LinkedHost[], hd: string): LinkedHost {
  const host = hosts.find(({ hds }) => hds.includes(hd));
  if (!host) throw new Error(`The pre-flight has not seen hd=${hd}.`);
  return host;
}

/** `spelled` is a lun as the profile has it for this host. */
export function findLunLink(
  host: LinkedHost,
  spelled: string,
): HostLunLink & { readonly isWritten: boolean } {
  const lun = new Map(Object.entries(host.luns)).get(spelled);
  const found = host.links.find((entry) => entry.lun.path === lun?.path);
  if (!lun || !found) throw new Error(`The pre-flight has not seen ${spelled} on ${host.hds[0]}.`);
  return { ...found, isWritten: lun.isWritten };
}

/** A run's part on a host. `opening` runs once the guard has checked the paths. */
export function partLaunch(host: LinkedHost, opening: string, files: Launch['files'] = {}): Launch {
  const { id, folder } = host.run;
  requirePlainFolder(folder, host);
  const script = [
    assignments({ id, folder, machine: host.machine }),
    common,
    devices,
    hostSide,
    'enter',
    'guard begin all',
    opening,
    ...(usesRelay(host) ? ['share_sockets'] : []),
    'serve',
  ];
  const variables = assignments({ folder, timeout: String(timeoutSeconds(host)) });
  return {
    files: {
      ...files,
      'link.sh': `${script.join('\n')}\n`,
      ...(usesRelay(host) && { 'account/call.sh': relayCall }),
    },
    command: { script: [variables, ...(usesRelay(host) ? [relay] : []), watchdog].join('\n') },
  };
}

/** The folder of a run, or of its part, for what ssh or sshd must open. See `account_folder` in common.sh. */
export function folderForSsh(address: TargetAddress, folder: string): string {
  return connectionTo(address).usesSudo ? folder.replace(/\/(?=[^/]*$)/, '.') : folder;
}

function usesRelay({ address }: HostSetup): boolean {
  return address.via !== undefined && connectionTo(address).usesSudo === true;
}

/** The start of the target's script. After it, every host holds its paths, and new files are empty. */
export function openingLines(
  hosts: readonly LinkedHost[],
  folder: string,
  optionsFor: (host: LinkedHost) => string[] = () => [],
): string[] {
  return [
    ...linkSteps(hosts, folder),
    'mkdir "$links" || exit',
    ...hosts.map((host) => {
      const link = partScriptCommand(host, 'link.sh', optionsFor(host));
      return commandLine(['open_link', String(host.number), link]);
    }),
    ...runOnEachHost(hosts, () => ['true']),
    ...runOnEachHost(hosts, (host) =>
      host.links.flatMap(({ name, lun }) => (lun.fillFrom === 0 ? `empty ${name}` : [])),
    ),
  ];
}

/** The functions by which a script on the target talks to the hosts, once the links are open. */
export function linkSteps(hosts: readonly LinkedHost[], folder: string): string[] {
  const linked = hosts.map(({ number }) => number).join(' ');
  return [assignments({ links: `${folder}/links`, linked }), targetSide];
}

/** Lines that run these commands on the hosts in parallel, and wait for all. */
export function runOnEachHost(
  hosts: readonly LinkedHost[],
  commandsFor: (host: LinkedHost) => readonly string[],
): string[] {
  const lines = hosts.flatMap((host) =>
    commandsFor(host).map((command) => `ask ${host.number} ${quoted(command)}`),
  );
  return lines.length > 0 ? [...lines, 'await'] : [];
}

/** A command on the target that runs a script of the run's part as one of that part's processes. */
export function partScriptCommand(
  host: LinkedHost,
  script: string,
  options: readonly string[] = [],
): string {
  const { id, folder } = host.run;
  const start = usesRelay(host)
    ? `${folderForSsh(host.address, folder)}/call.sh ${script}`
    : `${folder}/${script}`;
  const remote = `env BENCHLENS_RUN=${id} sh ${start}`;
  if (!host.address.via) return remote;
  // A shared connection would outlive the run, and keep to its own timeouts.
  const keepAlive = ['ServerAliveInterval=1', `ServerAliveCountMax=${timeoutSeconds(host)}`];
  const own = ['ControlPath=none', ...keepAlive].flatMap((option) => ['-o', option]);
  return commandOnHost(host.address, remote, [...own, ...options]);
}

/** Reads a line that `require_hosts` or the engine's watcher prints when a host fails. */
export function parseHostProblem(
  line: string,
  setup: Setup,
  run: JobRun | undefined,
): Problem | undefined {
  const [, kind, number, rest = ''] = HOST_PROBLEM.exec(line) ?? [];
  const host = kind === undefined ? undefined : listLinkedHosts(setup)[Number(number) - 1];
  if (!host) return undefined;
  if (kind === 'lost') return hostLostProblem(host.hds, rest, setup, run);
  const [code = '', name] = rest.split(' ');
  if (code === 'server-died')
    return hostLostProblem(host.hds, "fio's server there died", setup, run);
  const reasons: Readonly<Record<string, string>> = {
    replaced: 'has been replaced since it was checked, so it was not touched',
    'no-room': 'could not be filled',
    'cannot-open': 'cannot be created',
  };
  const subject = host.links.find((entry) => entry.name === name)?.lun.path ?? 'the machine';
  const message = `On ${listed(host.hds)}, ${subject} ${reasons[code] ?? 'could not start its part of the run'}.`;
  return { code, message, span: findSpan(setup.job.plan, 'hd', host.hds[0] ?? '') };
}

/** `detail` is the last message of the program that noticed the loss. */
export function hostLostProblem(
  hds: readonly string[],
  detail: string,
  { job }: Setup,
  run: JobRun | undefined,
): Problem {
  const names = listed(hds.map((name) => `hd=${name}`));
  const when = run ? ` during ${run.rd}` : '';
  const why = detail.trim() === '' ? '' : ` (${shortened(detail.trim().replace(/\.$/, ''), 200)})`;
  const message = `The host of ${names} was lost${when}${why}. The other hosts were stopped, and the finished points are kept.`;
  return { code: 'host-lost', message, span: findSpan(job.plan, 'hd', hds[0] ?? '') };
}

/** A folder's path goes through a login shell, and a socket's has about a hundred bytes at most. */
export function requirePlainFolder(folder: string, { hds }: Pick<LinkedHost, 'hds'>): void {
  if (/^\/[\w./-]{1,90}$/.test(folder)) return;
  const message = `A run on ${listed(hds)} cannot work in ${folder}. Set BENCHLENS_RUN_DIR there to a short absolute path of plain letters, digits, dots and hyphens.`;
  throw refusal('unsafe-folder', message);
}

function timeoutSeconds({ address }: HostSetup): number {
  return (address.via ?? address).settings.hostTimeout ?? DEFAULT_TIMEOUT_SECONDS;
}
