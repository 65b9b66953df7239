// The configurations of --emit, run by the real programs on loopback in front of a mock server.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { recording, scratch, sgltriage } from '../../support/cli.js';
import { describeWith, findProgram } from '../../support/programs.js';
import { eventually, startProgram } from '../../support/running.js';

async function listening(handler?: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** It begins each answer at once, and holds it open. */
async function mockServer() {
  const open = new Set<ServerResponse>();
  const received: string[] = [];
  const { server, address } = await listening((request, response) => {
    if (request.method === 'GET') return response.end('ok');
    let bytes = 0;
    request.on('data', ({ length }) => (bytes += length));
    request.on('end', () => {
      received.push(`${request.url} ${bytes}`);
      open.add(response.on('close', () => open.delete(response)));
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: first\n\n');
    });
  });
  onTestFinished(() => void server.close().closeAllConnections());
  return { open, received, address };
}

const START = {
  nginx(folder: string, config: string) {
    // Only where it keeps its own files is changed, so that it runs as any user and leaves nothing behind.
    const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (name) => `${name}_temp_path ${folder}/${name};`,
    );
    writeFileSync(`${folder}/conf`, config.replace('http {', `http { access_log off; ${paths.join(' ')}`));
    return ['-c', `${folder}/conf`, '-e', 'stderr', '-g', `daemon off; master_process off; pid ${folder}/pid;`];
  },
  haproxy(folder: string, config: string) {
    writeFileSync(`${folder}/conf`, config);
    return ['-db', '-f', `${folder}/conf`];
  },
};

