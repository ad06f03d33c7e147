// Which path is checked on which host, and what the user is shown and asked.
import { describe, expect, it } from 'vitest';
import { hostsKey, hostsText } from '#report/text/hosts';
import { mayWrite, decideAccess } from '#run/preflight/rules';
import { isTypedName, withHostLabels, pathQuestion } from '#run/preflight/questions';
import { withUsesElsewhere } from '#run/hosts/inspection';
import { chooseEngine } from '#run/engines';
import { TargetError } from '#run/targets/target';
import { LAB, loginsFor, THREE } from '#test/support/hosts';
import { jobFor, PROBE, probeWith, refusalOf } from '#test/support/engines';

const RD = 'rd=r,wd=*,iorate=max,elapsed=2';
const WRITING = `${THREE}\nsd=s,lun=/dev/sdc,openflags=o_direct\nwd=w,sd=s,rdpct=0\n${RD}`;

/** By the first hd of each machine, its paths, with a ! on those that may be written. */
function checked(text) {
  const entries = loginsFor(text).map(({ address, uses }) => [
    address.name,
    uses.map((use) => use.path + (mayWrite(use) ? '!' : '')).join(' '),
  ]);
  return Object.fromEntries(entries.filter(([, paths]) => paths !== ''));
}

describe('The paths that are checked on each host', () => {
  it.each(['localhost2', '127.0.0.2'])('are those of %s, which need not be the target', (name) => {
    const text = `hd=vm,system=${name}\nsd=s,lun=x\nwd=w,sd=s,rdpct=0\n${RD}`;
    expect(checked(text)).toEqual({ vm: 'x!' });
  });
  it.each([
    ['an sd of all hosts', 'sd=s,lun=x\nwd=w,sd=s,rdpct=0', { one: 'x!', two: 'x!', three: 'x!' }],
    ['the hosts of the wd', 'sd=s,lun=x\nwd=w,sd=s,host=t*', { two: 'x', three: 'x' }],
    [
      'pairs of hosts and luns',
      'sd=s,host=(one,node-three),lun=x,lun=y,host=two\nwd=w,sd=s,rdpct=0',
      { one: 'x!', two: 'y!', three: 'x!' },
    ],
    [
      'one path that is read here and written there',
      'sd=a,host=one,lun=x\nsd=b,host=two,lun=x\nwd=r,sd=a\nwd=w,sd=b,rdpct=0',
      { one: 'x', two: 'x!' },
    ],
    [
      "a template's host, and an sd's own in its place",
      'sd=default,host=one\nsd=a,lun=x\nsd=b,lun=y,host=two\nsd=c,lun=z\nwd=w,sd=*',
      { one: 'x z', two: 'y' },
    ],
    [
      'host markers and count=',
      'sd=s#host_,host=$host,lun=x#host_,count=(1,2)\nwd=w,sd=*,host=(one,three)',
      { one: 'x0_1 x0_2', three: 'x2_1 x2_2' },
    ],
  ])('follow %s', (_, text, paths) => {
    expect(checked(`${THREE}\n${text}\n${RD}`)).toEqual(paths);
  });

  it("have the workers' journals, and the master's monitor file on the target", () => {
    const text = `journal=yes\nmonitor=stop\n${THREE}\nsd=s,lun=x,host=two\nwd=w,sd=s,rdpct=0\n${RD}`;
    expect(checked(text)).toEqual({
      lab: 'stop!',
      two: 'x! ./s.jnl! ./s.map! ./vdbench.s.mmap.0!',
    });
  });

  it("have each fwd's anchors", () => {
    const text = `${THREE}\nfsd=a,anchor=/a\nfsd=b,anchor=/b\nfwd=c,fsd=a,host=two,operation=copy,target=b
rd=r,fwd=c,fwdrate=max,elapsed=2`;
    expect(Object.keys(checked(text))).toEqual(['two']);
    expect(checked(text).two).toMatch(/^\/a!? \/b!$/);
  });
});

