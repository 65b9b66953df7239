import { at, crash, decode, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a full sliding-window pool': {
      log: at(
        0,
        'Decode batch, #running-req: 9, #full token: 900, full token usage: 0.20, #swa token: 99, swa token usage: 0.99, #queue-req: 5',
      ),
      as: 'warning',
      says: '--swa-full-tokens-ratio',
    },
    'a Mamba pool that runs out': {
      log: crash(0, 'AssertionError: Not enough space for mamba cache'),
      says: '--mamba-full-memory-ratio',
    },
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
  examples: [
    at(0, 'Decode out of memory happened. #retracted_reqs: 1'),
    at(0, 'KV cache pool is full. Retract requests. #retracted_reqs: 1'),
    at(0, 'retract_decode: aborted last request abcd due to OOM'),
    crash(0, 'RuntimeError: Decode out of memory. Try to lower your batch size.'),
    crash(0, 'RuntimeError: Failed to allocate KV cache'),
    crash(0, 'AssertionError: KV cache is full! Bug in memory estimation.'),
    crash(0, 'RuntimeError: Out of memory even after retracting all other requests'),
    crash(0, 'AssertionError: No space left for only one request'),
    crash(0, 'AssertionError: Not enough space for mamba cache'),
    crash(0, 'AssertionError: Can not alloc mamba cache'),
    crash(0, 'RuntimeError: alloc_req_slots runs out of memory.'),
    crash(0, 'AssertionError: req_pool_indices is full! There is a bug in memory estimation.'),
  ],
  nearMisses: {
    'room reserved for KV that prefill has yet to send': {
      log: times(9, (n) => decode(n, { usage: 0.95, reserved: 0.9, prealloc: 4 })),
    },
    'a CUDA OOM': { log: crash(0, 'torch.OutOfMemoryError: CUDA out of memory.'), is: 'gpu-oom' },
  },
} satisfies RuleCases;
