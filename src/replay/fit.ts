import { formatNumber } from '../text/wording.js';
import type { Load } from './load.js';
import type { Replayed } from './model.js';
import { replay } from './replay.js';
import { isPressed } from './stretch.js';
/** Fewer requests than this say little about a load. */
export const FEWEST_REQUESTS = 10;

export interface Fit {
  /** Under the patience of the log's own callers. */
  replayed: Replayed;
  /** How the replay and the log differ, or null. */
  disagreement: string | null;
}

/** The model is trusted to a quarter, or to a few requests or seconds where the figures are small. */
const slack = (figure: number): number => Math.max(0.25 * figure, 6);

function disagreement(
  { logged, stretch, patience }: Load,
  { timedOut, refused, shown: { worstQueueSeconds }, attempts }: Replayed,
): string | null {
  const differ = (what: string, replayed: number, shown: string): string =>
    `the replay gives ${formatNumber(replayed)} ${what}, where the log shows ${shown}`;
  // Under a queue limit the wait depends on which requests got in, and the log does not show the sizes of the rest.
  if (Math.abs(worstQueueSeconds - logged.worstWaitSeconds) > slack(logged.worstWaitSeconds) * (refused > 0 ? 2 : 1))
    return differ(
      's as the longest time in the queue',
      worstQueueSeconds,
      `${formatNumber(logged.worstWaitSeconds)} s`,
    );
  if (timedOut < logged.left - slack(logged.left))
    return differ('time-outs', timedOut, `at least ${formatNumber(logged.left)}`);
  const calm = (at: number): boolean =>
    ![at, at + patience / 2, at + patience].some((time) =>
      stretch.schedulers.some((each) => isPressed(each, stretch.from + 1000 * time)),
    );
  const inCalm =
    patience < Infinity ? attempts.filter(({ outcome, at }) => outcome !== 'served' && calm(at)).length : 0;
  if (inCalm > slack(0)) return differ('failures outside the overload', inCalm, 'no queue');
  return Math.abs(refused - logged.refused) > slack(logged.refused)
    ? differ('refusals', refused, formatNumber(logged.refused))
    : null;
}

export function fitOf(load: Load): Fit {
  const replayed = replay(load, {}, load, (load.stretch.to - load.stretch.from) / 1000);
  return { replayed, disagreement: disagreement(load, replayed) };
}
