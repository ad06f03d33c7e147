import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { ROOT } from './needs';

export function syntaxFile(name) {
  return JSON.parse(readFileSync(join(ROOT, 'syntaxes', name), 'utf8'));
}

/** A language's grammar, in the engine that VS Code uses. */
export async function loadGrammar(language) {
  const wasm = createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm');
  await oniguruma.loadWASM(readFileSync(wasm));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => syntaxFile(`${language}.tmLanguage.json`),
  });
  return registry.loadGrammar(`source.${language}`);
}
