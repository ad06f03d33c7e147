// Consent rests on a plan's writes and commands. These profiles are planned, and never run.
import { describe, expect, it } from 'vitest';
import {
  FILE_RD,
  FSD,
  FWD,
  lines,
  planned,
  raw,
  RD,
  SD,
  tree,
  WD,
} from '#test/support/vdbenchLanguage';

const writes = (text, options?) =>
  planned(text, options).writes.map(({ kind, path }) => `${kind} ${path}`);
const commands = (text, options?) => planned(text, options).commands.map(({ command }) => command);

/** Without `size=`, nothing is created, so every write has another cause. */
const existing = (parts?) => raw(parts).replace(',size=1g', '');
const unformatted = (parts?) => tree(parts).replace(',format=restart', '');

describe('the writes of a raw profile', () => {
  const pair = lines('hd=a,system=localhost', 'hd=b,system=localhost');

  it.each([
    ['reading', existing(), []],
    ['rdpct=99', existing({ wd: 'rdpct=99' }), ['data a.dat']],
    ['rdpct=99.9', existing({ wd: 'rdpct=99.9' }), ['data a.dat']],
    ['rdpct=100%', existing({ wd: 'rdpct=100%' }), ['data a.dat']],
    ['rdpct=150', existing({ wd: 'rdpct=150' }), ['data a.dat']],
    ['an abbreviation in capitals', existing({ wd: 'RE=0' }), ['data a.dat']],
    ['writepct', existing({ wd: 'writepct=1' }), ['data a.dat']],
    ['wrpct', existing({ wd: 'wrpct=1' }), ['data a.dat']],
    ['writepct=0', existing({ wd: 'writepct=0' }), []],
    ['forrdpct', existing({ rd: 'forrdpct=(100,0)' }), ['data a.dat']],
    ["an rd's rdpct", existing({ rd: 'rdpct=50' }), ['data a.dat']],
    ['an rd that makes a wd read', existing({ wd: 'rdpct=0', rd: 'rdpct=100' }), []],
    ['wd=default', existing().replace('wd=w', 'wd=default,rdpct=0\n$&'), ['data a.dat']],
    ['rd=default', existing().replace('rd=r', 'rd=default,rdpct=0\n$&'), ['data a.dat']],
    ['an rd without wd', lines('sd=s,lun=a', 'wd=default,rdpct=0', 'rd=r,sd=s,io=9'), ['data a']],
    ['a size, which may extend the file', raw(), ['create a.dat']],
    ['a size on a device', raw().replace('a.dat', '/dev/sdz'), []],
    ['a size in /dev/shm', raw().replace('a.dat', '/dev/shm/a'), ['create /dev/shm/a']],
    ['formatsds=no', raw({ top: 'formatsds=no' }), []],
    ['formatsds=yes', existing({ top: 'formatsds=yes' }), ['format a.dat']],
    [
      'formatsds=yes on a device',
      existing({ top: 'formats=Y' }).replace('a.dat', '/dev/sdz'),
      ['format /dev/sdz'],
    ],
    [
      'concatenation, which marks the sds that are only read too',
      lines(
        'concatenatesds=yes',
        'sd=s,lun=a\nsd=t,lun=b',
        'wd=v,sd=s,rdpct=0\nwd=w,sd=t',
        'rd=r,wd=*,iorate=max,threads=4',
      ),
      ['data a', 'side a', 'side b'],
    ],
    ['validation', existing({ top: 'validate=yes' }), []],
    [
      'a journal',
      existing({ top: 'journal=yes' }),
      ['side ./s.jnl', 'side ./s.map', 'side ./vdbench.s.mmap.0'],
    ],
    [
      'journal=n',
      existing({ top: 'journal=n' }),
      ['side ./s.jnl', 'side ./s.map', 'side ./vdbench.s.mmap.0'],
    ],
    ['journal=no', existing({ top: 'journal=no' }), []],
    [
      'a journal elsewhere',
      existing({ top: 'journal=yes', sd: 'journal=logs' }),
      ['side logs/s.jnl', 'side logs/s.map', 'side logs/vdbench.s.mmap.0'],
    ],
    [
      'a journal on a device',
      existing({ top: 'journal=yes', sd: 'journal=/dev/sdy' }),
      ['side /dev/sdy', 'side ./s.map'],
    ],
    ['a flag that truncates', existing({ sd: 'openflags=0x4200' }), ['format a.dat']],
    ['a harmless flag', existing({ sd: 'openflags=0x4000' }), []],
    ['a trace of addresses', existing({ top: 'showlba=yes' }), ['side .']],
    ['a log of each I/O', existing({ top: 'debug=108' }), ['side /tmp/s.log']],
    ['a reset', existing({ sd: 'resetlun=60' }), ['side a.dat']],
    ['a Java generator', existing({ wd: 'user=my.Load' }), ['data a.dat']],
    ['a monitor file', existing({ top: 'monitor=stop' }), ['side stop']],
    ['*pdm output', existing({ top: '*pdm output reports' }), ['format reports']],
    ['*pdm output after eof', `${existing()}eof\n*pdm output reports\n`, ['format reports']],
    ['copies', lines('sd=s,lun=a*,count=(1,2)', 'wd=w,sd=*,rdpct=0', RD), ['data a1', 'data a2']],
    ['an sd that no run uses', existing().replace('wd=w', 'sd=t,lun=b,size=1g\n$&'), []],
    [
      "the rd's sds in place of the wd's",
      lines('sd=s,lun=a', 'sd=t,lun=b', `${WD},rdpct=0`, `${RD},sd=t`),
      ['data b'],
    ],
    [
      'sd=single, which takes every sd',
      lines('sd=s,lun=a', 'sd=t,lun=b', `${WD},rdpct=0`, `${RD},sd=single`),
      ['data a', 'data b'],
    ],
    [
      'a lun for each host',
      pair + lines('sd=s,host=a,lun=x,host=b,lun=/dev/sdz,size=1g', `${WD},rdpct=0`, RD),
      ['create x', 'data x', 'data /dev/sdz'],
    ],
  ])('with %s', (_what, text, expected) => {
    expect(writes(text)).toEqual(expected);
  });

  it('include those that an include or a variable brings in', () => {
    const text = lines('sd=s,lun=$disk', WD, 'include=mix', RD);
    expect(writes(text, { files: { mix: 'wr=5' }, variables: { disk: 'b' } })).toEqual(['data b']);
  });

  it('include those of a replay, which also splits its trace', () => {
    const text = lines('sd=s,lun=a,replay=1', WD, 'rd=r,wd=w,replay=(trace,split=parts)');
    expect(writes(text, { files: { trace: '' } })).toEqual(['data a', 'side parts']);
  });

  it('name the rds that make them', () => {
    const text = `${existing()}rd=b,wd=w,iorate=max,rdpct=0\n`;
    expect(planned(text).writes).toMatchObject([{ name: 's', rds: ['b'], span: { line: 1 } }]);
  });
});

