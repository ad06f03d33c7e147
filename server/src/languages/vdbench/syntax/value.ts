import type { Version } from '#common/configuration/vdbenchVersions';
import { mayBeNumber, plainNumber, suffixedNumber, suffixOf } from '#common/plan/vdbenchNumbers';
import { grouped, shortened } from '#common/words';
import type { FindingCode } from '../findings';
import { VDBENCH_LIMITS } from '../limits';
import { DOUBLING, expandNames, expandNumbers, RANGE_SIGN, type ListSlot } from './ranges';
import type { ValueEntry, Extent, ItemSyntax } from './tree';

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
  readonly raw: readonly ValueEntry[];
}

interface ProblemOptions {
  /** The whole value, unless given. */
  readonly at?: Extent | undefined;
  /** Vdbench notices it only if a run uses the value. */
  readonly onlyIfUsed?: true;
  /** What to write there instead. */
  readonly write?: string | undefined;
}

/** Reports a problem with a value. Returns `undefined`, so that `read` can return its result. */
export type ReportProblem = (
  code: FindingCode,
  message: string,
  remark?: ProblemOptions,
) => undefined;

/** How Vdbench stores `iorate=max`. */
export const MAX_RATE = 9_999_988;

const NONE: readonly never[] = [];

export function classify(
  item: ItemSyntax,
  source: string,
  version: Version,
  report: ReportProblem,
): Value | undefined {
  const { keyword, entries, isList } = item;
  if (isList && readsOwnList(keyword)) {
    return { item, source, version, numbers: [], words: [], raw: entries };
  }
  if (!isList) {
    const number = parseNumber(item.text, keyword);
    const numbers = number === undefined ? NONE : [number];
    const words = number === undefined ? [item.text] : NONE;
    return { item, source, version, numbers, words, raw: entries };
  }
  const slots = toSlots(item, report);
  if (!slots) return undefined;

  // Vdbench keeps numbers and words in one array, but reads each kind from its start.
  const numberCount = slots.filter((slot) => slot.number !== undefined).length;
  const wordSlots = slots.slice(0, slots.length - numberCount);
  if (slots.findLastIndex((slot) => slot.number === undefined) >= VDBENCH_LIMITS.wordsPerList) {
    const max = grouped(VDBENCH_LIMITS.wordsPerList);
    return report(
      'limit-exceeded',
      `A list can have at most ${max} words. Use a range or a wildcard.`,
    );
  }
  const numbers = numberCount > 0 ? expandNumbers(slots, numberCount, report) : [];
  const words =
    numberCount > 0
      ? wordSlots.map(({ entry }) => entry.text)
      : expandNames(slots, version, report);
  return numbers && words && { item, source, version, numbers, words, raw: [] };
}

function readsOwnList(keyword: string): boolean {
  return keyword === 'fileselect' || 'seekpct'.startsWith(keyword) || 'timeout'.startsWith(keyword);
}

function toSlots({ keyword, entries }: ItemSyntax, report: ReportProblem): ListSlot[] | undefined {
  const slots: ListSlot[] = [];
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
      number = parseNumber(entry.text, keyword);
      const followsNumber = number === undefined && hasNumber;
      if (followsNumber && !namesHosts(keyword) && suffixOf(entry.text) === undefined) {
        const message = `'${shortened(entry.text)}' is not a number. In a list, a word cannot follow a number.`;
        return report('invalid-value', message, { at: entry });
      }
    }
    hasNumber ||= number !== undefined;
    slots.push({ entry, number });
  }
  return slots;
}

function parseNumber(text: string, keyword: string): number | undefined {
  if (keyword === 'histogram') return undefined;
  if (keyword === 'iorate' && text === 'max') return MAX_RATE;
  if (!mayBeNumber(text)) return undefined;
  const hasWordsOnly = keyword === 'replay' || keyword.startsWith('misc');
  const plain = hasWordsOnly ? undefined : plainNumber(text);
  return plain ?? (namesHosts(keyword) ? undefined : suffixedNumber(text, keyword));
}

function namesHosts(keyword: string): boolean {
  return keyword === 'host' || keyword === 'hd' || keyword === 'system';
}
