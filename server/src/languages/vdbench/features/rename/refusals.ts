// Refuses a rename whose effect is unknown, because of a missing value or an unreadable line.
import { groupBy } from '#common/lists';
import { findVariableNames } from '#common/secrets';
import { touches, type Span } from '#common/span';
import { shortened } from '#common/words';
import type { RenameRefusal } from '#server/languages/shared/adapter';
import { displayPath } from '#server/languages/shared/analysis';
import type { DefinitionKind, Section } from '#server/languages/vdbench/keywords/keyword';
import {
  itemSpan,
  valueSpan,
  itemsOf,
  type Item,
} from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { getSecrets } from '#server/languages/vdbench/secrets';
import { lookupRule } from '../mentions';
import { COPY_KEYS } from './newName';

/** Why some names of this kind, or some references to them, cannot be seen. */
export function findUnknown(profile: Profile, kind: DefinitionKind): RenameRefusal | undefined {
  const variable = findDecidingVariable(profile, kind);
  if (variable) return refuseVariable(variable);
  const unread = profile.text.includes.find(({ file }) => !file);
  if (unread) {
    const refusal =
      'The included file cannot be read, and may use this name. Correct the line first.';
    return { refusal, at: unread.span };
  }
  const placeholder = profile.definitions
    .flatMap((each) => itemsOf(each).filter((item) => decidesNames(item, each.section, kind)))
    .find(({ statement, syntax }) =>
      statement.syntax.text.slice(syntax.valueStart, syntax.end).includes('{{'),
    );
  if (placeholder) {
    const refusal = 'A placeholder of a template may stand for this name. Fill it in first.';
    return { refusal, at: itemSpan(placeholder) };
  }
  const faulty = profile.definitions
    .flatMap(({ items, section }) =>
      items.filter((item) => lookupRule(item, section)?.kind === kind),
    )
    .find(
      ({ value, syntax }) => value === undefined && syntax.entries.some(({ isDash }) => isDash),
    );
  const refusal = 'This list has an error, so its ranges may hide this name. Correct it first.';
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

/** A variable without a value is harmless only inside the value of an item that selects nothing. */
function findDecidingVariable(
  { general, definitions, text }: Profile,
  kind: DefinitionKind,
): { name: string; span: Span } | undefined {
  const harmless: Span[] = [];
  for (const definition of [general, ...definitions]) {
    for (const item of itemsOf(definition)) {
      const { statement, syntax } = item;
      const [name] = findVariableNames(statement.syntax.text.slice(syntax.valueStart, syntax.end));
      if (name === undefined) continue;
      // This also finds one inside quotes, which is not among the profile's uses.
      if (decidesNames(item, definition.section, kind)) return { name, span: itemSpan(item) };
      if (item.keyword || item === definition.head) harmless.push(valueSpan(item));
    }
  }
  const byLine = groupBy(harmless.flatMap(listLines), ({ line }) => line);
  return text.variableUses.find(
    ({ value, span }) =>
      value === undefined && !byLine.get(span.line)?.some((own) => touches(own.span, span)),
  );
}

function decidesNames(item: Item, section: Section, kind: DefinitionKind): boolean {
  if (item.opens === kind || lookupRule(item, section)?.kind === kind) return true;
  return section === kind && (COPY_KEYS.includes(item.key) || item.key === 'system');
}

function listLines(span: Span): { line: number; span: Span }[] {
  const length = span.endLine - span.line + 1;
  return Array.from({ length }, (_, index) => ({ line: span.line + index, span }));
}
