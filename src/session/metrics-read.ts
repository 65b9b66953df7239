// Asks Prometheus for the time that the log covers, and adds what it has to the session.
import { RESOLVED, timeOf } from '../model/entry.js';
import type { Analysis, SourceSummary } from '../model/analysis.js';
import { METRICS_FORMAT, type Period, type ServerMetrics, type WorkerMetrics } from '../model/metrics.js';
import type { LogState } from '../model/observed.js';
import { printable } from '../privacy/safe-text.js';
import { PrometheusApi, type PrometheusOptions } from '../prometheus/api.js';
import { citedQuery, failedScrapesQuery, parseMatchers } from '../prometheus/queries.js';
import { fetchScrapes, findTargets } from '../prometheus/scrapes.js';
import { serverMetrics } from '../prometheus/server.js';
import type { Target } from '../prometheus/targets.js';
import { FEW } from '../rules/findings/overloads.js';
import { shellWord } from '../text/wording.js';
import { DAY, isoTime, MINUTE } from '../time/zone.js';
import { isServer } from '../track/history/history.js';
import { failedIn } from '../track/history/metrics.js';
import { isFurtherNode } from '../track/history/nodes.js';
import type { WorkerState } from '../track/workers/worker.js';
import { UsageError } from '../util/errors.js';
import type { Session } from './session.js';
import { feed } from './metrics-feed.js';
import { agrees, describeRepeated, tie } from '../prometheus/tie.js';

/** Shows the calm before and after what the log holds. */
const MARGIN = 5 * MINUTE;
/** Callers who were waiting at a log's last line leave within about this long. */
const AFTERMATH = MINUTE;
/** A scrape that is being written may be in one answer and not in the one before. */
const SETTLED = 10_000;
/** So many scrape intervals without one show that it has stopped. */
const MISSED_SCRAPES = 3;

const shown = (time: number): string => `${isoTime(time)?.slice(0, 19).replace('T', ' ')} UTC`;
const hasBatchLines = ({ stats, gaps }: WorkerState): boolean =>
  stats.prefillBatches + stats.decodeBatches + gaps.length > 0;

function serversIn({ workers }: LogState): WorkerState[] {
  const parts = workers.filter(isServer).flatMap((worker) => worker.parts as WorkerState[]);
  // A further node exports nothing, unless it has DP ranks of its own.
  return parts.filter((part) => hasBatchLines(part) || !part.runs.some(isFurtherNode));
}

/** The time that is asked about: the window, and where that is open, the log's own. */
function askedPeriod(
  session: Session,
  { start, end, yearKnown }: Analysis['clock'],
  servers: readonly WorkerState[],
  now: number,
): Period {
  const [first, last] = [start, end].map((time) => (yearKnown ? Date.parse(time ?? '') : NaN)) as [number, number];
  const { from: since = -Infinity, to: until = Infinity } = session.settings.window?.span() ?? {};
  // A log without batch lines is silent while all is well. Beside one that has them, a wide window only means "all".
  const reach = servers.length > 0 && servers.every(hasBatchLines) && first > 0 ? DAY : Infinity;
  const from = since > 0 ? Math.max(since, first - reach || 0) : first;
  const openEnd = since > now - DAY || !(last > from) ? now : last;
  const to = Math.min(until < Infinity ? until : openEnd, last + reach || Infinity);
  if (!(from > 0 && to > 0))
    throw new Error(
      'nothing says which time to ask for. Add --since, as in --since -1h or --since "2026-06-18 20:05".',
    );
  return { from, to };
}

/** Without a window, the metrics go on from a log's last line only to follow trouble that was under way. */
function uncoveredBy(worker: WorkerState, metrics: ServerMetrics, asked: Period | null): WorkerMetrics['uncovered'] {
  if (!hasBatchLines(worker)) return { before: null, after: { from: -Infinity, to: Infinity } };
  const [first, last] = [timeOf(worker.firstLine), timeOf(worker.lastLine)];
  const isInTrouble =
    worker.latest().some(({ waiting }) => waiting >= FEW) ||
    failedIn(metrics, { from: last, to: last + AFTERMATH }).least >= FEW;
  return {
    before: asked && asked.from < first ? { from: asked.from, to: first } : null,
    after: { from: last, to: Math.max(asked?.to ?? last, last + (isInTrouble ? MARGIN : metrics.interval)) },
  };
}

function logCommand({ pods: [pod], hosts: [host], selector }: Target, time: number): string {
  const since = isoTime(time - MARGIN)?.slice(0, 19) ?? '';
  const namespace = /namespace="([\w-]+)"/.exec(selector)?.[1];
  return printable(
    pod
      ? `kubectl logs ${namespace ? `-n ${namespace} ` : ''}--previous --timestamps -- ${shellWord(pod)} (or from your log store, if the pod is gone)`
      : `journalctl -a --since '${since.replace('T', ' ')} UTC'${host ? ` on ${host}` : ''}`,
  );
}

