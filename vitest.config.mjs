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
          testTimeout: 60_000,
        },
      },
      {
        // These measure real I/O or drive a real editor, so they take their turns.
        plugins: [shellScripts],
        test: {
          name: 'system',
          include: ['test/{run,editor}/**/*.test.ts'],
          fileParallelism: false,
          testTimeout: 180_000,
          hookTimeout: 180_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
