// Vdbench names its report files after hosts, storage and workloads, and stops at a second use.
import type { Reporter } from '../findings';
import { firstItem, label, setting, valueSpan, type Definition } from '../model/definition';
import { STORAGE_KEY, WORKLOAD_KEY } from '../model/jobs';
import type { Profile } from '../model/profile';

const OWN_REPORTS = ['summary', 'totals', 'logfile', 'status', 'stdout', 'histogram', 'skew'];

export function checkClashes(profile: Profile, report: Reporter): void {
  const { kind, catalogs } = profile;
  const storage = catalogs[STORAGE_KEY[kind]];
  const workloads = catalogs[WORKLOAD_KEY[kind]];
  let reported: Set<Definition> | undefined;
  const hasReport = (definition: Definition | undefined): definition is Definition =>
    definition !== undefined && (reported ??= withReports(profile)).has(definition);
  const clash = (definition: Definition | undefined, other: string): void => {
    if (!hasReport(definition)) return;
    const message = `The report of ${label(definition)} would have the name of ${other}, which stops a real run.`;
    report.add('name-clash', valueSpan(firstItem(definition)), message);
  };

  for (const catalog of [storage, workloads]) {
    for (const name of OWN_REPORTS) clash(catalog.find(name), "one of Vdbench's own");
    for (const host of catalogs.hd.members) {
      clash(catalog.find(host.name), `that of ${label(host)}`);
    }
  }
  for (const workload of workloads.members) {
    const namesake = storage.find(workload.name);
    if (hasReport(namesake)) clash(workload, `that of ${label(namesake)}`);
  }
}

/** What the runs use. A lone wd has no report, unless the creation of a file adds another wd. */
function withReports({ kind, catalogs, jobs }: Profile): Set<Definition> {
  const workloads = jobs.flatMap((job) => job.workloads);
  const selections = new Set(workloads.map(({ targets }) => targets));
  const storage = [...selections].flatMap(({ members }) => members);
  const isLoneWd =
    kind === 'raw' && catalogs.wd.members.length < 2 && !storage.some((sd) => setting(sd, 'size'));
  return new Set([...storage, ...(isLoneWd ? [] : workloads.map(({ definition }) => definition))]);
}
