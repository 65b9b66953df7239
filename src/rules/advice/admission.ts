// The advice for an overload. Its numbers come from the replay that `sgltriage plan` prints.
import { set } from '../../deployment/change.js';
import { deploymentOf } from '../../deployment/deployment.js';
import type { Episode, LogState } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice, Detector, Restart } from '../../model/rule.js';
import { decodeDuring, peakOf } from '../../replay/bottleneck.js';
import { ACCEPTABLE_WAIT_SECONDS, waitTarget, type Option } from '../../replay/options.js';
import { describeWorkers, ifServesNoMore, overloadOf, rowsOf, type Overload } from '../../replay/overload.js';
import { formatNumber } from '../../text/wording.js';
import { BACKLOG } from '../../track/load/backlog.js';
import { isDisaggregated } from '../../track/history/history.js';

export { ACCEPTABLE_WAIT_SECONDS };

const INERT = ' --max-queued-requests has no effect in PD mode.';
const proxy = (setting: string, value: number): NonNullable<Advice['changes']>[number] => ({
  target: 'proxy',
  setting,
  value: String(value),
});

/** The worst backlog of a problem. */
export function backlogIn({ findings }: Problem): Episode | undefined {
  return findings
    .flatMap(({ episode }) => (episode?.detectorId === BACKLOG.id ? episode : []))
    .sort((a, b) => b.peak.level - a.peak.level)[0];
}

function promise(option: Option, { goal, options, load }: Overload): string {
  const { timedOut, refused, requests, worstWaitSeconds } = option.outcome;
  const caveat = option === options.recommended ? ifServesNoMore(rowsOf(options, load.server)) : '';
  const waits =
    waitTarget(goal) < Infinity
      ? `the worst wait is ${formatNumber(worstWaitSeconds)} s`
      : `${timedOut === 0 ? 'none' : formatNumber(timedOut)} time out`;
  return `In a replay, ${waits}${refused > 0 ? ` and ${formatNumber(refused)} of ${formatNumber(requests)} are refused at once` : ''}.${caveat}`;
}

function adviceFor(option: Option, overload: Overload, { worker, run }: Episode): Advice {
  const { maxInFlight, longPromptTokens, maxQueued = NaN, workers } = option.change;
  const { server } = overload.load;
  const verify = 'sgltriage plan replays the logged load under this change. On the next burst, no caller times out.';
  if (workers !== undefined) {
    return {
      text: `To serve all of this load, run ${describeWorkers(workers, server)} in place of ${server.workers}. ${promise(option, overload)}`,
      verify,
      changes: [{ target: server.disaggregated ? 'prefill' : 'server', setting: 'workers', value: String(workers) }],
    };
  }
  if (maxInFlight === undefined) {
    const change = set(deploymentOf(worker, run), '--max-queued-requests', maxQueued);
    const each = server.schedulersPerWorker > 1 ? ', which holds for each DP rank' : '';
    const verb = change ? 'Set' : 'Keep';
    return {
      text: `${verb} --max-queued-requests ${maxQueued}${each}. ${promise(option, overload)}`,
      verify,
      changes: change?.changes,
    };
  }
  const what = longPromptTokens ? `prompts of ${formatNumber(longPromptTokens)} tokens or more` : 'requests';
  const where = server.disaggregated ? ' before the router' : '';
  const flag = overload.options.rows.find(({ kind }) => kind === 'limit')?.change.maxQueued;
  const native = server.disaggregated ? INERT : flag ? ` Without a proxy, set --max-queued-requests ${flag}.` : '';
  return {
    text: `Cap ${what} at ${maxInFlight} in flight, in a proxy${where} (sgltriage plan --emit nginx writes it). ${promise(option, overload)}${native}`,
    verify,
    changes: [
      proxy('max-in-flight', maxInFlight),
      ...(longPromptTokens ? [proxy('long-prompt-tokens', longPromptTokens)] : []),
    ],
  };
}

