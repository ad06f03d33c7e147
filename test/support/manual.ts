// The pages of the manual, as their readers get them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './needs';

export const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const CODE_BLOCK = /^ *```(\w*)\n(.*?)^ *```$/gms;

export function codeBlocks(page) {
  return [...read(page).matchAll(CODE_BLOCK)].map(([, language, text]) => ({ language, text }));
}

export function prose(page) {
  return read(page).replace(CODE_BLOCK, '');
}

function read(page) {
  return readFileSync(join(ROOT, page), 'utf8');
}
