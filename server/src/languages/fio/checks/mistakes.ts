// Jobs that fio runs, and that measure something else than their author meant.
import type { Fix } from '#common/finding';
import { groupBy } from '#common/lists';
import { lineBreakOf } from '#common/source';
import { counted, shortened, sizeText } from '#common/words';
import { replacement } from '#server/languages/shared/findings';
import type { FioReporter } from '../findings';
import {
  areaBytes,
  countClones,
  countFiles,
  depthOf,
  directionsOf,
  doesIo,
  hasDefaultFiles,
  isMixed,
  isOn,
  isTimed,
  knows,
  label,
  listBlockSizes,
  listNamedFiles,
  numberOf,
  textOf,
  usesFiles,
  verifies,
  type Job,
} from '../model/job';
import type { JobFile } from '../model/jobFile';
import {
  engineOf,
  findLastingShare,
  neutralShare,
  isSetting,
  pathsOf,
  storedValue,
  valueOf,
  type AppliedOption,
} from '../model/state';
import { listCommentedFlags } from '../model/text';
import { spellSize } from '../options/valueText';
import { formatName, isDevicePath, listDataEffects, originIn } from '../planning/files';
import { lineSpan, valueSpan, type JobFileLine } from '../syntax/parse';
import { addBelow, removeLine, rewrite, setOption } from './edits';
import { checkColons } from './readings';

type JobCheck = (job: Job, report: FioReporter) => void;

const JOB_CHECKS: readonly JobCheck[] = [
  checkLibaio,
  checkVerification,
  checkClones,
  checkNames,
  checkDevices,
  checkCache,
  checkData,
];

export function checkMistakes(file: JobFile, report: FioReporter): void {
  checkRepeats(file, report);
  checkLastingShares(file, report);
  checkIneffective(file, report);
  checkAllColons(file, report);
  const flags = listCommentedFlags(file);
  const checks =
    flags.has('size') || flags.has('filename') ? JOB_CHECKS : [...JOB_CHECKS, checkSize];
  for (const job of file.jobs) for (const check of checks) check(job, report);
}

function checkAllColons({ jobs }: JobFile, report: FioReporter): void {
  const settings = new Set<AppliedOption | undefined>();
  for (const job of jobs.filter(usesFiles)) {
    settings.add(job.settings.get('directory'));
    for (const { filename } of job.files) settings.add(filename);
  }
  for (const setting of settings) if (setting) checkColons(setting, report);
}

/** Replacing an included line is what includes are for. */
function checkRepeats({ assignments }: JobFile, report: FioReporter): void {
  for (const later of assignments) {
    const { replaces: earlier, line, section } = later;
    if (
      !isSetting(later) ||
      earlier?.section !== section ||
      earlier.line.source !== line.source ||
      earlier.line === line
    )
      continue;
    const { option } = later;
    if (
      ['filename', 'opendir', 'description'].includes(option.name) ||
      /^,|,$|,,/.test(later.text ?? '')
    )
      continue;
    if (isSameValue(earlier, later)) continue;
    // A percentage either stays in force, or is there to end an earlier one.
    if (typeof later.value === 'number' && String(earlier.value).endsWith('%')) continue;
    const message = `This line has no effect, because ${later.name} on line ${line.number} replaces it. Remove one of the two lines.`;
    report.add('repeated-option', lineSpan(earlier.line), message, {
      fix: removeLine(earlier.line),
    });
  }
}

function checkLastingShares({ assignments }: JobFile, report: FioReporter): void {
  for (const setting of assignments.filter(isSetting)) {
    const share = findLastingShare(setting);
    if (!share) continue;
    const { name } = setting.option;
    const result = name.startsWith('offset')
      ? 'this line does not replace it'
      : `the job uses only that percentage of this ${name}`;
    const message = `An earlier ${name}=${String(share.value)} still applies, so ${result}. Put ${name}=${neutralShare(name)} above this line.`;
    report.add('ignored-option', lineSpan(setting.line), message);
  }
}

function isSameValue(earlier: AppliedOption, later: AppliedOption): boolean {
  if (earlier.unknown ?? later.unknown) return earlier.text === later.text;
  return String(storedValue(earlier)) === String(storedValue(later));
}

