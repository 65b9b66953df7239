// Gives the tracker what a server's metrics show and its log lacks.
import { timeOf, type LogLine, type Moment } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { WorkerMetrics } from '../model/metrics.js';
import type { LogState, Match } from '../model/observed.js';
import { BatchMaker, grown, type Timed } from '../prometheus/batches.js';
import { failuresByScrape, reply, type Outcome } from '../prometheus/outcomes.js';
import { countFailedRequests } from '../rules/findings/findings.js';
import { plural } from '../text/wording.js';
import { numberSetting, queueLimit } from '../track/history/config.js';
import { isDisaggregated } from '../track/history/history.js';
import { schedulerOf, USUAL_DECODE_INTERVAL } from '../track/load/rank-state.js';
import type { WorkerState } from '../track/workers/worker.js';
import { countWhile } from '../util/bisect.js';
import { sum } from '../util/sum.js';
import type { Session } from './session.js';

/** Failures further apart than this are separate, and the lines of one lie within it. */
const NEAR = 60_000;
/** The lines of a caller who left come only when decode runs again. */
const LATE = 300_000;
/** Lines have whole numbers for their order, so a billion events fit between two. */
const ORDER_STEP = 2 ** -30;

type Cited = Timed<Event> & { logLine: LogLine; rank: string };

/** The log is the better witness of a stretch of failures, unless it has lines for fewer than half. The rest is kept. */
function withoutLogged(failures: Outcome[][], times: readonly number[], matches: readonly Match[]): Outcome[][] {
  const stretches: number[][] = [];
  for (const [scrape, { length }] of failures.entries()) {
    const last = stretches.at(-1);
    if (length === 0) continue;
    if (last && (times[scrape - 1] as number) - (times[last.at(-1) as number] as number) <= NEAR) last.push(scrape);
    else stretches.push([scrape]);
  }
  const kept = failures.map((): Outcome[] => []);
  for (const scrapes of stretches) {
    const [from, to] = [times[(scrapes[0] as number) - 1] as number, times[scrapes.at(-1) as number] as number];
    const near = matches.filter(({ first, last }) => timeOf(last) >= from - NEAR && timeOf(first) <= to + LATE);
    const counted = sum(
      scrapes.flatMap((scrape) => failures[scrape] ?? []),
      ({ requests }) => requests,
    );
    const rejected = sum(near, ({ ruleId, lines }) => (ruleId === 'requests-rejected' ? lines : 0));
    const logged = countFailedRequests(near) + rejected;
    const hasEnded = near.some(({ matcher: { harm } }) => harm === 'fatal' || harm === 'fault' || harm === 'stop');
    if (hasEnded || logged >= counted / 2) continue;
    let [seen, given] = [0, 0];
    for (const scrape of scrapes)
      kept[scrape] = (failures[scrape] ?? []).map((outcome) => {
        const requests = Math.round(((seen += outcome.requests) * (counted - logged)) / counted) - given;
        given += requests;
        return { ...outcome, requests };
      });
  }
  return kept;
}

/** Places events among the lines that were kept of a worker, because rules compare `order` to tell what came after what. */
function orderAmong(
  { run, firstLine }: WorkerState,
  { matches, templates }: Pick<LogState, 'matches' | 'templates'>,
): (time: number) => number {
  const lines = [
    run.launch,
    run.ready,
    run.stop,
    run.death,
    run.lastException,
    ...[...matches, ...templates].flatMap(({ first, last }) => [first, last]),
  ]
    .filter((line): line is Moment => line !== null)
    .sort((a, b) => timeOf(a) - timeOf(b) || a.order - b.order);
  let order = Math.ceil(firstLine.order) - 1;
  return (time) => {
    const before = lines[countWhile(lines, (line) => timeOf(line) <= time) - 1];
    // A large order has fewer bits to spare.
    order = Math.max(order, before?.order ?? order);
    return (order += Math.max(ORDER_STEP, Math.abs(order) * Number.EPSILON));
  };
}

