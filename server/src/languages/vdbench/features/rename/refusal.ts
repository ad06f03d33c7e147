import { dirname, isAbsolute, relative } from 'node:path';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { secretsOf } from '#server/languages/vdbench/secrets';
import type { Refused } from './change';

/** Puts the profile and the line before the reason. `viewed` is the file with the cursor. */
export function locateRefusal({ refusal, at }: Refused, profile: Profile, viewed: string): Refused {
  const root = profile.root.path;
  const reason = secretsOf(profile).hideValues(refusal);
  if (!at && root === viewed) return { refusal: reason };
  const line = at ? `, line ${at.line}` : '';
  const file = at?.file ?? root;
  const includer = file === root ? '' : `, as ${shownPath(root, viewed)} includes it`;
  const place = secretsOf(profile).hideValues(`${shownPath(file, viewed)}${line}${includer}`);
  return { refusal: `In ${place}: ${reason}` };
}

/** Many files in a workspace have the same name, so the way from the viewed file is shown. */
export function shownPath(file: string, viewed: string): string {
  return isAbsolute(file) && isAbsolute(viewed) ? relative(dirname(viewed), file) : file;
}