async function fetchMetrics(
  api: PrometheusApi,
  match: string,
  targets: readonly Target[],
  span: Period,
  until: number,
): Promise<Map<Target, Omit<WorkerMetrics, 'giveLoad' | 'uncovered'>>> {
  const found = new Map<Target, Omit<WorkerMetrics, 'giveLoad' | 'uncovered'>>();
  for (const [target, scrapes] of await fetchScrapes(api, match, targets, span)) {
    const metrics = serverMetrics(scrapes);
    const { times, active } = metrics;
    const [beforeLast, last] = times.slice(-2);
    if (!beforeLast || !last) continue;
    const { selector } = target;
    const overdue = last + MISSED_SCRAPES * (last - beforeLast);
    const range = {
      start: Math.floor(overdue / 1000),
      end: Math.ceil(span.to / 1000),
      step: Math.ceil((span.to - overdue) / 100_000),
    };
    const isBusy = (active.at(-1) ?? 0) > 0 || metrics.schedulers.some(({ running }) => (running.at(-1) ?? 0) > 0);
    const lines = found.size * 1e6;
    found.set(target, {
      ...metrics,
      selector,
      isLost:
        overdue < Math.min(span.to, until) &&
        (isBusy || (await api.range(failedScrapesQuery(selector), range)).length > 0),
      logCommand: (time) => logCommand(target, time),
      cite(scrape, what, text) {
        const stamp = times[scrape] as number;
        return {
          clock: RESOLVED,
          stamp,
          order: -1,
          source: api.base,
          line: lines + scrape,
          text: `At ${shown(stamp)}: ${text}`,
          query: citedQuery(what, selector),
        };
      },
    });
  }
  return found;
}

function standIn(session: Session, { selector, name, role, hosts: [host = ''] }: Target, time: number): WorkerState {
  const { clocks, tracker } = session;
  const [clock = clocks.utc] = clocks.timelineOf(clocks.utc, { key: selector, name }).clocks;
  const origin = { key: selector, host: printable(host), name, pid: 0 };
  const worker = tracker.fleet.addWorker({
    clock,
    stamp: time,
    order: clocks.nextOrder(),
    origin,
    source: '',
  });
  return Object.assign(worker, { role, recognised: true });
}

async function addMetrics(api: PrometheusApi, match: string, session: Session, now: number): Promise<void> {
  const say = (text: string): void => session.notes.add('metrics', () => text, { subject: text });
  const clock = session.clocks.align(session.tracker.traffic);
  const servers = serversIn(session.observed());
  const asked = askedPeriod(session, clock, servers, now);
  const span = { from: asked.from - MARGIN, to: Math.max(Math.min(asked.to + MARGIN, now - SETTLED), asked.from) };
  const targets = await findTargets(api, match, span);
  const nothing = `it has no SGLang series${match && ` with ${match}`} from ${shown(span.from)} to ${shown(span.to)}. Check that the server runs with --enable-metrics and is scraped, that the store keeps that time, and the log's zone (--tz).`;
  if (targets.length === 0) throw new Error(nothing);

  const ties = tie(servers, targets, match !== '', say);
  if (servers.length === 0) for (const target of targets) if (target.isRepeated) say(describeRepeated(target));
  const wanted =
    servers.length > 0 ? ties.map(({ target }) => target) : targets.filter(({ isRepeated }) => !isRepeated);
  if (wanted.length === 0) return;
  const found = await fetchMetrics(api, match, wanted, span, session.settings.window?.span().to || Infinity);
  if (found.size === 0) throw new Error(nothing);
  // A count that lacks a part would be wrong, and not just low.
  if (api.incomplete !== null)
    throw new Error(`its answer is partial${api.incomplete}, and was not used. Try again when all of the store is up.`);

  const refused = ties.filter(
    (each) => found.has(each.target) && !agrees(each, found.get(each.target) as WorkerMetrics, say),
  );
  session.addMetrics((into, notBefore) => {
    into.clocks.align(into.tracker.traffic);
    const log = into.observed();
    const known = serversIn(log);
    for (const [target, metrics] of found) {
      const logged = ties.find((each) => each.target === target);
      if (logged && refused.includes(logged)) continue;
      const twin = (each: WorkerState): boolean =>
        each === logged?.worker ||
        (into !== session && each.origin.key === logged?.worker.origin.key && each.role === logged.worker.role);
      const worker = known.find(twin) ?? standIn(into, target, metrics.times[0] as number);
      if (worker.role === 'unknown') worker.role = target.role;
      const uncovered = uncoveredBy(worker, metrics, session.settings.window ? asked : null);
      worker.metrics = { ...metrics, giveLoad: !hasBatchLines(worker), uncovered };
      // Lines without a clock cannot be placed among the scrapes.
      if (worker.lastLine.clock.kind !== 'none') feed(into, log, worker, worker.metrics, notBefore);
    }
  });
}

/** A wrong option is refused before the log is read. Any later failure leaves the log's diagnosis as it is. */
export function metricsReader(
  options: PrometheusOptions,
  now = Date.now(),
  signal?: AbortSignal,
): (session: Session) => Promise<SourceSummary> {
  const api = new PrometheusApi(options, signal);
  const match = options.match === undefined ? '' : parseMatchers(options.match);
  return async (session) => {
    const summary = { name: api.base, lines: 0, formats: [METRICS_FORMAT], error: null };
    try {
      if (!signal?.aborted) await addMetrics(api, match, session, now);
      return summary;
    } catch (error) {
      if (error instanceof UsageError) throw error;
      return { ...summary, error: signal?.aborted ? null : (error as Error).message };
    }
  };
}
