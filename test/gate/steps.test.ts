import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixturePath, fixtureText, ROOT, scratch, sgltriage } from '../support/cli.js';

test.each([
  ['transfer-aborted', 'queue-meltdown', 1],
  ['transfer-failed', 'queue-meltdown', 1],
  ['load-rise', 'queue-meltdown', 1],
  ['crash-loop', 'queue-meltdown', 0],
  ['crash-loop', 'hicache-crash-loop', 1],
  ['transfer-aborted', 'aborts-without-backlog', 1],
  ['transfer-failed', 'aborts-without-backlog', 1],
  ['transfer-failed', 'transport-failure', 1],
  ['transfer-failed', 'burst-that-drains', 0],
])('--fail-on and absent agree on %s in %s', async (id, name, status) => {
  expect((await sgltriage(['check', fixturePath(name), '--fail-on', id])).status).toBe(status);
  const expected = readFileSync(`${ROOT}/fixtures/${name}/expected.yaml`, 'utf8').replace(/^absent:.*$/m, '');
  const folder = scratch({ 'a.log': fixtureText(name), 'expected.yaml': `${expected}\nabsent: [${id}]\n` });
  expect((await sgltriage(['test', folder])).status).toBe(status);
});

test('every step in the fixtures can be gated on', async () => {
  const steps = (
    await Promise.all(
      readdirSync(`${ROOT}/fixtures`)
        .filter((name) => !['README.md', 'recorded', 'faults'].includes(name))
        .map(async (name) => JSON.parse((await sgltriage([fixturePath(name), '-f', 'json'])).stdout).incidents),
    )
  )
    .flat()
    .flatMap(({ chain }) => chain.map(({ id }: { id: string }) => id));
  const result = await sgltriage(['check', fixturePath('queue-meltdown'), '--fail-on', steps.join()]);
  expect(result).toMatchObject({ status: 1, stderr: '' });
});

test('a waiver excuses a step, but not its incident', async () => {
  const folder = scratch({ 'gate.yaml': 'waivers: [{ id: load-rise, reason: A load test }]\n' });
  const run = async (failOn: string) =>
    await sgltriage(['check', fixturePath('queue-meltdown'), '-c', `${folder}/gate.yaml`, '--fail-on', failOn]);
  expect((await run('load-rise')).status).toBe(0);
  expect((await run('load-rise,incident')).status).toBe(1);
});

test.each([
  ['transfer-aborted', 'sgltriage explain client-abort'],
  ['crash-loop', "A step in an incident's chain"],
  ['worker-silent', 'sgltriage watch'],
])('explain says where %s belongs', async (id, where) => {
  const { status, stdout } = await sgltriage(['explain', id]);
  expect(status).toBe(0);
  expect(stdout.replace(/\s+/g, ' ')).toContain(where);
});
