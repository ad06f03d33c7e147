// A job as job files for each hd, and the script that takes fio's clients and servers through them.
import { memoize } from '#common/lists';
import type { SdParameters } from '#common/plan';
import { listed } from '#common/words';
import { Placement } from '#languages/vdbench/placement';
import { warmupIntervals } from '#run/collector';
import type { PreparedLaunch, Setup } from '#run/engines/engine';
import { listSds } from '#run/engines/support';
import {
  runOnEachHost,
  findHost,
  listLinkedHosts,
  findLunLink,
  folderForSsh,
  openingLines,
  partLaunch,
  requirePlainFolder,
  type LinkedHost,
} from '#run/hosts/links';
import type { JobRun } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { Storage } from '../area';
import { assembleLaunch, fillSection, listFills, measureLines, type LunLink } from '../launch';
import { buildPointJobs, type ScriptPart } from '../pointJobs';
import queues from '../queues.sh';
import { GLOBAL_SECTION, jobFile } from '../translate';
import clients from './clients.sh';
import server from './server.sh';
import { listSpreadApproximations, spreadOverHosts } from './spread';
import unbundle from './unbundle.awk';

/** A client holds each report of each stream, at up to a quarter of a megabyte, until its end. */
const MAX_REPORTS = 2000;
/** However many streams there are, a point has about so many intervals. */
const MIN_INTERVALS = 8;
const ONLY_AT_THE_END = 1_000_000;

interface Layout {
  readonly setup: Setup;
  readonly placement: Placement;
  readonly hosts: readonly LinkedHost[];
}

export function prepareHostsLaunch(setup: Setup): PreparedLaunch {
  const { job, folder } = setup;
  const hosts = listLinkedHosts(setup);
  const layout = { setup, hosts, placement: new Placement(job) };
  requirePlainFolder(folder, { hds: ['the target'] });
  const parts = [fillPart(layout), ...job.runs.map((run, index) => runPart(run, index, layout))];
  const forwarding = (host: LinkedHost): string[] => [
    // This brings back the forwardings of the user's own configuration, whose ports may be taken.
    ...['ExitOnForwardFailure=no', 'ClearAllForwardings=no'].flatMap((option) => ['-o', option]),
    '-L',
    `${socketPath(host, setup)}:${folderForSsh(host.address, host.run.folder)}/fio.sock`,
  ];
  const withJvms = layout.placement.hds.filter(({ jvms }) => jvms !== undefined);
  const ofJvms = `fio has no JVMs, so it ignores the jvms= of ${listed(withJvms.map(({ name }) => name))}.`;
  const opening = {
    lines: [...openingLines(hosts, folder, forwarding), clients],
    files: { 'unbundle.awk': unbundle },
    approximations: withJvms.length > 0 ? [ofJvms] : [],
  };
  return {
    ...assembleLaunch([opening, ...parts], setup),
    hosts: hosts.map((host) =>
      partLaunch(
        host,
        `fio=${quoted(host.probe.programs.fio?.path ?? 'fio')}\n${queues}\n${server}`,
      ),
    ),
  };
}

/** A host's links, each with the first sd that uses it. */
export function linksWithSds(host: LinkedHost, { job }: Setup, placement: Placement): LunLink[] {
  const sds = listSds(job);
  return host.links.flatMap((link) => {
    const isIt = (sd: SdParameters): boolean =>
      host.hds.some((hd) => host.luns[placement.lunsOf(sd).get(hd) ?? '']?.path === link.lun.path);
    const sd = sds.find(isIt);
    return sd ? { ...link, sd } : [];
  });
}

