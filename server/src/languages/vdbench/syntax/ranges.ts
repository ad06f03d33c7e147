import { LATEST_VERSION, type Version } from '#common/configuration/vdbenchVersions';
import { grouped, shortened } from '#common/words';
import { VDBENCH_LIMITS } from '../limits';
import type { ValueEntry, Extent } from './tree';
import type { ReportProblem } from './value';

/** A list entry, with its value if it is a number. */
export interface ListSlot {
  readonly entry: ValueEntry;
  readonly number: number | undefined;
}

// Vdbench keeps `-` and `d` among the numbers, so `101%` and `102%` act as these signs too.
export const RANGE_SIGN = -101;
export const DOUBLING = -102;

/** Reads the first `count` places as numbers. A word among them counts as 0. */
export function expandNumbers(
  slots: readonly ListSlot[],
  count: number,
  report: ReportProblem,
): number[] | undefined {
  const numbers: number[] = [];
  let sign: number | undefined;
  for (let index = 0; index < count; index++) {
    const number = slots[index]?.number ?? 0;
    if (number === RANGE_SIGN || number === DOUBLING) {
      sign = number;
    } else if (sign === RANGE_SIGN) {
      const at = extentOf(slots.slice(Math.max(0, index - 2), index + 2));
      if (!addRange(numbers, number, slots[index + 1]?.number, at, report)) return undefined;
      sign = undefined;
      index++;
    } else {
      numbers.push(number);
    }
  }
  return Math.max(count, numbers.length) > VDBENCH_LIMITS.numbersPerList
    ? tooManyNumbers(report)
    : numbers;
}

export function expandNames(
  slots: readonly ListSlot[],
  version: Version,
  report: ReportProblem,
): string[] | undefined {
  const max =
    version === LATEST_VERSION
      ? VDBENCH_LIMITS.namesPerList
      : VDBENCH_LIMITS.namesPerListInOlderVersions;
  const names: string[] = [];
  for (const [index, { entry }] of slots.entries()) {
    if (entry.isDash) continue;
    if (!slots[index - 1]?.entry.isDash) {
      names.push(entry.text);
      continue;
    }
    const at = extentOf(slots.slice(Math.max(0, index - 2), index + 1));
    const range = parseNameRange(names.at(-1) ?? '', entry.text, at, report);
    if (!range) return undefined;
    if (names.length + range.last - range.first > max) {
      return report(
        'limit-exceeded',
        `BenchLens handles at most ${grouped(max)} names in a list.`,
        { at },
      );
    }
    // Only the first name keeps its leading zeros.
    for (let number = range.first + 1; number <= range.last; number++) {
      names.push(range.stem + number);
    }
  }
  return names;
}

/** A name without the digits at its end. */
export function stemOf(name: string): string {
  let end = name.length;
  while (/\d/.test(name.charAt(end - 1))) end--;
  return name.slice(0, end);
}

function addRange(
  numbers: number[],
  last: number,
  step: number | undefined,
  at: Extent,
  report: ReportProblem,
): true | undefined {
  const first = numbers.at(-1);
  if (first === undefined) return report('invalid-range', 'This range has no first value.', { at });
  const halves = step === DOUBLING && first >= last;
  const next = (number: number): number => {
    if (step !== DOUBLING) return number + (step ?? 0);
    return halves ? number / 2 : number * 2;
  };
  const isWithin = (number: number): boolean => (halves ? number >= last : number <= last);

  const before = numbers.length;
  const advances = halves ? last > 0 : next(first) > first;
  if (isWithin(next(first)) && !advances) return reportEndlessRange(step, at, report);
  for (let number = next(first); isWithin(number); number = next(number)) {
    if (numbers.push(number) > VDBENCH_LIMITS.numbersPerList) return tooManyNumbers(report);
  }
  if (numbers.length === before && first !== last) {
    const cause =
      first > last && step !== DOUBLING
        ? 'only the step d can count down'
        : 'the entry after a range is its step, and this one goes past the end';
    report('single-value-range', `This range gives only ${first}, because ${cause}.`, { at });
  }
  return true;
}

function reportEndlessRange(
  step: number | undefined,
  at: Extent,
  report: ReportProblem,
): undefined {
  if (step === undefined) {
    const message = 'A range needs a step, as in (1-8,1), or d for doubling, as in (1-8,d).';
    return report('invalid-range', message, { at });
  }
  const cause = step === DOUBLING ? 'doubling or halving cannot pass 0' : 'its step is not above 0';
  return report('invalid-range', `This range never reaches its end, because ${cause}.`, { at });
}

function parseNameRange(
  from: string,
  to: string,
  at: Extent,
  report: ReportProblem,
): { stem: string; first: number; last: number } | undefined {
  const first = splitNumber(from);
  const last = splitNumber(to);
  const written = shortened(`${from}-${to}`);
  if (!first || !last) {
    const message = `In a list, '-' means a range, but the names in '${written}' do not end with numbers. A name with a hyphen needs quotes.`;
    return report('invalid-range', message, {
      at,
      write: from === '' ? undefined : `"${from}-${to}"`,
    });
  }
  if (first.stem !== last.stem) {
    const message = `The names in the range '${written}' must differ only in their numbers.`;
    return report('invalid-range', message, { at });
  }
  if (first.number >= last.number) {
    return report('invalid-range', `The numbers in the range '${written}' must increase.`, { at });
  }
  if (last.number >= 2 ** 31) {
    return report('limit-exceeded', `The numbers in the range '${written}' are too large.`, { at });
  }
  return { stem: first.stem, first: first.number, last: last.number };
}

function splitNumber(name: string): { stem: string; number: number } | undefined {
  // Even a name of digits alone has a stem of one character.
  const stem = stemOf(name) || name.slice(0, 1);
  return stem === name ? undefined : { stem, number: Number(name.slice(stem.length)) };
}

function tooManyNumbers(report: ReportProblem): undefined {
  const max = grouped(VDBENCH_LIMITS.numbersPerList);
  return report('limit-exceeded', `A list can expand to at most ${max} numbers.`);
}

function extentOf(slots: readonly ListSlot[]): Extent {
  return { start: slots[0]?.entry.start ?? 0, end: slots.at(-1)?.entry.end ?? 0 };
}
