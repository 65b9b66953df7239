import { cannotTell, type Result } from '../../gate/report.js';
import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { formatNumber } from '../../text/wording.js';
import { MINUTE } from '../../time/zone.js';
import type { Placement } from '../../session/tracker.js';
import type { Figures, PeakLoad } from './metrics.js';
import type { Baseline } from '../../gate/saved-analysis.js';

export const LOAD_ID = 'baseline-load';

const STEP = 10_000;
/** Two runs of one load test differ by far less. */
const CLEARLY_LIGHTER = 0.5;

function busiestMinute(steps: ReadonlyMap<number, number>): number {
  let most = 0;
  for (const first of steps.keys()) {
    let sum = 0;
    for (let step = first; step < first + MINUTE / STEP; step++) sum += steps.get(step) ?? 0;
    most = Math.max(most, sum);
  }
  return most;
}

/** Incidents come from bursts, which a mean over the whole log would hide. */
export class LoadMeter {
  /** By role, because one request passes the router, prefill and decode. */
  private readonly sums = {
    promptTokens: new Map<string, Map<number, number>>(),
    requests: new Map<string, Map<number, number>>(),
  };

  observe(entry: Entry, event: Event, { worker, gauges }: Placement): void {
    if (event.kind === 'response' && event.inference && (event.status < 400 || event.status >= 500))
      this.add('requests', entry, worker.role, 1);
    // Cached tokens count, or a fix that improves the cache would look like less load.
    else if (event.kind === 'batch' && event.phase === 'prefill' && gauges)
      this.add('promptTokens', entry, '', (event.newTokens || 0) + (event.cachedTokens || 0));
  }

  peak(): PeakLoad {
    const of = (figure: keyof PeakLoad): number => Math.max(0, ...[...this.sums[figure].values()].map(busiestMinute));
    return { promptTokens: of('promptTokens'), requests: of('requests') };
  }

  private add(figure: keyof PeakLoad, { clock, stamp }: Entry, role: string, amount: number): void {
    const steps = this.sums[figure].get(role) ?? new Map<number, number>();
    // Without a clock, the whole log counts as one minute.
    const step = clock.kind === 'none' ? 0 : Math.floor(stamp / STEP);
    this.sums[figure].set(role, steps.set(step, (steps.get(step) ?? 0) + amount));
  }
}

/** The least that the baseline's busiest minute can have held. A saved analysis has no figure for it. */
function leastLoadOf({ load, totals, workers, clock }: Baseline & Figures): PeakLoad {
  const minutes = (Date.parse(clock?.end ?? '') - Date.parse(clock?.start ?? '')) / MINUTE;
  const busy = workers.map(
    ({ peakBacklogSeconds, busyPrefillThroughput }) =>
      Math.min(peakBacklogSeconds?.value ?? 0, MINUTE / 1000) * (busyPrefillThroughput ?? 0),
  );
  return {
    promptTokens: load?.promptTokens ?? Math.max(0, ...busy),
    // Not the peak: replies bunch up when a backlog drains.
    requests: totals.requests / Math.max(minutes || 1, 1),
  };
}

/** Null unless the run was under clearly lighter load than the baseline. A figure that the run lacks is not compared. */
export function lighterLoad(before: Baseline & Figures, { load }: Figures): Result | null {
  const least = leastLoadOf(before);
  const figure = (['promptTokens', 'requests'] as const).find(
    (each) => load && load[each] > 0 && load[each] < CLEARLY_LIGHTER * least[each],
  );
  if (!load || !figure) return null;
  const shown = before.incidents.length + before.warnings.length > 0 ? 'that a fix worked' : 'that nothing got worse';
  return {
    ...cannotTell(
      LOAD_ID,
      `This run had clearly lighter load than the baseline, so it cannot show ${shown}: ` +
        `${formatNumber(load[figure])} ${figure === 'requests' ? 'requests' : 'prompt tokens'} in its busiest minute, ` +
        `against at least ${formatNumber(least[figure])}. Repeat it under the baseline's load.`,
    ),
    observed: load[figure],
    limit: Math.round(CLEARLY_LIGHTER * least[figure]),
  };
}
