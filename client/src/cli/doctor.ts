import { join } from 'node:path';
import { loadConfiguration } from '#common/configuration';
import { disk } from '#common/files/disk';
import { engineStates, probeText } from '#report/text/probe';
import { findTarget, probeTarget, createTarget } from '#run/targets';
import { EXIT, usageError, print, printJson, type ResultsOptions } from './command';

export async function doctor(
  options: ResultsOptions & { readonly target?: string },
): Promise<number> {
  const configured = await loadConfiguration(join(process.cwd(), 'profile'), disk);
  if (configured.problem !== undefined) throw usageError(configured.problem);
  const address = findTarget(configured, options.target);
  const probe = await probeTarget(createTarget(address), process.cwd());
  const engines = engineStates(probe);
  if (options.format === 'json') printJson({ target: address.name, ...probe, engines });
  else print(probeText(address.name, probe));
  const canRun = probe.scheduler
    ? probe.scheduler.problem === undefined
    : engines.some(({ version }) => version !== undefined);
  return canRun ? EXIT.success : EXIT.failure;
}
