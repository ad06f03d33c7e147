// Refuses a name that is not allowed, and a rename whose effect is unknown.
import { groupBy } from '#common/lists';
import { anyNumber } from '#common/plan/vdbenchNumbers';
import { findVariableNames } from '#common/secrets';
import { touches, type Span } from '#common/span';
import { shortened } from '#common/words';
import type { RenameRefusal } from '#server/languages/shared/adapter';
import { displayPath } from '#server/languages/shared/analysis';
import type { DefinitionKind, Section } from '#server/languages/vdbench/keywords/keyword';
import { OPERATIONS } from '#server/languages/vdbench/keywords/types/file';
import {
  firstItem,
  label,
  wordsIn,
  itemSpan,
  valueSpan,
  itemsOf,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { systemOf } from '#server/languages/vdbench/model/hosts';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { getSecrets } from '#server/languages/vdbench/secrets';
import { isLiteral } from '#server/languages/vdbench/syntax/statements';
import { hasHostMarker } from '#server/languages/vdbench/syntax/substitution';
import { lookupRule } from '../mentions';
import { COPY_KEYS, type NameChange } from './rewrite';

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

/** Why a definition cannot be renamed at all. */
export function validateRenamable(definition: Definition, profile: Profile): string | undefined {
  if (!profile.definitions.includes(definition))
    return 'This name is not defined, so it cannot be renamed.';
  const head = firstItem(definition);
  if (!isLiteral(head.statement, head.syntax) || /[$!]/.test(definition.name)) {
    return 'This name comes from a variable or a host marker, so it cannot be renamed. Change it by hand.';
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

/** Why some names of this kind, or some references to them, cannot be seen. */
export function findUnknown(profile: Profile, kind: DefinitionKind): RenameRefusal | undefined {
  const variable = findDecidingVariable(profile, kind);
  if (variable) return refuseVariable(variable);
  const unread = profile.text.includes.find(({ file }) => !file);
  if (unread) {
    const refusal =
      'The included file cannot be read, and it may use this name. Correct the include line, then rename again.';
    return { refusal, at: unread.span };
  }
  const placeholder = profile.definitions
    .flatMap((each) => itemsOf(each).filter((item) => decidesNames(item, each.section, kind)))
    .find((item) => writtenValue(item).includes('{{'));
  if (placeholder) {
    const refusal =
      'An unfilled template placeholder may refer to this name. Fill it in, then rename again.';
    return { refusal, at: itemSpan(placeholder) };
  }
  const faulty = profile.definitions
    .flatMap(({ items, section }) =>
      items.filter((item) => lookupRule(item, section)?.kind === kind),
    )
    .find(
      ({ value, syntax }) => value === undefined && syntax.entries.some(({ isDash }) => isDash),
    );
  const refusal =
    'This list has an error, so BenchLens cannot tell whether it uses this name. Correct it, then rename again.';
  return faulty && { refusal, at: itemSpan(faulty) };
}

export function refuseVariable({ name, span }: { name: string; span: Span }): RenameRefusal {
  const variable = `$${shortened(name)}`;
  const refusal = `${variable} has no value, so the effect of the rename is unknown. Give it a value, then rename again.`;
  return { refusal, at: span };
}

/** Puts the profile and the line before the reason. `viewed` is the file with the cursor. */
export function locateRefusal(
  { refusal, at }: RenameRefusal,
  profile: Profile,
  viewed: string,
): RenameRefusal {
  const root = profile.root.path;
  const reason = getSecrets(profile).hideValues(refusal);
  if (!at && root === viewed) return { refusal: reason };
  const line = at ? `, line ${at.line}` : '';
  const file = at?.file ?? root;
  const includer = file === root ? '' : `, as ${displayPath(root, viewed)} includes it`;
  const place = getSecrets(profile).hideValues(`${displayPath(file, viewed)}${line}${includer}`);
  return { refusal: `In ${place}: ${reason}` };
}

function validateHost({ name }: Definition, profile: Profile): string | undefined {
  const { text, general, sections } = profile;
  if (text.lines.some((line) => /[$!]host(?!s)/.test(line.text))) {
    return 'This label cannot be renamed, because $host makes it part of other names and paths, which would change too. Change it by hand.';
  }
  if (name === 'fileserver' && text.lines.some((line) => hasHostMarker(line.text))) {
    return 'This label cannot be renamed, because host markers skip a host named fileserver and would no longer skip it.';
  }
  const items = [general, ...sections.rd].flatMap((definition) => definition.items);
  const isInCommand = items.some(
    ({ keyword, value }) => keyword?.type.isCommand && wordsIn(value).includes(name),
  );
  return isInCommand
    ? 'This label cannot be renamed, because a list of commands contains it and would then execute it. Change it by hand.'
    : undefined;
}

function validateName(name: string, kind: DefinitionKind, profile: Profile): string | undefined {
  if (anyNumber(name) !== undefined)
    return `Vdbench would read ${name} as a number. Choose another name.`;
  // In a list, `d` is a step, and a name that begins a line with `eof` ends the file.
  const isReserved = /^(default$|d$|eof)/i.test(name) || RESERVED[kind]?.test(name);
  const isOperation = kind === 'fwd' && OPERATIONS.some(({ word }) => word === name.toLowerCase());
  if (isReserved || isOperation)
    return `The name ${name} is reserved in Vdbench. Choose another name.`;
  if (profile.validation && kind.endsWith('sd') && name.length > MAX_VALIDATED_NAME_LENGTH) {
    return `With data validation, the name can have at most ${MAX_VALIDATED_NAME_LENGTH} characters.`;
  }
  return undefined;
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
      taken.set(
        system.toLowerCase(),
        `${system} is already the system= of ${label(other)}. Choose another name.`,
      );
    }
    taken.set(other.name.toLowerCase(), `${label(other)} already exists. Choose another name.`);
  }
  return taken;
}

/** A variable without a value is harmless only inside the value of an item that selects nothing. */
function findDecidingVariable(
  { general, definitions, text }: Profile,
  kind: DefinitionKind,
): { name: string; span: Span } | undefined {
  const harmless: { line: number; span: Span }[] = [];
  for (const definition of [general, ...definitions]) {
    for (const item of itemsOf(definition)) {
      const [name] = findVariableNames(writtenValue(item));
      if (name === undefined) continue;
      // This also finds one inside quotes, which is not among the profile's uses.
      if (decidesNames(item, definition.section, kind)) return { name, span: itemSpan(item) };
      if (!item.keyword && item !== definition.head) continue;
      const span = valueSpan(item);
      for (let line = span.line; line <= span.endLine; line++) harmless.push({ line, span });
    }
  }
  const byLine = groupBy(harmless, ({ line }) => line);
  return text.variableUses.find(
    ({ value, span }) =>
      value === undefined && !byLine.get(span.line)?.some((own) => touches(own.span, span)),
  );
}

function decidesNames(item: Item, section: Section, kind: DefinitionKind): boolean {
  if (item.opens === kind || lookupRule(item, section)?.kind === kind) return true;
  return section === kind && (COPY_KEYS.includes(item.key) || item.key === 'system');
}

function writtenValue({ statement, syntax }: Item): string {
  return statement.syntax.text.slice(syntax.valueStart, syntax.end);
}
