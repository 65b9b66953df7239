import { access, router, serving, times, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a run of 500s': { log: [serving(0), times(5, (n) => access(20 + n, 500)), serving(30)], says: '5 requests' },
    'a stray 500': {
      log: [serving(0), access(20, 500), serving(22)],
      as: 'warning',
      says: 'requests end with a 5xx status (1 request)',
    },
  },
  examples: [
    access(0, 503),
    [
      serving(-20),
      traceback(
        ['sglang_router/mini_lb.py:stream_results'],
        'aiohttp.client_exceptions.ServerDisconnectedError: Server disconnected',
      ),
    ],
    traceback(['sglang/lang/backend.py:generate'], 'requests.exceptions.ConnectionError: refused'),
    router(0, 'Decode server returned error status decode_url=http://d:1 status=500'),
    router(0, 'Stream error from decode server'),
    router(0, 'Failed to send typed request worker_url=http://d:1 route=/generate error=connect'),
  ],
  nearMisses: {
    '400s and failed probes': {
      log: [serving(0), times(5, (n) => [access(20 + n, 400), access(20 + n, 503, 'GET /health')])],
    },
  },
} satisfies RuleCases;
