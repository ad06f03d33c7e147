// What holds for raw and file system runs alike.
import { LATEST_VERSION } from '#common/configuration/vdbenchVersions';
import { counted, durationText, grouped } from '#common/words';
import type { Reporter } from '../findings';
import { LIMITS } from '../limits';
import { pathOf } from '../model/copies';
import {
  itemSpan,
  keywordSpan,
  label,
  listIn,
  numberOf,
  numbersIn,
  original,
  ownSetting,
  setting,
  settingSpan,
  valueSpan,
  type Definition,
  type Item,
} from '../model/definition';
import {
  hasVariableRate,
  intervalOf,
  RATE_KEY,
  skipsOwnRuns,
  runCount,
  type RdJob,
} from '../model/jobs';
import { RATE_LIST } from '../model/meaning';
import type { Profile } from '../model/profile';
import { computeSkews, flagsItem, isDirect, operationsOf, movesData } from '../model/storage';
import { appendItem, removeItem } from './edits';

export function checkRuns(profile: Profile, report: Reporter): void {
  for (const rd of profile.sections.rd) checkKind(rd, profile, report);
  let runs = 0;
  for (const job of profile.jobs) {
    if (job.rd.hasBadItem) continue;
    checkTimes(job.rd, profile, report);
    checkRate(job.rd, profile, report);
    if (job.isValid) checkSkews(job, report);
    const before = runs;
    runs += runCount(job, profile);
    if (runs > LIMITS.runs && before <= LIMITS.runs) {
      const message = `With this rd, the profile has ${grouped(runs)} points, but BenchLens plans at most ${grouped(LIMITS.runs)}. Use fewer values in the loops.`;
      report.add('too-many-runs', settingSpan(job.rd), message);
    }
  }
}

/** Advice for storage that some run reads or writes through the page cache. */
export function checkCaching(profile: Profile, report: Reporter): void {
  const advised = new Set<Definition>();
  for (const job of profile.jobs) {
    if (!job.isValid || (profile.kind === 'file' && skipsOwnRuns(job.rd))) continue;
    for (const { definition, targets } of job.workloads) {
      if (profile.kind === 'file' && !operationsOf(job, definition).some(movesData)) continue;
      const needsAdvice = (storage: Definition): boolean =>
        !isDirect(flagsItem(job.rd, definition, storage)?.value) && !advised.has(original(storage));
      if (!targets.distinct.some(needsAdvice)) continue;
      for (const storage of targets.members) {
        if (!needsAdvice(storage)) continue;
        advised.add(original(storage));
        reportBufferedIo(storage, flagsItem(job.rd, definition, storage), report);
      }
    }
  }
}

/** Keywords of the other kind of profile. */
function checkKind(
  rd: Definition,
  { kind, environment, isIncomplete, catalogs }: Profile,
  report: Reporter,
): void {
  // A file of rds alone does not show which kind of profile includes it.
  if (isIncomplete || (kind === 'raw' && catalogs.sd.members.length === 0)) return;
  for (const item of rd.items) {
    const { keyword } = item;
    if (!keyword || item.value === undefined) continue;
    if (kind === 'file' && item.key.startsWith('maxdata') && Number(item.value) < 100) {
      report.add(
        'invalid-value',
        valueSpan(item),
        'In a file system run, this must be a size such as 10g, not a percentage.',
      );
    }
    if ((keyword.only ?? kind) === kind) continue;
    const kindText = kind === 'raw' ? 'raw' : 'file system';
    if (keyword.type.unit === 'rate' && environment.version === LATEST_VERSION) {
      const message = `A ${kindText} run takes ${RATE_KEY[kind]}=, not ${keyword.name}=.`;
      report.add('misplaced-keyword', keywordSpan(item), message, { write: RATE_KEY[kind] });
    } else if (keyword.type.refersTo === undefined || setting(rd, kind === 'raw' ? 'wd' : 'fwd')) {
      const repeats = keyword.loop !== undefined && listIn(item.value).length > 1;
      const message = `${keyword.name}= has no effect in a ${kindText} run${repeats ? ', except that it repeats the same point' : ''}.`;
      report.add('no-effect', itemSpan(item), message, { fix: removeItem(item) });
    }
  }
}

function checkTimes(rd: Definition, { isReplay }: Profile, report: Reporter): void {
  const hasNoLimit = isReplay && !setting(rd, 'elapsed');
  const elapsed = numberOf(rd, 'elapsed') ?? 0;
  const warmup = numberOf(rd, 'warmup') ?? 0;
  const interval = intervalOf(rd);
  if (!hasNoLimit && !(interval !== 0 && elapsed / interval >= 2)) {
    reportTiming(rd, 'elapsed', 'at least twice', report);
  } else if (!hasNoLimit && elapsed % interval !== 0) {
    reportTiming(rd, 'elapsed', 'a multiple of', report);
  } else if (warmup % interval !== 0) {
    reportTiming(rd, 'warmup', 'a multiple of', report);
  } else if (elapsed < 10 && !hasNoLimit && !skipsOwnRuns(rd)) {
    const message = `A measurement of ${durationText(elapsed)} is too short to give reliable figures. Use an elapsed of at least 10 seconds.`;
    report.add('short-run', settingSpan(rd, 'elapsed'), message);
  }
}

