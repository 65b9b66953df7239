import type { Slice } from '../model/account.js';
import { sum } from '../util/sum.js';
import type { Arrival } from './arrivals.js';
import type { Request } from './model.js';
import { isPressed, type LoggedScheduler } from './stretch.js';

type Sized = Pick<Request, 'at' | 'tokens' | 'promptTokens' | 'normal'> & { started: boolean };

/** Normal requests come in small clumps, so this many above their mean rate are still theirs. */
const CLUMP = 3;
/** On a busy server the clumps are larger: what comes in this long. */
const CLUMP_MS = 3000;
/** There, this share of the normal requests comes in larger clumps still, and is counted among the extra ones. */
const IN_LARGER_CLUMPS = 0.04;

/** A larger share of a queue than this does not come on top of the normal traffic by chance. */
const MOST_BY_CHANCE = 0.2;

/** Up to this many times the normal size, prompts that take more computing may only have missed the cache. */
const LIKE_SIZE = 1.25;

/** The share of the prompts' tokens that had to be computed. */
export function uncachedShare(slices: readonly Slice[]): number {
  const computed = sum(slices, ({ computedTokens }) => computedTokens);
  return computed / (computed + sum(slices, ({ cachedTokens }) => cachedTokens)) || 1;
}

/** The whole size of a prompt that started in these slices, cached or not. */
export function meanPromptTokens(slices: readonly Slice[]): number {
  return (
    sum(slices, ({ computedTokens, cachedTokens }) => computedTokens + cachedTokens) /
    sum(slices, ({ started }) => started)
  );
}

/** Tokens to compute for each prompt of the queue, up to its deepest. Callers have hardly begun to leave by then.
 * Without a `share` of uncached tokens, it is the mean of all that were computed. */
function meanQueuedTokens(
  slices: readonly Slice[],
  share: number,
): { tokens: number; until: number; before: readonly Slice[] } {
  const deepest = slices.reduce((most, slice) => (slice.pendingTokens > (most.pendingTokens || 0) ? slice : most));
  const known = deepest.pendingTokens * share > 0;
  // The tokens are counted when a batch is formed, which is when the line before it counted the queue.
  const before = known ? slices.slice(0, slices.indexOf(deepest) + 1) : slices;
  const queued = slices.findLast(({ time, passes }) => time < deepest.time && passes > 0) ?? deepest;
  const tokens = sum(before, ({ computedTokens }) => computedTokens) + (known ? deepest.pendingTokens * share : 0);
  const prompts = sum(before, ({ started }) => started) + (known ? queued.waiting - queued.handshakes : 0);
  return { tokens: tokens / Math.max(prompts, 1), until: prompts, before };
}

/**
 * A few more requests than usual come by chance, and would be taken for huge prompts where all have grown to `meanTokens`.
 * But a long prompt fills passes that start no request, so their share tells which it is. `longShare` is that of the tokens.
 */
function passesShowLong(slices: readonly Slice[], meanTokens: number, longTokens: number, longShare: number): boolean {
  const computed = sum(slices, ({ computedTokens }) => computedTokens);
  const pass = Math.max(...slices.map(({ computedTokens, passes }) => computedTokens / passes || 0));
  const shareOf = (tokens: number): number => Math.max(1 - pass / tokens, 0);
  // One pass more, because the first few may all start a request.
  const seen = (computed - sum(slices, ({ startingTokens }) => startingTokens) + pass) / computed;
  const [ifAlike, ifLong] = [shareOf(meanTokens), longShare * shareOf(longTokens)];
  return !(seen < (ifAlike + ifLong) / 2);
}

/**
 * Takes the normal requests that came in clumps back from among the long prompts. They would share the long ones' tokens,
 * and a cap on those would come out several times too high. Returns the share of the extra requests that is left.
 */
function withoutClumps(queued: readonly Pick<Sized, 'normal'>[]): number {
  const extra = queued.filter(({ normal }) => !normal);
  const kept = Math.max(1 - (IN_LARGER_CLUMPS * (queued.length - extra.length)) / extra.length, 1 / 2);
  extra.forEach((request, index) => (request.normal = Math.ceil((index + 1) * kept) === Math.ceil(index * kept)));
  return kept;
}

/** The passes show which of a queue's computed prompts were the long ones. */
function fitToPasses(
  queued: readonly Pick<Sized, 'tokens' | 'normal'>[],
  slices: readonly Slice[],
  normalTokens: number,
  longTokens: number,
): void {
  let computed = 0;
  const starts = slices.flatMap(({ started, computedTokens }) => {
    const before = (computed += computedTokens) - computedTokens;
    return Array.from({ length: started }, (_, index) => before + (computedTokens * (index + 1)) / (started + 1));
  });
  let assigned = 0;
  queued.forEach((request, index) => {
    const owed = (starts[index + 1] ?? computed) - assigned;
    request.normal = owed < (normalTokens + longTokens) / 2;
    assigned += request.tokens = request.normal ? normalTokens : owed;
  });
}

