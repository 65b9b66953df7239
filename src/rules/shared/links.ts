import type { Link } from '../../model/rule.js';

/** Errors that end a process. Within one run, the first of them explains the rest. */
export const FAULTS = [
  ...['gpu-oom', 'host-oom', 'kv-pool-leak', 'kv-cache-exhausted', 'shm-exhausted', 'cuda-fault', 'gpu-hardware'],
  ...['invalid-config', 'missing-dependency', 'model-load-failure', 'port-in-use', 'unhandled-exception'],
];

/** What a dying server prints. */
export const TEARDOWN = ['process-died', 'peer-gone', 'cut-traceback', 'warm-up-failed'];

/** How the surviving ranks and nodes notice. */
export const STALLS = ['nccl-failure', 'scheduler-hang', 'detokenizer-stall'];

export const FAILED_REQUESTS = ['transfer-failed', 'http-errors', 'no-healthy-workers'];

/** SGLang's PD timers run for 300 s, so they can fire long after the cause has gone. */
const PD_TIMEOUT: Link = { effects: ['pd-handshake-timeout'], scope: 'peers', withinSeconds: 330 };

/** What others suffer while a server is away. The router's breaker stays open for a minute after it is back. */
export const OUTAGE: readonly Link[] = [
  {
    effects: [...FAILED_REQUESTS, 'pd-peer-lost', 'kv-transport-failure'],
    scope: 'peers',
    withinSeconds: 90,
    only: 'down',
  },
  { effects: ['client-abort'], scope: 'peers', withinSeconds: 20, only: 'down' },
  { ...PD_TIMEOUT, only: 'down' },
];

/** What follows when requests wait too long. */
export const LONG_WAITS: readonly Link[] = [
  { effects: ['client-abort', ...FAILED_REQUESTS], scope: 'peers', withinSeconds: 20 },
  { ...PD_TIMEOUT, withinSeconds: 60 },
];

/** The links of an error that takes a server down. */
export function crashLinks(id: string): Link[] {
  return [
    // A crash loop, and the same error on other nodes.
    { effects: [id], scope: 'worker', withinSeconds: 120, only: 'down' },
    { effects: [id, ...TEARDOWN, ...STALLS], scope: 'peers', withinSeconds: 0, only: 'down' },
    // The warm-up request gives up only after half an hour.
    { effects: [...TEARDOWN, ...STALLS, 'external-stop'], scope: 'run', withinSeconds: 3600, only: 'down' },
    { effects: FAULTS, scope: 'run', withinSeconds: 0, only: 'down' },
    // An error that the server survives still fails the request that met it.
    { effects: [id, 'http-errors', 'cut-traceback'], scope: 'run', withinSeconds: 5 },
    ...OUTAGE,
  ];
}
