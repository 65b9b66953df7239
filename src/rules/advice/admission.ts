// The advice for an overload. Its numbers come from the replay that `sgltriage plan` prints.
import { set } from '../../deployment/change.js';
import { deploymentOf } from '../../deployment/deployment.js';
import type { Account } from '../../model/account.js';
import type { Episode, LogState, Worker } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice, Detector, Restart } from '../../model/rule.js';
import { timeOf } from '../../model/entry.js';
import { abortsAt, standstillAtEnd } from '../../replay/departures.js';
import type { Load } from '../../replay/load.js';
import { AFTERMATH } from '../../replay/patience.js';
import type { Replayed } from '../../replay/model.js';
import { replay } from '../../replay/replay.js';
import { slowed } from '../../replay/variations.js';
import { bottleneckOf, decodeDuring, isRoom, peakOf } from '../../replay/bottleneck.js';
import { replayOf, type Overload } from '../../replay/overload.js';
import { ACCEPTABLE_WAIT_SECONDS } from '../../replay/recommend.js';
import { formatNumber } from '../../text/wording.js';
import { episodeBegin, BACKLOG, NOTICEABLE_SECONDS, slicesOf } from '../../track/load/backlog.js';
import { SATURATED, SATURATED_SLOWDOWN } from '../../track/load/saturation.js';
import { isDisaggregated } from '../../track/history/history.js';
import { INERT, inProxy, recommendationFor, type Recommendation } from './recommendation.js';
import { memoise } from '../../util/memoise.js';
import { significant } from '../../util/significant.js';

const recommendations = new WeakMap<Overload, Recommendation>();

/** Stamps count whole seconds, and a step time rests on few lines, so the speeds are known only this well. */
const SPEED_ERROR = 1.08;

const replayedSlower = memoise((load: Load) => replay(slowed(load, SPEED_ERROR), {}, load));

/** The worst backlog of a problem. */
export function backlogIn({ findings }: Problem): Episode | undefined {
  return findings
    .flatMap(({ episode }) => (episode?.detectorId === BACKLOG.id ? episode : []))
    .sort((a, b) => b.peak.level - a.peak.level)[0];
}

function recommendationOf(overload: Overload, { waitSeconds: wait }: LogState): Recommendation {
  const { load } = overload;
  const { patience, patienceIsRough, retries } = load;
  if (!recommendations.has(overload))
    recommendations.set(overload, recommendationFor(load, { patience, patienceIsRough, retries, wait }));
  return recommendations.get(overload) as Recommendation;
}

/** Under lasting load requests leave the queue only to starve in the running set, so a limit on the queue saves nobody. */
function mayStarve(log: LogState, episode: Episode): boolean {
  const isPrefills = !isDisaggregated(episode.worker) && bottleneckOf(log, episode).resource === 'prefill';
  return isPrefills && peakOf(slicesOf(episode), 'running') > 0;
}

/** The schedulers that run answers behind the same proxy as this worker. */
function decodersWith(log: LogState, worker: Worker): Account[] {
  const workers = isDisaggregated(worker) ? log.workers.filter(({ role }) => role === 'decode') : [worker];
  return workers.flatMap(({ accounts }) => accounts);
}

/** From one line's figures, for a log that cannot be replayed. */
function roughLimit(log: LogState, episode: Episode): Advice[] {
  const { worker, run, peak } = episode;
  const { backlogSeconds, waiting } = peak.reading;
  const wait = log.waitSeconds ?? ACCEPTABLE_WAIT_SECONDS;
  const verify = `On the next burst the backlog stays under ${wait} s. With a longer log, sgltriage plan sizes the limit by a replay.`;
  const starves = mayStarve(log, episode);
  if (!(backlogSeconds > (starves ? NOTICEABLE_SECONDS : wait))) return [];
  const seconds = Math.min(wait, backlogSeconds);
  const size = Math.max(Math.floor((waiting * seconds) / backlogSeconds), 2);
  const sized = `about ${formatNumber(seconds)} s of work, which must be less than callers will wait`;
  const change = set(deploymentOf(worker, run), '--max-queued-requests', size);
  const effect = starves
    ? 'That cures a burst, but under lasting load the running answers still starve.'
    : 'The excess then gets a quick 503.';
  const flag = change ? [{ text: `Set ${change.text}: ${sized}. ${effect}`, verify, changes: change.changes }] : [];
  if (change && !starves) return flag;
  // A proxy also counts the requests that are being answered, and serves every scheduler.
  const peers = log.workers.filter(
    (other) => other === worker || (other.role === 'prefill' && worker.role === 'prefill'),
  );
  const queued = size * peers.flatMap(({ accounts }) => accounts).length;
  const decoders = decodersWith(log, worker);
  const running = isDisaggregated(worker) ? peakOf(decodeDuring(log, episode), 'running') : peak.reading.batch.running;
  const answering = (running || 0) * decoders.length;
  const inert = isDisaggregated(worker) ? INERT : '';
  // An overload starves decode, so only the time before it shows how many are usually being answered.
  if (starves || decoders.length === 0 || (episode.midway && isDisaggregated(worker))) {
    const where = starves ? 'in a proxy, at the' : "in a proxy before the router, at decode's";
    return [
      { text: `Cap requests in flight, ${where} usual #running-req plus ${queued}: ${sized}.${inert}`, verify },
      ...flag,
    ];
  }
  const text = `Cap requests in flight at ${queued + answering}, in a proxy: ${answering} being answered and ${queued} waiting. That is ${sized}.${inert}`;
  return [{ text, verify, changes: [inProxy('max-in-flight', queued + answering)] }];
}