/** A global line is reported only if it is in vain for every job that inherits it. */
function checkIneffective(file: JobFile, report: FioReporter): void {
  const { jobs } = file;
  const inAll = (
    key: string,
    isInVain: (job: Job) => boolean,
    tell: (job: Job, setting: AppliedOption) => void,
  ): void => {
    const users = groupBy(
      jobs.filter(({ settings }) => settings.has(key)),
      ({ settings }): JobFileLine | undefined => settings.get(key)?.line,
    );
    for (const own of users.values()) {
      const job = own.at(-1);
      const setting = job?.settings.get(key);
      if (job && setting && own.every(isInVain)) tell(job, setting);
    }
  };
  const isSynchronous = (job: Job): boolean =>
    knows(job, 'ioengine', 'io_submit_mode') &&
    depthOf(job) === 1 &&
    !(engineOf(job) === 'vsync' && numberOf(job, 'iodepth_batch') !== 1);
  inAll('iodepth', isSynchronous, (job, setting) => {
    const hasFlag = listCommentedFlags(file).has('ioengine') && !job.settings.has('ioengine');
    if (numberOf(job, 'iodepth') <= 1 || hasFlag) return;
    const which = job.settings.has('ioengine')
      ? `The ${engineOf(job)} engine`
      : 'The default engine, psync,';
    const message = `${which} does one I/O at a time, so the queue depth is 1. Use an asynchronous engine such as libaio, or raise numjobs.`;
    const fixes = usesFiles(job)
      ? ['io_uring', 'libaio'].map((engine) =>
          setOption(job, 'ioengine', `ioengine=${engine}`, setting),
        )
      : [];
    report.add('depth-ignored', lineSpan(setting.line), message, {
      fixes: [...fixes, removeLine(setting.line)],
    });
  });
  inAll(
    'rwmixread',
    (job) => knows(job, 'rw') && !isMixed(job),
    (job, setting) => {
      const { reads, writes, isRandom } = directionsOf(job);
      const isTrue = valueOf(job, 'rwmixread') === (reads ? 100 : 0);
      if (setting.unknown || isTrue || !(reads || writes)) return;
      const message = `The read/write mix has no effect, because ${label(job)} only ${reads ? 'reads' : 'writes'}. For a mix, use rw=randrw or rw=rw.`;
      report.add('mix-ignored', lineSpan(setting.line), message, {
        fixes: [
          setOption(job, 'rw', isRandom ? 'rw=randrw' : 'rw=rw', setting),
          removeLine(setting.line),
        ],
      });
    },
  );
  inAll(
    'time_based',
    (job) => isOn(job, 'time_based') && knows(job, 'runtime') && numberOf(job, 'runtime') === 0,
    (job, setting) => {
      const message = 'time_based needs runtime. Without it, fio makes one pass over the files.';
      report.add('time-based-without-runtime', lineSpan(setting.line), message, {
        fixes: [setOption(job, 'runtime', 'runtime=60s', setting), removeLine(setting.line)],
      });
    },
  );
  const mayEndEarly = (job: Job): boolean =>
    knows(job, 'time_based') &&
    doesIo(job) &&
    !['time_based', 'loops', 'io_size', 'number_ios', 'read_iolog', 'verify'].some((key) =>
      job.settings.has(key),
    );
  inAll('runtime', mayEndEarly, (_, setting) => {
    if (setting.value === 0) return;
    const message =
      'Without time_based, runtime is only an upper limit: the job ends after one pass over its files. Add time_based to run for the whole time.';
    report.add('runtime-is-a-limit', lineSpan(setting.line), message, {
      fix: addBelow(setting.line, 'time_based'),
    });
  });
  const replacesBs = (job: Job): string | undefined =>
    ['bssplit', 'bsrange'].find(
      (key) => job.settings.has(key) && !job.settings.get(key)?.text?.includes(','),
    );
  inAll(
    'bs',
    (job) => replacesBs(job) !== undefined,
    (job, { line }) => {
      report.add(
        'ignored-option',
        lineSpan(line),
        `bs has no effect, because ${replacesBs(job)} sets the sizes of ${label(job)}.`,
        { fix: removeLine(line) },
      );
    },
  );
  const missesFiles = (job: Job): boolean =>
    job.files.length > 0 &&
    job.files.every(({ directory }) => directory !== job.settings.get('directory'));
  inAll('directory', missesFiles, (_, { line }) => {
    const message =
      'directory has no effect, because filename is set in an earlier section. Move filename into this section.';
    report.add('ignored-option', lineSpan(line), message, { fix: removeLine(line) });
  });
  inAll(
    'gtod_reduce',
    (job) => isOn(job, 'gtod_reduce'),
    (_, { line }) => {
      report.add(
        'no-latency',
        lineSpan(line),
        'With gtod_reduce=1, fio does not measure latency. Remove this line if you need latency figures.',
        {
          fix: removeLine(line),
        },
      );
    },
  );
}

function checkLibaio(job: Job, report: FioReporter): void {
  if (
    engineOf(job) !== 'libaio' ||
    !knows(job, 'direct') ||
    isOn(job, 'direct') ||
    depthOf(job) <= 1
  )
    return;
  if (textOf(job, 'io_submit_mode') === 'offload') return;
  const message = `Without direct=1, libaio does one I/O at a time, so ${label(job)} has a queue depth of 1. Add direct=1.`;
  const fixes = [
    setOption(job, 'direct', 'direct=1', job.settings.get('ioengine')),
    setOption(job, 'ioengine', 'ioengine=io_uring'),
  ];
  report.add('buffered-libaio', originIn(job, 'direct', 'ioengine').span, message, { fixes });
}

