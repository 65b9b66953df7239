import { timeOf } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import type { Detector } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { limitAdmission } from './shared/admission.js';
import { defineRule } from './shared/define.js';
import { episodeFinding, episodesOf } from './shared/findings.js';
import { narrateTimeOuts } from './shared/time-outs.js';

const ID = 'throughput-collapse';

function slowdown(phase: Batch['phase'], factor: number): Detector {
  return {
    id: `${phase}-slowdown`,
    minLines: phase === 'prefill' ? 3 : 2,
    measure(batch, { measuredRate, usualRate }) {
      const times = batch.phase === phase ? usualRate / measuredRate : NaN;
      return times < factor ? 0 : times;
    },
  };
}

// Decode's speed moves more with what is in the batch.
const DETECTORS = [slowdown('prefill', 1.9), slowdown('decode', 3)];

export const throughputCollapse = defineRule({
  id: ID,
  title: 'Throughput collapse',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/scheduler_components/metrics_reporter.py',
  detectors: DETECTORS,
  find: (log) =>
    DETECTORS.flatMap(({ id }) => episodesOf(log, id)).map((episode) => {
      const { batch, usualRate, measuredRate, mark } = (episode.rises.at(-1) ?? episode.peak).reading;
      const summary = `${batch.phase} slows from ${formatNumber(usualRate)} to ${formatNumber(measuredRate)} tokens/s while busy`;
      const finding = episodeFinding(ID, episode, log, summary);
      // The first slow line is printed when the first slow pass is over.
      const begin = episode.before ? timeOf(episode.before) : finding.begin;
      return { ...finding, begin, explainsFrom: begin, marks: [mark, ...(episode.before ? [episode.before] : [])] };
    }),
  steps: ['callers-time-out'],
  explains: [{ effects: ['unbounded-queue', 'self'], scope: 'worker', withinSeconds: 30 }],
  lookalikes: ['gpu-oom', 'host-oom', 'unhandled-exception', 'scheduler-hang', 'kv-cache-exhausted', 'gpu-hardware'],
  ruleOut({ root, log, begin, end }) {
    const { busyRate, usualRate } = root.episode?.peak.reading ?? {};
    const slowed = episodesOf(log, 'prefill-slowdown').some(
      ({ peak, last }) => timeOf(peak.reading.mark) <= end && timeOf(last) >= begin,
    );
    if (slowed || !busyRate || !usualRate || busyRate < 0.75 * usualRate) return null;
    return { reason: `prefill held ${formatNumber(busyRate)} tokens/s` };
  },
  narrate: narrateTimeOuts('callers time out waiting'),
  advise({ findings, worker }) {
    const backlog = findings.find(({ ruleId }) => ruleId === 'unbounded-queue')?.episode;
    return [
      {
        text: `Find what slowed ${worker.name}; the load did not have to rise. Check GPU throttling (nvidia-smi -q -d PERFORMANCE,TEMPERATURE), other processes on its GPUs or cores, kernels being compiled, and much longer contexts.`,
        verify: 'Busy throughput is back at its earlier level in sgltriage metrics.',
      },
      ...(backlog ? [limitAdmission(backlog.worker, backlog.peak.reading)] : []),
    ];
  },
});
