import { setTimeout as sleep } from 'node:timers/promises';
import { Client, errors } from '@opensearch-project/opensearch';
import { Login } from '../privacy/login.js';
import { formatDuration, plural } from '../text/wording.js';
import type { Fields } from '../input/envelopes/journal-fields.js';
import { lookUp } from '../input/envelopes/store-record.js';
import { LOGIN_VARIABLES, type Address } from './address.js';

/** It only has to last from one request to the next. */
const KEEP_ALIVE = '5m';
/** Milliseconds to wait after each 429. */
const BACK_OFF = [200, 600, 1800];
/** A cluster that has stopped answering is not waited for again, as the point in time expires by itself. */
const CLOSING_TIMEOUT = 2000;
/** Index names go in the request line, of which the cluster takes 4 KB. */
const LONGEST_NAMES = 3500;
const MOST_INDEXES = 10_000;
const TOO_MANY_SHARDS = /too many Point In Time contexts/i;
const FEWER_SHARDS = 'Narrow --since and --until, or name fewer indexes.';

export interface Hit {
  _index: string;
  _id: string;
  _seq_no?: number;
  _source?: Fields;
  fields?: Record<string, unknown[]>;
  sort: [time: number, place: number];
}

interface Shards {
  total: number;
  successful: number;
  failed: number;
  failures?: unknown[];
}

export interface Answer<Aggregations = unknown> {
  pit_id?: string;
  timed_out?: boolean;
  _shards: Shards;
  hits: { hits: Hit[] };
  /** Missing when no shard answered. */
  aggregations?: Aggregations;
}

/** For each field, its types in the indexes. */
export type Capabilities = Record<string, Record<string, { searchable: boolean; aggregatable: boolean }>>;

interface Indexes {
  indexes: { buckets: { key: string; doc_count: number }[] };
}

type StoreRequest = Promise<{ body: unknown }> & { abort?: () => void };

/** Every request that is made of OpenSearch. None of them writes. */
export class Cluster {
  /** Why an answer so far was incomplete. What it held is still used. */
  incomplete: string | null = null;
  private readonly client: Client;
  private readonly login = new Login('OPENSEARCH');
  private pointInTime = '';

  constructor(
    private readonly address: Address,
    private readonly timeoutSeconds: number,
    private readonly signal?: AbortSignal,
  ) {
    const { headers } = this.login;
    const requestTimeout = timeoutSeconds * 1000;
    this.client = new Client({ node: address.node, headers, requestTimeout, maxRetries: 0, suggestCompression: true });
  }

  async fields(): Promise<Capabilities> {
    const { index } = this.address;
    const { fields } = await this.send<{ fields?: Capabilities }>(() =>
      this.client.fieldCaps({ index, fields: '*', allow_no_indices: false }),
    );
    if (!fields) throw new Error('the answer is not from OpenSearch. Give the address of its API, usually port 9200.');
    return fields;
  }

  /**
   * From now on `search` sees the same documents, whatever is written or rolled over meanwhile. A node allows points in
   * time on 300 shards, so only the indexes with a match for `query` are held. False when there is none.
   */
  async freeze(query: Fields): Promise<boolean> {
    const index = await this.indexesWith(query);
    if (index.length === 0) return false;
    const answer = await this.send<Answer>(() =>
      this.client.createPit({ index, keep_alive: KEEP_ALIVE, allow_partial_pit_creation: true }),
    );
    this.pointInTime = answer.pit_id ?? '';
    this.noteLosses(answer);
    return true;
  }

  async search<Aggregations>(request: Fields): Promise<Answer<Aggregations>> {
    const pit = { id: this.pointInTime, keep_alive: KEEP_ALIVE };
    const answer = await this.searchIn<Aggregations>(undefined, { ...request, pit });
    this.pointInTime = answer.pit_id ?? this.pointInTime;
    return answer;
  }

  /** Every index of the pattern, as it is now. */
  searchAll(request: Fields): Promise<Answer> {
    return this.searchIn([this.address.index], request);
  }

  async close(): Promise<void> {
    if (this.pointInTime)
      await this.client
        .deletePit({ body: { pit_id: [this.pointInTime] } }, { requestTimeout: CLOSING_TIMEOUT })
        .catch(() => null);
    await this.client.close();
  }

