// The value types of sd and wd that have rules of their own.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { truncates } from '#common/plan/openFlags';
import { plainNumber } from '#common/plan/vdbenchNumbers';
import { grouped, shortened } from '#common/words';
import type { ReportProblem, Value } from '#server/languages/vdbench/syntax/value';
import type { ValueType } from '../keyword';
import { numberList, readNumbers, refine } from './numeric';
import { choose, type Choice } from './textual';

export const SECTOR = 512;
export const TRANSFER_SIZES = ['512', '4k', '8k', '16k', '64k', '128k', '512k', '1m'];

export const count: ValueType = refine(
  numberList('count', { sensibleMax: Infinity }),
  (numbers, { item }, report) => {
    const [first, quantity] = numbers;
    if (numbers.length === 2 && quantity !== undefined && quantity > 0) return numbers;
    const write = numbers.length === 1 ? `(1,${first})` : undefined;
    return report('invalid-value', `${item.keyword}= takes (first number,how many).`, { write });
  },
  '(first number,how many)',
);

export const area: ValueType = refine(
  numberList('number'),
  (numbers, { item }, report) => {
    if (numbers.length < 2) return report('invalid-value', `${item.keyword}= takes (low,high).`);
    if (numbers.length > 2)
      report('list-ignored', `${item.keyword}= uses only its first two values.`);
    return numbers.slice(0, 2);
  },
  '(low,high), in percent, or in bytes if low is above 100 and high is above 200',
);

export const stride: ValueType = refine(
  numberList('bytes'),
  (numbers, { words }, report) => {
    const [min = 0, max = 0] = numbers;
    if (numbers.length === 2 && words.length === 0 && min <= max) return numbers;
    return report('invalid-value', 'stride= takes (min,max), where max is at least min.');
  },
  '(min,max) in bytes',
);

export const rawTransferSize: ValueType = {
  syntax: 'a size, (size,percent,…) or (min,max,align)',
  unit: 'bytes',
  offers: [...TRANSFER_SIZES, '(4k,50,64k,50)'].map((word) => ({ word })),
  read(value, report) {
    const numbers = readSizes(value, value.numbers.length === 0 ? reportIfUsed(report) : report);
    const [first = 0, second = 0, third = 0] = numbers ?? [];
    if (!numbers) return undefined;
    if (numbers.length === 1) {
      if (first <= 0)
        return reportIfUsed(report)('invalid-value', 'A transfer size must be above 0.');
      if (first % SECTOR !== 0) {
        const message = `${grouped(first)} is not a multiple of 512. Vdbench accepts this size, but direct I/O fails with it.`;
        report('unaligned-size', message);
      }
      return first;
    }
    if (numbers.length === 3) {
      if (first < second && third !== 0 && third % SECTOR === 0) return numbers;
      const message =
        'Three values mean (min,max,align): min must be below max, and align must be a multiple of 512.';
      return report('invalid-value', message);
    }
    const odd = numbers.find((size, index) => index % 2 === 0 && size % SECTOR !== 0);
    if (odd !== undefined)
      return report('invalid-value', `The size ${odd} is not a multiple of 512.`);
    return checkShares(numbers, Math.round, report);
  },
};

/** Sizes, which may alternate with shares: those keep their fractions. */
export function readSizes(value: Value, report: ReportProblem): number[] | undefined {
  const numbers = readNumbers(value, report, 'bytes', { whole: false });
  return numbers?.length === 1 ? numbers.map((size) => Math.trunc(size)) : numbers;
}

export function checkShares(
  numbers: readonly number[],
  rounding: (total: number) => number,
  report: ReportProblem,
): readonly number[] | undefined {
  const loopAdvice = 'To measure each size separately, put the list on the rd.';
  if (numbers.length % 2 !== 0) {
    return report(
      'invalid-value',
      `A mix of sizes is a list of (size,percent) pairs. ${loopAdvice}`,
    );
  }
  const total = numbers.reduce((sum, share, index) => (index % 2 === 1 ? sum + share : sum), 0);
  if (rounding(total) === 100) return numbers;
  const message = `In a mix of sizes, every second value is a percentage. These add up to ${Number(total.toFixed(4))}, but they must add up to 100.`;
  return report('invalid-value', total >= SECTOR ? `${message} ${loopAdvice}` : message);
}

const SEEKS: readonly Choice[] = [
  { word: 'random', match: 'prefix', doc: 'Every I/O is random. The same as 100.' },
  { word: 'sequential', match: { stem: 'seq' }, doc: 'Every I/O is sequential. The same as 0.' },
  { word: 'seqnz', since: LATEST_VERSION, doc: 'Sequential, from a random start.' },
  { word: 'eof', doc: 'One sequential pass, which ends the run.' },
  { word: 'poisson', match: 'prefix', doc: 'Random, with some blocks used far more often.' },
];

