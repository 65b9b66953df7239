import { timeOf } from '../../model/entry.js';
import type { Episode, Reading } from '../../model/observed.js';
import type { StepDraft, Problem } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { bottleneckOf, FULL_POOL, peakOf, runningLimit } from '../../replay/bottleneck.js';
import { FEWEST_REQUESTS } from '../../replay/fit.js';
import { uncachedShare } from '../../replay/sizes.js';
import type { Request } from '../../replay/model.js';
import { formatNumber } from '../../text/wording.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS, slicesOf } from '../../track/load/backlog.js';
import { STARVED } from '../../track/load/starvation.js';
import { queueLimit } from '../../track/history/config.js';
import { hasPrefillBatches, isDisaggregated, quoteSettings } from '../../track/history/history.js';
import { sum } from '../../util/sum.js';
import type { Situation } from '../advice/situation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { cureOverload, LAST_STEPS, lastSteps, loadIn, overloadIn, replayOverload } from '../advice/overload.js';
import { defineDetector } from '../findings/define.js';
import { NO_BATCH_LINES, printedBatches } from '../findings/exclusions.js';
import { countLostRequests, episodesOf } from '../findings/findings.js';
import { acceptableWait, describeStarvation, FEW, overloadsBy } from '../findings/overloads.js';
import { hicacheProspects } from '../advice/hicache.js';
import { significant } from '../../util/significant.js';

const ID = 'unbounded-queue';
const BURST_SECONDS = 20;
/** The hit rate is held against that of so long before. */
const USUAL_SPAN = 300_000;
const STEPS = [
  'load-rise',
  'cache-misses',
  'no-admission-limit',
  'decode-starved',
  'room-filled',
  ...LAST_STEPS,
] as const;

type QueueStep = StepDraft<(typeof STEPS)[number]>;

/** The reading at which the queue was nearly at its deepest, if it got there within seconds. */
function burstIn({ queueBegan, peak, rises, before }: Episode): Reading | null {
  const { reading } = rises.find((rise) => rise.reading.waiting >= 0.7 * peak.reading.waiting) ?? peak;
  return before && queueBegan && timeOf(reading.logLine) - timeOf(queueBegan.logLine) <= BURST_SECONDS * 1000
    ? reading
    : null;
}

/** The requests beyond the normal traffic, as `plan` counts them. The queue alone mixes the two, and misses those served. */
function extraRequests(problem: Problem, episode: Episode): Request[] {
  const { requests = [], stretch } = loadIn(problem) ?? {};
  const [from, to] = [episodeBegin(episode) - BURST_SECONDS * 1000, timeOf(episode.end ?? episode.last)];
  const timeOfArrival = ({ at }: Request): number => (stretch?.from ?? NaN) + 1000 * at;
  return requests.filter((each) => !each.normal && timeOfArrival(each) >= from && timeOfArrival(each) <= to);
}

function trigger(problem: Problem, episode: Episode): QueueStep[] {
  const { queueBegan, peak, before } = episode;
  if (!queueBegan || !before || episode.midway) return [];
  const extra = extraRequests(problem, episode);
  const tokens = sum(extra, ({ promptTokens }) => promptTokens) / extra.length || peak.reading.promptTokens;
  const mean = tokens > 0 ? `${formatNumber(significant(tokens, 2))} tokens` : '';
  const burst = burstIn(episode);
  const count =
    extra.length > 0 ? `about ${formatNumber(extra.length)}` : `at least ${formatNumber(burst?.waiting ?? 0)}`;
  const summary = burst
    ? `a burst of ${count} prompts${mean && `, averaging ${mean}`}`
    : `prompts${mean && ` of about ${mean}`} arrive faster than they are served`;
  const logLines = [queueBegan, burst ?? peak.reading].map(({ logLine }) => logLine);
  return [{ id: 'load-rise', role: 'trigger', summary, logLines, burst: burst !== null }];
}

/** Said where each token of a prompt has become twice as likely to need computing. */
function cacheMisses(episode: Episode): QueueStep[] {
  const begin = episodeBegin(episode);
  const earlier = episode.worker.accounts.flatMap((account) => account.slices(begin - USUAL_SPAN, begin - 1));
  const [before, during] = [uncachedShare(earlier), uncachedShare(slicesOf(episode))];
  if (during < 2 * before || sum(earlier, ({ started }) => started) < FEWEST_REQUESTS) return [];
  const cached = (share: number): string => `${Math.round(100 * (1 - share))}%`;
  const summary = `the prefix cache has ${cached(during)} of the prompts' tokens, down from ${cached(before)}`;
  return [
    { id: 'cache-misses', role: 'trigger', summary, logLines: [(episode.queueBegan ?? episode.peak.reading).logLine] },
  ];
}

