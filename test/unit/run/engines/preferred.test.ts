import { expect, it } from 'vitest';
import { preferredEngine } from '#run/engines';

it.each([
  ['fio', 'vdbench', 'fio'],
  ['fio', 'molpro', 'auto'],
  ['builtin', 'molpro', 'builtin'],
  ['builtin', 'fio', 'auto'],
])('a target that is set to %s runs the language %s with %s', (engine, language, expected) => {
  expect(preferredEngine({ kind: 'local', engine }, language)).toBe(expected);
});