const SEEK_PERCENTAGES: Readonly<Record<string, number>> = { random: 100, sequential: 0, eof: -1 };

/** Reads as a percentage, or as one with its variant: `[0, 'seqnz']`, `[100, 'poisson', 3]`. */
export const seekShare: ValueType = {
  syntax: 'a number from 0 to 100, random, sequential, seqnz, eof or poisson',
  unit: 'percent',
  offers: [{ word: '100' }, { word: '0' }, ...SEEKS],
  read(value, report) {
    let share = 100;
    let variant: [string, ...number[]] | undefined;
    for (const at of value.raw) {
      const amount = plainNumber(at.text);
      if (amount !== undefined && variant?.[0] === 'poisson') {
        variant = ['poisson', amount];
      } else if (amount !== undefined) {
        share = amount;
      } else if (/^[\d.]+%$/.test(at.text)) {
        const message = `seekpct= takes a plain number, not '${shortened(at.text)}'.`;
        return report('invalid-value', message, { at, write: at.text.slice(0, -1) });
      } else {
        const word = choose(normaliseSeekWord(at.text, value), SEEKS, value, report);
        if (word === undefined) return undefined;
        share = SEEK_PERCENTAGES[word] ?? 100;
        if (word === 'poisson') variant = [word, 3];
        if (isFromRandomStart(at.text, value, report)) variant = ['seqnz'];
      }
    }
    if (!(share <= 100)) report('out-of-range', `seekpct= should be from 0 to 100, not ${share}.`);
    if (value.raw.length > 1 && variant?.[0] !== 'poisson') {
      report(
        'list-ignored',
        'Only the last value is used. To measure each value, put forseekpct= on the rd.',
      );
    }
    return variant ? [share, ...variant] : share;
  },
};

/** Any word that begins with `seq` is sequential, and one that holds `nz` starts anywhere. */
export function isFromRandomStart(text: string, value: Value, report: ReportProblem): boolean {
  if (!text.startsWith('seq') || !text.includes('nz')) return false;
  return choose('seqnz', [{ word: 'seqnz', since: LATEST_VERSION }], value, report) !== undefined;
}

/** Before 5.04.07, any beginning of `sequential` would do. */
export function normaliseSeekWord(text: string, { version }: Value): string {
  if (version !== LATEST_VERSION && 'sequential'.startsWith(text)) return 'sequential';
  return text.toLowerCase() === 'eof' ? 'eof' : text;
}

const OPEN_FLAGS: readonly Choice[] = [
  { word: 'o_direct', doc: 'Bypass the page cache (Linux, AIX).' },
  { word: 'directio', doc: 'Bypass the cache, on any operating system.' },
  { word: 'o_sync', doc: 'A write returns only after it is on stable storage.' },
  { word: 'o_dsync', doc: 'A write returns only after its data is on stable storage.' },
  { word: 'o_rsync', doc: 'On Linux, the same as o_dsync.' },
  { word: 'fsync', doc: 'Flush once, when the file is closed.' },
  { word: 'directio_off', doc: 'Solaris: switch direct I/O off.' },
  { word: 'clear_cache', doc: "Solaris: drop the file's cached data first." },
  { word: 'f_nocache', doc: 'macOS: bypass the cache.' },
];

/** A flag that some system knows is accepted: which system will run the profile is not known. */
export const openFlags: ValueType = {
  syntax: 'one or a list of flags, such as o_direct',
  offers: OPEN_FLAGS,
  read(value, report) {
    const flags = value.words.map((flag) =>
      /^(0x[\da-f]+|clearcache)$/i.test(flag)
        ? flag.toLowerCase()
        : choose(flag, OPEN_FLAGS, value, reportIfUsed(report), { ignoresCase: true }),
    );
    const truncating = value.words.find(truncates);
    if (truncating !== undefined) {
      const message = `${truncating} includes O_TRUNC, so each file is emptied when it is opened, even in a run that only reads. Remove it, or use named flags.`;
      report('truncating-flag', message);
    }
    const known = flags.map((flag, index) => flag ?? value.words[index] ?? '');
    return [...new Set([...known, ...value.numbers.map(String)])].toSorted();
  },
};

function reportIfUsed(report: ReportProblem): ReportProblem {
  return (code, message, remark) => report(code, message, { ...remark, onlyIfUsed: true });
}
