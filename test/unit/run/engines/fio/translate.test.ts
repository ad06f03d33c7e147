import { describe, expect, it } from 'vitest';
import { fioEngine } from '#run/engines/fio';
import { exportFioJob } from '#run/engines/fio/export';
import {
  jobFor,
  MIB,
  planFor,
  PROBE,
  probeWith,
  refusalOf,
  setupFor,
  underlined,
} from '#test/support/engines';

/** One sd, one wd and one rd, each with these further items. */
function profile({ general = '', sd = '', wd = '', rd = '' }) {
  const rate = rd.includes('iorate=') ? '' : ',iorate=max';
  const lines = [general, `sd=s,lun=d,size=64m,${sd}`, `wd=w,sd=s,${wd}`, `rd=r,wd=w${rate},${rd}`];
  return lines.map((line) => line.replace(/,$/, '')).join('\n');
}

function sectionsOf(jobFile) {
  const sections = jobFile.split(/^\[.*\]$/m).slice(2);
  return sections.map((section) => section.trim().split('\n'));
}

function translated(text, options) {
  const setup = setupFor(text, options);
  expect(fioEngine.findUnsupported(setup.job, PROBE)).toEqual([]);
  const { files, approximations, command } = fioEngine.prepare(setup);
  const jobFile = files['point-1.fio'] ?? files['point-1.queued.fio'];
  return { sections: sectionsOf(jobFile), approximations, files, ...command };
}

