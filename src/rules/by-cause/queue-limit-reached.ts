import { timeOf } from '../../model/entry.js';
import type { Episode, LogState, Match } from '../../model/observed.js';
import type { Problem, Finding } from '../../model/finding.js';
import { abortsAt, refusedStreams } from '../../replay/departures.js';
import { backlogsOf } from '../../replay/stretch.js';
import { episodeBegin, slicesOf } from '../../track/load/backlog.js';
import { queueLimit, numberSetting } from '../../track/history/config.js';
import { isDisaggregated, workedDuring } from '../../track/history/history.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { cureOverload, replayOverload } from '../advice/overload.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf, makeFinding } from '../findings/findings.js';
import { FEW } from '../findings/overloads.js';

const ID = 'queue-limit-reached';

/** Replies and batches are not logged at the same moment, so a surplus of a few replies shows nothing. */
const FEWEST_STREAMS = 5;

/** A request that the limit let in may time out this long after the queue has gone. */
const LEAVE_WITHIN = 60_000;

/** The scheduler logs nothing when it refuses. A 503 from a server that is busy with a queue is the only trace. */
function refusedWhileBusy(match: Match): Finding[] {
  const { worker, run, first, matcher } = match;
  if (
    matcher.countsAs !== 'refusal' ||
    match.ruleId === ID ||
    worker.role === 'router' ||
    isDisaggregated(worker) ||
    run.stop
  )
    return [];
  const limit = numberSetting(run.config, 'max_queued_requests');
  const peak = worker.stats.peakQueue;
  const time = timeOf(first);
  const limitFits =
    limit === undefined
      ? run.config === null && match.lines >= 2 && (peak?.value ?? 0) > 0
      : (peak?.value ?? 0) >= limit / 2;
  if (
    !peak ||
    !limitFits ||
    !workedDuring(worker, time - 10_000, time + 10_000) ||
    (run.death && timeOf(run.death) <= time)
  )
    return [];
  const summary = `503s from a busy server whose queue peaks at ${peak.value}${limit === undefined ? '' : `, with --max-queued-requests ${limit}`}`;
  return [
    makeFinding({
      ruleId: ID,
      worker,
      run,
      summary,
      logLines: [first, peak.logLine],
      end: timeOf(match.last),
      probable: limit === undefined,
      harm: 'failed',
    }),
  ];
}

/** A refused stream is logged as 200, so a queue that hovers at its limit is the only sign of it. */
function shedding(log: LogState, episode: Episode): Finding {
  const summary = `the queue stays at its limit of ${queueLimit(episode.run.config)}, so new requests are refused`;
  const unlogged = refusedStreams(slicesOf(episode));
  const finding = { ...episodeFinding(ID, episode, log, summary), begin: episodeBegin(episode) };
  return unlogged >= FEWEST_STREAMS ? { ...finding, harm: 'failed', unlogged } : finding;
}

function backlogBehind({ log, worker, begin, end }: Problem): Episode | undefined {
  return backlogsOf(log).find(
    (each) => each.worker === worker && episodeBegin(each) <= end && timeOf(each.last) >= begin,
  );
}

function find(log: LogState): Finding[] {
  const atLimit = episodesOf(log, ID).map((episode) => shedding(log, episode));
  return [...atLimit, ...log.matches.flatMap(refusedWhileBusy)];
}

export function serveRefusedLoad({ incident: problem }: Situation<unknown>): Advice[] {
  const backlog = backlogBehind(problem);
  const servesMore = ({ changes: [change] = [] }: Advice): boolean =>
    change !== undefined && change.target !== 'proxy' && change.setting !== '--max-queued-requests';
  const capacity = backlog ? cureOverload(problem, backlog).filter(servesMore) : [];
  const left = abortsAt(problem.log, problem.worker, problem.begin, problem.end + LEAVE_WITHIN);
  const did =
    left.length >= FEW
      ? 'There was more load than capacity, and callers gave up in spite of the limit.'
      : 'The limit did its job: there was more load than capacity.';
  const retry = 'Have callers back off and retry, and raise the limit only if they can wait longer.';
  const verify = 'At the same load no request is refused.';
  const [more = { text: 'Add capacity to serve it.', verify }] = capacity;
  return [
    { ...more, text: `${did} ${more.text}` },
    { text: retry, verify },
  ];
}

export const queueLimitReachedDetector = defineDetector({
  conditions: [
    {
      id: ID,
      minLines: 3,
      measure({ queue, role, newSequences }, _gauges, config) {
        const limit = queueLimit(config);
        if (limit === undefined || role !== null || queue > limit + 1) return 0;
        // A line counts the queue after a batch was taken from it.
        if (queue > 0 && queue + Math.min(newSequences || 0, limit / 4) >= limit) return queue;
        return queue >= limit / 2 ? NaN : 0;
      },
    },
  ],
  find,
  replay: (problem) => replayOverload(problem, backlogBehind(problem)),
  restart: restartUnderLoad,
});
