// Fetches the servers' series, and lines them up scrape by scrape.
import type { Column, Period } from '../model/metrics.js';
import { formatDuration, plural } from '../text/wording.js';
import { groupBy } from '../util/group-by.js';
import { sum } from '../util/sum.js';
import { MOST_POINTS, type PrometheusApi, type Range, type Series } from './api.js';
import { presenceQuery, queriesFor, type MetricKey } from './queries.js';
import { selectorOf, targetsIn, type Target } from './targets.js';

/** In seconds. Nobody scrapes SGLang more often than the first, and an overload fits between two of the second. */
const FINEST_STEP = 5;
const COARSEST_STEP = 60;
/** Of all series together: some 100 MB of answers. */
const MOST_SAMPLES = 4e6;
/** Most of a server's are the buckets of its two histograms. */
const SERIES = { server: 55, scheduler: 20 };
const PRESENCE_POINTS = 500;

/** One server's raw values. They are NaN at a scrape that lacks the series. */
export class Scrapes {
  readonly times: number[] = [];
  private readonly series = new Map<MetricKey, Map<string, { labels: Series['metric']; values: number[] }>>();
  /** The steps of the latest page that have a new scrape, each with its place in `times`. */
  private steps = new Map<number, number>();

  /** Each page's `scraped` comes before its other series. */
  add(key: MetricKey, { metric: labels, values }: Series): void {
    if (key === 'scraped') {
      this.steps = new Map();
      for (const [step, scraped] of values) {
        const time = Math.round(1000 * Number(scraped));
        if (time > (this.times.at(-1) ?? 0)) this.steps.set(step, this.times.push(time) - 1);
      }
      return;
    }
    if (!this.series.has(key)) this.series.set(key, new Map());
    const id = JSON.stringify(labels);
    const own = this.series.get(key)?.get(id) ?? { labels, values: [] };
    this.series.get(key)?.set(id, own);
    for (const [step, value] of values) {
      const scrape = this.steps.get(step);
      if (scrape === undefined) continue;
      while (own.values.length < scrape) own.values.push(NaN);
      own.values[scrape] = Number(value);
    }
  }

  labelValues(key: MetricKey, label: string): string[] {
    return [...new Set([...(this.series.get(key)?.values() ?? [])].map(({ labels }) => labels[label] ?? ''))];
  }

  has(key: MetricKey): boolean {
    return this.series.has(key);
  }

  /** The sum of the series whose labels fit. */
  gauge(key: MetricKey, where: Record<string, RegExp | string> = {}): Column {
    return this.total(this.fitting(key, where));
  }

  /** How much they have grown since the first scrape. One that falls or goes missing has begun again from 0. */
  counter(key: MetricKey, where: Record<string, RegExp | string> = {}): Column {
    return this.total(
      this.fitting(key, where).map((values) => {
        let grown = 0;
        return this.times.map((_, scrape) => {
          const now = values[scrape] || 0;
          const before = scrape === 0 ? now : values[scrape - 1] || 0;
          return (grown += now < before ? now : now - before);
        });
      }),
    );
  }

  /** The scrapes at which one of these counters has fallen. */
  resets(...keys: MetricKey[]): number[] {
    const all = keys.flatMap((key) => this.fitting(key, {}));
    return this.times.flatMap((_, scrape) =>
      all.some((values) => (values[scrape] || 0) < (values[scrape - 1] ?? NaN)) ? scrape : [],
    );
  }

  private fitting(key: MetricKey, where: Record<string, RegExp | string>): Column[] {
    const fits = (labels: Series['metric']): boolean =>
      Object.entries(where).every(([label, wanted]) =>
        typeof wanted === 'string' ? (labels[label] ?? '') === wanted : wanted.test(labels[label] ?? ''),
      );
    return [...(this.series.get(key)?.values() ?? [])].flatMap(({ labels, values }) => (fits(labels) ? [values] : []));
  }

  private total(columns: readonly Column[]): Column {
    return this.times.map((_, scrape) => sum(columns, (values) => values[scrape] || 0));
  }
}

const presenceStep = ({ from, to }: Period): number =>
  Math.max(Math.ceil((to - from) / 1000 / PRESENCE_POINTS), FINEST_STEP);

export async function findTargets(api: PrometheusApi, match: string, span: Period): Promise<Target[]> {
  const step = presenceStep(span);
  const start = Math.floor(span.from / 1000) + step;
  const range = { start, end: Math.ceil(span.to / 1000) + step, step };
  return targetsIn(await api.range(presenceQuery(match, step), range), step);
}

/** The stretches in which any of the targets had series, in pieces that one query can take. */
function pagesOf(targets: readonly Target[], span: Period, step: number): Range[] {
  const width = presenceStep(span);
  const most = step * Math.min(MOST_POINTS, Math.ceil((10 * MOST_POINTS) / targets.length));
  const pages: Range[] = [];
  for (const seen of [...new Set(targets.flatMap(({ seenAt }) => seenAt))].sort((a, b) => a - b)) {
    // A store that caches answers moves them to multiples of the step.
    const end = step * Math.ceil(Math.min(seen, span.to / 1000) / step);
    for (let time = step * Math.floor((seen - width) / step); time <= end; time += step) {
      const last = pages.at(-1);
      // One query for a gap costs less than two around it.
      if (last && time < last.start + most) last.end = Math.max(last.end, time);
      else pages.push({ start: time, end: time, step });
    }
  }
  return pages;
}

export async function fetchScrapes(
  api: PrometheusApi,
  match: string,
  targets: readonly Target[],
  span: Period,
): Promise<Map<Target, Scrapes>> {
  const seriesSeconds =
    presenceStep(span) *
    sum(targets, ({ seenAt, schedulers }) => seenAt.length * (SERIES.server + schedulers * SERIES.scheduler));
  const step = Math.max(Math.ceil(seriesSeconds / MOST_SAMPLES), FINEST_STEP);
  if (step > COARSEST_STEP)
    throw new Error(
      `${formatDuration((span.to - span.from) / 1000)} of ${plural(targets.length, 'server')} is too much to fetch. Narrow --since and --until, or add --prometheus-match.`,
    );
  const instances = targets.map(({ instance }) => instance.replace(/[^\w:-]/g, '\\$&')).join('|');
  const narrowed = [match, `instance=~${JSON.stringify(instances)}`].filter(Boolean).join(',');
  const found = new Map(targets.map((target) => [target, new Scrapes()]));
  for (const page of pagesOf(targets, span, step))
    for (const [key, query] of queriesFor(narrowed)) {
      const byTarget = groupBy(await api.range(query, page), ({ metric }) => selectorOf(metric));
      for (const [{ selector }, scrapes] of found)
        for (const series of byTarget.get(selector) ?? []) scrapes.add(key, series);
    }
  return found;
}
