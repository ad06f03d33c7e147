import { endOf, spanKey, touches, type Edit, type Position, type Span } from '#common/span';
import type { Refusal } from '#server/languages/shared/adapter';
import type { Kind } from '#server/languages/vdbench/keywords/keyword';
import {
  firstItem,
  itemSpan,
  label,
  ownSetting,
  wordsIn,
  type Definition,
} from '#server/languages/vdbench/model/definition';
import { isSpecial, type Profile } from '#server/languages/vdbench/model/profile';
import { spanOf } from '#server/languages/vdbench/syntax/stream';
import { spotAt } from '../cursor';
import { lookupOf } from '../mentions';
import { quotedName } from '../names';
import { nameExtent, nameSpan, readsAny } from '../navigation';
import { changeOf } from './change';
import { objectionTo, obstacleFor } from './objections';
import { locateRefusal } from './refusal';
import { mentionEdits, wordEdit } from './rewrite';
import { findUnknown } from './unknowns';
import { findChangedSelection } from './verify';

export interface Renamed {
  readonly definition: Definition;
  readonly kind: Kind;
  /** The name at the cursor. */
  readonly span: Span;
  readonly name: string;
}

/** The definition whose name is at the position, if it can be renamed. */
export function prepareRename(profile: Profile, position: Position): Renamed | Refusal {
  const named = namedAt(profile, position);
  if (!named) {
    return { refusal: 'Put the cursor on the name of a definition, or on a reference to one.' };
  }
  const { name, copy } = named.definition;
  if (copy) return { refusal: `${name} is a numbered copy. Rename ${label(copy.of)} instead.` };
  const refusal = obstacleFor(named.definition, profile);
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
): Edit[] | Refusal {
  const renamed = prepareRename(profile, position);
  if ('refusal' in renamed) return renamed;
  if (name === renamed.definition.name) return [];
  const at = nameSpan(renamed.definition);
  const rest = others.filter(({ root }) => root.path !== profile.root.path);
  const sharing = rest.filter((other) => readsAny(other, [at.file]));

  const byPlace = new Map<string, Edit>();
  for (const each of [profile, ...sharing]) {
    const named = each === profile ? renamed : prepareRename(each, at);
    const edits = 'refusal' in named ? named : editsIn(each, named, name);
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

function namedAt(profile: Profile, position: Position): Renamed | undefined {
  const { definition: around, item } = spotAt(profile, position);
  if (!item || around.section === 'general') return undefined;
  if (item === around.head) {
    const hasOwnName = !around.isTemplate && !isSpecial(around) && around.name !== '';
    if (!hasOwnName) return undefined;
    return { definition: around, kind: around.section, span: nameSpan(around), name: around.name };
  }
  const kind = lookupOf(item, around.section)?.kind;
  const entry = item.syntax.entries.find(
    (other) => !other.isDash && touches(spanOf(item.statement, other), position),
  );
  const definition = kind && entry && profile.catalogs[kind].find(entry.text);
  return (
    definition && { definition, kind, span: spanOf(item.statement, entry), name: definition.name }
  );
}

function editsIn(profile: Profile, renamed: Renamed, name: string): Edit[] | Refusal {
  const change = changeOf(profile, renamed, name);
  const refusal = objectionTo(change, profile);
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
