import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../support/cli.js';
import { crash, serving, sigquit, text } from '../support/lines.js';

const URL = `https://wiki.example.com/pages/${'runbooks/'.repeat(8)}view?pageId=4711&title=gpu-oom`;
const RULES = `version: 1
causes:
  gpu-oom:
    advice: Drain the node first.
    runbook: ${URL}
  unknown:
    advice: Page the second line.
`;
const OOM = text([serving(0), crash(30, 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.')]);
const run = (args: string[], input = OOM, rules = RULES) =>
  sgltriage([...args, '--rules', 'team.yaml'], { input, cwd: scratch({ 'team.yaml': rules }) });

test('it follows the computed advice, with the URL whole', async () => {
  const plain = (await sgltriage([], { input: OOM })).stdout;
  const lines = (await run([])).stdout.split('\n');
  expect(lines.filter((line) => !plain.includes(line))).toEqual([
    'YOUR TEAM   Drain the node first.',
    `RUNBOOK     ${URL}`,
  ]);
});

test('it is in the JSON, the report and the page of the cause', async () => {
  const [incident] = JSON.parse((await run(['--format', 'json'])).stdout).incidents;
  expect(incident.team).toEqual({ advice: 'Drain the node first.', runbook: URL });
  expect(incident.actions.at(-1).text).toBe(`Drain the node first. Runbook: ${URL}`);
  expect((await run(['report'])).stdout).toContain('Drain the node first.');
  expect((await run(['explain', 'gpu-oom'])).stdout).toContain('Drain the node first.');
});

test('an incident with no known cause gets the advice for unknown', async () => {
  expect((await run([], text([serving(0), sigquit(30)]))).stdout).toContain('YOUR TEAM   Page the second line.');
});

test.each([
  ['gpu-omm: { advice: Drain it. }', 'unknown cause "gpu-omm". Did you mean "gpu-oom"?'],
  ['gpu-oom: { runbook: "javascript:alert(1)" }', 'expected a URL that begins with https://'],
  ['gpu-oom: {}', 'give advice, a runbook or matches'],
])('%s is refused', async (entry, message) => {
  const { status, stderr } = await run([], OOM, `version: 1\ncauses:\n  ${entry}\n`);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
