import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const TESTS = readdirSync(here('test'), { recursive: true })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`);

/** These start other programs, wait on the real clock or read very large logs. */
const isSystem = (file) => file.endsWith('.system.test.ts');
/** These repeat over many cases. The quick set runs a few of them, and the system set all. */
const isSampled = (file) => readFileSync(here(file), 'utf8').includes('/support/sample.js');
/** These replace a module or watch the modules load, which a bundle that is already loaded does not allow. */
const needsSource = (file) => ['test/track/scale.system.test.ts', 'test/patterns.test.ts'].includes(file);

/** A set of tests, as two projects. The time limit only catches a hang: speed is measured by the benchmark. */
function projects(name, files, { timeout, inPart }) {
  const common = { testTimeout: timeout, hookTimeout: timeout, env: { TEST_IN_PART: String(inPart) } };
  const onBuild = {
    // The public entry points come from the build, once for each worker. It is what ships, and it runs much
    // faster than modules that vitest has rewritten.
    alias: [
      { find: /^.*\/src\/index\.js$/, replacement: here('dist/index.js') },
      { find: /^.*\/src\/commands\/program\.js$/, replacement: here('dist/cli/program.js') },
    ],
    server: { deps: { external: [/\/dist\//] } },
    isolate: false,
  };
  return [
    { extends: true, test: { ...common, ...onBuild, name, include: files.filter((file) => !needsSource(file)) } },
    { extends: true, test: { ...common, name: `${name}-source`, include: files.filter(needsSource) } },
  ];
}

const quick = TESTS.filter((file) => !isSystem(file));
const system = TESTS.filter((file) => isSystem(file) || isSampled(file));

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      ...projects('quick', quick, { timeout: 30_000, inPart: true }),
      ...projects('system', system, { timeout: 120_000, inPart: false }),
    ],
  },
});
