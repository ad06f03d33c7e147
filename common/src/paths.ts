import { resolve } from 'node:path';

/** An absolute path with its drive letter in lower case, as VS Code has it, so that paths compare. */
export function resolvePath(...segments: string[]): string {
  return resolve(...segments).replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
}
