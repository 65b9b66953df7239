import { timeOf } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import { cameUp } from '../../track/history/history.js';
import { figures } from '../errors/exceptions.js';

/** A health check waits 20 s, and its batch comes at the start of that. */
export const PROBE_TIMEOUT = 22_000;
/** With no batch for this long before a health check fails, the scheduler is the one that stopped. */
export const SCHEDULER_SILENCE = 15_000;

/** The longest of the timers that can name a stall's cause after the fact: NCCL's. */
const CAUSE_MAY_FOLLOW = 660_000;

/** How long the server had given no output when a health check failed, from the two times of day in the line. */
export function silenceBefore(match: Match): number {
  const [waited = '20', asked, heard] = figures(
    match,
    /last (\d+) seconds\. tic start time: ([\d:]{8})\. last_heartbeat time: ([\d:]{8})/,
  );
  const seconds = (clock = '0'): number => clock.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  const sinceHeartbeat = (seconds(asked) - seconds(heard) + 86_400) % 86_400;
  return (Number(waited) + (sinceHeartbeat < 3600 ? sinceHeartbeat : 0)) * 1000;
}

/** Judges a failed health check by what came after it. */
export function judgeStall(finding: Finding, match: Match): Finding {
  const { run, worker } = match;
  const begin = Math.max(
    finding.begin - silenceBefore(match),
    run.ready ? Math.min(timeOf(run.ready), finding.begin) : -Infinity,
  );
  if (match.duringStart || (run.stop && run.stop.order < match.first.order))
    return { ...finding, harm: 'none', quiet: cameUp(run) };

  const resumed = [run.lastWork, run.lastProbe, run.lastReply].some(
    (sign) => sign !== null && sign.order > match.last.order,
  );
  // A stall that passes is harm only through the requests that it fails.
  if (resumed) return { ...finding, harm: 'none', explainsFrom: begin };
  return {
    ...finding,
    harm: 'down',
    begin,
    explainsFrom: begin,
    holdsUntil: finding.end + 70_000,
    causedBy: finding.end + CAUSE_MAY_FOLLOW,
    open: worker.runs.at(-1) === run && !run.death,
  };
}
