import type { Account, Slice } from '../model/account.js';
import { timeOf } from '../model/entry.js';
import type { Episode, LogState, Run, Worker } from '../model/observed.js';
import { sum } from '../util/sum.js';
import { BACKLOG, episodeBegin } from '../track/load/backlog.js';
import { SATURATED } from '../track/load/saturation.js';
import { STARVED } from '../track/load/starvation.js';
import { isServer } from '../track/history/history.js';
import { relievedAt, runAt } from './bottleneck.js';

/** A run this short is replayed whole. Of a longer one, this much around the worst moment. */
const LONGEST_WHOLE = 1_800_000;
/** Enough before and after an overload to show the normal traffic. */
const MARGIN = 300_000;
/** Keeps a replay, of which a plan needs dozens, to some milliseconds. */
export const MAX_REQUESTS = 20_000;

export interface LoggedScheduler {
  worker: Worker;
  account: Account;
  slices: Slice[];
  /** When it had a backlog. */
  pressed: { from: number; to: number }[];
}

/** The part of a log that is replayed. */
export interface Stretch {
  log: LogState;
  worker: Worker;
  run: Run;
  from: number;
  to: number;
  whole: boolean;
  /** Those that compute prompts for the same callers. */
  schedulers: LoggedScheduler[];
  /** Those that answer them. Outside PD they are the same. */
  decoders: { worker: Worker; run: Run; slices: Slice[] }[];
}

export function backlogsOf(log: LogState): Episode[] {
  return log.episodes.filter(({ detectorId, peak }) => detectorId === BACKLOG.id && peak.reading.backlogSeconds > 0);
}

/** The episodes in which a server had more than it could serve. */
export function overloadsOf(log: LogState): Episode[] {
  const others = [STARVED.id, SATURATED.id, 'decode-queue', 'kv-cache-exhausted', 'queue-limit-reached'];
  return log.episodes.filter(({ detectorId, peak }) =>
    detectorId === BACKLOG.id ? peak.reading.backlogSeconds > 0 : others.includes(detectorId),
  );
}

/** An episode is dated from its queue, but the pressure began with the unbroken passes or the filling batch before that. */
function pressedSpan(
  episode: Episode,
  slices: readonly Slice[],
  decoding: readonly Slice[],
): LoggedScheduler['pressed'][number] {
  const begin = episodeBegin(episode);
  const calm = slices.findLast(
    ({ time, passes, waiting, pendingTokens, fullSeconds }) =>
      time < begin && passes > 0 && waiting === 0 && !(pendingTokens > 0) && fullSeconds === 0,
  );
  const earlier = decoding.filter(({ time, generatedTokens }) => time < begin && generatedTokens > 0);
  const usual = earlier.map(({ running }) => running).sort((a, b) => a - b)[earlier.length >> 2] ?? Infinity;
  // Arrivals come in clumps, so the usual running set varies by about twice its square root.
  const isUsual = ({ running }: Slice): boolean => running <= usual + 2 * Math.sqrt(usual) + 1;
  const light = earlier.findLast(isUsual);
  const filling = light !== earlier.at(-1) ? (light?.time ?? Infinity) : Infinity;
  const end = relievedAt(episode);
  const drained = slices.find(
    ({ time, waiting, pendingTokens }) => time >= end && waiting === 0 && !(pendingTokens > 0),
  );
  return { from: Math.min(calm?.time ?? -Infinity, filling) + 1, to: drained?.time ?? Infinity };
}

/** Overlapping spans become one. */
function joined(spans: LoggedScheduler['pressed']): LoggedScheduler['pressed'] {
  const result: LoggedScheduler['pressed'] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && span.from <= last.to) last.to = Math.max(last.to, span.to);
    else result.push({ ...span });
  }
  return result;
}

