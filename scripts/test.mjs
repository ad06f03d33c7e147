import { spawnSync } from 'node:child_process';
import { installIfNeeded, npm } from './npm.mjs';

installIfNeeded();
// No test uses the network, and Node.js would read these certificates at each of its many starts.
delete process.env.NODE_EXTRA_CA_CERTS;
// The tests use the built command, and install the packaged extension.
npm('run --silent package');
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, vitest, { stdio: 'inherit' }).status ?? 1;
