import { listed, sizeText } from '#common/words';
import type { TouchedPath } from '#run/preflight/uses';
import { willChange } from '#run/preflight/rules';
import {
  findSharingHosts,
  isReachable,
  type InspectedHost,
  type HostInspections,
  type UnreachableHost,
} from '#run/hosts/inspection';
import { clockOffsetMs } from '#run/hosts/layout';
import type { PathFacts } from '#run/targets/target';
import { engineTitle } from '#results/tools';
import { tableAsText } from '#common/table';

const HEADER = ['Host', 'Machine', 'State', 'Clock', 'Engines'];

/** What the failures to reach a host are called. Any other leaves it `UNUSABLE`. */
const STATES: Readonly<Record<string, string>> = {
  unreachable: 'UNREACHABLE',
  'unknown-host': 'UNKNOWN NAME',
  'refused-key': 'LOGIN REFUSED',
  'unknown-host-key': 'UNKNOWN HOST KEY',
  'changed-host-key': 'CHANGED HOST KEY',
};

/** The one table of a run's hosts. Under each host's row are its paths, so that it stays narrow. */
export function hostsText(inspections: HostInspections): string {
  const rows = inspections.map((entry) =>
    isReachable(entry) ? hostRow(entry, inspections) : failureRow(entry),
  );
  const [header = '', ...hostLines] = alignRows(HEADER, rows);
  const paths = inspections.map((entry) =>
    isReachable(entry) ? pathRows(entry, inspections) : [],
  );
  const pathLines = alignRows(['', '', ''], paths.flat()).slice(1);
  const body = hostLines.flatMap((line, index) => [
    line,
    ...pathLines.splice(0, paths[index]?.length ?? 0).map((path) => `  ${path}`),
  ]);
  return [`Hosts, as seen from ${inspections[0].login.address.name}:`, header, ...body].join('\n');
}

/** The same for two surveys that differ only in the noise of their clocks. */
export function hostsKey(inspections: HostInspections): string {
  const identities = inspections.map((entry) =>
    isReachable(entry)
      ? [entry.machine, enginesText(entry), entry.touched.map(({ facts }) => identityText(facts))]
      : entry.error.code,
  );
  return JSON.stringify(identities);
}

function alignRows(header: readonly string[], rows: readonly string[][]): string[] {
  return tableAsText({ header, rows, firstFigure: Infinity }).split('\n');
}

function hostRow(host: InspectedHost, [target]: HostInspections): string[] {
  const { login, name, probe } = host;
  if (!login.address.via) return [name, probe.host, 'the target', '', enginesText(host)];
  const system = login.hds[0]?.system;
  const machine = system === probe.host ? system : `${probe.host} at ${system}`;
  const offset = offsetText(clockOffsetMs(probe, target.probe));
  return [name, machine, 'reached', offset, enginesText(host)];
}

function failureRow({ name, login, error }: UnreachableHost): string[] {
  return [name, login.hds[0]?.system ?? '', STATES[error.code] ?? 'UNUSABLE'];
}

function pathRows(host: InspectedHost, inspections: HostInspections): string[][] {
  const others = inspections.filter(isReachable).filter((other) => other !== host);
  return host.touched.map((entry) => pathCells(entry, findSharingHosts(entry.facts, others)));
}

function enginesText({ probe: { programs }, login }: InspectedHost): string {
  const texts = (['vdbench', 'fio'] as const).flatMap((name) => {
    const program = programs[name];
    const isHeldBack =
      program?.path === login.untrustedLauncher && program?.complaint === undefined;
    const version = program?.version ?? (isHeldBack ? 'not started yet' : 'of unknown version');
    return program ? `${engineTitle(name)} ${version}` : [];
  });
  return texts.join(', ') || 'none';
}

function offsetText(ms: number | undefined): string {
  if (ms === undefined) return 'unknown';
  const tenths = Math.round(ms / 100);
  return `${tenths < 0 ? '-' : '+'}${(Math.abs(tenths) / 10).toFixed(1)} s`;
}

function pathCells({ use, facts }: TouchedPath, sharers: readonly string[]): string[] {
  const doing = facts.kind === 'missing' ? 'create' : willChange(use, facts) ? 'WRITE' : 'read';
  const notes = [
    identityText(facts),
    ...(sharers.length > 0 ? [`the same as on ${listed(sharers)}`] : []),
    ...(facts.uses.length > 0 ? ['IN USE'] : []),
  ];
  return [doing, facts.realPath || use.path, notes.join(', ')].map((cell) =>
    cell.replace(/\p{Cc}/gu, ' '),
  );
}

function identityText({ kind, device, size, inode, fileSystemType, stamp }: PathFacts): string {
  // stat gives this one name to ext4 as well.
  const on = fileSystemType ? ` on ${fileSystemType.replace('ext2/ext3', 'ext')}` : '';
  if (device) {
    const serial = device.serial === undefined ? 'no serial' : `serial ${device.serial}`;
    const partition = device.partition && `partition ${device.partition}`;
    return [sizeText(size), device.model, serial, partition].filter(Boolean).join(', ');
  }
  if (kind === 'file') return `${sizeText(size)} file${on}, inode ${inode}`;
  if (kind === 'directory') return stamp === '' ? `folder${on}` : `${sizeText(size)} tree${on}`;
  if (kind === 'missing') return `new${on}`;
  return kind === 'character' ? 'character device' : 'unknown';
}
