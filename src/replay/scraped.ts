// When a load that only the metrics show is too blurred to size a cure from.
import { timeOf } from '../model/entry.js';
import type { Episode } from '../model/observed.js';
import { metricsOf } from '../track/history/metrics.js';
import { FEWEST_REQUESTS } from './fit.js';
import type { Load } from './load.js';

/** Scrapes further apart blur the prompts' sizes and the queue's rise. From 15 s, a cap came out that would not have held. */
const FINE_INTERVAL = 10_000;

/** The reason, as sentences. Undefined when batch lines show the episode, or the scrapes will do. */
export function whyBlurred({ worker, run, last }: Episode, load?: Load | null): string | undefined {
  const metrics = metricsOf(worker).find(({ interval, uncovered }) => timeOf(last) > uncovered.after.from + interval);
  if (!metrics) return undefined;
  if (metrics.interval > FINE_INTERVAL)
    return `Scrapes ${Math.round(metrics.interval / 1000)} s apart are too coarse to size a cure. Pass the log at --log-level info, or scrape every 5 s.`;
  if (load && metrics.giveLoad && !run.config && worker.stats.failedResponses >= FEWEST_REQUESTS)
    return 'Requests were refused under a limit that the metrics do not show. Add the reply of /server_info.';
  // Taken for slower than it is, prefill would get the blame, and a cap would refuse what a setting can serve.
  return load && !load.speedMeasured && metrics.giveLoad
    ? "No scrape shows prefill's speed, which a replay needs. Pass the log at --log-level info."
    : undefined;
}
