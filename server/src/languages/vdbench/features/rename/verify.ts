// Reads a profile again with the edits of a rename, and compares what its references select.
import { groupedBy } from '#common/lists';
import { isUnreadable, type Files, type SourceFile } from '#common/source';
import { byPosition, type Edit } from '#common/span';
import type { Refusal } from '#server/languages/shared/adapter';
import { analyse } from '#server/languages/vdbench/analyse';
import type { Kind } from '#server/languages/vdbench/keywords/keyword';
import { itemSpan, type Item } from '#server/languages/vdbench/model/definition';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { lookUp, mentionsOf, oncePerWord, type Lookup, type Mention } from '../mentions';

type Selector = (lookup: Lookup, pattern: string) => string;

const NEXT_STEP = 'Give this profile its own copy of the shared file, or change the names by hand.';

/** A word that selects nothing may begin to, if `mayResolve`: the rename corrects a misspelling. */
export function findChangedSelection(
  before: Profile,
  edits: readonly Edit[],
  { kind, mayResolve }: { readonly kind: Kind; readonly mayResolve: boolean },
): Refusal | undefined {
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
  const refusal = `This reference would select other ${kind}s after the rename. ${NEXT_STEP}`;
  return { refusal, at: itemSpan(changed) };
}

function analyseEdited(
  { root, surroundings }: Profile,
  edits: readonly Edit[],
): Profile | undefined {
  const files: Files = {
    exists: (path) => surroundings.files.exists(path),
    list: (folder) => surroundings.files.list(folder),
    read: (path) => {
      const file = surroundings.files.read(path);
      return isUnreadable(file) ? file : applyEdits(file, edits);
    },
  };
  return analyse(applyEdits(root, edits), { ...surroundings, files }).model;
}

function applyEdits(file: SourceFile, edits: readonly Edit[]): SourceFile {
  const own = edits.filter(({ span }) => span.file === file.path);
  const breaks = [...file.text.matchAll(/\r\n?|\n/g)];
  const starts = [0, ...breaks.map((found) => found.index + found[0].length)];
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
function createSelector(profile: Profile, kind: Kind): Selector {
  const numbers = new Map(profile.catalogs[kind].members.map((member, index) => [member, index]));
  return oncePerWord((lookup, pattern) =>
    lookUp(profile, lookup, pattern)
      .map((member) => numbers.get(member))
      .join(),
  );
}

function listReferences(profile: Profile, kind: Kind): [Item, Mention[]][] {
  return [...groupedBy(mentionsOf(profile, kind), ({ item }) => item)];
}

function select(mentions: readonly Mention[], selector: Selector): string {
  return mentions
    .flatMap(({ lookup, patterns }) => patterns.map((pattern) => selector(lookup, pattern)))
    .filter((numbers) => numbers !== '')
    .join();
}
