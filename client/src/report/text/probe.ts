import { counted, listed, sizeText } from '#common/words';
import { ALL_ENGINES, checkAvailability } from '#run/engines';
import type { BlockDevice, Probe } from '#run/targets/target';
import { engineTitle } from '#results/tools';
import { tableAsText } from '#common/table';
import { clusterText } from './cluster';

interface EngineState {
  readonly name: string;
  readonly version?: string;
  readonly problem?: string;
}

export function engineStates(probe: Probe): EngineState[] {
  if (probe.scheduler)
    return ALL_ENGINES.map(({ name }) => ({ name, problem: 'Each job looks for it on its node.' }));
  return ALL_ENGINES.map((engine) => ({ name: engine.name, ...checkAvailability(engine, probe) }));
}

/** What a target has, for `benchlens doctor` and for the editor once it has attached. */
export function probeText(name: string, probe: Probe): string {
  if (probe.scheduler) return clusterText(name, probe, probe.scheduler);
  const { host, os, cpus, memory, workDir, freeBytes, programs, devices } = probe;
  const size = (bytes: number | undefined): string =>
    bytes === undefined ? 'unknown' : sizeText(bytes);
  const engines = engineStates(probe).map(
    ({ name: engine, version, problem }) => `  ${engineTitle(engine)}: ${version ?? problem}`,
  );
  const header = ['Block devices', 'Size', 'State', 'Model', 'Serial', ''];
  const unchecked = (probe.unchecked ?? []).map((text) => `Not checked: ${text}`);
  const rows = devices.map((device) => [
    `  ${device.path}`,
    sizeText(device.size),
    stateText(device),
    device.model ?? '',
    device.serial ?? '',
    listed(device.uses, 'and', 2),
  ]);
  return [
    `Target ${name}: ${host}, ${os}`,
    `  ${counted(cpus ?? 0, 'CPU')}, ${size(memory)} of memory`,
    `  ${size(freeBytes)} free in ${workDir ?? 'this folder'}`,
    `  Java: ${programs.java?.version ?? 'none'}`,
    `  Node.js: ${programs.node?.version ?? 'none'}`,
    '',
    'Engines:',
    ...engines,
    '',
    ...(rows.length === 0
      ? ['No block devices are known.']
      : [tableAsText({ header, rows, firstFigure: Infinity }), ...unchecked]),
  ].join('\n');
}

/** A probe opens no device, so it cannot say that one is free. */
export function stateText({ uses }: BlockDevice): string {
  return uses.length === 0 ? 'no use seen' : 'IN USE';
}
