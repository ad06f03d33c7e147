import { basename } from 'node:path';
import { endOf, spanKey, touches, type Edit, type Position, type Span } from '../../../common/span';
import type { Kind } from '../../keywords/keyword';
import {
  firstItem,
  itemSpan,
  label,
  setting,
  wordsIn,
  type Definition,
} from '../../model/definition';
import { isSpecial, type Profile } from '../../model/profile';
import { spanOf } from '../../syntax/stream';
import { spotAt } from '../cursor';
import { lookupOf } from '../mentions';
import { quotedName } from '../names';
import { includersOf, nameExtent, nameSpan } from '../navigation';
import { changeOf, type Refused } from './change';
import { objectionTo, obstacleFor } from './objections';
import { mentionEdits, wordEdit } from './rewrite';

export interface Renamed {
  readonly definition: Definition;
  readonly kind: Kind;
  /** The name at the cursor. */
  readonly span: Span;
}

/** The definition whose name is at the position, if it can be renamed. */
export function renamedAt(profile: Profile, position: Position): Renamed | Refused {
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
 * of the `others` that include the file which holds the definition.
 */
export function rename(
  profile: Profile,
  position: Position,
  name: string,
  others: readonly Profile[] = [],
): Edit[] | Refused {
  const renamed = renamedAt(profile, position);
  if ('refusal' in renamed) return renamed;
  const own = editsIn(profile, renamed, name);
  if ('refusal' in own) return own;

  const edits = new Map(own.map((edit) => [spanKey(edit.span), edit]));
  const at = nameSpan(renamed.definition);
  for (const other of includersOf(at.file, profile, others)) {
    const theirs = rename(other, at, name);
    const file = basename(other.root.path);
    if ('refusal' in theirs) return { refusal: `In ${file}: ${theirs.refusal}` };
    for (const edit of theirs) {
      const { text } = edits.get(spanKey(edit.span)) ?? edit;
      if (text !== edit.text) {
        return { refusal: `A shared wildcard selects other definitions in ${file}.` };
      }
      edits.set(spanKey(edit.span), edit);
    }
  }
  return [...edits.values()];
}

function namedAt(profile: Profile, position: Position): Renamed | undefined {
  const { definition: around, item } = spotAt(profile, position);
  if (!item || around.section === 'general') return undefined;
  if (item === around.head) {
    const hasOwnName = !around.isTemplate && !isSpecial(around) && around.name !== '';
    if (!hasOwnName) return undefined;
    return { definition: around, kind: around.section, span: nameSpan(around) };
  }
  const kind = lookupOf(item, around.section)?.kind;
  const entry = item.syntax.entries.find(
    (other) => !other.isDash && touches(spanOf(item.statement, other), position),
  );
  const definition = kind && entry && profile.catalogs[kind].find(entry.text);
  return definition && { definition, kind, span: spanOf(item.statement, entry) };
}

function editsIn(profile: Profile, renamed: Renamed, name: string): Edit[] | Refused {
  if (name === renamed.definition.name) return [];
  const change = changeOf(profile, renamed, name);
  const refusal = objectionTo(change, profile);
  if (refusal !== undefined) return { refusal };
  const edits = mentionEdits(profile, change);
  return 'refusal' in edits ? edits : [...definitionEdits(renamed.definition, name), ...edits];
}

/** A host's label is also its machine, unless it has a `system`, and the machine has to stay. */
function definitionEdits(definition: Definition, name: string): Edit[] {
  const head = firstItem(definition);
  const edit = wordEdit(head, nameExtent(definition), name);
  const labelIsSystem =
    definition.section === 'hd' &&
    wordsIn(head.value).length === 1 &&
    !setting(definition, 'system');
  if (!labelIsSystem) return [edit];
  const system = `,system=${quotedName(definition.name, 'alone')}`;
  return [edit, { span: endOf(itemSpan(head)), text: system }];
}
