// npm runs this after an install in the checkout, before it packs, and to install from a git URL.
import { existsSync } from 'node:fs';
import { npm } from './npm.mjs';

// For `npm install --global` of a git URL, npm leaves out what the build needs.
if (!existsSync('node_modules/esbuild')) {
  npm('ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund');
}
await import('./build.mjs');
