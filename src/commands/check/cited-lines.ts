import { toEvidence } from '../../engine/evidence.js';
import type { Analysis, Evidence } from '../../model/analysis.js';
import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { Worker } from '../../model/observed.js';
import type { Placement } from '../../session/tracker.js';
import { lineNear, periodsOf } from '../../speed/curve.js';
import type { Figures, Phase } from './metrics.js';

/** Each worker's slowest busy line, and its busy totals when it was last seen. */
type Slowest = Map<Worker, { entry: Entry; rate: number; tokens: number; seconds: number }>;

/** An analysis cites its peaks. This finds a line to show for the budgets that are sums or means. */
export class CitedLines {
  private firstFailure: Entry | undefined;
  private lastRequest: Entry | undefined;
  private readonly slowest: Record<Phase, Slowest> = { prefill: new Map(), decode: new Map() };

  observe(entry: Entry, event: Event, { worker }: Placement): void {
    if (event.kind === 'transfer') this.firstFailure ??= entry;
    else if (event.kind === 'response' && event.inference) {
      this.lastRequest = entry;
      if (event.status >= 400) this.firstFailure ??= entry;
    } else if (event.kind === 'batch') this.observeBatch(entry, event.phase, worker);
  }

  /** Call it after the analysis, which names the workers and resolves the clocks. */
  list({ workers, incidents, warnings }: Analysis): Figures['lines'] {
    const byWorker = (lines: Slowest): Map<string, Evidence> =>
      new Map([...lines].map(([{ name }, { entry }]) => [name, toEvidence(entry)]));
    const reported = [...incidents.flatMap(({ chain }) => chain.toReversed()), ...warnings];
    return {
      firstFailure: this.firstFailure ? toEvidence(this.firstFailure) : reported.flatMap(({ evidence }) => evidence)[0],
      lastRequest: this.lastRequest && toEvidence(this.lastRequest),
      lastRestart: workers
        .flatMap(({ restarts, healthChanges }) => (restarts > 0 ? healthChanges : []))
        .findLast(({ health }) => health === 'starting')?.evidence,
      slowest: { prefill: byWorker(this.slowest.prefill), decode: byWorker(this.slowest.decode) },
      near: (name, phase, point) => {
        const periods = [...this.slowest[phase].keys()].filter((worker) => worker.name === name).flatMap(periodsOf);
        const logLine = lineNear(
          periods.filter(({ outside }) => !outside),
          phase,
          point,
        );
        return logLine && toEvidence(logLine);
      },
    };
  }

  /** What a line added to the busy totals is its speed, exactly as the mean counts it. */
  private observeBatch(entry: Entry, phase: Phase, worker: Worker): void {
    const { stats } = worker;
    const tokens = phase === 'prefill' ? stats.busyPrefillTokens : stats.busyDecodeRateSum;
    const seconds = phase === 'prefill' ? stats.busyPrefillSeconds : stats.busyDecodeLines;
    const known = this.slowest[phase].get(worker) ?? { entry, rate: Infinity, tokens: 0, seconds: 0 };
    const rate = (tokens - known.tokens) / (seconds - known.seconds);
    this.slowest[phase].set(worker, { ...(rate < known.rate ? { entry, rate } : known), tokens, seconds });
  }
}
