import { timeOf } from '../model/entry.js';
import type { Rule } from '../model/rule.js';
import { formatDuration } from '../text/wording.js';
import { workedDuring } from '../track/history.js';
import { judgeStall, silenceBefore, stallLinks } from './shared/stalls.js';

const ID = 'detokenizer-stall';
const PROBE_INTERVAL = 60_000;

export const detokenizerStall: Rule = {
  id: ID,
  title: 'No output from the detokenizer',
  kind: 'cause',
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
    const { worker, run } = sighting;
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
    const schedulerStopped =
      !schedulerRan &&
      run.batches > 0 &&
      run.lastProgress !== null &&
      timeOf(run.lastProgress) < finding.begin - 15_000;
    return schedulerStopped && judged.harm === 'down'
      ? { ...judged, ruleId: 'scheduler-hang', probable: true }
      : { ...judged, probable: !schedulerRan };
  },
  explains: stallLinks(ID),
  lookalikes: ['host-oom', 'gpu-hardware'],
  advise: () => [
    {
      text: 'Find which process is stuck: run py-spy dump on sglang::scheduler and sglang::detokenizer. It is usually the scheduler, often compiling kernels (precompile with python -m sglang.compile_deep_gemm). Restart the server if it does not move.',
      verify: '/health answers 200 and batch lines appear again.',
    },
  ],
};