async function behind(proxy: keyof typeof START, ...flags: string[]) {
  const [mock, spare, folder] = [await mockServer(), await listening(), scratch()];
  spare.server.close();
  chmodSync(folder, 0o755);
  const where = ['--listen', spare.address, '--upstream', mock.address];
  const { stdout } = await sgltriage([
    'plan',
    ...recording('pd-burst-long-answers'),
    '--emit',
    proxy,
    ...where,
    ...flags,
  ]);
  startProgram(findProgram(proxy)!, START[proxy](folder, stdout));
  const health = async () => (await fetch(`http://${spare.address}/health`)).status;
  await eventually(async () => expect(await health()).toBe(200));
  const post = async (bytes: number, { path = '/v1/chat/completions', chunked = false } = {}) => {
    const headers = chunked ? { 'transfer-encoding': 'chunked' } : { 'content-length': bytes };
    const call = request(`http://${spare.address}${path}`, { method: 'POST', headers, agent: false });
    onTestFinished(() => void call.on('error', () => {}).destroy());
    for (let left = bytes; left > 0; left -= 5000) call.write('x'.repeat(Math.min(left, 5000)));
    return (await once(call.end(), 'response'))[0] as IncomingMessage;
  };
  const status = async (...call: Parameters<typeof post>) => (await post(...call)).statusCode;
  /** As Python's clients do, it sends the whole body before it reads. A reset rejects. */
  const sendThenRead = async (bytes: number) => {
    const socket = connect(Number(spare.address.split(':')[1]), '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    const send = (data: string) =>
      new Promise<void>((resolve, reject) => socket.write(data, (error) => (error ? reject(error) : resolve())));
    await send(`POST /generate HTTP/1.1\r\nHost: test\r\nContent-Length: ${bytes}\r\n\r\n`);
    for (let part = 0; part < 4; part++) await pause(30).then(() => send('x'.repeat(bytes / 4)));
    return String((await once(socket, 'data'))[0]);
  };
  return { mock, health, post, status, sendThenRead, address: spare.address };
}

const INFERENCE = [
  'chat/completions',
  'completions',
  'embeddings',
  'responses',
  'messages',
  'rerank',
  'score',
  'classify',
]
  .map((name) => `/v1/${name}`)
  .concat('/generate', '/generate?a=1', '/classify', '/rerank');
const OTHER = [
  '/abort_request',
  '/v1/responses/resp_1/cancel',
  '/v1/messages/count_tokens',
  '/workers',
  '/flush_cache',
];

for (const proxy of ['nginx', 'haproxy'] as const) {
  describeWith([proxy], proxy, () => {
    test.each([false, true])('judges a body by its size, to the byte (chunked: %s)', async (chunked) => {
      const { status, mock } = await behind(proxy, '--max-in-flight', '2', '--long-prompt', '4321');
      const sizes = [50, 2_000_000, 17_284, 17_284, 17_290, 18_000, 100_000, 17_283, 16_999, 9999, 0];
      const statuses: unknown[] = [];
      for (const bytes of sizes) statuses.push(await status(bytes, { chunked }));
      expect(statuses).toEqual([200, 200, 200, 429, 429, 429, 429, 200, 200, 200, 200]);
      expect(mock.received).toEqual(
        sizes.filter((_, at) => statuses[at] === 200).map((bytes) => `/v1/chat/completions ${bytes}`),
      );
    });

    test('counts and refuses only inference requests', async () => {
      const { status, mock, address } = await behind(proxy, '--max-in-flight', '1');
      const each = (paths: string[]) => Promise.all(paths.map((path) => status(50, { path })));
      expect(await each(OTHER)).toEqual(OTHER.map(() => 200));
      expect([await status(50, { path: '/generate?a=1' }), mock.received.at(-1)]).toEqual([200, '/generate?a=1 50']);
      expect(await each(INFERENCE)).toEqual(INFERENCE.map(() => 429));
      expect(await each(OTHER)).toEqual(OTHER.map(() => 200));
      expect(await (await fetch(`http://${address}/v1/chat/completions`)).text()).toBe('ok');
    });

    test('never resets a caller who is still sending', async () => {
      const { status, sendThenRead } = await behind(proxy, '--max-in-flight', '1');
      expect(await status(50)).toBe(200);
      for (const bytes of [400, 2_000_000, 15_999_996])
        expect(await sendThenRead(bytes)).toMatch(/^HTTP\/1.1 429 .*\r\nretry-after: 1\r\n/is);
      // HAProxy cannot hold such a body, and so lets it pass.
      expect(await sendThenRead(40_000_000)).toContain(proxy === 'nginx' ? 'HTTP/1.1 429' : 'HTTP/1.1 200');
    });

    test('holds the limit in a burst, does not buffer a stream, and frees the place of a caller who leaves', async () => {
      const { post, status, mock, health } = await behind(proxy, '--max-in-flight', '2');
      const replies = await Promise.all(Array.from({ length: 30 }, () => post(30_000)));
      const served = replies.filter(({ statusCode }) => statusCode === 200);
      expect([served.length, await health()]).toEqual([2, 200]);
      expect(JSON.parse(await text(await post(50)))).toMatchObject({ error: { code: 429 } });
      expect(String((await once(served[0], 'data'))[0])).toBe('data: first\n\n');
      served[0].destroy();
      await eventually(() => {
        // A proxy may notice that its caller has gone only when it has a token to pass on.
        for (const response of mock.open) response.write('data: next\n\n');
        expect(mock.open.size).toBe(1);
      });
      await eventually(async () => expect(await status(50)).toBe(200));
      for (const response of mock.open) response.end();
      await eventually(async () => expect(await status(50)).toBe(200));
    });

    test('does not start with an upstream that is not known', async () => {
      const flags = ['--emit', proxy, '--max-in-flight', '2'];
      const { stdout } = await sgltriage(['plan', 'fixtures/recorded/pd-burst/prefill.log', ...flags]);
      const args = [proxy === 'nginx' ? '-t' : '-c', ...START[proxy](scratch(), stdout)];
      expect(spawnSync(findProgram(proxy)!, args, { encoding: 'utf8' })).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/invalid.* port/),
      });
    });
  });
}
