import { defineConfig } from 'vitest/config';

/** The build bundles the targets' shell scripts as text, and so must the tests. */
const shellScripts = {
  name: 'shell-scripts',
  transform: (text, path) =>
    path.endsWith('.sh') ? `export default ${JSON.stringify(text)}` : undefined,
};

export default defineConfig({
  test: {
    projects: [
      {
        plugins: [shellScripts],
        test: {
          name: 'core',
          include: ['test/{language,features,protocol,engines,results,project}/**/*.test.ts'],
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
          include: ['test/{run,page}/**/*.test.ts'],
          maxWorkers: 6,
          testTimeout: 180_000,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'editor',
          include: ['test/editor/*.test.ts'],
          maxWorkers: 3,
          testTimeout: 360_000,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
