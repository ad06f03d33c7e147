import type { Named } from '#common/plan';
import type { Problem } from '#common/record';
import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import { findSpan, type Job, type JobRun } from '#run/job';
import { isOlder, findUnsupported } from '../unsupported';
import { spreadOverHosts } from './spread';

/** Before this version, a client does not pass --status-interval on to its server. */
const OLDEST_FOR_HOSTS = '3.9';

/** What fio cannot do on one host, and what it cannot do on several. */
export function findUnsupportedOnHosts(job: Job, version: string | undefined): Problem[] {
  const { plan } = withoutLoginCommands(job, { keepsPrograms: false });
  const alone = findUnsupported({ ...job, plan, runs: job.runs.map(withoutHosts) }, version);
  if (alone.length > 0) return alone;
  if (version !== undefined && isOlder(version, OLDEST_FOR_HOSTS)) {
    const message = `fio ${version} cannot report intervals from other hosts. Install fio ${OLDEST_FOR_HOSTS} or later on every host, or use Vdbench.`;
    return [{ code: 'unsupported', message }];
  }
  const placement = new Placement(job);
  for (const run of job.runs) {
    const streams = [...spreadOverHosts(run, placement).values()].flat();
    const split = streams.find(
      ({ wd, sd }) =>
        'streams' in wd && placement.lunsOf(sd).size > 1 && placement.hostsOf(wd).length > 1,
    );
    if (!split) continue;
    const message = 'fio cannot do streams= on an sd that several hosts use. Vdbench can.';
    return [{ code: 'unsupported', message, span: findSpan(plan, 'wd', split.wd.name, 'streams') }];
  }
  return [];
}

function withoutHosts(run: JobRun): JobRun {
  const { hds: _hds, wds, sds, ...rest } = run.parameters;
  const unplaced = <T extends Named>(one: T): T => ({ ...one, host: undefined, luns: undefined });
  return { ...run, parameters: { ...rest, wds: wds.map(unplaced), sds: sds.map(unplaced) } };
}
