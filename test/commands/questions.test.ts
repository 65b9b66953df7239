import { expect, test } from 'vitest';
import { sgltriage } from '../support/cli.js';
import { access, crash, launch, ready, serving, text, type Lines } from '../support/lines.js';

const run = (args: string[], lines: Lines) => sgltriage([...args, '-'], { input: text(lines) });
const json = async (args: string[], lines: Lines) => JSON.parse((await run([...args, '-f', 'json'], lines)).stdout);
const up = (settings = '') => [launch(0, settings), ready(1), serving(2)];
const died = (error: string, settings = '') => [up(settings), crash(30, error)];
const OOM = died('torch.OutOfMemoryError: CUDA out of memory.');
const BAD_ACCESS = 'RuntimeError: HIP error: an illegal memory access was encountered';

test.each([
  ['gpu-oom', 'found', 'root cause', OOM],
  ['gpu-oom', 'ruled-out', 'not about memory', died("KeyError: 'x'")],
  ['gpu-oom', 'unchecked', 'no allocation fails', died(BAD_ACCESS)],
  ['gpu-oom', 'ruled-out', 'without an incident', up()],
  ['port-in-use', 'ruled-out', 'another cause', OOM],
  ['no-healthy-workers', 'unchecked', "router's lines", OOM],
  ['gpu-hardware', 'unchecked', 'journalctl -k', up()],
])('explain %s: %s, %s', async (id, finding, reason, lines) => {
  const answer = await json(['explain', id], lines);
  expect(answer).toMatchObject({ finding, reason: expect.stringContaining(reason) });
  expect(answer.evidence.length > 0).toBe(finding !== 'unchecked');
});

test.each([
  ['usb 1-1: new device', 'unchecked', 'too few kernel lines'],
  ['amdgpu 0000:05:00.0: amdgpu: SMU is initialized', 'ruled-out', 'no amdgpu reset'],
])('on AMD the kernel line "%s" leaves the hardware %s', async (line, finding, reason) => {
  const lines = [died(BAD_ACCESS), `Jun 18 20:00:31 gpu01 kernel: ${line}`];
  expect(await json(['explain', 'gpu-hardware'], lines)).toMatchObject({
    finding,
    reason: expect.stringContaining(reason),
  });
});

test('explain gives its page and its list as JSON', async () => {
  const ask = async (...args: string[]) => JSON.parse((await sgltriage(['explain', ...args, '-f', 'json'])).stdout);
  expect((await ask('gpu-oom')).page).toContain('mistaken for');
  expect((await ask()).causes).toContainEqual(expect.objectContaining({ id: 'gpu-oom', kind: 'cause' }));
});

const span = 'http_request{method=POST uri=/generate version=HTTP/1.1 request_id="gnt-Abc123"';
const ROUTED = [
  `2026-06-18 20:03:10 ERROR ${span}}: smg::routers: src/r.rs:1: No available prefill workers`,
  `2026-06-18 20:03:10 ERROR ${span} status_code=503 latency=12}: smg::response: src/m.rs:2: request failed with server error`,
];

test("trace finds the router's request, by id and by time", async () => {
  const { steps } = await json(['trace', 'gnt-Abc'], ROUTED);
  expect(steps.map(({ summary }) => summary)).toEqual(['No available prefill workers', 'answered with 503']);
  expect((await json(['trace', '--at', '20:03'], ROUTED)).requests).toMatchObject([
    { time: '2026-06-18T20:03:10.000Z', id: 'gnt-Abc123', status: 503, reason: 'No available prefill workers' },
  ]);
});

test('trace --at lists only what failed around then', async () => {
  const lines = [up(), access(25, 500), serving(600), access(625, 400)];
  expect((await json(['trace', '--at', '20:10'], lines)).requests).toMatchObject([{ status: 400 }]);
  expect(await json(['trace', '--at', '20:05'], lines)).toMatchObject({
    requests: [],
    workers: [{ health: 'serving' }],
  });
});

test.each([
  ['09:00', 3, 'does not cover', up()],
  ['soon', 2, 'Cannot read --at', up()],
  ['20:00', 2, 'several days', [up(), serving(86_400)]],
])('trace --at %s exits %d', async (time, status, words, lines) => {
  expect(await run(['trace', '--at', time], lines)).toMatchObject({ status, stderr: expect.stringContaining(words) });
});

test('trace --at lists a refusal that has no access line', async () => {
  const refusal =
    "[http_server] Error: Requested token count exceeds the model's maximum context length of 8192 tokens.";
  const { requests } = await json(['trace', '--at', '20:00'], [up(), `[2026-06-18 20:00:25] ERROR:    ${refusal}`]);
  expect(requests).toMatchObject([{ status: null, reason: expect.stringContaining('8192 tokens') }]);
});

test('a lost peer is not ruled out while a server is down', async () => {
  expect((await json(['explain', 'pd-peer-lost'], OOM)).finding).toBe('unchecked');
});
