import { timeOf } from '../../model/entry.js';
import { SERIES, type Worker } from '../../model/observed.js';
import type { Exclusion, Story } from '../../model/rule.js';
import { shellWord } from '../../text/wording.js';
import { arePeers, servers, workAfter } from '../../track/history.js';

export const KERNEL_LINES = 'no kernel lines (add: journalctl -k)';

export function involvedServers({ log, worker }: Story): Worker[] {
  return servers(log).filter((server) => arePeers(server, worker));
}

/** No server died, and the one in question went on working in the same run. */
export function sameProcessServed({ findings, root, worker, end }: Story): Exclusion | null {
  if (findings.some(({ harm }) => harm === 'down') || root.run.death || root.worker !== worker) return null;
  const { lastProgress } = root.run;
  const served = lastProgress && timeOf(lastProgress) >= end - 30_000 && workAfter(worker, root.begin);
  return served ? { reason: 'the same process served throughout' } : null;
}

/** The first error is the process's own, and is neither about memory nor about a peer that may have run out of it. */
export function diedOfSomethingElse({ root }: Story): { reason: string } | null {
  const ownError =
    root.harm === 'down' && root.strength !== 'echo' && root.sighting?.exception && root.ruleId !== 'nccl-failure';
  return ownError && !/memory|alloc/i.test(root.summary) ? { reason: 'the first error is not about memory' } : null;
}

/** The highest KV usage around the story, or NaN. Downsampling keeps peaks, so this is never too low. */
export function peakUsageDuring(story: Story): number {
  const column = SERIES.indexOf('kvUsage');
  const usages = involvedServers(story).flatMap(({ series }) =>
    series
      .rows()
      .flatMap(({ time, values }) =>
        time + series.stepMs >= story.begin - 10_000 && time <= story.end ? (values[column] ?? []) : [],
      ),
  );
  return usages.reduce((peak, usage) => (usage > peak || Number.isNaN(peak) ? usage : peak), NaN);
}

export function fetchCommand({ unit }: Worker): string {
  return unit ? ` (journalctl -a -u ${shellWord(unit)})` : '';
}
