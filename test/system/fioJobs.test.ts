// Job files on the real fio, which is also the judge of their figures and of what they do.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { suffixedSize } from '#common/words';
import { TEMPLATES } from '#gallery/templates';
import { narrowTo } from '#report/text/inline';
import { listImportedRecords, matchResults } from '#results/match';
import { Store } from '#results/store';
import { planned } from '#test/support/fioLanguage';
import { accounts, createAccount } from '#test/support/account';
import { bench, measured, saying, until } from '#test/support/cli';
import { loopDevice, makeFileSystem, mount, root } from '#test/support/devices';
import { allTests, describeNeeding, program } from '#test/support/needs';
import { serveSsh, sshd } from '#test/support/sshd';
import { busyBoxTools } from '#test/support/system';

const MIB = 1024 ** 2;
const MINE = randomBytes(MIB);

/** A blank separates two lines. */
const jobs = (words) => `${words.trim().split(/\s+/).join('\n').replaceAll('~', ' ')}\n`;
const lab = (words, files = {}) => bench({ 'p.fio': jobs(words), ...files });
const outOf = (place, { id }) => place.path(`.benchlens/results/${id}/out`);
const codesOf = ({ verdicts }) => verdicts.map(({ code }) => code);
const slowly = it.runIf(allTests);

/** A refusal has no record, so its diagnostics stand for the problems. */
async function attempt(place, ...flags) {
  const { answer, ...rest } = await place.json('run', 'p.fio', ...flags);
  return { answer: { problems: answer.diagnostics, ...answer }, ...rest };
}

async function run(place, ...flags) {
  const { answer, stderr, exitCode } = await attempt(place, ...flags);
  expect(exitCode, stderr).toBe(0);
  return answer;
}

async function scratchOf(place) {
  const { answer } = await place.json('scratch');
  return answer.map(({ path }) => relative(place.folder, path)).toSorted();
}

function reportOf(place, record, name) {
  return JSON.parse(fs.readFileSync(join(outOf(place, record), `${name}.json`), 'utf8')).jobs;
}

/** fio prints rates from whole milliseconds, and a record keeps seven digits. */
function expectFigures(metrics, own) {
  expect(metrics).toMatchObject({ ios: own.total_ios, bytes: own.io_bytes });
  expect(metrics.iops / own.iops).toBeCloseTo(1, 5);
  expect(metrics.latencyMs / (own.lat_ns.mean / 1e6)).toBeCloseTo(1, 5);
  expect(metrics.latencyMaxMs / (own.lat_ns.max / 1e6)).toBeCloseTo(1, 5);
  expect(metrics.latencyP99Ms / (own.clat_ns.percentile['99.000000'] / 1e6)).toBeCloseTo(1, 5);
}

/** Its first set waits until the test makes the file `go`. */
const HELD = `[wait] ioengine=null size=4k exec_prerun=sh~hold.sh`;
const HOLD = { 'hold.sh': ': >held; until [ -e go ]; do sleep 0.1; done' };

async function runChanging(place, change, ...flags) {
  const running = attempt(place, '--allow-commands', ...flags);
  await until('the first set', () => fs.existsSync(place.path('held')));
  change();
  place.write('go', '');
  return (await running).answer;
}

