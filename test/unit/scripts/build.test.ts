import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '#test/support/needs';

const bundle = (name) => readFileSync(join(ROOT, 'dist', name), 'utf8');

test('the file that any text document activates stays small', () => {
  expect(bundle('extension.js').length).toBeLessThan(32 * 1024);
});

test('only the bundle of a language holds a parser', () => {
  const names = readdirSync(join(ROOT, 'dist')).toSorted();
  const withParser = names.filter((name) => bundle(name).includes('performSelfAnalysis'));
  expect(withParser).toEqual(['fioLanguage.js', 'molproLanguage.js', 'vdbenchLanguage.js']);
});
