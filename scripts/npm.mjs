// What `npm start` and `npm test` do first. It needs only Node.js, since nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** Runs an npm command, and ends this process if that fails. */
export function npm(command) {
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

export function installIfNeeded() {
  const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  npm('ci --include=dev --no-audit --no-fund');
}
