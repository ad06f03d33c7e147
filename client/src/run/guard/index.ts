import type { Guard, GuardedPath } from '#common/guard';
import type { Problem } from '#common/record';
import { inUseRemedy } from '../preflight/inUse';
import { assignments, quoted } from '../targets/quote';
import type { RunFolder } from '../targets/target';
import common from '../targets/scripts/common.sh';
import devices from '../targets/scripts/devices.sh';
import parsers from '../targets/scripts/parsers.sh';
import uses from '../targets/scripts/uses.sh';
import guard from './guard.sh';
import namedFiles from './namedFiles.sh';

/**
 * The text of `guard.sh` for one run's folder. `node` is the target's Node.js, if it has one.
 * `completion` is shell code that adds to a path's description what only the run itself can find.
 */
export function guardScript(
  { id, folder, base }: RunFolder,
  given: Guard,
  node: string,
  completion = '',
): string {
  const { stamped, sharedAs } = given;
  const paths = given.paths.filter(({ kind }) => kind !== 'named');
  const byPath = new Map(given.paths.map((entry) => [entry.path, entry]));
  const ofStamped = stamped.map((path) => byPath.get(path));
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
    stamped: ofStamped.map((entry) => (entry?.kind === 'named' ? '+' : entry?.name)).join(' '),
    stamped_paths: stamped.join('\n'),
    named: given.paths.flatMap((entry) => listNamedLines(entry, base)).join('\n'),
    named_stamped: ofStamped.flatMap((one) => (one?.kind === 'named' ? one.name : [])).join('\n'),
  };
  const cases = paths.map(
    ({ name, kind, path, expected, traits }) =>
      `${name}) kind=${kind} path=${quoted(path)} expected=${quoted(expected)} traits='${traits.join(' ')}' ;;`,
  );
  const describe = ['describe() {', 'case $1 in', ...cases, 'esac', completion, '}'];
  const scripts = [common, parsers, devices, uses, namedFiles, guard];
  return [assignments(variables), ...describe, ...scripts].join('\n');
}

/** The real path comes first. Each spelling is checked too, since a link in it may be changed. */
function listNamedLines(entry: GuardedPath, base: string): string[] {
  const { name, kind, path, expected, traits, spellings } = entry;
  if (!spellings) return [];
  const head = kind === 'named' ? `${traits.join(' ')}|${expected}` : 'device|';
  const absolute = spellings.map((one) => (one.startsWith('/') ? one : `${base}/${one}`));
  return [...new Set([path, ...absolute])].map((one) => `${name}|${head}|${one}.`);
}

const LOOK = 'Check its contents before you run the profile again.';

/** The problem's code for each of the guard's reasons. That of any other is `replaced`. */
const FAULT_CODES: Readonly<Record<string, string>> = {
  'in-use': 'in-use',
  claimed: 'in-use',
  stray: 'foreign-folder',
  link: 'wrong-kind',
  'cannot-open': 'cannot-open',
};

/** Why the guard stopped a run, if it did. `fault` is the path's name, a reason, and any detail. */
export function explainFault(
  fault: string | undefined,
  paths: readonly GuardedPath[] = [],
  host = '',
): Problem[] {
  if (fault === undefined) return [];
  const [name, reason = '', ...words] = fault.split(' ');
  const { path = 'A path', span } = paths.find((entry) => entry.name === name) ?? {};
  const subject = host === '' ? path : `${path} on ${host}`;
  const detail = words.join(' ');
  const messages: Readonly<Record<string, string>> = {
    modified: `The run was stopped, because another program has written to ${subject} since the last point. What it wrote has not been touched. ${LOOK}`,
    'in-use': `The run was stopped before it wrote to ${subject} again, because ${detail}. To continue, ${inUseRemedy([detail])}, and then resume the run.`,
    claimed: `The run was stopped, because something else has claimed ${subject}, such as a mount or a RAID array. To continue, stop what has claimed it (lsblk may show what), and then resume the run.`,
    stray: strayFolderText(subject, detail),
    link: `The run was stopped, because ${subject} is named through a symbolic link. The engine would delete that link, and might create a file in its place. Use the real path in the profile.`,
    'cannot-open': `${subject} cannot be created or opened. Check its permissions, and the free space on its file system.`,
  };
  const replaced = `The run was stopped, because ${subject} has been replaced or removed since it was checked. What is there now has not been touched. ${LOOK}`;
  return [{ code: FAULT_CODES[reason] ?? 'replaced', message: messages[reason] ?? replaced, span }];
}

export function strayFolderText(anchor: string, name: string): string {
  return `Vdbench's format would delete the folder ${name} in ${anchor}, because it clears every folder there whose name starts with "vdb". Rename that folder, or move it out of the anchor.`;
}
