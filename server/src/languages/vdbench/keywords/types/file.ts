// The value types of fsd and fwd that have rules of their own.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { plainNumber } from '#common/plan/vdbenchNumbers';
import { shortened } from '#common/words';
import type { ValueType } from '../keyword';
import { dividedNumber, refine } from './numeric';
import {
  checkShares,
  isFromRandomStart,
  readSizes,
  normaliseSeekWord,
  TRANSFER_SIZES,
} from './raw';
import { choice, choose, type Choice } from './textual';

export const OPERATIONS: readonly Choice[] = [
  { word: 'read', doc: 'Read from files.' },
  { word: 'write', doc: 'Write to files.' },
  { word: 'mkdir', doc: 'Create directories.' },
  { word: 'rmdir', doc: 'Remove empty directories.' },
  { word: 'copy', doc: 'Copy files to the target fsd.' },
  { word: 'move', doc: 'Move files to the target fsd.' },
  { word: 'create', doc: 'Create empty files.' },
  { word: 'delete', doc: 'Delete files.' },
  { word: 'getattr', doc: "Look up a file's attributes." },
  { word: 'setattr', doc: "Change a file's modification time." },
  { word: 'access', doc: 'Test the permission to use a file.' },
  { word: 'open', doc: 'Open and close files.' },
  { word: 'close', doc: 'Open and close files, timing the close.' },
  { word: 'put', since: LATEST_VERSION, doc: 'Upload files to an object store.' },
  { word: 'get', since: LATEST_VERSION, doc: 'Download files from an object store.' },
];

export const operations: ValueType = choice(OPERATIONS, { isList: true, ignoresCase: true });

export const operation: ValueType = {
  ...choice(OPERATIONS, { ignoresCase: true }),
  read(value, report) {
    if (value.words.length > 1) {
      return report(
        'invalid-value',
        'An fwd has one operation. For several, use operations= on the rd.',
      );
    }
    return choose(value.words[0] ?? value.item.text, OPERATIONS, value, report, {
      ignoresCase: true,
    });
  },
};

export const fileSizes: ValueType = {
  syntax: 'a size, (size,percent,…) or (average,0)',
  unit: 'bytes',
  offers: ['4k', '64k', '1m', '100m'].map((word) => ({ word })),
  read(value, report) {
    const numbers = readSizes(value, report);
    if (!numbers || numbers.length === 1) return numbers?.[0];
    const isAverage = numbers.length === 2 && numbers[1] === 0;
    return isAverage ? numbers : checkShares(numbers, Math.trunc, report);
  },
};

export const fileTransferSize: ValueType = {
  syntax: 'a size or (size,percent,…)',
  unit: 'bytes',
  offers: TRANSFER_SIZES.map((word) => ({ word })),
  read(value, report) {
    const numbers = readSizes(value, report);
    if (numbers?.length === 1 && (numbers[0] ?? 0) < 0) {
      report('invalid-value', 'A transfer size must be above 0.', { onlyIfUsed: true });
    }
    if (!numbers || numbers.length === 1) return numbers?.[0];
    // Unlike a raw workload, an fwd lets a last size without a share pass.
    const pairs = numbers.length % 2 === 0 ? numbers : [...numbers, 0];
    return checkShares(pairs, Math.trunc, report);
  },
};

export const workingSet: ValueType = refine(
  dividedNumber('bytes', { allowsPercent: true }),
  ([size = 0], { item, version }, report) => {
    if (size < 0 && version === LATEST_VERSION) {
      const message = `With a % sign, Vdbench uses the other ${100 + size}% of the files. Remove the % sign: a plain number up to 100 is a percentage.`;
      report('read-as-percentage', message, { write: item.text.replace('%', '') });
    }
    return size;
  },
);