/** From one line's figures, for a log that cannot be replayed. */
function roughLimit(log: LogState, episode: Episode): Advice[] {
  const { worker, run, peak } = episode;
  const { backlogSeconds, waiting } = peak.reading;
  const wait = log.waitSeconds ?? ACCEPTABLE_WAIT_SECONDS;
  const verify = `On the next burst the backlog stays under ${wait} s. With a longer log, sgltriage plan sizes the limit by a replay.`;
  if (!(backlogSeconds > wait)) return [];
  const size = Math.max(Math.floor((waiting * wait) / backlogSeconds), 2);
  const sized = `about ${wait} s of work, which must be less than callers will wait`;
  const change = set(deploymentOf(worker, run), '--max-queued-requests', size);
  if (change)
    return [
      { text: `Set ${change.text}: ${sized}. The excess then gets a quick 503.`, verify, changes: change.changes },
    ];
  // A proxy also counts the requests that are being answered, and serves every scheduler.
  const peers = log.workers.filter(
    (other) => other === worker || (other.role === 'prefill' && worker.role === 'prefill'),
  );
  const queued = size * peers.flatMap(({ accounts }) => accounts).length;
  const decoders = isDisaggregated(worker) ? log.workers.filter(({ role }) => role === 'decode') : [worker];
  const running = isDisaggregated(worker) ? peakOf(decodeDuring(log, episode), 'running') : peak.reading.batch.running;
  const answering = (running || 0) * decoders.flatMap(({ accounts }) => accounts).length;
  const inert = isDisaggregated(worker) ? INERT : '';
  // An overload starves decode, so only the time before it shows how many are usually being answered.
  if (decoders.length === 0 || (episode.midway && isDisaggregated(worker)))
    return [
      {
        text: `Cap requests in flight, in a proxy before the router, at decode's usual #running-req plus ${queued}: ${sized}.${inert}`,
        verify,
      },
    ];
  const text = `Cap requests in flight at ${queued + answering}, in a proxy: ${answering} being answered and ${queued} waiting. That is ${sized}.${inert}`;
  return [{ text, verify, changes: [proxy('max-in-flight', queued + answering)] }];
}

/** The cures of a backlog, the recommended one first. */
export function cureBacklog(log: LogState, episode: Episode): Advice[] {
  const overload = overloadOf(log, episode);
  if (!overload) return roughLimit(log, episode);
  const { rows, recommended } = overload.options;
  return [...new Set([recommended, ...rows.toReversed()])].flatMap((option) =>
    option.kind === 'as-logged' ? [] : adviceFor(option, overload, episode),
  );
}

export function replayProblem(
  problem: Problem,
  episode = backlogIn(problem),
): ReturnType<NonNullable<Detector['replay']>> {
  const overload = episode && overloadOf(problem.log, episode);
  if (!overload) return null;
  const { load, fit, options } = overload;
  // The replay may cover other overloads too. A request that failed in this one came at most a time-out before it.
  const earliest = problem.begin - 1000 * (load.patience < Infinity ? load.patience : 0) - 10_000;
  const during = fit.replayed.failedAt.filter(
    (at) => load.stretch.from + 1000 * at >= earliest && load.stretch.from + 1000 * at <= problem.end,
  );
  return { plan: rowsOf(options, load.server), failed: during.length };
}

export function restartUnderLoad({ worker, findings }: Problem): Restart | null {
  if (findings.some(({ harm }) => harm === 'down')) return null;
  const backlog = Math.max(0, ...worker.latest().map(({ backlogSeconds }) => backlogSeconds || 0));
  return {
    answer: 'does-not-help',
    reason:
      backlog >= 1
        ? `with no new load the backlog drains in about ${formatNumber(Number(backlog.toPrecision(2)))} s, and a restart loses it all`
        : 'the server is working, and the same load would come back',
  };
}
