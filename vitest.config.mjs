import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/{language,features,protocol,results,project}/**/*.test.ts'],
          testTimeout: 60_000,
        },
      },
      {
        // These measure real I/O or drive a real editor, so they take their turns.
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
