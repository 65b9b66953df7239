// Wording that every renderer shares, so that no figure differs between them.
import { isMetricsSource } from '../model/metrics.js';
import type { Analysis, Evidence, Incident } from '../model/analysis.js';
import { printable } from '../privacy/safe-text.js';
import { formatDuration, formatNumber, plural } from '../text/wording.js';
import { zoneOffset, ZONE_ASSUMED } from '../time/zone.js';
import { describeWitnesses } from './measured.js';

type ShownClock = Analysis['clock'];

/** `2026-06-18 20:07:44` in the analysis's zone. */
export function dateTime(time: string, { zone }: ShownClock): string {
  const instant = Date.parse(time);
  return new Date(instant + zoneOffset(zone, instant)).toISOString().slice(0, 19).replace('T', ' ');
}

/** The time of day, with the month and day when the log covers more than one. */
export function shortTime(time: string, clock: ShownClock): string {
  const oneDay =
    !clock.start || !clock.end || dateTime(clock.start, clock).slice(0, 10) === dateTime(clock.end, clock).slice(0, 10);
  return dateTime(time, clock).slice(oneDay ? 11 : 5);
}

export function zoneName({ zone }: ShownClock): string {
  return /^[+-]/.test(zone) ? `UTC${zone}` : zone;
}

export function secondsBetween(from: string | null, to: string | null): number | null {
  return from && to ? (Date.parse(to) - Date.parse(from)) / 1000 : null;
}

export function logSources({ sources }: Pick<Analysis, 'sources'>): Analysis['sources'] {
  return sources.filter((source) => !isMetricsSource(source));
}

/** `line 801`, or `prefill.log:801` when there are several sources, or the id of a document in a store, or `metrics`. */
export function citation({ source, line, documentId, query }: Evidence, analysis: Analysis): string {
  if (query) return 'metrics';
  const sources = logSources(analysis);
  if (documentId !== undefined) return printable(`_id ${documentId}`);
  if (sources.length <= 1) return `line ${line}`;
  const base = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
  const ambiguous = sources.filter(({ name }) => base(name) === base(source)).length > 1;
  return printable(`${ambiguous ? source : base(source)}:${line}`);
}

/** A line's text. What a scrape showed is followed by its query. */
export function quotation({ text, query }: Evidence): string {
  return query ? `${text}. Query: ${query}` : text;
}

export function headline({ rootCause: { title, worker, rank, confidence }, impact, chain }: Incident): string {
  // A rank is worth naming when it went down alone. Otherwise the chain gives the spread.
  // A saved analysis may lack the details, and then a cause of several lines counts as several ranks'.
  const firstOfMany = chain.some(({ details, role, lines }) =>
    details ? details.firstRank === rank : role === 'cause' && lines !== 1 && impact.ranks > 1,
  );
  const alone = rank && impact.workers.some(({ down }) => down) && !firstOfMany;
  const where = alone ? `${worker}, rank ${rank}` : worker;
  return `${title}${confidence === 'probable' ? ' (probable)' : ''} on ${where}`;
}

export function describeState({ state, start, end, recovery, impact, chain }: Incident, clock: ShownClock): string {
  const at = (time: string): string => `${shortTime(time, clock)} ${zoneName(clock)}`;
  if (recovery) {
    const lasted = secondsBetween(start, recovery.time);
    // It may have begun before the first line.
    const least = impact.atLeast && start === clock.start ? 'at least ' : '';
    const when =
      recovery.time && lasted !== null ? ` at ${at(recovery.time)}, after ${least}${formatDuration(lasted)}` : '';
    return recovery.restarted ? `Recovered with a restart${when}.` : `Recovered by itself${when}.`;
  }
  const away = impact.workers.find(({ down }) => down && impact.restarts === 0);
  if (state === 'unknown' && away)
    return `Unknown: ${away.name} is not seen to come back${end ? `, and the last failure is at ${at(end)}` : ''}.`;
  const cited = chain.flatMap(({ evidence }) => evidence);
  const [shown, input] =
    cited.length > 0 && cited.every(({ query }) => query) ? ['seen', 'metrics'] : ['logged', 'log'];
  if (state === 'unknown')
    return `Unknown: no successful work is ${shown} after the last failure${end ? ` at ${at(end)}` : ''}.`;
  return `Ongoing at the end of the ${input}${start ? `, since ${at(start)}` : ''}.`;
}

export function describeRestart({ restart: { answer, reason } }: Incident): string {
  return `${{ helps: 'Yes', 'does-not-help': 'No', unknown: 'Unclear' }[answer]}: ${reason}.`;
}

/** `22 requests`, or `at least 35 requests`. */
export function describeFailed({ failedRequests, atLeast }: Incident['impact']): string {
  return `${atLeast ? 'at least ' : ''}${plural(failedRequests, 'request')}`;
}

export function describeImpact({ impact }: Incident): string {
  const witnesses = describeWitnesses(impact);
  const { failedRequests, estimatedFailedRequests: estimate, errorLines, ranks, restarts, workers } = impact;
  const lines = `${plural(errorLines, 'error line')}${ranks > 1 ? ` from ${ranks} ranks` : ''}`;
  const parts = [
    ...(failedRequests > 0
      ? [
          `${describeFailed(impact)} failed${witnesses}${estimate ? `, probably about ${formatNumber(estimate)}` : errorLines > 0 && !witnesses ? ` (${lines})` : ''}`,
        ]
      : estimate
        ? [`about ${plural(estimate, 'request')} lost in flight`]
        : []),
    ...workers
      .flatMap(({ name, down, ended, downSeconds }) =>
        down
          ? [
              `${ended ? `${name} down` : `no work on ${name}`}${downSeconds ? ` for ${formatDuration(downSeconds)}` : ''}`,
            ]
          : [],
      )
      .slice(0, 3),
    ...(restarts > 0 ? [plural(restarts, 'restart')] : []),
  ];
  return parts.length > 0 ? parts.join('; ') : `${lines}; the log does not show how many requests failed`;
}

/** Lines of a store that were not fetched. With any, the totals and peaks are lower bounds. */
export function skippedLines({ sources }: Pick<Analysis, 'sources'>): number {
  return sources.reduce((sum, { skippedLines = 0 }) => sum + skippedLines, 0);
}

export function describeInput({ totals, workers, clock, sources }: Analysis): string {
  const skipped = skippedLines({ sources });
  const lines = `${skipped > 0 ? `${formatNumber(totals.lines)} of ` : ''}${plural(totals.lines + skipped, 'line')}`;
  const span =
    clock.start && clock.end
      ? `${dateTime(clock.start, clock).slice(clock.yearKnown ? 0 : 5)}–${shortTime(clock.end, clock)} ${zoneName(clock)}${clock.assumptions.includes(ZONE_ASSUMED) ? ' (assumed)' : ''}`
      : 'no clock';
  const hasMetrics = workers.some(({ metrics }) => metrics);
  const read = !hasMetrics ? lines : totals.lines + skipped > 0 ? `${lines} and metrics` : 'metrics';
  return `${read}, ${plural(workers.length, 'worker')}, ${span}`;
}

const BARS = '▁▂▃▄▅▆▇█';

/** A gap keeps the level before it: between two batch lines the backlog is not known to have changed. */
export function sparkline(values: readonly (number | null)[]): string {
  const peak = Math.max(1, ...values.map((value) => value ?? 0));
  let level = 0;
  return values.map((value) => BARS.charAt(Math.round(((level = value ?? level) / peak) * (BARS.length - 1)))).join('');
}
