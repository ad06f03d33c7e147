import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles, ROOT } from '../../../scripts/generate/files.mjs';
import { FIO_FINDINGS } from '#server/languages/fio/findings';
import { MOLPRO_FINDINGS } from '#server/languages/molpro/findings';
import { FINDINGS } from '#server/languages/vdbench/findings';

const files = await generatedFiles();

test.each([...files.keys()])('%s is up to date', (path) => {
  const saved = readFileSync(join(ROOT, path), 'utf8').replaceAll('\r\n', '\n');
  expect(saved === files.get(path), `${path} is out of date. Run: npm run generate`).toBe(true);
});

test('each finding has the heading that its link points to', () => {
  const headings = files.get('docs/findings.md').match(/(?<=^###? ).*/gm);
  expect(headings).toEqual([
    ...Object.keys(FINDINGS),
    'Molpro inputs',
    ...Object.keys(MOLPRO_FINDINGS),
    'fio job files',
    ...Object.keys(FIO_FINDINGS),
  ]);
  expect(new Set(headings).size).toBe(headings.length);
});
