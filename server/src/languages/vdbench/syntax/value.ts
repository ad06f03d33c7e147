import { grouped, shortened } from '#common/words';
import type { FindingCode } from '../findings';
import { VDBENCH_LIMITS } from '../limits';
import type { Version } from '#common/configuration/vdbenchVersions';
import { mayBeNumber, plainNumber, suffixedNumber, suffixOf } from '#common/plan/vdbenchNumbers';
import { DOUBLING, expandNames, expandNumbers, RANGE_SIGN, type Slot } from './ranges';
import type { Entry, Extent, ItemSyntax } from './tree';

/** A value as Vdbench classes it, by its shape alone and before it looks at the keyword. */
export interface Value {
  readonly item: ItemSyntax;
  /** The text of the item's statement. */
  readonly source: string;
  readonly version: Version;
  /** With ranges expanded. */
  readonly numbers: readonly number[];
  readonly words: readonly string[];
  /** The entries as written, for the few keywords that read their own values. */
  readonly raw: readonly Entry[];
}

export interface Remark {
  /** The whole value, unless given. */
  readonly at?: Extent | undefined;
  /** Vdbench notices it only if a run uses the value. */
  readonly isLatent?: true;
  /** What to write there instead. */
  readonly write?: string | undefined;
}

/** Reports a problem with a value. Returns nothing, so that a reader can give up in one line. */
export type Say = (code: FindingCode, message: string, remark?: Remark) => undefined;

/** How Vdbench stores `iorate=max`. */
export const MAX_RATE = 9_999_988;

const NONE: readonly never[] = [];

export function classify(
  item: ItemSyntax,
  source: string,
  version: Version,
  say: Say,
): Value | undefined {
  const { keyword, entries, isList } = item;
  if (isList && readsOwnList(keyword)) {
    return { item, source, version, numbers: [], words: [], raw: entries };
  }
  if (!isList) {
    const number = numberIn(item.text, keyword);
    const numbers = number === undefined ? NONE : [number];
    const words = number === undefined ? [item.text] : NONE;
    return { item, source, version, numbers, words, raw: entries };
  }
  const slots = slotsOf(item, say);
  if (!slots) return undefined;

  // Numbers and words share one row of places, but each is read back from the row's start.
  const numberCount = slots.filter((slot) => slot.number !== undefined).length;
  const wordSlots = slots.slice(0, slots.length - numberCount);
  if (slots.findLastIndex((slot) => slot.number === undefined) >= VDBENCH_LIMITS.writtenWords) {
    const most = grouped(VDBENCH_LIMITS.writtenWords);
    return say('limit-exceeded', `A list holds at most ${most} words. Use a range or a wildcard.`);
  }
  const numbers = numberCount > 0 ? expandNumbers(slots, numberCount, say) : [];
  const words =
    numberCount > 0 ? wordSlots.map(({ entry }) => entry.text) : expandNames(slots, version, say);
  return numbers && words && { item, source, version, numbers, words, raw: [] };
}

function readsOwnList(keyword: string): boolean {
  return keyword === 'fileselect' || 'seekpct'.startsWith(keyword) || 'timeout'.startsWith(keyword);
}

function slotsOf({ keyword, entries }: ItemSyntax, say: Say): Slot[] | undefined {
  const slots: Slot[] = [];
  let hasNumber = false;
  let isInRange = false;
  for (const entry of entries) {
    let number: number | undefined;
    if (entry.isDash) {
      number = hasNumber ? RANGE_SIGN : undefined;
      isInRange = true;
    } else if (isInRange && entry.text === 'd') {
      number = DOUBLING;
      isInRange = false;
    } else {
      number = numberIn(entry.text, keyword);
      if (number === undefined && hasNumber && !escapesMixCheck(entry.text, keyword)) {
        const message = `'${shortened(entry.text)}' is no number, and a list cannot go on from numbers to words.`;
        return say('invalid-value', message, { at: entry });
      }
    }
    hasNumber ||= number !== undefined;
    slots.push({ entry, number });
  }
  return slots;
}

function numberIn(text: string, keyword: string): number | undefined {
  if (keyword === 'histogram') return undefined;
  if (keyword === 'iorate' && text === 'max') return MAX_RATE;
  if (!mayBeNumber(text)) return undefined;
  const hasWordsOnly = keyword === 'replay' || keyword.startsWith('misc');
  const plain = hasWordsOnly ? undefined : plainNumber(text);
  return plain ?? (namesHosts(keyword) ? undefined : suffixedNumber(text, keyword));
}

function escapesMixCheck(text: string, keyword: string): boolean {
  return namesHosts(keyword) || suffixOf(text) !== undefined;
}

function namesHosts(keyword: string): boolean {
  return keyword === 'host' || keyword === 'hd' || keyword === 'system';
}
