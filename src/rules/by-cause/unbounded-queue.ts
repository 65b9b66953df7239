import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Episode, LogState, Reading } from '../../model/observed.js';
import type { EpisodeFinding, StepDraft, Problem } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { bottleneckOf, decodeDuring, peakOf, type Bottleneck } from '../../replay/bottleneck.js';
import { abortsAt, droppedAt } from '../../replay/departures.js';
import { overloadOf } from '../../replay/overload.js';
import type { Request } from '../../replay/model.js';
import { sum } from '../../util/sum.js';
import { formatNumber } from '../../text/wording.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS, slicesOf } from '../../track/load/backlog.js';
import { queueLimit } from '../../track/history/config.js';
import { hasPrefillBatches, isDisaggregated, quoteSettings } from '../../track/history/history.js';
import type { Situation } from '../advice/situation.js';
import {
  ACCEPTABLE_WAIT_SECONDS,
  backlogIn,
  cureBacklog,
  replayProblem,
  restartUnderLoad,
} from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { NO_BATCH_LINES, printedBatches } from '../findings/exclusions.js';
import { countLostRequests, episodeFinding, episodesOf } from '../findings/findings.js';
import { hicacheProspects } from '../advice/hicache.js';
import { fullPool } from '../advice/pools.js';
import { timeOutStep } from '../findings/time-outs.js';

const ID = 'unbounded-queue';
/** A busy server always has a cancel or two. */
const FEW = 3;
const BURST_SECONDS = 20;

const LIMITED_BY: Record<Bottleneck, string> = {
  'prefill-compute': 'prefill compute',
  'running-limit': '--max-running-requests',
  'kv-pool': 'the KV pool',
  'decode-slots': "decode's slots",
  'decode-pool': "decode's KV pool",
  decoding: 'room beside the running requests',
};

type QueueStep = StepDraft<'load-rise' | 'no-admission-limit' | 'decode-starved' | 'callers-time-out'>;

function describe(
  { batch, waiting, waitingTokens, backlogSeconds, drained }: Reading,
  limit: Bottleneck | null,
): string {
  if (!(backlogSeconds > 0)) return `${formatNumber(batch.queue)} queued behind ${formatNumber(batch.running)} running`;
  const about =
    waitingTokens === batch.pendingTokens
      ? formatNumber(waitingTokens)
      : `about ${formatNumber(Number(waitingTokens.toPrecision(3)))}`;
  const seconds = formatNumber(backlogSeconds);
  const inTokens = !drained && (limit ?? 'prefill-compute') === 'prefill-compute';
  const work = inTokens
    ? `, ${about} tokens: ${seconds} s of work`
    : `, which take ${drained ? '' : 'about '}${seconds} s to start`;
  // The cited line's #queue-req would seem to disagree.
  const held = batch.handshakeQueue > waiting / 2 ? ` (${formatNumber(batch.handshakeQueue)} for a handshake)` : '';
  return `${formatNumber(waiting)} queued${held}${work}${limit ? `, waiting for ${LIMITED_BY[limit]}` : ''}`;
}

function callersLeft(log: LogState, episode: Episode): boolean {
  const aborts = abortsAt(log, episode.worker, episodeBegin(episode), timeOf(episode.end ?? episode.last));
  return aborts.length + droppedAt(slicesOf(episode)).length > 0;
}

/** Without the flags, a limit shows as 503s from which on the queue grows no further. */
function seemsHeld(episode: Episode): boolean {
  const refusing = slicesOf(episode).filter(({ refusals }) => refusals > 0);
  const before = slicesOf(episode).filter(({ time }) => time <= (refusing[0]?.time ?? NaN));
  // A line counts the queue after a batch was taken from it.
  const { waiting, batch } = episode.deepest;
  return sum(refusing, ({ refusals }) => refusals) >= FEW && peakOf(before, 'waiting') + batch.newSequences >= waiting;
}

