import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { fileURLToPath } from 'node:url';
import tsconfig from './tsconfig.json' with { type: 'json' };

export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [folder]]) => ({
  find: new RegExp(`^${name.replace('*', '(.*)')}$`),
  replacement: fileURLToPath(new URL(folder.replace('*', '$1'), import.meta.url)),
}));

/** The build bundles the targets' shell scripts as text, and so must the tests. */
const shellScripts = {
  name: 'shell-scripts',
  transform: (text, path) =>
    /\.(sh|awk)$/.test(path) ? `export default ${JSON.stringify(text)}` : undefined,
};

/** These would take CI past its 15 minutes. */
const exclude = process.env.BENCHLENS_ALL_TESTS
  ? []
  : [
      'test/system/{gallery,sameIo}.test.ts',
      'test/editor/{firstUse,gallery,login,molpro,panel,rename,results,secrets,targets}.test.ts',
    ];

/** Their slower cases compare latencies with a known answer, which other suites' load would spoil. */
const needingIdleMachine = process.env.BENCHLENS_ALL_TESTS
  ? ['test/system/{search,steady}.test.ts']
  : [];

/** Vitest starts the largest files first. The guard's are small, and take the longest. */
class GuardFirstSequencer extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (moduleId.includes('/system/guard/') ? 0 : 1);
    // oxlint-disable-next-line unicorn/no-array-sort -- This is the sequencer's method, not an array's.
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

// No test may send a command to the machine's own drives.
process.env.BENCHLENS_NO_SMART = '1';

export default defineConfig({
  test: {
    sequence: { sequencer: GuardFirstSequencer },
    projects: [
      {
        plugins: [shellScripts],
        test: {
          name: 'unit',
          alias,
          include: ['test/unit/**/*.test.ts'],
          // These change no module's state, so a worker need not load the parsers for each file.
          isolate: false,
          maxWorkers: 2,
          testTimeout: 60_000,
        },
      },
      {
        // These mostly wait for runs of a few seconds, so more go at once than there are cores.
        plugins: [shellScripts],
        test: {
          name: 'system',
          alias,
          include: ['test/system/**/*.test.ts'],
          exclude: [...exclude, ...needingIdleMachine],
          maxWorkers: 6,
          testTimeout: 180_000,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'editor',
          alias,
          include: ['test/editor/*.test.ts'],
          exclude,
          maxWorkers: 3,
          testTimeout: 360_000,
          sequence: { groupOrder: 2 },
        },
      },
      {
        plugins: [shellScripts],
        test: {
          name: 'idle',
          alias,
          include: needingIdleMachine,
          maxWorkers: 2,
          testTimeout: 180_000,
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
