import { describe, expect, it } from 'vitest';
import { listSbatchArgs, parsePartition, planAllocation } from '#run/targets/slurm/arguments';
import { describeWait, findExit, FolderReading } from '#run/targets/slurm/status';

const partitions = ['short*|8+|30:00', 'long|64|2-12:00:00', 'any|1|infinite'].map(parsePartition);
const allocate = (own, needs = {}) =>
  planAllocation(
    own,
    { seconds: 600, tasks: 1, cpusPerTask: 2, ...needs },
    { scheduler: { partitions } },
  );

describe('The arguments of sbatch', () => {
  it.each([
    [[], {}, '--ntasks=1 --cpus-per-task=2 --time=12 --signal=B:USR1@120'],
    [[], { seconds: 7200, cpusPerTask: 17 }, '--ntasks=1 --cpus-per-task=8 --time=30'],
    [
      ['-plong'],
      { seconds: 1e6, tasks: 4, cpusPerTask: 1 },
      '--ntasks=4 --cpus-per-task=1 --time=3600',
    ],
    [['--partition', 'any'], { seconds: undefined }, '--ntasks=1 --cpus-per-task=1'],
    [['-t', '5', '--exclusive'], {}, ''],
    [['--time=1:00:00', '-c4'], { node: 'n7' }, '--nodelist=n7'],
    [['--time-min=5', '-n', '2'], {}, '--time=12 --signal=B:USR1@120'],
  ])('follow from %j and %j', (own, needs, expected) => {
    expect(allocate(own, needs).args.slice(1).join(' ')).toBe(expected);
  });

  it('come with a note where the time may not suffice', () => {
    expect(allocate([], { seconds: 7200 }).notes).toEqual([
      expect.stringMatching(/allows only 30 min/),
    ]);
    expect(allocate([]).notes).toEqual([]);
  });

  it("put the user's own after the defaults, and before those that a run relies on", () => {
    const args = listSbatchArgs('my hpc', ['-o', 'x', '--requeue'], allocate([]), { folder: '/f' });
    expect(args[0]).toBe('--job-name=benchlens-my_hpc');
    expect(args.join(' ')).toMatch(
      /--time=12 .*-o x --requeue .*--no-requeue .*--output=\/f\/slurm.out/,
    );
  });

  it('are one word each', () => {
    expect(() => allocate(['-p short'])).toThrow('Write "-p", "short" in place of "-p short".');
    expect(() => allocate(['--comment=a b', '--comment', 'a b'])).not.toThrow();
  });

  it.each(['--array=1-4', '--wait', '--wrap'])('cannot have %s', (word) => {
    expect(() => allocate([word])).toThrow(/cannot be used/);
  });
});

describe("A job's folder", () => {
  const read = (...lines) =>
    new FolderReading(
      ['job\t12', 'now\t1000', 'fileSystem\tnfs', ...lines].map((line) => {
        const [key, ...value] = line.split('\t');
        return { key, value: value.join('\t') };
      }),
    );
  const context = { target: 'hpc', folder: '/f', setup: ['export API_TOKEN=s3cr3t-value'] };
  const exitOf = (reading, logBytes = 0, isPlaced = true) =>
    findExit(reading, { logBytes, isPlaced }, context);
  const FINISHED = ['finished\tstatus\t0', 'finished\treport\t', 'finished\tlog\t90'];

  it('is not over before the report and all of the log have shown', () => {
    expect(exitOf(read(...FINISHED), 89)).toBeUndefined();
    expect(exitOf(read(...FINISHED), 90, false)).toBeUndefined();
    expect(exitOf(read(...FINISHED), 90)).toEqual({
      exitCode: 0,
      wasCancelled: false,
      leftPaths: [],
    });
  });

  it('may show its end a minute after Slurm does', () => {
    expect(exitOf(read('over\t940 COMPLETED'))).toBeUndefined();
    expect(exitOf(read('over\t900 COMPLETED'))).toMatchObject({
      cause: { status: 'interrupted' },
      leftPaths: undefined,
    });
  });

  it('holds back the zeros that stand for data on its way', () => {
    const log = { key: 'bytes', value: '', bytes: Buffer.from('ab\0\0cd') };
    expect(new FolderReading([log]).log.toString()).toBe('ab');
    expect(new FolderReading([log, { key: 'finished', value: '' }]).log).toHaveLength(6);
  });

  it.each([
    [['over\t1000 NODE_FAIL', 'node\tn7'], 'interrupted', 'node-failed', /n7 failed/],
    [['over\t1000 FAILED', 'unstarted\t'], 'failed', 'job-failed', /must be shared/],
    [['over\t1000 UNSUBMITTED', 'unstarted\t'], 'failed', 'submission-refused', /never reached/],
    [['over\t1000 CANCELLED', 'unstarted\t'], 'cancelled', 'job-cancelled', /12 was cancelled/],
    [['over\t1 OUT_OF_MEMORY'], 'failed', 'out-of-memory', /--mem/],
    [
      [...FINISHED, 'finished\tnotice\t*** JOB 12 ON n7 CANCELLED AT 1 DUE TO TIME LIMIT ***'],
      'interrupted',
      'time-limit',
      /--time/,
    ],
    [
      [...FINISHED, 'finished\tnotice\t*** JOB 12 ON n7 CANCELLED AT 1 DUE TO PREEMPTION ***'],
      'interrupted',
      'preempted',
      /another job/,
    ],
    [
      ['finished\tsetupLine\t1', 'finished\tsaid\tbad s3cr3t-value', 'finished\tlog\t0'],
      'failed',
      'setup-failed',
      /^(?!.*s3cr3t).*line 1/,
    ],
  ])('tells how the job ended (%#)', (lines, status, code, message) => {
    expect(exitOf(read(...lines), 90).cause).toEqual({
      status,
      code,
      message: expect.stringMatching(message),
    });
  });

  it("gives Slurm's reason for a wait, also one that it does not know", () => {
    const waitFor = (entry) => describeWait(read(), false, entry);
    expect(waitFor({ state: 'PENDING', reason: 'Resources' })).toBe(
      'queued as Slurm job 12: waiting for a free node (Resources)',
    );
    expect(waitFor({ state: 'PENDING', reason: 'QOSMaxJobsPerUserLimit' })).toMatch(/12: QOSMax/);
    expect(waitFor({ failure: 'timed out' })).toMatch(/^queued .* does not answer/);
  });
});
