/** Puts off costly set-up, such as a parser's self-analysis, until something needs it. */
export function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
