// The one replay of an overload that the diagnosis, the postmortem and `plan` all quote.
import type { Episode, LogState } from '../model/observed.js';
import { FEWEST_REQUESTS, fitOf, type Fit } from './fit.js';
import { loadOf, type Load } from './load.js';
import { whyBlurred } from './scraped.js';
import { stretchOf } from './stretch.js';

export interface Overload {
  load: Load;
  fit: Fit;
}

const replayed = new WeakMap<LogState, Map<Episode, Overload | null>>();

/** Whether the stretch has enough in it to replay. A line or two show a queue, but not how it came about. */
export function isThin({ requests, stretch }: Load): boolean {
  return (
    requests.length < FEWEST_REQUESTS || stretch.schedulers.flatMap(({ slices }) => slices).length < FEWEST_REQUESTS
  );
}

function replayOverload(log: LogState, episode: Episode): Overload | null {
  if (episode.midway) return null;
  const load = loadOf(stretchOf(log, episode));
  const fit = load && !isThin(load) && !whyBlurred(episode, load) ? fitOf(load) : null;
  return load && fit && !fit.disagreement ? { load, fit } : null;
}

/** Null when the log is too thin, lacks the overload's beginning, or the replay does not agree with it. */
export function overloadOf(log: LogState, episode: Episode): Overload | null {
  const known = replayed.get(log) ?? new Map<Episode, Overload | null>();
  if (!known.has(episode)) replayed.set(log, known.set(episode, replayOverload(log, episode)));
  return known.get(episode) ?? null;
}
