import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';
import * as prettier from 'prettier';
import { fioGrammar, fioOptionsPage } from './fio.mjs';
import { grammar } from './grammar.mjs';
import { molproGrammar } from './molproGrammar.mjs';
import { findingsPage, keywordsPage } from './pages.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const TABLES = `
  export * from './server/src/languages/vdbench/keywords/keyword';
  export * from './server/src/languages/vdbench/keywords/table';
  export { FINDINGS } from './server/src/languages/vdbench/findings';
  export { MOLPRO_FINDINGS } from './server/src/languages/molpro/findings';
  export { FIO_FINDINGS } from './server/src/languages/fio/findings';
  export * as fioTable from './server/src/languages/fio/options/table';
  export * as fioEngines from './server/src/languages/fio/options/engines';
  export * as fioValues from './server/src/languages/fio/options/values';
  export { COMMANDS, DIRECTIVES } from './server/src/languages/molpro/keywords/commands';
  export { SETTING_KEYS } from './server/src/languages/molpro/keywords/settings';
  export { defaultText } from './server/src/languages/vdbench/features/describe';
  export { configurationSchema } from './common/src/configuration/schema';
  export { groupBy } from './common/src/lists';
  export { toJSONSchema } from 'zod/mini';
`;

/** The text that each generated file should hold, by its path from the project's root. */
export async function generatedFiles() {
  const tables = await loadTables();
  const texts = {
    'syntaxes/vdbench.tmLanguage.json': JSON.stringify(grammar(tables)),
    'syntaxes/molpro.tmLanguage.json': JSON.stringify(molproGrammar(tables)),
    'syntaxes/fio.tmLanguage.json': JSON.stringify(fioGrammar(tables)),
    'syntaxes/benchlens.schema.json': JSON.stringify(schema(tables)),
    'docs/keywords.md': keywordsPage(tables),
    'docs/fio-options.md': fioOptionsPage(tables),
    'docs/findings.md': findingsPage(tables),
  };
  const files = new Map();
  for (const [path, text] of Object.entries(texts)) {
    const filepath = join(ROOT, path);
    const options = await prettier.resolveConfig(filepath);
    files.set(path, await prettier.format(text, { ...options, filepath }));
  }
  return files;
}

/** Node.js 20 cannot import TypeScript, so the tables are bundled first. */
async function loadTables() {
  const { outputFiles } = await esbuild.build({
    stdin: { contents: TABLES, resolveDir: ROOT },
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    write: false,
  });
  const code = Buffer.from(outputFiles[0].contents).toString('base64');
  return import(`data:text/javascript;base64,${code}`);
}

function schema({ configurationSchema, toJSONSchema }) {
  return {
    ...toJSONSchema(configurationSchema, { target: 'draft-07', io: 'input' }),
    title: 'BenchLens configuration',
    // VS Code's own additions to JSON Schema.
    allowComments: true,
    allowTrailingCommas: true,
  };
}
