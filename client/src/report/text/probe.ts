import { counted, listed, sizeText } from '#common/words';
import { ALL_ENGINES, checkAvailability } from '#run/engines';
import type { BlockDevice, Probe } from '#run/targets/target';
import { engineTitle } from '#results/tools';
import { clusterText } from './cluster';

interface EngineState {
  readonly name: string;
  readonly version?: string;
  readonly problem?: string;
}

export function engineStates(probe: Probe): EngineState[] {
  if (probe.scheduler)
    return ALL_ENGINES.map(({ name }) => ({
      name,
      problem: 'It is looked for on the node when a run starts.',
    }));
  return ALL_ENGINES.map((engine) => ({ name: engine.name, ...checkAvailability(engine, probe) }));
}

/** What a target has, for `benchlens doctor` and for the editor once it has attached. */
export function probeText(name: string, probe: Probe): string {
  if (probe.scheduler) return clusterText(name, probe, probe.scheduler);
  const { host, os, cpus, memory, workDir, freeBytes, programs, devices } = probe;
  const size = (bytes: number | undefined): string =>
    bytes === undefined ? 'unknown' : sizeText(bytes);
  const engines = engineStates(probe).map(({ name: engine, version, problem = '' }) => {
    const title = engineTitle(engine);
    return problem.startsWith(title) ? `  ${problem}` : `  ${title}: ${version ?? problem}`;
  });
  const unchecked = (probe.unchecked ?? []).map((text) => `Not checked: ${text}`);
  return [
    `Target ${name}: ${host}, ${os}`,
    `  ${counted(cpus ?? 0, 'CPU')}, ${size(memory)} of memory`,
    `  ${size(freeBytes)} free in ${workDir ?? 'this folder'}`,
    `  Java: ${programs.java?.version ?? 'not found'}`,
    `  Node.js: ${programs.node?.version ?? 'not found'}`,
    '',
    'Engines:',
    ...engines,
    '',
    ...(devices.length === 0
      ? ['No block devices were found.']
      : ['Block devices:', ...devices.flatMap(deviceLines), ...unchecked]),
  ].join('\n');
}

/** Short lines, since a table with these columns does not fit beside a profile. */
function deviceLines(device: BlockDevice): string[] {
  const { path, size, model, serial, uses } = device;
  const facts = { Model: model, Serial: serial, Use: listed(uses, 'and', 2) };
  return [
    `  ${path}: ${sizeText(size)}, ${stateText(device)}`,
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `    ${name}: ${value}` : [])),
  ];
}

/** A probe opens no device, so it cannot say that one is free. */
export function stateText({ uses }: BlockDevice): string {
  return uses.length === 0 ? 'no use seen' : 'IN USE';
}
