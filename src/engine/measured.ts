// What the servers' metrics add to an incident's impact.
import type { Incident, Latency, Measured, WorkerSummary } from '../model/analysis.js';
import type { Problem } from '../model/finding.js';
import type { Period, WorkerMetrics } from '../model/metrics.js';
import type { LogState, Worker } from '../model/observed.js';
import { printable } from '../privacy/safe-text.js';
import { countFailedRequests, matchesOf } from '../rules/findings/findings.js';
import { plural } from '../text/wording.js';
import { isoTime, MINUTE } from '../time/zone.js';
import { isDisaggregated, isServer, servers } from '../track/history/history.js';
import {
  failedIn,
  growthIn,
  hicacheOf,
  latencyIn,
  metricsOf,
  reportedPeriod,
  scrapesAround,
} from '../track/history/metrics.js';
import { sum } from '../util/sum.js';
import { toEvidence } from './evidence.js';

/** What is compared with the incident, before and after it. */
const CALM = 5 * MINUTE;
/** Callers who were held up go on leaving for a while after the last sign of trouble. */
const STRAGGLERS = 30_000;
/** A busy server always has some cancels. */
const ABOVE_USUAL = 3;

interface Told {
  problem: Problem;
  incident: Incident;
}

/** Those whose callers it may have struck. In PD mode a request passes both sides. */
function serversOf({ findings, log, worker }: Problem): Worker[] {
  const struck = [worker, ...findings.map((finding) => finding.worker)].filter(isServer);
  const pairs = struck.some(isDisaggregated) ? servers(log).filter(isDisaggregated) : [];
  return [...new Set([...struck, ...pairs])];
}

/** Decode answers the callers, so prefill's metrics serve only where decode's are missing. */
function answering(workers: readonly Worker[]): Worker[] {
  const hasDecode = workers.some((worker) => worker.role === 'decode' && metricsOf(worker).length > 0);
  return workers.filter(({ role }) => role !== (hasDecode ? 'prefill' : 'decode'));
}

/** Widens a period over the failures that run on from it, while they come well above the rate before it. */
function withStragglers(all: readonly WorkerMetrics[], { from, to }: Period, limits: Period): Period {
  const reached = all.flatMap((metrics) => {
    const { times } = metrics;
    const calm = { from: Math.max(limits.from, times[0] as number), to: from - 2 * STRAGGLERS };
    const usual = calm.to > calm.from ? failedIn(metrics, calm).counted / (calm.to - calm.from) : 0;
    return scrapesAround(metrics, { from, to }).map((edge, side) => {
      const step = side === 0 ? -1 : 1;
      const limit = side === 0 ? Math.max(limits.from, calm.to) : Math.min(limits.to, to + CALM);
      let last = edge;
      for (let scrape = edge + step, time; (time = times[scrape]) && step * (limit - time) >= 0; scrape += step) {
        const previous = times[scrape - step] as number;
        if (Math.abs(previous - (times[last] as number)) > STRAGGLERS) break;
        const { counted } = failedIn(metrics, { from: Math.min(previous, time), to: Math.max(previous, time) });
        if (counted > ABOVE_USUAL * usual * Math.abs(time - previous)) last = scrape;
      }
      return last === edge ? from : (times[last] as number);
    });
  });
  return { from: Math.min(from, ...reached), to: Math.max(to, ...reached) };
}

