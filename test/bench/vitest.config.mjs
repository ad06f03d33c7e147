import { defineConfig } from 'vitest/config';
import { alias } from '../../vitest.config.mjs';

// Vitest only lends its clean-up to the editor's driver. Nothing here passes or fails by its time.
export default defineConfig({
  test: {
    alias,
    include: ['test/bench/{clicks,records,dayInPanel,endurance,pictures}.ts'],
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 120_000,
    disableConsoleIntercept: true,
  },
});
