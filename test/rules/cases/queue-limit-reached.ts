import { access, decode, launch, ready, router, serving, times } from '../../support/lines.js';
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
  },
  nearMisses: {
    '503s on /health during start-up': {
      log: [launch(0, 'max_queued_requests=8'), times(5, (n) => access(n, 503, 'GET /health')), ready(9), serving(10)],
    },
  },
} satisfies RuleCases;