function reportTiming(rd: Definition, key: string, rule: string, report: Reporter): void {
  const stated = (name: string, seconds: number | undefined): string =>
    `${name}=${seconds}${setting(rd, name) ? '' : ' (the default)'}`;
  const time = stated(key, numberOf(rd, key));
  const message = `${time} must be ${rule} ${stated('interval', intervalOf(rd))}.`;
  report.add('bad-timing', settingSpan(rd, key, 'interval'), message);
}

function checkRate(rd: Definition, { kind, isReplay }: Profile, report: Reporter): void {
  const key = RATE_KEY[kind];
  const single = setting(rd, key);
  const list = setting(rd, RATE_LIST);
  const curve = ownSetting(rd, 'curve') ?? ownSetting(rd, 'stopcurve');
  if (curve && single?.value !== 'curve') {
    const message = `${curve.key}= has no effect unless the rate is ${key}=curve.`;
    report.add('no-effect', itemSpan(curve), message, { fix: removeItem(curve) });
  }
  if (hasVariableRate(rd)) {
    checkVariableRate(rd, list, report);
    return;
  }
  if (isReplay) return;
  if (!single && !list) {
    const otherRate = setting(rd, RATE_KEY[kind === 'raw' ? 'file' : 'raw']);
    if (otherRate && report.findings.some(({ code }) => code === 'misplaced-keyword')) return;
    const message = `${label(rd)} needs ${key}=. Give a number per second, or max for no limit.`;
    report.add('missing-keyword', settingSpan(rd), message, { fix: appendItem(rd, `${key}=max`) });
  } else {
    // A file run takes a list that holds 0, and a raw run looks at its first rate.
    const judged = kind === 'raw' ? (single ?? list) : !list && single;
    if (!judged || listIn(judged.value)[0] !== 0) return;
    const message = `${key}= cannot be 0. For no limit, write max.`;
    report.add('invalid-value', valueSpan(judged), message);
  }
}

function checkVariableRate(rd: Definition, list: Item | undefined, report: Reporter): void {
  const values = listIn(list?.value);
  const seconds = numbersIn(values.filter((_, index) => index % 2 === 1));
  const total = seconds.reduce((sum, duration) => sum + duration, 0);
  const elapsed = numberOf(rd, 'elapsed') ?? 0;
  const span = list ? valueSpan(list) : settingSpan(rd, 'distribution');
  if (values.length === 0 || values.length % 2 !== 0 || values.includes('max')) {
    const message =
      'With this distribution, iorate= must be a list of (rate,seconds) pairs, without max.';
    report.add('conflicting-settings', span, message);
  } else if (total > Math.min(3600, elapsed)) {
    const limit = total > 3600 ? 'an hour' : `elapsed=${elapsed}`;
    report.add(
      'bad-timing',
      span,
      `These rates last ${counted(total, 'second')} in total, which is more than ${limit}.`,
    );
  }
}

function checkSkews({ rd, workloads }: RdJob, report: Reporter): void {
  if (!workloads.some(({ definition }) => setting(definition, 'skew'))) return;
  const skews = computeSkews(workloads.map(({ definition }) => definition));
  const total = [...skews.values()].reduce((sum, skew) => sum + skew, 0);
  const starved = [...skews].find(([workload, skew]) => skew <= 0 && !numberOf(workload, 'skew'));
  const span = settingSpan(rd, 'wd', 'fwd');
  if (skews.size > 0 && Math.abs(total - 100) > 0.0001) {
    report.add(
      'bad-skew',
      span,
      `The skews of these workloads add up to ${Number(total.toFixed(4))}, but they must add up to 100.`,
    );
  } else if (starved) {
    const message = `The other workloads' skews leave ${Number(starved[1].toFixed(4))}% of the I/Os for ${label(starved[0])}. Lower them.`;
    report.add('bad-skew', span, message, { severity: 'warning' });
  }
}

function reportBufferedIo(storage: Definition, flags: Item | undefined, report: Reporter): void {
  const path = pathOf(storage);
  // Solaris and Windows have raw devices, which need no flag.
  if (/^(\/dev\/r|\\\\\.\\)/.test(path) && !/^\/dev\/(rbd|ram)/.test(path)) return;
  const isDevice = storage.section === 'sd' && path.startsWith('/dev/');
  const fix = flags ? undefined : appendItem(storage, 'openflags=o_direct');
  const span = flags ? itemSpan(flags) : settingSpan(storage);
  if (isDevice && !flags) {
    const message =
      'On Linux, Vdbench refuses to open a lun under /dev/ without openflags=o_direct.';
    report.add('buffered-io', span, message, { severity: 'warning', fix });
  } else {
    const message = `The I/O of ${label(original(storage))} goes through the page cache, so it may measure memory instead of storage. Add openflags=o_direct to bypass the cache.`;
    report.add('buffered-io', span, message, { fix });
  }
}
