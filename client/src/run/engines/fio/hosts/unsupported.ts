import type { Named } from '#common/plan';
import type { Problem } from '#common/record';
import { Placement } from '#run/hosts/placement';
import { withoutLogins } from '#run/hosts/sites';
import { spanOf, type Job, type JobRun } from '#run/job';
import { objectionsTo } from '../unsupported';
import { spreadOf } from './spread';

/** What fio cannot do on one host it cannot do on many, and there is a little more. */
export function objectionsOnHosts(job: Job, version: string | undefined): Problem[] {
  const { plan } = withoutLogins(job, { keepsPrograms: false });
  const alone = objectionsTo({ ...job, plan, runs: job.runs.map(withoutHosts) }, version);
  if (alone.length > 0) return alone;
  const placement = new Placement(job);
  for (const run of job.runs) {
    const streams = [...spreadOf(run, placement).values()].flat();
    const split = streams.find(
      ({ wd, sd }) =>
        'streams' in wd && placement.lunsOf(sd).size > 1 && placement.hostsOf(wd).length > 1,
    );
    if (!split) continue;
    const message = 'fio cannot do streams= on an sd that several hosts use. Vdbench can.';
    return [{ code: 'unsupported', message, span: spanOf(plan, 'wd', split.wd.name, 'streams') }];
  }
  return [];
}

function withoutHosts(run: JobRun): JobRun {
  const { hds: _hds, wds, sds, ...rest } = run.parameters;
  const unplaced = <T extends Named>(one: T): T => ({ ...one, host: undefined, luns: undefined });
  return { ...run, parameters: { ...rest, wds: wds.map(unplaced), sds: sds.map(unplaced) } };
}
