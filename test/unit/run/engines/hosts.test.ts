// What fio and Vdbench are given for many hosts, and how their output is read.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fioEngine } from '#run/engines/fio';
import { spreadOverHosts } from '#run/engines/fio/hosts/spread';
import { vdbenchEngine } from '#run/engines/vdbench';
import { Placement } from '#languages/vdbench/placement';
import { ROOT } from '#test/support/needs';
import { hostsSetupFor, THREE } from '#test/support/hosts';
import {
  jobFor,
  PROBE,
  refusalOf,
  replay,
  reportsIn,
  textIn,
  underlined,
} from '#test/support/engines';

const on = (text, rd = 'iorate=300,elapsed=3') => `${THREE}\n${text}\nrd=r,wd=*,${rd}`;
const RANDOM = on('sd=s,lun=x,threads=3\nwd=w,sd=s');

describe('The spread of a run over its hosts', () => {
  /** By hd, each stream's sd, threads and percent of the I/Os. */
  const spread = (text) => {
    const job = jobFor(on(text));
    const entries = [...spreadOverHosts(job.runs[0], new Placement(job))].map(([hd, streams]) => [
      hd,
      streams
        .map(({ sd, threads, share }) => `${sd.name}×${threads} ${Math.round(100 * share)}%`)
        .join(' '),
    ]);
    return Object.fromEntries(entries);
  };

  it.each([
    ['sd=s,lun=x\nwd=w,sd=s', { one: 's×3 33%', two: 's×3 33%', three: 's×2 33%' }],
    [
      'sd=a,lun=x,threads=2\nsd=b,lun=y,threads=2\nwd=w,sd=*',
      { one: 'a×1 25% b×1 25%', two: 'a×1 25%', three: 'b×1 25%' },
    ],
    ['sd=s,lun=x\nwd=w,sd=s,seekpct=0,host=(three,two)', { three: 's×8 100%' }],
    [
      'sd=a,lun=x,host=one\nsd=b,lun=x,host=t*\nwd=v,sd=a,skew=80\nwd=w,sd=b',
      { one: 'a×8 80%', two: 'b×4 10%', three: 'b×4 10%' },
    ],
  ])('is that of Vdbench for %j', (text, expected) => expect(spread(text)).toEqual(expected));
});