/** The first hd of each machine fills its files, but for those that another host has created. */
function fillPart({ setup, hosts, placement }: Layout): ScriptPart {
  const fillsOn = memoize((host: LinkedHost) => listFills(linksWithSds(host, setup, placement)));
  const [first] = setup.job.runs;
  if (!first || hosts.every((host) => fillsOn(host).length === 0)) return { lines: [] };

  const jobs = hosts.flatMap((host) => {
    const hd = hdNumber(host.hds[0] ?? '', placement);
    return fillsOn(host)
      .filter(({ start, end }) => end > start)
      .map((fill) => ({
        line: `add_fill ${host.number} ${hd} ${fill.name} ${socketPath(host, setup)}`,
        file: [`fill.hd${hd}.${fill.name}`, jobFile([fillSection(fill, first)])] as const,
      }));
  });
  const grow = (name: string, from: number, to: number): string[] =>
    to > from ? [`grow ${name} ${from} ${to}`] : [];
  const lines = [
    'echo start fill threads',
    ...runOnEachHost(hosts, (host) =>
      fillsOn(host).flatMap(({ name, lun, start }) => grow(name, lun.fillFrom ?? 0, start)),
    ),
    'members=',
    ...jobs.map(({ line }) => line),
    `measure_on_hosts fill fill ${ONLY_AT_THE_END} 0`,
    ...runOnEachHost(hosts, (host) =>
      fillsOn(host).flatMap(({ name, lun, end }) => grow(name, end, lun.size)),
    ),
    ...runOnEachHost(hosts, (host) =>
      fillsOn(host).map(({ name, lun }) => `refresh ${name} ${lun.size}`),
    ),
    'echo done',
    'guard end',
  ];
  const files = Object.fromEntries(jobs.map(({ file }) => file));
  return { lines, files: { ...files, 'fill.fio': jobFile([GLOBAL_SECTION]) } };
}

function runPart(run: JobRun, index: number, layout: Layout): ScriptPart {
  const { setup, placement, hosts } = layout;
  const spread = spreadOverHosts(run, placement);
  const all = [...spread.values()].flat();
  const members = [...spread].map(([hd, own]) => {
    const host = findHost(hosts, hd);
    const storageOf = ({ name }: SdParameters): Storage => {
      // The size of an sd that only other hosts use counts towards a maxdata in percent.
      const stream = [...own, ...all].find(({ sd }) => sd.name === name);
      if (!stream) return { filename: '', size: 0, isDevice: false, mayLayOut: false };
      const link = findLunLink(findHost(hosts, stream.hd), stream.sd.lun);
      const writes = own.some(({ wd, sd }) => sd.name === name && wd.rdpct < 100);
      // The plan's list of writes is what consent was given for, so nothing may go beyond it.
      if (writes && !link.isWritten)
        throw new Error(`The plan does not list the write to ${link.lun.path} on ${hd}.`);
      const { size, kind } = link.lun;
      return { filename: link.name, size, isDevice: kind !== 'file', mayLayOut: false };
    };
    const number = hdNumber(hd, placement);
    const context = { plan: setup.job.plan, storageOf, usesRamp: false, streams: { own, all } };
    const name = `point-${run.planned + 1}.hd${number}`;
    return {
      name,
      context,
      host,
      cpus: host.probe.cpus,
      member: `${number}:${host.number}:${socketPath(host, setup)}`,
    };
  });

  const period = reportPeriod(run, all.length);
  const warmup = Math.ceil((warmupIntervals(run) * run.interval) / period) * period;
  const {
    lines,
    files,
    approximations = [],
  } = buildPointJobs(members, run, setup, (probes) =>
    commandLine([
      'find_queues_on_hosts',
      ...probes.map(({ job, words }) => `${job.host.number} ${words}`),
    ]),
  );
  const preparation = [
    ...lines,
    `members=${quoted(members.map(({ member }) => member).join(' '))}`,
  ];
  const measure = { command: 'measure_on_hosts', interval: period, warmup };
  const coarse = `fio's clients hold all reports in memory until a point ends, so ${run.definition} has one every ${period} s, and a warm-up of ${warmup} s.`;
  return {
    lines: measureLines(run, index, setup, { ...measure, preparation }),
    files,
    approximations: [
      ...approximations,
      ...listSpreadApproximations(run, placement),
      ...(period > run.interval ? [coarse] : []),
    ],
  };
}

/** The seconds between reports: a multiple of the interval. */
function reportPeriod({ elapsed, warmup, interval }: JobRun, streams: number): number {
  const reports = Math.max(MIN_INTERVALS, MAX_REPORTS / streams);
  const needed = Math.ceil(((elapsed ?? 0) + warmup) / interval / reports);
  const most = Math.floor((elapsed ?? 0) / interval / MIN_INTERVALS);
  return interval * Math.max(1, Math.min(needed, most));
}

/** From 1. Scripts and file names know an hd by this. */
function hdNumber(hd: string, { hds }: Placement): number {
  return hds.findIndex(({ name }) => name === hd) + 1;
}

/** On the target. For another host, ssh leads from there to its server's. */
function socketPath({ address, run, number }: LinkedHost, { folder }: Setup): string {
  return address.via
    ? `${folderForSsh(address.via, folder)}/${number}.sock`
    : `${run.folder}/fio.sock`;
}
