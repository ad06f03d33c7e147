// A key that is misspelt would be ignored, and another disk or machine would be measured.
import { nearest } from '../nearest';

export interface UnknownKey {
  readonly message: string;
  readonly isMisspelt: boolean;
}

/** `place` is the dotted path of the object, which is empty at the top level. */
export function unknownKeysIn(
  settings: object,
  known: readonly string[],
  place: string,
): UnknownKey[] {
  const given = Object.keys(settings);
  const missing = known.filter((key) => !given.includes(key));
  return given
    .filter((key) => !known.includes(key) && key !== '$schema')
    .map((key) => {
      const meant = nearest(key, missing);
      const subject = `"${key}"${place && ` in ${place}`} is not a setting`;
      return meant === undefined
        ? { message: `${subject}, so it has no effect. Remove it.`, isMisspelt: false }
        : { message: `${subject}. Did you mean "${meant}"?`, isMisspelt: true };
    });
}
