import type { Refusal } from '#server/languages/shared/adapter';
import { displayPath } from '#server/languages/shared/analysis';
import type { Profile } from '#server/languages/vdbench/model/profile';
import { secretsOf } from '#server/languages/vdbench/secrets';

/** Puts the profile and the line before the reason. `viewed` is the file with the cursor. */
export function locateRefusal({ refusal, at }: Refusal, profile: Profile, viewed: string): Refusal {
  const root = profile.root.path;
  const reason = secretsOf(profile).hideValues(refusal);
  if (!at && root === viewed) return { refusal: reason };
  const line = at ? `, line ${at.line}` : '';
  const file = at?.file ?? root;
  const includer = file === root ? '' : `, as ${displayPath(root, viewed)} includes it`;
  const place = secretsOf(profile).hideValues(`${displayPath(file, viewed)}${line}${includer}`);
  return { refusal: `In ${place}: ${reason}` };
}