  private async indexesWith(query: Fields): Promise<string[]> {
    const count = async (index: string[]): Promise<{ names: string[]; lines: number }> => {
      const aggs = { indexes: { terms: { field: '_index', size: MOST_INDEXES } } };
      const { aggregations } = await this.searchIn<Indexes>(index, { size: 0, query, aggs });
      const buckets = aggregations?.indexes.buckets ?? [];
      return { names: buckets.map(({ key }) => key), lines: buckets.reduce((sum, each) => sum + each.doc_count, 0) };
    };
    const pattern = [this.address.index];
    const { names } = await count(pattern);
    if (names.length === 0 || names.join() === pattern.join()) return names;
    if (encodeURIComponent(names.join()).length > LONGEST_NAMES) return pattern;
    // An alias may show only some of its indexes' documents. It is counted last, since the indexes grow meanwhile.
    return (await count(names)).lines > (await count(pattern)).lines ? pattern : names;
  }

  private async searchIn<Aggregations>(index: string[] | undefined, request: Fields): Promise<Answer<Aggregations>> {
    const body = { ...request, track_total_hits: false };
    // The cluster is told of the limit too, so that it does not work on for nobody.
    const limit = `${Math.ceil(this.timeoutSeconds) + 1}s`;
    const answer = await this.send<Answer<Aggregations>>(() =>
      this.client.search({ index, body, cancel_after_time_interval: limit }),
    );
    this.noteLosses(answer);
    return answer;
  }

  private noteLosses({ timed_out: timedOut, _shards: { total, successful, failed, failures } }: Answer): void {
    // A shard that has no copy on any node is not counted as failed.
    const lost = Math.max(failed, total - successful);
    const reason = this.login.quote(lookUp(failures?.[0], 'reason.reason'));
    const cure = TOO_MANY_SHARDS.test(reason) ? FEWER_SHARDS : 'Check _cluster/health, and run it again.';
    if (lost > 0) this.incomplete ??= `${lost} of ${plural(total, 'shard')} failed${reason}. ${cure}`;
    if (timedOut) this.incomplete ??= 'the search timed out in the cluster. Narrow --since and --until.';
  }

  private async send<Body>(start: () => StoreRequest, pauses = BACK_OFF): Promise<Body> {
    const { signal } = this;
    signal?.throwIfAborted();
    const request = start();
    const abort = (): void => request.abort?.();
    signal?.addEventListener('abort', abort);
    try {
      return (await request).body as Body;
    } catch (error) {
      const busy = error instanceof errors.ResponseError && error.statusCode === 429;
      // The client's error holds the request's headers, so it is not kept as the cause.
      // eslint-disable-next-line preserve-caught-error
      if (!busy || pauses.length === 0) throw new Error(this.explain(error));
    } finally {
      signal?.removeEventListener('abort', abort);
    }
    await sleep(pauses[0], null, { signal });
    return this.send(start, pauses.slice(1));
  }

  private explain(error: unknown): string {
    if (error instanceof errors.TimeoutError)
      return `timed out after ${formatDuration(this.timeoutSeconds)} without an answer. Narrow --since and --until, or raise --store-timeout.`;
    if (!(error instanceof errors.ResponseError)) {
      const { message } = error as Error;
      const cure = /certificate/i.test(message)
        ? "Name the file of the cluster's CA in NODE_EXTRA_CA_CERTS."
        : 'Check the host, the port, and whether it is http or https.';
      return `no answer from the cluster${this.login.quote(message)}. ${cure}`;
    }
    const { statusCode: status, body } = error;
    const cause = (lookUp(body, 'error.root_cause') as unknown[] | undefined)?.[0] ?? lookUp(body, 'error');
    const type = lookUp(cause, 'type');
    if (status === 401) return `the login was refused (401). Check ${LOGIN_VARIABLES}.`;
    if (status === 403)
      return 'access was refused (403). The login needs the permissions read and point_in_time_full_access on this index.';
    if (status === 429) return 'the cluster is too busy (429). Try again later, or narrow --since and --until.';
    if (status === 408 || status === 504) return `the search timed out (${status}). Narrow --since and --until.`;
    if (type === 'index_not_found_exception')
      return `there is no index ${this.address.index}. _cat/indices lists those that exist.`;
    const cure =
      status >= 500 || type === 'search_context_missing_exception'
        ? 'Check _cluster/health, and run it again.'
        : 'Check that this is the API of OpenSearch 2.4 or later, and any --store-filter.';
    return `the cluster answered ${status}${this.login.quote(lookUp(cause, 'reason') ?? cause)}. ${cure}`;
  }
}