describe('A host is reached', () => {
  const TAIL = `sd=s,lun=x\nwd=w,sd=s\n${RD}`;

  it("with the profile's login, and the settings for it in benchlens.json", () => {
    const hosts = { '*': { sshArgs: ['-p', '2'], fio: '/all' }, a: { fio: '/own' } };
    const target = { ...LAB, settings: { ...LAB.settings, workDir: '/w', hosts } };
    const [, login] = loginsFor(`hd=default,user="ad-min"\nhd=a,system=far\n${TAIL}`, target);
    expect(login.address).toMatchObject({
      via: { name: 'lab' },
      settings: { host: 'far', sshArgs: ['-l', 'ad-min', '-p', '2'], fio: '/own', workDir: '/w' },
    });
  });

  it('once for all its hds, and not at all if it is the target', () => {
    const text = `hd=a,system=far,clients=2\nhd=b,system=lab\nhd=c,system=192.0.2.1\n${TAIL}`;
    const logins = loginsFor(text, LAB, { ...PROBE, addresses: ['192.0.2.1'] });
    expect(logins.map(({ hds }) => hds.map(({ name }) => name))).toEqual([
      ['b', 'c'],
      ['a_cl0', 'a_cl1'],
    ]);
  });

  it('without starting a Vdbench that only the profile names', () => {
    const text = `hd=a,system=far,vdbench=/theirs\nhd=b,system=near,vdbench=/tools/\n${TAIL}`;
    expect(loginsFor(text).map(({ untrustedLauncher }) => untrustedLauncher)).toEqual([
      undefined,
      '/theirs/vdbench',
      undefined,
    ]);
  });

  it.each(['system="far away"', 'system=far,user="-x"'])('never with %s', (items) => {
    expect(refusalOf(() => loginsFor(`hd=a,${items}\n${TAIL}`)).code).toBe('unsupported');
  });
});

describe('The engine for many hosts', () => {
  const chosen = (programs, wanted = 'auto') =>
    chooseEngine(wanted, jobFor(WRITING), probeWith({ node: { version: '20.1.0' } }), [
      { hd: 'two', probe: probeWith(programs) },
    ]).engine.name;

  it('is Vdbench where every host has it, and otherwise fio', () => {
    expect([chosen({}), chosen({ vdbench: undefined })]).toEqual(['vdbench', 'fio']);
  });

  it.each([
    ['fio', { fio: undefined }, /^On two: fio is not installed on the host/],
    [
      'fio',
      { fio: { version: '3.36' } },
      /^On two: This host has fio 3.36, but the target has 3.33/,
    ],
    ['vdbench', { vdbench: { version: '5.04.06' }, java: { version: '1.8' } }, /same version/],
    ['builtin', {}, /^hd=two is another host/],
  ])('is not %s with %j', (wanted, programs, message) => {
    expect(refusalOf(() => chosen(programs, wanted)).message).toMatch(message);
  });
});

const GIB = 1024 ** 3;
const DISK = { path: '/dev/sdc', size: GIB, model: 'Array', serial: 'naa.600a', uses: [] };

function seen(login, device, probe = {}) {
  const facts = {
    kind: 'block',
    realPath: device.path,
    size: device.size,
    stamp: 's',
    device,
    uses: [],
    isReadable: true,
    isWritable: true,
  };
  const touched = login.uses.map((use) => ({ use, facts }));
  const own = { ...PROBE, host: login.hds[0]?.system ?? 'lab', clockOffsetMs: 500, ...probe };
  return { login, name: login.address.name, machine: 'm', base: '/w', probe: own, touched };
}