/** From `begin` to `end` and around them, within the run. Prefill workers share their callers; unified servers need not. */
export function stretchAround(
  log: LogState,
  worker: Worker,
  run: Run,
  begin: number,
  end: number,
  limits = { from: -Infinity, to: Infinity },
): Stretch {
  // Lines that were not fetched from a store would be replayed as a time without load.
  const gapBefore = worker.gaps.findLast(({ to }) => timeOf(to) <= end);
  const gapAfter = worker.gaps.find(({ to }) => timeOf(to) > end);
  const runFrom = Math.max(
    limits.from,
    run.launch ? timeOf(run.launch) : -Infinity,
    gapBefore ? timeOf(gapBefore.to) : -Infinity,
  );
  const runTo = Math.min(
    limits.to,
    run.lastProgress ? timeOf(run.lastProgress) + 999 : Infinity,
    gapAfter ? timeOf(gapAfter.from) + 999 : Infinity,
  );
  const firstWork = worker.work.find(({ to }) => timeOf(to) >= runFrom)?.from;
  let whole = worker.gaps.length === 0 && runTo - (firstWork ? timeOf(firstWork) : begin) <= LONGEST_WHOLE;
  let [from, to] = whole ? [runFrom, runTo] : [Math.max(begin - MARGIN, runFrom), Math.min(end + MARGIN, runTo)];
  const group = log.workers.filter(
    (other) => other === worker || (worker.role === 'prefill' && other.role === 'prefill'),
  );
  // The last answers, and the other workers' last passes, come after this worker's last batch.
  const read = (account: Account): Slice[] => account.slices(from, whole && !run.death && !run.stop ? limits.to : to);
  const all = group.flatMap(({ accounts }) => accounts.flatMap(read)).sort((a, b) => a.time - b.time);
  if (sum(all, ({ started }) => started) > MAX_REQUESTS) {
    const timeAt = (slices: Slice[], requests: number): number | undefined =>
      slices.find(({ started }) => (requests -= started) < 0)?.time;
    from = timeAt(all.filter(({ time }) => time < begin).reverse(), MAX_REQUESTS / 4) ?? from;
    to =
      timeAt(
        all.filter(({ time }) => time >= from),
        MAX_REQUESTS,
      ) ?? to;
    whole = false;
  }
  const decoding = (worker.role === 'prefill' ? log.workers.filter(({ role }) => role === 'decode') : group).flatMap(
    (owner) =>
      owner.accounts.map((account) => ({
        worker: owner,
        run: owner === worker ? run : runAt(owner, end),
        slices: read(account),
      })),
  );
  const decoders = decoding.filter(({ slices }) => slices.some(({ running, passes }) => running + passes > 0));
  const episodes = overloadsOf(log).filter((each) => timeOf(each.last) >= from && episodeBegin(each) <= to);
  const schedulers = group.flatMap((owner) =>
    owner.accounts.flatMap((account, index) => {
      const slices = read(account);
      const answering = (worker.role === 'prefill' ? decoders[0] : decoding[index])?.slices ?? [];
      const pressed = episodes
        .filter((each) =>
          each.worker === owner
            ? each.rank === account.rank
            : owner.role === 'prefill' && each.worker.role === 'decode',
        )
        .map((episode) => pressedSpan(episode, slices, answering));
      return slices.some(({ passes }) => passes > 0)
        ? { worker: owner, account, slices, pressed: joined(pressed) }
        : [];
    }),
  );
  const times = schedulers.flatMap(({ slices }) => [slices[0]?.time ?? NaN, slices.at(-1)?.time ?? NaN]);
  return { log, worker, run, from: Math.min(...times), to: Math.max(...times), whole, schedulers, decoders };
}

export function stretchOf(log: LogState, episode: Episode): Stretch {
  const [begin, end] = [episodeBegin(episode), timeOf(episode.end ?? episode.last)];
  // In PD, only prefill's lines show when requests came.
  const prefill = episode.worker.role === 'decode' && log.workers.find(({ role }) => role === 'prefill');
  return stretchAround(log, prefill || episode.worker, prefill ? runAt(prefill, end) : episode.run, begin, end);
}

/** For a log or window with no backlog: around the minute in which a scheduler computed most. Null when none computed anything. */
export function busiestStretch(log: LogState): Stretch | null {
  let best: { worker: Worker; time: number; tokens: number } | null = null;
  for (const worker of log.workers.filter(isServer)) {
    for (const account of worker.accounts) {
      const slices = account.slices(log.window?.from ?? -Infinity, log.window?.to ?? Infinity);
      let [oldest, tokens] = [0, 0];
      for (const { time, computedTokens } of slices) {
        tokens += computedTokens;
        for (let old; (old = slices[oldest]) && old.time <= time - 60_000; oldest++) tokens -= old.computedTokens;
        if (tokens > (best?.tokens ?? 0)) best = { worker, time, tokens };
      }
    }
  }
  if (!best) return null;
  const { worker, time } = best;
  return stretchAround(log, worker, runAt(worker, time), time - 60_000, time, log.window);
}

export function firstPressedAt({ schedulers }: Stretch): number {
  return Math.min(...schedulers.flatMap(({ pressed }) => pressed.map(({ from }) => from)));
}

export const isPressed = ({ pressed }: LoggedScheduler, time: number): boolean =>
  pressed.some(({ from, to }) => time >= from && time <= to);

/** A stretch is cut to so many requests, but a queue cannot be. */
export function isTooDeep({ schedulers }: Stretch): boolean {
  return schedulers.some(({ slices }) =>
    slices.some(({ waiting, started }) => (waiting || 0) + started > MAX_REQUESTS),
  );
}
