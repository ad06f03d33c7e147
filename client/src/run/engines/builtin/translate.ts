import { sizeText } from '../../../../../server/src/common/words';
import type { SdParameters, WdParameters } from '../../../../../server/src/plan';
import { refusal, spanOf, type JobRun } from '../../job';
import type { Setup } from '../engine';
import { areaOf, lunOf, shareOf, transferMix } from '../support';
import type { Stream, Work, WorkFile, WorkRun, WorkSd } from './work';

export function workOf(setup: Setup): Work {
  const files = new Map<string, WorkFile>();
  for (const sd of setup.job.runs.flatMap(({ parameters }) => parameters.sds)) {
    const lun = lunOf(setup, sd);
    const { path, size, inode } = lun;
    const known = files.get(path);
    const isDirect = known?.isDirect === true || sd.openflags.includes('o_direct');
    const fillFrom = known?.fillFrom ?? lun.fillFrom;
    files.set(path, {
      path,
      sd: known?.sd ?? sd.name,
      size,
      isDevice: lun.kind !== 'file',
      isDirect,
      fillFrom,
      inode,
    });
  }
  return { files: [...files.values()], runs: setup.job.runs.map((run) => runOf(run, setup)) };
}

function runOf({ parameters: { rd, wds, sds }, pause }: JobRun, setup: Setup): WorkRun {
  return {
    intervals: Math.round(((rd.elapsed ?? 0) + rd.warmup) / rd.interval),
    intervalSeconds: rd.interval,
    pauseSeconds: pause,
    rate: typeof rd.iorate === 'number' ? rd.iorate : undefined,
    keepsShares: wds.some(({ skew }) => skew !== undefined),
    sds: sds.map((sd) => sdOf(sd, wds, setup)),
  };
}

function sdOf(sd: SdParameters, wds: readonly WdParameters[], setup: Setup): WorkSd {
  const lun = lunOf(setup, sd);
  const streams = wds.filter(({ sds }) => sds.includes(sd.name)).map((wd) => streamOf(wd, wds));
  const largest = Math.max(...streams.flatMap(({ sizes }) => sizes.map(({ size }) => size)));
  const { start, end } = areaOf(sd, lun, largest);
  if (end - start < 2 * largest) {
    const message = `${lun.path} has no room for two transfers of ${sizeText(largest)}.`;
    throw refusal('too-small', message, spanOf(setup.job.plan, 'sd', sd.name, 'size'));
  }
  // The plan's list of writes is what consent was given for, so nothing may go beyond it.
  if (!lun.isWritten && streams.some(({ readShare }) => readShare < 1)) {
    throw new Error(`The plan does not list the write to ${sd.lun}.`);
  }
  return {
    name: sd.name,
    path: lun.path,
    flags: sd.openflags,
    threads: sd.threads,
    start,
    end,
    streams,
  };
}

function streamOf(wd: WdParameters, all: readonly WdParameters[]): Stream {
  const fraction = (percent: number): number => Math.min(1, Math.max(0, percent / 100));
  return {
    wd: wd.name,
    share: shareOf(wd, all) / wd.sds.length,
    readShare: fraction(wd.rdpct),
    seekShare: fraction(wd.seekpct),
    sizes: transferMix(wd),
  };
}
