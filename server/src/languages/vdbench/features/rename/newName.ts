// The names that a rename would make, and whether they are allowed.
import { anyNumber } from '#common/plan/vdbenchNumbers';
import { shortened } from '#common/words';
import type { DefinitionKind } from '#server/languages/vdbench/keywords/keyword';
import { OPERATIONS } from '#server/languages/vdbench/keywords/types/file';
import { insertNumber } from '#server/languages/vdbench/model/copies';
import {
  firstItem,
  label,
  original,
  wordsIn,
  type Definition,
} from '#server/languages/vdbench/model/definition';
import { systemOf } from '#server/languages/vdbench/model/hosts';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { hasHostMarker } from '#server/languages/vdbench/syntax/hostMarkers';
import { isLiteral } from '#server/languages/vdbench/syntax/statements';

const RESERVED: Readonly<Partial<Record<DefinitionKind, RegExp>>> = {
  hd: /^fileserver$/,
  sd: /^(concat|single|range|setsof.*)$/i,
  fwd: /^(format|journal_recovery)$/i,
  rd: /^journal_recovery$/,
};

const NAME = /^\w[\w.-]*$/;

/** With `count=`, a name can hold the place of each copy's number. */
const MASK = /^\w[\w.%*-]*$/;

const MAX_VALIDATED_NAME_LENGTH = 8;

/** The keywords that make numbered copies of a definition. */
export const COPY_KEYS: readonly string[] = ['count', 'clients'];

/** A definition's new name, and the names that follow from it. */
export interface NameChange {
  readonly definition: Definition;
  readonly kind: DefinitionKind;
  readonly name: string;
  /** The new name of the definition, or of each copy that `count=` or `clients=` makes of it. */
  readonly names: ReadonlyMap<Definition, string>;
}

/** Why a definition cannot be renamed at all. */
export function validateRenamable(definition: Definition, profile: Profile): string | undefined {
  if (!profile.definitions.includes(definition)) return 'No line defines this name.';
  const head = firstItem(definition);
  if (!isLiteral(head.statement, head.syntax) || /[$!]/.test(definition.name)) {
    return 'This name is made from a variable or a host marker.';
  }
  return definition.section === 'hd' ? validateHost(definition, profile) : undefined;
}

/** Why it cannot take this name. */
export function validateNewName(change: NameChange, profile: Profile): string | undefined {
  const { kind, name, names } = change;
  const isMask = kind !== 'hd' && [...names.keys()].some(({ copy }) => copy);
  if (!(isMask ? MASK : NAME).test(name)) return 'Use letters, digits, _, - and . in a name.';
  const taken = takenNames(change, profile);
  for (const made of [name, ...names.values()]) {
    const objection = validateName(made, kind, profile) ?? taken.get(made.toLowerCase());
    if (objection !== undefined) return objection;
  }
  const isNumbered = [...names.values()].every((made) => NAME.test(made));
  return isNumbered ? undefined : `${shortened(name)} has no valid place for a number, such as %d.`;
}

export function planNameChange(
  { catalogs }: Profile,
  { definition, kind }: Pick<NameChange, 'definition' | 'kind'>,
  name: string,
): NameChange {
  const members = catalogs[kind].members.filter((member) => original(member) === definition);
  const names = new Map(members.map((member) => [member, renameCopy(member, name)]));
  return { definition, kind, name, names };
}

function validateHost({ name }: Definition, profile: Profile): string | undefined {
  const { text, general, sections } = profile;
  if (text.lines.some((line) => /[$!]host(?!s)/.test(line.text))) {
    return 'Through $host this label is part of other names and paths, which would change with it.';
  }
  if (name === 'fileserver' && text.lines.some((line) => hasHostMarker(line.text))) {
    return 'Host markers skip the host with this label, and would no longer do so.';
  }
  const items = [general, ...sections.rd].flatMap((definition) => definition.items);
  const isInCommand = items.some(
    ({ keyword, value }) => keyword?.type.isCommand && wordsIn(value).includes(name),
  );
  return isInCommand
    ? 'A list of commands holds this label, and would then execute it.'
    : undefined;
}

function validateName(
  name: string,
  kind: DefinitionKind,
  { validation }: Profile,
): string | undefined {
  if (anyNumber(name) !== undefined) return `Vdbench would read ${name} as a number.`;
  if (isReserved(name, kind)) return `${name} has a meaning of its own in Vdbench.`;
  if (validation && kind.endsWith('sd') && name.length > MAX_VALIDATED_NAME_LENGTH) {
    return `With data validation, the name has at most ${MAX_VALIDATED_NAME_LENGTH} characters.`;
  }
  return undefined;
}

function isReserved(name: string, kind: DefinitionKind): boolean {
  // In a list, `d` is a step, and a name that begins a line with `eof` ends the file.
  if (/^(default$|d$|eof)/i.test(name) || RESERVED[kind]?.test(name)) return true;
  return kind === 'fwd' && OPERATIONS.some(({ word }) => word === name.toLowerCase());
}

/** Each name that is in use, in lower case, with the objection to taking it. */
function takenNames(
  { definition, kind, names }: NameChange,
  profile: Profile,
): Map<string, string> {
  const all = [...profile.sections[kind], ...profile.catalogs[kind].members];
  const others = all.filter((other) => other !== definition && !names.has(other));
  const taken = new Map<string, string>();
  for (const other of others) {
    if (kind === 'hd' && !other.isTemplate) {
      const system = systemOf(other);
      taken.set(system.toLowerCase(), `${system} is the system of ${label(other)}.`);
    }
    taken.set(other.name.toLowerCase(), `${label(other)} exists already. Choose another name.`);
  }
  return taken;
}

function renameCopy({ section, copy }: Definition, name: string): string {
  if (!copy) return name;
  if (section === 'hd') return `${name}_cl${copy.number}`;
  return insertNumber(name, copy.number, section) ?? name;
}
