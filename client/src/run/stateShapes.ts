// What the entries of the state folder must have. A file that lacks any of it counts as damaged.
import * as z from 'zod/mini';
import { isLanguage } from '#common/languages';
import { isRecord } from '#results/store/schema';

const text = z.string();
const texts = z.array(text);
const object = z.object({});
const objects = z.array(object);

const settings = z.object({ kind: text });
const target = z.object({ name: text, settings, home: z.optional(text) });
const address = z.extend(target, { via: z.optional(target) });
const folder = z.object({ id: text, folder: text, base: text });

const machineRun = z.object({
  address,
  run: z.extend(folder, { parts: z.optional(z.array(z.object({ address, run: folder }))) }),
  machine: text,
  watched: z.array(z.object({ path: text, origin: z.union([text, object]) })),
  written: texts,
});

const plannedRun = z.object({
  rd: text,
  definition: text,
  interval: z.number(),
  loops: object,
  workloads: objects,
  parameters: z.object({ rd: object, wds: objects, sds: objects }),
});

const plan = z.object({
  language: z.custom((name) => typeof name === 'string' && isLanguage(name)),
  file: text,
  runs: z.array(plannedRun),
  writes: objects,
  commands: objects,
  places: objects,
  definitions: z.array(z.object({ items: objects })),
  sources: z.array(z.object({ path: text, text })),
  variables: z.record(text, text),
});

export const HOST_PART = z.extend(machineRun, { host: text, runsFolder: text });

export const ACTIVE_RUN = z.extend(machineRun, {
  storeRoot: text,
  renamedTo: z.optional(text),
  record: z.custom(isRecord),
  setup: z.object({
    job: z.object({ plan, runs: z.array(plannedRun), request: object }),
    probe: z.object({ host: text, runsFolder: text, programs: object }),
    folder: text,
    base: text,
    luns: z.record(text, z.object({ path: text })),
    guarded: z.optional(objects),
    hosts: z.optional(z.array(z.object({ address, hds: texts }))),
  }),
  parts: z.optional(z.array(HOST_PART)),
  startingUntil: z.number(),
  procedure: z.optional(z.object({ id: text, role: text })),
});

export const KNOWN_DATA = z.object({
  origin: text,
  address,
  machine: text,
  path: text,
  identity: text,
});

export const HELD_CONSENT = z.object({
  machine: text,
  facts: z.object({ realPath: text, kind: text, stamp: text }),
  stamp: text,
});

export const PROCEDURE = z.object({
  id: text,
  records: texts,
  stages: z.array(
    z.union([
      z.object({ record: z.number(), kind: z.literal('setup'), commands: texts }),
      z.object({ record: z.number(), kind: text, from: z.number(), to: z.number() }),
    ]),
  ),
  steps: z.array(z.object({ stage: z.number(), status: text, problems: objects })),
});

export const STOP_REQUEST = text;

export const QUEUED_RUN = z.object({
  // It names a folder that is deleted.
  id: z.string().check(z.regex(/^[\w-]+$/)),
  uri: text,
  path: text,
  request: object,
  sides: z.optional(
    z.array(z.object({ target: text, variables: object, setup: texts, plan: z.optional(plan) })),
  ),
});
