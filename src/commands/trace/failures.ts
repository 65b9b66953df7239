import { STATUS_CODES } from 'node:http';
import { instantsOf } from '../../input/time/window.js';
import type { Analysis } from '../../model/analysis.js';
import { timeOf } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';
import { dateTime, zoneName } from '../../print/phrases.js';
import { safeText } from '../../privacy/safe-text.js';
import { clip } from '../../text/wording.js';
import { isoTime, MINUTE } from '../../time/zone.js';
import { UsageError } from '../../util/errors.js';
import type { RequestIndex, RequestPlace } from './request-index.js';
import type { Citation } from './result.js';

/** A caller's "14:03" is a whole minute, on a clock that may be a minute off. */
const AROUND = 2 * MINUTE;
/** Stamps are in whole seconds, and a reply follows its reason at once. */
const SAME_MOMENT = 1000;
const MAX_REQUESTS = 1000;

export interface FailedRequest extends Citation {
  time: string;
  /** A room, a rid or the router's id. A server's access line has none. */
  id: string | null;
  status: number | null;
  reason: string;
  worker: string;
  incident: { number: number; id: string } | null;
}

export interface Failures {
  at: string;
  /** The nearest, in order of time. */
  requests: FailedRequest[];
  omitted: number;
  /** Those under way around then. */
  incidents: { number: number; id: string; title: string; worker: string }[];
  workers: { name: string; health: string; since: string | null; lastLine: string | null }[];
}

type Failure = Omit<FailedRequest, 'time' | 'incident'> & { time: number };

/** It does a server no harm, but its caller gets an error. A truncated prompt is served. */
function isRefusal({ ruleId, text }: Match): boolean {
  return ruleId === 'requests-rejected' || (ruleId === 'request-too-long' && !/truncat/i.test(text));
}

function failuresAround(at: number, index: RequestIndex): Failure[] {
  const isNear = (time: number): boolean => Math.abs(time - at) <= AROUND;
  const place = (where: RequestPlace): Pick<Failure, 'time' | 'worker' | 'source' | 'line'> => ({
    time: index.timeAt(where),
    worker: index.writerAt(where).name,
    source: where.source,
    line: where.line,
  });
  const stated = index
    .observed()
    .matches.filter(({ first, last }) => timeOf(first) <= at + AROUND && timeOf(last) >= at - AROUND)
    .filter(({ worker, text }) => worker.role !== 'router' && !/ HTTP\/[\d.]+" \d/.test(text));
  const covers = ({ worker, first, last }: Match, failure: Pick<Failure, 'worker' | 'time'>): boolean =>
    worker.name === failure.worker &&
    failure.time >= timeOf(first) - SAME_MOMENT &&
    failure.time <= timeOf(last) + SAME_MOMENT;
  const wording = ({ text }: Match): string => clip(safeText(text), 240);

  // All ranks and both sides report a failed transfer. The first is where it began.
  const byId = new Map<string, Failure>();
  const lastSaid = new Map<string, string>();
  for (const { at: where, kind, rid, room, summary, details } of index.mentions) {
    const failure = { ...place(where), id: room || rid, status: null, reason: summary };
    if (!isNear(failure.time)) continue;
    if (kind === 'mentioned') lastSaid.set(rid, summary);
    const failed = details !== undefined || summary.startsWith('finished (abort)');
    if (failed && failure.time < (byId.get(failure.id)?.time ?? Infinity)) byId.set(failure.id, failure);
  }
  const failures = [...byId.values()];
  for (const { at: where, status, rid } of index.errorReplies) {
    const reply = place(where);
    if (!isNear(reply.time)) continue;
    const match = stated.findLast((each) => (each.matcher.harm !== 'none' || isRefusal(each)) && covers(each, reply));
    const reason =
      (rid && lastSaid.get(rid)) ||
      `${STATUS_CODES[status] ?? 'Error'}; ${match ? `logged at that moment: ${wording(match)}` : 'no line gives its reason'}`;
    failures.push({ ...reply, id: rid || null, status, reason });
  }
  // A streamed answer fails after its 200, so its error line may be all that there is.
  for (const match of stated) {
    const { source, line } = match.first;
    const time = timeOf(match.first);
    if ((match.requests > 0 || isRefusal(match)) && isNear(time) && !failures.some((failure) => covers(match, failure)))
      failures.push({ time, worker: match.worker.name, source, line, id: null, status: null, reason: wording(match) });
  }
  return failures;
}

/** The requests that failed around a time, or why the log cannot say. */
export function failuresAt(given: string, index: RequestIndex, analysis: Analysis): Failures | string {
  const { clock } = analysis;
  if (!clock.start || !clock.end) return 'No line that was read has a time, so --at cannot be placed.';
  const [from, to] = [Date.parse(clock.start), Date.parse(clock.end)];
  const span = `${dateTime(clock.start, clock)} to ${dateTime(clock.end, clock)} ${zoneName(clock)}`;
  const [at, another] = instantsOf('--at', given, clock.zone, from, to).filter(
    (time) => time >= from - AROUND && time <= to + AROUND,
  );
  if (at === undefined)
    return `The log does not cover ${given}: it runs from ${span}. Check the zone (--tz), or fetch that time.`;
  if (another !== undefined)
    throw new UsageError(`The log has ${given} on several days (${span}). Add the date to --at.`);

  const during = (time: number, slack: number): Analysis['incidents'] =>
    analysis.incidents.filter(
      ({ start, end, state, recovery }) =>
        Date.parse(start ?? '') <= time + slack &&
        (state === 'ongoing' ||
          Math.max(Date.parse(end ?? ''), Date.parse(recovery?.time ?? end ?? '')) >= time - slack),
    );
  const all = failuresAround(at, index).sort((a, b) => Math.abs(a.time - at) - Math.abs(b.time - at));
  const requests = all
    .slice(0, MAX_REQUESTS)
    .sort((a, b) => a.time - b.time)
    .map((failure) => {
      const incident = during(failure.time, SAME_MOMENT).find(({ impact }) =>
        impact.workers.some(({ name }) => name === failure.worker),
      );
      return {
        ...failure,
        time: isoTime(failure.time) as string,
        incident: incident ? { number: incident.number, id: incident.rootCause.id } : null,
      };
    });
  return index.mask.release({
    at: isoTime(at) as string,
    requests,
    omitted: all.length - requests.length,
    incidents: during(at, AROUND).map(({ number, rootCause: { id, title, worker } }) => ({
      number,
      id,
      title,
      worker,
    })),
    workers: analysis.workers
      .filter(({ role }) => role !== 'router')
      .map(({ name, healthChanges, lastLine }) => {
        const change = healthChanges.findLast(({ time }) => Date.parse(time ?? '') <= at);
        return { name, health: change?.health ?? 'unknown', since: change?.time ?? null, lastLine };
      }),
  });
}
