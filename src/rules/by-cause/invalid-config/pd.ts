// Prefill and decode servers that are not set up to work together.
import { set } from '../../../deployment/change.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { verifiedBy } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';

const served = verifiedBy('A request through the router is answered with 200.');

export function matchPrefillSetting({ match, argument: flag }: Situation): Advice {
  const [prefill = '', decode] = figures(
    match,
    /prefill server has \w+=([\w.]{1,40}), but decode server has \w+=([\w.]{0,40}\w)/,
  );
  if (!prefill) return served(`Give both prefill and decode the same ${flag}.`);
  return {
    ...served(`Set ${flag} ${prefill} on decode (now ${decode}): both prefill and decode must have the same.`),
    changes: [{ target: 'decode', setting: flag, value: prefill }],
  };
}

export function queryPrefillDpRank({ deployment }: Situation): Advice {
  const name = 'SGLANG_DISAGGREGATION_FORCE_QUERY_PREFILL_DP_RANK';
  // Prefill then registers each request's rank, and decode has to ask for it.
  const sides = (['prefill', 'decode'] as const).map((mode) => set({ ...deployment, mode }, name, 1));
  return served(`Set ${name}=1 on both prefill and decode, so that any DP rank can take a request.`, ...sides);
}
