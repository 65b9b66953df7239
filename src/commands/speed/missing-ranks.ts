import { parallelOf } from '../../deployment/deployment.js';
import { latestConfig } from '../../track/history/history.js';
import { groupBy } from '../../util/group-by.js';
import { byScheduler } from './figures.js';
import type { Period } from './ledger.js';
import type { Speed } from './schema.js';

/**
 * Each node logs only its own DP ranks, and people often keep one node's log. The ranks share the load, so those that
 * are there are given the weight of the rest. A rank that only got no request is not missing: whole nodes are.
 */
export function countMissingRanks(periods: readonly Period[]): Speed['missingRanks'] {
  return [...groupBy(periods, ({ worker }) => worker.role).values()].flatMap((alike) => {
    const worker = alike.find((each) => latestConfig(each.worker))?.worker;
    const { dp, nodes, dpAttention } = parallelOf(worker ? latestConfig(worker) : null);
    const perNode = dp / nodes;
    // Further nodes may be workers of their own.
    const seen = byScheduler(alike).length;
    const numbers = alike.flatMap(({ scheduler }) => (scheduler ? Number(scheduler.replace(/\D+/, '')) : []));
    const nodesSeen = new Set(numbers.map((number) => Math.floor(number / perNode))).size;
    if (!worker || !dpAttention || perNode < 1 || nodesSeen >= nodes || seen !== nodesSeen * perNode) return [];
    for (const period of alike) period.weight = dp / seen;
    return { worker: worker.name, seen, of: dp };
  });
}
