import { timeOf } from '../../../model/entry.js';
import type { Match } from '../../../model/observed.js';
import type { Finding } from '../../../model/finding.js';
import { formatDuration } from '../../../text/wording.js';
import { endsInside, isCut, probableEnd } from '../../findings/cut-short.js';
import { defineDetector } from '../../findings/define.js';
import { figures, struckAtStart } from '../../errors/exceptions.js';
import { withReason } from '../../errors/neighbours.js';

const ID = 'nccl-failure';
const SETTING_UP = /:(?:ncclCommInit\w*|init_process_group|_create_c10d_store)$|libnccl|librccl|libhccl|gloo::/;
const JOINING = /Init (?:torch distributed|parallel|nccl) begin/;
/** Ranks that can reach each other join within seconds. */
const LONG_JOIN = 60_000;

export function ncclWatchdogSummary(match: Match): string {
  const [operation = 'a collective'] = figures(match, /OpType=(\w+)/);
  const [milliseconds] = figures(match, /Timeout\(ms\)=(\d+)/);
  return `NCCL's watchdog: ${operation} timed out${milliseconds ? ` after ${Number(milliseconds) / 1000} s` : ''}`;
}

/** A traceback that is cut before any telling frame, after a long wait for the other ranks. */
function cutWhileJoining(match: Match): Finding[] {
  const joining = match.above.find(({ text }) => JOINING.test(text));
  const waited = joining ? timeOf(match.first) - timeOf(joining) : 0;
  if (!joining || !isCut(match) || waited < LONG_JOIN || match.run.lastProgress?.order !== joining.order) return [];
  const summary = `a rank fails after waiting ${formatDuration(waited / 1000)} for the others to join; its traceback is cut short`;
  return probableEnd(ID, match, { summary, logLines: [match.first, joining] });
}

export const ncclFailureDetector = defineDetector({
  review: withReason,
  find(log) {
    const inside = endsInside(log, ID, SETTING_UP);
    const others = log.matches.filter((match) => !inside.some((finding) => finding.match === match));
    return [...inside, ...others.flatMap(cutWhileJoining)];
  },
  restart: ({ root: { match, harm, worker, run } }) =>
    // In a fragment only the frames show that the server never came up.
    match && harm === 'down' && run === worker.runs.at(-1) && !match.duringStart && struckAtStart(match)
      ? {
          answer: 'unknown',
          reason: 'the ranks could not connect at start-up, and the log does not show whether they will next time',
        }
      : null,
});
