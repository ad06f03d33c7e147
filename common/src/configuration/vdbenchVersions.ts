export const VERSIONS = ['5.04.05', '5.04.06', '5.04.07'] as const;

/** These compare correctly as text. */
export type Version = (typeof VERSIONS)[number];

export const LATEST: Version = '5.04.07';

export function isVersion(text: unknown): text is Version {
  return VERSIONS.some((version) => version === text);
}