function isBacklog(episode: Episode, log: LogState): boolean {
  const { worker, run, peak, deepest } = episode;
  const { batch, waiting, backlogSeconds } = peak.reading;
  if (backlogSeconds < NOTICEABLE_SECONDS) return false;
  // Handshakes that hang are no load, unless prefill is busy or decode shows the same requests waiting for room.
  if (batch.role === 'prefill' && batch.handshakeQueue > waiting / 2 && !bottleneckOf(log, episode)) return false;
  // A queue that its limit holds is bounded, unless the limit is too high to save the callers.
  const held =
    !isDisaggregated(worker) &&
    (run.config
      ? deepest.waiting + deepest.batch.newSequences >= (queueLimit(run.config) ?? Infinity)
      : seemsHeld(episode));
  return !held || callersLeft(log, episode);
}

function toFinding(episode: Episode, log: LogState): EpisodeFinding {
  const { peak, rises } = episode;
  const limit = bottleneckOf(log, episode);
  const finding = episodeFinding(ID, episode, log, `the worst backlog is ${describe(peak.reading, limit)}`);
  const halfway = rises.find(({ level }) => level >= peak.level / 2) ?? peak;
  return {
    ...finding,
    begin: episodeBegin(episode),
    // Whatever began before the backlog was half grown may be why it grew.
    causedBy: timeOf(halfway.reading.logLine),
    asOf(time) {
      const { reading } = [...rises, peak].findLast((rise) => timeOf(rise.reading.logLine) <= time) ?? rises[0] ?? peak;
      return { summary: describe(reading, limit), logLines: [reading.logLine, peak.reading.logLine] };
    },
    quiet: peak.reading.backlogSeconds < (log.waitSeconds ?? ACCEPTABLE_WAIT_SECONDS),
  };
}

/** The reading at which the queue was nearly at its deepest, if it got there within seconds. */
function burstIn({ queueBegan, peak, rises, before }: Episode): Reading | null {
  const { reading } = rises.find((rise) => rise.reading.waiting >= 0.7 * peak.reading.waiting) ?? peak;
  return before && queueBegan && timeOf(reading.logLine) - timeOf(queueBegan.logLine) <= BURST_SECONDS * 1000
    ? reading
    : null;
}

/** The requests beyond the normal traffic, as `plan` counts them. The queue alone mixes the two, and misses those served. */
function extraRequests(log: LogState, episode: Episode): Request[] {
  const { requests = [], stretch } = overloadOf(log, episode)?.load ?? {};
  const [from, to] = [episodeBegin(episode) - BURST_SECONDS * 1000, timeOf(episode.end ?? episode.last)];
  const timeOfArrival = ({ at }: Request): number => (stretch?.from ?? NaN) + 1000 * at;
  return requests.filter((each) => !each.normal && timeOfArrival(each) >= from && timeOfArrival(each) <= to);
}

function trigger(log: LogState, episode: Episode): QueueStep[] {
  const { queueBegan, peak, before } = episode;
  if (!queueBegan || !before || episode.midway) return [];
  const extra = extraRequests(log, episode);
  const tokens = sum(extra, ({ promptTokens }) => promptTokens) / extra.length || peak.reading.promptTokens;
  const mean = tokens > 0 ? `${formatNumber(Number(tokens.toPrecision(2)))} tokens` : '';
  const burst = burstIn(episode);
  const count =
    extra.length > 0 ? `about ${formatNumber(extra.length)}` : `at least ${formatNumber(burst?.waiting ?? 0)}`;
  const summary = burst
    ? `a burst of ${count} prompts${mean && `, averaging ${mean}`}`
    : `prompts${mean && ` of about ${mean}`} arrive faster than they are served`;
  return [{ id: 'load-rise', role: 'trigger', summary, logLines: [queueBegan.logLine], burst: burst !== null }];
}

function narrate(problem: Problem): QueueStep[] {
  const { root, findings, log } = problem;
  const { episode, run } = root;
  if (!episode) return [];
  const steps = trigger(log, episode);
  const limit = queueLimit(run.config);
  if (run.config && (isDisaggregated(root.worker) || !(limit !== undefined && limit <= episode.deepest.waiting))) {
    const summary =
      limit === undefined ? 'nothing limits admission' : `--max-queued-requests ${limit} does not hold the queue back`;
    steps.push({
      id: 'no-admission-limit',
      role: 'contributing',
      summary,
      logLines: quoteSettings(run, ['max_queued_requests']),
    });
  }
  const queued = slicesOf(episode).filter(({ waiting }) => waiting >= 2);
  const starved = peakOf(queued, 'running');
  if (
    !isDisaggregated(root.worker) &&
    starved > 0 &&
    peakOf(queued, 'generatedTokens') === 0 &&
    bottleneckOf(log, episode) === 'prefill-compute'
  ) {
    const summary = `prefill goes first, so decode starves: up to ${formatNumber(starved)} answers stand still`;
    steps.push({ id: 'decode-starved', role: 'effect', summary, logLines: [episode.peak.reading.logLine] });
  }
  if (findings.some(({ harm }) => harm === 'cancelled')) {
    const patience = overloadOf(log, backlogIn(problem) ?? episode)?.load.patience ?? Infinity;
    steps.push(timeOutStep(`callers time out ${patience < Infinity ? `after about ${patience} s` : 'waiting'}`));
  }
  return steps;
}

