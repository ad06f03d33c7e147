import { groupBy } from '#common/lists';
import { isUnreadable, findLineStarts, type Files, type SourceFile } from '#common/source';
import {
  byPosition,
  endOf,
  spanKey,
  touches,
  type Edit,
  type Position,
  type Span,
} from '#common/span';
import type { RenameRefusal } from '#server/languages/shared/adapter';
import { analyse } from '#server/languages/vdbench/analyse';
import type { DefinitionKind } from '#server/languages/vdbench/keywords/keyword';
import {
  firstItem,
  itemSpan,
  label,
  ownSetting,
  wordsIn,
  type Definition,
  type Item,
} from '#server/languages/vdbench/model/definition';
import { isSpecial, type Profile } from '#server/languages/vdbench/model/profile';
import { spanOf } from '#server/languages/vdbench/syntax/statements';
import { locateCursor } from '../cursor';
import {
  listMentions,
  lookUp,
  lookupRule,
  memoizePerWord,
  quotedName,
  type ReferenceLookup,
  type Mention,
} from '../mentions';
import { nameExtent, nameSpan, readsAny } from '../navigation';
import { findUnknown, locateRefusal, validateNewName, validateRenamable } from './refusals';
import { mentionEdits, wordEdit, planNameChange } from './rewrite';

interface RenameTarget {
  readonly definition: Definition;
  readonly kind: DefinitionKind;
  /** The name at the cursor. */
  readonly span: Span;
  readonly name: string;
}

type Selector = (lookup: ReferenceLookup, pattern: string) => string;

const NEXT_STEP = 'Give this profile its own copy of the shared file, or change the names by hand.';

/** The definition whose name is at the position, if it can be renamed. */
export function prepareRename(profile: Profile, position: Position): RenameTarget | RenameRefusal {
  const named = findTarget(profile, position);
  if (!named) {
    return { refusal: 'Put the cursor on the name of a definition, or on a reference to one.' };
  }
  const { name, copy } = named.definition;
  if (copy) return { refusal: `${name} is a numbered copy. Rename ${label(copy.of)} instead.` };
  const refusal = validateRenamable(named.definition, profile);
  return refusal === undefined ? named : { refusal };
}

/**
 * Renames a definition so that every reference goes on selecting just what it did: also in those
 * of the `others` that include the file which holds the definition, or any other edited file.
 */
export function rename(
  profile: Profile,
  position: Position,
  name: string,
  others: readonly Profile[] = [],
): Edit[] | RenameRefusal {
  const renamed = prepareRename(profile, position);
  if ('refusal' in renamed) return renamed;
  if (name === renamed.definition.name) return [];
  const at = nameSpan(renamed.definition);
  const rest = others.filter(({ root }) => root.path !== profile.root.path);
  const sharing = rest.filter((other) => readsAny(other, [at.file]));

  const byPlace = new Map<string, Edit>();
  for (const each of [profile, ...sharing]) {
    const named = each === profile ? renamed : prepareRename(each, at);
    const edits = 'refusal' in named ? named : computeEdits(each, named, name);
    if ('refusal' in edits) return locateRefusal(edits, each, position.file);
    // Where profiles need different words in a shared file, the check below finds that.
    for (const edit of edits)
      byPlace.set(spanKey(edit.span), byPlace.get(spanKey(edit.span)) ?? edit);
  }

  const edits = [...byPlace.values()];
  const files = edits.map(({ span }) => span.file);
  const { kind } = renamed;
  for (const each of [profile, ...rest.filter((other) => readsAny(other, files))]) {
    const refused =
      findUnknown(each, kind) ??
      findChangedSelection(each, edits, { kind, mayResolve: each === profile });
    if (refused) return locateRefusal(refused, each, position.file);
  }
  return edits;
}

function findTarget(profile: Profile, position: Position): RenameTarget | undefined {
  const { definition: around, item } = locateCursor(profile, position);
  if (!item || around.section === 'general') return undefined;
  if (item === around.head) {
    const hasOwnName = !around.isTemplate && !isSpecial(around) && around.name !== '';
    if (!hasOwnName) return undefined;
    return { definition: around, kind: around.section, span: nameSpan(around), name: around.name };
  }
  const kind = lookupRule(item, around.section)?.kind;
  const entry = item.syntax.entries.find(
    (other) => !other.isDash && touches(spanOf(item.statement, other), position),
  );
  const definition = kind && entry && profile.catalogs[kind].find(entry.text);
  return (
    definition && { definition, kind, span: spanOf(item.statement, entry), name: definition.name }
  );
}

