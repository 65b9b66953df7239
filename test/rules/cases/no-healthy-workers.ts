import { launch, ready, router, routerReply, serving, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const refusal = (second: number) => [
  router(second, 'Failed to select PD pair error=No available decode workers (all circuits open or unhealthy)'),
  routerReply(second, 503),
];

export default {
  nearMisses: {
    'a router that is up before its workers': {
      log: [launch(0), times(4, refusal), ready(60), serving(61), routerReply(70)],
    },
  },
} satisfies RuleCases;
