// `watch` diagnoses every second, and a replay with its what-ifs can take as long. So it reuses a recent one.
import { timeOf } from '../../model/entry.js';
import type { Problem } from '../../model/finding.js';
import type { Episode, LogState, Worker } from '../../model/observed.js';
import { DRAIN_MARGIN, episodeBegin } from '../../track/load/backlog.js';

/** A replay is made anew when the overload has lasted this many times as long. */
const GROWTH = 2;

interface Basis {
  log: LogState;
  episode: Episode;
}

/** Those that the latest diagnosis used, and the one before it. Older ones are let go. */
const recent = new WeakMap<Worker, { log: LogState; now: Map<string, Basis>; before?: Map<string, Basis> }>();

/** The log and the episode to replay. Replays are remembered by these two. */
export function basisOf({ log, findings }: Problem, episode: Episode): Basis {
  const [worker] = episode.worker.parts;
  if (!log.interim || !worker) return { log, episode };
  let known = recent.get(worker);
  if (known?.log !== log) recent.set(worker, (known = { log, now: new Map(), before: known?.now }));
  const [begin, drained] = [episodeBegin(episode), timeOf(episode.last) + DRAIN_MARGIN];
  const stage = log.end >= drained ? 'over' : Math.floor(Math.log(log.end - begin) / Math.log(GROWTH));
  const key = [episode.rank, begin, stage, findings.some(({ harm }) => harm !== 'none')].join(' ');
  const basis = known.now.get(key) ?? known.before?.get(key) ?? { log, episode };
  known.now.set(key, basis);
  return basis;
}
