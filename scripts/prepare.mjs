// npm runs this after an install in the checkout, before it packs, and to install from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { npm } from './npm.mjs';

// Asked for a git URL with --global, npm installs its temporary clone globally, in place of what
// the build needs. It then unpacks the package through that link, and deletes the clone.
if (process.env.npm_config_global && basename(process.cwd()).startsWith('git-clone')) {
  const { npm_config_global_prefix: prefix = '' } = process.env;
  const home = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'benchlens');
  const isLink = existsSync(home) && lstatSync(home).isSymbolicLink();
  if (isLink && realpathSync(home) === process.cwd()) {
    unlinkSync(home);
    mkdirSync(home);
  }
  if (!existsSync('node_modules/esbuild')) {
    npm('ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund');
  }
}
await import('./build.mjs');
