import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const built = (file) => fileURLToPath(new URL(`dist/${file}`, import.meta.url));
/** These replace a module or watch the modules load, which a bundle that is already loaded does not allow. */
const NEEDS_SOURCE = ['test/track/scale.test.ts', 'test/patterns.test.ts'];

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    // The limit only catches a hang. Speed is measured by the benchmark.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'build',
          include: ['test/**/*.test.ts'],
          exclude: NEEDS_SOURCE,
          // The public entry points come from the build, once for each worker. It is what ships, and it runs much
          // faster than modules that vitest has rewritten.
          alias: [
            { find: /^.*\/src\/index\.js$/, replacement: built('index.js') },
            { find: /^.*\/src\/commands\/program\.js$/, replacement: built('cli/program.js') },
          ],
          server: { deps: { external: [/\/dist\//] } },
          isolate: false,
        },
      },
      { extends: true, test: { name: 'source', include: NEEDS_SOURCE } },
    ],
  },
});
