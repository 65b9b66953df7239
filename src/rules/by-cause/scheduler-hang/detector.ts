import { timeOf } from '../../../model/entry.js';
import type { Match } from '../../../model/observed.js';
import type { Finding } from '../../../model/finding.js';
import { formatDuration } from '../../../text/wording.js';
import { workBefore } from '../../../track/history/history.js';
import { restart } from './advice.js';
import { behindFailedProbe, SHORTEST_HANG, silences } from './silences.js';
import { narrate, stacksOf, stuckRank } from './stacks.js';
import { defineDetector } from '../../findings/define.js';
import { figures } from '../../errors/exceptions.js';
import { NO_BATCH_LINES, printedBatches } from '../../findings/exclusions.js';

/** A hang begins when progress stopped. The watchdog speaks one to one and a half timeouts later. */
function backdate(finding: Finding, match: Match): Finding {
  const timeout = Number(figures(match, /watchdog_timeout=([\d.]+)/)[0] ?? 300) * 1000;
  const lastWork = workBefore(match.worker, finding.begin);
  const earliest = finding.begin - 1.5 * timeout - 30_000;
  const begin = lastWork ? Math.max(timeOf(lastWork), earliest) : finding.begin - timeout;
  return finding.begin < 0 ? finding : { ...finding, begin, explainsFrom: begin };
}

export const schedulerHangDetector = defineDetector({
  review(finding, match) {
    // Newer builds also dump stacks after any crash.
    if (match.matcher.strength === 'secondary' && match.run.death) return null;
    return backdate(finding, match);
  },
  find: (log) => [...log.workers.flatMap((worker) => silences(worker, log)), ...log.matches.flatMap(behindFailedProbe)],
  steps: ['scheduler-hang-reported'],
  ruleOut(problem) {
    const { worker, findings, root } = problem;
    if (!printedBatches(problem)) return { needs: NO_BATCH_LINES };
    const lastFailure = findings.findLast(({ harm }) => harm !== 'none')?.end ?? root.end;
    const spans = worker.work.filter(({ from, to }) => timeOf(to) >= root.begin && timeOf(from) <= lastFailure);
    const edges = [root.begin, ...spans.flatMap(({ from, to }) => [timeOf(from), timeOf(to)]), lastFailure];
    const longest = Math.max(
      ...edges.map((time, index) => (index % 2 === 1 ? time - (edges[index - 1] as number) : 0)),
    );
    if (spans.length === 0 || longest >= SHORTEST_HANG) return null;
    return {
      reason:
        longest <= 10_000 ? 'batches never paused' : `batches paused for ${formatDuration(longest / 1000)} at most`,
    };
  },
  narrate,
  blame: stuckRank,
  restart,
  stacks: (problem) => stacksOf(problem).groups,
});
