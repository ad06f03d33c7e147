import type { QualityCheck } from './check';

const FAULTS = new Set(['io-error', 'corruption', 'no-room']);

/** An I/O error ends a run, so it belongs to the run's last point. */
export const ioErrors: QualityCheck = {
  code: 'io-errors',
  title: 'I/O errors',
  reason: 'some I/Os failed',
  subject: 'I/O errors',
  findWarning(point, { points, problems }) {
    const fault = problems.find(({ code }) => FAULTS.has(code));
    if (!fault || point !== points.at(-1)) return undefined;
    return {
      message: `Some I/Os failed, and the figures may include them. ${fault.message}`,
      remedy: "Do not use the figures of this point. Check the engine's output and the kernel log.",
    };
  },
};

export const noIo: QualityCheck = {
  code: 'no-io',
  title: 'no I/O',
  reason: 'no I/O was done',
  subject: 'I/O activity',
  findObstacle: ({ complete }) => (complete ? undefined : 'the point was cut short'),
  findWarning({ complete, metrics, intervals }) {
    if (!complete || metrics.iops !== 0) return undefined;
    const didSome = intervals.some(({ iops }) => iops);
    return {
      message: didSome ? 'No I/O was done after the warm-up.' : 'No I/O was done at all.',
      remedy: didSome
        ? 'The workload finished too early. Give it more data or more files.'
        : 'Check that the rate is above zero, and that the files exist. A directory tree needs format=.',
    };
  },
};
