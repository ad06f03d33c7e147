// What a profile leaves open, so that nobody can tell what a rename would do to it.
import { groupedBy } from '#common/lists';
import { findVariableNames } from '#common/secrets';
import { touches, type Span } from '#common/span';
import { shortened } from '#common/words';
import type { Refusal } from '#server/languages/shared/adapter';
import type { Kind, Section } from '#server/languages/vdbench/keywords/keyword';
import { itemSpan, valueSpan, type Item } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { itemsOf } from '../cursor';
import { lookupOf } from '../mentions';
import { COPY_KEYS } from './change';

/** Why some names of this kind, or some references to them, cannot be seen. */
export function findUnknown(profile: Profile, kind: Kind): Refusal | undefined {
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
    .flatMap(({ items, section }) => items.filter((item) => lookupOf(item, section)?.kind === kind))
    .find(
      ({ value, syntax }) => value === undefined && syntax.entries.some(({ isDash }) => isDash),
    );
  const refusal = 'This list has an error, so its ranges may hide this name. Correct it first.';
  return faulty && { refusal, at: itemSpan(faulty) };
}

export function refuseVariable({ name, span }: { name: string; span: Span }): Refusal {
  const variable = `$${shortened(name)}`;
  const refusal = `${variable} has no value, so the effect of the rename is unknown. Give it a value, then rename again.`;
  return { refusal, at: span };
}

/** A variable without a value is harmless only inside the value of an item that selects nothing. */
function findDecidingVariable(
  { general, definitions, text }: Profile,
  kind: Kind,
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
  const byLine = groupedBy(harmless.flatMap(listLines), ({ line }) => line);
  return text.variableUses.find(
    ({ value, span }) =>
      value === undefined && !byLine.get(span.line)?.some((own) => touches(own.span, span)),
  );
}

function decidesNames(item: Item, section: Section, kind: Kind): boolean {
  if (item.opens === kind || lookupOf(item, section)?.kind === kind) return true;
  return section === kind && (COPY_KEYS.includes(item.key) || item.key === 'system');
}

function listLines(span: Span): { line: number; span: Span }[] {
  const length = span.endLine - span.line + 1;
  return Array.from({ length }, (_, index) => ({ line: span.line + index, span }));
}
