// How matches give up detail when there are too many. Their counts are never given up.
import { elapsed } from '../../model/entry.js';
import type { Run, Match } from '../../model/observed.js';
import { groupBy } from '../../util/group-by.js';
import { cameUp } from '../history/history.js';
import { prune } from '../../util/prune.js';

/** The rules link repeats of a failure over this pause, so joining them changes no problem. */
const STORM_PAUSE = 30_000;
/** The lines this near to a death tell of it together. Some of them alone would give a crash with no cause. */
const AROUND_DEATH = 60_000;

export function addCounts(into: Match, { lines, amount, requests, transfers, linesByRank }: Match): void {
  into.lines += lines;
  into.amount += amount;
  into.requests += requests;
  into.transfers += transfers;
  for (const [rank, count] of linesByRank) into.linesByRank.set(rank, (into.linesByRank.get(rank) ?? 0) + count);
}

/** The matches of each matcher, within each run or worker. */
export function byMatcher<Item extends Match>(matches: readonly Item[], within: (item: Item) => object): Item[][] {
  const groups = [...groupBy(matches, within).values()];
  return groups.flatMap((group) => [...groupBy(group, ({ matcher }) => matcher).values()]);
}

/** Neighbours in a steady storm of failures or kernel lines. A change of pace may have a cause of its own, so it is not bridged. */
export function stormPairs<Item extends Match>(matches: readonly Item[]): [Item, Item][] {
  const pace = ({ lines, first, last }: Match): number => lines / (elapsed(first, last) + STORM_PAUSE);
  const failures = matches.filter(({ matcher, worker }) => matcher.harm === 'failed' || worker.role === 'host');
  const pairs: [Item, Item][] = [];
  for (const storm of byMatcher(failures, ({ run }) => run)) {
    for (let index = 1; index < storm.length; index++) {
      const [earlier, later] = [storm[index - 1], storm[index]] as [Item, Item];
      const isSteady = Math.abs(Math.log2(pace(earlier) / pace(later))) <= 1;
      if (!isSteady || !(Math.abs(elapsed(earlier.last, later.first)) <= STORM_PAUSE)) continue;
      pairs.push([earlier, later]);
      index++;
    }
  }
  return pairs;
}

function tellsOfDeath({ run: { death }, first }: Match): boolean {
  return death !== null && Math.abs(elapsed(first, death)) <= AROUND_DEATH;
}

/** The lighter half, and how long each crash that goes with it kept its worker down. */
export function lighterHalf<Item extends Match>(matches: readonly Item[]): { dropped: Item[]; outages: number[] } {
  const groups = [...groupBy(matches, (each) => (tellsOfDeath(each) ? each.run : each)).values()] as [
    Item,
    ...Item[],
  ][];
  const successors = new Map<Run, Run | undefined>();
  for (const { runs } of new Set(matches.map(({ worker }) => worker)))
    runs.forEach((run, index) => successors.set(run, runs[index + 1]));
  const kindOf = (group: readonly Item[]): string => group.map(({ ruleId }) => ruleId).join();
  const kinds = groupBy(groups, kindOf);

  const weight = (group: [Item, ...Item[]]): number => {
    const [{ matcher, requests, run }] = group;
    if (tellsOfDeath(group[0])) {
      const next = successors.get(run);
      const isPlain = next !== undefined && cameUp(next) && cameUp(run) && run.repeats === 0;
      // The first to go are crashes of the commonest kind that one restart cured.
      return (isPlain ? 1e9 : 2e9) - (kinds.get(kindOf(group))?.length ?? 0);
    }
    if (matcher.harm === 'fatal' || matcher.harm === 'fault' || matcher.harm === 'stop') return 1e3;
    return requests * (matcher.harm === 'failed' ? 2 : 1);
  };
  // Files are read one after another, so a worker's last death need not be among the newest.
  const kept = new Set(prune(groups, weight));
  const gone = groups.filter((group) => !kept.has(group) && !(tellsOfDeath(group[0]) && !successors.get(group[0].run)));
  const outages = gone.flatMap(([match]) => {
    const { death } = match.run;
    if (!death || !tellsOfDeath(match)) return [];
    const next = successors.get(match.run);
    return elapsed(death, next?.ready ?? next?.death ?? next?.launch ?? death) || 0;
  });
  return { dropped: gone.flat(), outages };
}
