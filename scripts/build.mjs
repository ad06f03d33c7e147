import { chmodSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import * as esbuild from 'esbuild';

const isWatching = process.argv.includes('--watch');
const isForDebugging = isWatching || process.argv.includes('--debug');

const ENTRIES = {
  extension: 'client/src/editor/extension.ts',
  editor: 'client/src/editor/editor.ts',
  server: 'server/src/lsp/server.ts',
  molproLanguage: 'server/src/lsp/molproLanguage.ts',
  engine: 'client/src/run/engines/builtin/process/main.ts',
  worker: 'client/src/run/engines/builtin/process/worker.ts',
  treeEngine: 'client/src/run/engines/builtin/tree/process/main.ts',
  treeWorker: 'client/src/run/engines/builtin/tree/process/worker.ts',
  benchlens: 'client/src/cli/benchlens.ts',
  check: 'client/src/cli/check.ts',
  plan: 'client/src/cli/plan.ts',
  run: 'client/src/cli/run.ts',
  export: 'client/src/cli/export.ts',
  results: 'client/src/cli/results.ts',
  import: 'client/src/cli/import.ts',
  compare: 'client/src/cli/compare.ts',
  report: 'client/src/cli/report.ts',
  new: 'client/src/cli/new.ts',
  doctor: 'client/src/cli/doctor.ts',
  scratch: 'client/src/cli/scratch.ts',
};

/** An `import()` of another entry stays a file of its own, so each command loads only its code. */
const lazyEntries = {
  name: 'lazy-entries',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path }) => {
      const isEntry = kind === 'dynamic-import' && basename(path) in ENTRIES;
      return isEntry ? { path: `./${basename(path)}.js`, external: true } : undefined;
    });
  },
};

const options = {
  entryPoints: ENTRIES,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // The module builds can be shaken, and jsonc-parser's other build cannot be bundled at all.
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  loader: { '.sh': 'text' },
  external: ['vscode'],
  minify: !isForDebugging,
  sourcemap: isForDebugging,
  plugins: [lazyEntries],
  logLevel: isWatching ? 'info' : 'warning',
};

rmSync('dist', { recursive: true, force: true });
if (isWatching) {
  await (await esbuild.context(options)).watch();
} else {
  await esbuild.build(options);
  chmodSync('dist/benchlens.js', 0o755);
}