describe('the writes of a file system profile', () => {
  it.each(['read', 'getattr', 'access', 'open', 'close'])('%s makes a control file', (name) => {
    expect(writes(unformatted({ fwd: `operation=${name}` }))).toEqual(['side tree']);
  });

  it.each(['write', 'create', 'delete', 'mkdir', 'rmdir', 'setattr', 'get'])(
    '%s writes',
    (name) => {
      expect(writes(unformatted({ fwd: `operation=${name}` }))).toEqual(['data tree']);
      expect(writes(unformatted({ rd: `operations=(read,${name})` }))).toEqual(['data tree']);
      expect(writes(unformatted({ rd: `foroperations=(read,${name})` }))).toEqual(['data tree']);
    },
  );

  it.each([
    [{ fwd: 'fileio=random,rdpct=99' }, 'data'],
    [{ rd: 'forrdpct=(100,50)' }, 'data'],
    [{ rd: 'format=no' }, 'side'],
    [{ rd: 'format=restart' }, 'create'],
    [{ rd: 'format=(restart,only)' }, 'create'],
    [{ rd: 'format=(restart,clean)' }, 'format'],
    [{ rd: 'format=yes' }, 'format'],
    [{ rd: 'format=only' }, 'format'],
    [{ rd: 'format=clean' }, 'format'],
    [{ rd: 'format=dir' }, 'format'],
    [{ rd: 'format=once,forthreads=(1,2)' }, 'format'],
  ])('%j is of the kind %s', (parts, kind) => {
    expect(writes(unformatted(parts))).toEqual([`${kind} tree`]);
  });

  it.each([
    ['copy', ['side tree', 'data other']],
    ['move', ['data tree', 'data other']],
  ])('%s writes to its target', (name, expected) => {
    const fwd = `${FWD},operation=${name},target=g`;
    const text = lines(FSD, 'fsd=g,anchor=other,files=100', fwd, 'rd=r,fwd=w,fwdrate=max');
    expect(writes(text)).toEqual(expected);
  });
});

