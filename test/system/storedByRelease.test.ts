// What users stored with a release opens whole in every later one.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, measured } from '#test/support/cli';
import { describeIf, linux, ROOT } from '#test/support/needs';

const RELEASE = join(ROOT, 'test/data/release-0.2.0');
const RESULTS = join(RELEASE, 'project/store/results');

function restoreProject() {
  const place = bench();
  cpSync(join(RELEASE, 'project'), place.folder, { recursive: true });
  renameSync(place.path('store'), place.path('.benchlens'));
  return place;
}

/** Moves the state and the run's folder to this machine, with a new file as the scratch data. */
function restoreState({ top, folder, path, write }) {
  write('data.bin', Buffer.alloc(2 * 1024 ** 2));
  const stamp = execFileSync('stat', ['-c', '%s %Y %i %y %w', path('data.bin')], {
    encoding: 'utf8',
  }).trim();
  const id = spawnSync('head', ['-n1', '/etc/machine-id'], { encoding: 'utf8' }).stdout.trim();
  const machine = `${id} ${hostname()}`;
  for (const name of ['state', 'runs']) {
    cpSync(join(RELEASE, name), join(top, name), { recursive: true });
    for (const entry of readdirSync(join(top, name), { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = join(entry.parentPath, entry.name);
      const text = readFileSync(file, 'utf8')
        .replace(/\/bench\/(project)?/g, (_, project) => (project ? folder : `${top}/`))
        .replace(/2097152 \d+ \d+ [-\d :.+]+/g, stamp)
        .replace(/(?<="inode":")\d+/, stamp.split(' ')[2])
        .replaceAll('MACHINE', machine);
      writeFileSync(file, text);
    }
  }
  const key = createHash('sha256')
    .update(`${machine}\n${path('data.bin')}`)
    .digest('hex');
  renameSync(join(top, 'state/data/entry.json'), join(top, `state/data/${key.slice(0, 32)}.json`));
}

describeIf(linux, 'What release 0.2.0 stored', () => {
  it('lists every record with all its fields, its label and the baseline', async () => {
    const { answer } = await restoreProject().json('results');
    const stored = readdirSync(RESULTS)
      .map((id) => JSON.parse(readFileSync(join(RESULTS, id, 'result.json'), 'utf8')))
      .filter(({ status }) => status !== 'running');
    expect(stored).toHaveLength(5);
    for (const record of stored)
      expect(answer.find(({ id }) => id === record.id)).toMatchObject(record);
    expect(answer.flatMap(({ label }) => label ?? []).toSorted()).toEqual([
      'after',
      'before',
      'late builtin',
    ]);
    expect(answer.filter(({ baselineSince }) => baselineSince)).toMatchObject([
      { label: 'before' },
    ]);
  });

  it.each(['raw.vdb', 'files.vdb', 'io.inp'])('still belongs to %s', async (file) => {
    const place = restoreProject();
    const { answer: plan } = await place.json('plan', file);
    const { answer: records } = await place.json('results', file);
    const { points } = records.find(({ status }) => status === 'completed');
    expect(new Set(points.map(({ fingerprint }) => fingerprint))).toEqual(
      new Set(plan.runs.map(({ fingerprint }) => fingerprint)),
    );
  });

  it('is compared by its labels, and reported', async () => {
    const place = restoreProject();
    const { answer } = await place.json('compare', 'before', 'after');
    expect(answer.points).toHaveLength(2);
    const { exitCode } = await place.start(['report', 'before', 'after', '--out', 'both.html']);
    expect(exitCode).toBe(0);
    expect(readFileSync(place.path('both.html'), 'utf8')).toContain('xfersize');
  });

  it('collects the run that was left on the target, and knows its scratch file', async () => {
    const place = restoreProject();
    restoreState(place);
    const { answer, stderr } = await place.json('attach');
    expect(answer, stderr).toMatchObject({
      status: 'completed',
      engineVersion: '0.2.0',
      problems: [],
    });
    expect(measured(answer).map(({ metrics }) => metrics.ios)).toEqual([20, 20]);
    expect((await place.start(['scratch'])).stdout).toContain(place.path('data.bin'));
    const again = await place.json('run', 'raw.vdb', '--smoke', '--engine=builtin');
    expect(again.answer.status, again.stderr).toBe('completed');
  });
});
