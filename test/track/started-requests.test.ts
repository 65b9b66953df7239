import { expect, test } from 'vitest';
import { slicesOf, total } from '../support/account.js';
import { at, launch, prefill, ready, times } from '../support/lines.js';

const pass = (second: number, { sequences = 1, tokens = 4096, cached = 0, running = 0, queue = 0, pending = 0 }) =>
  at(
    second,
    `Prefill batch, #new-seq: ${sequences}, #new-token: ${tokens}, #cached-token: ${cached}, token usage: 0.10, #running-req: ${running}, #queue-req: ${queue}, #pending-token: ${pending}, cuda graph: False, input throughput (token/s): ${tokens}.00`,
  );
const start = (settings: string) => [launch(0, settings), ready(1)];
/** One prompt in five passes, beside fewer and fewer answers. */
const mixed = (size: (running: number) => number) =>
  times(5, (n) => pass(10 + n, { tokens: size(9 - n), running: 9 - n, pending: 4000 * (4 - n) }));

test('a mixed chunk is full with the running requests in it, and each of them decodes a token', async () => {
  const lines = mixed((running) => 4096 - running);
  const log = [start('chunked_prefill_size=4096, enable_mixed_chunk=True'), lines];
  expect(await total(log, 'started')).toBe(1);
  expect(await total(log, 'generatedTokens')).toBe(9 + 8 + 7 + 6 + 5);
  expect(await total(lines, 'started')).toBe(1);
  expect(await total(lines, 'generatedTokens')).toBe(8 + 7 + 6 + 5);
});

test('a mixed chunk is cut to whole pages', async () => {
  const log = [start('chunked_prefill_size=4096, enable_mixed_chunk=True, page_size=64'), mixed(() => 4032)];
  expect(await total(log, 'started')).toBe(1);
});

test.each([256, 3000, 4096])('a prompt in chunks of %i is one request, and decodes nothing', async (size) => {
  const log = [start(`chunked_prefill_size=${size}`), mixed(() => size)];
  expect(await total(log, 'started')).toBe(1);
  expect(await total(log, 'generatedTokens')).toBe(0);
});

test('without chunked prefill, every pass begins its requests', async () => {
  expect(await total([start('chunked_prefill_size=-1'), mixed(() => 4096)], 'started')).toBe(5);
});

test.each([
  ['the running requests', (n: number) => ({ running: n, pending: 99_000 })],
  ['the pending tokens', (n: number) => ({ queue: 9 - n, pending: 4096 * (9 - n) })],
  ['cache hits', () => ({ cached: 64, pending: 99_000 })],
])('%s show that prompts are exactly one chunk', async (_, fields) => {
  const log = times(10, (n) => pass(n, fields(n)));
  expect(await total(log, 'started')).toBe(10);
});

test('a short prompt gives a speed', async () => {
  const [slice] = await slicesOf(prefill(0, { tokens: 100, rate: 900 }));
  expect(slice.printedRate).toBeCloseTo(900);
});
