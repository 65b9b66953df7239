import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Slice } from '../../model/account.js';
import type { EpisodeFinding } from '../../model/finding.js';
import type { Episode, LogState, Worker } from '../../model/observed.js';
import type { Advice, Condition } from '../../model/rule.js';
import { bottleneckOf, peakOf, topSpeed } from '../../replay/bottleneck.js';
import { slicesOf } from '../../track/load/backlog.js';
import { DECODE_FACTOR } from '../../track/load/decode-slowdown.js';
import { prefillSpeed } from '../../replay/server.js';
import { meanPromptTokens } from '../../replay/sizes.js';
import { formatNumber } from '../../text/wording.js';
import { sum } from '../../util/sum.js';
import type { Situation } from '../advice/situation.js';
import { backlogIn, cureBacklog, replayProblem } from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { overloadsBy } from '../findings/overloads.js';
import { narrateTimeOuts } from '../findings/time-outs.js';

const ID = 'throughput-collapse';

const CLOCKS: Partial<Record<string, string>> = {
  nvidia: 'nvidia-smi -q -d PERFORMANCE,TEMPERATURE',
  amd: 'rocm-smi --showclocks --showtemp',
  ascend: 'npu-smi info',
};
/** How far before a backlog its worker's usual speed is looked for. */
const LOOK_BACK = 1_800_000;

const PREFILL_FACTOR = 1.9;
/** A token of a longer prompt takes longer, so only prompts within this factor show that the worker has slowed. */
const LIKE_PROMPTS = 1.25;
/** The best tenth of fewer seconds than this can all be artefacts of overlap scheduling. */
const FEWEST_EARLIER = 60;

const levelOf = (times: number, factor: number): number => (times < factor ? 0 : times);

const DETECTORS: Condition[] = [
  {
    id: 'prefill-slowdown',
    minLines: 3,
    measure: ({ phase }, { usualRate, measuredRate }) =>
      phase === 'prefill' ? levelOf(usualRate / measuredRate, PREFILL_FACTOR) : NaN,
  },
  {
    id: 'decode-slowdown',
    minLines: 2,
    measure: ({ phase, throughput }, { usualRate }) =>
      phase === 'decode' ? levelOf(usualRate / throughput, DECODE_FACTOR) : NaN,
  },
];

function fromSlowdown(log: LogState, episode: Episode): EpisodeFinding {
  const isPrefill = episode.peak.reading.batch.phase === 'prefill';
  // Later steps of decode are slower still for the answers that have piled up.
  const { level, reading } = episode.rises.at(isPrefill ? -1 : 0) ?? episode.peak;
  const { batch, usualRate, measuredRate, logLine } = reading;
  const summary = isPrefill
    ? `prefill slows from ${formatNumber(usualRate)} to ${formatNumber(measuredRate)} tokens/s while busy`
    : `decode slows: a step takes ${level.toFixed(1)} times as long as before, with ${formatNumber(batch.running)} running`;
  const finding = episodeFinding(ID, episode, log, summary);
  // The first slow line is printed when the first slow pass is over.
  const begin = episode.before ? timeOf(episode.before) : finding.begin;
  return {
    ...finding,
    begin,
    explainsFrom: begin,
    logLines: [logLine, ...(episode.before ? [episode.before] : [])],
  };
}

/** The queue's own first passes are in the last moments before it, and show no earlier speed. */
function slicesBefore(worker: Worker, begin: number): Slice[] {
  return worker.accounts.flatMap((account) => account.slices(begin - LOOK_BACK, begin - 10_000));
}

function slowdownsBetween(log: LogState, begin: number, end: number): Episode[] {
  return episodesOf(log, 'prefill-slowdown').filter(
    ({ peak, last }) => timeOf(peak.reading.logLine) <= end && timeOf(last) >= begin,
  );
}

/**
 * Under a light load no two large passes come back to back, so the conditions have no usual speed to go by. But a printed
 * speed has idle time in it and is never too high, and in a queue for prefill the best pass shows the true one.
 */
