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
    ['login1', { kind: 'slurm', host: 'user@login1' }],
  ]);
});

it.each([
  [{ host: 'lab1' }, 'lab1', ''],
  [{ host: 'me@lab1:2222' }, 'me@lab1', '-p 2222'],
  [{ host: 'me@corp@lab1' }, 'me@corp@lab1', ''],
  [{ host: 'me@[fe80::1%eth0]:2222' }, 'me@fe80::1%eth0', '-p 2222'],
  [{ host: '[::1]' }, '::1', ''],
  [{ host: '2001:db8::22' }, '2001:db8::22', ''],
  [{ host: 'ssh://me@lab1:2222' }, 'ssh://me@lab1:2222', ''],
  [{ host: 'me@lab1:1', user: 'you', port: 2 }, 'lab1', '-l you -p 2'],
])('gives ssh %j as %s', (login, destination, flags) => {
  const words = connectionTo({ settings: { kind: 'ssh', ...login } }).prefix();
  const found = words.join(' ').match(/-[lp] \S+/g) ?? [];
  expect([words.at(-1), found.join(' ')]).toEqual([destination, flags]);
});

it('takes another user or port for another route, and sudo or another spelling for the same', () => {
  const digests = (login) => {
    const settings = { kind: 'ssh', host: 'lab1', ...login };
    return `${routeDigest(settings, 'fio')} ${accessDigest(settings)}`;
  };
  expect(digests({ sudo: true })).toBe(digests({}));
  expect(digests({ user: 'me', port: 2 })).toBe(digests({ host: 'me@lab1:2' }));
  expect(new Set([{}, { user: 'me' }, { port: 2 }, { port: 3 }].map(digests)).size).toBe(4);
});