const SELECTIONS: readonly Choice[] = [
  { word: 'random', match: 'prefix', doc: 'A random file.' },
  { word: 'sequential', match: { stem: 'seq' }, doc: 'One file after the other.' },
  { word: 'seqnz', since: LATEST_VERSION, doc: 'One after the other, from a random file.' },
  { word: 'once', doc: 'End the run when every file has been used.' },
  { word: 'full', since: LATEST_VERSION, doc: 'Only files that are fully written.' },
  { word: 'empty', since: LATEST_VERSION, doc: 'Only empty files.' },
  { word: 'notfull', since: LATEST_VERSION, doc: 'Only files that are not fully written.' },
  { word: 'poisson', doc: 'Random, with some files used far more often.' },
  { word: 'skewed', doc: 'The same as poisson.' },
];

export const fileSelection: ValueType = {
  ...choice(SELECTIONS, { isList: true }),
  read(value, report) {
    const { item, raw } = value;
    if (item.isList && item.keyword !== 'fileselect') {
      const at = { start: item.start, end: item.keywordEnd };
      const message =
        'Vdbench ignores this list, because the keyword is abbreviated. Write fileselect in full.';
      report('misleading-abbreviation', message, { at, write: 'fileselect' });
      return ['sequential'];
    }
    const chosen = raw.map(({ text }) => {
      if (plainNumber(text) !== undefined || /^midpoint=0*[1-9]\d*$/.test(text)) return text;
      if (isFromRandomStart(text, value, report)) return 'seqnz';
      return choose(normaliseSeekWord(text, value), SELECTIONS, value, report);
    });
    if (!chosen.every((word) => word !== undefined)) return undefined;
    if (chosen.includes('seqnz') && chosen.includes('once')) {
      return report(
        'conflicting-settings',
        'seqnz and once cannot be used together. Remove one of them.',
      );
    }
    if (new Set(chosen.filter((word) => /^(full|empty|notfull)$/.test(word))).size > 1) {
      return report('conflicting-settings', 'Only one of full, empty and notfull can be given.');
    }
    return chosen;
  },
};

const ACCESSES: readonly Choice[] = [
  { word: 'random', match: 'prefix', doc: 'Random blocks of the file.' },
  { word: 'sequential', match: { stem: 'seq' }, doc: 'From start to end.' },
];

export const fileAccess: ValueType = {
  syntax: 'random, sequential, seqnz, (random,shared) or (sequential,delete)',
  offers: [
    ...ACCESSES,
    { word: 'seqnz', since: LATEST_VERSION, doc: 'Sequential, from a random block.' },
    { word: '(random,shared)', doc: 'Random, with several threads in one file.' },
    { word: '(sequential,delete)', doc: 'Delete each file before it is written again.' },
  ],
  read(value, report) {
    const [first = value.item.text, second] = value.words;
    const order = choose(normaliseSeekWord(first, value), ACCESSES, value, report);
    if (order === undefined) return undefined;
    const start = isFromRandomStart(first, value, report) ? 'seqnz' : order;
    if (second === undefined) return [start];
    const word = order === 'random' ? 'shared' : 'delete';
    const option = choose(second, [{ word, match: 'prefix' }], value, report);
    return option === undefined ? undefined : [start, option];
  },
};

export const masks: ValueType = {
  syntax: '(file mask,directory mask)',
  offers: [{ word: '(vdb_f%06d.file,vdb.%02d_%02d.dir)' }],
  read({ words }, report) {
    const [file = '', directory = ''] = words;
    if (!/^vdb.*\.file$/.test(file) || !file.includes('%0')) {
      const message = `The file mask '${shortened(file)}' must begin with vdb, contain a %0 format and end with .file.`;
      return report('invalid-value', message);
    }
    if (!/^vdb.*\.dir$/.test(directory) || directory.split('%0').length < 3) {
      const message =
        'A directory mask must follow the file mask. It must begin with vdb, contain two %0 formats and end with .dir.';
      return report('invalid-value', message);
    }
    return [file, directory];
  },
};

/** Reads as the address alone, so that no password reaches a plan or a record. */
export const cloud: ValueType = {
  syntax: '(url,user,password)',
  read({ words }, report) {
    if (words.length !== 3) return report('invalid-value', 'cloud= takes (url,user,password).');
    return words[0];
  },
};
