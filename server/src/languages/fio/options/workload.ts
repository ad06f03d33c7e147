// The options that say which I/O a job does, and on which files.
import {
  checkDistribution,
  checkPattern,
  checkSequence,
  checkSizeSplit,
  checkSteadyLimit,
} from './forms';
import {
  BOOLEAN,
  COUNT,
  FLAG,
  MICROSECONDS,
  oneOf,
  option,
  PATH,
  PERCENT,
  SECONDS,
  SIZE,
  SMALL_SIZE,
  TEXT,
  topic,
  type NumberType,
  type FioOption,
} from './option';

const ON = { initial: '1' } as const;
const ZERO = { initial: '0' } as const;
const LISTED = { effects: 'listed' } as const;
const AREA: NumberType = { ...SIZE, takesShare: true, keepsLast: true };
const BLOCK_SIZE: NumberType = { ...SIZE, slots: 3, min: 1 };
const SHARE: NumberType = { ...PERCENT, keepsLast: true };
const PAUSE: NumberType = { kind: 'number', unit: 'microseconds' };
const PATHS = { kind: 'text', form: 'paths' } as const;

const RW = oneOf(
  {
    randread: 'random reads',
    randwrite: 'random writes',
    randrw: 'random reads and writes',
    read: 'sequential reads',
    write: 'sequential writes',
    rw: 'sequential reads and writes',
    trim: 'sequential trims',
    randtrim: 'random trims',
    trimwrite: 'trims each block and then writes it',
    randtrimwrite: 'trims a random block and then writes it',
  },
  { synonyms: { readwrite: 'rw' }, since: { randtrimwrite: 33 }, checkSuffix: checkSequence },
);

