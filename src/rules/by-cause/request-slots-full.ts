import { deploymentOf } from '../../deployment/deployment.js';
import type { EpisodeFinding } from '../../model/finding.js';
import type { Episode, LogState } from '../../model/observed.js';
import type { Advice, Condition } from '../../model/rule.js';
import { bottleneckOf, peakOf, type Bottleneck } from '../../replay/bottleneck.js';
import { stepTimesOf } from '../../replay/step-times.js';
import { formatNumber } from '../../text/wording.js';
import { NOTICEABLE_SECONDS } from '../../track/load/backlog.js';
import { SATURATED_SLOWDOWN } from '../../track/load/saturation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { cureOverload, LAST_STEPS, lastSteps, loadIn, overloadIn, replayOverload } from '../advice/overload.js';
import { fullPool } from '../advice/pools.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { acceptableWait, describeRoom, overloadsBy, secondsToServe } from '../findings/overloads.js';

const ID = 'request-slots-full';
/** Twice the slots in a pool that is fuller than this would only fill the pool. */
export const ROOM_TO_DOUBLE = 0.45;
/** How far before an overload the step time at light load is looked for. */
const LIGHT_LOAD_BEFORE = 300_000;

/** A decode worker computes no prompts, so its queue makes no backlog. It is there before prefill's shows. */
const DECODE_QUEUE: Condition = {
  id: 'decode-queue',
  minSeconds: NOTICEABLE_SECONDS,
  measure: ({ role }, { waiting }) => (role === 'decode' && waiting >= 2 ? waiting : 0),
};

function onDecode(log: LogState, episode: Episode): EpisodeFinding[] {
  const bottleneck = bottleneckOf(log, episode);
  if (bottleneck.resource !== 'slots') return [];
  const { waiting, batch } = episode.peak.reading;
  const summary = `${describeRoom(bottleneck)} and up to ${formatNumber(waiting)} waiting`;
  const finding = episodeFinding(ID, episode, log, summary);
  const seconds = (finding.end - finding.begin) / 1000;
  // Without access lines, only a queue that outnumbers the slots is telling.
  const wait = secondsToServe(waiting, finding, bottleneck.slices) || (waiting >= batch.running ? seconds : 0);
  // Its line shows the slots, and so says more than prefill's backlog.
  return wait >= NOTICEABLE_SECONDS ? [{ ...finding, level: 1e6 * waiting, quiet: wait < acceptableWait(log) }] : [];
}

function againstMoreSlots({ worker, slices }: Bottleneck): string | undefined {
  if (peakOf(slices, 'kvUsage') >= ROOM_TO_DOUBLE) return 'the KV pool has little room for more slots';
  const [from, to] = [(slices[0]?.time ?? NaN) - LIGHT_LOAD_BEFORE, slices.at(-1)?.time ?? NaN];
  const around = worker.accounts.flatMap((account) => account.slices(from, to));
  // Prefill's time stays in the steps, because more slots bring more prompts too.
  const steps = stepTimesOf(around, Infinity);
  const slowdown = (steps.at(-1)?.seconds ?? NaN) / (steps[0]?.seconds ?? NaN);
  return slowdown >= SATURATED_SLOWDOWN
    ? `a step takes ${slowdown.toFixed(1)} times as long as at light load, so more slots would serve few more`
    : undefined;
}

export function addSlots({ incident: problem }: Situation<unknown>): Advice[] {
  const { log, root } = problem;
  const [cures, episode] = [cureOverload(problem), overloadIn(problem)];
  if (!episode || (cures.length > 0 && loadIn(problem))) return cures;
  const bottleneck = bottleneckOf(log, episode);
  const obstacle = againstMoreSlots(bottleneck);
  if (!obstacle)
    return [
      ...cures,
      ...fullPool(deploymentOf(root.worker, root.run), 'slots', peakOf(bottleneck.slices, 'running')).advice,
    ];
  const text = `Add a ${root.worker.role === 'decode' ? 'decode worker' : 'replica'}: ${obstacle}.`;
  return [...cures, { text, verify: 'No request waits for a slot at the same load.' }];
}

export const requestSlotsFullDetector = defineDetector({
  conditions: [DECODE_QUEUE],
  find: (log) => [
    ...episodesOf(log, DECODE_QUEUE.id).flatMap((episode) => onDecode(log, episode)),
    ...overloadsBy(log, ID),
  ],
  steps: LAST_STEPS,
  narrate: (problem) => lastSteps(problem, 'waiting for a slot'),
  replay: replayOverload,
  restart: restartUnderLoad,
});
