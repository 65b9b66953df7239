import type { Slice } from '../../model/account.js';
import { timeOf } from '../../model/entry.js';
import { busyStretches } from '../../model/idle.js';
import type { Episode } from '../../model/observed.js';
import type { Condition } from '../../model/rule.js';

/** The least backlog that can outlast a caller's patience. */
export const NOTICEABLE_SECONDS = 8;
/** With this share of a queue seen to start, its drain is a measurement. With less, callers left or the log ended. */
const MOSTLY = 0.7;
/** An estimate this close to the drain is left as it is, so that it can be checked against its own line. */
const CLOSE_ENOUGH = 1.25;
/** The share of the time in large passes from which prefill is what holds a queue up. */
export const COMPUTE_BOUND = 0.6;
/** How far beyond an episode its last requests are followed. */
export const DRAIN_MARGIN = 120_000;

export const BACKLOG: Condition = {
  id: 'backlog',
  measure({ queue, running }, { waiting, backlogSeconds, promptTokens }) {
    // One long prompt is work, but not a queue.
    if (backlogSeconds >= NOTICEABLE_SECONDS) return waiting >= 2 ? backlogSeconds : NaN;
    // With no prefill line to go by, only a queue that dwarfs the running batch is telling.
    return Number.isNaN(promptTokens) && running >= 4 && queue >= 5 * running ? queue / running : 0;
  },
};

export const STARVED_ID = 'decode-starved';

/** When its queue formed, or when its answers stopped. */
export function episodeBegin({ detectorId, rises, peak, queueBegan }: Episode): number {
  const { logLine, starvedSeconds } = (rises[0] ?? peak).reading;
  const shown = timeOf(logLine) - (detectorId === STARVED_ID ? 1000 * starvedSeconds : 0);
  return Math.min(shown, queueBegan ? timeOf(queueBegan.logLine) : Infinity);
}

/** The account of an episode's scheduler over any span. */
export function slicesBetween({ worker, rank }: Episode, from: number, to: number): Slice[] {
  return worker.accounts.find((each) => each.rank === rank)?.slices(from, to) ?? [];
}

/** The same while the episode lasted, and for `after` milliseconds more. */
export function slicesOf(episode: Episode, after = 0): Slice[] {
  return slicesBetween(episode, episodeBegin(episode), timeOf(episode.end ?? episode.last) + 999 + after);
}

/** The same until its queue has gone, which can be well after the estimate fell. */
export function slicesUntilDrained(episode: Episode): Slice[] {
  const slices = slicesOf(episode, DRAIN_MARGIN);
  const drained = slices.findIndex(({ time, waiting }) => time > timeOf(episode.last) && waiting < 2);
  return drained < 0 ? slices : slices.slice(0, drained + 1);
}

/** The longest that any of these queues took to start, as far as the later slices show it. */
function longestDrain(slices: readonly Slice[], until: number): number {
  let [longest, ahead, started, dropped] = [0, 0, 0, 0];
  for (const [index, slice] of slices.entries()) {
    if (slice.time > until) break;
    if (ahead < index) [ahead, started, dropped] = [index, 0, 0];
    else if (index > 0) [started, dropped] = [started - slice.started, dropped - slice.dropped];
    for (
      let next;
      started + dropped < slice.waiting && slices[ahead]?.waiting !== 0 && (next = slices[ahead + 1]);
      ahead++
    )
      [started, dropped] = [started + next.started, dropped + next.dropped];
    const share = started / slice.waiting;
    const seconds = ((slices[ahead] as Slice).time - slice.time) / 1000;
    if (slice.waiting >= 2)
      longest = Math.max(longest, share >= MOSTLY ? seconds / Math.min(share, 1) : slice.backlogSeconds);
  }
  return longest;
}

/** A backlog is an estimate while it lasts. This holds it to the drain that the log shows afterwards. */
export function checkedAgainstDrain(episode: Episode): Episode {
  const { peak, rises, deepest, last } = episode;
  const slices = peak.reading.backlogSeconds === peak.level ? slicesOf(episode, DRAIN_MARGIN) : [];
  // The account may have let go of the episode's beginning.
  if (!slices.some(({ time }) => time <= timeOf(peak.reading.logLine) + 999)) return episode;
  const seconds = Math.max(...busyStretches(slices).map((stretch) => longestDrain(stretch, timeOf(last) + 999)));
  if (seconds < peak.level * CLOSE_ENOUGH && seconds > peak.level / CLOSE_ENOUGH) return episode;
  // Where prefill was computing all the time, tokens ÷ speed is the wait, and callers who left make the drain say
  // nothing. A slower drain then means that they did.
  const computing = slices.reduce(
    (sum, { time, fullSeconds }) => sum + (time <= timeOf(last) + 999 ? fullSeconds : 0),
    0,
  );
  const callersLeft = seconds > peak.level || slices.some(({ dropped }) => dropped > 0);
  if (callersLeft && 1000 * computing >= COMPUTE_BOUND * (timeOf(last) - episodeBegin(episode))) return episode;
  const checked = { level: seconds, reading: { ...deepest, backlogSeconds: seconds, drained: true as const } };
  const [first = peak] = rises;
  const level = (first.level * seconds) / peak.level;
  return {
    ...episode,
    correction: seconds / peak.level,
    peak: checked,
    rises: [{ level, reading: { ...first.reading, backlogSeconds: level, drained: true } }],
  };
}
