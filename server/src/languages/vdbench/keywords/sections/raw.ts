import type { Keyword } from '../keyword';
import { dividedNumber, number, refine } from '../types/numeric';
import { area, count, openFlags, rawTransferSize, SECTOR, seekShare, stride } from '../types/raw';
import { anything, names, word } from '../types/textual';
import { DEDUP } from './general';

const SHARES = ['100', '70', '50', '0'];

export const SD: readonly Keyword[] = [
  {
    name: 'host',
    aliases: ['hd'],
    type: names('hd'),
    byDefault: 'all hosts',
    repeats: 'add',
    doc: 'The hosts that have access to the lun. Several `host` and `lun` parameters are paired in order.',
  },
  { name: 'lun', type: word('a path'), repeats: 'add', doc: 'The device or file. Required.' },
  {
    name: 'count',
    type: count,
    incidental: true,
    doc: 'Makes numbered copies. The number replaces a `%d` or `*` in the name and the lun, or is appended.',
  },
  {
    name: 'size',
    type: dividedNumber('bytes', { offers: ['256m', '1g', '10g'] }),
    byDefault: 'the size of the lun',
    doc: 'How many bytes to use. A missing or shorter file is **written** up to this size first.',
  },
  {
    name: 'threads',
    type: dividedNumber('count', { offers: ['1', '8', '32'] }),
    initial: 8,
    doc: 'The queue depth of this sd: how many I/Os can be outstanding on it, shared by all its workloads. Each sd has its own threads, so 4 sds with `threads=8` have up to 32 outstanding I/Os.',
  },
  {
    name: 'hitarea',
    type: number('bytes'),
    initial: 1_048_576,
    doc: 'The size of the area that `rhpct` and `whpct` access repeatedly, to cause cache hits.',
  },
  {
    name: 'offset',
    type: number('bytes', { multipleOf: SECTOR }),
    initial: 0,
    doc: 'Skips this many bytes at the start. `size` is still the end address.',
  },
  {
    name: 'align',
    type: number('bytes', { multipleOf: SECTOR }),
    initial: 0,
    byDefault: 'the transfer size',
    doc: 'Random addresses are multiples of this.',
  },
  { name: 'kstat', type: anything('names'), incidental: true, doc: 'Solaris: statistics names.' },
  { name: 'instance', type: word('a name'), incidental: true, doc: 'Solaris: the instance name.' },
  {
    name: 'replay',
    type: anything('device numbers or rg names'),
    doc: 'The traced devices to replay on this sd. Makes the whole profile a replay.',
  },
  {
    name: 'journal',
    sets: 'journalDirectory',
    type: word('a directory'),
    byDefault: 'the working directory',
    incidental: true,
    doc: "Where this sd's journal files go.",
  },
  {
    name: 'resetlun',
    type: number('seconds'),
    initial: 0,
    doc: 'Solaris: **resets the lun** at about this period.',
  },
  {
    name: 'resetbus',
    type: number('seconds'),
    initial: 0,
    doc: 'Solaris: **resets the SCSI bus** at about this period.',
  },
  {
    name: 'openflags',
    type: openFlags,
    byDefault: 'none, so the page cache is used',
    doc: 'Flags for opening the lun. Without `o_direct`, the run mostly measures memory.',
  },
  { name: 'range', type: area, initial: [0, 100], doc: 'The part of the sd to use.' },
  ...DEDUP,
  {
    name: 'dedupunit',
    exact: true,
    type: number('bytes'),
    refused: 'It is a general parameter.',
    doc: 'Not allowed on an sd.',
  },
  {
    name: 'streams',
    type: number('count'),
    refused: 'It belongs on a wd.',
    doc: 'Not allowed on an sd.',
  },
];

export const WD: readonly Keyword[] = [
  {
    name: 'sd',
    exact: true,
    type: names('sd'),
    doc: 'The storage to run on. Required, unless the rd sets `sd`.',
  },
  {
    name: 'skew',
    type: number('percent', { offers: ['50'] }),
    initial: 0,
    byDefault: 'an equal share of what is left',
    doc: "This workload's percentage of the rd's I/Os.",
  },
  { name: 'xfersize', type: rawTransferSize, initial: 4096, doc: 'The size of each I/O.' },
  {
    name: 'rdpct',
    aliases: ['readpct'],
    type: number('percent', { whole: true, offers: SHARES, ifNegative: 'every I/O is a write' }),
    initial: 100,
    doc: 'The percentage of I/Os that are reads. **Any value except 100 opens the sd for writing.**',
  },
  {
    name: 'writepct',
    aliases: ['wrpct'],
    sets: 'rdpct',
    type: refine(
      number('percent', { whole: true, offers: SHARES, ifNegative: 'nothing is written' }),
      ([writes = 0]) => 100 - writes,
    ),
    byDefault: '0',
    doc: 'The percentage of I/Os that are **writes**. The rest are reads.',
  },
  { name: 'range', type: area, byDefault: "the sd's", doc: 'The part of each sd to use.' },
  {
    name: 'hotband',
    type: area,
    doc: 'Like `range`, but some blocks are used far more often than others.',
  },
  {
    name: 'seekpct',
    type: seekShare,
    initial: 100,
    doc: 'The percentage of I/Os that go to a random address. The others are sequential.',
  },
  { name: 'stride', type: stride, doc: 'Makes each random I/O skip forward by this much instead.' },
  {
    name: 'priority',
    type: refine(number('count', { min: -Infinity }), ([rank], _, report) =>
      rank === 0
        ? report('invalid-value', 'priority= cannot be 0. The highest priority is 1.')
        : rank,
    ),
    doc: "The order in which the workloads' I/Os are started. 1 goes first.",
  },
  {
    name: 'iorate',
    type: refine(number('rate'), ([rate], { numbers }, report) =>
      numbers.length > 1 ? report('invalid-value', 'On a wd, iorate= takes one number.') : rate,
    ),
    initial: 0,
    byDefault: "a share of the rd's",
    doc: 'A fixed rate for this workload. Needs `priority`.',
  },
  {
    name: 'rhpct',
    type: number('percent'),
    initial: 0,
    doc: "The percentage of reads that go to the sd's `hitarea`.",
  },
  {
    name: 'whpct',
    type: number('percent'),
    initial: 0,
    doc: "The percentage of writes that go to the sd's `hitarea`.",
  },
  {
    name: 'host',
    aliases: ['hd'],
    type: names('hd'),
    byDefault: 'all hosts',
    doc: 'The hosts that run this workload.',
  },
  { name: 'openflags', type: openFlags, byDefault: "the sd's", doc: "Replaces the sd's flags." },
  {
    name: 'user',
    exact: true,
    type: anything('a Java class, and its arguments'),
    doc: 'Loads a Java class that generates the I/Os.',
  },
  {
    name: 'threads',
    type: number('count'),
    doc: 'The number of outstanding I/Os of this workload. Allowed only with `concatenatesds=yes`.',
  },
  {
    name: 'streams',
    type: number('count', { min: 2 }),
    doc: 'Divides each sd into this many pieces, which are read or written at the same time.',
  },
];
