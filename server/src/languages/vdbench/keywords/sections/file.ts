import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import type { Keyword } from '../keyword';
import { dividedNumber, number } from '../types/numeric';
import { count, openFlags } from '../types/raw';
import { anything, choice, names, skippedWithoutWords, word, yesNo } from '../types/textual';
import { DEDUP } from './general';
import * as file from '../types/file';

const NO_DEDUP = 'Set deduplication for files in the general parameters.';

export const FSD: readonly Keyword[] = [
  { name: 'anchor', type: word('a directory'), doc: 'The root of the tree. Required.' },
  {
    name: 'journal',
    sets: 'journalDirectory',
    type: word('a directory'),
    byDefault: 'the working directory',
    incidental: true,
    doc: "Where this fsd's journal files go.",
  },
  {
    name: 'host',
    aliases: ['hd'],
    type: names('hd'),
    refused: 'It belongs on the fwd.',
    doc: 'Not allowed on an fsd.',
  },
  {
    name: 'width',
    type: number('count'),
    initial: 1,
    doc: 'The number of subdirectories in each directory.',
  },
  { name: 'depth', type: number('count'), initial: 1, doc: 'The number of directory levels.' },
  { name: 'sizes', type: file.fileSizes, initial: 4096, doc: 'The size of the files.' },
  {
    name: 'shared',
    type: yesNo(),
    initial: false,
    doc: 'Lets several hosts or workers use the same tree.',
  },
  {
    name: 'wss',
    aliases: ['workingsetsize'],
    type: file.workingSet,
    initial: 0,
    byDefault: 'all files',
    doc: 'How many bytes of the files are used. A value up to 100 is a percentage.',
  },
  {
    name: 'totalsize',
    aliases: ['total_size'],
    type: dividedNumber('bytes', { min: 0, allowsPercent: true }),
    byDefault: 'all files',
    doc: 'How many bytes of the files are created.',
  },
  {
    name: 'files',
    type: number('count', { sensibleMax: Infinity }),
    initial: 10,
    doc: 'The number of files in **each** lowest directory. The tree has width^depth × files in total.',
  },
  {
    name: 'distribution',
    type: choice([
      { word: 'bottom', doc: 'Only the lowest directories.' },
      { word: 'all', doc: 'Every directory.' },
    ]),
    initial: 'bottom',
    doc: 'Which directories hold files.',
  },
  { name: 'cleanup', type: yesNo(), refused: 'Use format= on the rd.', doc: 'Withdrawn.' },
  {
    name: 'openflags',
    type: openFlags,
    byDefault: 'none, so the page cache is used',
    doc: 'Flags for opening the files.',
  },
  { name: 'log', exact: true, type: yesNo(), initial: false, doc: 'Logs each read and write.' },
  {
    name: 'mask',
    exact: true,
    type: file.masks,
    byDefault: 'vdb_f%04d.file and vdb.%d_%d.dir',
    since: LATEST_VERSION,
    doc: 'The names of files and directories, as printf formats.',
  },
  {
    name: 'count',
    type: count,
    incidental: true,
    doc: 'Makes numbered copies. The number replaces a `%d` in the name and the anchor, or is appended.',
  },
  ...DEDUP.map((keyword) => ({ ...keyword, refused: NO_DEDUP })),
  { name: 'dedupunit', exact: true, type: anything('a size'), refused: NO_DEDUP, doc: NO_DEDUP },
  {
    name: 'cloud',
    exact: true,
    type: file.cloud,
    since: LATEST_VERSION,
    doc: 'Undocumented: an object store for `put` and `get`, reached with curl.',
  },
];

export const FWD: readonly Keyword[] = [
  { name: 'fsd', exact: true, type: names('fsd'), doc: 'The trees to run on. Required.' },
  {
    name: 'rdpct',
    aliases: ['readpct'],
    type: number('percent', { offers: ['70', '50'], ifNegative: 'reads and writes are not mixed' }),
    doc: 'The percentage of reads in a mix of reads and **writes** in one file. Needs `fileio=random`.',
  },
  {
    name: 'stopafter',
    type: number('number', { whole: true, allowsPercent: true }),
    byDefault: 'the whole file',
    doc: 'Moves to the next file after this many transfers, or after n% of the file.',
  },
  { name: 'operation', type: file.operation, initial: 'read', doc: 'What the workload does.' },
  {
    name: 'fileselect',
    type: file.fileSelection,
    initial: ['sequential'],
    repeats: 'add',
    doc: 'The order in which files are chosen.',
  },
  {
    name: 'fileio',
    exact: true,
    type: file.fileAccess,
    initial: ['sequential'],
    doc: 'The order of the transfers inside a file.',
  },
  {
    name: 'xfersize',
    aliases: ['xfersizes'],
    type: file.fileTransferSize,
    initial: 4096,
    doc: 'The size of each read or write.',
  },
  {
    name: 'skew',
    type: number('percent'),
    initial: 0,
    byDefault: 'an equal share of what is left',
    doc: "This workload's percentage of the rd's operations.",
  },
  {
    name: 'threads',
    type: number('count', { offers: ['1', '8', '32'] }),
    initial: 1,
    doc: 'The total number of threads of this fwd. They are divided among its fsds, hosts and operations, with at least one for each.',
  },
  {
    name: 'target',
    type: { ...word('an fsd name'), refersTo: 'fsd' },
    doc: 'The fsd that `copy` or `move` **writes** to.',
  },
  {
    name: 'host',
    aliases: ['hd'],
    type: skippedWithoutWords(names('hd')),
    byDefault: 'all hosts',
    doc: 'The hosts that run this workload. Wildcards do not work here.',
  },
  { name: 'openflags', type: openFlags, byDefault: "the fsd's", doc: "Replaces the fsd's flags." },
];
