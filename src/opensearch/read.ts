import type { SourceSummary } from '../model/analysis.js';
import { describeError, UsageError } from '../util/errors.js';
import { formatNumber, plural } from '../text/wording.js';
import type { ReadOptions } from '../input/read-sources.js';
import { parseAddress } from './address.js';
import { Census, slicesOf } from './census.js';
import { Cluster } from './cluster.js';
import { Documents, type TimeRange } from './documents.js';
import { Feeder, type StoreContext } from './feeder.js';
import { IndexLayout, type FieldNames } from './layout.js';
import { comparePlaces } from './order.js';
import { TextQueries, type Query } from './queries.js';
import { earlierStarts, search, type SearchResult } from './search.js';
import type { Wanted } from './signs.js';

export interface StoreOptions {
  /** An OpenSearch cluster and its index or pattern: `http://localhost:9200/logs-*`. */
  url: string;
  /** Fetch every line of the window, and not only those around trouble. */
  all?: boolean;
  /** Fields that do not have one of the usual names. */
  fields?: FieldNames;
  /** Only documents that match this, in Lucene's query syntax. */
  filter?: string;
  /** For each request. */
  timeoutSeconds?: number;
}

const DEFAULT_TIMEOUT = 60;

function describeSkip(fetched: number, total: number, { selection: { unfollowed } }: SearchResult): string {
  const lesser = unfollowed > 0 ? `, but ${plural(unfollowed, 'lesser sign')} there went without context` : '';
  return (
    `Skipped ${formatNumber(total - fetched)} of ${plural(total, 'line')}: the cluster found no fault or long queue in them${lesser}. ` +
    'Totals, peaks and warnings are of the fetched lines only. --store-all reads everything.'
  );
}

/** One reading of an index. */
class StoreReading {
  readonly summary: SourceSummary;
  private feeder: Feeder | null = null;
  private inVain = 0;

  constructor(
    private readonly options: StoreOptions,
    private readonly context: StoreContext,
    private readonly afterChunk: ReadOptions['afterChunk'],
  ) {
    this.summary = { name: options.url.trim(), lines: 0, formats: ['opensearch'], error: null };
  }

  async run(cluster: Cluster, window: TimeRange, wanted: Wanted): Promise<void> {
    const { all, fields = {}, filter } = this.options;
    const layout = new IndexLayout(await cluster.fields(), fields);
    const only = filter ? { query_string: { query: filter, default_operator: 'AND' } } : { match_all: {} };
    const documents = new Documents(cluster, layout, only);
    const feeder = (this.feeder = new Feeder(this.summary.name, layout, this.context));
    const slices = (await cluster.freeze(documents.within(window))) ? await slicesOf(documents, window) : [];
    const total = slices.reduce((sum, { lines }) => sum + lines, 0);
    if (total === 0)
      return this.note(
        'empty-store',
        `No document has a ${layout.time} in that time${filter ? ' and fits the filter' : ''}.`,
      );

    const found = all ? null : await search(documents, window, slices, wanted);
    const census = found && typeof found === 'object' ? found.census : new Census(documents, slices);
    if (census.writers.size === 0) await census.findWriters(new TextQueries(layout.searchable));
    for (const start of await earlierStarts(documents, window, census)) feeder.add(start);
    if (typeof found === 'string') this.note('whole-store', `Every line was fetched, because ${found}.`);
    if (!found || typeof found === 'string') return this.fetch(documents, documents.within(window));

    const { selection, strays } = found;
    const earlier = feeder.lines;
    this.inVain = found.inVain;
    feeder.expectSkips(census.writers, selection);
    strays.reverse();
    for (const { from, to, writers } of selection.stretches()) {
      const span = { from: Math.max(from, window.from), to: Math.min(to, window.to) };
      await this.fetch(documents, documents.within(span, documents.writtenBy(writers)), strays);
    }
    for (const stray of strays.reverse()) feeder.add(stray);
    const fetched = feeder.lines - earlier + found.inVain;
    this.summary.skippedLines = Math.max(total - feeder.lines + earlier - found.inVain, 0);
    this.note('skipped-lines', describeSkip(fetched, total, found));
  }

  end(): void {
    const { feeder, summary } = this;
    if (!feeder) return;
    summary.formats.push(...feeder.end());
    summary.lines = feeder.lines + this.inVain;
    if (feeder.empty > 0)
      this.note(
        'store-fields',
        `No message in ${plural(feeder.empty, 'document')}. If they are log lines, add --store-field message=NAME.`,
      );
    if (feeder.unordered > 0)
      this.note(
        'store-order',
        `Only their shards give an order to ${plural(feeder.unordered, 'line')} with equal stamps, so some may be out of place. If a field counts the lines, add --store-field order=NAME.`,
      );
  }

  note(id: string, text: string, unread = false): void {
    this.context.notes.add(id, () => text, { unread });
  }

  /** `strays` has its earliest last. Those that are due are put in their places and taken off it. */
  private async fetch(documents: Documents, query: Query, strays: SearchResult['strays'] = []): Promise<void> {
    const feeder = this.feeder as Feeder;
    for await (const page of documents.pages(() => query)) {
      for (const document of page) {
        for (let stray; (stray = strays.at(-1)) && comparePlaces(stray, document) <= 0; strays.pop())
          if (stray.key !== document.key) feeder.add(stray);
        feeder.add(document);
      }
      await this.afterChunk?.(documents.bytesRead);
    }
  }
}

/** Reads an index into the context. A failure is named in the summary, and what was fetched until then still counts. */
export async function readStore(
  options: StoreOptions,
  { window, wanted }: { window: TimeRange; wanted: Wanted },
  context: StoreContext,
  { signal, afterChunk }: ReadOptions,
): Promise<SourceSummary> {
  const cluster = new Cluster(parseAddress(options.url), options.timeoutSeconds ?? DEFAULT_TIMEOUT, signal);
  const reading = new StoreReading(options, context, afterChunk);
  const { summary } = reading;
  try {
    await reading.run(cluster, window, wanted);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (!signal?.aborted) summary.error = describeError(error);
  } finally {
    await cluster.close();
  }
  reading.end();
  summary.error ??= cluster.incomplete;
  if (summary.error !== null || signal?.aborted)
    reading.note(
      'partial-store',
      'The store gave only part of its lines, so a fault may be missing and a silence unreal.',
      true,
    );
  return summary;
}
