import { toEvidence } from '../../engine/evidence.js';
import type { Warning, WorkerSummary } from '../../model/analysis.js';
import type { Worker } from '../../model/observed.js';
import { formatDuration, formatNumber } from '../../text/wording.js';

export const SILENCE_ID = 'worker-silent';

/**
 * An idle server prints nothing either, so silence matters only when the last batch line left a queue. Running and
 * in-flight requests usually finish without another line, and `#pending-token` is older than the line that it is on.
 */
export function silenceWarning(
  worker: Worker,
  { name, health, latest }: WorkerSummary,
  seconds: number,
): Warning | null {
  const waiting = worker.latest().find(({ batch }) => batch.queue > 0);
  if (!waiting || !latest || health === 'down' || health === 'stopped') return null;
  return {
    id: SILENCE_ID,
    title: 'Silence with work waiting',
    explanation: 'Requests were waiting on a server, and it has logged no work since.',
    worker: name,
    summary: `silent for ${formatDuration(seconds)} with work waiting (${formatNumber(latest.queue ?? 0)} queued): it may be hung`,
    start: latest.time,
    end: latest.time,
    open: true,
    plan: [],
    occurrences: 1,
    evidence: [toEvidence(waiting.logLine)],
    team: null,
    actions: [
      {
        text: 'Call its /health. If that fails, run py-spy dump on every sglang::scheduler process before you restart it.',
        changes: [],
        verify: 'Batch lines resume.',
      },
    ],
  };
}
