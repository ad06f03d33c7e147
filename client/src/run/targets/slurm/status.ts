// What the shared folder and Slurm say of a job: why it waits, whether it is over, and how it ended.
import { hideSecrets, Secrets } from '#common/secrets';
import { shortened } from '#common/words';
import type { RunExit } from '../target';
import type { ScriptOutputField } from '../transport';

export const FINAL_STATES = [
  'COMPLETED',
  'FAILED',
  'CANCELLED',
  'TIMEOUT',
  'OUT_OF_MEMORY',
  'NODE_FAIL',
  'BOOT_FAIL',
  'DEADLINE',
  'PREEMPTED',
];

/** How long the last files of a job may take to show. NFS caches attributes for up to a minute. */
const LATE_FILES_SECONDS = { local: 3, network: 70 };

const REASONS: Readonly<Record<string, string>> = {
  Priority: 'other jobs come first',
  Resources: 'waiting for a free node',
  Dependency: 'waiting for an earlier job to end',
  PartitionTimeLimit: "it cannot start, since its time limit is above the partition's",
  PartitionConfig: 'it cannot start, since the partition has no such node',
  PartitionDown: 'the partition is down',
  JobHeldUser: 'it is held until you release it',
  JobHeldAdmin: 'an administrator holds it',
  BeginTime: 'waiting for its start time',
};

/** What Slurm writes to a job's output when it ends the job, with the state that it stands for. */
const NOTICES = [
  [/TIME LIMIT/, 'TIMEOUT'],
  [/PREEMPTION/, 'PREEMPTED'],
  [/NODE FAILURE/, 'NODE_FAIL'],
  [/CANCELLED/, 'CANCELLED'],
] as const;

/** What squeue said. Without `state`, it does not know the job. */
export interface QueueEntry {
  readonly state?: string | undefined;
  readonly reason?: string | undefined;
  /** Why it gave no answer. */
  readonly failure?: string | undefined;
}

/** One reading of a run's folder, as read.sh prints it. */
export class FolderReading {
  readonly #fields: readonly ScriptOutputField[];

  constructor(fields: readonly ScriptOutputField[]) {
    this.#fields = fields;
  }

  has(key: string): boolean {
    return this.#fields.some((field) => field.key === key);
  }

  lines(key: string): string[] {
    return this.#fields.filter((field) => field.key === key).map(({ value }) => value);
  }

  /** For a file whose lines are keys and values themselves. */
  nested(key: string): ScriptOutputField[] {
    return this.lines(key).map((line) => {
      const [inner = '', ...value] = line.split('\t');
      return { key: inner, value: value.join('\t') };
    });
  }

  get jobId(): string | undefined {
    return this.lines('job')[0]?.split(';')[0] || undefined;
  }

  /** While another machine appends to a file, NFS can show zeros where data is still on its way. */
  get log(): Buffer {
    const bytes = this.#fields.find((field) => field.bytes)?.bytes ?? Buffer.alloc(0);
    const hole = this.has('finished') || this.has('over') ? -1 : bytes.indexOf(0);
    return hole < 0 ? bytes : bytes.subarray(0, hole);
  }
}

/** Absent where the job is measuring. */
export function describeWait(
  reading: FolderReading,
  isPlaced: boolean,
  { state, reason = '', failure }: QueueEntry,
): string | undefined {
  const job = `Slurm job ${reading.jobId ?? ''}`.trim();
  const [node, stage] = [reading.lines('node')[0], reading.lines('stage')[0]];
  if (reading.has('over')) return `${job} has ended; waiting for its last files`;
  if (state === 'SUSPENDED') return `${job} is suspended`;
  if (stage === 'waiting') return `${job} is waiting for another run on ${node} to end`;
  if (stage === 'removing') return `${job} is removing its data on ${node}`;
  if (isPlaced) return undefined;
  if (node !== undefined) return `${job} is starting on ${node}`;
  if (reading.jobId === undefined) return 'sbatch gave no answer; looking for the job in the queue';
  if (failure !== undefined) return `queued as ${job}; Slurm does not answer (${failure})`;
  if (state !== undefined && state !== 'PENDING') return `${job} is starting`;
  if (reason === '' || reason === 'None') return `queued as ${job}`;
  const plain = Object.hasOwn(REASONS, reason) ? `${REASONS[reason]} (${reason})` : reason;
  return `queued as ${job}: ${plain}`;
}

interface Received {
  readonly logBytes: number;
  readonly isPlaced: boolean;
}

interface JobContext {
  readonly target: string;
  readonly folder: string;
  readonly setup: readonly string[];
}

/** Absent until the job has ended and all that it wrote has been received, or will never be. */
export function findExit(
  reading: FolderReading,
  { logBytes, isPlaced }: Received,
  context: JobContext,
): RunExit | undefined {
  const end = new FolderReading(reading.nested('finished'));
  const isWhole =
    end.has('log') && logBytes >= Number(end.lines('log')[0]) && (isPlaced || !end.has('report'));
  const [since, state = ''] = reading.lines('over')[0]?.split(' ') ?? [];
  if (!isWhole && (since === undefined || mayStillWrite(reading, state, Number(since))))
    return undefined;

  const [status] = end.lines('status');
  const wasCancelled = reading.has('cancelled');
  const exit = {
    exitCode: status ? Number(status) : undefined,
    wasCancelled,
    leftPaths: end.has('log') || reading.has('unstarted') ? end.lines('left') : undefined,
  };
  if (wasCancelled) return exit;
  const cause = end.has('log')
    ? explainEnd(end, reading, context)
    : explainState(state, reading, context);
  const secrets = Secrets.find(context.setup);
  return { ...exit, cause: cause && { ...cause, message: secrets.hideValues(cause.message) } };
}

