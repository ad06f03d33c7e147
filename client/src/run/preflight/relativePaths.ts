import { posix } from 'node:path';
import type { QualityWarning } from '#common/record';
import { connectionTo } from '#common/targets';
import { counted } from '#common/words';
import type { CheckedHost, PreflightResult } from '.';

/**
 * On another machine a relative path does not start at the profile, so each run says where it leads.
 * Where the user has chosen the `workDir`, only the run that creates the data says so.
 */
export function listRelativePathNotes(checked: PreflightResult): QualityWarning[] {
  const hosts = checked.hosts.filter(({ login }) => login.address.via);
  return [checked, ...hosts].flatMap(describeRelativePaths);
}

function describeRelativePaths({ login: { address }, touched }: CheckedHost): QualityWarning[] {
  if (connectionTo(address).isLocal) return [];
  const isChosen = address.settings.workDir !== undefined;
  const [first, ...others] = touched.filter(
    ({ use, facts }) =>
      use.role !== 'side' &&
      !posix.isAbsolute(use.path) &&
      !use.parts &&
      !facts.device &&
      (!isChosen || facts.kind === 'missing'),
  );
  if (!first) return [];
  const sentences = [
    `The relative path ${first.use.path} is ${first.facts.realPath} on ${address.name}.`,
    others.length > 0 &&
      `The same folder is used for ${counted(others.length, 'more relative path')}.`,
    !isChosen &&
      'That is usually on the system disk. To measure other storage, give an absolute path, or set "workDir" in benchlens.json.',
  ];
  return [{ code: 'relative-path', message: sentences.filter(Boolean).join(' ') }];
}
