import { describe, expect, it } from 'vitest';
import { jobFileText } from '#common/plan/fio';
import { hideInPlan } from '#common/plan/secrets';
import { describePoint } from '#languages';
import { planText } from '#report/text/plan';
import { OPTIONS } from '#server/languages/fio/options/table';
import { expanded, planned, planning } from '#test/support/fioLanguage';

const G = '[global] / size=1m / ';
const names = (text) => planned(text).runs.map(({ rd }) => rd);
const job = (text, options) => planned(text, options).runs[0].parameters.jobs.at(-1);
const print = (text) => planned(text).runs[0].fingerprint;

/** Each file of the first run: "path effects bytes". */
function files(text, options) {
  return planned(text, options).fio.runs[0].jobs.flatMap((one) =>
    one.files.map(({ path, effects, bytes }) =>
      [path, effects.join(), bytes].filter(Boolean).join(' '),
    ),
  );
}

describe('a run is a set of jobs that run together', () => {
  it.each([
    ['[a] / [b] / [c] / stonewall / [d]', ['a+b', 'c+d']],
    ['stonewall / [a] / [b] / [c] / stonewall=0', ['a', 'b+c']],
    ['[a] / [b] / new_group', ['a+b']],
    ['[a] / [a] / wait_for_previous', ['a', 'a#2']],
    ['[a] / [b] / wait_for=a / [c] / wait_for=b', ['a', 'b', 'c']],
    ['[a] / [b] / wait_for=a / [c] / wait_for=a', ['a', 'b+c']],
    ['[a] / [b] / [c] / wait_for=a', ['a+b+c']],
    ['[a] / [b] / wait_for=a / [c]', ['a+b+c']],
    ['[a] / name=x / numjobs=2 / [b] / wait_for=x', ['a+b']],
    ['[a] / [b] / [c] / [d] / [e]', ['a+b+c+2more']],
  ])('%s', (text, wanted) => expect(names(G + text)).toEqual(wanted));

  it.each([
    ['[a]', null, 0],
    ['[a] / runtime=1m / ramp_time=5', 60, 5],
    ['[a] / runtime=10 / [b]', null, 0],
    ['[a] / runtime=10 / exitall / [b]', 10, 0],
    ['runtime=10 / [a] / [b] / startdelay=5 / [c] / wait_for=b', 25, 0],
  ])('%s lasts %s s after %s s', (text, elapsed, warmup) => {
    expect(planned(G + text).runs[0]).toMatchObject({ elapsed, warmup });
  });

  it('has its own lines, the global ones above it, and their variables', () => {
    const text =
      '[global] / bs=${BS} ; why / include more / [a] / exitall / [global] / rw=write / [b] / wait_for=a / direct = 1 / [global] / bs=1m';
    const { fio } = planned(text, {
      files: { more: 'size=1m' },
      variables: { BS: '8k', OTHER: '1' },
    });
    expect(jobFileText(fio.runs[1].sections)).toBe(
      expanded(
        '[global] / exitall /  / [global] / bs=${BS} / size=1m /  / [global] / rw=write /  / [b] / direct = 1\n',
      ),
    );
    expect(fio.runs[1].environment).toEqual({ BS: '8k' });
  });

  it.each([
    ['[a] / name=x / numjobs=2 / [b] / new_group', ['x 0 a', 'a 0 a', 'b 1 b']],
    ['group_reporting / [a] / numjobs=2 / [b] / [c] / new_group', ['a 0 a,b', 'c 1 c']],
    ['[a] / stats=0 / [b]', ['b 0 b']],
  ])('%s has the entries %j', (text, wanted) => {
    const { entries } = planned(G + text).fio.runs[0];
    expect(
      entries.map(({ jobname, groupid, jobs }) => `${jobname} ${groupid} ${jobs.join()}`),
    ).toEqual(wanted);
  });

  it('has a place, and so has each job', () => {
    const { places } = planned(`${G}[a] / bs=8k / [b]`);
    expect(
      places.map(({ section, name, span, lastLine }) => [section, name, span.line, lastLine]),
    ).toEqual([
      ['group', 'a+b', 3, 5],
      ['job', 'a', 3, 4],
      ['job', 'b', 5, 5],
    ]);
    expect(places[2].settings.size.line).toBe(2);
  });

  it('numbers its workers as the whole file does', () => {
    const [, run] = planned(`${G}[a] / numjobs=3 / [b] / stonewall / new_group / write_bw_log`).fio
      .runs;
    expect(run).toMatchObject({ earlierWorkers: 3, entries: [{ groupid: 0 }] });
    expect(run.jobs[0].files.at(-1).path).toBe('b_bw.4.log');
  });

  it('has the conditions of its search among its parameters', () => {
    const [run] = planned(`${G}# benchlens-search p99<=2ms / [a] / runtime=9 / time_based`).runs;
    expect(run.parameters.rd.search).toBe('p99<=2ms');
  });

  it('names the newest release that it needs', () => {
    const { needs } = planned(`${G}[a] / ioengine=io_uring / sync=dsync`).fio.runs[0];
    expect(needs).toMatchObject({ version: '3.24', name: 'sync=dsync' });
  });
});

