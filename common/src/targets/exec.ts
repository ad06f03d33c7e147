// A container, or anything else that a command such as `docker exec -i` starts a shell in.
import * as z from 'zod/mini';
import { sharedSettings, sudoSetting, type TargetKind } from './kind';

const schema = z.looseObject({
  kind: z.literal('exec'),
  command: z.array(z.string()).check(z.minLength(1)).register(z.globalRegistry, {
    description:
      'The command that runs a program on the target, such as ["docker", "exec", "-i", "bench"]. BenchLens adds "sh" to it.',
  }),
  ...sudoSetting,
  ...sharedSettings,
});

export const exec = {
  schema,
  connection: ({ command, workDir, sudo }) => ({
    description: command.join(' '),
    prefix: () => command,
    isLocal: false,
    usesSudo: sudo,
    route: { command, workDir },
    hint: 'The target\'s command must forward standard input, as "docker exec -i" does.',
  }),
  attach: {
    label: '$(terminal) A Container or Other Command…',
    question: 'The command that runs a program in the container. BenchLens adds "sh" to it.',
    example: 'kubectl exec -i bench-0 --',
    parse(line) {
      const command = [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
        ([word, doubled, single]) => doubled ?? single ?? word,
      );
      const name = command.findLast((word) => !word.startsWith('-'));
      return name === undefined ? undefined : { name, settings: { kind: 'exec', command } };
    },
  },
} satisfies TargetKind<z.infer<typeof schema>>;