function mayStillWrite(reading: FolderReading, state: string, sinceSec: number): boolean {
  if (reading.has('unstarted') || state === 'NODE_FAIL') return false;
  const isLocal = /^(ext\d|tmpfs|overlay)/.test(reading.lines('fileSystem')[0] ?? '');
  const waitedSec = Number(reading.lines('now')[0]) - sinceSec;
  return waitedSec < LATE_FILES_SECONDS[isLocal ? 'local' : 'network'];
}

/** For a job that has written its own end. */
function explainEnd(
  end: FolderReading,
  reading: FolderReading,
  context: JobContext,
): RunExit['cause'] {
  const notice = end.lines('notice').join();
  const [stopped] = end.lines('stopped');
  const state = stopped === 'time' ? 'TIMEOUT' : NOTICES.find(([words]) => words.test(notice))?.[1];
  if (state !== undefined || stopped !== undefined)
    return explainState(state ?? 'SIGNALLED', reading, context);
  if (end.has('report')) return undefined;

  const node = reading.lines('node')[0] ?? 'the node';
  const number = Number(end.lines('setupLine')[0]);
  const line = context.setup[number - 1];
  const said = quoteOutput(end.lines('said'));
  if (line === undefined) {
    const message = `The job ended on ${node} before it had checked that node.${said}`;
    return { status: 'failed', code: 'job-failed', message };
  }
  const message = `Nothing was measured, since line ${number} of "setup" failed on ${node}: ${hideSecrets(line)}.${said} Correct it in benchlens.json.`;
  return { status: 'failed', code: 'setup-failed', message };
}

function explainState(
  state: string,
  reading: FolderReading,
  { target, folder }: JobContext,
): RunExit['cause'] {
  const job = `Slurm job ${reading.jobId ?? ''}`.trim();
  const node = reading.lines('node')[0] ?? 'its node';
  const failed = (code: string, message: string): RunExit['cause'] => ({
    status: 'failed',
    code,
    message,
  });
  const interrupted = (code: string, message: string): RunExit['cause'] => ({
    status: 'interrupted',
    code,
    message,
  });
  const complaint = quoteOutput(reading.lines('complaint'));
  switch (state) {
    case 'REFUSED':
      return failed(
        'submission-refused',
        `Slurm refused the job.${complaint} Check "sbatchArgs" of ${target} in benchlens.json.`,
      );
    case 'UNSUBMITTED':
      return failed(
        'submission-refused',
        `The job never reached Slurm's queue.${complaint} Run the profile again.`,
      );
    case 'CANCELLED':
      return {
        status: 'cancelled',
        code: 'job-cancelled',
        message: `${job} was cancelled outside BenchLens.`,
      };
    case 'TIMEOUT':
      return interrupted(
        'time-limit',
        `${job} reached its time limit on ${node}. Resume the run, or set a longer limit with --time in "sbatchArgs" in benchlens.json.`,
      );
    case 'NODE_FAIL':
    case 'BOOT_FAIL':
      return interrupted(
        'node-failed',
        `${job} ended because ${node} failed. Run the profile again, or resume the run once that node is back.`,
      );
    case 'PREEMPTED':
      return interrupted(
        'preempted',
        `${job} was preempted by another job on ${node}. The run can be resumed.`,
      );
    case 'DEADLINE':
      return interrupted(
        'time-limit',
        `${job} could not finish before the --deadline in "sbatchArgs". Set a later deadline in benchlens.json.`,
      );
    case 'OUT_OF_MEMORY':
      return failed(
        'out-of-memory',
        `${job} ran out of memory on ${node}. Ask for more with --mem in "sbatchArgs" in benchlens.json.`,
      );
    case 'SIGNALLED':
      return interrupted(
        'interrupted',
        `${job} was ended by a signal on ${node}. The run can be resumed.`,
      );
  }
  const said = quoteOutput(reading.lines('said'));
  const how = state === 'UNKNOWN' ? 'is no longer known to Slurm' : `has ended as ${state}`;
  if (!reading.has('unstarted'))
    return interrupted(
      'interrupted',
      `${job} ${how}, and did not finish normally. It was killed, or ${node} failed.${said} The run can be resumed.`,
    );
  const cancelled = state === 'UNKNOWN' ? 'It was cancelled, or its' : 'Its';
  return (state === 'UNKNOWN' ? interrupted : failed)(
    'job-failed',
    `${job} ${how}, and never began its work. ${cancelled} node could not write to ${folder}.${said} The "workDir" of ${target} must be shared with the nodes.`,
  );
}

function quoteOutput(lines: readonly string[]): string {
  const text = lines
    .map((line) => line.replace(/^(sbatch: error|setup\.sh:( line)? \d+): /, '').trim())
    .filter(Boolean)
    .join('; ');
  return text === '' ? '' : ` It said: "${shortened(hideSecrets(text), 400)}".`;
}
