import { keywordFor } from '#server/languages/vdbench/keywords/table';
import { wordsIn, type Definition, type Item } from '#server/languages/vdbench/model/definition';
import { hasVariableRate } from '#server/languages/vdbench/model/jobs';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { RATE_LIST } from '#server/languages/vdbench/model/reading';
import { comesFromSecret, secretsOf } from '#server/languages/vdbench/secrets';
import { holdsPassword, shownText } from '../describe';
import { plainText, ratePairsText } from '../plain';

const MOST_NAMES = 8;

/** An item's value in plain units, or as written where Vdbench cannot read it. Not yet inert. */
export function valueText(profile: Profile, definition: Definition, item: Item): string {
  const { key, keyword, value, syntax } = item;
  if (comesFromSecret(profile, item)) return '…';
  if (!keyword || value === undefined)
    return holdsPassword(profile, item) ? '…' : shownText(profile, item);
  if (keyword.type.refersTo) {
    // A long range is clearer as written.
    const names = wordsIn(value);
    return names.length > MOST_NAMES ? syntax.text : names.join(', ');
  }
  if (key === RATE_LIST && hasVariableRate(definition)) return ratePairsText(value);
  const { section } = definition;
  const text = plainText(value, keyword, { section, version: profile.surroundings.version });
  return keyword.type.isCommand ? secretsOf(profile).hideInCommand(text) : text;
}

/** The value that a parameter has while nothing sets it. */
export function initialText(
  { surroundings }: Profile,
  { section }: Definition,
  key: string,
): string | undefined {
  const keyword = keywordFor(section, key);
  if (keyword?.initial === undefined) return undefined;
  return plainText(keyword.initial, keyword, { section, version: surroundings.version });
}
