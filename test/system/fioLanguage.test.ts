// The language against fio itself, on job files that are written here.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { jobFileText } from '#common/plan/fio';
import { bench } from '#test/support/cli';
import { expanded, findings, planned, problems } from '#test/support/fioLanguage';
import { mutate, seededRandom, SOUND_JOB_FILES } from '#test/support/fioTexts';
import { allTests, describeNeeding, program } from '#test/support/needs';

/** fio refuses these only when it sets up a job, which `--parse-only` leaves out. */
const AFTER_PARSING = ['conflicting-options', 'bad-wait-for'];

describeNeeding(program('fio'), 'A job file and fio', () => {
  it('has an error exactly where fio cannot parse it', async () => {
    const place = bench({});
    const fioVersion = /3\.\d+/.exec((await execa('fio', ['--version'])).stdout)[0];
    const random = seededRandom(process.env.SEED ?? 1);
    const differing = [];
    for (let index = 0; index < (allTests ? 500 : 24); index++) {
      const text = mutate(SOUND_JOB_FILES[index % SOUND_JOB_FILES.length], random);
      writeFileSync(place.path('a.fio'), text);
      const { failed } = await execa('fio', ['--parse-only', 'a.fio'], {
        cwd: place.folder,
        reject: false,
      });
      const found = findings(text, { settings: { fioVersion } });
      const hasError = found.some(
        ({ severity, code }) => severity === 'error' && !AFTER_PARSING.includes(code),
      );
      if (failed !== hasError) differing.push(text);
    }
    expect(differing).toEqual([]);
  }, 300_000);

  it.each([
    'rate=1m / rate_iops=5',
    'rate_iops=5 / rate_iops_min=6',
    'bs=128k',
    'wait_for=a',
    'wait_for=b',
    'zonemode=strided',
    'ioengine=mmap / file_append=1',
    'ioengine=cpuio',
  ])('has an error for %s, which fio refuses later', async (lines) => {
    const text = expanded(`[a] / size=64k / ${lines}`);
    const { failed } = await execa('fio', ['-'], {
      cwd: bench({}).folder,
      input: text,
      reject: false,
    });
    expect([failed, problems(text).some((code) => AFTER_PARSING.includes(code))]).toEqual([
      true,
      true,
    ]);
  });

  it.each([
    '[global] / size=64k / [a] / name=x / numjobs=3 / directory=.:. / write_bw_log / [b/c] / new_group / rw=write / verify=md5 / nrfiles=2 / write_lat_log=l / write_iolog=io',
    '[global] / write_iops_log=g / filename=p / group_reporting / size=24k / [a] / filename=q\\:r:s / offset=4k / numjobs=2 / offset_increment=8k / [b] / write_iops_log / size=4k / [c] / new_group / size=4k / stats=0',
  ])('gives the files and the entries of its plan: %#', async (text) => {
    const place = bench({});
    const [{ sections, jobs, entries }] = planned(text).fio.runs;
    const options = { cwd: place.folder, input: jobFileText(sections) };
    const { stdout } = await execa('fio', ['--output-format=json', '-'], options);
    const reported = JSON.parse(stdout.slice(stdout.indexOf('{'))).jobs;
    expect(reported.map(({ jobname, groupid }) => [jobname, groupid])).toEqual(
      entries.map(({ jobname, groupid }) => [jobname, groupid]),
    );

    const files = jobs.flatMap((job) => job.files);
    const made = readdirSync(place.folder, { recursive: true }).filter((name) =>
      statSync(place.path(name)).isFile(),
    );
    expect(new Set(made)).toEqual(new Set(files.map(({ path }) => path)));
    for (const { path } of files.filter(({ role }) => role === 'data')) {
      const lengths = files.filter((file) => file.path === path).map(({ bytes }) => bytes);
      expect(statSync(place.path(path)).size).toBe(Math.max(...lengths));
    }
  });
});
