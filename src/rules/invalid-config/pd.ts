// Prefill, decode and their callers that are not set up to work together.
import { set } from '../../deployment/change.js';
import type { Matcher, Restart } from '../../model/rule.js';
import { fitted, verifiedBy } from '../shared/cures.js';
import { figures } from '../shared/exceptions.js';

const served = verifiedBy('A request through the router is answered with 200.');
const AT_EACH_REQUEST: Restart = { answer: 'does-not-help', reason: 'requests will fail in the same way after it' };
const THROUGH_THE_ROUTER = served(
  "Send requests to the router's port, and start the router with --pd-disaggregation. A prefill or decode server refuses a request that did not come through it.",
);

function mustAgree(phrase: string, flag: string): Matcher {
  return {
    phrases: [phrase],
    harm: 'fault',
    restart: { answer: 'does-not-help', reason: 'decode dies again at its first contact with prefill' },
    advice: fitted((deployment, sighting) => {
      const [prefill = '', decode] = figures(
        sighting,
        /prefill server has \w+=([\w.]{1,40}), but decode server has \w+=([\w.]{0,40}\w)/,
      );
      const changes = [{ target: 'decode', setting: flag, value: prefill }];
      return prefill
        ? {
            ...served(`Set ${flag} ${prefill} on decode (now ${decode}): both prefill and decode must have the same.`),
            changes,
          }
        : served(`Give both prefill and decode the same ${flag}.`);
    }),
  };
}

export const PD: readonly Matcher[] = [
  mustAgree('KV cache dtype mismatch', '--kv-cache-dtype'),
  mustAgree('Page size mismatch', '--page-size'),
  {
    phrases: ['Disaggregated request received without bo'],
    harm: 'failed',
    ledger: 'error',
    summary: 'requests come straight to a PD server, not through the router, and are refused with 400',
    advice: THROUGH_THE_ROUTER,
    restart: AT_EACH_REQUEST,
  },
  { phrases: ['bootstrap_room should not be None'], harm: 'fault', advice: THROUGH_THE_ROUTER },
  {
    on: ['transfer'],
    phrases: ['follow_bootstrap_room conflict'],
    harm: 'failed',
    ledger: 'transfer',
    summary: 'prefill refuses requests that were routed to another DP rank than their bootstrap room implies',
    restart: AT_EACH_REQUEST,
    advice: fitted((deployment) => {
      const name = 'SGLANG_DISAGGREGATION_FORCE_QUERY_PREFILL_DP_RANK';
      // Prefill then registers each request's rank, and decode has to ask for it.
      const sides = (['prefill', 'decode'] as const).map((mode) => set({ ...deployment, mode }, name, 1));
      return served(`Set ${name}=1 on both prefill and decode, so that any DP rank can take a request.`, ...sides);
    }),
  },
  {
    on: ['exception', 'other', 'transfer'],
    phrases: ['does NOT support PD different TP sizes'],
    harm: 'fault',
    restart: AT_EACH_REQUEST,
    advice: served(
      "Give both prefill and decode the same --tp-size and --dp-size: this model's state cannot be split anew on the way.",
    ),
  },
];