describe('a job has the values that fio reads', () => {
  it.each([
    ['bs = 8k', { bs: 8 }],
    ['blocksize=8KiB', { bs: 8000 }],
    ['bs=8KiB / kb_base=1000', { bs: 8192 }],
    ['bs=8k,16k', { bs: [8192, 16_384, 16_384] }],
    ['bs=,16k,', { bs: [4096, 16_384, 4096] }],
    ['bsrange=64k-4k', { bsrange: [4096, 65_536] }],
    ['size=0x100000', { size: 2 ** 20 }],
    ['size=1g-2g', { size: 2 ** 31 }],
    ['size=50%', { size: '50%' }],
    ['timeout=2m', { runtime: 120 }],
    ['runtime=10min', { runtime: 1e-5 }],
    ['thinktime=500', { thinktime: 5e-4 }],
    ['iodepth=2,4', { iodepth: 2 }],
    ['buffered=0', { direct: true }],
    ['readwrite=readwrite / rwmixread=10 / rwmixwrite=30', { rw: 'rw', rwmixread: 70 }],
    ['ioengine=aio', { ioengine: 'libaio' }],
    ['nice=-5', { nice: -5 }],
  ])('%s', (text, wanted) => expect(job(`${G}[a] / ${text}`)).toMatchObject(wanted));

  it('inherits an engine’s options only with that engine', () => {
    const text = `${G}ioengine=io_uring / hipri / [a]`;
    expect(job(text).hipri).toBe(true);
    expect(job(`${text} / ioengine=pvsync2`).hipri).toBeUndefined();
  });

  it('takes a whole option from a variable', () => {
    expect(job(`${G}[a] / \${MORE}`, { variables: { MORE: 'bs=8k' } }).bs).toBe(8192);
  });
});

describe('a fingerprint', () => {
  const plain =
    '[a] / rw=randrw / rwmixread=70 / bs=4k / size=1g / direct=1 / [b] / filename=d/x / size=1m';

  it.each([
    '; note / [one] / name=x / readwrite=randrw / rwmixwrite=30 / size=1024M / buffered=0 / [two] / directory=./d/ / filename=x / size=1m / rw=read / loops=1',
    '[global] / size=1m / group_reporting / [b] / filename=d/x / rwmixread=10 / [a] / size=1g / rw=randrw / rwmixread=70 / direct=1 / write_bw_log',
  ])('ignores names, order, spelling and reporting: %s', (text) =>
    expect(print(text)).toBe(print(plain)),
  );

  it.each([
    'bs=8k',
    'lat_percentiles=1',
    'filename=y',
    'numjobs=2',
    'runtime=5',
    'ioengine=sync',
    'fsync=1',
    'stats=0',
    'offset=1m',
  ])('follows %s', (line) => expect(print(`${plain} / ${line}`)).not.toBe(print(plain)));

  it.each([
    ['offset=50%', '[a] / offset=0', true],
    ['offset=50%', '[a] / offset=0% / offset=0', false],
    ['size=50%', '[a] / size=4m', true],
    ['size=100%', '[a] / size=4m', false],
    ['new_group', '[a] / exitall / [b]', true],
    ['new_group', '[a] / [b]', false],
    ['group_reporting', '[a] / numjobs=2 / runtime=9 / ss=iops:5% / ss_dur=3', true],
    ['group_reporting', '[a] / runtime=9 / ss=iops:5% / ss_dur=3', false],
  ])('follows a global %s above %s: %s', (line, jobs, follows) =>
    expect(print(`${G}${line} / ${jobs}`) !== print(G + jobs)).toBe(follows),
  );
});

