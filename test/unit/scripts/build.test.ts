import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '#test/support/needs';

const bundle = (name) => readFileSync(join(ROOT, 'dist', name), 'utf8');

test('the file that any text document activates stays small', () => {
  expect(bundle('extension.js').length).toBeLessThan(32 * 1024);
});

test('only the bundle of a language holds a parser', () => {
  const names = [
    'vdbenchLanguage.js',
    'molproLanguage.js',
    'fioLanguage.js',
    'server.js',
    'editor.js',
    'benchlens.js',
  ];
  const withParser = names.filter((name) => bundle(name).includes('performSelfAnalysis'));
  expect(withParser).toEqual(['vdbenchLanguage.js', 'molproLanguage.js', 'fioLanguage.js']);
});