describe('the translation for fio', () => {
  it.each([
    [{}, 'rw=randread bs=4096 numjobs=8 offset=0 size=67108864 time_based runtime=30'],
    [{ wd: 'rdpct=70' }, 'rw=randrw rwmixread=70 refill_buffers'],
    [{ wd: 'rdpct=0,seekpct=0', sd: 'threads=1' }, 'rw=write numjobs=1'],
    [{ wd: 'seekpct=30', sd: 'threads=1' }, 'rw=randread percentage_random=30'],
    [{ wd: 'xfersize=(4k,32k,4k)', sd: 'align=4k' }, 'bsrange=4096-32768 blockalign=4096'],
    [{ sd: 'offset=8m' }, `offset=${8 * MIB} size=${56 * MIB}`],
    [{ sd: 'offset=8m,range=(25,75)' }, `offset=${24 * MIB} size=${24 * MIB}`],
    [{ sd: 'range=(50,48m)' }, `offset=${32 * MIB} size=${16 * MIB}`],
    [{ sd: 'range=(0,50)', wd: 'range=(1m,3m)' }, `offset=${MIB} size=${2 * MIB}`],
    [{ wd: 'stride=(64k,64k)', sd: 'threads=1' }, 'rw=read:65536 numjobs=1'],
    [{ wd: 'rhpct=40' }, `random_distribution=zoned_abs:40/${MIB}:60/${63 * MIB}`],
    [{ wd: 'seekpct=0,streams=8' }, `numjobs=8 size=${8 * MIB} offset_increment=${8 * MIB}`],
    [{ sd: 'openflags=(directio,o_sync,fsync)' }, 'direct=1 sync=dsync fsync_on_close=1'],
    [{ rd: 'iorate=800' }, 'rate_iops=100,0 numjobs=8 rate_process=poisson'],
    [{ rd: 'elapsed=10,warmup=5' }, 'runtime=15'],
  ])('is exact for %j', (parts, options) => {
    const { sections, approximations } = translated(profile(parts));
    expect(sections).toEqual([expect.arrayContaining(options.split(' '))]);
    expect(approximations).toEqual([]);
  });

  it.each([
    [{ wd: 'seekpct=0', sd: 'openflags=o_direct' }, 'numjobs=1 iodepth=8', /in one job/],
    [{ wd: 'seekpct=0' }, 'rw=read numjobs=1', /one at a time/],
    [{ wd: 'seekpct=0,rdpct=50', sd: 'threads=1' }, 'rw=rw', /one position for reads/],
    [{ wd: 'seekpct=30' }, 'numjobs=8', /separate position for each thread/],
    [{ wd: 'xfersize=(4k,60,8k,0,64k,40)' }, 'bssplit=4096/60:65536/40', /aligns/],
    [{ wd: 'xfersize=(8k,58,12k,42)' }, 'bssplit=8192/58:12288/42 bs_unaligned=1', /aligns/],
    [{ wd: 'rdpct=0', general: 'compratio=4' }, 'buffer_compress_percentage=75', /compresses/],
    [{ wd: 'rdpct=0', general: 'dedupratio=2,dedupunit=4k' }, 'dedupe_percentage=50', /dedupratio/],
    [{ rd: 'maxdata=16m' }, `io_size=${2 * MIB} numjobs=8`, /maxdata/],
    [{ rd: 'iorate=80,distribution=deterministic' }, 'rate_process=linear', /together/],
    [{ rd: 'iorate=3', wd: 'rdpct=90', sd: 'threads=1' }, 'rate_iops=3,1', /1 writes per second/],
  ])('says how it approximates %j', (parts, options, approximation) => {
    const { sections, approximations } = translated(profile(parts));
    expect(sections).toEqual([expect.arrayContaining(options.split(' '))]);
    expect(approximations).toContainEqual(expect.stringMatching(approximation));
  });

  it.each([
    [1000, 70, 8],
    [300, 99, 8],
    [10, 50, 32],
    [20, 0, 7],
  ])('deals out iorate=%i at rdpct=%i among %i threads without loss', (rate, rdpct, threads) => {
    const parts = { rd: `iorate=${rate}`, wd: `rdpct=${rdpct}`, sd: `threads=${threads}` };
    const { sections } = translated(profile(parts));
    const sums = { reads: 0, writes: 0, jobs: 0 };
    for (const section of sections) {
      const options = Object.fromEntries(section.map((line) => line.split('=')));
      const [reads, writes] = options.rate_iops.split(',').map(Number);
      // A limit of 0 is no limit, so such a job must not do that direction at all.
      expect(options.rw).toBe(`rand${reads && writes ? 'rw' : reads ? 'read' : 'write'}`);
      sums.reads += reads * options.numjobs;
      sums.writes += writes * options.numjobs;
      sums.jobs += Number(options.numjobs);
    }
    const reads = (rate * rdpct) / 100;
    expect(sums).toEqual({ reads, writes: rate - reads, jobs: Math.min(rate, threads) });
    expect(sections.flat().filter((line) => line === 'new_group')).toHaveLength(1);
  });

  it("divides an sd's threads, and weighs each job so that the skews hold", () => {
    const { sections } = translated(
      'sd=s,lun=d\nwd=a,sd=s,skew=80\nwd=b,sd=s\nrd=r,wd=*,iorate=max',
    );
    expect(sections).toEqual([
      expect.arrayContaining(['numjobs=6', 'flow=1000']),
      expect.arrayContaining(['numjobs=2', 'flow=750']),
    ]);
  });

  it("keeps every workload off a device's first block, which is its largest transfer", () => {
    const text = 'sd=s,lun=d\nwd=a,sd=s\nwd=b,sd=s,xfersize=1m\nrd=r,wd=*,iorate=max';
    const { sections } = translated(text, { luns: { d: { kind: 'block' } } });
    const area = expect.arrayContaining([`offset=${MIB}`, `size=${63 * MIB}`]);
    expect(sections).toEqual([area, area]);
  });

  it('never lets a measuring job create or extend its file', () => {
    const { sections, script } = translated(profile({}));
    expect(sections[0]).toEqual(
      expect.arrayContaining(['allow_file_create=0', 'create_on_open=1']),
    );
    expect(script).toMatch(/^measure point-1 .* --readonly$/m);
  });

  it('fills a short file from its end, and no further than its size', () => {
    const luns = { d: { fillFrom: MIB + 5, size: 64 * MIB + 9 } };
    const { files, script } = translated(profile({}), { luns });
    expect(sectionsOf(files['fill.fio'])).toEqual([
      expect.arrayContaining(['rw=write', `offset=${2 * MIB}`, `size=${62 * MIB}`]),
    ]);
    expect(script).toContain(`append lun1 ${MIB - 5}\nmeasure fill fill 1 0\nappend lun1 9\n`);
  });

  it('keeps a path out of the job file and the script', () => {
    const path = "/a b/it's $(x) ${Y}:#;é";
    const { files, script } = translated(profile({}), { luns: { d: { path } } });
    expect(files['point-1.fio']).toContain('\nfilename=lun1\n');
    expect(script).not.toContain('/a b');
  });

  it('does not write where the plan lists no write', () => {
    const setup = setupFor(profile({ wd: 'rdpct=0' }), { luns: { d: { isWritten: false } } });
    expect(() => fioEngine.prepare(setup)).toThrow('does not list the write');
  });
});

