import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The limit only catches a hang. Speed is measured by the benchmark.
  test: { include: ['test/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 120_000 },
});
