/** What a benchmark other than a profile or an I/O test says of a point. */
export interface Benchmark {
  readonly kind: string;
}