describe('what fio refuses', () => {
  it.each([
    [{ general: 'validate=yes' }, 'validate=yes'],
    [{ general: 'formatsds=yes' }, 'formatsds=yes'],
    [{ wd: 'hotband=(10,20)' }, 'hotband=(10,20)'],
    [{ wd: 'range=(90,110)' }, 'range=(90,110)'],
    [{ wd: 'stride=(4k,64k)' }, 'stride=(4k,64k)'],
    [{ wd: 'xfersize=(4k,33.5,8k,66.5)' }, 'xfersize=(4k,33.5,8k,66.5)'],
    [{ wd: 'seekpct=eof,rdpct=50' }, 'seekpct=eof'],
    [{ wd: 'rhpct=50,rdpct=50' }, 'rhpct=50'],
    [{ wd: 'seekpct=0,streams=2,range=(0,50)' }, 'streams=2'],
    [{ sd: 'openflags=f_nocache' }, 'openflags=f_nocache'],
    [{ rd: 'iorate=9,distribution=uniform' }, 'distribution=uniform'],
    [{ rd: 'iorate=curve,stopcurve=5' }, 'stopcurve=5'],
    [{ rd: 'startcmd=sync' }, 'startcmd=sync'],
    [{ rd: 'iorate=50%' }, 'iorate=50%'],
  ])('%j, on its item', (parts, item) => {
    const text = profile(parts);
    const problems = fioEngine.findUnsupported(jobFor(text), PROBE);
    expect(problems.map((problem) => underlined(problem, text))).toEqual([item]);
  });

  it('fewer threads than workloads, on the loop that asks for them', () => {
    const text = 'sd=s,lun=d\nwd=a,sd=s\nwd=b,sd=s\nrd=r,wd=*,iorate=max,forthreads=(4,1)';
    const [problem] = fioEngine.findUnsupported(jobFor(text), PROBE);
    expect(underlined(problem, text)).toBe('forthreads=(4,1)');
  });

  it('what only a later fio has', () => {
    const job = jobFor(profile({ sd: 'openflags=o_dsync' }));
    const [problem] = fioEngine.findUnsupported(job, probeWith({ fio: { version: '3.16' } }));
    expect(problem.message).toMatch(/before version 3\.24 \(the target has 3\.16/);
  });

  it('a lun too small for its transfers', () => {
    const setup = setupFor(profile({ wd: 'xfersize=1m' }), { luns: { d: { size: MIB } } });
    expect(refusalOf(() => fioEngine.prepare(setup)).code).toBe('too-small');
  });
});

describe('an exported job', () => {
  const two = [
    'sd=old,lun=/data/a:b,size=1g',
    'sd=new,lun=new.dat,size=1g',
    'sd=disk,lun=/dev/nvme9n9,openflags=o_direct',
    'wd=reads,sd=old,seekpct=0',
    'wd=writes,sd=(new,disk),rdpct=0',
    'rd=one,wd=reads,iorate=max,elapsed=10,warmup=5',
    'rd=two,wd=writes,iorate=max',
  ].join('\n');

  it('lets fio create only the files that the profile writes', () => {
    const [old, created, disk] = sectionsOf(exportFioJob(planFor(two), {}));
    const guards = ['allow_file_create=0', 'create_on_open=1'];
    expect(old).toEqual(expect.arrayContaining([...guards, 'filename=/data/a\\:b']));
    expect(created).not.toContain(guards[0]);
    expect(disk).toEqual(expect.arrayContaining([...guards, 'offset=4096']));
  });

  it('runs its points in turn, each with its warm-up left out', () => {
    const sections = sectionsOf(exportFioJob(planFor(two), {}));
    expect(sections.map((lines) => lines.includes('stonewall'))).toEqual([true, true, false]);
    expect(sections[0]).toEqual(expect.arrayContaining(['ramp_time=5', 'runtime=10']));
    expect(sections[1]).toEqual(expect.arrayContaining(['ramp_time=1', 'runtime=29']));
  });

  it('keeps the skews of each point apart', () => {
    const text = 'sd=s,lun=d\nwd=a,sd=s,skew=80\nwd=b,sd=s\nrd=r,wd=*,iorate=max,forthreads=(2,4)';
    const flows = exportFioJob(planFor(text), {}).match(/(?<=^flow_id=).*/gm);
    expect(flows).toEqual(['1', '1', '2', '2']);
  });

  it('says nothing about file systems for sequential I/O on a device', () => {
    const exported = (lun) => {
      const text = profile({ sd: 'openflags=o_direct', wd: 'seekpct=0' });
      return exportFioJob(planFor(text.replace('lun=d', `lun=${lun}`)), {});
    };
    expect(exported('a.dat')).toContain('Some file systems');
    expect(exported('/dev/example')).not.toContain('Approximation');
  });

  it('has only the chosen rd, with its approximations as comments', () => {
    const job = exportFioJob(planFor(two), { rds: ['one'] });
    expect(job).toMatch(/^# Approximation: To keep reads in order/m);
    expect(job).not.toContain('new.dat');
  });

  it.each(['a#b', 'a;b', '/a/$ncpus', '"a "'])('refuses lun=%s, which fio would misread', (lun) => {
    const text = `sd=s,lun=${lun}\nwd=w,sd=s,rdpct=0\nrd=r,wd=w,iorate=max`;
    const problem = refusalOf(() => exportFioJob(planFor(text), {}));
    expect(underlined(problem, text)).toMatch(/^lun=/);
  });

  it('refuses a curve', () => {
    const plan = planFor(profile({ rd: 'iorate=curve' }));
    expect(refusalOf(() => exportFioJob(plan, {})).message).toMatch(/earlier result/);
  });
});

it('makes one note of what holds for many sds', () => {
  const { approximations } = translated(
    profile({ sd: 'count=(1,50)', rd: 'iorate=70' }).replace('wd=w,sd=s', 'wd=w,sd=s*'),
  );
  expect(approximations).toEqual([expect.stringMatching(/whole rates.*for 49 more\.$/)]);
});

it.each([
  ['3.1', false],
  ['3.7', true],
  ['3.16', true],
])('takes fio %s: %s', (version, isTaken) => {
  const probe = probeWith({ fio: { path: 'fio', version } });
  expect('version' in fioEngine.availability(probe)).toBe(isTaken);
});

describe("fio's queues", () => {
  const DIRECT = 'openflags=o_direct';

  function prepared(parts, { cpus = 4, version = '3.33', ...settings } = {}) {
    const text = profile({ ...parts, sd: `${DIRECT},${parts.sd ?? ''}` });
    const setup = setupFor(text.replace('rd=r,wd=w,', 'rd=r,wd=*,'));
    const programs = { fio: { path: 'fio', version } };
    const probe = { ...setup.probe, cpus, programs };
    const { files, command } = fioEngine.prepare({ ...setup, probe, ...settings });
    const number = (lines, key) =>
      Number(lines.find((line) => line.startsWith(`${key}=`))?.split('=')[1] ?? 1);
    const layout = sectionsOf(files['point-1.queued.fio'] ?? files['point-1.fio']).map(
      (lines) => `${number(lines, 'numjobs')}×${number(lines, 'iodepth')}`,
    );
    const candidates = /^'?choose_interface'? '?([\w ]+?)'? '?point-1/m.exec(command.script)?.[1];
    return { layout: layout.join(' + '), candidates };
  }

  it.each([
    [{ sd: 'threads=8' }, {}, '1×8', 'io_uring libaio'],
    [{ sd: 'threads=32' }, {}, '4×8', 'io_uring libaio'],
    [{ sd: 'threads=256' }, { cpus: 6 }, '4×64', 'io_uring libaio'],
    [{ sd: 'threads=8', wd: 'xfersize=128k' }, {}, '4×2', 'io_uring libaio'],
    [{ sd: 'threads=8', wd: 'seekpct=0' }, {}, '1×8', 'io_uring libaio'],
    [{ sd: 'threads=8' }, { version: '3.16' }, '1×8', 'libaio'],
    [{ sd: 'threads=25' }, {}, '1×7 + 3×6', 'libaio'],
    [{ sd: 'threads=25' }, { version: '3.39' }, '1×7 + 3×6', 'io_uring libaio'],
    [{ sd: 'threads=8' }, { fioInterface: 'libaio' }, '1×8', 'libaio'],
    [{ sd: 'threads=8', wd: 'seekpct=0' }, { fioInterface: 'threads' }, '1×8', 'libaio'],
  ])('serve %j with %j as %s, by %s', (parts, target, layout, candidates) => {
    expect(prepared(parts, target)).toEqual({ layout, candidates });
  });

  it.each([
    [{ sd: 'threads=1' }, {}, '1×1'],
    [{ rd: 'iorate=800' }, {}, '8×1'],
    [{ rd: 'iorate=curve' }, {}, '8×1'],
    [{ rd: 'iorate=max\nrd=half,wd=w,iorate=50%' }, {}, '8×1'],
    [{ wd: 'skew=75\nwd=w2,sd=s' }, {}, '6×1 + 2×1'],
    [{ rd: 'openflags=(o_direct,o_sync)' }, {}, '8×1'],
    [{}, { fioInterface: 'threads' }, '8×1'],
  ])('leave %j with %j to threads', (parts, target, layout) => {
    expect(prepared(parts, target)).toEqual({ layout, candidates: undefined });
  });
});
