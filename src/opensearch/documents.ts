import type { Fields } from '../input/envelopes/journal-fields.js';
import type { Cluster, Hit } from './cluster.js';
import type { IndexLayout } from './layout.js';
import { arrivalOf, comparePlaces, fractionOf, type SortPosition } from './order.js';
import { allOf, anyOf, between, not, type Query } from './queries.js';

const PAGE = 5000;
/** Each takes a clause for each of its fields. More are asked for by each field's values, which may bring in others. */
const MOST_NAMED_CLAUSES = 200;

/** The values of the layout's writer fields. */
export type Labels = readonly (string | null)[];
export const keyOf = (labels: Labels): string => JSON.stringify(labels);

export interface StoreDocument extends SortPosition {
  id: string;
  /** Ids are unique only within an index. */
  key: string;
  writer: string;
  source: Fields;
}

export interface TimeRange {
  from: number;
  to: number;
}

/** The documents of an index that the user has asked about, and the means to fetch them. */
export class Documents {
  bytesRead = 0;

  constructor(
    readonly cluster: Cluster,
    readonly layout: IndexLayout,
    private readonly filter: Query,
  ) {}

  within({ from, to }: TimeRange, ...queries: Query[]): Query {
    return allOf(between(this.layout.time, from, to), this.filter, ...queries);
  }

  writtenBy(writers: readonly { labels: Labels }[]): Query {
    const { writerFields } = this.layout;
    const among = (some: typeof writers): Query =>
      allOf(
        ...writerFields.map(({ field }, index) => {
          const values = new Set(some.map(({ labels }) => labels[index]));
          const absent = values.delete(null) ? [not({ exists: { field } })] : [];
          return anyOf([...(values.size > 0 ? [{ terms: { [field]: [...values] } }] : []), ...absent]);
        }),
      );
    const few = writers.length * Math.max(writerFields.length, 1) <= MOST_NAMED_CLAUSES;
    return few ? anyOf(writers.map((writer) => among([writer]))) : among(writers);
  }

  /** In the order in which they were written. `query` is asked anew for each page, and may narrow as they come. */
  async *pages(query: () => Query, size = PAGE): AsyncGenerator<StoreDocument[]> {
    // The last millisecond of a page may go on in the next, and can be sorted only once it is whole.
    let held = new Map<string, StoreDocument>();
    try {
      for (let after: Hit['sort'] | undefined; ;) {
        const { hits } = await this.cluster.search({
          ...this.request('asc'),
          query: query(),
          size,
          search_after: after,
        });
        const known = held.size;
        for (const document of hits.hits.map((hit) => this.documentOf(hit))) held.set(document.key, document);
        const last = hits.hits.at(-1);
        if (!last || hits.hits.length < size) break;
        if (held.size === known) throw new Error('too many shards hold lines of one moment. Name fewer indexes.');
        // Two shards can each have a document at this time and place, so the place is asked for again.
        after = [last.sort[0], last.sort[1] - 1];
        const all = [...held.values()];
        held = new Map(all.filter(({ time }) => time === last.sort[0]).map((each) => [each.key, each]));
        yield all.filter(({ key }) => !held.has(key)).sort(comparePlaces);
      }
    } finally {
      // Also before an error, so that all that was fetched is analysed.
      yield [...held.values()].sort(comparePlaces);
    }
  }

  /** From any index, also those that have no line of the window. */
  async latest(query: Query, size: number): Promise<StoreDocument[]> {
    const { hits } = await this.cluster.searchAll({ ...this.request('desc'), query, size });
    return hits.hits.map((hit) => this.documentOf(hit));
  }

  /** `_doc` costs the cluster nothing to sort by, where `_id` would load every id into its heap. */
  private request(order: 'asc' | 'desc'): Fields {
    const { time, wanted, writerFields } = this.layout;
    return {
      sort: [{ [time]: { order, numeric_type: 'date', unmapped_type: 'date' } }, '_doc'],
      _source: wanted,
      docvalue_fields: writerFields.map(({ field }) => field),
      seq_no_primary_term: true,
    };
  }

  private documentOf({ _index, _id, _seq_no, _source: source = {}, fields, sort: [time, place] }: Hit): StoreDocument {
    const { layout } = this;
    this.bytesRead += layout.read(source, 'message')?.length ?? 0;
    return {
      id: _id,
      key: `${_index}/${_id}`,
      writer: keyOf(layout.writerFields.map(({ field }) => (fields?.[field]?.[0] as string | undefined) ?? null)),
      source,
      time,
      fraction: fractionOf(layout.read(source, 'time')),
      sequence: Number(layout.read(source, 'order')),
      arrival: arrivalOf(_id),
      inShard: _seq_no ?? place,
    };
  }
}
