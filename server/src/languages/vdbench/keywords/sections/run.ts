import type { Keyword, ValueType } from '../keyword';
import { operations } from '../types/file';
import { number, numberList } from '../types/numeric';
import { openFlags } from '../types/raw';
import { choice, commands, names, skippedWithoutWords } from '../types/textual';
import * as run from '../types/run';

interface Loop {
  /** The keyword without its `for`. */
  readonly name: string;
  readonly aliases?: readonly string[];
  /** The name under which Vdbench prints it, where that is another. */
  readonly printed?: string;
  readonly type: ValueType;
  readonly only?: 'raw' | 'file';
  readonly what: string;
  /** More sentences for the keyword's description. */
  readonly note?: string;
}

const SHARES = ['100', '0', '(0,50,100)'];

const LOOPS: readonly Loop[] = [
  { name: 'xfersize', type: run.transferSizeLoop, what: 'transfer size' },
  {
    name: 'threads',
    type: run.threadLoop,
    what: 'number of threads',
    note: 'The number applies to **each** sd, so `threads=8` on 4 sds allows 32 outstanding I/Os. With `concatenatesds=yes`, the sds count as one. In a file system run, it applies to each fwd.',
  },
  {
    name: 'rdpct',
    type: numberList('percent', { offers: SHARES, ifNegative: 'every I/O is a write' }),
    what: 'percentage of reads. **Any value except 100 writes**',
  },
  { name: 'rhpct', type: numberList('percent'), only: 'raw', what: 'percentage of read hits' },
  { name: 'whpct', type: numberList('percent'), only: 'raw', what: 'percentage of write hits' },
  {
    name: 'seekpct',
    type: numberList('percent', {
      offers: SHARES,
      min: -Infinity,
      ifNegative: 'the run is one sequential pass',
    }),
    only: 'raw',
    what: 'percentage of random I/Os. Only `forseekpct` takes a list',
  },
  { name: 'hitarea', type: numberList('bytes'), only: 'raw', what: 'size of the hit area' },
  { name: 'compratio', printed: 'comp', type: numberList('number'), what: 'compression ratio' },
  {
    name: 'compression',
    printed: 'comp',
    type: run.compressionLoop,
    what: 'size after compression, in percent',
  },
  { name: 'depth', type: numberList('count'), only: 'file', what: 'depth of the tree' },
  { name: 'width', type: numberList('count'), only: 'file', what: 'width of the tree' },
  { name: 'files', type: numberList('count'), only: 'file', what: 'number of files per directory' },
  { name: 'sizes', type: numberList('bytes'), only: 'file', what: 'file size' },
  {
    name: 'totalsize',
    type: numberList('bytes', { allowsPercent: true }),
    only: 'file',
    what: "total size, or n% of the fsd's `totalsize`",
  },
  {
    name: 'wss',
    aliases: ['workingsetsize'],
    type: numberList('bytes'),
    only: 'file',
    what: 'size of the working set',
  },
];

