import { crash } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const closed = crash(0, 'RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222');

export default {
  fires: { 'the survivors alone': { log: closed, says: '[10.0.0.4]:2222' } },
  nearMisses: {
    'the rank that failed, logged after them': {
      log: [closed, crash(2, 'KeyError: 1', { rank: 'TP3' })],
      is: 'unhandled-exception',
    },
  },
} satisfies RuleCases;
