import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { describeError, errorCode, UsageError } from '../../util/errors.js';
import { prometheusRegistry } from './prometheus.js';
import type { Watcher } from './watcher.js';

export interface MetricsServer {
  url: string;
  close(): void;
}

const NOT_OUR_ADDRESS = 'that is not an address of this machine. Check --metrics-host.';
const LISTEN_ERRORS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop what holds it, or choose another --metrics-port.',
  EACCES: 'this user may not open that port. Choose a --metrics-port above 1023.',
  EADDRNOTAVAIL: NOT_OUR_ADDRESS,
  ENOTFOUND: NOT_OUR_ADDRESS,
  EAI_AGAIN: NOT_OUR_ADDRESS,
};

export async function serveMetrics(watcher: Watcher, port: number, host: string): Promise<MetricsServer> {
  const scrape = async (): Promise<{ type: string; body: string }> => {
    const registry = prometheusRegistry(watcher.status(), watcher.ids());
    return { type: registry.contentType, body: await registry.metrics() };
  };
  const server = createServer(({ url = '', method }, response) => {
    if (url.split('?')[0] !== '/metrics') response.writeHead(404).end('The metrics are at /metrics.\n');
    else if (method !== 'GET' && method !== 'HEAD') response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    else {
      scrape().then(
        ({ type, body }) => response.writeHead(200, { 'Content-Type': type }).end(body),
        (error) => response.writeHead(500).end(`${describeError(error)}\n`),
      );
    }
  });
  const address = isIPv6(host) ? `[${host}]` : host;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const why = LISTEN_ERRORS[errorCode(error)] ?? describeError(error);
    throw new UsageError(`Cannot serve metrics on ${address}:${port}: ${why}`);
  }
  return {
    url: `http://${address}:${(server.address() as AddressInfo).port}/metrics`,
    close: () => server.close().closeAllConnections(),
  };
}
