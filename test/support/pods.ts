// Builders for what Kubernetes says of a pod. Times are seconds after 2026-06-18 20:00:00.
import { DUMMY_KEY } from './cli.js';
import { at, iso, text, type Lines } from './lines.js';

/** Two replicas of one template, and two of the next. */
export const [OLD, OLD_PEER, NEW, NEW_PEER] = [
  'llm-7d9f8c6b5-x2k4p',
  'llm-7d9f8c6b5-m8n7b',
  'llm-66c4b9d77-zz9pl',
  'llm-66c4b9d77-q5w6r',
];

export const date = (second: number) => iso(second).replace('.000', '');
export const inPod = (pod: string, lines: Lines) =>
  text(lines)
    .trimEnd()
    .split('\n')
    .map((line) => `[pod/${pod}/sglang] ${line}`);
export const sigterm = (second: number) =>
  at(second, 'SIGTERM received. signum=None frame=None. Draining requests and shutting down...');

export const running = (since: number) => ({ running: { startedAt: date(since) } });
export const waiting = (reason: string, message?: string) => ({ waiting: { message, reason } });
export const ended = (reason: string, exitCode: number, from: number, to: number, message?: string) => ({
  terminated: { exitCode, finishedAt: date(to), message, reason, startedAt: date(from) },
});

interface Life {
  state?: object;
  lastState?: object;
  restarts?: number;
  /** Further fields of the pod's status. */
  status?: object;
  image?: string;
  /** The last state of a proxy that is listed before the server. */
  sidecar?: object;
}

/** A pod as the API has it, with a key wherever people put one. */
export function pod(name: string, life: Life = {}) {
  const { state = running(0), lastState = {}, restarts = 0, status, image = 'lmsysorg/sglang:latest', sidecar } = life;
  const isServer = image.includes('sglang');
  const main = isServer ? 'sglang' : 'main';
  const server = {
    args: ['--api-key', DUMMY_KEY],
    env: [
      { name: 'ANY_NAME', value: DUMMY_KEY },
      { name: 'SCRIPT', value: `first line\nRuntimeError: ${DUMMY_KEY}\n[2026-06-18 20:00:00] Killed ${DUMMY_KEY}` },
    ],
    image,
    name: main,
    resources: { limits: { memory: '200Gi', ...(isServer && { 'nvidia.com/gpu': '4' }) } },
  };
  const proxy = { lastState: sidecar, name: 'istio-proxy', ready: true, restartCount: 1, state: running(0) };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { annotations: { note: DUMMY_KEY }, labels: { app: 'llm' }, name, namespace: 'prod', uid: `uid-${name}` },
    spec: { containers: [...(sidecar ? [{ image: 'istio/proxyv2', name: 'istio-proxy' }] : []), server] },
    status: {
      containerStatuses: [
        ...(sidecar ? [proxy] : []),
        { image, lastState, name: main, ready: 'running' in state, restartCount: restarts, state },
      ],
      phase: 'Running',
      startTime: date(-5),
      ...status,
    },
  };
}

export const event = (name: string, second: number, reason: string, message: string) => ({
  apiVersion: 'v1',
  count: 1,
  firstTimestamp: date(second),
  involvedObject: { fieldPath: 'spec.containers{sglang}', kind: 'Pod', name, namespace: 'prod', uid: `uid-${name}` },
  kind: 'Event',
  lastTimestamp: date(second),
  message,
  metadata: { name: `${name}.${second}`, namespace: 'prod' },
  reason,
  source: { component: 'kubelet' },
  type: /Killing|Started/.test(reason) ? 'Normal' : 'Warning',
});

export const PROBE_FAILED = 'Liveness probe failed: Get "http://10.0.0.5:30000/health": context deadline exceeded';
export const PROBE_KILL = 'Container sglang failed liveness probe, will be restarted';

/** As `kubectl get -o json` prints them. */
export const listOf = (...items: object[]) => JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, null, 4);

export const podTable = (...rows: string[]) => ['NAME                  READY   STATUS    RESTARTS   AGE', ...rows];
export const eventTable = (...rows: string[]) => ['LAST SEEN   TYPE      REASON    OBJECT    MESSAGE', ...rows];
