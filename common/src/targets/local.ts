// This machine.
import * as z from 'zod/mini';
import { sharedSettings, type TargetKind } from './kind';

const schema = z.looseObject({ kind: z.literal('local'), ...sharedSettings });

export const local = {
  schema,
  connection: ({ workDir }) => ({
    description: 'this machine',
    prefix: () => [],
    isLocal: true,
    // Records of 0.2.0 name a local workDir that had no effect. The list gives another digest.
    route: { workDir: workDir === undefined ? undefined : [workDir] },
  }),
} satisfies TargetKind<z.infer<typeof schema>>;
