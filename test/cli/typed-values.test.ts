import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../support/cli.js';
import { crash, serving, text } from '../support/lines.js';

const LOG = text([serving(0, 2), crash(3, 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB')]);
const rule = (line: string) => `rules:\n  - id: mine #ours\n    ${line}\n    advice: Wait. # for now\n`;
const diagnose = (line: string) =>
  sgltriage(['a.log', '--rules', 'r.yaml', '-f', 'json'], { cwd: scratch({ 'a.log': LOG, 'r.yaml': rule(line) }) });
const check = (config: string, ...flags: string[]) =>
  sgltriage(['check', 'a.log', '-c', 'g.yaml', ...flags], { cwd: scratch({ 'a.log': LOG, 'g.yaml': config }) });

test.each([
  ['pattern: Decode batch, #queue-req: 99', "Write 'Decode batch, #queue-req: 99'"],
  ['pattern: #queue-req: 99', "Write '#queue-req: 99'"],
  ['title: Tell #on-call', "Write 'Tell #on-call'"],
  ['examples: { fires: [batch #queue-req] }', 'for a comment'],
  ['pattern: /Tried to/i', "Write '(?i)Tried to'"],
  ['pattern: "\\bTried"', 'Use single quotes'],
  ['metric: { name: kvUsage, above: 90 }', 'never above 90. For 90%, write 0.9.'],
  ['metric: { name: kvUsage, above: 1 }', 'never above 1.'],
  ['metric: { name: kvUsage, below: 10 }', 'always below 10.'],
  ['metric: { name: queue, below: 0 }', 'never below 0.'],
  ['metric: { name: queue, above: -1 }', 'always above -1.'],
  ['metric: { name: pendingTokens, above: 30.000 }', 'Write 30000 or 30.'],
  ['metric: { name: pendingTokens, above: 30,000 }', 'Write 30000 or 30.'],
  ['metric: { name: queue, above: 5, for: 2M }', 'minutes or months'],
])('the rule %s is refused with its line and the fix', async (line, fix) => {
  const { status, stderr } = await diagnose(line);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/r\.yaml:3: rules\[0\]/)]);
  expect(stderr).toContain(fix);
});

test.each([
  'pattern: Tried to # seen in June',
  "pattern: 'Tried to' #seen in June",
  'pattern: |\n      Tried to',
  'pattern: (?i)tried to',
  'pattern:\u00a0Tried\u00a0to',
  'pattern: Tried to\r    title: Mine',
])('the rule %j fires', async (line) => {
  expect((await diagnose(line)).stdout).toContain('"mine"');
});

test.each([
  'pattern: /mnt/models/',
  'pattern: /health/\n    examples: { fires: [cannot open /health/x] }',
  'metric: { name: kvUsage, above: 0.995 }',
])('the rule %j loads', async (line) => {
  expect(await diagnose(line)).toMatchObject({ status: 1, stderr: '' });
});

test.each([
  [
    'minPrefillThroughput: 30.000',
    'g.yaml:1: minPrefillThroughput: 30.000 can be read in two ways. Write 30000 or 30.',
  ],
  ['maxQueue: 1.000', 'Write 1000 or 1.'],
  ['minRequests: 1,234', 'Write 1234 or 1.2340.'],
  ['maxBacklog: 1.500s', 'Write 1500s or 1.5s.'],
  ['hostMemory: 1.024G', 'Write 1024G or 1.0240G.'],
  ['waivers:\n  - id: gpu-oom\n    reason: See #123', 'g.yaml:3: waivers[0].reason: YAML takes "#123"'],
])('the setting %j is refused', async (config, message) => {
  expect(await check(config)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test.each([
  'maxBacklog: 30s #tight',
  'minPrefillThroughput: 1.2340',
  'maxKvUsage: 1.000',
  'hostMemory: 503.512G',
  'hostMemory: 8.192',
])('the setting %j has one reading', async (config) => {
  expect(await check(config)).toMatchObject({ status: 1, stderr: '' });
});

test.each([
  ['--min-prefill-throughput', '30.000', 'Write 30000 or 30.'],
  ['--max-backlog', '2M', 'minutes or months'],
  ['--wait', '1.500', 'Write 1500 or 1.5.'],
  ['--host-memory', '1.024G', 'Write 1024G'],
])('%s %s is refused', async (flag, value, message) => {
  expect(await check('version: 1', flag, value)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