/** On a unified server the answers stand still behind prefill, and hold their slots and KV meanwhile. */
function starvedSteps({ log, findings }: Problem, episode: Episode): QueueStep[] {
  if (isDisaggregated(episode.worker) || bottleneckOf(log, episode).resource !== 'prefill') return [];
  const episodes = findings.flatMap((finding) => (finding.ruleId === ID && finding.episode) || []);
  const starved = episodes.filter(({ detectorId }) => detectorId === STARVED.id);
  const [longest] = starved.sort((a, b) => b.peak.level - a.peak.level);
  const slices = episodes.flatMap((each) => slicesOf(each));
  const queued = slicesOf(episode).filter(({ waiting }) => waiting >= 2);
  const [running, usage] = [peakOf(slices, 'running'), peakOf(slices, 'kvUsage')];
  const steps: QueueStep[] = [];
  // Without a backlog, the starvation is itself the cause's step.
  if (longest ? starved.length < episodes.length : running > 0 && peakOf(queued, 'generatedTokens') === 0) {
    const summary = longest
      ? describeStarvation(longest)
      : `prefill goes first, so decode starves: up to ${formatNumber(running)} answers stand still`;
    steps.push({
      id: 'decode-starved',
      role: 'effect',
      summary,
      logLines: [(longest ?? episode).peak.reading.logLine],
    });
  }
  const room =
    usage >= FULL_POOL
      ? `the KV pool (usage ${usage.toFixed(2)})`
      : running >= runningLimit(episode.run) && `all ${formatNumber(running)} request slots`;
  if (room) {
    const summary = `starved requests fill ${room}: an effect, which more room would not cure`;
    steps.push({ id: 'room-filled', role: 'effect', summary, logLines: [] });
  }
  return steps;
}

function narrate(problem: Problem): QueueStep[] {
  const { root } = problem;
  const { episode, run } = root;
  if (!episode) return [];
  // The estimate can dip while one queue stands, and then its first episode is only its beginning.
  const deepest = overloadIn(problem) ?? episode;
  const isSameQueue =
    deepest.queueBegan?.logLine.order === episode.queueBegan?.logLine.order &&
    deepest.detectorId === episode.detectorId;
  const steps = trigger(problem, isSameQueue ? { ...deepest, before: episode.before } : episode);
  steps.push(...cacheMisses(deepest));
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
  return [...steps, ...starvedSteps(problem, episode), ...lastSteps(problem, 'waiting')];
}

export function boundTheQueue({ incident: problem }: Situation<unknown>): Advice[] {
  const { log, worker, findings } = problem;
  const episode = overloadIn(problem);
  if (!episode) return [];
  const hicache = hicacheProspects(worker);
  const wait = acceptableWait(log);
  const verify = `Under the same load, sgltriage check --max-backlog ${wait}s passes.`;
  const [first, ...others] = cureOverload(problem);
  // With nobody seen to leave, a limit would refuse callers who were content to wait, as a benchmark's are.
  const ifNeeded =
    !problem.hasUsualCancels && countLostRequests(findings) < FEW && log.waitSeconds === undefined && !loadIn(problem);
  const tooEarly = !episode.end && timeOf(episode.last) - episodeBegin(episode) < 1000 * wait;
  const condition = tooEarly
    ? 'No caller has left yet. If they will not wait this long'
    : 'Callers seem content to wait. If they should not have to';
  const lead = first && ifNeeded ? { ...first, text: `${condition}: ${first.text}` } : first;
  return [
    ...(lead ? [lead, ...others] : []),
    { text: 'Add capacity, shorten the prompts or share more of their prefixes: only that serves more.', verify },
    ...(hicache?.helps
      ? [{ text: `HiCache may help: ${hicache.because}.`, verify: '#cached-token rises under the same load.' }]
      : []),
  ];
}

export const unboundedQueueDetector = defineDetector({
  conditions: [STARVED],
  find: (log) => overloadsBy(log, ID),
  steps: STEPS,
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
  replay: replayOverload,
  restart: restartUnderLoad,
});
