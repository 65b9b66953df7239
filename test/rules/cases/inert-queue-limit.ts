import { at, launch, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a limit in PD mode': {
      log: [launch(0, "max_queued_requests=32, disaggregation_mode='decode'"), ready(1)],
      says: '--max-queued-requests 32 has no effect',
    },
    'the same in the dict form': {
      log: at(
        0,
        "server_args={'api_key': 'x, y', 'sizes': [1, 2], 'max_queued_requests': 8, 'disaggregation_mode': 'prefill'}",
      ),
      says: '--max-queued-requests 8 has no effect in PD mode',
    },
  },
  examples: [],
  nearMisses: {
    'a limit outside PD mode': { log: launch(0, "max_queued_requests=32, disaggregation_mode='null'") },
    'the largest integer, which means no limit': {
      log: launch(0, "max_queued_requests=9223372036854775807, disaggregation_mode='decode'"),
    },
  },
} satisfies RuleCases;
