import { access, at, decode, launch, ready, router, serving, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const full = times(10, (n) => [decode(n, { queue: 8, pd: false }), access(n, 503)]);

export default {
  fires: {
    '503s with the queue at its limit': {
      log: [launch(-60, 'max_queued_requests=8'), ready(-30), full],
      says: 'the queue stays at its limit of 8, so new requests are refused',
    },
    'the breaker that those 503s open': {
      log: [
        launch(-600, 'max_queued_requests=8'),
        ready(-500),
        full,
        router(12, 'No available workers (all circuits open or unhealthy)'),
      ],
      says: 'the queue stays at its limit of 8, so new requests are refused',
    },
    "the router's limiter": { log: router(0, 'Request queue is full, returning 429', 'WARN'), says: '--queue-size' },
    'the message in a client': {
      log: "openai.InternalServerError: Error code: 503 - {'message': 'The request queue is full.'}",
      says: "openai.InternalServerError: Error code: 503 - {'message': 'The",
    },
  },
  examples: [
    at(0, 'The request queue is full.'),
    at(0, 'The request is aborted by a higher priority request.'),
    at(0, 'Request waiting timeout reached.'),
    at(0, 'Request running timeout reached.'),
    router(0, 'Request queue is full, returning 429'),
    router(0, 'No tokens available and queuing is disabled, returning 429'),
    router(0, 'Request already timed out in queue'),
    router(0, 'Queue: request timed out waiting for token'),
    access(0, 429),
  ],
  nearMisses: {
    '503s on /health during start-up': {
      log: [launch(0, 'max_queued_requests=8'), times(5, (n) => access(n, 503, 'GET /health')), ready(9), serving(10)],
    },
    '503s while draining': {
      log: [
        launch(0),
        ready(9),
        serving(10),
        at(30, 'SIGTERM received. signum=None frame=None.'),
        times(5, () => access(31, 503)),
      ],
    },
  },
} satisfies RuleCases;
