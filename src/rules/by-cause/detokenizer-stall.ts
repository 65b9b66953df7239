import { timeOf } from '../../model/entry.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import { formatDuration } from '../../text/wording.js';
import { workedDuring } from '../../track/history/history.js';
import { matchesIn } from '../../track/history/lookup.js';
import type { Subject } from '../../model/recognition.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { logEnd } from '../findings/findings.js';
import { judgeStall, PROBE_TIMEOUT, SCHEDULER_SILENCE, silenceBefore } from '../findings/stalls.js';

const ID = 'detokenizer-stall';
const PROBE_INTERVAL = 60_000;

/** The line blames the detokenizer whoever is stuck. Batches that go on while it waits are what clear the scheduler. */
function review(finding: Finding, match: Match, log: LogState): Finding {
  if (finding.stepId === ID) return finding;
  const judged = judgeStall(finding, match);
  const { worker, run, duringStart } = match;
  const working = workedDuring(worker, finding.begin - SCHEDULER_SILENCE, finding.begin);
  // An idle scheduler computes each probe's one token, and the answer is what gets lost.
  const probing = run.lastProbeBatch !== null && timeOf(run.lastProbeBatch) >= finding.begin - PROBE_TIMEOUT;
  const stillFailing = timeOf(worker.lastLine) - finding.end <= PROBE_INTERVAL;
  const lasting = working && stillFailing && silenceBefore(match) >= PROBE_INTERVAL && !duringStart && !judged.quiet;
  if (!lasting && !(probing && judged.harm === 'down')) return { ...judged, probable: !working };
  const { lastReply, unanswered } = run;
  // Its first probe can fail long after the stall began, because a busy scheduler's probes are not even tried.
  const stuckSince = lastReply && unanswered > 1 && timeOf(lastReply) < judged.begin ? timeOf(lastReply) : judged.begin;
  const isFirst = !matchesIn(log, run).some(
    (other) =>
      other.matcher === match.matcher &&
      other.first.order < match.first.order &&
      other.first.order > (lastReply?.order ?? -1),
  );
  const lost =
    isFirst && stuckSince !== judged.begin
      ? {
          unlogged: unanswered,
          summary: `the scheduler goes on, but none of ${unanswered} requests gets a reply and health checks fail`,
        }
      : {};
  return {
    ...judged,
    harm: 'down',
    open: lasting || judged.open,
    begin: stuckSince,
    explainsFrom: stuckSince,
    ...lost,
  };
}

export const answersNobody = ({ isAnswering }: Subject): boolean => !isAnswering;

export function describeFailedHealthChecks(match: Match): string {
  return `health checks fail: no output for ${formatDuration(silenceBefore(match) / 1000)}`;
}

export function dumpDetokenizer({ incident: { root } }: Situation<unknown>): Advice {
  return {
    text: root.probable
      ? `Run py-spy dump on sglang::scheduler and sglang::detokenizer. If the scheduler is compiling kernels, wait. If either has not moved a minute later, restart the server.`
      : `Run py-spy dump on sglang::detokenizer to keep the evidence, then restart the server. The scheduler works, but no answer gets out.`,
    verify: '/health answers 200, and requests get replies again.',
  };
}

export const detokenizerStallDetector = defineDetector({
  review,
  restart: ({ root, log }) =>
    root.open && !root.probable
      ? {
          answer: 'helps',
          reason: `no answer has got out for ${formatDuration((logEnd(log, root.begin, root) - root.begin) / 1000)}`,
        }
      : null,
});