function computeEdits(
  profile: Profile,
  renamed: RenameTarget,
  name: string,
): Edit[] | RenameRefusal {
  const change = planNameChange(profile, renamed, name);
  const refusal = validateNewName(change, profile);
  if (refusal !== undefined) return { refusal };
  const edits = findUnknown(profile, change.kind) ?? mentionEdits(profile, change);
  return 'refusal' in edits ? edits : [...definitionEdits(renamed.definition, name), ...edits];
}

/** A host's label is also its machine, unless it has its own `system`, and the machine has to stay. */
function definitionEdits(definition: Definition, name: string): Edit[] {
  const head = firstItem(definition);
  const edit = wordEdit(head, nameExtent(definition), name);
  const labelIsSystem =
    definition.section === 'hd' &&
    wordsIn(head.value).length === 1 &&
    !ownSetting(definition, 'system');
  if (!labelIsSystem) return [edit];
  const system = `,system=${quotedName(definition.name, 'alone')}`;
  return [edit, { span: endOf(itemSpan(head)), text: system }];
}

/**
 * Analyses the edited profile again, and compares what its references select. With `mayResolve`, a
 * word that selected nothing may begin to select: the rename corrects a misspelling.
 */
function findChangedSelection(
  before: Profile,
  edits: readonly Edit[],
  { kind, mayResolve }: { readonly kind: DefinitionKind; readonly mayResolve: boolean },
): RenameRefusal | undefined {
  const after = analyseEdited(before, edits);
  if (after?.definitions.length !== before.definitions.length) {
    return { refusal: 'The profile could not be read after the rename. Change the names by hand.' };
  }
  const [selectBefore, selectAfter] = [createSelector(before, kind), createSelector(after, kind)];
  const selectExpected: Selector = (lookup, pattern) =>
    selectBefore(lookup, pattern) || (mayResolve ? selectAfter(lookup, pattern) : '');
  const actual = listReferences(after, kind).map(([, mentions]) => select(mentions, selectAfter));
  const [changed] =
    listReferences(before, kind).find(
      ([, mentions], index) => select(mentions, selectExpected) !== actual[index],
    ) ?? [];
  if (!changed) return undefined;
  const refusal = `This reference would select different ${kind}s after the rename. ${NEXT_STEP}`;
  return { refusal, at: itemSpan(changed) };
}

function analyseEdited(
  { root, environment }: Profile,
  edits: readonly Edit[],
): Profile | undefined {
  const read: Files['read'] = (path) => {
    const file = environment.files.read(path);
    return isUnreadable(file) ? file : applyEdits(file, edits);
  };
  const files = { ...environment.files, read };
  return analyse(applyEdits(root, edits), { ...environment, files }).model;
}

function applyEdits(file: SourceFile, edits: readonly Edit[]): SourceFile {
  const own = edits.filter(({ span }) => span.file === file.path);
  const starts = findLineStarts(file.text);
  const offsetOf = (line: number, column: number): number => (starts[line - 1] ?? 0) + column - 1;
  let text = '';
  let done = 0;
  for (const { span, text: replacement } of own.toSorted((a, b) => byPosition(a.span, b.span))) {
    text += file.text.slice(done, offsetOf(span.line, span.column)) + replacement;
    done = offsetOf(span.endLine, span.endColumn);
  }
  return { ...file, text: text + file.text.slice(done) };
}

/** Names change, so a definition is identified by its number in the catalog. */
function createSelector(profile: Profile, kind: DefinitionKind): Selector {
  const numbers = new Map(profile.catalogs[kind].members.map((member, index) => [member, index]));
  return memoizePerWord((lookup, pattern) =>
    lookUp(profile, lookup, pattern)
      .map((member) => numbers.get(member))
      .join(),
  );
}

function listReferences(profile: Profile, kind: DefinitionKind): [Item, Mention[]][] {
  return [...groupBy(listMentions(profile, kind), ({ item }) => item)];
}

function select(mentions: readonly Mention[], selector: Selector): string {
  return mentions
    .flatMap(({ lookup, patterns }) => patterns.map((pattern) => selector(lookup, pattern)))
    .filter((numbers) => numbers !== '')
    .join();
}
