// Checks of the values that have a syntax of their own. Each says what is wrong, or nothing.
import { sumBy } from '#common/lists';
import { shortened } from '#common/words';
import { readFraction, readInteger, readSize } from './numbers';

type ValueProblem = string | undefined;

export interface SplitEntry {
  readonly size: string;
  /** Absent where the entry takes a share of what is left. */
  readonly share: number | undefined;
}

/** `4k/50:8k/50,64k` has a list for reads and one for writes. An empty entry ends its list. */
export function readSplit(text: string): SplitEntry[][] {
  return text.split(',', 3).map((list) => {
    const entries = list.split(':');
    const end = entries.indexOf('');
    return entries.slice(0, end < 0 ? undefined : end).map((entry) => {
      const [size = '', share = ''] = entry.split('/');
      return { size, share: Math.min(100, Number.parseInt(share, 10)) || undefined };
    });
  });
}

export function checkSizeSplit(text: string): ValueProblem {
  const lists = readSplit(text);
  if (lists.flat().some(({ size }) => readSize(size, 1024) === undefined)) {
    return 'takes sizes with their percentages, such as 4k/70:64k/30';
  }
  const isOver = (list: SplitEntry[]): boolean =>
    sumBy(list, ({ share }) => share ?? 0) > 100 &&
    list.filter(({ share }) => share === undefined).length > 1;
  return lists.some(isOver) ? 'has percentages that add up to more than 100' : undefined;
}

export function checkDistribution(choice: string, suffix: string | undefined): ValueProblem {
  if (choice.startsWith('zoned')) return checkZones(choice, suffix);
  if (suffix === undefined || !['zipf', 'pareto', 'normal'].includes(choice)) return undefined;
  const [first = '', second] = suffix.split(':');
  const amount = readFraction(first);
  const centre = second === undefined ? 0 : readFraction(second);
  if (amount === undefined) return `takes a number after '${choice}:'`;
  if (centre === undefined || centre < 0 || centre > 1) return 'takes a centre from 0 to 1';
  if (choice === 'zipf') return amount === 1 ? 'takes any exponent for zipf except 1' : undefined;
  if (choice === 'pareto') {
    return amount > 0 && amount < 1 ? undefined : 'takes a number between 0 and 1 for pareto';
  }
  return amount >= 0 && amount < 100
    ? undefined
    : 'takes a deviation of at least 0 and less than 100';
}

function checkZones(choice: string, suffix: string | undefined): ValueProblem {
  const example = choice === 'zoned' ? 'zoned:80/20:20/80' : 'zoned_abs:80/1g:20/4g';
  const lists = suffix === undefined ? undefined : readSplit(suffix);
  const isWrong = (list: SplitEntry[]): boolean =>
    list.length > 0 &&
    (sumBy(list, ({ size }) => readSize(size, 1024) ?? Number.NaN) !== 100 ||
      (choice === 'zoned' && sumBy(list, ({ share }) => share ?? 0) > 100));
  return !lists || lists.some(isWrong)
    ? `takes percentages of the I/Os that add up to 100, each with its part of the file, such as ${example}`
    : undefined;
}

export function checkSequence(choice: string, suffix: string | undefined): ValueProblem {
  if (suffix === undefined) return undefined;
  const amount = readSize(suffix, 1024);
  if (!choice.startsWith('rand')) {
    return amount === undefined ? 'takes a size to skip after the colon' : undefined;
  }
  return amount !== undefined && amount > 0 ? undefined : 'takes a count of I/Os after the colon';
}

export function checkSteadyLimit(choice: string, suffix: string | undefined): ValueProblem {
  return readFraction(suffix ?? '') === undefined
    ? `needs a limit after a colon, such as ${choice}:2%`
    : undefined;
}

export function checkPattern(text: string): ValueProblem {
  return text !== '' &&
    text.replace(/"[^"]+"|'[^']+'|%o|0x(?:(?!0x)[\da-f])+|[ \t]*[-+]?(?:(?!0x)\d)+/gi, '') === ''
    ? undefined
    : `takes a number such as 0xdeadbeef, a "text" or a 'file'`;
}

export function checkErrorList(text: string): ValueProblem {
  const wrong = text
    .trim()
    .split(/[,:]/)
    .find((entry) => entry !== '' && !/^E[A-Z2]+$/.test(entry) && !readInteger(entry));
  return wrong && `takes error names such as EIO, or numbers, but not '${shortened(wrong)}'`;
}

/** `a:b`, in which `\:` is a colon in a name. Empty entries are skipped. */
export function splitPaths(text: string): string[] {
  return text
    .split(/(?<!\\):/)
    .filter((path) => path !== '')
    .map((path) => path.replaceAll('\\:', ':'));
}
