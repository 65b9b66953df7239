// Each case has its whole output beside it. After a change that is meant: npx vitest run test/faults.test.ts -u
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, sgltriage } from './support/cli.js';

const FAULTS = `${ROOT}/fixtures/faults`;

test.each(readdirSync(FAULTS))('%s', async (name) => {
  const cwd = `${FAULTS}/${name}`;
  const { tz } = parse(readFileSync(`${cwd}/expected.yaml`, 'utf8'));
  const args = [...readdirSync(cwd).filter((file) => file.endsWith('.log')), ...(tz ? ['--tz', tz] : [])];
  await expect((await sgltriage(args, { cwd })).stdout).toMatchFileSnapshot(`${cwd}/screen.txt`);
  await expect((await sgltriage([...args, '-f', 'json'], { cwd })).stdout).toMatchFileSnapshot(`${cwd}/analysis.json`);
});
