import { posix } from 'node:path';
import { Refusal, type Job } from '../../job';
import { commandLine, quoted } from '../../targets/quote';
import type { Prepared, Setup } from '../engine';
import { identityOf } from '../support';
import { hasOtherHosts, throughHosts } from './hosts';
import { objectionToFolder } from './objections';
import { locationsOf, type Location } from './paths';
import { flatProfile } from './profile';
import steps from './steps.sh';

const PROFILE = 'flat.vdb';

export function launchOf(setup: Setup): Prepared {
  const { job, probe, folder } = setup;
  const unsafe = objectionToFolder(folder);
  if (unsafe.length > 0) throw new Refusal(unsafe);
  const { vdbench, java } = probe.programs;
  const locations = locationsOf(setup);
  const profile = flatProfile(setup, locations);
  const others = hasOtherHosts(setup) ? throughHosts(setup) : undefined;
  const script = [
    `out=${quoted(`${folder}/out`)}`,
    // The launcher takes the first java on the PATH, for the master and for its workers.
    ...(java ? [`export PATH=${quoted(posix.dirname(java.path))}:"$PATH"`] : []),
    steps,
    ...(/[^\p{ASCII}]/u.test(profile) ? ['require_utf8'] : []),
    ...(others?.lines ?? [...verifyLines(locations), ...linkLines(locations)]),
    commandLine(['measure', vdbench?.path ?? 'vdbench', `${folder}/${PROFILE}`]),
  ];
  return {
    files: { ...others?.files, [PROFILE]: profile },
    command: { script: `${script.join('\n')}\n` },
    approximations: [...approximationsOf(job), ...(others?.approximations ?? [])],
    hosts: others?.hosts,
  };
}

function verifyLines(locations: readonly Location[]): string[] {
  return locations.flatMap(({ path, lun }, index) =>
    lun ? [commandLine(['verify', String(index), path, identityOf(lun)])] : [],
  );
}

/** Vdbench creates a lun through a link, but not an anchor. */
function linkLines(locations: readonly Location[]): string[] {
  const lines = new Map<string, string>();
  locations.forEach(({ section, path, spelled }, index) => {
    if (spelled === path || lines.has(spelled)) return;
    const link = commandLine(['ln', '-s', path, spelled]);
    const both = section === 'fsd' ? `${commandLine(['mkdir', '-p', path])} && ${link}` : link;
    lines.set(spelled, `${both} || give_up cannot-open ${index}`);
  });
  return [...lines.values()];
}

function approximationsOf({ plan }: Job): string[] {
  if (plan.directives.length === 0) return [];
  return [
    'The *pdm lines are left out, since they would move the reports and start another program.',
  ];
}