describe('the files of a job', () => {
  it.each([
    ['[a] / filename=x', ['x read']],
    ['[a] / filename=x / size=1m', ['x read,layout 1048576']],
    ['[a] / filename=x / size=50%', ['x read']],
    ['[a] / filename=x / size=1m / offset=50%', ['x read,layout']],
    ['[global] / offset=50% / [a] / filename=x / size=1m / offset=0', ['x read,layout']],
    ['[a] / filename=x / size=1m / create_on_open=1', ['x read,create 1048576']],
    ['[a] / filename=x / file_append=1', ['x read,layout,grow']],
    ['[a] / filename=x / unlink=1', ['x read,delete']],
    ['[a] / filename=x / ioengine=null / size=4k / unlink=1', ['x delete 4096']],
    ['[a] / filename=x / ioengine=null / size=4k / rw=write', []],
    ['[a] / filename=x / rw=randtrim', ['x trim']],
    [
      '[a] / filename=x / size=4k / offset=4k / numjobs=3 / offset_increment=8k',
      ['x read,layout 24576'],
    ],
    ['[a] / filename=x:y\\:z / size=8k', ['x read,layout 4096', 'y:z read,layout 4096']],
    ['[global] / filename=x / [a] / directory=d:e / filename=/y', ['x read', 'd/y read']],
    ['[a] / name=n / directory=d:e / numjobs=3', ['d/a.0.0 read', 'e/a.1.0 read', 'd/a.2.0 read']],
    [
      '[a] / nrfiles=2 / filesize=4k-8k / filename_format=$JobName/$filenum',
      ['a/0 read,layout 8192', 'a/1 read,layout 8192'],
    ],
    ['[../a] / rw=write', ['../a.0.0 write,create']],
    ['[/dev/sdx] / rw=write / numjobs=2', ['/dev/sdx write,create']],
    ['[a] / opendir=d', ['d read']],
    ['[a] / filename=x / mem=mmapshared:m', ['x read', 'm create,overwrite,delete']],
    [`[a] / filename=x / buffer_pattern='p'`, ['x read', 'p read']],
    [
      '[a] / filename=x / name=n / numjobs=2 / write_bw_log',
      ['x read', 'n_bw.1.log create,overwrite', 'a_bw.2.log create,overwrite'],
    ],
    [
      '[a] / filename=x / write_iops_log=l/i / per_job_logs=0',
      ['x read', 'l/i_iops.log create,grow'],
    ],
    [
      '[a/b] / filename=x / rw=write / verify=md5 / trim_percentage=10 / trim_backlog=1',
      ['x read,write,trim,create', 'local-a.b-0-verify.state create,overwrite'],
    ],
    [
      `[${'n'.repeat(70)}] / filename=x / rw=write / verify=md5`,
      ['x read,write,create', `local-${'n'.repeat(63)}-0-verify.state create,overwrite`],
    ],
  ])('%s', (text, wanted) => expect(files(text)).toEqual(wanted));

  it('follow the order in which fio reads a name that has a variable', () => {
    const variables = { NONE: '' };
    expect(files('[a] / filename${NONE}=x / directory=d', { variables })).toEqual(['x read']);
    expect(files('[a] / filename=x${NONE} / directory=d', { variables })).toEqual(['d/x read']);
  });

  it('say what they assume of a section’s name', () => {
    const assumed = (text) => planned(text).fio.runs[0].jobs[0].assumes;
    expect(assumed('[a]')).toEqual({ path: 'a', isSpecial: false });
    expect(assumed('[/dev/sdx]')).toEqual({ path: '/dev/sdx', isSpecial: true });
    expect(assumed('[/dev/sdx] / nrfiles=2')).toBeUndefined();
  });

  it('are the plan’s writes, unless they are only read', () => {
    const { writes } = planned(
      '[a] / filename=r / [b] / filename=l / size=1m / [c] / filename=w / rw=write / write_iolog=i / [d] / filename=u / unlink=1',
    );
    expect(writes.map(({ path, kind }) => `${path} ${kind}`)).toEqual([
      'l create',
      'w data',
      'i side',
      'u format',
    ]);
  });
});

