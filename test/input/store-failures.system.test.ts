// What a healthy cluster cannot be made to say, from a mock on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { fixtureText, sgltriage } from '../support/cli.js';
import { recordsOf, SHIPPERS } from '../support/store-logs.js';

const PASSWORD = 'example-password-do-not-print';
const LOGIN = { OPENSEARCH_USERNAME: 'reader', OPENSEARCH_PASSWORD: PASSWORD, OPENSEARCH_TOKEN: undefined };
const WHOLE = { total: 3, successful: 3, failed: 0 };
const typed = (type: string) => ({ [type]: { searchable: true, aggregatable: type !== 'text' } });

/** A cluster that holds a healthy log. `fault` may answer in its place, or with null not at all. */
async function cluster(fault: (request) => [number, object] | null | undefined = () => undefined) {
  const records = recordsOf(fixtureText('planned-restart'));
  const hits = records.map((record, index) => ({
    _id: `${index}`,
    _source: SHIPPERS.fluentBit(record),
    sort: [record.time, index],
  }));
  const fields = { '@timestamp': typed('date'), log: typed('text'), 'kubernetes.pod_name': typed('keyword') };
  const hours = { buckets: [{ key: records[0].time, doc_count: records.length }] };
  const aggregations = {
    hours,
    indexes: { buckets: [{ key: 'logs', doc_count: records.length }] },
    groups: { buckets: [] },
  };
  const requests: { call: string; login?: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await request.toArray()).join('') || '{}');
    const call = `${request.method} ${request.url?.split('?')[0]}`;
    requests.push({ call, login: request.headers.authorization });
    const answer = fault({ call, fetches: body.size > 0, count: requests.length });
    if (answer === null) return;
    const [status, more] = answer ?? [200, {}];
    response.writeHead(status, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ fields, pit_id: 'p', _shards: WHOLE, aggregations, hits: { hits }, ...more }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/logs`;
  const run = (args: string[] = [], env: object = LOGIN) =>
    sgltriage([...args, '--store', url, '--since', '2026-06-01'], { env: { ...env } });
  return { run, requests, url };
}

test('it only reads, with the login from the environment', async () => {
  const { run, requests } = await cluster();
  expect((await run()).status).toBe(0);
  expect([...new Set(requests.map(({ call }) => call))]).toEqual([
    'GET /logs/_field_caps',
    'POST /logs/_search',
    'POST /logs/_search/point_in_time',
    'POST /_search',
    'DELETE /_search/point_in_time',
  ]);
  expect(new Set(requests.map(({ login }) => login))).toEqual(new Set([`Basic ${btoa(`reader:${PASSWORD}`)}`]));
  await run([], { OPENSEARCH_TOKEN: 'example-token\n' });
  expect(requests.at(-1)?.login).toBe('Bearer example-token');
});

test.each([
  [401, 'the login was refused (401). Check OPENSEARCH_USERNAME'],
  [403, 'access was refused (403)'],
  [429, 'the cluster is too busy (429)'],
  [504, 'the search timed out (504)'],
  [500, 'the cluster answered 500 (no luck for'],
])('%i has its own message, without the password', async (code, message) => {
  const { run } = await cluster(() => [code, { error: { reason: `no luck for ${PASSWORD}` } }]);
  const { status, stdout, stderr } = await run();
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain(PASSWORD);
});

test('a passing 429 is waited out', async () => {
  const { run } = await cluster(({ count }) => (count === 3 ? [429, {}] : undefined));
  expect(await run()).toMatchObject({ status: 0, stderr: '' });
});

test('a cluster that stops answering times out', async () => {
  const { run } = await cluster(({ fetches }) => (fetches ? null : undefined));
  const { status, stderr } = await run(['--store-timeout', '1s']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('timed out after 1 s without an answer')]);
});

test.each([
  [
    '1 of 3 shards failed (disk)',
    { _shards: { total: 3, successful: 2, failed: 1, failures: [{ reason: { reason: 'disk' } }] } },
  ],
  ['the search timed out in the cluster', { timed_out: true }],
])('healthy lines are not green when %s', async (message, partial) => {
  const { run } = await cluster(({ fetches }) => (fetches ? [200, partial] : undefined));
  const { stdout, stderr } = await run();
  expect(stdout).toMatch(/^CAN'T TELL +Cannot read http/);
  expect(stderr).toContain(message);
  expect(JSON.parse((await run(['-f', 'json'])).stdout).verdict).toBe('inconclusive');
  expect([(await run()).status, (await run(['check'])).status]).toEqual([2, 2]);
  for (const name of ['report', 'plan']) expect((await run([name])).stdout).toMatch(/only\s+part\s+of\s+its\s+lines/);
});

test('a wrong call names its cure, repeats no password and asks nothing of the cluster', async () => {
  const { url, requests } = await cluster();
  const withLogin = url.replace('//', `//reader:${PASSWORD}@`);
  const since = ['--since', '-2h'];
  for (const [args, cure] of [
    [['--store', withLogin, ...since], 'Take the login out'],
    [['trace', `--store=${withLogin}`], 'unknown option'],
    [['--store', url.replace('/logs', ''), ...since], 'and then an index'],
    [['--store', url], 'Add --since'],
    [['--store', url, '--since', '20:05'], 'needs its date'],
    [['--store', url, ...since, '--store-field', 'msg'], 'as in message=msg'],
    [['--store-all'], 'Add --store'],
  ] as [string[], string][]) {
    const { status, stderr } = await sgltriage(args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cure)]);
    expect(stderr).not.toContain(PASSWORD);
  }
  expect(requests).toEqual([]);
});
