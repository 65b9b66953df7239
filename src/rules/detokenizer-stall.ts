import { timeOf } from '../model/entry.js';
import { formatDuration } from '../text/wording.js';
import { workedDuring } from '../track/history.js';
import { defineRule } from './shared/define.js';
import { judgeStall, silenceBefore } from './shared/stalls.js';

const ID = 'detokenizer-stall';
const PROBE_INTERVAL = 60_000;

export const detokenizerStall = defineRule({
  id: ID,
  title: 'No output from the detokenizer',
  kind: 'cause',
  family: 'stall',
  source: 'python/sglang/srt/entrypoints/http_server.py',
  matchers: [
    {
      stepId: 'health-check-failed',
      phrases: ["couldn't get a response from detokenizer"],
      strength: 'generic',
      harm: 'disruption',
      inWarnings: true,
      summary: (sighting) => `health checks fail: no output for ${formatDuration(silenceBefore(sighting) / 1000)}`,
    },
    { phrases: ['DetokenizerManager watchdog timeout'], harm: 'fault' },
  ],
  review(finding, sighting) {
    if (finding.stepId === ID) return finding;
    const judged = judgeStall(finding, sighting);
    const { worker } = sighting;
    // The line blames the detokenizer whoever is stuck. Batches that go on while it waits are what clear the scheduler.
    const schedulerRan = workedDuring(worker, finding.begin - 15_000, finding.begin);
    const stillFailing = timeOf(worker.lastLine) - finding.end <= PROBE_INTERVAL;
    if (
      schedulerRan &&
      stillFailing &&
      silenceBefore(sighting) >= PROBE_INTERVAL &&
      !sighting.duringStart &&
      !judged.quiet
    )
      return { ...judged, harm: 'down', open: true };
    return { ...judged, probable: !schedulerRan };
  },
  lookalikes: ['host-oom', 'gpu-hardware'],
  advise: () => [
    {
      text: 'Find which process is stuck: run py-spy dump on sglang::scheduler and sglang::detokenizer. It is usually the scheduler, often compiling kernels (precompile with python -m sglang.compile_deep_gemm). Restart the server if it does not move.',
      verify: '/health answers 200 and batch lines appear again.',
    },
  ],
});
