import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixturePath, recording, ROOT, scratch, sgltriage } from '../../support/cli.js';

const PD_SERVERS = recording('pd-burst').filter((file) => !file.endsWith('router.log'));
const routerLine = (text: string) => `2026-03-09 10:00:00  INFO smg::server: src/server.rs:700: ${text}\n`;
const router = (...addresses: string[]) =>
  scratch({ 'router.log': addresses.map((at) => routerLine(`Starting router on ${at} | mode: Regular`)).join('') });

async function emitted(...args: string[]) {
  const { status, stdout, stderr } = await sgltriage(['plan', '--emit', 'haproxy', '--max-in-flight', '7', ...args]);
  const [listen, upstream] = [/bind (\S+)/, /server sglang (\S+)/].map((pattern) => pattern.exec(stdout)?.[1]);
  return { status, stdout, stderr: stderr.replace(/\s+/g, ' '), listen, upstream };
}

test('the upstream is the Python balancer, not the prefill server', async () => {
  expect(await emitted(...recording('pd-burst'))).toMatchObject({ status: 0, upstream: '127.0.0.1:8000' });
});

test.each([
  [['0.0.0.0:9100'], '127.0.0.1:9100'],
  [['192.0.2.7:9100'], '192.0.2.7:9100'],
  [['[::]:9100'], '[::1]:9100'],
  [['0.0.0.0:9100', '0.0.0.0:9200'], '127.0.0.1:9200'],
])('a router that started on %j is at %s, in any mode', async (addresses, upstream) => {
  for (const servers of [PD_SERVERS, recording('burst')])
    expect(await emitted(...servers, router(...addresses))).toMatchObject({ upstream });
});

test('with no router, it is the one server', async () => {
  const log = readFileSync(`${ROOT}/${recording('burst')[0]}`, 'utf8').replace(/\bport=\d+/, 'port=31234');
  expect(await emitted(scratch({ 'a.log': log }))).toMatchObject({ upstream: '127.0.0.1:31234' });
});

test.each<[string, () => string[]]>([
  ['goes before the router', () => PD_SERVERS],
  ["does not show the router's port", () => [...PD_SERVERS, scratch({ 'router.log': routerLine('Router ready') })]],
  ['several servers', () => [...recording('burst'), ...recording('benchmark')]],
  ['--listen takes the port', () => [...recording('pd-burst'), '--listen', '127.0.0.1:8000']],
])('the upstream is asked for, not guessed: %s', async (why, args) => {
  const { upstream, stderr } = await emitted(...args());
  expect(upstream).toBe('UPSTREAM_HOST:PORT');
  for (const words of [why, 'Give --upstream']) expect(stderr).toContain(words);
});

test("it does not listen on the router's own port", async () => {
  expect(await emitted(router('0.0.0.0:8080'))).toMatchObject({ listen: '127.0.0.1:8081', upstream: '127.0.0.1:8080' });
});

test.each([
  ['4000', 16_000],
  ['6000', 24_000],
])('a limit on prompts of %s tokens is written though the log is too thin', async (tokens, bytes) => {
  const { status, stdout, stderr } = await emitted(fixturePath('reference-line'), '--long-prompt', tokens);
  expect(status).toBe(0);
  for (const rule of [`req.body_size ge ${bytes}\n`, 'be_conn(counted) ge 7\n']) expect(stdout).toContain(rule);
  expect(stderr).toMatch(/written as given.*too thin/);
});

test('with no limit given, the starred one is written', async () => {
  const { recommended } = JSON.parse((await sgltriage(['plan', ...recording('pd-burst'), '-f', 'json'])).stdout);
  const { stdout } = await sgltriage(['plan', ...recording('pd-burst'), '--emit', 'nginx']);
  expect(stdout).toContain(`limit_conn in_flight ${recommended.maxInFlight};`);
});
