import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Advice, Condition } from '../../model/rule.js';
import { peakOf } from '../../replay/bottleneck.js';
import { slicesOf } from '../../track/load/backlog.js';
import { prefillSpeed } from '../../replay/server.js';
import { formatNumber } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { backlogIn, cureBacklog, replayProblem } from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { narrateTimeOuts } from '../findings/time-outs.js';

const ID = 'throughput-collapse';

const CLOCKS: Partial<Record<string, string>> = {
  nvidia: 'nvidia-smi -q -d PERFORMANCE,TEMPERATURE',
  amd: 'rocm-smi --showclocks --showtemp',
  ascend: 'npu-smi info',
};
/** How far before a backlog its worker's usual speed is looked for. */
const LOOK_BACK = 1_800_000;

function slowdown(phase: Batch['phase'], factor: number): Condition {
  return {
    id: `${phase}-slowdown`,
    minLines: phase === 'prefill' ? 3 : 2,
    measure(batch, { measuredRate, usualRate }) {
      const times = batch.phase === phase ? usualRate / measuredRate : NaN;
      return times < factor ? 0 : times;
    },
  };
}

const PREFILL_FACTOR = 1.9;
// Decode's speed moves more with what is in the batch.
const DETECTORS = [slowdown('prefill', PREFILL_FACTOR), slowdown('decode', 3)];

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
  find: (log) =>
    DETECTORS.flatMap(({ id }) => episodesOf(log, id)).map((episode) => {
      const { batch, usualRate, measuredRate, logLine } = (episode.rises.at(-1) ?? episode.peak).reading;
      const summary = `${batch.phase} slows from ${formatNumber(usualRate)} to ${formatNumber(measuredRate)} tokens/s while busy`;
      const finding = episodeFinding(ID, episode, log, summary);
      // The first slow line is printed when the first slow pass is over.
      const begin = episode.before ? timeOf(episode.before) : finding.begin;
      return {
        ...finding,
        begin,
        explainsFrom: begin,
        logLines: [logLine, ...(episode.before ? [episode.before] : [])],
      };
    }),
  steps: ['callers-time-out'],
  ruleOut({ root, log, begin, end, worker }) {
    const { busyRate } = root.episode?.peak.reading ?? {};
    const slowed = episodesOf(log, 'prefill-slowdown').some(
      ({ peak, last }) => timeOf(peak.reading.logLine) <= end && timeOf(last) >= begin,
    );
    if (slowed || !busyRate) return null;
    // The queue's own first passes are in the last moments before it, and show no earlier speed.
    const earlier = worker.accounts.flatMap((account) => account.slices(begin - LOOK_BACK, begin - 10_000));
    const { tokensPerSecond } = prefillSpeed(earlier);
    if (!tokensPerSecond) return { needs: 'no speed from before it (add earlier lines)' };
    // Under a light load no two passes come back to back, so the detector has had no usual speed to go by.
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