/** Where the queue waited for room that the hardware has, the room is the cure. */
function makeRoom(log: LogState, episode: Episode): Advice[] {
  const { worker, run, peak } = episode;
  const limit = bottleneckOf(log, episode);
  const decode = log.workers.find(({ role }) => role === 'decode');
  const [owner, slices] =
    worker.role === 'prefill' ? [decode, decodeDuring(log, episode)] : [worker, slicesOf(episode)];
  const deployment = owner && deploymentOf(owner, owner === worker ? run : (owner.runs.at(-1) ?? run));
  if (!deployment || !limit || limit === 'prefill-compute' || limit === 'decoding') return [];
  const running = peakOf(slices, 'running') || peak.reading.batch.running;
  if (limit === 'kv-pool' || limit === 'decode-pool') return fullPool(deployment, 'full', running).advice.slice(0, 1);
  // More slots in a pool that is half full would only fill the pool.
  return peakOf(slices, 'kvUsage') < 0.45 ? fullPool(deployment, 'slots', running).advice.slice(0, 1) : [];
}

export function boundTheQueue({ incident: problem }: Situation<unknown>): Advice[] {
  const { log, worker, findings } = problem;
  const episode = backlogIn(problem);
  if (!episode) return [];
  const hicache = hicacheProspects(worker);
  const wait = log.waitSeconds ?? ACCEPTABLE_WAIT_SECONDS;
  const verify = `Under the same load, sgltriage check --max-backlog ${wait}s passes.`;
  const room = makeRoom(log, episode);
  const [first, ...others] = cureBacklog(log, episode);
  // With nobody seen to leave, a limit would refuse callers who were content to wait, as a benchmark's are.
  const ifNeeded = countLostRequests(findings) < FEW && log.waitSeconds === undefined;
  const tooEarly = !episode.end && timeOf(episode.last) - episodeBegin(episode) < 1000 * wait;
  const condition = tooEarly
    ? 'No caller has left yet. If they will not wait this long'
    : 'Callers seem content to wait. If they should not have to';
  const lead = first && ifNeeded ? { ...first, text: `${condition}: ${first.text}` } : first;
  return [
    ...room,
    ...(lead ? [lead, ...others] : []),
    { text: 'Add capacity, shorten the prompts or share more of their prefixes: only that serves more.', verify },
    ...(hicache?.helps
      ? [{ text: `HiCache may help: ${hicache.because}.`, verify: '#cached-token rises under the same load.' }]
      : []),
  ];
}

export const unboundedQueueDetector = defineDetector({
  find: (log) =>
    episodesOf(log, BACKLOG.id)
      .filter((episode) => isBacklog(episode, log))
      .map((episode) => toFinding(episode, log)),
  steps: ['load-rise', 'no-admission-limit', 'decode-starved', 'callers-time-out'],
  ruleOut(problem) {
    const { log, begin, end, worker } = problem;
    const hadBacklog = episodesOf(log, BACKLOG.id).some(
      (episode) => episodeBegin(episode) <= end && timeOf(episode.last) >= begin - 30_000,
    );
    if (!hasPrefillBatches(log))
      return { needs: `no prefill batch lines (add the ${isDisaggregated(worker) ? 'prefill ' : ''}server's log)` };
    if (hadBacklog) return null;
    return !printedBatches(problem)
      ? { needs: NO_BATCH_LINES }
      : { reason: `under ${NOTICEABLE_SECONDS} s of work was waiting` };
  },
  narrate,
  replay: replayProblem,
  restart: restartUnderLoad,
});
