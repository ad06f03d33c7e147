// The value types of an rd that have rules of their own.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { shortened } from '#common/words';
import { MAX_RATE } from '#server/languages/vdbench/syntax/value';
import type { ValueType } from '../keyword';
import { number, numberList, readNumbers, refine } from './numeric';
import { TRANSFER_SIZES } from './raw';
import { choice, choose, type Choice } from './textual';

/** What a word that is no rate was likely meant to be. */
const RATE_WORDS = [
  { beginning: /^cur/i, word: 'curve' },
  { beginning: /^(ma|unl|inf)/i, word: 'max' },
];

/** Reads as a number, `max`, `curve`, `50%`, or a list of those. */
export const rate: ValueType = {
  syntax: 'a number per second, a list of them, max, curve, or n% of the previous point',
  unit: 'rate',
  offers: [
    { word: 'max', doc: 'As fast as the threads can go.' },
    {
      word: 'curve',
      doc: 'One point at the maximum rate, then one for each percentage of that rate in curve=.',
    },
    { word: '1000' },
  ],
  read(value, report) {
    const { item, words, numbers } = value;
    const [first] = words;
    const isAlone = words.length === 1 || 'fwdrate'.startsWith(item.keyword);
    if (first?.toLowerCase() === 'max' && isAlone) {
      if (item.entries.length > 1)
        report('list-ignored', 'Vdbench uses only max, and ignores the rest of this list.');
      return 'max';
    }
    if (first === 'curve' && words.length === 1) return 'curve';
    if (first !== undefined && numbers.length === 0 && !/^\d/.test(first)) {
      const write = RATE_WORDS.find(({ beginning }) => beginning.test(first))?.word;
      const message = `${item.keyword}= takes a number, max or curve, not '${shortened(first)}'.`;
      return report('invalid-value', message, { write });
    }
    const rates = readNumbers(value, report, 'rate', { allowsPercent: true })?.map((amount) => {
      if (amount === MAX_RATE) return 'max';
      return amount < 0 ? `${-amount}%` : amount;
    });
    return rates?.length === 1 ? rates[0] : rates;
  },
};

export const dataLimit: ValueType = refine(
  number('bytes', { whole: false }),
  ([amount = 0], { version }, report) => {
    if (amount > 0 && amount <= 100) {
      const meaning = version === LATEST_VERSION ? `${amount}% of` : `${amount} times`;
      const message = `A value up to 100 is not read as bytes. Each point ends after ${meaning} the size of its sds. For bytes, add a suffix such as g.`;
      report('read-as-percentage', message);
    }
    return amount;
  },
  'a size, or up to 100 a percentage of the sds',
);

export const transferSizeLoop: ValueType = refine(
  numberList('bytes', { offers: [...TRANSFER_SIZES, '(4k-1m,d)'] }),
  (sizes, { item }, report) => {
    const shares = sizes.filter((_, index) => index % 2 === 1);
    const total = shares.reduce((sum, share) => sum + share, 0);
    const isSpelledAsShare = (index: number): boolean =>
      /^\d+$/.test(item.entries[index]?.text ?? '') !== (index % 2 === 0);
    const alternates = sizes.length >= 4 && sizes.every((_, index) => isSpelledAsShare(index));
    if (sizes.length % 2 === 0 && (total === 100 || alternates)) {
      const message = `On an rd, each of these ${sizes.length} numbers is a transfer size that is measured as a separate point. For a mix of sizes, put xfersize= on the workload.`;
      report('not-a-distribution', message);
    }
    return sizes;
  },
);

export const threadLoop: ValueType = refine(
  numberList('count', { offers: ['1', '8', '32', '(1-32,d)'] }),
  (counts, { words }, report) => {
    if (counts.includes(0) && words.length === 0) {
      report('out-of-range', 'Vdbench runs 1 thread instead of 0.');
    }
    return counts;
  },
);

const curveList = numberList('percent', { sensibleMax: 1000, offers: ['(10-100,10)'] });

export const curvePoints: ValueType = {
  ...curveList,
  read(value, report) {
    if (value.numbers.length > 0) return curveList.read(value, report);
    report(
      'corrupt-list',
      'This list contains no numbers, so the curve has no points. List percentages, as in (10,50,90).',
    );
    return [];
  },
};

export const compressionLoop: ValueType = refine(numberList('percent'), (percents, _, report) =>
  percents.includes(0)
    ? report('invalid-value', 'Data cannot compress to 0%. Use a value above 0.')
    : percents.map(asRatio),
);

/** `compression=50` is `compratio=2`. */
export function asRatio(percent: number): number {
  return Number((100 / percent).toFixed(3));
}

const FORMATS: readonly Choice[] = [
  { word: 'no', match: 'prefix', doc: 'Use the tree as it is.' },
  { word: 'yes', match: 'prefix', doc: 'Delete the tree and build it again.' },
  { word: 'restart', doc: 'Create only the files that are missing or too short.' },
  { word: 'only', doc: "Only format, and do not run the rd's workloads." },
  { word: 'clean', doc: "Only delete the tree, and do not run the rd's workloads." },
  { word: 'once', doc: 'Format only before the first point of a loop.' },
  { word: 'directories', match: 'prefix', doc: 'Build the directories, but no files.' },
  { word: 'limited', doc: 'With only: stop formatting when elapsed has passed.' },
  { word: 'complete', doc: 'With no: assume that the tree is complete, without checking.' },
];

const formatList = choice(FORMATS, { isList: true, skipsNumbers: true });

export const format: ValueType = {
  ...formatList,
  read(value, report) {
    // Vdbench looks no further once it finds a `no`.
    if (value.words.some((word) => 'no'.startsWith(word))) return ['no'];
    const { words } = value;
    if (words.includes('complete')) {
      return report(
        'conflicting-settings',
        'complete must be combined with no. Write format=(no,complete).',
      );
    }
    if (words.includes('limited') && !words.includes('only') && !words.includes('clean')) {
      return report(
        'conflicting-settings',
        'limited must be combined with only. Write format=(only,limited).',
      );
    }
    return formatList.read(value, report);
  },
};

const REPLAY_OPTIONS = ['repeat', 'split', 'duplication', 'stagger', 'compress'].map(
  (word): Choice => ({ word, match: 'prefix' }),
);

export const replay: ValueType = {
  syntax: 'a trace file, or (file,option=value,…)',
  read(value, report) {
    const { words } = value;
    if (words.length === 0)
      return report('invalid-value', 'replay= takes the name of a trace file.');
    for (const option of words.slice(1)) {
      const [name = '', setting, ...surplus] = option.split('=');
      const known = choose(name, REPLAY_OPTIONS, value, report);
      if (known === undefined) return undefined;
      const pattern = known === 'repeat' || known === 'stagger' ? /^[+-]?\d+$/ : /./;
      if (!pattern.test(setting ?? '') || surplus.length > 0) {
        return report('invalid-value', `The replay option ${known}= needs one valid value.`);
      }
    }
    return words;
  },
};

export const mountOptions: ValueType = {
  syntax: 'mount options in double quotes',
  isCommand: true,
  read({ words }, report) {
    const [options] = words;
    if (options !== undefined && !options.startsWith('mount')) return options;
    return report(
      'invalid-value',
      "An rd's mount= takes only options. The command goes on the hd.",
    );
  },
};
