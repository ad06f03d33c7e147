// Vdbench's own master and workers on several hosts. BenchLens starts the workers for it, over the
// pre-flight's connections, so that each is on the machine whose paths were checked.
import { posix } from 'node:path';
import { groupBy } from '#common/lists';
import type { Problem } from '#common/record';
import { listed } from '#common/words';
import { Placement, type Hd } from '#languages/vdbench/placement';
import { escapeWord } from '#common/plan/vdbenchText';
import {
  runOnEachHost,
  findHost,
  listLinkedHosts,
  findLunLink,
  openingLines,
  partLaunch,
  partScriptCommand,
  type HostLunLink,
  type LinkedHost,
} from '#run/hosts/links';
import { findSpan, type Job } from '#run/job';
import { assignments, quoted } from '#run/targets/quote';
import common from '#run/targets/scripts/common.sh';
import type { PreparedLaunch, Setup } from '../engine';
import { hookScript } from './hooks';
import watch from './watch.sh';
import worker from './worker.sh';

export function hasOtherHosts({ job, hosts }: Setup): boolean {
  return hosts !== undefined && new Placement(job).hasOtherHosts;
}

/**
 * Each hd gets a placeholder as its `system`. With its real one, Vdbench would start some
 * workers by itself, could not use an SSH alias, and would take one host's name for another's label.
 */
export function hdLines(setup: Setup): string[][] {
  const hosts = listLinkedHosts(setup);
  return new Placement(setup.job).hds.map((hd, index) => {
    const master = hd.master ?? chooseMasterAddress(findHost(hosts, hd.name));
    return [
      `hd=${escapeWord(hd.name)}`,
      `system=127.77.${Math.floor(index / 250)}.${(index % 250) + 1}`,
      'user=benchlens',
      `shell=${escapeWord(`sh ${setup.folder}/${shellName(index)}`)}`,
      ...(master === undefined ? [] : [`master=${escapeWord(master)}`]),
      ...(hd.jvms === undefined ? [] : [`jvms=${hd.jvms}`]),
    ];
  });
}

/** The files to put beside the profile, and the lines of the script before Vdbench starts. */
export function prepareHosts(setup: Setup): Omit<PreparedLaunch, 'command'> & { lines: string[] } {
  const { job, folder } = setup;
  const placement = new Placement(job);
  const hosts = listLinkedHosts(setup);
  const filled = findPrefilledLuns(setup, placement);
  const filledOn = (host: LinkedHost): HostLunLink[] =>
    host.links.filter(({ lun }) => filled.has(`${host.number} ${lun.path}`));
  const lines = [
    `id=${quoted(posix.basename(folder))}`,
    common,
    ...openingLines(hosts, folder),
    ...runOnEachHost(hosts, (host) =>
      filledOn(host).map(({ name, lun }) => `grow ${name} ${lun.fillFrom} ${lun.size}`),
    ),
    ...runOnEachHost(hosts, (host) =>
      filledOn(host).map(({ name, lun }) => `refresh ${name} ${lun.size}`),
    ),
    watch,
  ];
  // Vdbench calls its shell with the system, -l, the user and its launcher, before the arguments.
  const shells = placement.hds.map(({ name }, index) => {
    const start = partScriptCommand(findHost(hosts, name), `${shellName(index)} "$@"`);
    return [shellName(index), `shift 4\n${start} </dev/null\n`] as const;
  });
  const launches = hosts.map((host) => {
    const workers = placement.hds.flatMap((hd, index) =>
      host.hds.includes(hd.name) ? [[shellName(index), workerScript(hd, host)] as const] : [],
    );
    return partLaunch(host, '', {
      ...Object.fromEntries(workers),
      'hook.sh': hookScript(host.run),
    });
  });
  const approximations = listHostNotes(placement, filled.size > 0);
  return { lines, files: Object.fromEntries(shells), hosts: launches, approximations };
}

/**
 * Vdbench fills an sd from one of its hosts, which leaves the files of the others missing unless
 * all share them. These are the files of such sds, each as its host's number and its path.
 */
export function findPrefilledLuns(setup: Setup, placement: Placement): Set<string> {
  const hosts = listLinkedHosts(setup);
  const isRaw = setup.job.runs.some(({ parameters }) => parameters.sds.length > 0);
  const hostPaths = isRaw ? placement.listHostPaths(setup.job.runs) : [];
  const files = [...groupBy(hostPaths, ({ storage }) => storage).values()].flatMap((own) => {
    const luns = own.map(({ hd, path }) => {
      const host = findHost(hosts, hd);
      const { lun } = findLunLink(host, path);
      return { key: `${host.number} ${lun.path}`, isShort: lun.fillFrom !== undefined };
    });
    const isSpread = new Set(luns.map(({ key }) => key)).size > 1;
    return luns.filter(({ isShort }) => isSpread && isShort).map(({ key }) => key);
  });
  return new Set(files);
}

/** Vdbench hands a concatenation to each host of its wd, also to one that was not asked about it. */
export function findUnsupportedOnHosts(job: Job): Problem[] {
  const placement = new Placement(job);
  if (!placement.hasOtherHosts) return [];
  for (const { parameters } of job.runs) {
    if (parameters.general?.concatenatesds !== true) continue;
    for (const wd of parameters.wds) {
      const sds = parameters.sds.filter(({ name }) => wd.sds.includes(name));
      const missing = placement
        .hostsOf(wd)
        .find((hd) => sds.some((sd) => !placement.lunsOf(sd).has(hd)));
      if (missing === undefined) continue;
      const message = `With concatenatesds=yes, ${wd.name} uses all its sds on ${missing}, which does not see them all. Give each sd a lun there.`;
      return [{ code: 'unknown-path', message, span: findSpan(job.plan, 'wd', wd.name, 'sd') }];
    }
  }
  return [];
}

/** Left to itself, Vdbench names the address of the target's own name, which is often loopback. */
function chooseMasterAddress({ address, probe: { caller = '' } }: LinkedHost): string | undefined {
  if (!address.via) return 'localhost';
  return /^[\da-f.:]+$/.test(caller) ? caller : undefined;
}

function workerScript(hd: Hd, { address, run, probe: { programs } }: LinkedHost): string {
  const named = !address.via && hd.vdbench !== undefined ? `${hd.vdbench}/vdbench` : undefined;
  const variables = {
    folder: run.folder,
    base: run.base,
    vdbench: named ?? programs.vdbench?.path ?? 'vdbench',
    java: programs.java?.path ?? 'java',
  };
  return [assignments(variables), common, worker].join('\n');
}

function listHostNotes({ hds }: Placement, fills: boolean): string[] {
  const others = hds.filter(({ isTarget, shell = 'ssh' }) => !isTarget && shell !== 'ssh');
  const names = listed(others.map(({ name }) => name));
  const notes = [
    others.length > 0 && `The workers of ${names} start by SSH, whatever shell= says.`,
    fills &&
      'Vdbench would fill an sd on only one of its hosts, so BenchLens fills its files, with data that neither compresses nor repeats.',
  ];
  return notes.filter((note) => note !== false);
}

function shellName(index: number): string {
  return `hd${index + 1}.sh`;
}