function measure({ problem, incident: { impact } }: Told, others: readonly Problem[]): Measured | undefined {
  const struck = serversOf(problem);
  const workers = answering(struck);
  const { begin, end } = problem;
  const all = workers
    .flatMap(metricsOf)
    .filter(({ times }) => (times[0] as number) <= end + STRAGGLERS && (times.at(-1) as number) >= begin - STRAGGLERS);
  const [lead] = all;
  if (!lead || begin < 0) return undefined;
  const rivals = others.filter((other) => serversOf(other).some((worker) => struck.includes(worker)));
  const previous = Math.max(
    begin - CALM,
    ...rivals.flatMap((other) => (other.end < begin ? other.end + STRAGGLERS : [])),
  );
  const next = Math.min(end + 2 * CALM, ...rivals.flatMap((other) => (other.begin > end ? other.begin : [])));
  const during = withStragglers(all, { from: begin, to: end }, { from: previous, to: next });

  const counts = all.map((each) => failedIn(each, during));
  // Two incidents at once cannot share out one count.
  const isOwn = !rivals.some((other) => other.begin <= end && other.end >= begin);
  const isCounted = isOwn && all.some(({ failures }) => failures);
  const isWhole = workers.every((worker) => metricsOf(worker).length > 0) && !impact.workers.some(({ down }) => down);
  const [counted, least, most] = (['counted', 'least', 'most'] as const).map((key) =>
    sum(counts, (each) => each[key]),
  ) as [number, number, number];
  // On a busy server the bounds stay a few requests apart.
  const exact = isCounted && isWhole && most - least <= Math.max(3, 0.02 * counted);
  const failedRequests = isCounted ? (exact ? counted : least) : null;
  const grown = (column: (metrics: WorkerMetrics) => readonly (readonly number[])[]): number =>
    sum(all, (each) => sum(column(each), (values) => growthIn(each, values, during)));
  const decoded = grown(({ schedulers }) => schedulers.map(({ decodedTokens }) => decodedTokens));
  // An answer's first token comes from prefill.
  const delivered = grown(({ deliveredTokens }) => [deliveredTokens]) - grown(({ completed }) => [completed]);
  const latency = (period: Period): Latency | null => latencyIn(all, period);
  const [first, last] = scrapesAround(lead, during);
  const since = isoTime(lead.times[first] as number)?.slice(11, 19);
  const cite = (what: 'failures' | 'latency', text: string): Measured['evidence'][number] =>
    toEvidence(lead.cite(last, what, `${text} since ${since}`));
  return {
    from: isoTime(lead.times[first] as number),
    to: isoTime(lead.times[last] as number),
    failedRequests,
    exact,
    loggedRequests: countFailedRequests(matchesOf(problem.findings).filter(({ first: line }) => !line.query)),
    requests: isCounted
      ? grown(({ arrived }) => [arrived]) + sum(all, (each) => each.active[scrapesAround(each, during)[0]] ?? 0)
      : null,
    wastedDecodeShare:
      failedRequests && isWhole && decoded > 0
        ? Math.round(100 * Math.min(Math.max(1 - delivered / decoded, 0), 1)) / 100
        : null,
    latency: {
      before: latencyIn(all, { from: previous, to: during.from }, 'before'),
      during: latency(during),
      after: latencyIn(all, { from: during.to, to: Math.min(during.to + CALM, next) }, 'after'),
    },
    evidence: [
      ...(isCounted
        ? [cite('failures', `${plural(failedIn(lead, during)[exact ? 'counted' : 'least'], 'request')} failed`)]
        : []),
      cite('latency', 'the growth of the histograms'),
    ],
  };
}

/** The larger count stands, because the metrics cannot see a request that never reached a server. */
export function addMeasuredImpact(told: readonly Told[]): void {
  if (!told.some(({ problem }) => problem.log.workers.some((worker) => metricsOf(worker).length > 0))) return;
  for (const each of told) {
    const measured = measure(
      each,
      told.flatMap(({ problem }) => (problem === each.problem ? [] : problem)),
    );
    if (!measured) continue;
    const { impact } = each.incident;
    impact.measured = measured;
    const { failedRequests: count, exact, loggedRequests } = measured;
    if (count === null || count < (exact ? loggedRequests : impact.failedRequests)) continue;
    const [only, ...others] = impact.workers;
    if (only && others.length === 0) only.failedRequests = count;
    const estimate = impact.estimatedFailedRequests ?? 0;
    Object.assign(impact, {
      failedRequests: count,
      atLeast: !exact,
      estimatedFailedRequests: !exact && estimate > count ? estimate : null,
    });
  }
}

/** In the whole log or its window. */
export function measuredFailures(log: LogState): number {
  return sum(answering(servers(log)).flatMap(metricsOf), (each) => failedIn(each, reportedPeriod(log)).least);
}

export function summariseMetrics(worker: Worker, log: LogState): WorkerSummary['metrics'] {
  const [all, period] = [metricsOf(worker), reportedPeriod(log)];
  const hicache = hicacheOf(worker, log);
  return {
    selectors: all.map(({ selector }) => printable(selector)),
    giveLoad: all.some(({ giveLoad }) => giveLoad),
    failedRequests: all.some(({ failures }) => failures) ? sum(all, (each) => failedIn(each, period).least) : null,
    latency: latencyIn(all, period),
    hicache: hicache && { ...hicache.figures, evidence: toEvidence(hicache.logLine) },
  };
}
