import * as z from 'zod/mini';
import { POINT_KINDS, SCHEMA, STATUSES, type Bucket, type RunRecord } from '#common/record';

const metrics = z.catchall(z.object({ warmup: z.optional(z.boolean()) }), z.number());
/** A day's run has 86,400 intervals, so only their type is checked, for speed. */
const objects = z.custom(
  (list) => Array.isArray(list) && list.every((each) => typeof each === 'object' && each !== null),
);
const buckets = z.custom((list) => Array.isArray(list) && list.every(isBucket));
const named = z.array(z.looseObject({ name: z.string() }));

// A union builds an error for each branch that fails, which is slow over thousands of records.
const isEntry = (value: unknown): boolean => typeof value === 'string' || Number.isFinite(value);
const entry = z.custom(isEntry);
const plain = z.custom(
  (value) =>
    isEntry(value) || typeof value === 'boolean' || (Array.isArray(value) && value.every(isEntry)),
);
const settings = z.record(z.string(), plain);
const definition = z.catchall(z.object({ name: z.string() }), plain);
const definitions = z.array(definition);
const workloads = z.array(z.extend(definition, { sds: z.array(z.string()) }));

const loops = z.record(z.string(), entry);
const count = z.optional(z.number());
const name = z.optional(z.string());
const corruption = z.looseObject({ path: name, host: name, offset: count, blocks: count });
const validation = z.looseObject({ validatedBlocks: count, corruption: z.optional(corruption) });

const device = z.looseObject({
  name: z.string(),
  host: name,
  iops: z.number(),
  mibPerSec: z.number(),
  requestKiB: count,
  queueDepth: z.number(),
  mergedPct: count,
  utilPct: z.number(),
  readIops: count,
  readMibPerSec: count,
});

const point = z.looseObject({
  name: z.string(),
  kind: z.enum(POINT_KINDS),
  loops,
  repeat: z.number(),
  round: count,
  window: z.optional(z.looseObject({ from: z.number(), to: z.number() })),
  complete: z.boolean(),
  parameters: z.looseObject({
    rd: settings,
    general: z.optional(settings),
    wds: workloads,
    sds: definitions,
    fwds: z.optional(definitions),
    fsds: z.optional(definitions),
    hds: z.optional(definitions),
    targets: z.optional(definitions),
  }),
  metrics,
  workloads: z.optional(z.record(z.string(), metrics)),
  storage: z.optional(z.record(z.string(), metrics)),
  operations: z.optional(z.record(z.string(), metrics)),
  hosts: z.optional(z.record(z.string(), metrics)),
  ioInterface: name,
  devices: z.optional(z.array(device)),
  machines: z.optional(z.array(z.catchall(z.object({ host: name }), z.number()))),
  leanerEngine: name,
  timing: z.optional(z.looseObject({ steps: named, programs: named, routines: named })),
  validation: z.optional(validation),
  histogram: z.optional(buckets),
  readHistogram: z.optional(buckets),
  writeHistogram: z.optional(buckets),
  bounds: z.optional(z.record(z.string(), z.looseObject({ fromMs: z.number() }))),
  intervals: objects,
  verdicts: z.array(
    z.looseObject({ code: z.string(), message: z.string(), remedy: name, engine: name }),
  ),
});

const turns = z.looseObject({
  id: z.string(),
  side: z.number(),
  sides: z.array(
    z.looseObject({
      name: z.string(),
      variables: z.record(z.string(), z.string()),
      target: z.string(),
      setup: z.array(z.string()),
    }),
  ),
  rounds: z.number(),
  seed: z.number(),
});

const answer = z.discriminatedUnion('kind', [
  z.looseObject({
    kind: z.literal('require'),
    rd: z.string(),
    loops,
    text: z.string(),
    status: z.enum(['pass', 'fail', 'not-judged']),
    limit: z.number(),
    actual: count,
    warnings: z.array(z.string()),
  }),
  z.looseObject({
    kind: z.literal('steady'),
    rd: z.string(),
    reached: z.boolean(),
    rounds: z.number(),
    points: z.array(z.looseObject({ loops, metrics })),
    tracked: z.array(z.looseObject({ loops, values: z.array(z.number()) })),
  }),
  z.looseObject({ kind: z.literal('search'), rd: z.string(), loops, trials: objects }),
]);

const record = z.looseObject({
  schema: z.literal(SCHEMA),
  id: z.string(),
  status: z.enum(STATUSES),
  engine: z.string(),
  engineVersion: z.string(),
  target: z.string(),
  environment: z.looseObject({
    host: z.optional(z.string()),
    memory: z.optional(z.nullable(z.number())),
  }),
  startedAt: z.iso.datetime(),
  profile: z.string(),
  variables: z.record(z.string(), z.string()),
  request: z.looseObject({ rds: z.optional(z.array(z.string())), repeat: z.optional(z.number()) }),
  approximations: z.array(z.string()),
  warnings: z.array(z.string()),
  warningCodes: z.optional(z.array(z.string())),
  problems: z.array(z.looseObject({ code: z.string(), message: z.string() })),
  keptFiles: z.optional(z.array(z.looseObject({ path: z.string() }))),
  points: z.array(point),
  answers: z.optional(z.array(answer)),
  turns: z.optional(turns),
});

/** The record in a file's text, or a clause that says why it is none. */
export function parseRecord(text: string): RunRecord | string {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return 'is damaged: it is not JSON';
  }
  if (isRecord(json)) return json;
  const schema = z.looseObject({ schema: z.number() }).safeParse(json).data?.schema ?? SCHEMA;
  if (schema > SCHEMA) return `has schema ${schema}, and needs a later BenchLens`;
  const place = record.safeParse(json).error?.issues[0]?.path.join('.');
  return place
    ? `is damaged: ${place} is missing or not valid`
    : 'is damaged: it is not a BenchLens record';
}

export function isRecord(json: unknown): json is RunRecord {
  return record.safeParse(json).success;
}

function isBucket(bucket: Partial<Bucket> | null): boolean {
  const { fromMs, toMs = 0, count: ios } = bucket ?? {};
  return Number.isFinite(fromMs) && Number.isFinite(toMs) && Number.isFinite(ios);
}
