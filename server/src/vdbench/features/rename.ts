import { touches, type Edit, type Position, type Span } from '../../common/span';
import { OPERATIONS } from '../keywords/types/file';
import { matches } from '../model/catalog';
import { firstItem, label, setting, type Definition } from '../model/definition';
import { isSpecial, type Profile } from '../model/profile';
import { anyNumber } from '../syntax/numbers';
import { isLiteral, spanOf } from '../syntax/stream';
import { entryAt, referredKind, spotAt } from './cursor';
import { mentionSpan, mentionsOf, nameSpan, type Mention } from './navigation';

export interface Refused {
  readonly refusal: string;
}

const RESERVED = /^(default|concat|format|journal_recovery|single|range|setsof.*|fileserver)$/i;

/** The definition whose name is at the position, and where that name stands. */
export function renamedAt(
  profile: Profile,
  position: Position,
): { definition: Definition; span: Span } | Refused {
  const { definition: around, item } = spotAt(profile, position);
  const kind = item && referredKind(item);
  const entry = item && entryAt(item, position);
  const isHead = item !== undefined && item === around.head;
  const definition = isHead ? around : kind && entry && profile.catalogs[kind].find(entry.text);
  if (!item || !definition || !definition.head || definition.isTemplate || isSpecial(definition)) {
    return { refusal: 'Put the cursor on the name of a definition, or on a reference to one.' };
  }
  if (definition.copy ?? setting(definition, 'count') ?? setting(definition, 'clients')) {
    return {
      refusal:
        'This name is numbered by count= or clients=, so its references cannot be rewritten safely.',
    };
  }
  if (!isLiteral(definition.head.statement, definition.head.syntax)) {
    return { refusal: 'This name is made from a variable or a host marker.' };
  }
  const isOnName = touches(nameSpan(definition), position) || !entry;
  return {
    definition,
    span: isHead || isOnName ? nameSpan(definition) : spanOf(item.statement, entry),
  };
}

/** Renames a definition so that every reference goes on selecting just what it did. */
export function rename(profile: Profile, position: Position, name: string): Edit[] | Refused {
  const renamed = renamedAt(profile, position);
  if ('refusal' in renamed) return renamed;
  const { definition } = renamed;
  const { section } = definition;
  if (section === 'general' || name === definition.name) return [];
  const refusal = objectionTo(name, definition, profile);
  if (refusal !== undefined) return { refusal };

  const edits: Edit[] = [{ span: nameSpan(definition), text: name }];
  // Without system=, the label is also the name of the machine.
  const head = firstItem(definition);
  if (section === 'hd' && !setting(definition, 'system') && !head.syntax.isList) {
    const end = { start: head.syntax.end, end: head.syntax.end };
    edits.push({ span: spanOf(head.statement, end), text: `,system=${definition.name}` });
  }
  for (const mention of mentionsOf(profile, section)) {
    const text = rewritten(mention, { definition, name, profile });
    if (text === undefined) continue;
    if (!isLiteral(mention.item.statement, mention)) {
      const { line } = mentionSpan(mention);
      return {
        refusal: `The reference on line ${line} comes from a variable or a host marker, and would have to change.`,
      };
    }
    const span = mentionSpan(mention);
    if (!edits.some((edit) => touches(edit.span, span))) edits.push({ span, text });
  }
  return edits;
}

function objectionTo(
  name: string,
  definition: Definition,
  { catalogs, validation }: Profile,
): string | undefined {
  const { section } = definition;
  if (!/^\w[\w.]*$/.test(name))
    return 'Use letters, digits, _ and . in a name, so that it works in any list.';
  if (anyNumber(name) !== undefined || name === 'd')
    return `Vdbench would read ${name} as a number.`;
  const isOperation =
    section === 'fwd' && OPERATIONS.some(({ word }) => word === name.toLowerCase());
  if (RESERVED.test(name) || isOperation) return `${name} has a meaning of its own in Vdbench.`;
  if (validation && name.length > 8 && section.endsWith('sd'))
    return 'With data validation, the name has at most 8 characters.';
  const others = section === 'general' ? [] : catalogs[section].members;
  const taken = others.find(
    (other) => other !== definition && other.name.toLowerCase() === name.toLowerCase(),
  );
  return taken && `${label(taken)} exists already.`;
}

/** The new text of a mention, if the new name would change what it selects. */
function rewritten(
  { item, patterns }: Mention,
  { definition, name, profile }: { definition: Definition; name: string; profile: Profile },
): string | undefined {
  const selected = patterns.some((pattern) => matches(pattern, definition.name));
  const wouldSelect = patterns.some((pattern) => matches(pattern, name));
  const isWildcard = patterns.length === 1 && patterns[0]?.endsWith('*');
  if (isWildcard ? selected === wouldSelect : !selected) return undefined;

  const kind = referredKind(item);
  const names = patterns
    .flatMap((pattern) =>
      isWildcard && kind
        ? profile.catalogs[kind].matching(pattern).map((member) => member.name)
        : [pattern],
    )
    .map((other) => (other === definition.name ? name : other));
  if (names.length === 0) return undefined;
  const list = asRanges(names, kind !== 'hd').join(',');
  return item.syntax.isList || names.length === 1 ? list : `(${list})`;
}

/** Folds runs such as sd1, sd2, sd3 back into ranges, which keeps a long list short and legal. */
function asRanges(names: readonly string[], allowsRanges: boolean): string[] {
  const runs: string[][] = [];
  for (const name of names) {
    const run = runs.at(-1);
    const [, stem, number] = /^([a-z_][\w.]*?)(0|[1-9]\d*)$/i.exec(run?.at(-1) ?? '') ?? [];
    if (
      allowsRanges &&
      run &&
      stem !== undefined &&
      !/\d$/.test(stem) &&
      name === `${stem}${Number(number) + 1}`
    )
      run.push(name);
    else runs.push([name]);
  }
  const quoted = (name: string): string => (/[ ,=-]/.test(name) ? `"${name}"` : name);
  return runs.flatMap((run) => (run.length > 2 ? [`${run[0]}-${run.at(-1)}`] : run.map(quoted)));
}
