import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readSshHosts } from '#run/targets/sshHosts';
import { bench } from '#test/support/cli';

it('lists the named hosts of an SSH configuration and of what it includes', () => {
  const { folder } = bench({
    '.ssh/config': [
      'Include conf.d/*.conf ~/.ssh/config missing',
      'Host lab1 lab2 # the rack',
      '  HostName=rack.example',
      'host = "lab3" *.example !other',
      'Match all',
      '  HostName nobody.example',
      '# Host retired',
    ].join('\r\n'),
    '.ssh/conf.d/a.conf': 'Host jump\n  User me\n',
    '.ssh/conf.d/a.conf.old': 'Host old\n',
  });
  expect(readSshHosts(folder)).toEqual([
    { alias: 'jump', hostName: undefined },
    { alias: 'lab1', hostName: 'rack.example' },
    { alias: 'lab2', hostName: 'rack.example' },
    { alias: 'lab3', hostName: undefined },
  ]);
});

it('follows absolute patterns and links, and skips a file that it cannot parse', () => {
  const { folder, path, write } = bench({
    'shared/a.conf': 'Host "unclosed',
    'shared/b.conf': 'Host shared',
    'dotfiles/ssh': '',
    '.ssh/known_hosts': '',
  });
  write('dotfiles/ssh', `Host own\nInclude ${path('shared')}/?.conf\nHostName own.example`);
  symlinkSync(path('dotfiles/ssh'), path('.ssh/config'));
  expect(readSshHosts(folder)).toEqual([
    { alias: 'own', hostName: 'own.example' },
    { alias: 'shared', hostName: undefined },
  ]);
});
