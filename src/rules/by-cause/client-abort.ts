import { timeOf } from '../../model/entry.js';
import type { Episode, LogState } from '../../model/observed.js';
import type { Finding, Problem } from '../../model/finding.js';
import { formatNumber } from '../../text/wording.js';
import { droppedAt, USUAL_PATIENCE } from '../../replay/departures.js';
import { FINE_INTERVAL } from '../../replay/obstacles.js';
import { metricsOf } from '../../track/history/metrics.js';
import { groupBy } from '../../util/group-by.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS, slicesOf } from '../../track/load/backlog.js';
import { arePeers, hasPrefillBatches } from '../../track/history/history.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { printedBatches } from '../findings/exclusions.js';
import { countFailedRequests, countLostRequests, episodesOf, makeFinding } from '../findings/findings.js';
import { FEW, SLOW_ANSWER_SECONDS, slowestAnswer } from '../findings/overloads.js';

/** A drop shows in the queue only on the line after it. */
const BOOKED_LATE = 10_000;

/** Work that vanishes from a queue uncomputed is callers leaving. Some builds print no line for them. */
function leftInSilence(log: LogState, episode: Episode): Finding[] {
  const { worker, run, end, peak } = episode;
  const times = droppedAt(slicesOf(episode, BOOKED_LATE));
  const [begin, last] = [times[0] ?? NaN, times.at(-1) ?? NaN];
  const lines = log.matches.filter(
    ({ worker: writer, first }) =>
      arePeers(writer, worker) && timeOf(first) >= episodeBegin(episode) && timeOf(first) <= last + BOOKED_LATE,
  );
  // A queue that goes from one line to the next is a client that was stopped, or a trainer's abort of all requests.
  // Its tokens go on one line and its count is sure on the next, so one drop can have two times.
  const [most = 0, next = 0] = [...groupBy(times, (time) => time).values()]
    .map(({ length }) => length)
    .sort((a, b) => b - a);
  const stopped = most + next > 0.9 * times.length;
  if (!(peak.level >= NOTICEABLE_SECONDS) || stopped || times.length <= countFailedRequests(lines)) return [];
  const summary = `at least ${times.length} waiting requests vanish without being computed`;
  const logLines = [end ?? peak.reading.logLine];
  const parts = {
    stepId: 'callers-left',
    strength: 'generic',
    harm: 'cancelled',
    basis: 'inferred',
    unlogged: times.length,
  } as const;
  return [makeFinding({ ruleId: 'client-abort', worker, run, summary, logLines, begin, end: last, ...parts })];
}

/** Why an overload behind more than a few aborts would not show, and what to fetch. */
function whyUnseen({ worker, root: { run }, begin, findings }: Problem): string | undefined {
  if (countLostRequests(findings) <= FEW || begin < 0) return undefined;
  const coarse = metricsOf(worker).find(({ giveLoad, interval }) => giveLoad && interval > FINE_INTERVAL);
  if (coarse)
    return `Scrapes ${Math.round(coarse.interval / 1000)} s apart can miss an overload behind these aborts. Pass the log at --log-level info.`;
  // A caller who times out came that long before, and the overload began earlier still.
  const lead = begin - timeOf(worker.firstLine);
  return run.launch || run.ready || lead >= 2 * USUAL_PATIENCE
    ? undefined
    : 'These aborts come so near the beginning of the input that an overload behind them is unchecked. Pass the five minutes before it too.';
}

/** Answers can outlast their callers on a server that keeps up with its load. */
function slowAnswers({ worker, begin, findings }: Problem): Advice[] {
  if (countLostRequests(findings) <= FEW) return [];
  const seconds = slowestAnswer(worker, begin - USUAL_PATIENCE, begin + USUAL_PATIENCE);
  if (seconds < SLOW_ANSWER_SECONDS) return [];
  const text = `Answers took ${formatNumber(seconds)} s or more when callers began to leave. If their time-out is under twice that, give it to sgltriage plan --timeout, to see what would help. If not, look upstream.`;
  return [{ text, verify: 'No caller times out.' }];
}

export function lookBehindAborts({ incident: problem }: Situation<unknown>): Advice[] {
  const { worker, log } = problem;
  const verify = 'sgltriage still reports client-abort from the fuller log.';
  if (!printedBatches(problem))
    return [
      {
        text: 'These lines include no batch lines, so a backlog or a hang behind the aborts is unchecked. Pass the whole log of each server for these minutes, unfiltered.',
        verify,
      },
    ];
  if (worker.role === 'decode' && !hasPrefillBatches(log))
    return [
      {
        text: "Add prefill's log for the same minutes: a backlog or a hang there causes the same aborts, and decode cannot show it.",
        verify,
      },
    ];
  const unseen = whyUnseen(problem);
  const hadBacklog = episodesOf(log, BACKLOG.id).some(
    (episode) => arePeers(episode.worker, worker) && episode.peak.reading.backlogSeconds >= NOTICEABLE_SECONDS,
  );
  const seen = hadBacklog
    ? 'These aborts came at other times than the backlog'
    : 'No backlog or stall is visible behind these aborts';
  return [
    ...(unseen ? [{ text: unseen, verify }] : []),
    ...slowAnswers(problem),
    {
      text: `${unseen ? 'If that shows no backlog or stall, look' : `${seen}. Look`} upstream: timeouts and cancels in the client, a proxy or the router, and calls to /abort_request.`,
      verify: "The callers' own logs show the same requests ending on their side.",
    },
  ];
}

export const clientAbortDetector = defineDetector({
  steps: ['callers-left'],
  find: (log) => episodesOf(log, BACKLOG.id).flatMap((episode) => leftInSilence(log, episode)),
});