describe('what a run executes', () => {
  it.each([
    ['[a $(x)] / exec_prerun=sync', ['shell sync > a $(x).prerun.txt 2>&1']],
    ['[a] / ioengine=exec / program=/bin/sleep / arguments=%r', ['shell /bin/sleep %r']],
    ['[a] / ioengine=external:./e.so', ['library loads the library ./e.so']],
    ['ioengine=mine / own=1 / [a] / ioengine=psync', ['library loads the library mine']],
    [
      '[a] / ioengine=rbd / pool=p',
      ['remote rw=read through rbd, on data that BenchLens cannot check: pool=p'],
    ],
  ])('%s', (text, wanted) => {
    expect(planned(G + text).commands.map(({ kind, command }) => `${kind} ${command}`)).toEqual(
      wanted,
    );
  });
});

describe('what a plan cannot list', () => {
  it.each([
    ['read_iolog=x', 'read_iolog'],
    ['ioscheduler=none', 'ioscheduler'],
    ['filetype=file', 'filetype'],
    ['ioengine=filedelete', 'ioengine=filedelete'],
    ['ioengine=net / protocol=unix', 'protocol=unix'],
    ['numjobs=$ncpus', 'numjobs=$ncpus'],
    ['offset=(2*4096)', 'offset=(2*4096)'],
    ['filename=-', 'filename=-'],
    ['create_on_open=4294967296', 'create_on_open=4294967296'],
    ['opendir=d', 'opendir'],
    ['nrfiles=1000000', 'nrfiles'],
    ['description=${LD_PRELOAD}', '${LD_PRELOAD}'],
  ])('%s', (text, name) => {
    const { unlisted } = planned(`${G}[safe] / [a] / stonewall / ${text}`, {
      variables: { LD_PRELOAD: 'x' },
    });
    expect(unlisted).toMatchObject([{ name, rd: 'a' }]);
    expect(unlisted[0].span.line).toBe(5 + text.split(' / ').length);
  });

  it('includes a path that a later line adds to', () => {
    const { unlisted } = planned('[global] / filename=x$ncpus / [a] / filename=y');
    expect(unlisted).toMatchObject([{ name: 'filename=x$ncpus' }]);
  });

  it('is all that the table does not allow', () => {
    const refused = OPTIONS.filter(({ effects }) => !effects);
    expect(refused.map(({ name }) => name)).toEqual([
      'filetype',
      'read_iolog',
      'merge_blktrace_file',
      'cgroup',
      'ioscheduler',
      'profile',
    ]);
  });

  it('keeps the options of an unknown engine in the lines', () => {
    const { sections } = planned(`${G}[a] / ioengine=./e.so / own=1`).fio.runs[0];
    expect(sections[1].lines).toEqual(['ioengine=./e.so', 'own=1']);
    expect(print(`${G}[a] / ioengine=./e.so / own=1`)).not.toBe(
      print(`${G}[a] / ioengine=./e.so / own=2`),
    );
  });
});

