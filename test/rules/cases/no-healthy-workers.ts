import { launch, ready, router, routerReply, serving, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const refusal = (second: number) => [
  router(second, 'Failed to select PD pair error=No available decode workers (all circuits open or unhealthy)'),
  routerReply(second, 503),
];

export default {
  fires: {
    "the router's log alone": { log: times(3, refusal), says: 'No available decode workers' },
    'failed probes': {
      log: router(0, 'HTTP health check failed for http://10.0.0.2:30000: timed out', 'WARN'),
      as: 'warning',
      says: 'the router doubts a worker: HTTP health check failed for',
    },
  },
  examples: [
    router(0, 'No available workers (all circuits open or unhealthy)'),
    router(0, 'No available prefill workers'),
    router(0, 'No available decode workers'),
    router(0, 'No prefill workers available. Please check'),
    router(0, 'No healthy workers'),
    router(0, 'Failed to select PD pair error=x'),
    router(0, 'code=no_available_workers'),
    router(0, 'Timeout 300s waiting for workers to become healthy'),
    router(0, 'Failed job: type=AddWorker, worker=http://d:1'),
    router(0, 'HTTP health check failed for http://d:1: error'),
    router(0, 'HTTP health check returned non-success status for http://d:1: 503'),
    router(0, 'Circuit breaker state transition: closed -> open'),
    router(0, 'gRPC health timed out for grpc://d:1'),
    router(0, 'gRPC health RPC error for grpc://d:1: unavailable'),
  ],
  nearMisses: {
    'a router that is up before its workers': {
      log: [launch(0), times(4, refusal), ready(60), serving(61), routerReply(70)],
    },
  },
} satisfies RuleCases;
