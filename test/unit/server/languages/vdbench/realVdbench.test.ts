// Compares with `vdbench -s`, which does no I/O. VDBENCH_HOME is the folder of a Vdbench 5.04.07.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { it } from 'vitest';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { describeIf, vdbench } from '#test/support/needs';
import { analysed, rows } from '#test/support/vdbenchLanguage';

/** Even a simulation resolves host names, and obeys some directives and classes. */
const REACHES_OUT = /\/dev|\b(hd|host|sy\w*|ma\w*|au\w*|us\w*|replay|mo\w*)=|cmd|pdm/i;

const loops = rows('cases.jsonl').filter(({ id, runs }) => /^(rd|fs)/.test(id) && runs?.length > 3);
const CASES = [...rows('mutations.jsonl'), ...loops].filter(
  ({ stage, text }) => stage === 'simulate' && !REACHES_OUT.test(text),
);

/** The name and the loop names of each run, or nothing for a profile that is refused. */
async function simulated(text) {
  const cwd = mkdtempSync(join(tmpdir(), 'benchlens-test-'));
  try {
    writeFileSync(join(cwd, 'profile'), text);
    const launcher = join(process.env.VDBENCH_HOME, 'vdbench');
    const args = ['-s', '-f', 'profile', '-o', 'output'];
    const { stdout, failed } = await execa(launcher, args, { cwd, reject: false });
    if (failed) return undefined;
    return [...stdout.matchAll(/ RD=([^;\n]+)(?:.*loops:(.*))?/g)].map(([, rd, values = '']) => [
      rd,
      ...(values.match(/\w+(?==)/g) ?? []),
    ]);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

describeIf(vdbench, 'real Vdbench gives the same verdict and runs', () => {
  it.concurrent.for(CASES)('$id $topic', async ({ text }, { expect }) => {
    const { plan } = buildPlan(analysed(text));
    const runs = plan?.runs.map((run) => [run.rd, ...Object.keys(run.loops)]);
    expect(await simulated(text)).toEqual(runs);
  });
});
