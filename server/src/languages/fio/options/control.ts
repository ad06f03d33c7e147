// The options that order jobs, verify data, report results and change the process or the system.
import { checkErrorList, checkPattern } from './forms';
import {
  BOOLEAN,
  COMMAND,
  COUNT,
  FLAG,
  MICROSECONDS,
  oneOf,
  option,
  PATH,
  PERCENT,
  SMALL_SIZE,
  TEXT,
  topic,
  type FioOption,
} from './option';

const ON = { initial: '1' } as const;
const ZERO = { initial: '0' } as const;
const LISTED = { effects: 'listed' } as const;
const REPORTING = { isReporting: true } as const;
const LOG = { kind: 'text', form: 'path', isOptional: true } as const;
const FRACTIONS = { kind: 'fractions', most: 20 } as const;
const REFUSED = { kind: 'obsolete', isRefused: true } as const;
const IGNORED = { kind: 'obsolete', isRefused: false } as const;
const CHECKSUMS =
  'crc32c md5 crc64 crc32 crc16 crc7 xxhash sha1 sha256 sha512 sha3-224 sha3-256 sha3-384 sha3-512';

export const CONTROL_OPTIONS: readonly FioOption[] = [
  ...topic('Order of jobs', { effects: 'none' }, [
    option(
      'stonewall wait_for_previous',
      FLAG,
      'Starts this job, and the jobs below it, only after all jobs above it have ended. In `[global]`, it makes each job run alone.',
      REPORTING,
    ),
    option('wait_for', TEXT, 'Starts this job only after the named job above it has ended.'),
    option(
      'new_group',
      FLAG,
      'Begins a new group in the report, without waiting for the jobs above.',
      REPORTING,
    ),
    option(
      'exitall',
      FLAG,
      'Ends all jobs of a group when the first one ends. It applies to the whole file, whatever its position and value.',
    ),
    option(
      'exit_what',
      oneOf({
        group: 'the jobs of the same group',
        stonewall: 'the jobs up to the next stonewall',
        all: 'all jobs, including those that have not started',
      }),
      'Which jobs `exitall` ends.',
      { initial: 'group', since: 18 },
    ),
    option('name', TEXT, 'The job’s name in the report, instead of the section name.', REPORTING),
    option('description', TEXT, 'A comment that is shown in fio’s report.', REPORTING),
    option(
      'kb_base',
      oneOf({ 1024: 'k is 1024, and KiB is 1000', 1000: 'k is 1000, and KiB is 1024' }),
      'What the suffixes of sizes mean.',
      { initial: '1024', order: 'first', ...REPORTING },
    ),
  ]),
  ...topic('Verification', { effects: 'none' }, [
    option(
      'verify',
      oneOf(`${CHECKSUMS} pattern pattern_hdr meta null 0`, {
        synonyms: { 'crc32c-intel': 'crc32c' },
        since: { pattern_hdr: 40 },
      }),
      'Puts a checksum or a pattern into each written block, and reads it back. A job that only reads checks what an earlier one wrote.',
      { ...ZERO, ...LISTED },
    ),
    option('do_verify', BOOLEAN, 'Reads the blocks back after writing them.', ON),
    option(
      'verify_only',
      FLAG,
      'Skips the writes, and checks the data that they would have written.',
    ),
    option(
      'verify_backlog',
      { ...COUNT, is64Bit: true },
      'Verifies after this many writes, not only at the end.',
      { examples: ['1024'] },
    ),
    option('verify_backlog_batch', COUNT, 'How many blocks are verified each time.'),
    option(
      'verify_pattern',
      { ...TEXT, check: checkPattern },
      'The data to write and expect: a number, a `"text"`, a `\'file\'`, or `%o` for the block’s offset.',
      LISTED,
    ),
    option(
      'verify_pattern_interval',
      SMALL_SIZE,
      'The pattern starts again after this many bytes.',
      { ...ZERO, since: 40 },
    ),
    option(
      'verify_interval',
      { ...SMALL_SIZE, min: 80 },
      'The bytes that one checksum covers, if that is less than an I/O.',
    ),
    option(
      'verify_offset',
      { ...SMALL_SIZE, min: 40 },
      'The position of the checksum header in a block.',
    ),
    option('verify_fatal', BOOLEAN, 'Ends the job at the first corrupt block.'),
    option(
      'verify_dump',
      BOOLEAN,
      'Saves each corrupt block and its expected data in files.',
      LISTED,
    ),
    option('verify_async', COUNT, 'The number of extra threads that verify.', ZERO),
    option('verify_async_cpus', TEXT, 'The processors for the threads of `verify_async`.'),
    option('verify_state_save', BOOLEAN, 'Records in a file how far a verifying job has written.', {
      ...ON,
      ...LISTED,
    }),
    option(
      'verify_state_load',
      BOOLEAN,
      'Verifies only as far as the file of `verify_state_save` says.',
      LISTED,
    ),
    option('verify_write_sequence', BOOLEAN, 'Also checks each block’s sequence number.', {
      ...ON,
      since: 38,
    }),
    option('verify_header_seed', BOOLEAN, 'Also checks the seed in each block’s header.', {
      ...ON,
      since: 40,
    }),
    option(
      'experimental_verify',
      BOOLEAN,
      'Finds the written blocks by replaying the offsets, instead of keeping a list.',
    ),
    option(
      'trim_percentage',
      PERCENT,
      'The percentage of written blocks that a verifying job trims.',
      { ...ZERO, ...LISTED },
    ),
    option('trim_backlog', { ...COUNT, is64Bit: true }, 'Trims after this many writes.', LISTED),
    option('trim_backlog_batch', COUNT, 'How many blocks are trimmed each time.'),
    option('trim_verify_zero', BOOLEAN, 'Expects trimmed blocks to read as zeros.', ON),
  ]),
  ...topic('Errors', { effects: 'none' }, [
    option(
      'continue_on_error',
      oneOf('none read write io verify all', { synonyms: { 0: 'none', 1: 'all' } }),
      'The kinds of error that are counted but do not end the job.',
      { initial: 'none' },
    ),
    option(
      'ignore_error',
      { ...TEXT, check: checkErrorList },
      'The error codes to ignore, with one list each for reads, writes and verification, as in `EIO,ENOSPC:EIO`.',
    ),
    option('error_dump', BOOLEAN, 'Also prints the errors that do not end the job.', REPORTING),
    option('exitall_on_error', FLAG, 'Ends all jobs when this one fails.'),
  ]),
  ...topic('Reporting', { effects: 'none', ...REPORTING }, [
    option('group_reporting', FLAG, 'Gives one result for all jobs and clones of a group.'),

    option('percentile_list', { ...FRACTIONS, max: 100 }, 'The percentiles of latency to report.', {
      examples: ['50:99:99.9:99.99'],
    }),
    option(
      'clat_percentiles',
      BOOLEAN,
      'Reports percentiles of the time from submission to completion.',
      ON,
    ),
    // It changes what a percentile means, so points with and without it are no repeats.
    option('lat_percentiles', BOOLEAN, 'Reports percentiles of the total latency.', {
      since: 1,
      initial: '0',
      isReporting: false,
    }),
    option('slat_percentiles', BOOLEAN, 'Reports percentiles of the time that submission takes.', {
      since: 18,
    }),
    option(
      'unified_rw_reporting',
      oneOf('none mixed both', {
        synonyms: { 0: 'none', 1: 'mixed', 2: 'both' },
        since: { none: 27, mixed: 27, both: 27, 2: 27 },
      }),
      'Reports reads, writes and trims as one sum, or both ways.',
      { initial: 'none' },
    ),
    option(
      'significant_figures',
      { ...COUNT, min: 1, max: 10 },
      'The number of significant digits in the normal output.',
      { initial: '4', since: 3 },
    ),
    option(
      'unit_base',
      oneOf({ 0: 'chosen by the engine', 8: 'bytes', 1: 'bits' }),
      'The unit of throughput in the normal output.',
      { ...ZERO, order: 'first' },
    ),
    option('disk_util', BOOLEAN, 'Reports how busy the devices were.', ON),
    option('block_error_percentiles', BOOLEAN, 'Reports after how many trims blocks failed.'),
    option('job_start_clock_id', COUNT, 'The clock for the job’s start time.', { since: 36 }),
  ]),
  ...topic('Reporting', { effects: 'none' }, [
    option('stats', BOOLEAN, 'With 0, the job runs but is left out of the report.', ON),
    option('gtod_reduce', BOOLEAN, 'Reads the clock far less often, and so measures no latency.'),
    option('disable_lat', BOOLEAN, 'Does not measure the total latency.'),
    option('disable_clat', BOOLEAN, 'Does not measure the time from submission to completion.'),
    option('disable_slat', BOOLEAN, 'Does not measure the time that submission takes.'),
    option('disable_bw_measurement disable_bw', BOOLEAN, 'Does not sample the throughput.'),
    option('clocksource', oneOf('cpu clock_gettime gettimeofday'), 'The clock that times I/Os.'),
    option('gtod_cpu', COUNT, 'A processor that does nothing but read the clock for all jobs.'),
  ]),
  ...topic('Logs', { effects: 'none', ...REPORTING }, [
    option(
      'write_bw_log',
      LOG,
      'Logs the throughput to `NAME_bw.N.log`. NAME is the value, or else the job’s name.',
      LISTED,
    ),
    option('write_iops_log', LOG, 'Logs the IOPS to `NAME_iops.N.log`.', LISTED),
    option(
      'write_lat_log',
      LOG,
      'Logs latencies to `NAME_lat.N.log`, and likewise for `slat` and `clat`.',
      LISTED,
    ),
    option(
      'write_hist_log',
      LOG,
      'Logs histograms of the latency to `NAME_clat_hist.N.log`.',
      LISTED,
    ),
    option('write_iolog', PATH, 'Appends each I/O to this file, for a later replay.', LISTED),
    option(
      'log_avg_msec',
      COUNT,
      'The milliseconds that one log entry covers. With 0, each I/O gets an entry.',
      { ...ZERO, examples: ['1000'] },
    ),
    option(
      'log_window_value log_max_value',
      oneOf('avg max both', {
        synonyms: { 0: 'avg', 1: 'max' },
        since: { avg: 37, max: 37, both: 37 },
      }),
      'What an entry holds for its period.',
      { initial: 'avg' },
    ),
    option('log_hist_msec', COUNT, 'The milliseconds that one histogram covers.', {
      ...ZERO,
      examples: ['1000'],
    }),
    option(
      'log_hist_coarseness',
      { ...COUNT, max: 6 },
      'Each step halves the number of a histogram’s buckets.',
      ZERO,
    ),
    option('per_job_logs', BOOLEAN, 'With 0, jobs append to one log, whose name has no number.', {
      ...ON,
      ...LISTED,
    }),
    option('log_offset', BOOLEAN, 'Adds the I/O’s offset to each entry.'),
    option('log_prio', BOOLEAN, 'Adds the I/O’s full priority to each entry.', { since: 28 }),
    option('log_issue_time', BOOLEAN, 'Adds the time at which the I/O was issued to each entry.', {
      since: 38,
    }),
    option(
      'log_entries',
      { ...COUNT, min: 1024, max: 1024 ** 2 },
      'The number of log entries for which memory is reserved at the start.',
      { initial: '1024', since: 29 },
    ),
    option(
      'log_compression',
      { ...SMALL_SIZE, min: 1024, max: 2 ** 29 },
      'Compresses logs in memory, in pieces of this size.',
    ),
    option('log_compression_cpus', TEXT, 'The processors that compress logs.'),
    option(
      'log_store_compressed',
      BOOLEAN,
      'Saves logs compressed, with the ending `.fz`.',
      LISTED,
    ),
    option(
      'log_unix_epoch',
      BOOLEAN,
      'Counts the times in logs from 1970 instead of from the job’s start.',
    ),
    option('log_alternate_epoch', BOOLEAN, 'Takes the times in logs from another clock.', {
      since: 30,
    }),
    option(
      'log_alternate_epoch_clock_id',
      COUNT,
      'The ID of the clock for `log_alternate_epoch`.',
      { since: 30 },
    ),
    option('bwavgtime', COUNT, 'The milliseconds of each sample of the throughput.', {
      initial: '500',
    }),
    option('iopsavgtime', COUNT, 'The milliseconds of each sample of the IOPS.', {
      initial: '500',
    }),
  ]),
  ...topic(
    'Replay',
    {
      unlisted: 'The log decides which files are read and written, so BenchLens cannot check them.',
    },
    [
      option(
        'read_iolog',
        { kind: 'text', form: 'paths' },
        'Replays the I/Os of a log or a blktrace file on the files that it names. `rw` is ignored.',
      ),
      option(
        'merge_blktrace_file',
        PATH,
        'Merges the traces of `read_iolog` into this file, and replays that.',
        { since: 11 },
      ),
    ],
  ),
  ...topic('Replay', { effects: 'none' }, [
    option('replay_redirect', PATH, 'Sends all replayed I/Os to this file or device.'),
    option('read_iolog_chunked', BOOLEAN, 'Reads the log piece by piece.', { since: 9 }),
    option('replay_no_stall', BOOLEAN, 'Replays at full speed, without the log’s pauses.'),
    option('replay_time_scale', { ...COUNT, min: 1 }, 'The speed of the replay, in percent.', {
      initial: '100',
      since: 6,
    }),
    option('replay_scale', COUNT, 'Divides the replayed offsets by this.', ON),
    option(
      'replay_align',
      { ...SMALL_SIZE, isPowerOfTwo: true },
      'Rounds replayed offsets down to a multiple of this.',
    ),
    option(
      'replay_skip',
      oneOf('read write trim sync', { isList: true }),
      'The kinds of I/O that are not replayed.',
      { since: 7 },
    ),
    option('merge_blktrace_scalars', FRACTIONS, 'The speed of each merged trace, in percent.', {
      since: 11,
    }),
    option('merge_blktrace_iters', FRACTIONS, 'How often each merged trace is repeated.', {
      since: 11,
    }),
  ]),
  ...topic('Process and system', { effects: 'none' }, [
    option('thread', FLAG, 'Runs the clones as threads instead of processes.'),
    option('cpus_allowed', TEXT, 'The processors that the job may use, as in `0-3,8`.', {
      examples: ['0-3'],
    }),
    option(
      'cpus_allowed_policy',
      oneOf({
        shared: 'each clone may use all the processors',
        split: 'each clone gets one processor',
      }),
      'How clones share `cpus_allowed`.',
      { initial: 'shared', order: 'first' },
    ),
    option(
      'cpumask',
      { ...COUNT, keepsLast: true },
      'The processors that the job may use, as a bit mask.',
    ),
    option('numa_cpu_nodes', TEXT, 'The NUMA nodes whose processors the job may use.'),
    option(
      'numa_mem_policy',
      TEXT,
      'The NUMA nodes that the job’s memory comes from, as in `bind:0`.',
    ),
    option(
      'nice',
      { ...COUNT, min: -20, max: 19 },
      'The job’s priority for the processor. A lower number comes first.',
      ZERO,
    ),
    option(
      'prioclass',
      { ...COUNT, max: 3 },
      'The class of its I/O priority: 1 is real time, 2 is best effort and 3 is idle.',
    ),
    option(
      'prio',
      { ...COUNT, max: 7 },
      'The job’s I/O priority within its class. A lower number comes first.',
    ),
    option(
      'priohint',
      { ...COUNT, max: 1023 },
      'A hint to the device that goes with the I/O priority.',
      { since: 36 },
    ),
    option('uid', COUNT, 'The user that the job runs as. It is not inherited from `[global]`.'),
    option('gid', COUNT, 'The group that the job runs as. It is not inherited from `[global]`.'),
    option('comm', TEXT, 'The name of the job’s process.', { since: 42, ...REPORTING }),
    option(
      'exec_prerun',
      COMMAND,
      'A shell command that each clone runs before its I/O. Its output goes to `NAME.prerun.txt`.',
      LISTED,
    ),
    option(
      'exec_postrun',
      COMMAND,
      'A shell command that each clone runs after its I/O. Its output goes to `NAME.postrun.txt`.',
      LISTED,
    ),
    option(
      'cgroup_weight',
      { ...COUNT, min: 100, max: 1000 },
      'The I/O weight of the job’s `cgroup`.',
    ),
    option('cgroup_nodelete', BOOLEAN, 'Keeps the control group after the job ends.'),
  ]),
  ...topic('Process and system', {}, [
    option(
      'cgroup',
      TEXT,
      'Puts the job into this control group, which is created if it is missing.',
      {
        unlisted: 'It creates and removes control groups.',
      },
    ),
    option('ioscheduler', TEXT, 'Sets the device’s I/O scheduler, and does not set it back.', {
      unlisted:
        'It changes the device’s scheduler and does not restore it. Remove it, and set the scheduler before the run.',
    }),
    option('profile', TEXT, 'Runs one of fio’s built-in sets of jobs.', {
      unlisted: 'Its jobs and their files are not in the job file, so BenchLens cannot check them.',
    }),
  ]),
  ...topic('Options of built-in profiles', { effects: 'none', isForProfile: true, ...REPORTING }, [
    option('dir', PATH, 'The folder for `profile=tiobench`.'),
    option('block', SMALL_SIZE, 'The I/O size for `profile=tiobench`.', { initial: '4096' }),
    option('threads', COUNT, 'The number of threads for `profile=tiobench`.'),
    option('numruns', COUNT, 'The number of passes for `profile=tiobench`.'),
    option('device-names', TEXT, 'The devices for `profile=act`.'),
    option('load', COUNT, 'The multiple of the basic load for `profile=act`.', ON),
    option('test-duration', MICROSECONDS, 'How long `profile=act` runs.', { initial: '24h' }),
    option('threads-per-queue', COUNT, 'The reading threads of each device for `profile=act`.', {
      initial: '8',
    }),
    option('read-req-num-512-blocks', COUNT, 'The sectors of each read for `profile=act`.', {
      initial: '3',
    }),
    option('large-block-op-kbytes', COUNT, 'The size of the large I/Os for `profile=act`.', {
      initial: '131072',
    }),
    option('prep', FLAG, 'Makes `profile=act` prepare its devices.'),
  ]),
  ...topic('Obsolete', { effects: 'none', ...REPORTING }, [
    option('percentage_sequential', REFUSED, 'Use `percentage_random`.'),
    option('rwmixcycle', REFUSED, 'fio now chooses the direction for each I/O.'),
    option('use_os_rand', REFUSED, 'Use `random_generator`.'),
    option('verifysort', IGNORED, 'fio now decides the order of verification itself.'),
    option('verifysort_nr', IGNORED, 'fio now decides the order of verification itself.'),
    option('flow_watermark', IGNORED, '`flow` is now a weight, and needs no limit.'),
  ]),
];
