import type { Guard, GuardedPath } from '#common/guard';
import type { Problem } from '#common/record';
import { assignments, quoted } from '../targets/quote';
import type { RunFolder } from '../targets/target';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import parsers from '../targets/scripts/parsers.sh';
import uses from '../targets/scripts/uses.sh';
import guard from './guard.sh';

/** The text of `guard.sh` for one run's folder. `node` is the target's Node.js, if it has one. */
export function guardScript({ id, folder }: RunFolder, given: Guard, node: string): string {
  const { paths, stamped, sharedAs } = given;
  const nameOf = new Map(paths.map(({ path, name }) => [path, name]));
  const hasCachedDevice = paths.some(
    ({ kind, traits }) => kind === 'block' && traits.includes('buffered'),
  );
  const variables = {
    id,
    run: sharedAs ?? id,
    folder,
    node,
    marker: sharedAs ?? '',
    reopens: hasCachedDevice ? 'yes' : '',
    names: paths.map(({ name }) => name).join(' '),
    stamped: stamped.map((path) => nameOf.get(path)).join(' '),
  };
  const cases = paths.map(
    ({ name, kind, path, expected, traits }) =>
      `${name}) kind=${kind} path=${quoted(path)} expected=${quoted(expected)} traits='${traits.join(' ')}' ;;`,
  );
  const describe = ['describe() {', 'case $1 in', ...cases, 'esac', '}'];
  return [assignments(variables), ...describe, common, parsers, devices, uses, guard].join('\n');
}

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
