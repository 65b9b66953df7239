import { readFileSync } from 'node:fs';
import { ROOT } from '../../support/cli.js';
import type { RuleCases } from '../../support/rule-cases.js';

const sideOf = (name: string, side: string) => readFileSync(`${ROOT}/fixtures/recorded/${name}/${side}.log`, 'utf8');
const prefill = sideOf('pd-slots', 'prefill');
const aborts = [1, 2, 3, 4].map(
  (rid) => `[2026-12-31 09:31:30] Abort request for rid=r${rid} not found in rid_to_state\n`,
);

export default {
  fires: {
    'full slots seen from prefill alone': {
      log: prefill,
      options: { waitSeconds: 20 },
      as: 'warning',
      says: "Add decode's log",
    },
    'the same with aborts': {
      log: prefill.replace(/^(?=\[2026-12-31 09:31:3)/m, aborts.join('')),
      says: "for decode's handshake",
    },
  },
  nearMisses: {
    'a wait that is acceptable': { log: prefill },
    "a backlog of prefill's own": { log: sideOf('pd-burst', 'prefill'), is: 'unbounded-queue' },
  },
} satisfies RuleCases;