function behindQueue(log: LogState, queue: EpisodeFinding): EpisodeFinding[] {
  const { episode, worker, begin, end, quiet } = queue;
  // DP ranks slow each other down.
  if (quiet || worker.accounts.length > 1 || slowdownsBetween(log, begin, end).some((each) => each.worker === worker))
    return [];
  const started = timeOf(episode.run.launch ?? worker.firstLine);
  const [earlier, during] = [slicesBefore(worker, begin).filter(({ time }) => time >= started), slicesOf(episode)];
  const [usual, best] = [topSpeed(earlier), peakOf(during, 'printedRate')];
  const isAlike =
    earlier.length >= FEWEST_EARLIER && meanPromptTokens(during) < LIKE_PROMPTS * meanPromptTokens(earlier);
  // Between small passes, long decode steps are in the printed speed too.
  const isBusy = sum(during, ({ fullTokens }) => fullTokens) > sum(during, ({ computedTokens }) => computedTokens) / 2;
  const hasSlowed = isAlike && isBusy && best > 0 && best * PREFILL_FACTOR < usual;
  if (!hasSlowed || bottleneckOf(log, episode).resource !== 'prefill') return [];
  const summary = `prefill slows from ${formatNumber(usual)} to ${formatNumber(best)} tokens/s, on prompts that are no longer than before`;
  const finding = episodeFinding(ID, episode, log, summary);
  const since = begin - 1000;
  const logLines = [(episode.queueBegan ?? episode.peak.reading).logLine];
  return [{ ...finding, begin: since, explainsFrom: since, causedBy: since, logLines }];
}

export function findWhatSlowed({ incident: problem }: Situation<unknown>): Advice[] {
  const { worker, root, log } = problem;
  const backlog = backlogIn(problem);
  const clocks = CLOCKS[deploymentOf(worker, root.run).vendor];
  return [
    {
      text: `Find what slowed ${worker.name}; the load did not have to rise. Check its GPUs for throttling${clocks ? ` (${clocks})` : ''} and for other processes, then for kernels being compiled and much longer contexts.`,
      verify: 'Busy throughput is back at its earlier level in sgltriage metrics.',
    },
    // A limit that is sized for the slow speed would refuse normal traffic once the speed is back.
    ...(backlog ? cureBacklog(log, backlog).slice(0, 1) : []).map((cure) => ({
      ...cure,
      text: `Only while it is slow: ${cure.text}`,
    })),
  ];
}

export const throughputCollapseDetector = defineDetector({
  conditions: DETECTORS,
  find: (log) => [
    ...DETECTORS.flatMap(({ id }) => episodesOf(log, id)).map((episode) => fromSlowdown(log, episode)),
    ...overloadsBy(log, 'unbounded-queue').flatMap((queue) => behindQueue(log, queue)),
  ],
  steps: ['callers-time-out'],
  ruleOut({ root, log, begin, end, worker }) {
    const { busyRate } = root.episode?.peak.reading ?? {};
    if (slowdownsBetween(log, begin, end).length > 0 || !busyRate) return null;
    const { tokensPerSecond } = prefillSpeed(slicesBefore(worker, begin));
    if (!tokensPerSecond) return { needs: 'no speed from before it (add earlier lines)' };
    // Longer prompts or busier DP ranks may be why.
    const best = root.episode ? peakOf(slicesOf(root.episode), 'printedRate') : NaN;
    if (best > 0 && best * PREFILL_FACTOR < tokensPerSecond)
      return {
        needs: `the best pass fell from ${formatNumber(tokensPerSecond)} to ${formatNumber(best)} tokens/s (check the GPUs)`,
      };
    return busyRate < 0.75 * tokensPerSecond ? null : { reason: `prefill held ${formatNumber(busyRate)} tokens/s` };
  },
  narrate: narrateTimeOuts('callers time out waiting'),
  replay: replayProblem,
  restart: () => ({
    answer: 'unknown',
    reason: 'it is working, only slowly, and a restart helps only if the process itself is the cause',
  }),
});
