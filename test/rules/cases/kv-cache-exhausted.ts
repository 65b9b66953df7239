import { at, crash, decode, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a full decode pool that makes callers leave': {
      log: [
        times(40, (n) => decode(n, { usage: 0.97, prealloc: 9 })),
        times(4, (n) => transferFailure(39, n, 'Aborted by AbortReq.', { head: 'Decode handshake' })),
      ],
      says: 'raise --mem-fraction-static',
    },
    'a failed pool allocation': {
      log: [
        crash(0, 'RuntimeError: Prefill out of memory. Try to lower your batch size.'),
        'Try to allocate 4096 tokens.',
      ],
      says: '4,096 tokens',
    },
    retractions: {
      log: at(
        0,
        'KV cache pool is full. Retract requests. #retracted_reqs: 2, #new_token_ratio: 0.1000 -> 0.5000',
        'TP0',
      ),
      as: 'warning',
      says: 'the KV pool is full, so running requests are retracted and queued',
    },
  },
  nearMisses: {
    'room reserved for KV that prefill has yet to send': {
      log: times(9, (n) => decode(n, { usage: 0.95, reserved: 0.9, prealloc: 4 })),
    },
    'a CUDA OOM': { log: crash(0, 'torch.OutOfMemoryError: CUDA out of memory.'), is: 'gpu-oom' },
  },
} satisfies RuleCases;
