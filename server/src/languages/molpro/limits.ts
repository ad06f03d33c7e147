/** Molpro's own limits, as its manual states them. */
export const MOLPRO_LIMITS = {
  lineLength: 1_024,
  includeDepth: 10,
  loopDepth: 20,
} as const;

/** BenchLens's limits, which keep every answer quick. Sums count a file each time it is read. */
export const LIMITS = {
  characters: 4 * 1024 * 1024,
  lineLength: 65_536,
  /** With its continuations, or its data in brackets. */
  cardLength: 262_144,
  /** Line breaks and the signs that end a piece of a card, such as `;`, `!` and braces. */
  marks: 250_000,
  cards: 100_000,
  /** Cards that name a file to read. */
  reads: 1_000,
  /** Of braces and blocks, and of the brackets in one expression. */
  depth: 100,
  /** Summed over all expressions that are more than a number. */
  expressionLength: 750_000,
  ioTests: 1_000,
  /** Summed over all `!io_test` comments. */
  settingsLength: 250_000,
} as const;
