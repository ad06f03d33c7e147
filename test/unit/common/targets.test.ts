import { expect, it } from 'vitest';
import { connectionTo, TARGET_KINDS, targetSchema } from '#common/targets';
import { accessDigest, routeDigest } from '#results/match/identity';

it.each([
  [{ kind: 'local' }, 'fa02bc2c81de9b13', '643d5437104296e2'],
  [{ kind: 'local', workDir: 'w' }, 'e875be8d21cd47ae', '643d5437104296e2'],
  [
    { kind: 'ssh', host: 'lab1', sshArgs: ['-p', '22'], workDir: '/w' },
    '0909be94a8829f91',
    '69778eb574a59cee',
  ],
  [
    { kind: 'exec', command: ['docker', 'exec', '-i', 'c'], workDir: '/w' },
    '86958b552ef49d2e',
    '643d5437104296e2',
  ],
  [
    { kind: 'exec', command: ['env'], host: 'stray', sshArgs: ['-v'] },
    '5849102f1cbea182',
    '643d5437104296e2',
  ],
])('%j keeps the digests that stored records have', (settings, route, access) => {
  expect([routeDigest(settings, 'fio'), accessDigest(settings)]).toEqual([route, access]);
});

it("puts binding ssh options before the user's, and the defaults after them", () => {
  const settings = { kind: 'ssh', host: 'lab1', sshArgs: ['-p', '22'] };
  expect(connectionTo({ settings }).prefix(['-o', 'ControlPath=none']).join(' ')).toMatch(
    /^ssh -o ControlPath=none -o ControlMaster=no .* -p 22 -o BatchMode=yes .* -T -- lab1$/,
  );
});

it('reads the example of each attach prompt as a valid target', () => {
  const targets = TARGET_KINDS.flatMap(({ attach }) => attach?.parse(attach.example) ?? []);
  expect(targets.map(({ name, settings }) => [name, targetSchema.parse(settings)])).toEqual([
    ['lab1', { kind: 'ssh', host: 'user@lab1' }],
    ['bench-0', { kind: 'exec', command: ['kubectl', 'exec', '-i', 'bench-0', '--'] }],
  ]);
});
