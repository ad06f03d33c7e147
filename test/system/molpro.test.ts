// The Molpro engine, with a stand-in that replays output.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, saying } from '#test/support/cli';
import { describeIf, describeNeeding, linux, ROOT } from '#test/support/needs';
import { reasonIn } from '#test/support/profiles';
import { serveSsh, sshd } from '#test/support/sshd';

const IO_TEST = '***,test\nmemory,32,m\n!io_test length=400t, scratch=disk\niotest\n';
const WATER = '***,water\ninclude,parts/basis.inc\ngeometry=water.xyz\nhf\nccsd(t)-f12\n';
const molpro = join(ROOT, 'test', 'support', 'molproStandIn.mjs');
const recording = (name) => join(ROOT, 'test', 'data', 'molpro', name);

function lab(text, replayed, more = []) {
  const local = { kind: 'local', molpro, molproArgs: ['--replay', replayed, ...more] };
  return bench({
    'my job.inp': text,
    'parts/basis.inc': 'basis=vdz\n',
    'water.xyz': '1\nhelium\nHe 0 0 0\n',
    'disk/keep': '',
    'benchlens.json': { targets: { local } },
  });
}

const run = (place, ...more) => place.json('run', 'my job.inp', ...more);
const kept = (place, { id }, name) =>
  readFileSync(place.path(`.benchlens/results/${id}/${name}`), 'utf8');

describeIf(linux, 'A run with Molpro', () => {
  it("runs an I/O test unasked and unchanged, and gives Molpro's sizes", async () => {
    const place = lab(IO_TEST, recording('io-test.out'), ['-n', '4']);
    const { answer } = await run(place);
    expect(answer).toMatchObject({
      status: 'completed',
      engine: 'molpro',
      engineVersion: '2015.1',
    });
    expect(answer.points[0]).toMatchObject({
      name: 'SW',
      rd: 'iotest',
      metrics: { mibPerSec: 200 },
      parameters: { rd: { length: 100 * 1024 ** 2 } },
    });

    const { parameters, files } = JSON.parse(
      kept(place, answer, 'out/pass-1-job-1-work-seen.json'),
    );
    const option = (name) => parameters[parameters.indexOf(name) + 1];
    expect(files).toEqual({ 'input.inp': IO_TEST });
    expect([option('-d'), option('-n')]).toEqual([place.path('disk'), '4']);
    for (const name of ['-W', '-I']) expect(option(name)).toContain(`/runs/${answer.id}/`);
    expect(kept(place, answer, 'engine.log')).toContain(
      readFileSync(recording('io-test.out'), 'utf8'),
    );
  });

  it.each(['local', 'ssh'])('loses no file of a job on a target of kind %s', async (kind) => {
    const place = lab(IO_TEST, recording('io-test.out'), ['--cube']);
    if (kind === 'ssh') {
      const { local } = JSON.parse(readFileSync(place.path('benchlens.json'), 'utf8')).targets;
      const far = { ...local, ...(await serveSsh(place)).settings, workDir: place.folder };
      place.write('benchlens.json', { targets: { far }, defaultTarget: 'far' });
    }
    const { answer } = await run(place);
    const texts = ['a-b', 'a-b~2', '.hidden', 'line_break'].map((name) =>
      kept(place, answer, `out/pass-1-job-1-work-${name}`),
    );
    expect(texts.toSorted()).toEqual(['dot', 'flat', 'nested', 'odd']);

    const size = 11 * 1024 ** 2;
    expect(answer.keptFiles).toEqual([{ path: expect.stringMatching(/density 1.cube$/), size }]);
    const [{ path }] = answer.keptFiles;
    expect(readFileSync(path).equals(Buffer.alloc(size, 'cube'))).toBe(true);
    const removed = (await place.json('scratch', '--remove', '--yes')).answer;
    expect(removed).toMatchObject([{ path, size, removed: true }]);
    expect(existsSync(`${place.env.BENCHLENS_RUN_DIR}/${answer.id}-files`)).toBe(false);
  });

  it('asks before any other card, and brings the files that the input reads', async () => {
    const place = lab(WATER, recording('steps.out'));
    expect(reasonIn(await run(place))).toMatchObject({
      code: 'needs-consent',
      message: expect.stringMatching(/Let Molpro execute[^]*ccsd\(t\)-f12[^]*--allow-commands/),
    });
    const { answer, stderr } = await run(place, '--allow-commands');
    expect(stderr).toMatch(/job · CCSD/);
    expect(answer.points[0].metrics).toMatchObject({ elapsedSec: 64.5, waitedSec: 21.4 });
    const { files } = JSON.parse(kept(place, answer, 'out/pass-1-job-1-work-seen.json'));
    expect(Object.keys(files).toSorted()).toEqual(['input.inp', 'parts/basis.inc', 'water.xyz']);
  });

  it('adds up simultaneous jobs, in each of its passes', async () => {
    const place = lab(IO_TEST.replace('length=400t', 'jobs=2'), recording('io-test.out'));
    const written = (await run(place, '--repeat=2')).answer.points.filter(
      ({ name }) => name === 'SW',
    );
    expect(written.map(({ repeat, metrics }) => [repeat, metrics.mibPerSec])).toEqual([
      [1, 400],
      [2, 400],
    ]);
    expect(written[0].workloads['job 2'].mibPerSec).toBe(200);
  });

  it('puts an input error on its card', async () => {
    const place = lab('***,t\n{mp2; wibble}\n{hf\n  wibble}\n', recording('input-error.out'));
    const outcome = await run(place, '--allow-commands');
    expect([outcome.exitCode, outcome.answer.status]).toEqual([1, 'failed']);
    expect(reasonIn(outcome)).toMatchObject({ code: 'molpro-error', line: 4, column: 3 });
  });

  it('calls a job unfinished that has no closing line, whatever its exit status', async () => {
    const place = lab(IO_TEST, 'to be set');
    place.write(
      'cut.out',
      readFileSync(recording('io-test.out'), 'utf8').replace(/ Molpro calc.*/, ''),
    );
    const local = { kind: 'local', molpro, molproArgs: ['--replay', place.path('cut.out')] };
    place.write('benchlens.json', { targets: { local } });
    expect((await run(place)).answer.status).toBe('interrupted');
  });

  it('is cancelled, keeps what it has made, and leaves no process', async () => {
    const place = lab(IO_TEST, recording('io-test.out'), ['--hang']);
    const command = place.start(['run', 'my job.inp', '--format=json']);
    await saying(command, /job · IOTEST/);
    command.kill('SIGINT');
    const record = JSON.parse((await command).stdout);
    expect([record.status, place.processes()]).toEqual(['cancelled', []]);
    expect(kept(place, record, 'out/pass-1-job-1-work-seen.json')).toContain('--hang');
  });
});

describeNeeding(sshd, 'A run with Molpro behind ssh', () => {
  it('is finished by the next client, when its own was killed', async () => {
    const place = lab(WATER, '');
    const { settings } = await serveSsh(place);
    const remote = { ...settings, molpro, molproArgs: ['--replay', recording('steps.out')] };
    place.write('benchlens.json', { targets: { remote }, defaultTarget: 'remote' });
    const command = place.start(['run', 'my job.inp', '--allow-commands']);
    await saying(command, /^Run .* with Molpro/m);
    command.kill('SIGKILL');
    const { answer } = await place.json('attach');
    expect([answer.status, answer.points[0].timing.steps.length]).toEqual(['completed', 3]);
  });
});
