import type { QualityCheck } from './check';

const FAULTS = new Set(['io-error', 'corruption', 'no-room']);

/** An I/O error ends a run, so it belongs to the run's last point. */
export const ioErrors: QualityCheck = {
  code: 'io-errors',
  title: 'I/O errors',
  subject: 'I/O errors',
  findWarning(point, { points, problems }) {
    const fault = problems.find(({ code }) => FAULTS.has(code));
    if (!fault || point !== points.at(-1)) return undefined;
    return {
      message: `I/Os failed, and may count in the figures. ${fault.message}`,
      remedy: "Use none of this point's figures. Look at the engine's output and the kernel's log.",
    };
  },
};

export const noIo: QualityCheck = {
  code: 'no-io',
  title: 'no I/O',
  subject: 'I/O activity',
  findObstacle: ({ complete }) => (complete ? undefined : 'the point was cut short'),
  findWarning({ complete, metrics, intervals }) {
    if (!complete || metrics.iops !== 0) return undefined;
    const didSome = intervals.some(({ iops }) => iops);
    return {
      message: didSome ? 'No I/O was done after the warm-up.' : 'No I/O was done at all.',
      remedy: didSome
        ? 'Its work was over too soon. Give it more data or more files.'
        : 'Check that the rate is above zero, and that the files exist: a tree needs format=.',
    };
  },
};