describe('the commands of a profile', () => {
  it.each([
    [undefined, []],
    ['startcmd="echo a"', ['echo a']],
    ['START_CMD=one,end_cmd=two,endcmd=three,startcmd=four', ['one', 'two', 'three', 'four']],
    ['startcmd=(one,cons,master,abort,"echo b")', ['one', 'echo b']],
    ['startcmd=box\nhd=box,system=localhost', ['box']],
    ['data_errors=alarm', ['alarm']],
    ['da=alarm', ['alarm']],
    ['data_errors=5', []],
    ['data_errors=remove_device', []],
    ['heartbeat_error=alarm', ['alarm']],
    ['timeout=(30,alarm)', ['alarm']],
    ['timeout=(30,abort)', []],
    ['auxreport=(my.Reporter,fast)', ['my.Reporter fast']],
    ['*pdm type t\n*pdm client c\n*pdm swat tool', ['tool pdm start']],
    ['*pdm output reports', ['chmod -R 777 reports']],
    ['hd=localhost', []],
    ['hd=default,jvms=2', []],
    ['hd=one,system=localhost,shell=ssh,user=me', []],
    ['hd=localhost,clients=2', []],
    ['hd=localhost,mount="mount /dev/sdz /mnt"', ['mount /dev/sdz /mnt']],
    ['hd=default,mount="mount /dev/sdz /mnt"', ['mount /dev/sdz /mnt']],
    ['hd=localhost,master=hostname', ['hostname']],
    ['hd=localhost,vdbench=/opt/x', ['/opt/x/vdbench SlaveJvm localhost']],
    ['hd=a,system=box,shell=ssh,user=me', ['ssh box -l me ./vdbench SlaveJvm a']],
    ['hd=default,system=box', ['rsh box ./vdbench SlaveJvm localhost']],
    ['hd=default,system=localhost\nhd=box', ['rsh box ./vdbench SlaveJvm box']],
    ['hd=a,system=localhost2,shell=tool', ['tool localhost2 ./vdbench SlaveJvm a']],
    ['hd=a,system=127.0.0.2,shell=tool', ['tool 127.0.0.2 ./vdbench SlaveJvm a']],
    ['hd=a;tool,system=localhost', ['./vdbench SlaveJvm a;tool']],
    ['hd=a,system=localhost,master=b;tool', ['./vdbench SlaveJvm -m b;tool a']],
  ])('that begins with %j', (top, expected) => {
    expect(commands(raw({ top }))).toEqual(expected);
  });

  it('name the rd that runs them', () => {
    const text = raw({ wd: 'user=my.Load', rd: 'sta=one,en=two' });
    expect(planned(text).commands).toMatchObject([
      { kind: 'shell', command: 'one', keyword: 'startcmd', rd: 'r', span: { line: 3 } },
      { kind: 'shell', command: 'two', keyword: 'endcmd', rd: 'r' },
      { kind: 'java', command: 'my.Load', keyword: 'user', rd: 'r', span: { line: 2 } },
    ]);
  });

  it("include a template's, beside the rd's own", () => {
    const text = lines(FSD, FWD, 'rd=default,startcmd=one', `${FILE_RD},startcmd=two`);
    expect(commands(text)).toEqual(['one', 'two']);
  });

  it('include those of a last rd=default, which run when an sd is created', () => {
    const text = lines(SD, WD, RD, 'rd=default,startcmd=late');
    expect(planned(text).commands.map(({ command, rd }) => [command, rd])).toEqual([
      ['late', undefined],
    ]);
  });

  it("include an rd's mount options", () => {
    const text = raw({ top: 'hd=localhost,mount="mount /dev/sdz /mnt"', rd: 'mount="-o ro"' });
    expect(commands(text)).toContain('-o ro');
  });

  it('include those that an include or a variable brings in', () => {
    const options = { files: { more: 'endcmd=one' }, variables: { extra: 'endcmd=two' } };
    expect(commands(`${raw()}include=more\n$extra\n`, options)).toEqual(['one', 'two']);
  });
});
