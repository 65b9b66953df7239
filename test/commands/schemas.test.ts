import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { jsonSchemas } from '../../src/commands/schemas.js';
import { fixturePath, ROOT, sgltriage } from '../support/cli.js';

const shipped = (name: string) => JSON.parse(readFileSync(path.join(ROOT, 'schemas', name), 'utf8'));

test('schemas/ is current (node scripts/schemas.js rewrites it)', () => {
  const files = readdirSync(path.join(ROOT, 'schemas'));
  expect(Object.fromEntries(files.map((name) => [name, shipped(name)]))).toEqual(jsonSchemas());
});

test('the analysis schema accepts real output, and keys that a later release adds', async () => {
  const schema = z.fromJSONSchema(shipped('analysis.json'));
  const analysis = JSON.parse((await sgltriage([fixturePath('meltdown-then-bad-fix'), '--format', 'json'])).stdout);
  expect(schema.safeParse({ ...analysis, later: 1 }).error).toBeUndefined();
  expect(schema.safeParse({ ...analysis, verdict: 'fine' }).success).toBe(false);
});

test('the config schema describes what people write, and refuses a mistyped key', () => {
  const schema = z.fromJSONSchema(shipped('check-config.json'));
  expect(schema.safeParse({ maxBacklog: '30s', maxKvUsage: 0.9 }).error).toBeUndefined();
  expect(schema.safeParse({ maxBaklog: '30s' }).success).toBe(false);
});
