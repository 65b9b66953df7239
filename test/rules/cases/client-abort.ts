import { at, prefill, serving, times, traceback, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a cancelled task with no SGLang frame': {
      log: [
        at(0, 'ERROR:    Exception in ASGI application'),
        traceback(['asyncio/locks.py:wait'], 'asyncio.exceptions.CancelledError'),
        traceback(['starlette/requests.py:stream'], 'starlette.requests.ClientDisconnect'),
      ],
      as: 'warning',
      says: 'callers disconnect before their answer is ready (1 request)',
    },
    'aborts on an idle cluster': {
      log: times(12, (n) => [prefill(5 * n, { tokens: 500, rate: 100 }), transferFailure(5 * n, n)]),
      as: 'warning',
      says: '12 requests',
    },
    'a disconnect inside a harmless traceback': {
      log: [
        serving(0),
        traceback(
          ['starlette/routing.py:app'],
          "ValueError: Request is disconnected from the client side (type 3). Abort request obj.rid='abcd'",
        ),
      ],
      as: 'warning',
      says: 'callers disconnect before their answer is ready (1 request)',
    },
  },
  examples: [
    transferFailure(0, 1, 'Aborted by decode-side abort notification.', { head: 'Prefill transfer' }),
    at(0, 'with exception KVTransferError(bootstrap_room=1): Aborted by AbortReq.', 'TP0'),
    at(0, 'Abort request for rid=abcd not found in rid_to_state; likely already finished/removed.'),
    at(0, "Received output for rid='abcd' but the state was deleted in TokenizerManager."),
    [serving(-20), traceback(['starlette/requests.py:stream'], 'starlette.requests.ClientDisconnect')],
  ],
  nearMisses: {
    "the server's own health probe": {
      log: [
        serving(0),
        at(20, "Received output for rid='HEALTH_CHECK_1.5' but the state was deleted in TokenizerManager."),
      ],
    },
    'the abort that decode uses for an unreachable prefill': {
      log: [
        at(0, 'Could not fetch prefill parallel info from 10.0.0.2:8998 after 15 attempts', 'TP0'),
        transferFailure(0, 1),
      ],
      is: 'pd-peer-lost',
    },
  },
} satisfies RuleCases;
