import { at, decode, launch, ready, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const started = (slots: number) => [
  launch(0, "disaggregation_mode='decode', max_running_requests=None"),
  at(1, `max_total_num_tokens=900000, max_running_requests=${slots}, context_len=8192`, 'TP0'),
  ready(2),
];
const queued = times(30, (n) => decode(3 + 2 * n, { running: 8, queue: 2 + n }));

export default {
  fires: {
    "decode's queue at the limit of the start-up line": {
      log: [started(8), queued, times(4, (n) => transferFailure(61, n))],
      says: '--max-running-requests 16',
    },
  },
  nearMisses: {
    'a full batch with nobody waiting': { log: [started(8), times(30, (n) => decode(3 + 2 * n, { running: 8 }))] },
  },
} satisfies RuleCases;
