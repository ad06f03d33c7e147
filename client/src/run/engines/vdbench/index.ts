// Runs Vdbench itself, on one flat profile that is written from the plan.
import { posix } from 'node:path';
import { Placement } from '#languages/vdbench/placement';
import { withoutLoginCommands } from '#run/hosts/logins';
import { refuseIfAny } from '#run/job';
import { commandLine, quoted } from '#run/targets/quote';
import type { Engine, PreparedLaunch, Setup } from '../engine';
import { firstStep, hookScript, skipsRounds } from './hooks';
import { hasOtherHosts, prepareHosts } from './hosts';
import { listStoragePaths, type StoragePath } from './paths';
import { flatProfile } from './profile';
import { readReports } from './readReports';
import { createReader } from './reader';
import steps from './steps.sh';
import { findAnchorProblems, availability, findUnsupported, checkFolder } from './unsupported';

const PROFILE = 'flat.vdb';
const NO_PDM =
  'The *pdm lines are left out, since they would move the reports and start another program.';

const ALL_ROUNDS =
  'The profile has its own monitor=, so Vdbench runs all rounds, also those after a steady state.';

export const vdbenchEngine: Engine = {
  name: 'vdbench',
  availability,
  findUnsupported,
  findPathProblems: findAnchorProblems,

  findHostProblem({ programs: { vdbench: own } }, { programs: { vdbench } }) {
    if (own?.version === vdbench?.version) return undefined;
    return `This host has Vdbench ${own?.version}, but the target has ${vdbench?.version}. Install the same version on both.`;
  },

  effectiveJob: (job) =>
    new Placement(job).hasOtherHosts ? withoutLoginCommands(job, { keepsPrograms: true }) : job,
  prepare: prepareLaunch,
  reader: createReader,
  readReports,
};

function prepareLaunch(setup: Setup): PreparedLaunch {
  const { job, probe, folder } = setup;
  refuseIfAny(checkFolder(folder));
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
    approximations: [
      ...(job.plan.directives.length > 0 ? [NO_PDM] : []),
      ...(job.runs.some(({ round }) => round) && !skipsRounds(job) ? [ALL_ROUNDS] : []),
      ...(others?.approximations ?? []),
    ],
    hosts: others?.hosts,
  };
}

/** The guard makes the links to luns. */
function anchorLinkLines(locations: readonly StoragePath[]): string[] {
  const lines = new Map<string, string>();
  locations.forEach(({ section, path, profilePath }, index) => {
    if (section !== 'fsd' || profilePath === path || lines.has(profilePath)) return;
    const link = commandLine(['ln', '-s', path, profilePath]);
    lines.set(profilePath, `${link} || give_up cannot-open ${index}`);
  });
  return [...lines.values()];
}
