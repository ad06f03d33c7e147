import type { Problem } from '#common/record';
import type { GuardedPath } from '#common/guard';

const LOOK = 'Look at it before you run the profile again.';

/** Why the guard stopped a run. `fault` is the path's name, a reason, and any detail. */
export function guardProblem(fault: string, paths: readonly GuardedPath[], host = ''): Problem {
  const [name, reason = '', ...words] = fault.split(' ');
  const { path = 'A path', span } = paths.find((entry) => entry.name === name) ?? {};
  const subject = host === '' ? path : `${path} on ${host}`;
  const detail = words.join(' ');
  const problem = (code: string, message: string): Problem => ({ code, message, span });
  switch (reason) {
    case 'modified':
      return problem(
        'replaced',
        `The run was stopped, because another program has written to ${subject} since the last point. What it wrote has not been touched. ${LOOK}`,
      );
    case 'in-use':
      return problem(
        'in-use',
        `The run was stopped before it wrote to ${subject} again, because ${detail}. End that use, and resume the run.`,
      );
    case 'claimed':
      return problem(
        'in-use',
        `The run was stopped, because something else has claimed ${subject}, as a mount or a RAID set does. End that use, and resume the run.`,
      );
    case 'stray':
      return problem('foreign-folder', strayFolderText(subject, detail));
    case 'cannot-open':
      return problem(
        'cannot-open',
        `${subject} cannot be created or opened. Check its permissions, and the free space on its file system.`,
      );
    default:
      return problem(
        'replaced',
        `The run was stopped, because ${subject} has been replaced or removed since it was checked. What is there now has not been touched. ${LOOK}`,
      );
  }
}

export function strayFolderText(anchor: string, name: string): string {
  return `Vdbench's format would delete the folder ${name} in ${anchor}, because it clears every folder there whose name starts with "vdb". Rename that folder, or move it out of the anchor.`;
}