export const WORKLOAD_OPTIONS: readonly FioOption[] = [
  ...topic('I/O pattern', { effects: 'none' }, [
    option(
      'rw readwrite',
      RW,
      'The kind of I/O and its order. A number after a colon sets the bytes to skip after each sequential I/O, or the number of I/Os before the next random offset.',
      { initial: 'read', ...LISTED },
    ),
    option(
      'bs blocksize',
      BLOCK_SIZE,
      'The size of each I/O. Two or three sizes with commas between them are for reads, writes and trims.',
      { initial: '4096', examples: ['4k', '8k', '64k', '128k', '1m'] },
    ),
    option('direct', BOOLEAN, 'Bypasses the page cache, so that each I/O reaches the storage.'),
    option('rwmixread', SHARE, 'The percentage of reads in a job that both reads and writes.', {
      initial: '50',
      examples: ['70', '50', '30'],
    }),
    option(
      'rwmixwrite',
      SHARE,
      'The percentage of writes in a job that both reads and writes. If `rwmixread` is also set, the later line applies.',
      { initial: '50', examples: ['30', '50', '70'] },
    ),
    option(
      'buffered',
      BOOLEAN,
      'The opposite of `direct`. If both are set, the later line applies.',
      ON,
    ),
    option(
      'bsrange blocksize_range',
      { kind: 'sizeRanges' },
      'Picks the size of each I/O at random from a range, in multiples of the smallest size. It overrides `bs`.',
      { examples: ['4k-64k'] },
    ),
    option(
      'bssplit',
      { ...TEXT, check: checkSizeSplit },
      'Mixes I/O sizes by percentage, as in `4k/70:64k/30`. It overrides `bs`.',
      { examples: ['4k/70:64k/30'] },
    ),
    option(
      'ba blockalign',
      BLOCK_SIZE,
      'Random offsets are multiples of this. Without it, they are multiples of the smallest I/O size.',
    ),
    option(
      'bs_unaligned blocksize_unaligned',
      FLAG,
      'Allows any number of bytes within `bsrange`. Direct I/O usually fails with it.',
    ),
    option(
      'bs_is_seq_rand',
      BOOLEAN,
      'Uses the two sizes of `bs` for sequential and random I/O, instead of for reads and writes.',
    ),
    option(
      'rw_sequencer',
      oneOf({ sequential: 'the following blocks', identical: 'the same block again' }),
      'Which blocks are accessed between two random offsets, when `rw` has a count.',
      { initial: 'sequential' },
    ),
    option(
      'percentage_random',
      { ...PERCENT, slots: 3 },
      'The percentage of a random job’s I/Os that go to a random offset. The others continue where the last one ended.',
      { initial: '100' },
    ),
    option(
      'random_distribution',
      oneOf(
        {
          random: 'all blocks are equally likely',
          zipf: 'a few blocks are hot: zipf:1.2',
          pareto: 'a few blocks are hot: pareto:0.9',
          normal: 'a bell curve: normal:10',
          zoned: 'shares of the file: zoned:80/20:20/80',
          zoned_abs: 'sizes of zones: zoned_abs:80/1g:20/4g',
        },
        { since: { zoned_abs: 3 }, checkSuffix: checkDistribution },
      ),
      'How random offsets are spread over the file.',
      { initial: 'random' },
    ),
    option(
      'random_generator',
      oneOf({
        tausworthe: 'for up to 2³² blocks',
        tausworthe64: 'for larger files',
        lfsr: 'visits each block once, without a map',
      }),
      'The source of random offsets.',
      { initial: 'tausworthe' },
    ),
    option(
      'norandommap',
      FLAG,
      'Picks each offset independently, so a block may be accessed twice or never. Without it, each block is accessed once in a pass.',
    ),
    option(
      'softrandommap',
      BOOLEAN,
      'Continues without the map of visited blocks if there is no memory for it.',
    ),
    option(
      'randrepeat allrandrepeat',
      BOOLEAN,
      'Uses the same random numbers each time that fio is started.',
      ON,
    ),
    option('randseed', { ...COUNT, is64Bit: true }, 'The seed of the random numbers.'),
    option(
      'sprandom',
      BOOLEAN,
      'Brings an SSD to its random steady state in one pass, by overwriting regions in part.',
      { since: 41 },
    ),
    option('spr_num_regions', COUNT, 'The number of regions for `sprandom`.', {
      initial: '100',
      since: 41,
    }),
    option(
      'spr_op',
      { kind: 'fractions', most: 1 },
      'The drive’s spare capacity as a fraction, for `sprandom`.',
      { initial: '0.15', since: 41 },
    ),
    option('spr_cs', SIZE, 'The size of the drive’s cache, for `sprandom`.', {
      ...ZERO,
      since: 42,
    }),
    option('num_range', { ...COUNT, max: 256 }, 'The number of ranges in each trim command.', {
      ...ON,
      since: 37,
    }),
  ]),
  ...topic('Engine and queue', { effects: 'none' }, [
    option(
      'ioengine',
      TEXT,
      'The interface through which I/O is issued. A name that fio does not have is loaded as a library.',
      { initial: 'psync', ...LISTED },
    ),
    option(
      'iodepth',
      { ...COUNT, min: 1 },
      'The queue depth: how many I/Os each copy of the job (see `numjobs`) keeps outstanding. More than 1 needs an asynchronous engine, such as `libaio` with `direct=1`.',
      { ...ON, examples: ['16', '1', '4', '32', '64', '128'] },
    ),
    option(
      'numjobs',
      COUNT,
      'The number of copies (clones) of the job that run at the same time. Each has the full `size`, `iodepth` and rate.',
      { ...ON, examples: ['4', '1', '2', '8'], ...LISTED },
    ),
    option(
      'iodepth_batch iodepth_batch_submit',
      COUNT,
      'How many I/Os are submitted in one call. 0 means `iodepth`.',
      ON,
    ),
    option(
      'iodepth_batch_complete_min iodepth_batch_complete',
      COUNT,
      'The fewest completions that one call waits for. With 0, it does not wait.',
      ON,
    ),
    option('iodepth_batch_complete_max', COUNT, 'The most completions that one call collects.'),
    option(
      'iodepth_low',
      COUNT,
      'Once the queue is full, it drains to this depth before it is filled again.',
    ),
    option(
      'io_submit_mode',
      oneOf({ inline: 'the job itself', offload: 'a pool of threads' }),
      'What submits the I/Os. A pool of threads can keep a fixed rate while the storage stalls.',
      { initial: 'inline' },
    ),
    option(
      'serialize_overlap',
      BOOLEAN,
      'Holds back an I/O while another one to the same blocks is in flight.',
    ),
  ]),
  ...topic('Files', LISTED, [
    option(
      'filename',
      PATHS,
      'The files or devices to use, with colons between them. Write `\\:` for a colon in a name. A job’s own names are added to those of `[global]`.',
      { order: 'last' },
    ),
    option(
      'directory',
      PATHS,
      'The folder of the job’s files. It is put in front of each `filename` that is read after it, even an absolute one. With a list of folders, the clones use them in turn.',
    ),
    option(
      'size',
      AREA,
      'How much of its files each clone uses. A regular file that is shorter is deleted and written again, even by a job that only reads.',
      { examples: ['1g', '256m', '10g', '100%'] },
    ),
    option('io_size io_limit', AREA, 'How much each clone transfers, if that differs from `size`.'),
    option(
      'filesize',
      { ...SIZE, slots: 2, min: 1 },
      'The size of each file, or a range to pick it from at random.',
    ),
    option(
      'nrfiles nr_files',
      COUNT,
      'The number of files that each clone spreads `size` over.',
      ON,
    ),
    option('offset fileoffset', AREA, 'Where in each file the job’s area begins.', ZERO),
    option(
      'offset_increment',
      AREA,
      'The distance between the start offsets of one clone and the next.',
      { ...ZERO, examples: ['25%', '1g'] },
    ),
    option(
      'offset_align',
      SMALL_SIZE,
      'An offset in percent is rounded up to a multiple of this.',
      { since: 2 },
    ),
    option(
      'filename_format',
      PATH,
      'The names of the files if `filename` is not set. `$jobname` is the section’s name, `$jobnum` the clone’s number and `$filenum` the file’s.',
      { initial: '$jobname.$jobnum.$filenum', order: 'last' },
    ),
    option('opendir', PATH, 'Uses all regular files below this folder.'),
    option(
      'unique_filename',
      BOOLEAN,
      'On a fio server, puts the client’s address into file names.',
      ON,
    ),
    option('openfiles', COUNT, 'The most files that are open at one time.'),
    option(
      'file_service_type',
      oneOf('roundrobin sequential random zipf pareto normal', {
        synonyms: { gauss: 'normal' },
        checkSuffix: checkDistribution,
      }),
      'How the next file is chosen. For the first three, a number after a colon is the I/Os to do on each.',
      { initial: 'roundrobin' },
    ),
    option(
      'lockfile',
      oneOf({
        none: 'no lock',
        exclusive: 'one job at a time',
        readwrite: 'many readers or one writer',
      }),
      'How jobs that share a file take turns.',
      { initial: 'none', order: 'first' },
    ),
    option('fill_device fill_fs', BOOLEAN, 'Writes until the device or the file system is full.'),
    option('file_append', BOOLEAN, 'Begins at the current end of each file.'),
    option(
      'overwrite',
      BOOLEAN,
      'Fills a new file before a write job starts, so that its writes replace blocks and allocate none.',
    ),
    option(
      'fallocate',
      oneOf(
        {
          native: 'the system’s own call, if it has one',
          none: 'no space is reserved',
          posix: 'posix_fallocate',
          keep: 'reserves space, and keeps the length',
          truncate: 'only sets the length',
        },
        { synonyms: { 0: 'none', 1: 'posix' }, since: { truncate: 17 } },
      ),
      'How space is reserved for a new file.',
      { initial: 'native' },
    ),
    option(
      'allow_file_create',
      BOOLEAN,
      'With 0, a missing file is an error. A file that is too short is still deleted.',
      ON,
    ),
    option(
      'allow_mounted_write',
      BOOLEAN,
      'Turns off fio’s check against writing to a mounted device.',
    ),
    option(
      'create_on_open',
      BOOLEAN,
      'Does not prepare files in advance. A missing file is created when it is first opened.',
    ),
    option('create_only', BOOLEAN, 'Only creates and fills the files, and does no other I/O.'),
    option(
      'create_serialize',
      BOOLEAN,
      'Prepares the files one job at a time, before any job starts.',
      ON,
    ),
    option('create_fsync', BOOLEAN, 'Flushes each file after it is created.', ON),
    option('pre_read', BOOLEAN, 'Reads the files into the page cache before the job starts.'),
    option(
      'unlink',
      BOOLEAN,
      'Deletes the job’s regular files when it ends, including files that existed before.',
    ),
    option('unlink_each_loop', BOOLEAN, 'Deletes the job’s regular files after each pass.'),
  ]),
  ...topic('Files', {}, [
    option(
      'filetype',
      oneOf('none file block char'),
      'The type of each path, so that fio does not need to check it.',
      { since: 41, unlisted: 'It can make fio delete a device node as if it were a file.' },
    ),
  ]),
  ...topic('Time', { effects: 'none' }, [
    option(
      'runtime timeout',
      SECONDS,
      'The maximum time for which the job is measured. Without `time_based`, the job ends sooner if it has transferred its `size`.',
      { ...ZERO, examples: ['30s', '60s', '5m', '1h'] },
    ),
    option('time_based', FLAG, 'Repeats the workload until `runtime` has passed.'),
    option('ramp_time', SECONDS, 'A warm-up before `runtime`, whose I/O is not counted.', {
      ...ZERO,
      examples: ['5s', '30s'],
    }),
    option(
      'ramp_size',
      { ...SIZE, min: 1 },
      'A warm-up that lasts until this much has been transferred.',
      { since: 42 },
    ),
    option(
      'startdelay',
      { ...SECONDS, slots: 2 },
      'The delay between the start of fio and the start of the job, or a range to pick it from at random.',
      ZERO,
    ),
    option('loops', COUNT, 'How many passes the job makes.', ON),
    option(
      'number_ios',
      { ...COUNT, is64Bit: true },
      'Ends the job after this many I/Os, if nothing ends it sooner.',
      ZERO,
    ),
    option(
      'steadystate ss',
      oneOf('iops iops_slope bw bw_slope lat lat_slope', {
        since: { lat: 42, lat_slope: 42 },
        checkSuffix: checkSteadyLimit,
      }),
      'Ends the job once a figure, or its slope, stays within a limit, as in `iops:2%`.',
    ),
    option(
      'steadystate_duration ss_dur',
      SECONDS,
      'How long the limit of `steadystate` must hold.',
      ZERO,
    ),
    option(
      'steadystate_ramp_time ss_ramp',
      SECONDS,
      'How long to wait before `steadystate` is first checked.',
      ZERO,
    ),
    option(
      'steadystate_check_interval ss_interval',
      SECONDS,
      'The time between two samples for `steadystate`.',
      { ...ON, since: 35 },
    ),
  ]),
  ...topic('Rate', { effects: 'none' }, [
    option(
      'rate_iops',
      { ...COUNT, slots: 3 },
      'The maximum IOPS of each clone. The limit applies to reads, writes and trims separately.',
      { ...ZERO, examples: ['1000'] },
    ),
    option(
      'rate',
      { ...SIZE, slots: 3 },
      'The maximum bytes per second of each clone. The limit applies to reads, writes and trims separately.',
      { ...ZERO, examples: ['100m'] },
    ),
    option(
      'rate_iops_min',
      { ...COUNT, slots: 3 },
      'The minimum IOPS. The job fails if it is slower.',
    ),
    option(
      'rate_min ratemin',
      { ...SIZE, slots: 3 },
      'The minimum bytes per second. The job fails if it is slower.',
    ),
    option(
      'rate_process',
      oneOf({ linear: 'even gaps', poisson: 'random gaps' }),
      'How I/Os are spaced at a fixed rate.',
      { initial: 'linear' },
    ),
    option(
      'rate_cycle ratecycle',
      COUNT,
      'The milliseconds over which a minimum rate is checked.',
      {
        initial: '1000',
      },
    ),
    option(
      'rate_ignore_thinktime',
      BOOLEAN,
      'Does not catch up on the I/Os that were missed during a pause.',
      { since: 3 },
    ),
    option('thinktime', PAUSE, 'A pause between I/Os.', ZERO),
    option('thinktime_spin', PAUSE, 'The part of each pause that keeps the processor busy.', ZERO),
    option('thinktime_blocks', COUNT, 'The I/Os between two pauses.', ON),
    option(
      'thinktime_blocks_type',
      oneOf('complete issue'),
      'Whether `thinktime_blocks` counts completed or issued I/Os.',
      { initial: 'complete', since: 26 },
    ),
    option(
      'thinktime_iotime',
      { ...PAUSE, unit: 'seconds' },
      'How long the job does I/O between two pauses.',
      {
        ...ZERO,
        since: 28,
      },
    ),
    option('thinkcycles', COUNT, 'The rounds of a busy loop between I/Os.', { ...ZERO, since: 37 }),
    option(
      'latency_target',
      MICROSECONDS,
      'Looks for the deepest queue whose latency stays below this.',
    ),
    option('latency_window', MICROSECONDS, 'How long each depth is tried for `latency_target`.'),
    option(
      'latency_percentile',
      { kind: 'fractions', most: 1, max: 100 },
      'The percentage of I/Os that must meet `latency_target`.',
      { initial: '100' },
    ),
    option(
      'latency_run',
      BOOLEAN,
      'Keeps adjusting the queue depth after `latency_target` is met.',
      {
        since: 20,
      },
    ),
    option(
      'max_latency',
      { ...MICROSECONDS, slots: 3 },
      'The job fails at the first I/O that takes longer.',
    ),
    option(
      'flow',
      { ...COUNT, max: 1000 },
      'The job’s weight. Jobs divide the I/Os between them in proportion to their weights.',
      ZERO,
    ),
    option(
      'flow_id',
      COUNT,
      'Jobs with the same number divide their I/Os according to `flow`.',
      ZERO,
    ),
    option(
      'flow_sleep',
      COUNT,
      'The microseconds that a job waits when it is ahead of its share.',
      ZERO,
    ),
  ]),
  ...topic('Caches and flushes', { effects: 'none' }, [
    option(
      'end_fsync',
      BOOLEAN,
      'Flushes the files at the end, so that the time includes writing out the cache.',
    ),
    option('fsync', COUNT, 'Calls fsync after this many writes.', {
      ...ZERO,
      examples: ['1', '32'],
    }),
    option('fdatasync', COUNT, 'Calls fdatasync after this many writes.', {
      ...ZERO,
      examples: ['1', '32'],
    }),
    option(
      'sync',
      oneOf(
        { none: 'writes may be cached', sync: 'O_SYNC', dsync: 'O_DSYNC' },
        { synonyms: { 0: 'none', 1: 'sync' }, since: { none: 24, sync: 24, dsync: 24 } },
      ),
      'Opens the files so that each write returns only after it is on stable storage.',
      { initial: 'none' },
    ),
    option('fsync_on_close', BOOLEAN, 'Flushes a written file each time that it is closed.'),
    option('end_syncfs', BOOLEAN, 'Flushes the whole file system at the end.', { since: 42 }),
    option(
      'sync_file_range',
      oneOf('wait_before write wait_after', { isList: true, checkSuffix: () => undefined }),
      'Calls sync_file_range with these flags, after the number of writes that follows a colon.',
    ),
    option('write_barrier', COUNT, 'Marks one in this many writes as a barrier.', ZERO),
    option('invalidate', BOOLEAN, 'Drops the files from the page cache before each pass.', ON),
    option(
      'fadvise_hint',
      oneOf(
        { 1: 'as rw says', 0: 'no advice', random: '', sequential: '', noreuse: '' },
        { since: { noreuse: 35 } },
      ),
      'The access pattern that is announced to the kernel.',
      ON,
    ),
    option(
      'write_hint',
      oneOf('none short medium long extreme'),
      'Tells the kernel how long written data is expected to live.',
    ),
    option('atomic', BOOLEAN, 'Asks that each write is stored whole or not at all.'),
  ]),
  ...topic('Data and buffers', { effects: 'none' }, [
    option(
      'refill_buffers',
      FLAG,
      'Makes new data for each write. Without it, a buffer is filled once and then reused.',
    ),
    option(
      'scramble_buffers',
      BOOLEAN,
      'Changes a few bytes of a reused buffer before each write, to defeat simple deduplication.',
      ON,
    ),
    option('zero_buffers', FLAG, 'Writes zeros instead of random data.'),
    option(
      'buffer_pattern',
      { ...TEXT, check: checkPattern },
      'The data to write: a number, a `"text"` or the content of a `\'file\'`.',
      LISTED,
    ),
    option(
      'buffer_compress_percentage',
      SHARE,
      'The percentage by which the written data can be compressed.',
      { examples: ['50'] },
    ),
    option(
      'buffer_compress_chunk',
      SMALL_SIZE,
      'The size of the pieces that each compress by that percentage.',
      { initial: '512' },
    ),
    option('dedupe_percentage', SHARE, 'The percentage of writes that repeat earlier data.', {
      examples: ['50'],
    }),
    option(
      'dedupe_mode',
      oneOf({ repeat: 'the last buffer', working_set: 'one of a fixed set' }),
      'Which data a duplicate repeats.',
      { initial: 'repeat', since: 28 },
    ),
    option(
      'dedupe_working_set_percentage',
      PERCENT,
      'The size of the set of repeated buffers, in percent of `size`.',
      { initial: '5', since: 28 },
    ),
    option('dedupe_global', BOOLEAN, 'Shares the set of repeated buffers among the jobs.', {
      since: 31,
    }),
    option(
      'mem iomem',
      oneOf('malloc shm shmhuge mmap mmapshared mmaphuge cudamalloc', {
        checkSuffix: () => undefined,
      }),
      'The kind of memory for the I/O buffers. `mmap` and its variants can be followed by a colon and a path. That file’s content is lost.',
      { initial: 'malloc', ...LISTED },
    ),
    option(
      'iomem_align mem_align',
      SMALL_SIZE,
      'Shifts the I/O buffers from a page boundary by this much.',
      ZERO,
    ),
    option('hugepage-size', SMALL_SIZE, 'The size of the system’s huge pages.'),
    option(
      'lockmem',
      SIZE,
      'Pins this much memory for each clone, so that the page cache cannot use it.',
      ZERO,
    ),
    option('gpu_dev_id', COUNT, 'The GPU that holds the buffers, with `mem=cudamalloc`.', ZERO),
  ]),
  ...topic('Zones and data placement', { effects: 'none' }, [
    option(
      'zonemode',
      oneOf({
        none: 'no zones',
        strided: 'works through one range after another',
        zbd: 'a zoned device, whose zones a write job resets',
      }),
      'How the file is divided into zones.',
      { since: 9 },
    ),
    option('zonesize', SIZE, 'The size of a zone, or the bytes to transfer in each stride.', ZERO),
    option('zonerange', SIZE, 'The length of each stride.', ZERO),
    option('zoneskip', AREA, 'The bytes to skip after each zone.', ZERO),
    option('zonecapacity', SIZE, 'The usable part of each emulated zone.', { ...ZERO, since: 22 }),
    option('read_beyond_wp', BOOLEAN, 'Also reads the part of a zone that is not written yet.', {
      since: 9,
    }),
    option(
      'max_open_zones',
      { ...COUNT, max: 4096 },
      'The most zones that all jobs write at one time.',
      { ...ZERO, since: 9 },
    ),
    option(
      'job_max_open_zones',
      { ...COUNT, max: 4096 },
      'The most zones that this job writes at one time.',
      { ...ZERO, since: 20 },
    ),
    option('ignore_zone_limits', BOOLEAN, 'Ignores the device’s limit on open zones.', {
      since: 28,
    }),
    option(
      'zone_reset_threshold',
      { kind: 'fractions', most: 1, max: 1 },
      'The filled fraction above which zones are reset.',
      { since: 9 },
    ),
    option(
      'zone_reset_frequency',
      { kind: 'fractions', most: 1, max: 1 },
      'How often zones are reset, per write, above `zone_reset_threshold`.',
      { since: 9 },
    ),
    option(
      'recover_zbd_write_error',
      BOOLEAN,
      'Corrects a zone’s write pointer after a failed write.',
      { since: 40 },
    ),
    option(
      'write_zone_remainder',
      BOOLEAN,
      'Fills the last piece of a zone with a write instead of a finish command.',
      { since: 42 },
    ),
    option('fdp', BOOLEAN, 'Uses NVMe Flexible Data Placement.', { since: 34 }),
    option(
      'dataplacement data_placement',
      oneOf('none fdp streams'),
      'The kind of placement hint that writes carry.',
      { initial: 'none', since: 38 },
    ),
    option('plids fdp_pli', TEXT, 'The placement identifiers to use.', { since: 34 }),
    option(
      'plid_select fdp_pli_select',
      oneOf('roundrobin random scheme', { since: { scheme: 38 } }),
      'How the next placement identifier is chosen.',
      { initial: 'roundrobin', since: 36 },
    ),
    option('dp_scheme', PATH, 'A file that assigns placement identifiers to ranges of offsets.', {
      since: 38,
      ...LISTED,
    }),
  ]),
];
