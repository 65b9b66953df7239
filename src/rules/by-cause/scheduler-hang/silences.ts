// Hangs that no watchdog has reported.
import { timeOf } from '../../../model/entry.js';
import type { LogState, Match, Worker } from '../../../model/observed.js';
import type { Finding } from '../../../model/finding.js';
import { memoise } from '../../../util/memoise.js';
import { formatDuration } from '../../../text/wording.js';
import { workAfter, workedDuring } from '../../../track/history/history.js';
import { matchesBy, matchesOn, withRole } from '../../../track/history/lookup.js';
import { episodesOf, logEnd, makeFinding } from '../../findings/findings.js';
import { judgeStall, PROBE_TIMEOUT, SCHEDULER_SILENCE, silenceBefore } from '../../findings/stalls.js';

const ID = 'scheduler-hang';
/** Compiling a kernel can take half a minute. */
export const SHORTEST_HANG = 45_000;
const RUSH = 180_000;
/** Decode finishes the answers that it had, for about this long after prefill has stopped. */
const LAST_ANSWERS = 45_000;

/** Three failures within a few minutes. An idle server sees the odd cancel too. */
function comeInARush(failures: readonly Match[]): boolean {
  const times = failures
    .flatMap(({ first, requests }) => Array<number>(Math.min(requests, 3)).fill(timeOf(first)))
    .sort((a, b) => a - b);
  return times.some((time, index) => (times[index + 2] ?? Infinity) - time <= RUSH);
}

const waitsForPrefill = memoise((log: LogState): Match[] =>
  log.matches.filter(
    ({ worker, first, text }) =>
      worker.role === 'decode' &&
      first.text.includes('Decode transfer failed') &&
      /AbortReq|WaitingForInput/.test(text),
  ),
);

/** Idle and hung look alike. What shows a hang is requests that fail for want of this worker while it says nothing. */
export function silences(worker: Worker, log: LogState): Finding[] {
  const failures =
    worker.role === 'prefill'
      ? waitsForPrefill(log)
      : matchesOn(log, worker).filter(({ matcher }) => matcher.countsAs === 'abort' && worker.role !== 'decode');
  if (failures.length === 0) return [];

  return worker.work.flatMap(({ to }, index) => {
    const begin = timeOf(to);
    const next = worker.work[index + 1]?.from;
    if (worker.gaps.some((gap) => gap.to.order > to.order && gap.to.order <= (next?.order ?? Infinity))) return [];
    // The pods of one worker may have been read in any order.
    const run = worker.runs.findLast(
      ({ launch }) => !launch || (launch.clock === to.clock ? launch.order <= to.order : timeOf(launch) <= begin),
    );
    const ending = run?.death ?? run?.stop;
    // A log that simply stops earlier than the others shows no silence, unless those who wait for it get nothing either.
    const unfed = failures.every(
      ({ worker: waiter }) => !workedDuring(waiter, begin + LAST_ANSWERS, timeOf(waiter.lastLine)),
    );
    const covered =
      unfed || failures.some(({ first }) => first.source === to.source)
        ? logEnd(log, begin, { worker })
        : timeOf(worker.lastLine);
    const end = Math.min(next ? timeOf(next) : covered, ending && ending.order > to.order ? timeOf(ending) : Infinity);
    if (
      !run ||
      end - begin < SHORTEST_HANG ||
      withRole(log, 'prefill').some(
        (other) => other !== worker && (workAfter(other, begin + 15_000)?.time ?? Infinity) < end,
      )
    )
      return [];

    const failed = failures.filter(({ first }) => timeOf(first) > begin + 15_000 && timeOf(first) <= end);
    // A full pool leaves prefill nothing to do, and very slow passes are far apart. Neither is a hang.
    const starved = [...episodesOf(log, 'kv-cache-exhausted'), ...episodesOf(log, 'prefill-slowdown')].some(
      ({ rises, last }) => timeOf(last) >= begin && rises.some(({ reading }) => timeOf(reading.logLine) <= end),
    );
    // A peer that is seen to have gone is not hanging.
    const gone = matchesBy(log, 'pd-peer-lost').some(({ first }) => timeOf(first) > begin && timeOf(first) <= end);
    if (starved || gone || !comeInARush(failed)) return [];
    const summary = `no batch for ${formatDuration((end - begin) / 1000)} while requests wait and fail`;
    const open = !next && !ending;
    return [
      makeFinding({
        ruleId: ID,
        worker,
        run,
        summary,
        logLines: [to],
        begin,
        end,
        causedBy: end,
        harm: 'down',
        strength: 'secondary',
        probable: true,
        open,
      }),
    ];
  });
}

/** A failed health check blames the detokenizer whoever is stuck. With no batch just before it, that is the scheduler. */
export function behindFailedProbe(match: Match): Finding[] {
  const { matcher, worker, run, first, last } = match;
  if (matcher.stepId !== 'health-check-failed' || run.batches === 0 || !run.lastProgress) return [];
  const probed = run.lastProbeBatch !== null && timeOf(run.lastProbeBatch) >= timeOf(first) - PROBE_TIMEOUT;
  if (probed || timeOf(run.lastProgress) >= timeOf(first) - SCHEDULER_SILENCE) return [];
  const summary = `health checks fail: no output for ${formatDuration(silenceBefore(match) / 1000)}`;
  const parts = { ruleId: ID, worker, run, summary, end: timeOf(last), probable: true } as const;
  const finding = judgeStall({ ...makeFinding({ ...parts, logLines: [first] }), match }, match);
  return finding.harm === 'down' ? [finding] : [];
}