function loopKeyword(prefix: 'for' | '', loop: Loop): Keyword {
  const printed = loop.printed ?? loop.name;
  return {
    name: prefix + loop.name,
    aliases: (loop.aliases ?? []).map((alias) => prefix + alias),
    sets: `for${printed}`,
    type: loop.type,
    loop: printed,
    only: loop.only,
    doc: [
      `Measures one point for each ${loop.what}.`,
      loop.note,
      'It overrides the value in the other definitions.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

const TIMES = ['10', '30', '60', '5m', '1h'];

export const RD: readonly Keyword[] = [
  {
    name: 'wd',
    exact: true,
    type: names('wd'),
    repeats: 'fail',
    only: 'raw',
    doc: 'The workloads to run together.',
  },
  {
    name: 'fwd',
    exact: true,
    type: names('fwd'),
    only: 'file',
    doc: 'The file workloads to run together.',
  },
  {
    name: 'sd',
    exact: true,
    type: {
      ...names('sd'),
      offers: [
        { word: 'single', doc: 'One point for each sd.' },
        { word: 'range', doc: 'One point for the first sd, one for the first two, and so on.' },
        { word: 'setsof2', doc: 'One point for each set of this many sds.' },
      ],
    },
    only: 'raw',
    doc: "Replaces the sds of every workload. Without `wd`, the file's last `wd=default` is the workload.",
  },
  {
    name: 'fsd',
    exact: true,
    type: skippedWithoutWords(names('fsd')),
    only: 'file',
    doc: 'Replaces the fsds of every workload.',
  },
  {
    name: 'iorate',
    type: run.rate,
    only: 'raw',
    doc: 'The total I/Os per second of all workloads, or `max` for no limit. Required. A list is the innermost loop.',
  },
  {
    name: 'maxdata',
    exact: true,
    type: run.dataLimit,
    doc: 'Ends each point after this many bytes.',
  },
  {
    name: 'maxdataread',
    exact: true,
    type: run.dataLimit,
    doc: 'Ends each point after this many bytes are read.',
  },
  {
    name: 'maxdatawritten',
    exact: true,
    type: run.dataLimit,
    doc: 'Ends each point after this many bytes are written.',
  },
  {
    name: 'curve',
    type: run.curvePoints,
    initial: [10, 50, 70, 80, 90, 100],
    incidental: true,
    doc: 'The rates that `curve` measures, in percent of the maximum rate.',
  },
  {
    name: 'stopcurve',
    type: number('number'),
    doc: 'Ends the whole run, including later rds, when a point of the curve has a mean latency above this many milliseconds.',
  },
  {
    name: 'elapsed',
    type: number('seconds', { offers: TIMES }),
    initial: 30,
    doc: 'How long each point is measured, not counting `warmup`.',
  },
  {
    name: 'interval',
    type: number('seconds', { offers: ['1', '5', '10'] }),
    initial: 1,
    doc: 'The time between reports. 0 means half of `elapsed`, but at most 60 seconds.',
  },
  {
    name: 'warmup',
    type: number('seconds', { offers: TIMES }),
    initial: 0,
    doc: 'The time at the start of each point that is left out of the averages. With 0, the first interval is left out.',
  },
  { name: 'replay', exact: true, type: run.replay, doc: 'The trace to replay.' },
  {
    name: 'pause',
    type: number('seconds', { offers: TIMES }),
    initial: 0,
    incidental: true,
    doc: 'The idle time between one point and the next.',
  },
  ...LOOPS.map((loop) => loopKeyword('for', loop)),
  {
    name: 'foroperations',
    sets: 'foroperation',
    type: operations,
    loop: 'operation',
    only: 'file',
    doc: 'Measures one point for each operation. Replaces the operation of every workload.',
  },
  ...LOOPS.map((loop) => loopKeyword('', loop)),
  {
    name: 'distribution',
    type: choice(
      [
        { word: 'exponential', match: 'prefix', doc: 'Random gaps, as from independent users.' },
        { word: 'uniform', match: 'prefix', doc: 'Gaps from zero to twice the mean.' },
        { word: 'deterministic', match: 'prefix', doc: 'Equal gaps.' },
        { word: 'variable', match: 'prefix', doc: '`iorate` holds (rate,seconds) pairs.' },
        { word: 'spike', match: 'prefix', doc: "Like variable, with each second's I/Os at once." },
      ],
      { isList: true, ignoresCase: true, skipsNumbers: true },
    ),
    initial: ['exponential'],
    doc: 'How the I/Os of a fixed rate are spaced over time.',
  },
  {
    name: 'startcmd',
    aliases: ['start_cmd'],
    type: commands,
    repeats: 'add',
    doc: 'Shell commands to run before each point.',
  },
  {
    name: 'endcmd',
    aliases: ['end_cmd'],
    type: commands,
    repeats: 'add',
    incidental: true,
    doc: 'Shell commands to run after each point.',
  },
  {
    name: 'fwdrate',
    type: run.rate,
    only: 'file',
    doc: 'The total operations per second of all workloads, or `max` for no limit. Required. A list is a loop.',
  },
  {
    name: 'operations',
    type: skippedWithoutWords(operations),
    only: 'file',
    doc: 'Replaces the operation of every workload. Several operations run at the same time.',
  },
  {
    name: 'format',
    type: run.format,
    initial: ['no'],
    repeats: 'add',
    only: 'file',
    incidental: true,
    doc: 'Builds the tree before each point. All values except `no` and `restart` **delete** the old tree first.',
  },
  {
    name: 'openflags',
    type: openFlags,
    byDefault: "the workloads'",
    doc: 'Replaces all other open flags.',
  },
  {
    name: 'mount',
    type: run.mountOptions,
    doc: "Mounts again with these options. Needs an hd's `mount`.",
  },
];