/**
 * In calm times a pass shows the size of its prompts. In a queue only their mean is known. There the normal traffic is
 * taken to go on, and the rest to be of the one size that gives that mean.
 */
export function sized(scheduler: LoggedScheduler, arrivals: readonly Arrival[]): Sized[] {
  const { slices, pressed } = scheduler;
  const calmSlices = slices.filter(({ time, passes }) => passes > 0 && !isPressed(scheduler, time));
  const inCalm = ({ startedIn }: Arrival): boolean => startedIn !== null && !isPressed(scheduler, startedIn.time);
  const calmStarts = sum(calmSlices, ({ started }) => started);
  const normalTokens = sum(calmSlices, ({ computedTokens }) => computedTokens) / calmStarts || 0;
  const normalCached = sum(calmSlices, ({ cachedTokens }) => cachedTokens) / calmStarts || 0;
  // A long prompt's later chunks are in slices where nothing started.
  const chunkFactor =
    (normalTokens * calmStarts) / sum(calmSlices, (each) => (each.started > 0 ? each.computedTokens : 0));
  const [first, last] = [slices[0]?.time ?? 0, slices.at(-1)?.time ?? 0];
  const calmTime = last - first - sum(pressed, ({ from, to }) => Math.min(to, last) - Math.max(from, first));
  const perMs = calmStarts >= CLUMP ? calmStarts / Math.max(calmTime, 1000) : 0;

  const clump = Math.max(CLUMP, perMs * CLUMP_MS);

  let [allowance, lastAt] = [0, -Infinity];
  const requests = arrivals.map((arrival) => {
    const { at, startedIn } = arrival;
    allowance = inCalm(arrival) ? 0 : Math.min(allowance + (perMs && perMs * (at - lastAt)), clump);
    lastAt = at;
    if (startedIn && inCalm(arrival))
      return {
        at,
        tokens: (chunkFactor * startedIn.computedTokens) / startedIn.started,
        cached: startedIn.cachedTokens / startedIn.started,
        normal: true,
        queued: false,
        started: true,
      };
    const normal = allowance >= 1;
    if (normal) allowance--;
    return { at, tokens: normalTokens, cached: normalCached, normal, queued: true, started: startedIn !== null };
  });
  for (const { from, to } of pressed) {
    const during = slices.filter(({ time }) => time >= from && time <= to);
    const queued = requests.filter((request) => request.queued && request.at >= from - 1000 && request.at <= to);
    if (during.length === 0) continue;
    const allStarted = arrivals.every(({ at, startedIn }) => startedIn || at < from || at > to);
    const share = uncachedShare(during);
    const mean = meanQueuedTokens(during, allStarted ? NaN : share);
    const sample = queued.slice(0, Math.max(mean.until, 1));
    const extra = sample.filter(({ normal }) => !normal).length;
    const size = meanPromptTokens(during);
    const missesCache = normalCached > normalTokens && size < LIKE_SIZE * (normalTokens + normalCached);
    const all = mean.tokens * sample.length;
    const ofExtra = all - normalTokens * (sample.length - extra);
    const isChance =
      extra < MOST_BY_CHANCE * sample.length &&
      !passesShowLong(mean.before, mean.tokens, ofExtra / extra, ofExtra / all);
    // Where the normal traffic itself is too much, has become longer or misses the cache, it has the queue's size.
    const isAlike = extra < CLUMP || missesCache || isChance;
    const isOwn = ({ normal }: { normal: boolean }): boolean => !normal || isAlike;
    const kept = !isAlike && clump > CLUMP && ofExtra / extra >= 2 * normalTokens ? withoutClumps(queued) : 1;
    const tokens = isAlike ? mean.tokens : normalTokens + (ofExtra / extra - normalTokens) / kept;
    for (const request of queued.filter(isOwn)) request.tokens = Math.max(tokens, 1);
    const computed = queued.filter(({ started }) => started);
    if (tokens >= 2 * normalTokens && normalTokens > 0) fitToPasses(computed, during, normalTokens, tokens);

    // A proxy judges a prompt by its whole size, and an overload's prompts need not be as well cached as the normal ones.
    const hits = sum(during, ({ cachedTokens }) => cachedTokens);
    const own = computed.filter(isOwn).length;
    const unexplained = Math.max(hits - normalCached * (computed.length - own), 0) / Math.max(own, 1);
    // A retry is cached whole and passes for a normal prompt, so the others get no more than the mean share.
    const cached = Math.min(unexplained, tokens / share - tokens);
    for (const request of queued.filter(isOwn)) request.cached = missesCache ? size - request.tokens : cached;
  }
  return requests.map(({ at, tokens, cached, normal, started }) => ({
    at,
    tokens,
    promptTokens: tokens + cached,
    normal,
    started,
  }));
}
