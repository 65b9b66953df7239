// The batches that a scheduler ran between two scrapes, so that its metrics take the same path as its lines would.
import type { Batch } from '../model/event.js';
import type { Column, SchedulerMetrics } from '../model/metrics.js';
import { emptyBatch } from '../parse/batch.js';
import { formatNumber } from '../text/wording.js';

/** The account of work has a slice for each second, so passes that come faster are joined. */
const MOST_PASSES_A_SECOND = 1;
/** SGLang's usual chunk. Before v0.5.10 the passes are not counted. */
const USUAL_PASS = 8192;

export interface Timed<Event> {
  time: number;
  event: Event;
}

/** The part of a whole number that falls to one of `count` equal shares, so that the shares add up. */
function shareOf(total: number, index: number, count: number): number {
  return Math.round((total * (index + 1)) / count) - Math.round((total * index) / count);
}

export class BatchMaker {
  /** Since the last decode batch. */
  private steps = 0;
  private tokens = 0;
  private since = NaN;

  constructor(
    readonly scheduler: SchedulerMetrics,
    private readonly times: readonly number[],
    private readonly role: Batch['role'],
    private readonly stepsPerLine: number,
  ) {}

  /** Nothing is known of the time before the next scrape. */
  interrupt(): void {
    this.steps = this.tokens = 0;
    this.since = NaN;
  }

  /** Those up to this scrape from the one before, spread evenly. */
  upTo(scrape: number): Timed<Batch>[] {
    return [...this.prefills(scrape), ...this.decodes(scrape)];
  }

  describe(scrape: number): string {
    const { running, queue, kvUsage } = this.batchAt('decode', scrape, 1);
    const seconds = (this.timeAt(scrape, 1) - this.timeAt(scrape, 0)) / 1000;
    const [computed, decoded] = [this.scheduler.computedTokens, this.scheduler.decodedTokens].map((column) =>
      grown(column, scrape),
    );
    const work =
      computed || decoded
        ? `; ${formatNumber(computed ?? 0)} prompt tokens computed and ${formatNumber(decoded ?? 0)} decoded in ${formatNumber(seconds)} s`
        : '';
    return `${formatNumber(running)} running, ${formatNumber(queue)} queued, KV usage ${kvUsage.toFixed(2)}${work}`;
  }

  private prefills(scrape: number): Timed<Batch>[] {
    const { computedTokens, cachedTokens, passes, started } = this.scheduler;
    const tokens = grown(computedTokens, scrape);
    if (tokens === 0 || this.role === 'decode') return [];
    const seconds = (this.timeAt(scrape, 1) - this.timeAt(scrape, 0)) / 1000;
    const count = Math.ceil(Math.min(grown(passes, scrape) || tokens / USUAL_PASS, MOST_PASSES_A_SECOND * seconds));
    return Array.from({ length: count }, (_, index) => {
      const time = this.timeAt(scrape, (index + 1) / count);
      const batch = this.batchAt('prefill', scrape, (index + 1) / count);
      batch.newSequences = shareOf(grown(started, scrape), index, count);
      batch.newTokens = shareOf(tokens, index, count);
      batch.cachedTokens = shareOf(grown(cachedTokens, scrape), index, count);
      // On a prefill worker the gauge is the size of the pass.
      if (this.role) batch.running = 0;
      batch.throughput = tokens / seconds;
      batch.measured = grown(this.scheduler.steps, scrape) > 0 ? 'mixed' : 'pure';
      return { time, event: batch };
    });
  }

  private decodes(scrape: number): Timed<Batch>[] {
    const { scheduler, stepsPerLine } = this;
    const [steps, tokens] = [grown(scheduler.steps, scrape), grown(scheduler.decodedTokens, scrape)];
    const batches: Timed<Batch>[] = [];
    this.since ||= this.timeAt(scrape, 0);
    let done = 0;
    for (let next; (next = done + stepsPerLine - this.steps) <= steps; done = next) {
      const time = this.timeAt(scrape, next / steps);
      const batch = this.batchAt('decode', scrape, next / steps);
      batch.acceptLength = scheduler.acceptLength[scrape] || NaN;
      // The gauge is set only every so many steps, and the counters have them all.
      if (Number.isNaN(batch.acceptLength)) batch.running = Math.max(Math.round(tokens / steps), 1);
      batch.throughput = (1000 * (this.tokens + (tokens * (next - done)) / steps)) / (time - this.since);
      batch.measured = grown(scheduler.computedTokens, scrape) > 0 ? 'mixed' : 'pure';
      batches.push({ time, event: batch });
      [this.steps, this.tokens, this.since] = [0, 0, time];
    }
    this.steps += steps - done;
    this.tokens += (tokens * (steps - done)) / steps || 0;
    return batches;
  }

  private timeAt(scrape: number, share: number): number {
    return between(this.times, scrape, share);
  }

  private batchAt(phase: Batch['phase'], scrape: number, share: number): Batch {
    const { scheduler, role } = this;
    const level = (column: Column): number => Math.round(between(column, scrape, share));
    const batch = emptyBatch(phase);
    batch.role = role;
    batch.timesOwnPass = true;
    batch.measured = 'mixed';
    batch.running = level(scheduler.running);
    batch.queue = level(scheduler.queue);
    batch.usedTokens = level(scheduler.usedTokens);
    batch.kvUsage = batch.fullUsage = Math.round(100 * between(scheduler.kvUsage, scrape, share)) / 100;
    if (role)
      [batch.handshakeQueue, batch.transferQueue] = [level(scheduler.handshakeQueue), level(scheduler.transferQueue)];
    return batch;
  }
}

export function grown(column: Column, scrape: number): number {
  return (column[scrape] ?? 0) - (column[scrape - 1] ?? 0);
}

function between(column: Column, scrape: number, share: number): number {
  return (column[scrape] ?? 0) - (1 - share) * grown(column, scrape);
}
