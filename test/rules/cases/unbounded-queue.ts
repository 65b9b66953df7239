import { at, prefill, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const backlog = (pd = true) => times(30, (n) => prefill(2 * n, { queue: 30, pending: 409_600, pd }));
const drained = prefill(60);

export default {
  fires: {
    'aborts under a backlog': {
      log: [backlog(), times(5, (n) => transferFailure(50 + n, n)), drained],
      says: 'in a proxy before the router',
    },
    'disconnects outside PD mode': {
      log: [
        backlog(false),
        times(5, (n) =>
          at(55, `Request is disconnected from the client side (type 1). Abort request obj.rid='req-${n}'`),
        ),
      ],
      says: 'Set --max-queued-requests ',
    },
    'PD timeouts under a backlog': {
      log: [
        backlog(),
        times(3, (n) => transferFailure(55, n, `Request ${n} timed out after 300.0s in KVPoll.WaitingForInput`)),
      ],
      says: '30 queued, 409,600 tokens: 100 s of work',
    },
    'a backlog that fails nothing': { log: [backlog(), drained], as: 'warning', says: '100 s of work' },
  },
  nearMisses: {
    'a deep queue of short prompts on a fast server': {
      log: times(30, (n) => prefill(n, { queue: 900, pending: 40_000, rate: 8192 })),
    },
    'one very long prompt': { log: times(30, (n) => prefill(2 * n, { pending: 500_000 - 8192 * n })) },
  },
} satisfies RuleCases;
