import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { licencesOf } from './licences.mjs';

const isWatching = process.argv.includes('--watch');
const isForDebugging = isWatching || process.argv.includes('--debug');

const LANGUAGES = readdirSync('server/src/languages').filter((name) =>
  existsSync(`server/src/languages/${name}/index.ts`),
);

const PROGRAMS = {
  extension: 'client/src/editor/extension.ts',
  server: 'server/src/lsp/server.ts',
  ...Object.fromEntries(
    LANGUAGES.map((name) => [`${name}Language`, `server/src/languages/${name}/index.ts`]),
  ),
  engine: 'client/engine/main.ts',
  worker: 'client/engine/worker.ts',
  askpass: 'client/src/run/targets/askpassProgram.ts',
  staticPage: 'client/src/report/page/staticPage.tsx',
  benchlens: 'client/src/cli/benchlens.ts',
};

const COMMANDS = Object.fromEntries(
  'check plan run export results import compare report new doctor scratch'
    .split(' ')
    .map((name) => [name, `client/src/cli/${name}.ts`]),
);

const CLIENTS = { ...COMMANDS, editor: 'client/src/editor/editor.ts' };

const ENTRIES = { ...PROGRAMS, ...CLIENTS };

/** An `import()` of another entry stays a file of its own, so each command loads only its code. */
const lazyEntries = {
  name: 'lazy-entries',
  setup(build) {
    build.onResolve({ filter: /^[.#]/ }, async ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const file = await build.resolve(path, { kind: 'import-statement', resolveDir });
      const name = Object.keys(ENTRIES).find((key) => resolve(ENTRIES[key]) === file.path);
      return name && { path: `./${name}.js`, external: true };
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
  // CommonJS has no import.meta, and fdir passes its url to createRequire as it loads.
  define: { 'import.meta.url': '__filename' },
  loader: { '.sh': 'text', '.awk': 'text' },
  external: ['vscode'],
  minify: !isForDebugging,
  sourcemap: isForDebugging,
  metafile: true,
  plugins: [lazyEntries],
  logLevel: isWatching ? 'info' : 'warning',
};

/** What the panel and a report run in a browser. The oldest VS Code has Chromium 122. */
const pageOptions = {
  entryPoints: ['client/src/report/page/page.tsx', 'client/src/report/page/style/page.css'],
  entryNames: '[name]',
  outdir: 'dist',
  bundle: true,
  target: ['chrome122', 'firefox121', 'safari17'],
  minify: !isForDebugging,
  metafile: true,
  logLevel: options.logLevel,
};

rmSync('dist', { recursive: true, force: true });
if (isWatching) {
  for (const each of [options, pageOptions]) await (await esbuild.context(each)).watch();
} else {
  const programs = isForDebugging
    ? [esbuild.build(options)]
    : [esbuild.build({ ...options, entryPoints: PROGRAMS }), buildClients()];
  const builds = await Promise.all([...programs, esbuild.build(pageOptions)]);
  writeFileSync('dist/licences.txt', licencesOf(builds));
  chmodSync('dist/benchlens.js', 0o755);
}

/** The clients share code, or the package would hold it many times. Only modules can be split. */
async function buildClients() {
  const build = await esbuild.build({
    ...options,
    entryPoints: CLIENTS,
    format: 'esm',
    splitting: true,
    chunkNames: 'shared-[hash]',
    supported: {},
    write: false,
  });
  const { platform, format, target, supported, minify } = options;
  mkdirSync('dist', { recursive: true });
  for (const { path, text } of build.outputFiles) {
    const { code } = await esbuild.transform(text, { platform, format, target, supported, minify });
    writeFileSync(path, code);
  }
  return build;
}
