// As much of the Kubernetes API as kubectl needs for pods, their logs and events. It listens on loopback only.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { DUMMY_KEY, scratch } from './cli.js';
import { iso, text, type Lines } from './lines.js';
import type { event, pod } from './pods.js';

export interface Namespace {
  pods: ReturnType<typeof pod>[];
  events?: ReturnType<typeof event>[];
  /** By `POD` and `POD previous`. */
  logs?: Record<string, Lines | { body: string }>;
  /** Pods whose kubelet the API server cannot reach. */
  onDeadNode?: string[];
  /** Requests whose path matches get this status. */
  refuses?: [RegExp, number];
  /** Is called in place of answering a request for the pods. */
  hangs?: () => void;
}

const REASONS: Record<number, string> = { 400: 'BadRequest', 401: 'Unauthorized', 403: 'Forbidden', 404: 'NotFound' };
const resource = (name: string, kind: string) => ({ name, kind, singularName: '', namespaced: true, verbs: ['list'] });
const DISCOVERY: Record<string, object> = {
  '/api': { kind: 'APIVersions', versions: ['v1'] },
  '/apis': { kind: 'APIGroupList', apiVersion: 'v1', groups: [] },
  '/api/v1': {
    kind: 'APIResourceList',
    groupVersion: 'v1',
    resources: [resource('pods', 'Pod'), resource('events', 'Event')],
  },
};

/** The runtime stamps every line, those of a traceback too. */
function stamped(lines: Lines) {
  let time = iso(0);
  return text(lines).replace(/^(?=.)(?:\[(\S+) ([\d:]+))?/gm, (head, day, clock) => {
    if (day) time = `${day}T${clock}.000000000Z`;
    return `${time} ${head}`;
  });
}

function answer({ pods, events = [], logs = {}, onDeadNode, refuses }: Namespace, url: URL): [number, object | string] {
  const failure = (code: number, message: string): [number, object] => [
    code,
    { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: REASONS[code], code, message },
  ];
  const query = (name: string) => url.searchParams.get(name) ?? '';
  const [, namespace, kind, name, log] =
    /^\/api\/v1\/namespaces\/([^/]+)\/(\w+)(?:\/([^/]+))?(\/log)?$/.exec(url.pathname) ?? [];
  if (refuses?.[0].test(url.pathname))
    return failure(refuses[1], refuses[1] === 403 ? `${kind} is forbidden: User "me" cannot` : REASONS[refuses[1]]);
  if (DISCOVERY[url.pathname]) return [200, DISCOVERY[url.pathname]];

  const list = (type: string, items: object[]): [number, object] => [
    200,
    { kind: type, apiVersion: 'v1', metadata: {}, items: namespace === 'prod' ? items : [] },
  ];
  const about = /involvedObject\.name=([^,]+)/.exec(query('fieldSelector'))?.[1];
  if (kind === 'events')
    return list(
      'EventList',
      events.filter(({ involvedObject }) => !about || involvedObject.name === about),
    );
  if (kind === 'pods' && !name) return list('PodList', ['', 'app=llm'].includes(query('labelSelector')) ? pods : []);
  const found = pods.find(({ metadata }) => metadata.name === name);
  if (!found) return failure(404, `pods "${name}" not found`);
  if (!log) return [200, found];
  if (onDeadNode?.includes(name))
    return failure(
      500,
      `Get "https://node-b:10250/containerLogs/prod/${name}/sglang": dial tcp node-b:10250: i/o timeout`,
    );
  const lines = query('container') === 'sglang' && logs[query('previous') ? `${name} previous` : name];
  if (!lines) return failure(400, `previous terminated container "sglang" in pod "${name}" not found`);
  if (typeof lines === 'object' && 'body' in lines) return [200, lines.body];
  return [200, query('timestamps') ? stamped(lines) : text(lines)];
}

/** Serves the namespace `prod` until the test ends. kubectl must be given `env`, which points it here and nowhere else. */
export async function apiServer(namespace: Namespace) {
  const requests: { method?: string; url: URL }[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url!, 'http://127.0.0.1');
    requests.push({ method: request.method, url });
    if (namespace.hangs && url.pathname.endsWith('/pods')) return namespace.hangs();
    const [status, body] = answer(namespace, url);
    response.writeHead(status, { 'content-type': typeof body === 'string' ? 'text/plain' : 'application/json' });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  onTestFinished(close);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'mock', cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
    users: [{ name: 'me', user: { token: DUMMY_KEY } }],
    contexts: [{ name: 'mock', context: { cluster: 'mock', user: 'me', namespace: 'default' } }],
    'current-context': 'mock',
  };
  const home = scratch({ config: JSON.stringify(config) });
  return { env: { KUBECONFIG: `${home}/config`, HOME: home }, requests, close };
}
