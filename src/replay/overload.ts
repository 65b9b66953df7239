// The one replay of an overload that the diagnosis, the postmortem and `plan` all quote.
import type { Episode, LogState } from '../model/observed.js';
import { memoise } from '../util/memoise.js';
import { FEWEST_REQUESTS, fitOf, type Fit } from './fit.js';
import { loadOf, type Load } from './load.js';
import { beginsAmidOverload, whyBlurred } from './obstacles.js';
import { stretchOf } from './stretch.js';

export interface Overload {
  load: Load;
  fit: Fit;
}

/** Neither is there when the log is too thin, lacks the overload's beginning, or the replay does not agree with it. */
interface Tried {
  overload?: Overload;
  blurred?: string;
}

/** Whether the stretch has enough in it to replay. A line or two show a queue, but not how it came about. */
export function isThin({ requests, stretch }: Load): boolean {
  return (
    requests.length < FEWEST_REQUESTS || stretch.schedulers.flatMap(({ slices }) => slices).length < FEWEST_REQUESTS
  );
}

function replayOverload(log: LogState, episode: Episode): Tried {
  const load = episode.midway ? null : loadOf(stretchOf(log, episode));
  const blurred = whyBlurred(episode, load);
  if (!load || blurred || isThin(load) || beginsAmidOverload(episode, load)) return { blurred };
  const fit = fitOf(load);
  return fit.disagreement ? {} : { overload: { load, fit } };
}

const replayed = memoise((log: LogState) => memoise((episode: Episode) => replayOverload(log, episode)));

export function replayOf(log: LogState, episode: Episode): Tried {
  return replayed(log)(episode);
}
