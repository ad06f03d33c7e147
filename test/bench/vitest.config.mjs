import { defineConfig } from 'vitest/config';

// Vitest only lends its clean-up to the editor's driver. Nothing here passes or fails by its time.
export default defineConfig({
  test: { include: ['test/bench/clicks.ts'], testTimeout: 600_000, disableConsoleIntercept: true },
});
