// Stores that fail, and wrong calls. The server here only stands in for the store's HTTP.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { sgltriage } from '../support/cli.js';
import { freePort } from '../support/prometheus.js';
import { logOf } from '../support/scrapes.js';

const LOG = logOf('slots');
const TOKEN = 'made-up-token-do-not-print';
const SERIES = { instance: '127.0.0.1:30000', job: 'sglang' };
const success = (result = [], more = {}) => [200, { status: 'success', data: { result }, ...more }];

/** `answer` gives a status, a body and headers, or nothing to leave the caller waiting. */
async function serve(answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const call = {
      path: request.url,
      ...request.headers,
      ...Object.fromEntries(new URLSearchParams(await text(request))),
    };
    calls.push(call);
    const [status, body, headers] = answer(call) ?? [];
    if (status) response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, calls };
}

/** A server that is there and idle at each step. */
function idle({ query, start, end, step }) {
  const steps = Array.from({ length: (end - start) / step + 1 }, (_, index) => Number(start) + index * step);
  const value = query.includes('timestamp(') ? String : query.includes('count_over_time') ? () => '1' : null;
  return value ? [{ metric: SERIES, values: steps.map((time) => [time, value(time)]) }] : [];
}

test.each([
  ['a refusal', () => [401, `bad token ${TOKEN}`], 'access was refused (401). Check PROMETHEUS_USERNAME'],
  ['an error that repeats the token', () => [500, { status: 'error', error: `bad ${TOKEN}` }], 'it answered 500 (bad '],
  ['a web page', () => [200, '<html>Sign in</html>'], 'That is not the query API'],
  ['a redirect', () => [302, '', { location: '/elsewhere' }], 'it answered 302'],
  ['no series', () => success(), 'Check that the server runs with --enable-metrics'],
  ['a warning', (call) => success(idle(call), { warnings: ['store 2 is down'] }), 'partial (store 2 is down)'],
  ['a partial answer', (call) => success(idle(call), { isPartial: true }), 'its answer is partial'],
  ['silence', () => null, 'timed out after 1 s without an answer'],
])('after %s the log is still diagnosed, with status 2', async (kind, answer, message) => {
  const { url, calls } = await serve(answer);
  const args = [
    LOG,
    '--prometheus',
    url,
    '--prometheus-match=job=sglang',
    ...(kind === 'silence' ? ['--prometheus-timeout=1s'] : []),
  ];
  const { status, stdout, stderr } = await sgltriage(args, { env: { PROMETHEUS_TOKEN: `${TOKEN}\n` } });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stdout).toContain('request-slots-full');
  expect(stdout + stderr).not.toContain(TOKEN);
  expect(new Set(calls.map(({ path, authorization }) => `${path} ${authorization}`))).toEqual(
    new Set([`/api/v1/query_range Bearer ${TOKEN}`]),
  );
});

test.each([
  ['report', '# Postmortem'],
  ['speed', 'LIMIT'],
  ['plan', 'REPLAYED'],
  ['check', 'request-slots-full'],
])('%s still answers when the store is down, with status 2', async (command, answer) => {
  const { status, stdout, stderr } = await sgltriage([
    command,
    LOG,
    `--prometheus=http://127.0.0.1:${await freePort()}`,
  ]);
  expect([status, stdout]).toEqual([2, expect.stringContaining(answer)]);
  expect(stderr).toMatch(/no answer \(.*ECONNREFUSED.*Check the host/);
});

test('a day is fetched in pages of under 11,000 points, below the path prefix, for the tenant', async () => {
  const { url, calls } = await serve((call) => success(idle(call)));
  await sgltriage(['--since=-24h', `--prometheus=${url}/mimir/api/v1/`], { env: { PROMETHEUS_TENANT: 'ml' } });
  const pages = calls
    .filter(({ query }) => query.includes('timestamp('))
    .map(({ start, end, step }) => (end - start) / step + 1);
  expect([pages.length, Math.max(...pages) < 11_000]).toEqual([2, true]);
  expect(pages[0] + pages[1]).toBeGreaterThan(86_400 / 5);
  expect(new Set(calls.map((call) => `${call.path} ${call['x-scope-orgid']}`))).toEqual(
    new Set(['/mimir/api/v1/query_range ml']),
  );
});

test('more than can be fetched is refused, and not thinned until an overload is lost', async () => {
  const { url } = await serve((call) => success(idle(call)));
  const { status, stderr } = await sgltriage(['--since=-1y', '--prometheus', url]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('is too much to fetch. Narrow --since')]);
});

test('a token with a line break in it is refused, and not printed', async () => {
  const { url, calls } = await serve(() => success());
  const { status, stderr } = await sgltriage([LOG, '--prometheus', url], {
    env: { PROMETHEUS_TOKEN: `${TOKEN}\nmore` },
  });
  expect([status, stderr.includes(TOKEN), calls]).toEqual([2, false, []]);
  expect(stderr).toContain('PROMETHEUS_TOKEN has a line break');
});

test('nothing is asked without the flag, or without a time', async () => {
  const { url, calls } = await serve(() => success());
  expect((await sgltriage([LOG], { env: { PROMETHEUS_TOKEN: TOKEN, PROMETHEUS_URL: url } })).status).toBe(1);
  const { status, stderr } = await sgltriage(['--prometheus', url]);
  expect([status, stderr, calls]).toEqual([2, expect.stringContaining('Add --since'), []]);
});

test.each(['job="a b",pod=~"llm-.*"', '{job="a b", pod=~"llm-.*",}', ' job = "a b" , pod=~llm-.* '])(
  'the matchers %s are understood',
  async (match) => {
    const { url, calls } = await serve(() => success());
    await sgltriage([LOG, '--prometheus', url, '--prometheus-match', match]);
    expect(calls[0].query).toContain(',job="a b",pod=~"llm-.*"}');
  },
);

test.each([
  [['--prometheus=localhost:9090'], 'as in http://localhost:9090'],
  [[`--prometheus=http://me:${TOKEN}@localhost`], 'Take the login out of the --prometheus URL'],
  [['--prometheus=http://localhost', '--prometheus-match=job=“a”'], 'label matchers in straight quotes'],
  [['--prometheus=http://localhost', '--prometheus-match=job="a"} or up{'], 'label matchers in straight quotes'],
  [['--prometheus-match=job="a"'], 'Add --prometheus http://'],
])('%j is a wrong call', async (args, message) => {
  const { status, stdout, stderr } = await sgltriage([LOG, ...args]);
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
  expect(stderr).not.toContain(TOKEN);
});
