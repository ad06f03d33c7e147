/** fio's own limits. */
export const FIO_LIMITS = {
  lineBytes: 8_191,
  sectionName: 254,
  /** Jobs with all their clones. */
  workers: 4_096,
} as const;

/** BenchLens's limits, which keep every answer quick. Sums count a file each time it is read. */
export const LIMITS = {
  characters: 8 * 1024 * 1024,
  lines: 100_000,
  includes: 1_000,
  sections: 20_000,
  /** Summed over all jobs and all values of their sweeps: the options that each has or inherits. */
  settings: 500_000,
  /** Summed likewise: the characters of their own lines. */
  optionCharacters: 8 * 1024 * 1024,
  namedFiles: 20_000,
  sweeps: 1_000,
  directives: 32_768,
  points: 10_000,
  /** A run with more files is not listed in full, and so is refused. */
  filesPerRun: 10_000,
  /** Summed over all runs of a plan: their lines, workers and files. */
  plannedItems: 500_000,
} as const;
