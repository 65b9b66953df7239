import { timeOf } from '../../model/entry.js';
import type { Worker } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Exclusion } from '../../model/rule.js';
import { groupBy } from '../../util/group-by.js';
import { memoise } from '../../util/memoise.js';
import { shellWord } from '../../text/wording.js';
import { workAfter } from '../../track/history/history.js';
import { peerServers } from '../../track/history/lookup.js';

export const KERNEL_LINES = 'no kernel lines (add: journalctl -k)';

export const NO_BATCH_LINES = 'no batch lines from that time (pass the whole log, unfiltered)';
/** The kernel says little, so its log is taken to reach this far beyond its last line. */
const KERNEL_SILENCE = 3_600_000;

/** Whether the input has the kernel's lines of the problem's host and time. */
export function hasKernelLog(problem: Problem): boolean {
  return kernelLogsOf(problem).length > 0;
}

export function kernelLogsOf({ log, worker, begin, end }: Problem): Problem['log']['kernelLogs'] {
  return log.kernelLogs.filter(({ source, host, first, last }) => {
    const inTime =
      first.clock.kind === 'none' || (timeOf(first) <= end + KERNEL_SILENCE && timeOf(last) >= begin - KERNEL_SILENCE);
    // Units and the kernel that were read together cover the same time.
    const together = worker.sources.has(source) || worker.sources.has(source.replace(/ -k$/, ''));
    return (
      (!host || !worker.host || host === worker.host) && (inTime || (together && host === worker.host && host !== ''))
    );
  });
}

/** Whether a server involved shows batches in the minute before the problem or during it. */
export function printedBatches(problem: Problem): boolean {
  return peerServers(problem.log, problem.worker).some((group) =>
    group.some(({ accounts, stats }) =>
      problem.begin < 0
        ? stats.prefillBatches >= 5
        : accounts.some((account) =>
            account.slices(problem.begin - 60_000, problem.end).some(({ waiting }) => waiting >= 0),
          ),
    ),
  );
}

export function involvedServers({ log, worker }: Problem): Worker[] {
  return peerServers(log, worker).flat();
}

/** No server died, and the one in question went on working in the same run. */
export function sameProcessServed({ findings, root, worker, end }: Problem): Exclusion | null {
  if (findings.some(({ harm }) => harm === 'down') || root.run.death || root.worker !== worker) return null;
  const { lastProgress } = root.run;
  const served = lastProgress && timeOf(lastProgress) >= end - 30_000 && workAfter(worker, root.begin);
  const batch = worker.work.findLast(({ from }) => timeOf(from) <= end)?.to;
  return served ? { reason: 'the same process served throughout', logLines: batch && [batch] } : null;
}

/** The first error is the process's own, and is neither about memory nor about a peer that may have run out of it. */
export function diedOfSomethingElse({ root }: Problem): Exclusion | null {
  const ownError =
    root.harm === 'down' && root.strength !== 'secondary' && root.match?.exception && root.ruleId !== 'nccl-failure';
  return ownError && !/memory|alloc/i.test(root.summary)
    ? { reason: 'the first error is not about memory', logLines: root.logLines.slice(0, 1) }
    : null;
}

const higher = (peak: number, usage: number): number => (usage > peak || Number.isNaN(peak) ? usage : peak);

/** The highest KV usage among some servers in each step of their series. */
const usagePeaks = memoise((servers: readonly Worker[]) => {
  const byWidth = groupBy(servers, ({ series }) => series.stepMs);
  return [...byWidth].flatMap(([width, alike]) => {
    const steps = new Map<number, number>();
    for (const { series } of alike)
      series.eachKvUsage((time, usage) => steps.set(time, higher(steps.get(time) ?? NaN, usage)));
    return [...steps].map(([from, usage]) => ({ from, to: from + width, usage }));
  });
});

/** The highest KV usage around the problem, or NaN. Downsampling keeps peaks, so this is never too low. */
export function peakUsageDuring({ log, worker, begin, end }: Problem): number {
  let peak = NaN;
  for (const group of peerServers(log, worker))
    for (const { from, to, usage } of usagePeaks(group))
      if (to >= begin - 10_000 && from <= end) peak = higher(peak, usage);
  return peak;
}

export function fetchCommand({ unit, pod }: Worker): string {
  if (pod) return ` (kubectl logs ${shellWord(pod)} --previous)`;
  return unit ? ` (journalctl -a -u ${shellWord(unit)})` : '';
}
