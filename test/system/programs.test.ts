// Which programs a probe finds, and whether they would run.
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';

const JAVA = '#!/bin/sh\necho openjdk version \\"21\\"\n';
const LAUNCHER = 'echo Vdbench distribution: vdbench50407\n';

function withPrograms(files, settings) {
  const place = bench({
    ...files,
    'benchlens.json': { targets: { local: { kind: 'local', ...settings } } },
  });
  for (const name of Object.keys(files)) chmodSync(place.path(name), 0o755);
  const describe = async (engine) =>
    (await place.json('doctor')).answer.engines.find(({ name }) => name === engine);
  return { ...place, describe };
}

describeIf(linux, "A target's engine", () => {
  it('may be a link to a program that goes by the name it was called by', async () => {
    const shim = '#!/bin/sh\n[ "${0##*/}" = node ] && echo v22.1.0\n';
    const place = withPrograms({ 'bin/shim': shim }, { node: 'bin/node' });
    symlinkSync('shim', place.path('bin/node'));
    expect((await place.json('doctor')).answer.programs.node).toEqual({
      path: place.path('bin/node'),
      version: '22.1.0',
    });
  });

  it('is not listed if the shell of its launcher is missing', async () => {
    const files = { 'v/vdbench': `#!/no/csh -f\n${LAUNCHER}`, molpro: '#!/usr/bin/env no-ksh\n' };
    const place = withPrograms(files, { vdbench: 'v/vdbench', molpro: './molpro' });
    const { engines } = (await place.json('doctor')).answer;
    expect([engines[0].problem, engines.at(-1).problem]).toEqual([
      expect.stringMatching(/vdbench is a script for \/no\/csh, which is not installed/),
      expect.stringMatching(/molpro is a script for no-ksh/),
    ]);
  });

  it('is not listed if it is a Vdbench without a library for this processor', async () => {
    const header = readFileSync('/bin/sh').subarray(0, 64);
    const ofSparc = Buffer.from(header).fill(43, 18, 19);
    const files = { 'v/vdbench': `#!/bin/sh\n${LAUNCHER}`, 'v/vdbench.jar': '', java: JAVA };
    const settings = { vdbench: 'v/vdbench', java: './java' };
    const place = withPrograms({ ...files, 'v/linux/linux64.so': ofSparc }, settings);
    expect((await place.describe('vdbench')).problem).toMatch(/no native library/);
    place.write('v/linux/own.so', header);
    expect((await place.describe('vdbench')).version).toBe('5.04.07');
  });
});