describe('fio on many hosts', () => {
  it('gives each its own job file, and serves only on sockets', () => {
    const text = on('sd=s,host=one,lun=x,host=t*,lun=y,threads=3\nwd=w,sd=s');
    const { files, command, hosts } = fioEngine.prepare(hostsSetupFor(text));
    const rates = [1, 2, 3].map((hd) => /rate_iops=.*/.exec(files[`point-1.hd${hd}.fio`])[0]);
    expect(rates).toEqual(Array(3).fill('rate_iops=100,0'));
    expect(hosts[0].files['link.sh'].match(/--server=\S+/g)).toEqual([
      '--server="sock:$folder/fio.sock"',
    ]);
    expect(command.script).toContain('measure_on_hosts point-1 point-1 1 1 --readonly');
  });

  it('reports less often where its clients would fill the memory, and says so', () => {
    const setup = hostsSetupFor(on('sd=s,lun=x,count=(1,10)\nwd=w,sd=*', 'iorate=max,elapsed=600'));
    expect(fioEngine.prepare(setup).approximations.join()).toMatch(
      /one every 9 s, and a warm-up of 9 s/,
    );
  });

  it.each([
    [on('sd=s,lun=x\nwd=w,sd=s,seekpct=0,streams=2', 'iorate=max'), 'streams=2'],
    [on('sd=s,lun=x\nwd=w,sd=s', 'iorate=max,startcmd="true"'), 'startcmd="true"'],
  ])('refuses by name what it cannot do there', (text, item) => {
    const problems = fioEngine.findUnsupported(jobFor(text), PROBE);
    expect(problems.map((problem) => underlined(problem, text))).toEqual([item]);
  });

  it.each([
    ['3.7', [expect.stringContaining('Install fio 3.9 or later')]],
    ['3.10', []],
  ])('needs a fio whose server reports intervals: %s', (version, messages) => {
    const probe = { ...PROBE, programs: { fio: { path: '/tools/fio', version } } };
    const problems = fioEngine.findUnsupported(jobFor(RANDOM), probe);
    expect(problems.map(({ message }) => message)).toEqual(messages);
  });

  /** A host's reports at these moments, at a steady rate. */
  const reports = (hd, rate, ...seconds) => [
    `hd ${hd}`,
    ...seconds.flatMap((at) => [
      `tally 0 read ${4096 * rate * at} ${1000 * at} ${rate * at} 1e6 2e6`,
      'tick',
    ]),
  ];
  const read = (...lines) => replay(fioEngine, hostsSetupFor(RANDOM), lines.flat().join('\n'));

  it('adds up hosts that report at different moments', () => {
    const cpu = [1, 2, 3].flatMap((host) =>
      [0, 4].map((at) => `cpu ${host} ${50 + at} ${10 * host * at} ${100 * at}`),
    );
    const [{ complete, metrics, hosts, intervals }] = read(
      'start 0',
      reports(1, 100, 0.9, 1.9, 2.9, 3),
      reports(2, 200, 1.3, 2.4, 3),
      reports(3, 10, 0.6, 3),
      ['began 50', ...cpu, 'done'],
    ).points;
    expect(complete).toBe(true);
    expect(intervals.map(({ iops }) => Math.round(iops))).toEqual(intervals.map(() => 310));
    expect(metrics).toMatchObject({ iops: 310, latencyMs: 1, cpuPct: 20 });
    expect(hosts).toMatchObject({ one: { iops: 100 }, two: { iops: 200 }, three: { iops: 10 } });
  });

  it('counts nothing after a host fell silent, and names it', () => {
    const { points, problems } = read(
      'start 0',
      reports(1, 100, 1, 2, 3),
      reports(2, 100, 1, 2),
      reports(3, 100, 1, 2, 3),
      ['stopped', 'benchlens: host-lost 2 Timeout'],
    );
    expect(points).toMatchObject([{ complete: false, intervals: [{ iops: 300 }, { iops: 300 }] }]);
    expect(problems).toMatchObject([{ code: 'host-lost', span: { line: 2 } }]);
  });

  it('does not take a host that stopped early for done', () => {
    const all = [reports(1, 100, 1, 3), reports(2, 100, 1, 3), reports(3, 100, 1)];
    const { points, problems } = read('start 0', ...all, 'done');
    expect([points[0].complete, problems[0].span.line]).toEqual([false, 3]);
  });

  it.each([
    [
      ['hd 2', 'said fio: io_u error on file lun1: Input/output error', 'error 0 5', 'failed 1'],
      /^On two: .*\/bench\/x: Input/,
    ],
    [['hd 3', 'stopped', 'failed 1'], /^On three: .*forwarding of sockets/],
    [['benchlens: host-fault 1 no-room lun1'], /^On one, \/bench\/x could not be filled/],
  ])('says on which host it failed', (lines, message) => {
    expect(read('start 0', lines).problems[0].message).toMatch(message);
  });
});

it("gives the whole machine's CPU time for fio on one host, where it was measured", () => {
  const setup = {
    ...hostsSetupFor(RANDOM),
    hosts: undefined,
    job: jobFor('sd=s,lun=x\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=2'),
    luns: { x: { path: '/x' } },
  };
  const log = [
    'start 0',
    'cpu 0 0',
    'tally 0 read 4096 1000 1 1 1',
    'cpu 50 200',
    'tick',
    'tally 0 read 8192 2000 2 1 1',
    'cpu 230 400',
    'tick',
    'done',
  ];
  const cpu = (lines) =>
    replay(fioEngine, setup, lines.join('\n')).points[0].intervals.map(({ cpuPct }) => cpuPct);
  expect(cpu(log)).toEqual([25, 90]);
  expect(cpu(log.filter((line) => !line.startsWith('cpu')))).toEqual([undefined, undefined]);

  const unsampled = [...log.slice(0, -1), 'tally 0 read 12288 3000 3 1 1', 'tick', 'done'];
  const longer = { ...setup, job: jobFor('sd=s,lun=x\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=3') };
  expect(replay(fioEngine, longer, unsampled.join('\n')).points[0].metrics.cpuPct).toBe(90);
});

