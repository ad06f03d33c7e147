import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '#test/support/needs';
import { recordOf } from '#test/support/importing';
import { fioText, TEXTS } from '#test/support/formatTexts';

const PREFIXES = [
  (second) => `2024-03-05T09:00:${second}.1234567Z `,
  (second) => `[2024-03-05T09:00:${second}.123Z] `,
  (second) => `09:00:${second}  `,
  (second) => `déc.  5 09:00:${second} lab1 bench[812]: `,
  (second) => `2024-03-05 09:00:${second},123 - runner - ${second % 7 ? 'INFO' : 'DEBUG'} - `,
  (second) => `2024-03-05T09:00:${second}.123 INFO:suite.run.lab1.stdout:`,
  (second) => `I0305 09:00:${second}.123456    12 run.go:40] `,
  () => 'bench-1  | ',
  () => '[pod/bench-0/main] ',
  () => 'node01: ',
];

const data = (...path) => readFileSync(join(ROOT, 'test', 'data', ...path), 'utf8');

const ALL = {
  ...TEXTS,
  'fio.txt': fioText(),
  'molpro.out': data('molpro', 'io-test.out'),
  'vdbench.log': data('recordings', 'folders', 'loop', 'logfile.html'),
};

describe.each(Object.entries(ALL))('%s', (name, text) => {
  it("has the same points behind a logger's prefix", async () => {
    const { points } = await recordOf({ [name]: text });
    for (const prefix of PREFIXES) {
      const lines = text.trimEnd().split('\n');
      const logged = lines.map((line, index) => `${prefix(10 + (index % 50))}${line}\n`).join('');
      const record = await recordOf({ [name]: logged }).catch(() => undefined);
      expect([prefix(10), record?.points]).toEqual([prefix(10), points]);
    }
  });
});
