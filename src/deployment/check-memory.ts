import { formatNumber, listed, plural } from '../text/wording.js';
import { constraintsOn } from './constraints.js';
import { hostPools, LEAST_RATIO, SHARE_OF_RAM } from './hicache.js';
import type { FoundObjection, Memory, Objection } from './objection.js';
import type { ProposedServer } from './proposal.js';

/** Whether HiCache's pools fit, beside those of the other servers on the same host. */
export function checkMemory(
  { worker, proposed }: ProposedServer,
  all: readonly ProposedServer[],
  { hostMemoryGb, numaMemoryGb }: Memory,
): FoundObjection[] {
  const pools = hostPools(proposed);
  if (!pools) return [];
  const { flag, value, gigabytes } = pools;
  if (!(gigabytes > 0))
    return [
      {
        flag,
        reason: 'how much host RAM it takes: that needs the start-up lines of a run with this model and --tp-size',
      },
    ];
  const ranks = plural(proposed.parallel.localRanks, 'rank');
  const takes = `${flag === '--hicache-size' ? '' : 'about '}${formatNumber(gigabytes)} GB of host RAM for its ${ranks}`;
  const beside = all
    .filter((other) => other.worker !== worker && worker.host !== '' && other.worker.host === worker.host)
    .reduce((sum, other) => sum + (hostPools(other.proposed)?.gigabytes || 0), 0);
  const exceeds = (id: Objection['id'], room: number, what: string): FoundObjection[] => {
    const fits = (SHARE_OF_RAM * Math.max(room, 0) * value) / gigabytes;
    // The model may refuse a size, and then only the total can be given.
    const example =
      constraintsOn(proposed, flag, '1').length > 0 || fits < LEAST_RATIO
        ? ''
        : `: ${flag} ${flag === '--hicache-size' ? Math.floor(fits) : Math.floor(10 * fits) / 10}`;
    const cure = `Keep all ranks together under ${formatNumber(SHARE_OF_RAM * Math.max(room, 0))} GB${example}.`;
    return [{ id, flag, reason: `each rank takes a pool, so HiCache needs ${takes}, and ${what}`, cure }];
  };
  const hostRoom = (hostMemoryGb ?? Infinity) - beside;
  const taken = beside > 0 ? `, of which other servers' HiCache takes ${formatNumber(beside)} GB` : '';
  if (gigabytes > hostRoom)
    return exceeds(
      'exceeds-host-memory',
      Math.min(hostRoom, numaMemoryGb ?? Infinity),
      `the host has ${formatNumber(hostMemoryGb ?? 0)} GB${taken}`,
    );
  if (numaMemoryGb !== undefined && gigabytes > numaMemoryGb)
    return exceeds(
      'exceeds-numa-memory',
      numaMemoryGb,
      `a server bound to one NUMA node has ${formatNumber(numaMemoryGb)} GB`,
    );
  const missing = [
    ...(hostMemoryGb === undefined ? ['--host-memory'] : []),
    ...(numaMemoryGb === undefined ? ['--numa-memory'] : []),
  ];
  return missing.length > 0 ? [{ flag, reason: `whether ${takes} fits: give ${listed(missing)}` }] : [];
}
