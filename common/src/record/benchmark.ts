// What a benchmark other than a profile or an I/O test says of a point. Fields are only added.
import * as z from 'zod/mini';
import type { Point, RunRecord } from './index';

const amount = z.number().check(z.nonnegative());
const maybe = z.optional(amount);

const metrics = z.record(z.string(), maybe);

const winsat = z.object({
  kind: z.literal('winsat'),
  /** The one figure that WinSAT printed. */
  figure: amount,
  unit: z.enum(['MB/s', 'ms']),
  /** The metrics that were computed from it. */
  derived: z.array(z.string()),
  drive: z.optional(z.string()),
});

const spec = z.object({
  kind: z.literal('spec'),
  workload: z.string(),
  /** The business metric, and what it counts. */
  load: amount,
  unit: z.string(),
  isValid: z.boolean(),
  requestedOpsPerSec: maybe,
  clients: maybe,
  /** As a published report prints it. */
  mbPerSec: maybe,
  /** The peak has these two, which are of the whole run. */
  overallResponseMs: maybe,
  publishedResponseMs: maybe,
});

const duration = z.object({
  code: z.string(),
  title: z.string(),
  seconds: amount,
  cpuSec: maybe,
  /** It covers only a part of the job, and so never stands for it. */
  isPart: z.optional(z.boolean()),
});

const volume = z.object({ title: z.string(), bytes: amount });

const solver = z.object({
  kind: z.literal('solver'),
  model: z.optional(z.string()),
  /** Counts by what they count, such as `equations`. They tell one model from another. */
  size: z.record(z.string(), amount),
  cores: maybe,
  /** As the job was given it: a size, or a share such as `90%`. */
  memoryLimit: z.optional(z.string()),
  machineMemoryBytes: maybe,
  /** The first that is no part is the point's `elapsedSec`. */
  durations: z.array(duration),
  /** Of memory, of I/O and of files. */
  volumes: z.array(volume),
  /** Absent where the files do not tell. */
  fitsInMemory: z.optional(z.boolean()),
});

const benchmark = z.discriminatedUnion('kind', [winsat, spec, solver]);

export type Benchmark = z.infer<typeof benchmark>;
export type SpecLoad = z.infer<typeof spec>;
export type SolverJob = z.infer<typeof solver>;
export type Duration = z.infer<typeof duration>;

export type BenchmarkKind = Benchmark['kind'];

/** A point whose `benchmark` has been checked. */
export type BenchmarkPoint<Facts extends Benchmark> = Point & { readonly benchmark: Facts };

export const winsatPoints = pointsMatching(winsat);
export const specPoints = pointsMatching(spec);
export const solverPoints = pointsMatching(solver);

/** A record is read from a disk, so a point whose facts are not as they were written is left out. */
function pointsMatching<Facts extends Benchmark>(
  schema: z.ZodMiniType<Facts>,
): (record: RunRecord) => BenchmarkPoint<Facts>[] {
  return ({ points }) =>
    points.flatMap((point) => {
      const facts = schema.safeParse(point.benchmark).data;
      const isSound = facts && metrics.safeParse(point.metrics).success;
      return isSound ? [{ ...point, benchmark: facts }] : [];
    });
}
