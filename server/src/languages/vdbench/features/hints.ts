import { uniqueBy } from '#common/lists';
import { endOf, spanKey, type Span } from '#common/span';
import type { Hint } from '#server/languages/shared/adapter';
import { itemSpan, keywordSpan, lastItem, type Definition } from '../model/definition';
import type { Profile } from '../model/profile';
import { concurrencyIn } from './concurrency';
import { forEachItem, isNear } from './cursor';
import { treeSummary } from './describe';
import { isKeywordLiteral, isSectionKnown, spelledOut } from './spelling';

export function getHints(profile: Profile, range: Span): Hint[] {
  const hints = [
    ...abbreviationHints(profile, range),
    ...treeHints(profile, range),
    ...concurrencyHints(profile, range),
  ];
  const shown = hints.filter(
    ({ at }) => at.file === range.file && at.line >= range.line && at.line <= range.endLine,
  );
  // Host markers make several definitions of one line.
  return uniqueBy(shown, ({ at }) => spanKey(at));
}

function abbreviationHints(profile: Profile, { file, line, endLine }: Span): Hint[] {
  const hints: Hint[] = [];
  forEachItem(profile, file, (item, definition) => {
    if (!isNear(item, line, endLine) || !isSectionKnown(profile, definition)) return;
    const full = spelledOut(item);
    if (full === undefined || item.syntax.text === '' || !isKeywordLiteral(item)) return;
    const text = full.slice(item.syntax.keyword.length);
    hints.push({ at: endOf(keywordSpan(item)), text, isAttached: true });
  });
  return hints;
}

function treeHints({ definitions }: Profile, range: Span): Hint[] {
  return definitions
    .filter((definition) => definition.section === 'fsd' && endsIn(definition, range))
    .flatMap((fsd) => hintAfter(fsd, treeSummary(fsd)));
}

function concurrencyHints(profile: Profile, range: Span): Hint[] {
  const concurrencyOf = concurrencyIn(profile);
  return profile.jobs
    .filter(({ rd }) => endsIn(rd, range))
    .flatMap((job) => hintAfter(job.rd, concurrencyOf(job)));
}

function endsIn(definition: Definition, { line, endLine }: Span): boolean {
  return isNear(lastItem(definition), line, endLine);
}

/** Without the arrow, its number would read as a part of the value before it. */
function hintAfter(definition: Definition, text: string | undefined): Hint[] {
  if (text === undefined) return [];
  return [{ at: endOf(itemSpan(lastItem(definition))), text: `→ ${text}`, isAttached: false }];
}
