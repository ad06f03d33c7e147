import { counted } from '#common/words';
import type { Reporter } from '../findings';
import type { Section } from '../keywords/keyword';
import { matches } from '#common/plan/vdbenchText';
import {
  allSettings,
  itemSpan,
  label,
  numberOf,
  settingSpan,
  setting,
  valueSpan,
  wordsIn,
  type Definition,
  type Item,
} from '../model/definition';
import { findHosts, matchHosts } from '../model/hosts';
import type { RdJob } from '../model/jobs';
import type { Profile } from '../model/profile';
import { reportMissingKeyword } from './general';
import { reportUnknownNames } from './references';

export function checkHosts(profile: Profile, report: Reporter): void {
  checkLuns(profile, report);
  if (profile.isIncomplete) return;
  checkHostReferences(profile, report);
  checkMounts(profile, report);
  const hosts = profile.catalogs.hd.members;
  if (hosts.length < 2 || profile.catalogs.hd.hasDuplicates) return;
  if (report.findings.some(({ code }) => code === 'unknown-name')) return;
  const busy = new Set<Definition>();
  const sound = profile.jobs.filter((job) => job.isValid);
  for (const job of sound) {
    checkHostAssignment(job, profile, busy, report);
    if (profile.kind === 'file') checkSkewedHosts(job, report);
  }
  if (sound.length < profile.jobs.length || busy.size === 0) return;
  for (const host of hosts.filter((entry) => !busy.has(entry))) {
    const message = `No rd gives any work to ${label(host)}, so nothing is measured on that host.`;
    report.add('no-effect', settingSpan(host), message);
  }
}

/** Hosts and luns pair up in order. A template's hosts are handed to the next sd as its own. */
function checkLuns({ sections }: Profile, report: Reporter): void {
  let handedOn = 0;
  for (const sd of sections.sd) {
    let luns = 0;
    let hosts = handedOn;
    for (const { key } of sd.items) {
      if (key === 'lun') luns++;
      else if (key === 'host') hosts++;
    }
    const handedHere = handedOn;
    handedOn = sd.isTemplate ? hosts : 0;
    if (sd.isTemplate || sd.hasBadItem) continue;
    if (luns === 0 && !sd.inherited.has('lun')) {
      reportMissingKeyword(sd, 'lun=, the device or file to use.', report);
    } else if (luns !== hosts && (hosts > 0 || luns > 1)) {
      const cause = handedHere > 0 ? ' The count includes the host= of the sd=default above.' : '';
      const message = `${label(sd)} has ${counted(hosts, 'host= parameter')} and ${counted(luns, 'lun= parameter')}. Give one host= for each lun=.${cause}`;
      report.add('conflicting-settings', settingSpan(sd, hosts > luns ? 'host' : 'lun'), message);
    }
  }
}

function checkHostReferences(profile: Profile, report: Reporter): void {
  const { catalogs, definitions, jobs } = profile;
  const hosts = catalogs.hd.members;
  if (jobs.length === 0 && profile.sections.hd.length === 0) return;
  let used: Set<Definition> | undefined;
  for (const definition of definitions) {
    const { section } = definition;
    if (section === 'fsd' || !setting(definition, 'host')) continue;
    for (const reference of allSettings(definition, 'host')) {
      const names = unknownHosts(hosts, reference, section);
      if (names.length === 0 || (definition.isTemplate && section !== 'fwd')) continue;
      used ??= new Set(jobs.flatMap((job) => job.workloads.map((workload) => workload.definition)));
      const severity = section !== 'wd' || used.has(definition) ? 'error' : 'warning';
      if (section === 'fwd' && names[0]?.endsWith('*')) {
        report.add(
          'unknown-name',
          valueSpan(reference),
          'On an fwd, host= does not accept wildcards. List the hosts by name.',
        );
      } else {
        reportUnknownNames({ reference, kind: 'hd', names }, severity, profile, report);
      }
    }
  }
}

function unknownHosts(hosts: readonly Definition[], reference: Item, section: Section): string[] {
  const patterns = wordsIn(reference.value);
  if (section === 'fwd') {
    return patterns.filter((name) => !hosts.some((host) => host.name === name));
  }
  if (section === 'wd') {
    return patterns.filter((name) => !hosts.some((host) => matches(name, host.name)));
  }
  // On an sd, only the first entry has to match.
  const first = patterns.slice(0, 1);
  return matchHosts(hosts, { ...reference, value: first }, section).length === 0 ? first : [];
}

function checkMounts({ catalogs, sections }: Profile, report: Reporter): void {
  if (catalogs.hd.members.some((host) => host.hasBadItem || setting(host, 'mount'))) return;
  for (const definition of sections.rd) {
    const mount = setting(definition, 'mount');
    if (mount?.value === undefined) continue;
    report.add(
      'missing-keyword',
      itemSpan(mount),
      "An rd's mount= needs a mount= command on an hd.",
    );
  }
}

function checkHostAssignment(
  { workloads }: RdJob,
  { kind, catalogs }: Profile,
  busy: Set<Definition>,
  report: Reporter,
): void {
  const hosts = catalogs.hd.members;
  for (const { definition, targets } of workloads) {
    const own = findHosts(hosts, definition);
    const seeing =
      kind === 'raw' ? new Set(targets.distinct.flatMap((sd) => findHosts(hosts, sd))) : undefined;
    const running = seeing ? own.filter((host) => seeing.has(host)) : own;
    for (const host of running) busy.add(host);
    const unshared =
      kind === 'file' && targets.distinct.find((fsd) => setting(fsd, 'shared')?.value !== true);
    if (running.length === 0) {
      const message = `None of the hosts of ${label(definition)} has access to its sds. Check host= on the wd and on the sds.`;
      report.add('conflicting-settings', settingSpan(definition, 'host'), message);
    } else if (unshared && running.length > 1) {
      const message = `${label(definition)} runs on ${running.length} hosts, so ${label(unshared)} needs shared=yes. Add that, or limit the fwd to one host with host=.`;
      report.add('conflicting-settings', settingSpan(definition, 'host'), message);
    }
  }
}

function checkSkewedHosts({ rd, workloads }: RdJob, report: Reporter): void {
  const fwds = workloads.map(({ definition }) => definition);
  const lists = new Set(fwds.map((fwd) => wordsIn(setting(fwd, 'host')?.value).join()));
  if (lists.size === 1 || !fwds.some((fwd) => numberOf(fwd, 'skew'))) return;
  const message = 'With skew=, all fwds of an rd must have the same host=.';
  report.add('conflicting-settings', settingSpan(rd, 'fwd'), message);
}