/** An event for each request, spread over the time since the scrape before. */
function endsOf({ event, text, requests }: Outcome, metrics: WorkerMetrics, scrape: number): Cited[] {
  const [begin, end] = metrics.times.slice(scrape - 1, scrape + 1) as [number, number];
  const what = event.kind === 'response' ? 'replies' : 'failures';
  const logLine = metrics.cite(scrape, what, `${text} (${plural(requests, 'more request')})`);
  // A queue is full by the scrape that shows its refusals.
  const isRefusal = event.kind === 'response' && event.status === 503;
  return Array.from({ length: requests }, (_, index) => {
    const time = isRefusal ? end : begin + ((end - begin) * (index + 0.5)) / requests;
    return { time, event, logLine, rank: '' };
  });
}

/** Only the worker's latest run can take more, since the tracker has closed the others. */
export function feed(
  session: Session,
  log: LogState,
  worker: WorkerState,
  metrics: WorkerMetrics,
  notBefore: number,
): void {
  const { times, giveLoad, restarts, gaps, completed } = metrics;
  const alone = metrics.uncovered.after;
  const { lastLine, run, stats } = worker;
  const isOwn = (each: Pick<Match, 'worker'>): boolean => each.worker.parts.includes(worker);
  const orderAt = orderAmong(worker, { matches: log.matches.filter(isOwn), templates: log.templates.filter(isOwn) });
  const related = log.matches.filter(
    (match) =>
      isOwn(match) || match.worker.role === 'router' || (isDisaggregated(worker) && isDisaggregated(match.worker)),
  );
  const failures = withoutLogged(failuresByScrape(metrics, !isDisaggregated(worker)), times, related);
  const role = worker.role === 'prefill' || worker.role === 'decode' ? worker.role : null;
  const stepsPerLine = numberSetting(run.config, 'decode_log_interval') ?? USUAL_DECODE_INTERVAL;
  const makers = metrics.schedulers.map((each) => new BatchMaker(each, times, role, stepsPerLine));
  // A scheduler goes on under the tags that its lines had.
  const tags = makers.map(
    ({ scheduler: { rank } }) => worker.accounts.findLast((each) => schedulerOf(each.rank) === rank)?.rank ?? rank,
  );
  const hasAccessLines = stats.requests > 0;
  // Batch lines at a queue limit show the refusals by themselves.
  const showsRefusals = queueLimit(run.config) !== undefined;
  let hasEnded = !giveLoad && worker.life.ended;
  const from = Math.max(
    notBefore,
    run.launch ? timeOf(run.launch) : -Infinity,
    giveLoad ? -Infinity : timeOf(worker.firstLine),
  );
  const offset = timeOf(lastLine) - lastLine.stamp;
  const origin = session.tracker.fleet.pin(worker);

  for (let scrape = 1; scrape < times.length; scrape++) {
    const [begin, end] = [times[scrape - 1] as number, times[scrape] as number];
    if (begin < from || end > alone.to) continue;
    const isAlone = end > alone.from;
    const at = (time: number): Moment => ({
      clock: lastLine.clock,
      stamp: Math.round(time) - offset,
      order: orderAt(time),
    });
    if (restarts.includes(scrape) || gaps.includes(scrape)) {
      for (const maker of makers) maker.interrupt();
      if (isAlone && restarts.includes(scrape)) {
        worker.restartUnseen();
        hasEnded = false;
      } else if (isAlone) worker.schedulers.skip(at(end));
      continue;
    }
    if (isAlone ? hasEnded : showsRefusals) continue;
    const batches = (isAlone ? makers : []).flatMap((maker, index) => {
      const logLine = metrics.cite(scrape, 'load', maker.describe(scrape));
      const made = maker.upTo(scrape).filter(({ time }) => time > alone.from);
      return made.map((each) => ({ ...each, logLine, rank: tags[index] as string }));
    });
    const givesReplies = hasAccessLines ? begin > timeOf(lastLine) : isAlone;
    const outcomes = [...(givesReplies ? [reply(200, grown(completed, scrape))] : []), ...(failures[scrape] ?? [])];
    const ends = outcomes.flatMap((outcome) => endsOf(outcome, metrics, scrape));
    for (const { time, event, logLine, rank } of [...batches, ...ends].sort((a, b) => a.time - b.time)) {
      const { source, line, text, query } = logLine;
      session.addParsed(
        { ...at(time), source, line, text, query, origin, message: text, rank, prefix: 'server' },
        event,
      );
    }
  }
  if (timeOf(lastLine) > timeOf(worker.lastLine)) worker.lastLine = lastLine;
}
