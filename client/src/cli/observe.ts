// Where `benchlens new` gets the load that it imitates: from a device, or from iostat's output.
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { loadConfiguration } from '#common/configuration';
import { decode } from '#common/files/decode';
import { disk } from '#common/files/disk';
import { totalIops, type ObservedLoad } from '#common/observedLoad';
import { isUnreadable } from '#common/source';
import { durationText, listed, shortened } from '#common/words';
import { parseIostat } from '#formats/iostat';
import { OBSERVED_SECONDS } from '#gallery/observed';
import { observeDevice, UnknownDeviceError } from '#run/observe';
import { findTarget } from '#run/targets';
import { usageError, log, toCommandError } from './command';

export async function watchDevice(
  device: string,
  { target, seconds = OBSERVED_SECONDS.usual }: { target?: string; seconds?: number },
): Promise<ObservedLoad> {
  const configured = await loadConfiguration(join(process.cwd(), 'profile'), disk);
  if (configured.problem !== undefined) throw usageError(configured.problem);
  try {
    const address = findTarget(configured, target);
    const onProgress = (passed: number): void => {
      if (passed === 0) log(`Observing ${device} on ${address.name} for ${durationText(seconds)}…`);
    };
    return await observeDevice(address, device, { seconds, onProgress });
  } catch (error) {
    if (error instanceof UnknownDeviceError) throw usageError(error.message);
    throw toCommandError(error, 'No profile was written.');
  }
}

/** Without a name, it is the busiest device. */
export async function readIostat(file: string, device: string | undefined): Promise<ObservedLoad> {
  const loads = parseIostat(file === '-' ? await readStandardInput() : readFile(file));
  const name = device?.replace(/^\/dev\/(mapper\/)?/, '');
  const load = loads.find((own) => name === undefined || own.device === name);
  const names = (all: readonly ObservedLoad[]): string => listed(all.map((own) => own.device));
  if (!load) {
    throw usageError(
      `The output has no device '${shortened(name ?? '')}'. It has ${names(loads)}.`,
    );
  }
  const others = loads.filter((own) => own !== load && totalIops(own) > 0);
  if (name === undefined && others.length > 0) {
    log(
      `${load.device} is the busiest device. To choose another, add --device NAME. The others are ${names(others)}.`,
    );
  }
  return load;
}

async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) log('Paste the output of iostat -x, and then press Ctrl-D.');
  return decode(await buffer(process.stdin));
}

function readFile(file: string): string {
  const source = disk.read(file);
  if (isUnreadable(source)) throw usageError(`${file} ${source.reason}.`);
  return source.text;
}
