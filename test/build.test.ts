import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT, scratch } from './support/cli.js';

test('a build without its tools names npm pack', () => {
  const cwd = scratch({ 'build.mjs': readFileSync(`${ROOT}/scripts/build.js`) });
  const { status, stderr } = spawnSync(process.execPath, ['build.mjs'], { cwd, encoding: 'utf8' });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Cannot build sgltriage: .*\n.*npm pack.*\n$/);
});
