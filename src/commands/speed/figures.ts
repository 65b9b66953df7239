import { groupBy } from '../../util/group-by.js';
import { sum } from '../../util/sum.js';
import { isoTime } from '../../time/zone.js';
import type { Period } from './ledger.js';
import type { Figures, Speed } from './schema.js';
import { addTo, emptyTally, totalOf, type Tally } from '../../track/load/tally.js';
import { significant } from '../../util/significant.js';

/** Random routing leaves DP ranks far closer than this, once each has had some requests. */
const UNEQUAL_LOAD = 1.5;
const FEWEST_REQUESTS = 20;
const UNEQUAL_POOL = 1.2;

export const rounded = (value: number): number | null => (Number.isFinite(value) ? significant(value, 4) : null);

export function spanOf(periods: readonly Period[]): { from: number; to: number } {
  return { from: periods[0]?.from ?? NaN, to: periods.reduce((last, { to }) => Math.max(last, to), -Infinity) };
}

export function byScheduler(periods: readonly Period[]): Period[][] {
  return [...groupBy(periods, ({ worker }) => worker).values()].flatMap((own) => [
    ...groupBy(own, ({ scheduler }) => scheduler).values(),
  ]);
}

function weighed(periods: readonly Period[]): Tally {
  return periods.reduce((total, { tally, weight }) => addTo(total, tally, weight), emptyTally());
}

/** The time without batch lines before each start. */
function downtime(periods: readonly Period[]): number {
  let end = periods[0]?.from ?? NaN;
  return sum(periods, ({ from, to, followsStart }) => {
    const gap = followsStart ? Math.max(from - end, 0) : 0;
    end = Math.max(end, to);
    return gap;
  });
}

/** Over the time from the first of these batch lines to the last, less that between a server's lives. */
export function figuresOf(periods: readonly Period[]): Figures {
  const { from, to } = spanOf(periods);
  const all = weighed(periods);
  const [start, end] = [from, to].map((time) => (Number.isFinite(time) ? isoTime(time) : null));
  const seconds = start && end ? (to - from - downtime(periods)) / 1000 || NaN : NaN;
  // A decode worker's queue holds the requests that already wait on prefill.
  const prompts = weighed(periods.filter(({ worker }) => worker.role !== 'decode'));
  const promptTokens = prompts.computedTokens + prompts.cachedTokens || NaN;
  const decoders = byScheduler(periods.filter(({ worker }) => worker.role !== 'prefill'));
  const busy = totalOf(decoders.flat());
  const available = Math.max(seconds * decoders.length, busy.prefillSeconds + busy.decodeSeconds + busy.mixedSeconds);
  const share = (part: number): number => Math.round((100 * part) / available) / 100;
  return {
    start: start ?? null,
    end: end ?? null,
    seconds: seconds || null,
    tpotMs: rounded((1000 * all.runningSeconds) / all.timedTokens),
    outputTokensPerSecond: rounded((all.outputTokens || NaN) / seconds),
    promptTokensPerSecond: rounded(promptTokens / seconds),
    requestsPerSecond: rounded((prompts.requests || NaN) / seconds),
    queueSeconds: rounded(seconds > 0 ? prompts.waitedSeconds / prompts.requests : NaN),
    cachedShare: rounded(prompts.cachedTokens / promptTokens),
    acceptLength: rounded(all.acceptedTokens / all.verifiedSteps),
    peakRunning: Math.round(
      sum(decoders, (own) => own.reduce((peak, { peakRunning, weight }) => Math.max(peak, weight * peakRunning), 0)),
    ),
    time:
      busy.timedTokens > 0 && available > 0
        ? {
            prefill: share(busy.prefillSeconds),
            decode: share(busy.decodeSeconds),
            mixed: share(busy.mixedSeconds),
            idle: share(available - busy.prefillSeconds - busy.decodeSeconds - busy.mixedSeconds),
          }
        : null,
  };
}

export function unequalRanks(periods: readonly Period[]): Speed['unequalRanks'] {
  return [...groupBy(periods, ({ worker }) => worker)].flatMap(([worker, own]) => {
    const ranks = [...groupBy(own, ({ scheduler }) => scheduler)].map(([rank, each]) => ({
      rank,
      each,
      ...totalOf(each),
    }));
    const spread = (
      what: 'load' | 'pool',
      factor: number,
      figure: (rank: (typeof ranks)[number]) => number,
    ): Speed['unequalRanks'] => {
      const sorted = ranks
        .map((each) => ({ rank: each.rank, tokens: Math.round(figure(each)) }))
        .filter(({ tokens }) => tokens >= 0)
        .sort((a, b) => a.tokens - b.tokens);
      const [least, most] = [sorted[0], sorted.at(-1)];
      return least && most && most.tokens > factor * least.tokens ? [{ worker: worker.name, what, least, most }] : [];
    };
    const isTelling = sum(ranks, (each) => each.requests || each.decodeLines) >= FEWEST_REQUESTS * ranks.length;
    const load = worker.role === 'prefill' ? 'computedTokens' : 'outputTokens';
    return [
      ...(isTelling ? spread('load', UNEQUAL_LOAD, (each) => each[load]) : []),
      ...spread(
        'pool',
        UNEQUAL_POOL,
        ({ each }) => each.findLast(({ poolTokens }) => poolTokens > 0)?.poolTokens ?? NaN,
      ),
    ];
  });
}