function checkVerification(job: Job, report: FioReporter): void {
  if (
    !isTimed(job) ||
    !verifies(job) ||
    !isOn(job, 'do_verify') ||
    !knows(job, 'rw', 'verify', 'verify_backlog') ||
    isOn(job, 'verify_only')
  )
    return;
  const { reads, writes } = directionsOf(job);
  const setting = job.settings.get('verify');
  const { span } = originIn(job, 'verify', 'verify_pattern');
  if (writes && !reads && numberOf(job, 'verify_backlog') === 0) {
    const message = `${label(job)} writes for all of its runtime, so it may never read anything back. Add verify_backlog, or remove time_based.`;
    report.add('never-verified', span, message, {
      fix: setOption(job, 'verify_backlog', 'verify_backlog=1024', setting),
    });
  } else if (reads && !writes) {
    const message = `${label(job)} verifies its files once and then stops. time_based does not make it repeat.`;
    report.add('never-verified', span, message, { severity: 'info' });
  }
}

function checkClones(job: Job, report: FioReporter): void {
  const clones = countClones(job);
  const numjobs = job.settings.get('numjobs');
  if (clones === 1 || !numjobs || !usesFiles(job)) return;
  const area = areaBytes(job);
  if (hasDefaultFiles(job) && !isDevicePath(job.section.name)) {
    const format = job.settings.get('filename_format');
    const directory = job.settings.get('directory');
    const folders = directory ? pathsOf(directory).length : 1;
    if (
      format &&
      !format.unknown &&
      formatName(job, 0, 0) === formatName(job, 1, 0) &&
      folders < clones
    ) {
      const message = `All ${clones} copies of this job (numjobs) get the same file names, and fio gives each file only to the first copy. Add $jobnum to the format, or share the files with filename.`;
      report.add('clones-without-file', valueSpan(format.line), message, {
        fix: rewrite(format, `filename_format=${format.text}.$jobnum`),
      });
    } else if (area) {
      const message = `Each of the ${clones} copies of ${label(job)} (numjobs) uses its own ${sizeText(area)}, so together they need ${sizeText(area * clones)}.`;
      report.add('size-per-clone', originIn(job, 'size', 'filesize').span, message);
    }
    return;
  }
  const isSpread =
    job.settings.has('offset_increment') ||
    job.settings.has('read_iolog') ||
    isOn(job, 'file_append') ||
    textOf(job, 'zonemode') === 'zbd' ||
    (countFiles(job) !== 1 && job.settings.has('file_service_type'));
  if (isSpread || !knows(job, 'rw', 'offset_increment') || directionsOf(job).isRandom) return;
  const message = `The ${clones} copies of ${label(job)} (numjobs) access the same blocks in the same order, so a cache can serve all but one of them. Give each copy its own area with offset_increment.`;
  report.add('clones-overlap', lineSpan(numjobs.line), message, { fix: divideArea(job, clones) });
}

/** The file keeps its length, since fio would lay out anew one that has become too short. */
function divideArea(job: Job, clones: number): Fix | undefined {
  const size = job.settings.get('size');
  const block = Math.max(...listBlockSizes(job));
  const bytes = Math.floor(numberOf(job, 'size') / clones / block) * block;
  const isWhole = !size || size.value === '100%';
  if (countFiles(job) !== 1 || job.settings.has('filesize') || size?.uses.length) return undefined;
  if (isWhole ? clones > 100 : !(bytes > 0)) return undefined;
  const part = isWhole ? `${Math.floor(100 / clones)}%` : spellSize(bytes, size.base ?? 1024);
  const texts = [`size=${part}`, `offset_increment=${part}`];
  if (size?.section !== job.section) return addBelow(job.section.header, ...texts);
  const text = texts.join(lineBreakOf(size.line.source.text));
  return replacement(`Change to ${texts.join(' and ')}`, lineSpan(size.line), text);
}

function checkNames(job: Job, report: FioReporter): void {
  if (!usesFiles(job)) return;
  const files = listNamedFiles(job);
  let previous: AppliedOption | undefined;
  for (const { filename, directory: prefix, path } of files) {
    if (filename === previous) continue;

    if (previous && previous.section !== filename.section) {
      const message = `This name is added to the filename on line ${previous.line.number} and does not replace it, so ${label(job)} uses ${counted(files.length, 'file')}.`;
      report.add('surprising-files', lineSpan(filename.line), message);
    } else if (prefix && prefix.text !== '/' && filename.text?.trimStart().startsWith('/')) {
      const message = `fio puts directory in front of the file name even if the name is an absolute path, so the file is ${shortened(path, 100)}.`;
      report.add('surprising-files', lineSpan(filename.line), message, {
        fix:
          prefix.section === filename.section
            ? { ...removeLine(prefix.line), title: 'Remove directory' }
            : undefined,
      });
    }
    previous = filename;
  }
}

