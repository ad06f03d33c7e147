import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bench, measured, saying, until } from '#test/support/cli';
import {
  allTests,
  describeIf,
  describeNeeding,
  fuse,
  isolatedVdbench,
  onPath,
} from '#test/support/needs';
import { queueDrive } from '#test/support/queueDrive';

const ofKind = (record, kind) => record.points.filter((point) => point.kind === kind);
const statuses = ({ answers }) =>
  answers.flatMap(({ rd, text, status }) => (status ? `${rd} ${text} ${status}` : []));

/** A drive that does 100 writes a second, and a quarter of that after its cliff. */
async function setUp(engine, driveOptions, rds) {
  const drive = await queueDrive({ servers: 4, serviceMs: 40, ...driveOptions });
  const here = bench({
    'p.vdb': `sd=s,lun=${drive.path},threads=8,openflags=o_direct
wd=writes,sd=s,rdpct=0,seekpct=100,xfersize=4k
wd=mixed,sd=s,rdpct=50,seekpct=100,xfersize=4k
rd=default,iorate=max,interval=1,warmup=1,elapsed=2
${rds}`,
  });
  if (engine === 'vdbench') {
    const target = { kind: 'local', vdbench: join(process.env.VDBENCH_HOME, 'vdbench') };
    here.write('benchlens.json', { targets: { target }, defaultTarget: 'target' });
  }
  const consent = ['--allow-write', drive.path];
  return { ...here, consent, run: ['run', 'p.vdb', '--engine', engine, ...consent] };
}

// The cliff comes within the second round.
const CLIFF = { servers: 8, serviceMs: 20, cliffBytes: 2600 * 4096, cliffFactor: 4 };
const QUESTIONS = `# benchlens-prepare
rd=fill,wd=writes,warmup=0
# benchlens-steady rounds=12
# benchlens-require iops>=70, iops>=200, p99.99<=1s
rd=sustained,wd=writes
# benchlens-require read.p50<=60ms, write.p50<=60ms
rd=after,wd=mixed,threads=4`;

function expectCliffAnswers({ answer: record, exitCode, stderr }) {
  expect(record.status, stderr).toBe('completed');
  expect(exitCode).toBe(1);
  const [steady] = record.answers;
  expect(steady).toMatchObject({ kind: 'steady', rd: 'sustained', reached: true });
  expect(steady.tracked[0].values[0]).toBeGreaterThan(200);
  expect(steady.rounds).toBeGreaterThan(5);
  expect(steady.points[0].metrics.iops).toBeGreaterThan(85);
  expect(steady.points[0].metrics.iops).toBeLessThan(108);
  expect(statuses(record)).toEqual([
    'sustained iops>=70 pass',
    'sustained iops>=200 fail',
    'sustained p99.99<=1s not-judged',
    'after read.p50<=60ms pass',
    'after write.p50<=60ms fail',
  ]);
  expect(ofKind(record, 'preparation').map(({ rd }) => rd)).toEqual(['fill']);
  expect(measured(record).map(({ rd, window }) => [rd, window?.to])).toEqual([
    ['sustained', steady.rounds],
    ['after', undefined],
  ]);
  expect(record.plannedPoints).toBe(2);
  return steady;
}

function onEngine(engine) {
  it('finds the level after a write cliff, skips the other rounds, and goes on', async () => {
    const here = await setUp(engine, CLIFF, QUESTIONS);
    const result = await here.json(...here.run);
    const { rounds } = expectCliffAnswers(result);
    expect(ofKind(result.answer, 'round').length).toBeLessThanOrEqual(rounds + 1);
  }, 120_000);

  it('gives the same answer when the client is killed', async () => {
    const here = await setUp(engine, CLIFF, QUESTIONS);
    const client = here.start(here.run);
    await saying(client, /sustained/);
    client.kill('SIGKILL');
    await until('the end of the run', () => here.processes().length === 0, 100_000);
    const result = await here.json('attach');
    expect(expectCliffAnswers(result).rounds).toBeLessThan(10);
    expect(ofKind(result.answer, 'round')).toHaveLength(12);
  }, 120_000);

  it('says that a drifting drive is not steady, and judges nothing on it', async () => {
    const rds = '# benchlens-steady rounds=6\n# benchlens-require iops>=1\nrd=r,wd=writes';
    const here = await setUp(engine, { serviceMs: 10, driftPctPerMinute: 600 }, rds);
    const { answer: record, exitCode } = await here.json(...here.run);
    expect([record.status, exitCode]).toEqual(['completed', 1]);
    expect(record.answers).toMatchObject([
      { reached: false, rounds: 6 },
      { status: 'not-judged', reason: 'Steady state was not reached.' },
    ]);
    expect(measured(record)[0].verdicts[0].code).toBe('steady-not-reached');
  }, 120_000);

  it('ends after the steady rounds of the last rd', async () => {
    const here = await setUp(engine, {}, '# benchlens-steady\nrd=r,wd=writes,pause=1');
    const { answer: record, exitCode, stderr } = await here.json(...here.run);
    expect(exitCode, stderr).toBe(0);
    expect(ofKind(record, 'round').length).toBeLessThanOrEqual(record.answers[0].rounds + 1);
  }, 120_000);
}

describeNeeding(fuse, 'steady state', () => {
  // A fixed rate is steady on a busy machine too.
  it('skips the rounds after a steady window, and exits with 1 for a failed requirement', async () => {
    const rds = `# benchlens-steady rounds=40
# benchlens-require iops>=30, iops>=100
rd=r,wd=writes,iorate=50,distribution=deterministic,warmup=0`;
    const here = await setUp('builtin', { serviceMs: 1 }, rds);
    const { answer: record, exitCode } = await here.json(...here.run);
    expect([record.status, exitCode]).toEqual(['completed', 1]);
    expect(statuses(record)).toEqual(['r iops>=30 pass', 'r iops>=100 fail']);
    expect(ofKind(record, 'round').length).toBeLessThan(40);
    expect(measured(record)).toHaveLength(1);
  });

  describe.runIf(allTests)('on the built-in engine', () => {
    onEngine('builtin');

    it('begins again with the preparation and the first round after a cancel', async () => {
      const rds = `# benchlens-require iops>=10
rd=first,wd=mixed
# benchlens-prepare
rd=fill,wd=writes
# benchlens-steady
# benchlens-require iops>=10
rd=sustained,wd=writes`;
      const here = await setUp('builtin', {}, rds);
      const client = here.start([...here.run, '--format', 'json']);
      await saying(client, /(sustained.*\n[^]*?){8}/);
      client.kill('SIGINT');
      const cancelled = JSON.parse((await client).stdout);
      expect(cancelled.answers[1]).toMatchObject({ reached: false, isUnfinished: true });
      const { answer: record, exitCode } = await here.json('resume', cancelled.id, ...here.consent);
      expect(exitCode).toBe(0);
      expect(record.points.slice(0, 2)).toMatchObject([{ kind: 'preparation' }, { round: 1 }]);
      expect(statuses(record)).toEqual(['first iops>=10 pass', 'sustained iops>=10 pass']);
    }, 120_000);
  });
  describe.runIf(allTests && onPath('fio'))('on fio', () => onEngine('fio'));
  describeIf(isolatedVdbench, 'on Vdbench', () => onEngine('vdbench'));
});
