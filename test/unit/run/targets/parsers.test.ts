// The filters in parsers.sh depend on the layout of other programs' output.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeIf, describeNeeding, linux, program, ROOT } from '#test/support/needs';

const PARSERS = readFileSync(join(ROOT, 'client/src/run/targets/scripts/parsers.sh'), 'utf8');

const recorded = (name) =>
  readFileSync(join(ROOT, 'test/data/recordings/linux', `${name}.txt`), 'utf8');

const CASES = [
  ['parse_mounts', recorded('mountinfo'), '7:0 /dev/loop0 /mnt/a\n0:45 scratch /mnt/b\\040c\n'],
  ['parse_mount_source 0:45', recorded('mountinfo'), 'tmpfs scratch\n'],
  ['parse_mount_source 7:0 || echo device', recorded('mountinfo'), 'device\n'],
  ['parse_mount_source 0:4 || echo absent', recorded('mountinfo'), 'absent\n'],
  ['parse_addresses', recorded('fib_trie'), '192.0.2.7 198.51.100.9 '],
  ['parse_signature_types', recorded('wipefs').repeat(2), 'ext4 iso9660 '],
  ['parse_denied_processes', recorded('find-denied').repeat(2), 'closed\t3\nclosed\t4\n'],
  [
    "parse_open_links '' | grep mnt",
    recorded('ls-fd'),
    '/proc/3/fd/3 -> /mnt/vm 1.img\n/proc/4/fd/4 -> /mnt/other\n',
  ],
  [
    "parse_open_links '/proc/3/environ /proc/44/environ' | grep -v null",
    recorded('ls-fd'),
    '/proc/4/fd/4 -> /mnt/other\n',
  ],
  // These two are written by hand, since recording them takes the kernel's SCSI target.
  [
    'parse_lio_backstore',
    '  TCM FILEIO ID: 0  File: /v/a b  Size: 4096  Mode: O_DSYNC\n',
    '/v/a b\n',
  ],
  ['parse_lio_backstore', '  iBlock device: sdb  UDEV PATH: /dev/sdb  readonly: 0\n', '/dev/sdb\n'],
];

function testWith(tools) {
  it.each(CASES)('%s', (call, input, expected) => {
    const script = [tools, PARSERS, call].join('\n');
    expect(spawnSync('sh', ['-c', script], { input, encoding: 'utf8' }).stdout).toBe(expected);
  });
}

describeIf(linux, "The target's parsers", () => {
  testWith('');
  describeNeeding(program('busybox'), 'with BusyBox', () =>
    testWith('awk() { busybox awk "$@"; }; sed() { busybox sed "$@"; }'),
  );
});
