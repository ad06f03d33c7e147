// The value types of general parameters and hosts that have rules of their own.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { shortened } from '#common/words';
import type { ValueType } from '../keyword';
import { numberList, refine } from './numeric';
import { choice, commands, readWord, type Choice } from './textual';

const INTEGER = /^[+-]?\d+$/;

const VALIDATIONS: readonly Choice[] = [
  { word: 'no', match: 'prefix' },
  { word: 'yes', match: 'prefix' },
  { word: 'read_after_write', match: 'prefix', doc: 'Read each block back immediately.' },
  {
    word: 'xfersize',
    match: 'prefix',
    since: LATEST_VERSION,
    doc: 'Remember the size of each write.',
  },
  { word: 'no_preread', match: 'prefix', doc: 'Do not check a block before rewriting it.' },
  { word: 'time', doc: 'Remember when each block was last used.' },
  { word: 'ignore_zero_reads', match: 'prefix', doc: 'Do not fail a run that checked nothing.' },
  {
    word: 'reportdedupsets',
    match: 'prefix',
    since: LATEST_VERSION,
    doc: 'Report on duplicate sets.',
  },
];

export const validation: ValueType = choice(VALIDATIONS, { isList: true, skipsNumbers: true });

const journalList = choice(
  [
    { word: 'no' },
    { word: 'yes', match: 'prefix' },
    { word: 'recover', match: 'prefix', doc: 'Check the data against the journal first.' },
    { word: 'noflush', match: 'prefix', doc: 'Write the journal without waiting for it.' },
    { word: 'maponly', doc: 'Save the map of blocks, but no journal records.' },
    { word: 'only', doc: 'Recover, and run nothing else.' },
    { word: 'skip_read_all', match: 'prefix', doc: 'Recover without reading every block.' },
    { word: 'ignore_pending', match: 'prefix', doc: 'Do not check writes that were in progress.' },
    { word: 'max=', match: { stem: 'max=' }, doc: 'The size at which the journal starts again.' },
  ],
  { isList: true, skipsNumbers: true },
);

export const journaling: ValueType = {
  ...journalList,
  read(value, report) {
    if (value.words.includes('n')) {
      const message =
        "'n' is short for noflush, which turns journaling on. To turn it off, write no.";
      report('switch-misread', message, { write: 'no' });
    }
    return journalList.read(value, report);
  },
};

export const hotSets: ValueType = refine(
  numberList('count'),
  (numbers, _, report) => {
    if (numbers.length % 2 === 0 && !numbers.includes(0)) return numbers;
    return report('invalid-value', 'deduphotsets= takes (sets,blocks) pairs. No value can be 0.');
  },
  '(sets,blocks,…) pairs',
);

export const dedupSets: ValueType = {
  syntax: 'a count, or n% of the blocks',
  read({ numbers, words }, report) {
    if (numbers.length === 1 && Math.trunc(numbers[0] ?? 0) === 0) {
      return report('invalid-value', 'dedupsets= must be at least 1.');
    }
    return numbers[0] ?? words[0] ?? report('invalid-value', 'The list is empty. Add a value.');
  },
};

export const seed: ValueType = {
  syntax: 'a number or tod',
  offers: [{ word: 'tod', doc: 'Use the time of day, so that each run writes different data.' }],
  read({ numbers, words }, report) {
    if (numbers.length > 0 || words[0] === 'tod') return numbers[0] ?? 'tod';
    return report('invalid-value', 'compressionseed= takes a number or tod.');
  },
};

export const patternFile: ValueType = {
  syntax: 'a file',
  read(value, report) {
    if (value.words.length > 1) return report('invalid-value', 'pattern= takes one file.');
    return readWord(value, report, 'a file');
  },
};

export const errorPolicy: ValueType = {
  syntax: 'a count, (count,seconds), remove_device, or a shell command',
  offers: [{ word: '1' }, { word: 'remove_device', doc: 'Stop using an sd that fails.' }],
  isCommand: true,
  read({ numbers, words }, report) {
    const [word] = words;
    if (numbers.length > 0) return numbers;
    if (word === undefined) return report('invalid-value', 'The list is empty. Add a value.');
    const seconds = word.startsWith('remove') ? word.split('=')[1] : undefined;
    if (seconds && !INTEGER.test(seconds)) {
      return report('invalid-value', 'remove_device= takes whole seconds.');
    }
    return word;
  },
};

export const internalOptions: ValueType = {
  syntax: 'a word, or a list of them',
  read: ({ words }, report) =>
    words.length > 0 ? words : report('invalid-value', 'misc= takes words, not numbers.'),
};

export const pathPair: ValueType = {
  syntax: '(Unix path,Windows path)',
  read({ words }, report) {
    return words.length === 2 ? words : report('invalid-value', 'unix2windows= takes two paths.');
  },
};

export const histogram: ValueType = {
  syntax: '(default,limit,…), in microseconds or with u, m or s',
  read({ words }, report) {
    const limits = words.slice(1).filter((word) => !'suppress'.startsWith(word));
    const isSuppression = words.length === 2 && limits.length === 0 && words[0] === 'default';
    if (isSuppression) return words;
    const odd = limits.find((limit) => !/^\+?\d+[ums]?$/.test(limit));
    if (odd !== undefined) {
      const message = `'${shortened(odd)}' is not a valid bucket limit. Use a whole number, optionally followed by u, m or s.`;
      return report('invalid-value', message);
    }
    if (words.length > 2 && limits.length > 0) return words;
    return report(
      'invalid-value',
      'histogram= takes a name and two or more limits, as in (default,1m,10m).',
    );
  },
};

export const repetition: ValueType = {
  syntax: 'a count, or a time with s, m or h',
  read({ item }, report) {
    if (!item.isList && /^[+-]?\d+[smh]?$/.test(item.text)) return item.text;
    return report('invalid-value', 'loop= takes a whole number, or a time with s, m or h.');
  },
};

/** Reads as its entries, in which anything after the seconds but a number or `abort` is a script. */
export const timeout: ValueType = {
  syntax: 'seconds, (seconds,abort), (seconds,limit), (seconds,script) or (report,seconds)',
  isCommand: true,
  read({ raw }, report) {
    const entries = raw.map(({ text }) => text);
    const [first = '', second = '0'] = entries;
    if (entries.length > 2) {
      return report(
        'invalid-value',
        "timeout= takes at most two values. If a script's name contains '-', put it in double quotes.",
      );
    }
    if (INTEGER.test(first === 'report' ? second : first)) return entries;
    return report('invalid-value', 'timeout= takes plain whole seconds, without a suffix.');
  },
};

export const installFolder: ValueType = {
  syntax: 'a directory',
  read(value, report) {
    const path = readWord(value, report, 'a directory');
    if (path === undefined || /[\\/]/.test(path)) return path;
    return report('invalid-value', 'The directory must contain a / or a \\.', {
      write: `${path}/`,
    });
  },
};

export const mountCommands: ValueType = {
  ...commands,
  read({ words }, report) {
    if (words.every((command) => command.trim().includes(' '))) return words;
    return report('invalid-value', 'Each mount command needs two or more words, in double quotes.');
  },
};
