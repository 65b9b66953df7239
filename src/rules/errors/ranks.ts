import { parallelOf } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import { compareNames, listed } from '../../text/wording.js';

const NAMED_RANKS = 3;

/** `TP0, TP1 and TP3`, or `7 ranks`. A rank with no name is the only one, or one of a count. */
export function nameRanks(ranks: readonly string[]): string {
  if (ranks.length > NAMED_RANKS || (ranks.length > 1 && ranks.includes(''))) return `${ranks.length} ranks`;
  return listed(ranks.toSorted(compareNames)) || 'the scheduler';
}

/**
 * The ranks that printed earlier and have no part in what all the others now report. None when they are most of the
 * ranks, which then were only slower to speak, or when the server has other nodes, whose ranks this log lacks.
 */
export function silentRanks(reports: readonly Match[]): string[] {
  const [first] = reports;
  if (!first || parallelOf(first.run.config).nodes > 1) return [];
  const spoke = new Set(
    reports.flatMap(({ linesByRank, stacks }) => [...linesByRank.keys(), ...stacks.map(({ rank }) => rank)]),
  );
  // PyTorch's own `[rank1]` is a second name for one of SGLang's.
  const known = [...first.worker.ranks].filter((rank) => /P\d/.test(rank));
  const silent = known.filter((rank) => !spoke.has(rank));
  return 2 * silent.length <= known.length ? silent : [];
}
