// The registry of the kinds of target. A new kind is one file in this folder and one entry in KINDS.
import * as z from 'zod/mini';
import { listed } from '../words';
import { exec } from './exec';
import type { Connection, TargetKind } from './kind';
import { local } from './local';
import { slurm } from './slurm';
import { ssh } from './ssh';

const KINDS = [local, ssh, exec, slurm] as const;

const [first, ...others] = KINDS;

const KIND_NAMES = KINDS.map(({ schema }) => `"${schema.shape.kind.def.values.join()}"`);

export const targetSchema = z.discriminatedUnion(
  'kind',
  [first.schema, ...others.map(({ schema }) => schema)],
  {
    error: ({ code }) =>
      code === 'invalid_union'
        ? `must be ${listed(KIND_NAMES, 'or')}`
        : 'must be an object with a kind, such as { "kind": "local" }',
  },
);

export type TargetSettings = z.infer<typeof targetSchema>;

export const TARGET_KINDS: readonly TargetKind<TargetSettings>[] = KINDS;

export function findKind({ kind }: TargetSettings): TargetKind<TargetSettings> {
  const found = TARGET_KINDS.find(({ schema }) => schema.shape.kind.safeParse(kind).success);
  // The state of a run that a later release has started can hold such a kind.
  if (!found)
    throw new Error(
      `This version of BenchLens does not support targets of the kind "${kind}". Update BenchLens.`,
    );
  return found;
}

export function connectionTo({ settings }: { readonly settings: TargetSettings }): Connection {
  return findKind(settings).connection(settings);
}
