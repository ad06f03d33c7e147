export const VDBENCH_VERSIONS = ['5.04.05', '5.04.06', '5.04.07'] as const;

/** These compare correctly as text. */
export type Version = (typeof VDBENCH_VERSIONS)[number];

export const LATEST_VERSION: Version = '5.04.07';

export function isVersion(text: unknown): text is Version {
  return VDBENCH_VERSIONS.some((version) => version === text);
}