describe('a sweep', () => {
  const loops = (text, options) =>
    planned(text, options).runs.map((run) => `${run.rd} ${JSON.stringify(run.loops)}`);

  it('gives a point for each combination, the first one outermost', () => {
    const { runs, fio } = planned(
      `${G}# benchlens-sweep BS=4k, 8k / ; benchlens-sweep N=(1,2) / [a] / bs=\${BS} / numjobs=\${N}`,
    );
    expect(
      runs.map(
        ({
          loops: { BS, N },
          parameters: {
            jobs: [one],
          },
        }) => [BS, N, one.bs, one.paths.length],
      ),
    ).toEqual([
      ['4k', 1, 4096, 1],
      ['4k', 2, 4096, 2],
      ['8k', 1, 8192, 1],
      ['8k', 2, 8192, 2],
    ]);
    expect(fio.runs[3].environment).toEqual({ BS: '8k', N: '2' });
  });

  it('above [global] is for the jobs that use its variable', () => {
    const text =
      '# benchlens-sweep BS=4k,8k / [global] / size=1m / stonewall / bs=${BS} / [fill] / bs=1m / [a]';
    expect(loops(text)).toEqual(['fill {}', 'a {"BS":"4k"}', 'a {"BS":"8k"}']);
    expect(planned(text).fio.runs[0].environment).toEqual({ BS: '4k' });
  });

  it('leaves the variable to be given for other jobs', () => {
    const text =
      '[global] / size=1m / stonewall / bs=${BS} / # benchlens-sweep BS=4k,8k / [a] / [b]';
    expect(planning(text).missingVariables).toEqual(['BS']);
    expect(
      planned(text, { variables: { BS: '1m' } }).runs.map(
        ({ parameters }) => parameters.jobs[0].bs,
      ),
    ).toEqual([4096, 8192, 2 ** 20]);
  });

  it('can be tracked by a steady set', () => {
    const text = `${G}# benchlens-sweep Bs=4k,8k / # benchlens-steady rounds=5 track=(bs=8K) / # benchlens-require iops>=\${MIN} / [a] / bs=\${Bs} / runtime=10 / time_based`;
    const { rdDirectives, totalSeconds } = planned(text, { variables: { MIN: '5k' } });
    expect(rdDirectives).toMatchObject([
      { rd: 'a', steady: { tracked: [{ Bs: '8k' }] }, require: [{ limit: 5000 }] },
    ]);
    expect(totalSeconds).toBe(100);
  });
});

it('a secret reaches fio, and nothing that is shown or stored', () => {
  const text = `${G}[a] / ioengine=http / http_pass=\${WORD} / http_s3_key=written-key-77 / http_user=u / exec_prerun=login \${API_TOKEN}`;
  const variables = { WORD: 'hunter2-long', API_TOKEN: 'tok-123456' };
  expect(planning(text).secretVariables).toEqual(['WORD', 'API_TOKEN']);
  const plan = planned(text, { variables });
  expect(plan.fio.runs[0].environment).toEqual(variables);
  const shown = JSON.stringify([{ ...hideInPlan(plan), sources: [] }, plan.runs, plan.commands]);
  expect(shown).not.toMatch(/hunter2|tok-123|written-key/);
});

it('a point is described in neutral terms', () => {
  const [run] = planned(
    '[a] / filename=x:y / size=2g / rw=randrw / rwmixread=70 / ioengine=libaio / direct=1 / iodepth=8 / numjobs=2',
  ).runs;
  expect(describePoint(run)).toMatchObject({
    outstandingIos: 16,
    pattern: { transferBytes: 4096, readPct: 70, randomPct: 100, queueDepth: 8 },
    storage: [{ path: 'x', bytes: 2 ** 30, access: 'direct' }, { path: 'y' }],
  });
});

it('the text of a plan tells what runs together, what is written and what is refused', () => {
  const text = planText(planned(`${G}[a] / numjobs=5 / [b] / filename=x / rw=write / cgroup=c`));
  expect(text).toContain(
    '[a+b]:\n  a: rw=read bs=4k ioengine=psync iodepth=1 numjobs=5 direct=0 size=1m',
  );
  expect(text).toContain(
    'a.0.0, a.1.0, a.2.0 and 2 more (a): recreated if it is missing or shorter than 1 MiB, by [a+b]',
  );
  expect(text).toMatch(/^1 point · until done\n/);
  expect(text).toContain('Why BenchLens cannot run this:\n  cgroup, in [a+b]: ');
});
