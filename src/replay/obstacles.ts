// When the evidence would give a replay that looks sure and is not. Each reason says what to fetch.
import { timeOf } from '../model/entry.js';
import type { Episode } from '../model/observed.js';
import { metricsOf } from '../track/history/metrics.js';
import { episodeBegin, slicesOf } from '../track/load/backlog.js';
import { sum } from '../util/sum.js';
import { peakOf } from './bottleneck.js';
import { refusedStreams, USUAL_PATIENCE } from './departures.js';
import { FEWEST_REQUESTS } from './fit.js';
import type { Load } from './load.js';
import { isPressed } from './stretch.js';

/** Scrapes further apart blur the prompts' sizes and the queue's rise. From 15 s, a cap came out that would not have held. */
export const FINE_INTERVAL = 10_000;
/** Replies and batches are counted apart, so a smaller surplus of replies may be no refusals. */
const TELLING_SHARE = 0.15;

/** A replay starts with an empty server, and would take the callers who were there before for impatient ones. */
export function beginsAmidOverload(episode: Episode, load: Load | null): boolean {
  if (episode.midway) return true;
  const { worker, run } = episode;
  const first = load?.stretch.schedulers.find((each) => each.worker === worker)?.slices[0];
  if (!first || run.launch || run.ready || !load?.patienceIsRough) return false;
  const isNear = episodeBegin(episode) - timeOf(worker.firstLine) < USUAL_PATIENCE;
  return isNear && first.running >= Math.max(FEWEST_REQUESTS, peakOf(slicesOf(episode), 'running') / 4);
}

/** Without the flags, the refused requests are missing from the load. */
function hidesLimit({ stretch: { run, schedulers }, server }: Load): boolean {
  if (run.config || server.disaggregated) return false;
  const slices = schedulers.flatMap((each) => each.slices.filter(({ time }) => isPressed(each, time)));
  const refused = refusedStreams(slices) + sum(slices, ({ refusals, dropped }) => refusals - dropped);
  return refused >= Math.max(FEWEST_REQUESTS, TELLING_SHARE * sum(slices, ({ started }) => started));
}

/** The reason, as sentences, or undefined. */
export function whyBlurred({ worker, last }: Episode, load: Load | null): string | undefined {
  const metrics = metricsOf(worker).find(({ interval, uncovered }) => timeOf(last) > uncovered.after.from + interval);
  if (metrics && metrics.interval > FINE_INTERVAL)
    return `Scrapes ${Math.round(metrics.interval / 1000)} s apart are too coarse to size a cure. Pass the log at --log-level info, or scrape every 5 s.`;
  if (load && hidesLimit(load))
    return 'Requests seem to be refused under a limit that the input does not show. To size a cure, add the reply of /server_info.';
  // Taken for slower than it is, prefill would get the blame, and a cap would refuse what a setting can serve.
  return load && !load.speedMeasured && metrics?.giveLoad
    ? "No scrape shows prefill's speed, which a replay needs. Pass the log at --log-level info."
    : undefined;
}
