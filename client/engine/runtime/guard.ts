// How the built-in engine's process calls its run's guard.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PortableGuard } from './portableGuard';

export interface EngineGuard {
  /** Takes the names of the luns that the point writes. Throws if the run must not go on. */
  begin(written: readonly string[]): void;
  end(): void;
  /** The path by which to open a lun. */
  pathTo(lun: { readonly name: string; readonly path: string }): string;
}

export function guardIn(folder: string): EngineGuard {
  if (existsSync(join(folder, 'guard.json'))) {
    const guard = new PortableGuard(folder);
    return {
      begin: (written) => requirePassed(guard.begin(written)),
      end: () => guard.end(),
      pathTo: ({ path }) => path,
    };
  }
  const call = (...words: string[]): void => {
    const script = join(folder, 'guard.sh');
    requirePassed(spawnSync('sh', [script, ...words], { stdio: 'inherit' }).status === 0);
  };
  return {
    begin: (written) => call('begin', ...written),
    end: () => call('end'),
    pathTo: ({ name }) => join(folder, name),
  };
}

/** The guard leaves its own reason in the run's folder, and the record gets that. */
function requirePassed(hasPassed: boolean): void {
  if (!hasPassed) throw new Error('its paths could not be checked');
}
