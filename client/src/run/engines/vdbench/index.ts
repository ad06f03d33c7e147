// Runs Vdbench itself, on one flat profile that is written from the plan.
import { posix } from 'node:path';
import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import { Refusal, type Job } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { Engine, PreparedLaunch, Setup } from '../engine';
import { firstStep, hookScript } from './hooks';
import { hasOtherHosts, prepareHosts } from './hosts';
import { listStoragePaths, type StoragePath } from './paths';
import { flatProfile } from './profile';
import { readReports } from './readReports';
import { createReader } from './reader';
import steps from './steps.sh';
import { findAnchorProblems, availability, findUnsupported, checkFolder } from './unsupported';

const PROFILE = 'flat.vdb';

export const vdbenchEngine: Engine = {
  name: 'vdbench',
  availability,
  findUnsupported,
  findPathProblems: findAnchorProblems,

  findHostProblem({ programs: { vdbench: own } }, { programs: { vdbench } }) {
    if (own?.version === vdbench?.version) return undefined;
    return `Its Vdbench is ${own?.version}, and the target's is ${vdbench?.version}. A master and its workers need the same version.`;
  },

  effectiveJob: (job) =>
    new Placement(job).hasOtherHosts ? withoutLoginCommands(job, { keepsPrograms: true }) : job,
  prepare: prepareLaunch,
  reader: createReader,
  readReports,
};

function prepareLaunch(setup: Setup): PreparedLaunch {
  const { job, probe, folder } = setup;
  const unsafe = checkFolder(folder);
  if (unsafe.length > 0) throw new Refusal(unsafe);
  const { vdbench, java } = probe.programs;
  const locations = listStoragePaths(setup);
  const profile = flatProfile(setup, locations);
  const others = hasOtherHosts(setup) ? prepareHosts(setup) : undefined;
  const hook = hookScript({ id: posix.basename(folder), folder }, others && setup);
  const script = [
    `out=${quoted(`${folder}/out`)}`,
    // The launcher takes the first java on the PATH, for the master and for its workers.
    ...(java ? [`export PATH=${quoted(posix.dirname(java.path))}:"$PATH"`] : []),
    steps,
    ...(/[^\p{ASCII}]/u.test(profile) ? ['require_utf8'] : []),
    `export GUARD_HOOK=${quoted(`${folder}/hook.sh`)}`,
    `sh ${folder}/guard.sh ${firstStep(setup)} || exit`,
    ...(others?.lines ?? anchorLinkLines(locations)),
    commandLine(['measure', vdbench?.path ?? 'vdbench', `${folder}/${PROFILE}`]),
  ];
  return {
    files: { ...others?.files, [PROFILE]: profile, 'hook.sh': hook },
    command: { script: `${script.join('\n')}\n` },
    approximations: [...listApproximations(job), ...(others?.approximations ?? [])],
    hosts: others?.hosts,
  };
}

/** The guard makes the links to luns. */
function anchorLinkLines(locations: readonly StoragePath[]): string[] {
  const lines = new Map<string, string>();
  locations.forEach(({ section, path, profilePath }, index) => {
    if (section !== 'fsd' || profilePath === path || lines.has(profilePath)) return;
    lines.set(
      profilePath,
      `${commandLine(['ln', '-s', path, profilePath])} || give_up cannot-open ${index}`,
    );
  });
  return [...lines.values()];
}

function listApproximations({ plan }: Job): string[] {
  if (plan.directives.length === 0) return [];
  return [
    'The *pdm lines are left out, since they would move the reports and start another program.',
  ];
}
