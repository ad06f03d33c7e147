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
    'An option or other text is above the first section. Move it into a section, or make ' +
      'it a comment with `#` or `;`.',
  ),
  'bad-section': error(
    '[job\nsize=1g',
    'A section has no name, or an included file contains a section. If a section line does ' +
      'not end in `]`, this is a warning: fio drops the last character of the name.',
  ),
  'not-global': warning(
    '[Global]\nsize=1g',
    'A section is global only if its name begins with `global`, in lower case. So ' +
      '`[Global]` is a job, and `[global-read]` is a global section. A global section below ' +
      'the last job has no effect.',
  ),
  'long-line': error(
    '',
    'fio reads at most 8,191 bytes of a line, and treats the rest as a new line. Shorten ' +
      'the line.',
  ),
  'unknown-option': error(
    '[job]\niodepht=16',
    'fio has no option with this name. Names are lower case and cannot be abbreviated. ' +
      "This is a warning if BenchLens does not know the job's engine, which might add the " +
      'option.',
  ),
  'wrong-engine': error(
    '[job]\nioengine=libaio\nfixedbufs',
    'The option belongs to another engine. In a global section, set `ioengine` in the same ' +
      'section or an earlier one. This is a warning if a comment shows that the file is run ' +
      'with `--ioengine`.',
  ),
  'obsolete-option': error(
    '[job]\nrwmixcycle=500',
    'fio no longer accepts the option. Remove it. This is a warning if fio only ignores it.',
  ),
  'newer-fio': error(
    '',
    'The option, value or engine needs a later fio than the `fioVersion` in `benchlens.json`.',
  ),
  'bad-value': error(
    '[job]\ndirect=true',
    'fio refuses the value, or the value is missing. Use `0` and `1` for off and on. A ' +
      'space after `=` is read as part of the value.',
  ),
  'conflicting-options': error(
    '[job]\nsize=1g\nrate=10m\nrate_iops=100',
    'Each option is valid alone, but fio refuses the combination when it starts the job. ' +
      '`fio --parse-only` does not detect this.',
  ),
  'bad-wait-for': error(
    '[job]\nsize=1g\nwait_for=fill',
    '`wait_for` needs the name of exactly one job above it.',
  ),
  'misread-value': warning(
    '[job]\nsize=1.5g',
    'fio accepts the value, but reads only part of it. For example, `bs = 8k` is 8 bytes, ' +
      '`1.5g` is 1 byte, and `10min` and `60sec` are microseconds. `rwmixread=70%` is not ' +
      'read as 70 percent. The message says what fio reads.',
  ),
  'list-is-no-sweep': warning(
    '[job]\nioengine=io_uring\niodepth=1,4,16',
    'fio uses one value of the list and measures once. To measure each value, use a ' +
      '[sweep](fio-jobs.md#sweeps). A quick fix writes it for you.',
  ),
  'misread-path': warning(
    '[job]\nfilename="/data/a"',
    'fio reads the path differently than you probably intended. Quotes, `~`, `$NAME` and a ' +
      'space after `directory=` become part of the path, and `#` or `;` ends it. If the line ' +
      'has a keyword such as `$ncpus`, fio treats `/` and `-` as arithmetic.',
  ),
  'colon-in-path': warning(
    '[job]\nfilename=/dev/disk/by-path/pci-0000:00:1f.2-ata-1',
    'A colon separates paths, so fio splits this path into several wrong ones. Write `\\:` ' +
      'for a colon in a name.',
  ),
  'decimal-unit': warning(
    '[job]\nbs=4KiB',
    'In fio, `KiB`, `MiB` and `GiB` are powers of 1000, and `k`, `m` and `g` powers of ' +
      '1024. `kb_base=1000` swaps the two, and `Ki` then means 1000 too.',
  ),
  'build-dependent': warning(
    '[job]\nsize=(1024*1024)',
    'Only some builds of fio support arithmetic in parentheses. Debian’s build refuses or ' +
      'misreads it. Write the result as a plain number.',
  ),
  'unknown-engine': warning(
    '[job]\nioengine=libiao',
    'fio has no engine with this name, so it tries to load a library. Check the spelling. ' +
      'This is info if the name is clearly a library’s.',
  ),
  'repeated-option': warning(
    '[job]\nbs=4k\nbs=8k',
    'A later line of the same section replaces this one.',
  ),
  'ignored-option': warning(
    '[job]\nbssplit=4k/50:8k/50\nbs=64k',
    'The option has no effect, for one of these reasons:\n\n' +
      '- Another option overrides it.\n' +
      '- A job sets `directory`, but `filename` was already set in a global section.\n' +
      '- An earlier percentage in `offset` or `size` still applies, although a later line ' +
      'gives bytes.\n' +
      '- Only a built-in profile of fio uses `dir`, `block` and `threads`.',
  ),
  'surprising-files': warning(
    '[global]\nfilename=a\n[job]\nfilename=b',
    'The job uses other files than you may expect. A job’s `filename` is added to the ' +
      'global one and does not replace it. `directory` is put in front of `filename`, even ' +
      'if that is an absolute path.',
  ),
  'missing-size': warning(
    '[job]\nrw=randread',
    'The job has no file and no size, so fio stops. Add `size` or `filename`. The job ' +
      'works without them only if an earlier run left a file with the default name, or if ' +
      'fio’s command line sets them.',
  ),
  'depth-ignored': warning(
    '[job]\nsize=1g\niodepth=32',
    '`iodepth` has no effect, because the engine is synchronous, like the default `psync`. ' +
      'Use an asynchronous engine such as `libaio`, or raise `numjobs`.',
  ),
  'buffered-libaio': warning(
    '[job]\nsize=1g\nioengine=libaio\niodepth=32',
    'Without `direct=1`, libaio does one I/O at a time, so the queue depth is 1. Add `direct=1`.',
  ),
  'time-based-without-runtime': warning(
    '[job]\nsize=1g\ntime_based',
    'Without `runtime`, fio ignores `time_based` and makes one pass over the files. Add ' +
      '`runtime`.',
  ),
  'mix-ignored': warning(
    '[job]\nsize=1g\nrw=randread\nrwmixread=70',
    'The read/write mix applies only to `rw=rw` and `rw=randrw`.',
  ),
  'clones-overlap': warning(
    '[job]\nfilename=data\nsize=1g\nnumjobs=4',
    'With `numjobs`, all sequential copies of a job start at the same offset of a shared ' +
      'file, so a cache may serve all but one. Use `offset_increment` to give each copy its ' +
      'own area.',
  ),
  'clones-without-file': warning(
    '[job]\nsize=1g\nnumjobs=4\nfilename_format=data.$filenum',
    'With `numjobs`, a copy of the job gets no file if an earlier copy already uses the ' +
      'name. Add `$jobnum` to `filename_format`.',
  ),
  'never-verified': warning(
    '[job]\nsize=1g\nrw=write\nverify=crc32c\ntime_based\nruntime=60',
    'The job writes for all of its `runtime`, so it never reads the data back. Add ' +
      '`verify_backlog`. Also, a verifying job that only reads stops after one pass.',
  ),
  'reads-unwritten': warning(
    '[trim]\nfilename=/dev/sdx\nrw=trim\n[read]\nstonewall\nfilename=/dev/sdx',
    'The job reads blocks that were trimmed or never written. Storage answers these reads ' +
      'without accessing its media, so the figures are too good. Write the whole file first. ' +
      'This is info if an earlier job may have written all the blocks.',
  ),
  'file-in-dev': warning(
    '[job]\ndirectory=/dev/sdx\nsize=1g',
    '`directory` names a device. Use `filename` instead.\n\n' +
      'This is a hint if `filename` names a device: if the device does not exist, fio ' +
      'creates a regular file there, in memory. `allow_file_create=0` prevents that.',
  ),
  'jobs-run-together': info(
    '[read]\nsize=1g\n[write]\nsize=1g\nrw=write',
    'Different tests run at the same time and compete for the storage. Add `stonewall` to ' +
      'run them one after another.',
  ),
  'blended-report': info(
    '[global]\nsize=1g\ngroup_reporting\n[small]\nbs=4k\n[large]\nbs=1m',
    '`group_reporting` combines different jobs into one result, under the first job’s ' +
      'name. Add `new_group` to report them separately.',
  ),
  'runtime-is-a-limit': info(
    '[job]\nsize=1g\nruntime=60',
    'Without `time_based`, the job ends after one pass over its files, which may be much ' +
      'sooner than `runtime`.',
  ),
  'page-cache': info(
    '[job]\nsize=1g',
    'If the data fits in the page cache, buffered I/O measures memory instead of storage. ' +
      'Use `direct=1`, or for writes `end_fsync=1`.',
  ),
  'no-latency': info(
    '[job]\nsize=1g\ngtod_reduce=1',
    'fio does not measure latency with this option. Remove it if you need latency figures.',
  ),
  'read-job-writes': info(
    '[job]\nfilename=data\nrw=read\nsize=1g',
    'If the file is smaller than the job needs, fio deletes it and writes a new one, ' +
      'although the job only reads. This is not reported if another job writes the file, or ' +
      'if its name marks it as a scratch file.',
  ),
  'size-per-clone': hint(
    '[job]\nsize=10g\nnumjobs=8',
    '`size` applies to each of the `numjobs` copies of the job, and each copy has its own ' +
      'files. Check that there is space for all of them.',
  ),
  'reused-buffers': hint(
    '[job]\nsize=1g\nrw=randrw',
    'A job that reads and writes reuses the data that it has just read, so storage that ' +
      'compresses or deduplicates looks faster. Add `refill_buffers` to write new data.',
  ),
  'same-offsets': hint(
    '[job]\nsize=100g\nio_size=1g\nrw=randread',
    'A job that reads part of its file at random reads the same blocks in every run, and a ' +
      'cache may still hold them. Add `randrepeat=0` to read different blocks each time.',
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