describe('Vdbench on many hosts', () => {
  const prepared = (text, facts) => vdbenchEngine.prepare(hostsSetupFor(text, facts));

  it('gets a lun for each host that was checked, and no other way to any host', () => {
    const text = on('sd=s,host=(one,node-two),lun=x,host=three,lun="y z"\nwd=w,sd=s,host=t*');
    const lines = prepared(text).files['flat.vdb'].split('\n');
    expect(lines).toContain(
      'sd=s,host=two,lun=/runs/host2-1/lun1,host=three,lun=/runs/host3-1/lun1',
    );
    expect(lines).toContain(
      'hd=two,system=127.77.0.2,user=benchlens,shell=sh[/runs/1/hd2.sh,master=192.0.2.1',
    );
    expect(lines.join()).not.toContain('node');
  });

  it('has the files of an sd on several hosts filled beforehand', () => {
    const missing = { kind: 'missing', size: 0 };
    const spread = prepared(on('sd=s,lun=x,size=1m\nwd=w,sd=s'), missing);
    expect(spread.command.script.match(/^ask \d 'grow lun1 0 1048576'$/gm)).toHaveLength(3);
    expect(spread.files['flat.vdb']).toContain('formatsds=no');
    const alone = prepared(on('sd=s,lun=x,size=1m,host=two\nwd=w,sd=s'), missing);
    expect([alone.command.script, alone.files['flat.vdb']].join()).not.toMatch(/'grow|formatsds/);
  });

  it('asks about a program that the profile names, and not about the logins', () => {
    const commands = (text) =>
      vdbenchEngine.effectiveJob(jobFor(text)).plan.commands.map(({ keyword }) => keyword);
    expect(commands(RANDOM)).toEqual([]);
    expect(commands(RANDOM.replace('node-two', 'node-two,vdbench=/theirs'))).toEqual(['vdbench']);
  });

  it('is not given a concatenation that a host does not see, or an anchor that is not plain', () => {
    const text = `concatenatesds=yes\n${on('sd=a,lun=x,host=one\nsd=b,lun=y\nwd=w,sd=*,threads=3,rdpct=0')}`;
    expect(vdbenchEngine.findUnsupported(jobFor(text), PROBE)).toMatchObject([
      { code: 'unknown-path' },
    ]);
    const tree = `${THREE}\nfsd=f,anchor="a b"\nfwd=w,fsd=f,host=one\nrd=r,fwd=w,fwdrate=max`;
    expect(
      underlined(
        refusalOf(() => prepared(tree)),
        tree,
      ),
    ).toBe('anchor="a b"');
  });

  const folder = join(ROOT, 'test/data/recordings/5.04.07/hosts-one-cut-off');
  const setup = hostsSetupFor(textIn(folder, 'profile.vdb'));

  it('gives each working host from its report, in a recorded run with one cut off', () => {
    const { points, problems } = replay(
      vdbenchEngine,
      setup,
      textIn(folder, 'log.txt'),
      reportsIn(folder),
    );
    expect(
      points.map(({ name, complete, hosts }) => [name, complete, Object.keys(hosts).join()]),
    ).toEqual([
      ['first', true, 'one,two,three'],
      ['pass', true, 'one'],
      ['cut', false, 'one,two,three'],
    ]);
    const { metrics, hosts } = points[0];
    expect(hosts.one.ios + hosts.two.ios + hosts.three.ios).toBe(metrics.ios);
    expect(hosts.two).toMatchObject({ iops: 192, cpuPct: expect.any(Number) });
    expect(problems).toMatchObject([
      { code: 'host-lost', message: expect.stringMatching(/hd=two .* during cut/) },
    ]);
  });

  it('names the host of a worker that died', () => {
    const log =
      '10:00:00.000 Receiving unexpected EOFException from slave: three-0\nbenchlens: exit 157';
    expect(replay(vdbenchEngine, setup, log).problems).toMatchObject([
      { code: 'host-lost', span: { line: 4 } },
    ]);
  });
});
