import { DIRECTIVE_FINDINGS } from '../shared/directives/findings';
import {
  COMMON_FINDINGS,
  error,
  FindingCollector,
  hint,
  info,
  warning,
  type FindingKind,
} from '../shared/findings';

/** Every finding of job files alone. Codes are a contract: add, but never rename or reuse. */
export const FIO_FINDINGS = {
  'outside-section': error(
    'size=1g\n[job]',
    'An option or another text stands above the first section. A comment begins with `#` or `;`.',
  ),
  'bad-section': error(
    '[job\nsize=1g',
    'An included file has a section, or a `[` has no name. It is a warning where the line does not end in `]`, since fio then cuts the last character from the name.',
  ),
  'not-global': warning(
    '[Global]\nsize=1g',
    'A section is global exactly if its name begins with `global`, in lower case. So `[Global]` is a job, and `[global-read]` is none. A global section below the last job has no effect.',
  ),
  'long-line': error('', 'fio reads 8,191 bytes of a line, and takes the rest for a further line.'),
  'unknown-option': error(
    '[job]\niodepht=16',
    'fio has no such option. Names are in lower case, and cannot be shortened. It is a warning where the engine is not known here, and so could have the option.',
  ),
  'wrong-engine': error(
    '[job]\nioengine=libaio\nfixedbufs',
    'The option belongs to another engine. In a global section, it needs its engine in that section or an earlier one. It is a warning where a comment shows that the file is run with `--ioengine`.',
  ),
  'obsolete-option': error(
    '[job]\nrwmixcycle=500',
    'fio no longer takes the option. It is a warning where fio only ignores it.',
  ),
  'newer-fio': error(
    '',
    'The option, value or engine came after the release that `fioVersion` names in `benchlens.json`.',
  ),
  'bad-value': error(
    '[job]\ndirect=true',
    'fio refuses the value, or the option needs one. Switches are `0` and `1`, and a blank after `=` is a part of the value.',
  ),
  'conflicting-options': error(
    '[job]\nsize=1g\nrate=10m\nrate_iops=100',
    'fio reads each option, but refuses the job when it sets it up. `fio --parse-only` does not notice these.',
  ),
  'bad-wait-for': error(
    '[job]\nsize=1g\nwait_for=fill',
    '`wait_for` needs the name of exactly one job above it.',
  ),
  'misread-value': warning(
    '[job]\nsize=1.5g',
    'fio accepts the value, but reads only a part of it. `bs = 8k` is 8 bytes, `1.5g` is 1 byte, `10min` and `60sec` are microseconds, and `rwmixread=70%` is no percentage. The message says what fio reads.',
  ),
  'list-is-no-sweep': warning(
    '[job]\nioengine=io_uring\niodepth=1,4,16',
    'fio uses one of the values, and measures once. The quick fix makes a [sweep](fio-jobs.md#sweeps) of them.',
  ),
  'misread-path': warning(
    '[job]\nfilename="/data/a"',
    'Quotes, `~`, `$NAME` and a blank after `directory=` become a part of the path, and `#` or `;` ends it. With `$ncpus` or its kin in the line, fio takes `/` and `-` for arithmetic.',
  ),
  'colon-in-path': warning(
    '[job]\nfilename=/dev/disk/by-path/pci-0000:00:1f.2-ata-1',
    'A colon separates paths, so fio uses several wrong ones. Write `\\:`.',
  ),
  'decimal-unit': warning(
    '[job]\nbs=4KiB',
    'In fio, `KiB`, `MiB` and `GiB` are powers of 1000, and `k`, `m` and `g` powers of 1024. `kb_base=1000` swaps the two, and `Ki` then means 1000 too.',
  ),
  'build-dependent': warning(
    '[job]\nsize=(1024*1024)',
    'Only some builds of fio do arithmetic in parentheses. Debian’s refuses it, or misreads it.',
  ),
  'unknown-engine': warning(
    '[job]\nioengine=libiao',
    'fio has no engine of this name, so it tries to load a library. It is info where the name is plainly that of a library.',
  ),
  'repeated-option': warning(
    '[job]\nbs=4k\nbs=8k',
    'A later line of the same section replaces this one.',
  ),
  'ignored-option': warning(
    '[job]\nbssplit=4k/50:8k/50\nbs=64k',
    'Another option takes this one’s place, or a job’s `directory` comes too late for a global `filename`. A percentage in `offset` or `size` stays in force when a later line gives bytes. `dir`, `block` and `threads` are read only by a built-in profile.',
  ),
  'surprising-files': warning(
    '[global]\nfilename=a\n[job]\nfilename=b',
    'A job’s `filename` is added to the global one, and does not replace it. `directory` is put in front of an absolute `filename` too.',
  ),
  'missing-size': warning(
    '[job]\nrw=randread',
    'The job names no file and no size, so fio stops, unless a file of the default name is there from an earlier run or the command line says more.',
  ),
  'depth-ignored': warning(
    '[job]\nsize=1g\niodepth=32',
    'The engine is synchronous, as the default `psync` is, so each clone has one I/O in flight.',
  ),
  'buffered-libaio': warning(
    '[job]\nsize=1g\nioengine=libaio\niodepth=32',
    'Without `direct=1`, libaio finishes each I/O while submitting it.',
  ),
  'time-based-without-runtime': warning(
    '[job]\nsize=1g\ntime_based',
    'Without `runtime`, fio switches `time_based` off and makes one pass.',
  ),
  'mix-ignored': warning(
    '[job]\nsize=1g\nrw=randread\nrwmixread=70',
    'The mix holds only for `rw=rw` and `rw=randrw`.',
  ),
  'clones-overlap': warning(
    '[job]\nfilename=data\nsize=1g\nnumjobs=4',
    'Sequential clones on one file all begin at the same offset. So all but one may be served from a cache. `offset_increment` gives each its own area.',
  ),
  'clones-without-file': warning(
    '[job]\nsize=1g\nnumjobs=4\nfilename_format=data.$filenum',
    'A clone gets no file whose name an earlier clone has taken. `filename_format` needs `$jobnum`.',
  ),
  'never-verified': warning(
    '[job]\nsize=1g\nrw=write\nverify=crc32c\ntime_based\nruntime=60',
    'Writing takes all of `runtime`, so nothing is read back without `verify_backlog`. A verifying job that only reads stops after one pass.',
  ),
  'reads-unwritten': warning(
    '[trim]\nfilename=/dev/sdx\nrw=trim\n[read]\nstonewall\nfilename=/dev/sdx',
    'The job reads blocks that were trimmed or never written, which storage answers without reading its media. It is info where an earlier job may have written them all.',
  ),
  'file-in-dev': warning(
    '[job]\ndirectory=/dev/sdx\nsize=1g',
    '`directory` names a device. It is a hint where `filename` names one: if no device has that path, fio makes a regular file there, in memory. `allow_file_create=0` prevents that.',
  ),
  'jobs-run-together': info(
    '[read]\nsize=1g\n[write]\nsize=1g\nrw=write',
    'Jobs start together unless `stonewall` separates them, so unlike tests compete for the storage.',
  ),
  'blended-report': info(
    '[global]\nsize=1g\ngroup_reporting\n[small]\nbs=4k\n[large]\nbs=1m',
    '`group_reporting` joins unlike jobs into one result, under the first one’s name. `new_group` keeps them apart.',
  ),
  'runtime-is-a-limit': info(
    '[job]\nsize=1g\nruntime=60',
    'Without `time_based`, the job ends after one pass over its files, which may be much sooner.',
  ),
  'page-cache': info(
    '[job]\nsize=1g',
    'Buffered I/O on data that fits in memory measures the memory. Use `direct=1`, or for writes `end_fsync=1`.',
  ),
  'no-latency': info('[job]\nsize=1g\ngtod_reduce=1', 'fio measures no latency with this option.'),
  'read-job-writes': info(
    '[job]\nfilename=data\nrw=read\nsize=1g',
    'If the file is shorter than the job needs, fio deletes it and writes a new one, although the job only reads. A file that another job writes, or whose name marks it as a scratch file, gets no finding.',
  ),
  'size-per-clone': hint(
    '[job]\nsize=10g\nnumjobs=8',
    '`size` holds for each clone, and each has files of its own.',
  ),
  'reused-buffers': hint(
    '[job]\nsize=1g\nrw=randrw',
    'A mixed job writes what it has just read into the same buffer. Storage that compresses or deduplicates then looks faster. `refill_buffers` makes new data for each write.',
  ),
  'same-offsets': hint(
    '[job]\nsize=100g\nio_size=1g\nrw=randread',
    'A job that reads a part of its file at random reads the same part each time that it is run, which a cache may still hold. `randrepeat=0` draws other offsets.',
  ),
} as const satisfies Record<string, FindingKind>;

/** The manual explains the directives' and the last five with the findings of Vdbench profiles. */
export const ALL_FINDINGS = {
  ...COMMON_FINDINGS,
  ...FIO_FINDINGS,
  ...DIRECTIVE_FINDINGS,
  'bad-include': error('', ''),
  'no-run': warning('', ''),
  'odd-character': warning('', ''),
  'undefined-variable': warning('', ''),
  'unused-variable': error('', ''),
};

/** With one of these, nobody can say what fio would do. */
export const BLOCKING_WARNINGS: readonly string[] = [
  'bad-include',
  'no-run',
  'undefined-variable',
  'wrong-engine',
];

export type FioCode = keyof typeof ALL_FINDINGS;

export type FioReporter = FindingCollector<FioCode>;
