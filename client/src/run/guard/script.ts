import { assignments, quoted } from '../targets/quote';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import uses from '../targets/scripts/uses.sh';
import type { RunFolder } from '../targets/target';
import type { Guard } from '#common/guard';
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
  return [assignments(variables), ...describe, common, devices, uses, guard].join('\n');
}
