import { at, crash, decode, prefill, router, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const lost = (second: number) =>
  transferFailure(second, 1, 'Lost connection with prefill instance (bootstrap_addr: 10.0.0.2:8998)');

export default {
  fires: {
    'a prefill server that leaves an idle decode': {
      log: [
        decode(0),
        at(60, 'Lost connection with prefill instance (bootstrap_addr: p:1), 0 requests affected', 'TP0'),
      ],
      as: 'warning',
      says: 'Lost connection with prefill instance (bootstrap_addr: p:1), 0',
    },
    'a lost heartbeat': { log: lost(0), says: 'prefill server at 10.0.0.2:8998' },
    'a router that cannot reach decode': {
      log: router(0, 'Decode request failed decode_url=http://10.0.0.3:30001 error=error sending request'),
      says: 'decode server',
    },
  },
  nearMisses: {
    'a prefill whose own log says why': {
      log: [prefill(0), crash(1, 'torch.OutOfMemoryError: CUDA out of memory.'), lost(11)],
      is: 'gpu-oom',
    },
  },
} satisfies RuleCases;