describeNeeding(program('fio'), 'A fio job file', () => {
  it('has the figures of fio’s own report, for each set and each job', async () => {
    const place = lab(`[global] size=4m group_reporting
      [timed] filename=a rw=randread direct=1 ioengine=libaio iodepth=2 numjobs=2 rate_iops=200
        ramp_time=1 runtime=2 time_based write_iops_log=mine
      [brief] filename=b rw=write loops=2 fsync=64
      [untimed] stonewall filename=a gtod_reduce=1
      [unseen] filename=a stats=0
      [checked] stonewall filename=b rw=randwrite verify=crc32c`);
    const record = await run(place);
    const [both, untimed, checked] = record.points;
    expect(record.points.map(({ name }) => name)).toEqual([
      'timed+brief',
      'untimed+unseen',
      'checked',
    ]);

    const [one, two, brief] = reportOf(place, record, 'point-1');
    expectFigures(both.workloads.brief, brief.write);
    expect(both.workloads.timed.ios).toBe(one.read.total_ios + two.read.total_ios);
    expect(both.metrics.ios).toBe(both.workloads.timed.ios + 2048);
    expect(both.operations.sync.ios).toBeGreaterThan(20);
    expect(both.intervals.length).toBeGreaterThan(1);

    const [{ read }] = reportOf(place, record, 'point-2');
    expect(untimed.metrics.iops / read.iops).toBeCloseTo(1, 5);
    expect(Object.keys(untimed.metrics).filter((key) => /latency/i.test(key))).toEqual([]);
    expect(Object.keys(untimed.workloads)).toEqual(['untimed']);

    const [last] = reportOf(place, record, 'point-3');
    expectFigures(checked.metrics, last.write);
    expectFigures(checked.operations.verify, last.read);
    expect(checked.validation).toEqual({ validatedBlocks: 1024 });

    expect(fs.readdirSync(outOf(place, record))).toContain('point-1.mine_iops.2.log');
    expect(await scratchOf(place)).toEqual(['a', 'b', 'local-checked-5-verify.state']);
    expect(JSON.stringify([record.warnings, record.points])).not.toMatch(/openflags|threads=/);
  });

  it('does the same I/O as plain fio on the whole file, and loses no set’s data to a layout', async () => {
    const text = `[global] filename=f fallocate=none verify=crc32c verify_state_save=0 do_verify=0
      [low] rw=write size=1m
      [high] stonewall rw=write offset=1m size=1m
      [check] stonewall size=2m do_verify=1
      [random] stonewall rw=randread size=2m verify=0 number_ios=50 write_iolog=trace`;
    const [place, plain] = [lab(text), lab(text)];
    const [record] = await Promise.all([
      run(place),
      execa('fio', ['p.fio'], { cwd: plain.folder }),
    ]);
    expect(record.points[2].validation).toEqual({ validatedBlocks: 512 });
    const offsets = (path) => fs.readFileSync(path, 'utf8').match(/read \d+/g);
    expect(offsets(plain.path('trace'))).toHaveLength(50);
    expect(offsets(join(outOf(place, record), 'point-4.trace'))).toEqual(
      offsets(plain.path('trace')),
    );
  });

  it('is not ended by exitall during a layout, or by the jobs that stand for earlier ones', async () => {
    const place = lab(`[global] size=64k [early] ioengine=null numjobs=40
      [late] stonewall exitall filename=a`);
    const record = await run(place, '--rd=late');
    expect(record.points[0].metrics.ios).toBe(16);
    const given = (name) => fs.readFileSync(join(outOf(place, record), name), 'utf8');
    expect(given('layout-2.fio')).not.toContain('exitall');
    expect(given('point-2.fio').match(/^new_group$/gm)).toHaveLength(40);
  });

  it('needs consent to read a file that is too short, which fio would delete', async () => {
    const place = lab('[r] filename=mine size=2m', { mine: MINE });
    const { answer } = await attempt(place);
    expect(answer.problems).toMatchObject([{ code: 'needs-consent' }]);
    place.write('p.fio', jobs('[r] filename=mine size=1m'));
    await run(place);
    expect(fs.readFileSync(place.path('mine')).equals(MINE)).toBe(true);
    place.write('p.fio', jobs('[r] filename=mine size=2m'));
    await run(place, '--allow-write', 'mine');
    expect([fs.statSync(place.path('mine')).size, await scratchOf(place)]).toEqual([2 * MIB, []]);
  });

  it('refuses by name what it cannot guard, and touches nothing', async () => {
    const cases = [
      ['[r] read_iolog=mine', 'unsupported', 'read_iolog'],
      ['[r] size=1m stats=0', 'unsupported', 'stats=0'],
      ['[r] filename=mine unlink=1', 'needs-consent', 'mine'],
      ['[r] size=1m mem=mmap:mine', 'needs-consent', 'mine'],
      ['[r] size=1m exec_prerun=rm~mine', 'needs-consent', 'commands'],
      ['[r] filename=absent', 'no-size', 'give the job a size='],
      ['[r] filename=link size=2m', 'wrong-kind', 'symbolic link', '--allow-write', 'link'],
      ['[link] rw=write size=1m', 'wrong-kind', 'Give the job a filename='],
    ];
    const check = async ([text, code, words, ...flags]) => {
      const place = lab(text, { mine: MINE });
      fs.symlinkSync('mine', place.path('link'));
      const { answer } = await attempt(place, ...flags);
      expect(answer.problems, text).toMatchObject([
        { code, message: expect.stringContaining(words) },
      ]);
      expect(fs.readFileSync(place.path('link')).equals(MINE)).toBe(true);
    };
    await Promise.all(cases.map(check));
  });

  it('stops before it writes to, or deletes, what has taken a file’s place', async () => {
    const replace = (place) => {
      place.write('new', MINE);
      fs.renameSync(place.path('new'), place.path('f'));
    };
    const cases = [
      ['size=2m', replace],
      ['rw=write size=2m', (place) => place.write('f', MINE)],
      ['rw=write fill_device=1 io_size=1m', replace],
    ];
    const check = async ([options, change]) => {
      const place = lab(`${HELD} [next] stonewall filename=f ${options}`, HOLD);
      const record = await runChanging(place, () => change(place));
      expect(record, options).toMatchObject({ status: 'failed', problems: [{ code: 'replaced' }] });
      expect(fs.readFileSync(place.path('f')).equals(MINE)).toBe(true);
      expect(await scratchOf(place)).not.toContain('f');
    };
    await Promise.all(cases.map(check));
  });

  slowly('reports a corrupt block, with its dump in the record', async () => {
    const place = lab('[w] filename=f rw=write size=1m verify=crc32c verify_state_save=0');
    await run(place);
    const bytes = fs.readFileSync(place.path('f'));
    bytes[9000] ^= 1;
    place.write('f', bytes);
    place.write('p.fio', jobs('[r] filename=f size=1m verify=crc32c verify_dump=1'));
    const { answer } = await attempt(place);
    expect(answer.problems).toMatchObject([{ code: 'corruption' }]);
    expect(answer.points[0].validation.corruption).toEqual({ path: 'f', offset: 8192 });
    expect(fs.readdirSync(outOf(place, answer))).toContain('point-1.f.8192.received');
  });

  it('does not verify data that a set which was left out would have written', async () => {
    const place = lab('[global] filename=f size=1m verify=md5 [w] rw=write [r] stonewall');
    expect((await attempt(place, '--rd=r')).answer.problems).toMatchObject([{ code: 'no-data' }]);
  });

  it('shows imported output on the jobs that measured it, and on no others', async () => {
    const cases = [
      ['rw=randrw rwmixwrite=30 bs=8k,16k', 'rwmixwrite=20'],
      ['bssplit=4k/50:64k/50 numjobs=2 rate=100m', 'rate=90m'],
      ['bsrange=4k-16k ba=4k thinktime=1ms thinktime_blocks=64', 'thinktime=2ms'],
      ['rw=write fsync=16 end_fsync=1 verify=crc32c', 'fsync=8'],
      ['ioengine=libaio direct=1 iodepth=4 runtime=1m rw=read:4k', 'iodepth=8'],
      ['directory=./sub nrfiles=2 random_distribution=zipf:1.2 rw=randread', 'directory=.'],
      ['filename=x [beside] filename=y rw=write', 'filename=z'],
    ];
    const textOf = (isChanged) =>
      `[global] size=1m ${cases
        .map(([own, change], at) => `[j${at}] stonewall ${own} ${isChanged ? change : ''}`)
        .join(' ')}`;
    const place = lab(textOf(false), { 'sub/keep': '' });
    await execa('fio', ['--output-format=json', '--output=o.json', 'p.fio'], { cwd: place.folder });
    await place.start(['import', 'o.json']);
    const { records } = new Store(place.folder).list();
    const match = (isChanged) =>
      matchResults(planned(jobs(textOf(isChanged))), records, { profile: 'p.fio' });
    expect(match(false).map(({ rd, lead }) => [rd, lead.point.name])).toEqual(
      ['j0', 'j1', 'j2', 'j3', 'j4', 'j5', 'j6+beside'].map((name) => [name, name]),
    );
    expect(match(true).map(({ rd }) => rd)).toEqual([]);
    const beside = narrowTo(match(false).at(-1), { section: 'job', name: 'beside' });
    expect(beside).toMatchObject([{ point: { metrics: { ios: 256, readPct: 0 } } }]);
  });

  slowly('charts all the imported files of a sweep', async () => {
    const text = '#~benchlens-sweep~BS=4k,8k [r] filename=f size=1m bs=${BS}';
    const place = lab(text);
    for (const BS of ['4k', '8k']) {
      const options = ['--output-format=json', `--output=o-${BS}.json`, 'p.fio'];
      await execa('fio', options, { cwd: place.folder, env: { BS } });
      await place.start(['import', `o-${BS}.json`]);
    }
    const { records } = new Store(place.folder).list();
    const [result] = matchResults(planned(jobs(text)), records, { profile: 'p.fio' });
    expect(listImportedRecords(result)).toEqual(records.toReversed());
  });

  slowly('compares sides in turns, with one consent for a file that fio makes anew', async () => {
    const place = lab('[r] filename=mine size=${SIZE} rw=write', { mine: MINE });
    const sides = ['--side=a:SIZE=2m', '--side=b:SIZE=3m', '--rounds=2', '--allow-write=mine'];
    const { answer, stderr } = await place.json('ab', 'p.fio', ...sides);
    expect(answer.comparisons, stderr).toHaveLength(1);
  });

  slowly('can be cancelled and resumed, and keeps a secret out of its record', async () => {
    const place = lab(`#~benchlens-sweep~BS=4k,8k
      [r] size=1m bs=\${BS} rate_iops=100 runtime=3 time_based description=\${API_TOKEN}`);
    const flags = ['--var', 'API_TOKEN=hunter2-hunter2'];
    const first = place.start(['run', 'p.fio', ...flags]);
    await saying(first, /BS=8k/);
    first.kill('SIGINT');
    await first;
    const [{ id }] = (await place.json('results')).answer;
    const { answer: record } = await place.json('resume', id, ...flags);
    expect(record.points.map(({ loops }) => loops)).toEqual([{ BS: '8k' }]);
    const found = await execa('grep', ['-r', 'hunter2', place.top], { reject: false });
    expect(found.stdout).toBe('');
  });

  slowly('leaves no half laid out file when it is cancelled', async () => {
    const place = lab('[r] filename=f size=2g bs=128');
    const running = place.start(['run', 'p.fio']);
    await until('the layout', () => fs.existsSync(place.path('f')));
    running.kill('SIGINT');
    await running;
    expect(fs.existsSync(place.path('f'))).toBe(false);
  });

  slowly('warns of the errors that fio was told to pass over', async () => {
    const place = lab('[r] filename=mine verify=md5 continue_on_error=verify', { mine: MINE });
    const [point] = (await attempt(place)).answer.points;
    expect(codesOf(point)).toContain('io-errors');
    expect(point.validation?.validatedBlocks).toBeUndefined();
  });

  slowly(
    'answers its directives',
    async () => {
      const place = lab(`[global] filename=f size=1m time_based runtime=1 stonewall
      #~benchlens-prepare [fill] rw=write rate_iops=500
      #~benchlens-steady #~benchlens-require~read.iops>=50 [level] rate_iops=100
      #~benchlens-search~mean<=1s [rate] ioengine=null numjobs=2 runtime=2`);
      const { answers } = await run(place);
      expect(answers).toMatchObject([
        { kind: 'steady', reached: true },
        { kind: 'require', status: 'pass' },
        { kind: 'search', status: 'maximum-passes' },
      ]);
    },
    240_000,
  );

  slowly(
    'runs the templates of the gallery',
    async () => {
      for (const { name, file, leastBytes } of TEMPLATES.filter((one) =>
        one.file.endsWith('.fio'),
      )) {
        const place = bench({ 'my: data/keep': '' });
        await place.json('new', name, '--place=my: data', `--size=${suffixedSize(leastBytes)}`);
        const { answer, stderr } = await place.json('run', file, '--smoke');
        expect(answer.status, stderr).toBe('completed');
      }
    },
    240_000,
  );

  describeNeeding(sshd, 'over ssh', () => {
    slowly('runs a sweep on many files, with only BusyBox there, and can remove them', async () => {
      const place = lab(`#~benchlens-sweep~SIZE=400k,800k
        [w] filename_format=d$jobnum/$filenum rw=write nrfiles=10 numjobs=2 size=\${SIZE}`);
      const { settings } = await serveSsh(place, { searchPath: busyBoxTools(place, ['fio']) });
      place.write('benchlens.json', { targets: { lab: settings } });
      const record = await run(place, '--target', 'lab');
      expect(measured(record).map(({ metrics }) => metrics.ios)).toEqual([200, 400]);
      expect(await scratchOf(place)).toHaveLength(20);
      await place.start(['scratch', '--remove', '--yes']);
      expect(fs.readdirSync(join(settings.workDir, 'd1'))).toEqual([]);
    });
  });

  describeNeeding(accounts, 'through sudo', () => {
    slowly('writes a device as root, with its variables and its logs', async () => {
      const place = lab('[w] filename=${DISK} rw=write bs=1m direct=1 write_bw_log');
      const account = createAccount(place, { sudoers: 'bench ALL=(ALL) NOPASSWD: ALL' });
      const { settings } = await serveSsh(place, { prefix: account.prefix, lines: ['UsePAM yes'] });
      const own = { user: 'bench', sudo: true, workDir: join(account.home, 'work') };
      place.write('benchlens.json', { targets: { lab: { ...settings, ...own } } });
      const { device } = loopDevice(place, 'disk');
      const record = await run(
        place,
        '--target=lab',
        `--var=DISK=${device}`,
        '--allow-write',
        device,
      );
      expect(record.points[0].metrics.bytes).toBe(16 * MIB);
      expect(fs.readdirSync(outOf(place, record))).toContain('point-1.w_bw.1.log');
    });
  });

  describeNeeding(root, 'on a device', () => {
    slowly('stops when the link that names it has come to lead to another', async () => {
      const place = lab(`${HELD} [w] stonewall filename=disk rw=write bs=1m`, HOLD);
      const [one, other] = ['one', 'other'].map((name) => loopDevice(place, name));
      fs.symlinkSync(one.device, place.path('disk'));
      const change = () => {
        fs.rmSync(place.path('disk'));
        fs.symlinkSync(other.device, place.path('disk'));
      };
      const record = await runChanging(place, change, '--allow-write', one.device);
      expect(record.problems).toMatchObject([{ code: 'replaced' }]);
      expect(fs.readFileSync(other.device).some(Boolean)).toBe(false);
    });

    slowly('trims only with consent, and never while it is mounted', async () => {
      const place = bench();
      const { device } = loopDevice(place, 'disk');
      place.write('p.fio', jobs(`[${device}] rw=trim bs=1m allow_mounted_write=1`));
      expect((await attempt(place)).answer.problems).toMatchObject([{ code: 'needs-consent' }]);
      const [point] = (await run(place, '--allow-write', device)).points;
      expect([point.metrics.ios, point.metrics.readPct]).toEqual([16, undefined]);
      expect(codesOf(point)).not.toContain('not-from-device');
      makeFileSystem(device);
      mount([device], place.path('mnt'));
      const { answer } = await attempt(place, '--allow-write', device);
      expect(answer.problems).toMatchObject([{ code: 'in-use' }]);
    });
  });

  describeNeeding(program('strace'), 'under strace', () => {
    const some = (...choices) => fc.constantFrom(...choices);
    const maybe = (...choices) => fc.oneof(fc.constant(''), some(...choices));
    const job = fc.tuple(
      some('read', 'randread', 'write', 'randwrite', 'rw').map((rw) => `rw=${rw}`),
      some('size=64k', 'size=128k', 'filesize=32k', 'size=64k offset=32k', 'filesize=16k-64k'),
      maybe(
        'filename=old',
        'filename=new:sub/old',
        'directory=sub',
        'directory=sub:.',
        'nrfiles=2',
        'filename_format=made/$jobname/$jobnum.$filenum',
      ),
      maybe('numjobs=2', 'name=other', 'stonewall', 'stonewall', 'stonewall'),
      maybe(
        'unlink=1',
        'fallocate=none',
        'overwrite=1',
        'create_on_open=1',
        'file_append=1',
        'create_only=1',
      ),
      maybe(
        'write_bw_log',
        'write_lat_log=sub/log',
        'write_iolog=trace',
        'verify=md5 do_verify=0',
        'exec_prerun=true',
        'mem=mmap:buffer',
      ),
    );
    const file = fc
      .array(job, { minLength: 2, maxLength: 3 })
      .map((all) => all.map((lines, at) => `[j${at}] ${lines.join(' ')}`).join(' '));
    const CHANGES =
      /^(?:open(?:at)?\(.*O_(?:WRONLY|RDWR|CREAT|TRUNC)|unlink|rename|mkdir|truncate)/;

    it('changes no path that its plan does not list', async () => {
      let changes = 0;
      const check = async (text) => {
        const place = lab(text, { old: 'mine', 'sub/old': 'mine' });
        const { answer: plan } = await place.json('plan', 'p.fio');
        if (!plan.writes) return;
        const wrapper = join(place.top, 'fio');
        const trace = `strace -ff -qq -z -e trace=%file -o ${place.top}/trace.$$`;
        fs.writeFileSync(wrapper, `#!/bin/sh\nexec ${trace} fio "$@"`, { mode: 0o755 });
        place.write('benchlens.json', { targets: { it: { kind: 'local', fio: wrapper } } });
        const allowed = ['--allow-commands', '--allow-write=old', '--allow-write=sub/old'];
        const { answer } = await attempt(place, '--target=it', ...allowed);
        // A generated job may fail in fio, but nothing else touches its files.
        expect(answer.problems.map(({ code }) => code).join(), text).toMatch(
          /^(engine-failed|io-error|no-io|corruption)?$/,
        );

        const listed = plan.writes.map(({ path }) => place.path(path));
        const changed = fs
          .readdirSync(place.top)
          .filter((name) => name.startsWith('trace.'))
          .flatMap((name) => fs.readFileSync(join(place.top, name), 'utf8').split('\n'))
          .filter((line) => CHANGES.test(line))
          .map((line) => resolve(place.folder, /"(.*?)"/.exec(line)[1]))
          .filter((path) => !path.startsWith(place.env.BENCHLENS_RUN_DIR) && path !== '/dev/null');
        changes += changed.length;
        const isListed = (path) => listed.some((own) => `${own}/`.startsWith(`${path}/`));
        expect(
          changed.filter((path) => !isListed(path)),
          text,
        ).toEqual([]);
        const made = fs
          .readdirSync(place.folder, { recursive: true })
          .filter((name) => !/^(\.benchlens|benchlens.json|p.fio|(sub\/)?old$)/.test(name))
          .filter((name) => fs.statSync(place.path(name)).isFile());
        expect(new Set(await scratchOf(place)), text).toEqual(new Set(made));
      };
      const texts = fc.sample(file, { seed: 20, numRuns: allTests ? 60 : 3 });
      while (texts.length > 0) await Promise.all(texts.splice(0, 4).map(check));
      expect(changes).toBeGreaterThan(10);
    }, 600_000);
  });
});
