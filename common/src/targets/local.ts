// This machine.
import * as z from 'zod/mini';
import { sharedSettings, sudoSetting, type TargetKind } from './kind';

const schema = z.looseObject({ kind: z.literal('local'), ...sudoSetting, ...sharedSettings });

export const local = {
  schema,
  connection: ({ workDir, sudo }) => ({
    description: 'this machine',
    prefix: () => [],
    isLocal: true,
    usesSudo: sudo && process.platform === 'linux',
    // Records of 0.2.0 name a local workDir that had no effect. The list gives another digest.
    route: { workDir: workDir === undefined ? undefined : [workDir] },
  }),
} satisfies TargetKind<z.infer<typeof schema>>;
