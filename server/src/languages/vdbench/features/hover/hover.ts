// Finds what the cursor is on. The files beside this one know what to say about it.
import type { Hover } from '#server/languages/shared/adapter';
import { touches, type Position, type Span } from '#common/span';
import { itemSpan } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { secretsOf } from '#server/languages/vdbench/secrets';
import { spotAt } from '../cursor';
import { definitionParts } from './definition';
import { itemParts } from './item';
import { includeParts, substitutionAt } from './surroundings';

export function getHover(profile: Profile, position: Position): Hover | undefined {
  const substitution = substitutionAt(profile, position);
  const subject = subjectAt(profile, position);
  const span = substitution?.span ?? subject?.span;
  const parts = [...(substitution ? [substitution.markdown] : []), ...(subject?.parts ?? [])];
  if (!span || parts.length === 0) return undefined;
  return { span, markdown: secretsOf(profile).hideValues(parts.join('\n\n')) };
}

function subjectAt(
  profile: Profile,
  position: Position,
): { span: Span; parts: string[] } | undefined {
  const include = profile.text.includes.find(({ span }) => touches(span, position));
  if (include) return { span: include.span, parts: includeParts(profile, include) };
  const { definition, item } = spotAt(profile, position);
  if (!item) return undefined;
  const parts =
    item === definition.head
      ? definitionParts(profile, definition)
      : itemParts(profile, definition, item, position);
  return { span: itemSpan(item), parts };
}
