/** Vdbench's own limits. Past them it fails with a Java exception. */
export const VDBENCH_LIMITS = {
  lines: 32_768,
  /** As they are written, before ranges are expanded. */
  wordsPerList: 512,
  /** This and the next two count a list once its ranges are expanded. */
  namesPerList: 16_384,
  namesPerListInOlderVersions: 1_024,
  numbersPerList: 10_240,
  threadsPerSd: 100_001,
  filesPerDirectory: 10_000_000,
  filesPerFsd: 128 * 2 ** 20,
} as const;

export const MAX_PATH_LENGTH = 4096;

/** BenchLens's limits, which keep every answer quick whatever the text asks for. */
export const LIMITS = {
  statementLength: 65_536,
  /** Words and signs, such as `size`, `=`, `4k` and `,`. */
  tokens: 800_000,
  /** Characters in all kept lines, once variables and host markers are replaced. */
  expandedLength: 8 * 1024 * 1024,
  /** Comment lines that BenchLens or Vdbench obeys. */
  directives: 32_768,
  linesAfterHostMarkers: 65_536,
  hosts: 4_096,
  /** All definitions that `count=` makes. */
  copiedDefinitions: 65_536,
  /** All values that lists and ranges stand for. */
  listValues: 2_000_000,
  /** The combinations of references, loops and hosts that the checks would have to visit. */
  checkedCombinations: 500_000,
  runs: 50_000,
  /** Summed over all runs: the pairs of a workload and an sd or fsd. */
  plannedPairs: 250_000,
} as const;