function checkSize(job: Job, report: FioReporter): void {
  const needsSize =
    engineOf(job) === 'null' ||
    (usesFiles(job) &&
      hasDefaultFiles(job) &&
      !job.section.name.includes('/') &&
      !job.settings.has('filename_format'));
  if (
    !needsSize ||
    job.isIncomplete ||
    ['size', 'filesize', 'fill_device', 'read_iolog'].some((key) => job.settings.has(key))
  )
    return;
  // A line that fio refuses has its own finding.
  if (job.assignments.some((assignment) => !isSetting(assignment))) return;
  const message = `fio cannot tell how much data ${label(job)} should use, because it has no size and no file or device. Add size or filename.`;
  report.add('missing-size', originIn(job).span, message, {
    fix: addBelow(job.section.header, 'size=1g'),
  });
}

function checkDevices(job: Job, report: FioReporter): void {
  if (!usesFiles(job)) return;
  const directory = job.settings.get('directory');
  if (
    directory &&
    /^\/dev\/(sd|vd|xvd|nvme|md|dm-|loop|pmem|mapper\/.)/.test(directory.text ?? '')
  ) {
    const message =
      'directory must be a folder in which fio can create files. For a device, use filename.';
    report.add('file-in-dev', lineSpan(directory.line), message, {
      fix: rewrite(directory, `filename=${directory.text}`),
    });
  }
  const device = listNamedFiles(job).find(
    ({ path }) => isDevicePath(path) && !/^\/dev\/(null|zero|u?random)$/.test(path),
  );
  if (!device || !isOn(job, 'allow_file_create') || !listDataEffects(job).includes('layout'))
    return;
  const message =
    'If this device does not exist, fio creates a regular file at its path and measures memory instead. Add allow_file_create=0 to prevent that.';
  const fix = setOption(job, 'allow_file_create', 'allow_file_create=0', device.filename);
  report.add('file-in-dev', valueSpan(device.filename.line), message, { severity: 'hint', fix });
}

/** A job that says `direct=0` means it. */
function checkCache(job: Job, report: FioReporter): void {
  if (
    !usesFiles(job) ||
    job.isIncomplete ||
    job.settings.has('direct') ||
    !knows(job, 'rw') ||
    isOn(job, 'create_only') ||
    isOn(job, 'pre_read')
  )
    return;
  if (engineOf(job) === 'mmap' || (engineOf(job) === 'libaio' && depthOf(job) > 1)) return;
  const { reads, writes } = directionsOf(job);
  const flushes = ['end_fsync', 'fsync', 'fdatasync', 'sync', 'fsync_on_close', 'end_syncfs'].some(
    (key) => job.settings.has(key),
  );
  if (!reads && (!writes || flushes)) return;
  const message = `${label(job)} uses the page cache, so it may measure memory instead of storage. Add direct=1, or direct=0 if you want the cache.`;
  const fixes = [
    addBelow(job.section.header, 'direct=1'),
    reads ? undefined : addBelow(job.section.header, 'end_fsync=1'),
  ];
  report.add('page-cache', originIn(job).span, message, { fixes });
}

function checkData(job: Job, report: FioReporter): void {
  const rw = job.settings.get('rw');
  if (!rw || job.isIncomplete || !usesFiles(job)) return;
  const { reads, isRandom } = directionsOf(job);
  const choosesData = [
    'refill_buffers',
    'zero_buffers',
    'buffer_pattern',
    'buffer_compress_percentage',
    'dedupe_percentage',
    'scramble_buffers',
    'verify',
  ].some((key) => job.settings.has(key));
  if (isMixed(job) && !choosesData && valueOf(job, 'rwmixread') !== 100) {
    const message =
      'This job writes the data that it has just read, so storage that compresses or deduplicates looks faster. Add refill_buffers to write new data.';
    report.add('reused-buffers', valueSpan(rw.line), message, {
      fix: addBelow(rw.line, 'refill_buffers'),
    });
  }
  const amount = numberOf(job, 'io_size');
  const isPart =
    numberOf(job, 'number_ios') > 0 || (amount > 0 && amount < (areaBytes(job) ?? Infinity));
  if (
    reads &&
    isRandom &&
    isPart &&
    !job.settings.has('randrepeat') &&
    !job.settings.has('randseed')
  ) {
    const message =
      'This job reads the same blocks in every run, and a cache may still hold them. Add randrepeat=0 to read different blocks each time.';
    report.add('same-offsets', valueSpan(rw.line), message, {
      fix: addBelow(rw.line, 'randrepeat=0'),
    });
  }
}