describe('A disk that several hosts see', () => {
  const [, one, two] = loginsFor(WRITING);
  const ruling = (elsewhere) => {
    const neighbour = seen(two, DISK, { devices: [{ ...DISK, path: '/dev/sdx', ...elsewhere }] });
    const [{ use, facts }] = withUsesElsewhere(seen(one, DISK), [neighbour]).touched;
    const { verdict, problem } = decideAccess(use, facts, false);
    return problem?.message ?? verdict;
  };
  const uses = ['it is mounted on /home'];

  it('is never written to while one of them has it in use, under whatever name', () => {
    expect(ruling({ uses })).toBe(
      '/dev/sdc is in use, so BenchLens will not write to it: two has the same disk as /dev/sdx, where it is mounted on /home. If this is the right storage, first unmount it. Otherwise, choose another path.',
    );
    expect(ruling({ uses, serial: 'mpath-3600a' })).toMatch(/is in use/);
  });

  it('may be reached by a multipath map there, unless that is in use', () => {
    const path = { ...DISK, path: '/dev/sdx', uses: ['it is held by dm-0'] };
    const usesWith = (map) => {
      const devices = [path, { ...DISK, path: '/dev/dm-0', serial: 'mpath-3600a', ...map }];
      const neighbour = seen(two, DISK, { devices });
      return withUsesElsewhere(seen(one, DISK), [neighbour]).touched[0].facts.uses;
    };
    expect(usesWith({})).toEqual([]);
    expect(usesWith({ uses })).toEqual([expect.stringMatching(/dm-0, where it is mounted/)]);
    expect(usesWith({ serial: 'LVM-x' })).toEqual([expect.stringMatching(/held by dm-0/)]);
  });

  it('is told from another disk of the same name, and from an idle one', () => {
    expect(ruling({ uses, path: '/dev/sdc', serial: 'naa.600b' })).toBe('overwrites');
    expect(ruling({})).toBe('overwrites');
  });

  it('takes a consent that names the host', () => {
    const [{ use, facts }] = seen(two, DISK).touched;
    const question = withHostLabels(
      pathQuestion(use, facts, { target: 'two', isForeign: true }),
      two,
      ['one'],
    );
    expect(new Set(question.paths)).toEqual(new Set(['two:/dev/sdc']));
    expect(question.typedName).toBe('two:/dev/sdc');
    const answers = ['two:/dev/sdc', ' two:sdc ', '/dev/sdc', 'sdc', 'two:', 'yes', ''];
    const accepted = answers.filter((typed) => isTypedName(question.typedName, typed));
    expect(accepted).toEqual(['two:/dev/sdc', ' two:sdc ']);
    expect(question.details.at(-1)).toMatch(/same storage as on one/);
  });
});

describe('The table of hosts', () => {
  const [lab, one, two, three] = loginsFor(WRITING);
  const inspections = (offset) => [
    seen(lab, DISK),
    seen(one, DISK),
    seen(
      two,
      { ...DISK, serial: 'naa.600b' },
      { clockOffsetMs: offset, programs: { fio: { version: '3.33' } } },
    ),
    seen(three, DISK, { host: 'r3' }),
    {
      login: { hds: [{ system: 'gone' }] },
      name: 'four',
      error: new TargetError('unreachable', ''),
    },
  ];

  it("shows each host's state, clock, engines and luns", () => {
    expect(hostsText(inspections(-41_700))).toBe(`Hosts, as seen from lab:
Host   Machine           State        Clock    Engines
lab    lab               the target            Vdbench 5.04.07, fio 3.33
one    node-one          reached      +0.0 s   Vdbench 5.04.07, fio 3.33
  WRITE  /dev/sdc  1 GiB, Array, serial naa.600a, the same as on three
two    node-two          reached      -42.2 s  fio 3.33
  WRITE  /dev/sdc  1 GiB, Array, serial naa.600b
three  r3 at node-three  reached      +0.0 s   Vdbench 5.04.07, fio 3.33
  WRITE  /dev/sdc  1 GiB, Array, serial naa.600a, the same as on one
four   gone              UNREACHABLE`);
  });

  it('is not shown again for the noise of a clock', () => {
    expect(hostsKey(inspections(0))).toBe(hostsKey(inspections(200)));
  });
});