/** A limit on the queue leaves the running set as large, and so its steps as slow. */
function belowSaturation(log: LogState, episode: Episode, worker: Worker): Advice[] {
  const [begin, end] = [episodeBegin(episode), timeOf(episode.last)];
  const saturated = log.episodes.find(
    (each) =>
      each.detectorId === SATURATED.id &&
      each.worker === worker &&
      timeOf(each.last) >= begin &&
      episodeBegin(each) <= end,
  );
  const [firstLeft] = saturated ? abortsAt(log, worker, episodeBegin(saturated), end + AFTERMATH) : [];
  if (!saturated || firstLeft === undefined) return [];
  const { reading } = saturated.rises.find(({ level }) => level >= SATURATED_SLOWDOWN) ?? saturated.peak;
  const size = Math.round((reading.batch.running * decodersWith(log, worker).length) / 2);
  const text = isDisaggregated(worker)
    ? `Cap requests in flight at about ${size}, in a proxy before the router: for each decode worker, half of those that ran when the steps of ${worker.name} became slow.`
    : `Cap requests in flight for ${worker.name} at about ${size}, in a proxy: half of those that ran when its steps became slow.`;
  return [
    {
      text,
      verify: 'No caller times out. Then raise the cap for as long as that holds.',
      changes: [inProxy('max-in-flight', size)],
    },
  ];
}

/** A cap would refuse what more slots or a larger pool can serve. */
function roughCure(log: LogState, episode: Episode): Advice[] {
  const { resource, worker } = bottleneckOf(log, episode);
  if (isRoom(resource)) return [];
  const { blurred } = replayOf(log, episode);
  if (blurred) return [{ text: `Cap requests in flight, in a proxy. ${blurred}`, verify: 'No caller times out.' }];
  return resource === 'decode' ? belowSaturation(log, episode, worker) : roughLimit(log, episode);
}

export function whileNobodyLeaves(log: LogState, episode: Episode, usualCancels = 0): Advice {
  const standstill = standstillAtEnd(log, episode);
  if (standstill > 0) {
    const text = `The answers have stood still for ${formatNumber(standstill)} s, and callers who have left show only when decode runs again. Unless callers wait that long, cap requests in flight: sgltriage plan --timeout 60s gives the number.`;
    return { text, verify: 'Decode batch lines come again, and no caller times out.' };
  }
  const seen = usualCancels > 0 ? 'No more callers leave than usual' : 'No request is seen to fail';
  const text = `${seen}, so change nothing yet. If callers will not wait this long, sgltriage plan --wait 20s (or --timeout) shows what would help.`;
  return { text, verify: 'No caller times out.' };
}

/** The cures of an overload, the recommended one first. */
export function cureBacklog(log: LogState, episode: Episode): Advice[] {
  const { overload } = replayOf(log, episode);
  if (!overload) return roughCure(log, episode);
  const { advice, rows } = recommendationOf(overload, log);
  // The replay of such a log has callers who wait for ever.
  if (overload.load.patience === Infinity && log.waitSeconds === undefined && standstillAtEnd(log, episode) > 0)
    return [whileNobodyLeaves(log, episode), ...advice];
  if (advice.length > 0 || rows.length > 1) return advice;
  // The first few callers who leave are too few to show their patience, so the replay loses none.
  if (abortsAt(log, episode.worker, episodeBegin(episode), timeOf(episode.last) + AFTERMATH).length > 0) {
    const text =
      'Callers have begun to leave. Give their time-out to sgltriage plan --timeout, to see what would help.';
    return [...roughCure(log, episode), { text, verify: 'No caller times out.' }];
  }
  return [whileNobodyLeaves(log, episode)];
}

export function replayProblem(
  problem: Problem,
  episode = backlogIn(problem),
): ReturnType<NonNullable<Detector['replay']>> {
  const overload = episode && replayOf(problem.log, episode).overload;
  if (!overload) return null;
  const { load, fit } = overload;
  const plan = recommendationOf(overload, problem.log).rows;
  // A rough patience was fitted to the log's count or is at odds with it, so its replay gives no better count.
  if (load.patienceIsRough) return { plan, failed: NaN, atMost: NaN };
  // The replay may cover other overloads too. A request that failed in this one came at most a time-out before it.
  const earliest = problem.begin - 1000 * (load.patience < Infinity ? load.patience : 0) - 10_000;
  const failedIn = ({ attempts }: Replayed): number =>
    attempts.filter(({ at, endedAt, outcome }) => {
      const [came, ended] = [load.stretch.from + 1000 * at, load.stretch.from + 1000 * endedAt];
      return outcome !== 'served' && came >= earliest && came <= problem.end && ended <= problem.log.end;
    }).length;
  return { plan, failed: failedIn(fit.replayed), atMost: failedIn(replayedSlower(load)) };
}

export function restartUnderLoad({ worker, findings }: Problem): Restart | null {
  if (findings.some(({ harm }) => harm === 'down')) return null;
  const { stop, death } = worker.runs.at(-1) ?? {};
  if (stop || death)
    return {
      answer: 'unknown',
      reason: `it has ${death ? 'died' : 'been told to stop'} since, and a new start would meet the same load`,
    };
  const backlog = Math.max(0, ...worker.latest().map(({ backlogSeconds }) => backlogSeconds || 0));
  return {
    answer: 'does-not-help',
    reason:
      backlog >= 1
        ? `with no new load the backlog drains in about ${formatNumber(significant(backlog, 2))} s, and a restart loses it all`
        : 'the server is working, and the same load would come back',
  };
}
