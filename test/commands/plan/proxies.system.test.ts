// The configurations of --emit, run by the real programs on loopback in front of a mock server.
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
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
  const { server, address } = await listening((request, response) => {
    if (request.method === 'GET') return response.end('ok');
    request.resume().on('end', () => {
      open.add(response.on('close', () => open.delete(response)));
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: first\n\n');
    });
  });
  onTestFinished(() => void server.close().closeAllConnections());
  return { open, address };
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
  const post = (bytes: number) =>
    fetch(`http://${spare.address}/v1/chat/completions`, { method: 'POST', body: 'x'.repeat(bytes) });
  // Responses that are not kept would be collected, which ends their connections.
  const kept: Response[] = [];
  const statuses = async (count: number, bytes: number) => {
    for (let sent = 0; sent < count; sent++) kept.push(await post(bytes));
    return kept.slice(-count).map(({ status }) => status);
  };
  return { mock, health, post, statuses, kept };
}

for (const proxy of ['nginx', 'haproxy'] as const) {
  describeWith([proxy], proxy, () => {
    test('holds the recommended limit on long prompts, and lets short ones pass', async () => {
      const { statuses, health, post, mock } = await behind(proxy);
      expect(await statuses(8, 2_000_000)).toEqual(Array(8).fill(200));
      // HAProxy closes without reading the rest of a refused body, so the sender may not get as far as the reply.
      const refusal = await post(2_000_000).then(
        ({ status }) => status,
        ({ cause }) => cause.code,
      );
      expect(proxy === 'haproxy' ? [429, 'EPIPE', 'ECONNRESET'] : [429]).toContain(refusal);
      expect(mock.open.size).toBe(8);
      expect([await statuses(1, 20_000), await statuses(1, 100_000)]).toEqual([[429], [429]]);
      expect([...(await statuses(6, 19_999)), ...(await statuses(6, 50)), await health()]).toEqual(Array(13).fill(200));
    });

    test('holds a limit on all requests, does not buffer a stream, and frees the place of a caller who leaves', async () => {
      const { statuses, kept, mock, health } = await behind(proxy, '--max-in-flight', '2');
      expect([await statuses(3, 50), await health()]).toEqual([[200, 200, 429], 200]);
      expect(await kept[2].json()).toMatchObject({ error: { code: 429 } });
      const reader = kept[0].body!.getReader();
      expect(Buffer.from((await reader.read()).value!).toString()).toBe('data: first\n\n');
      await reader.cancel();
      await eventually(() => {
        // A proxy may notice that its caller has gone only when it has a token to pass on.
        for (const response of mock.open) response.write('data: next\n\n');
        expect(mock.open.size).toBe(1);
      });
      await eventually(async () => expect(await statuses(1, 50)).toEqual([200]));
    });
  });
}
