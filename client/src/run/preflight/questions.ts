import type { Span } from '#common/span';
import { connectionTo } from '#common/targets';
import { grouped, listed, sizeText } from '#common/words';
import type { HostLogin } from '../hosts/logins';
import type { Job } from '../job';
import { contentText } from '../targets/scriptOutput';
import type { PathFacts, TargetAddress } from '../targets/target';
import { lastingIdentity } from './knownData';
import { isPartlyGuarded } from './rules';
import { LARGE_TREE_FILES, type PathUse } from './uses';

export interface ConsentQuestion {
  /** `unchecked`: no data of others is overwritten, but the guard cannot make every check. */
  readonly kind: 'file' | 'device' | 'unchecked' | 'commands';
  /** The ways to name the path. The last is unambiguous: the real path, with its host. */
  readonly paths: readonly string[];
  readonly title: string;
  readonly details: readonly string[];
  /** For a device: what the user is asked to type. See `isTypedName`. */
  readonly typedName?: string;
  /** The same path was consented to a moment ago, but is no longer the same thing. */
  readonly hasChanged: boolean;
  /** It has an identity that lasts, to which a consent can be tied. */
  readonly canBeRemembered: boolean;
  readonly span: Span | undefined;
}

/** `once` holds for this run alone. `remember` holds for as long as the identity does. */
export type ConsentAnswer = 'no' | 'once' | 'remember';

/** A device's name counts as it is shown, and also without its folder: `/dev/sdb` or `sdb`. */
export function isTypedName(typedName: string, typed: string): boolean {
  return [typedName, typedName.replace(/\/.*\//, '')].includes(typed.trim());
}

const PARTIAL_SEARCH = `This tree has over ${grouped(LARGE_TREE_FILES)} files. Between points, BenchLens looks for files that another program has changed, but only for the length of the pause plus 2 seconds. A changed file that it misses can be overwritten or deleted.`;

/** `isForeign`: it holds data that BenchLens did not make and has no consent for. */
export function pathQuestion(
  use: PathUse,
  facts: PathFacts,
  { target, isForeign, hasChanged }: { target: string; isForeign: boolean; hasChanged: boolean },
): ConsentQuestion {
  const { realPath, device, readers = [], unchecked = [] } = facts;
  const size = sizeText(facts.size);
  const isLink = !realPath.endsWith(use.path.replace(/^\.\//, ''));
  const notes = [
    ...(hasChanged ? ['It has changed since you consented.'] : []),
    ...(isLink ? [`The profile calls it ${use.path}.`] : []),
    ...(readers.length > 0 ? [`It is open for reading in ${listed(readers, 'and', 4)}.`] : []),
  ];
  const canBeRemembered = lastingIdentity(facts) !== undefined;
  const common = { paths: [use.path, realPath], hasChanged, canBeRemembered, span: use.span };
  if (device) {
    const details = [
      ...notes,
      `Model: ${device.model ?? 'unknown'}`,
      `Serial: ${device.serial ?? 'none'}`,
      `Size: ${size}`,
      `Contents: ${contentText(device)}`,
      ...unchecked.map((sentence) => `Not checked: ${sentence}`),
    ];
    const title = `Destroy all data on ${realPath} on ${target}?`;
    return { ...common, kind: 'device', title, details, typedName: realPath };
  }
  if (isPartlyGuarded(use, facts)) notes.push(`Not checked: ${PARTIAL_SEARCH}`);
  if (!isForeign) {
    const title = `Write to the file tree in ${realPath} on ${target}, although it cannot be fully checked?`;
    return { ...common, kind: 'unchecked', title, details: notes, canBeRemembered: false };
  }
  const verb = use.writes.has('format') ? 'Delete' : 'Change';
  const what = use.role === 'anchor' ? `the tree of ${size} in` : 'files in';
  const action =
    facts.kind === 'directory' ? `${verb} ${what} ${realPath}` : `Overwrite ${realPath} (${size})`;
  const details = [
    ...notes,
    ...explainLoss(use, facts),
    'BenchLens did not create this data, or another program has changed it since.',
  ];
  return { ...common, kind: 'file', title: `${action} on ${target}?`, details };
}

/** Nobody expects a job that only reads to delete its file. */
function explainLoss({ byName, role, size = 0 }: PathUse, facts: PathFacts): string[] {
  if (!byName || role !== 'lun') return [];
  if (byName.isLostAtAnyLength) return ['The run may delete this file, or create it again.'];
  const reason = `The file is smaller than the ${sizeText(size)} that the run needs, so it will be deleted and created again, even if the run only reads.`;
  return facts.size < size ? [reason] : [];
}

/** A bare path or name is always the target's. On any other host it takes the hd's label before it. */
export function withHostLabels(
  question: ConsentQuestion,
  { address, hds }: HostLogin,
  sharers: readonly string[],
): ConsentQuestion {
  const { paths, typedName, details } = question;
  const labelled = hds.toReversed().flatMap(({ name }) => paths.map((path) => `${name}:${path}`));
  const notes =
    sharers.length > 0 ? [`It seems to be the same storage as on ${listed(sharers)}.`] : [];
  const common = { ...question, details: [...details, ...notes] };
  if (!address.via) return { ...common, paths: [...labelled, ...paths] };
  const typed = typedName === undefined ? {} : { typedName: `${address.name}:${typedName}` };
  return { ...common, ...typed, paths: labelled };
}

export function withRootNote(question: ConsentQuestion, address: TargetAddress): ConsentQuestion {
  if (!connectionTo(address).usesSudo) return question;
  return { ...question, details: [...question.details, 'Runs as: root, through sudo'] };
}

/** Whose rights a command has on these machines, as in "with your permissions". */
export function rightsText(addresses: readonly TargetAddress[]): string {
  const isRoot = addresses.some((address) => connectionTo(address).usesSudo);
  return isRoot ? 'as root, through sudo' : 'with your permissions';
}

export function commandsQuestion(
  { plan, runs }: Job,
  target: string,
  addresses: readonly TargetAddress[],
): ConsentQuestion | undefined {
  const rds = new Set(runs.map(({ definition }) => definition));
  const commands = plan.commands.filter(({ rd }) => rd === undefined || rds.has(rd));
  if (commands.length === 0) return undefined;
  const lines = commands.map(({ keyword, kind, command }) =>
    kind === 'card' ? command : `${keyword}: ${kind === 'java' ? 'Java class ' : ''}${command}`,
  );
  const hasCards = commands.some(({ kind }) => kind === 'card');
  return {
    kind: 'commands',
    paths: [],
    title: hasCards
      ? `Let Molpro execute these cards on ${target}? A card can start any program, ${rightsText(addresses)}.`
      : `Execute the profile's commands on ${target}, ${rightsText(addresses)}?`,
    details: [...new Set(lines)],
    hasChanged: false,
    canBeRemembered: false,
    span: commands[0]?.span,
  };
}
