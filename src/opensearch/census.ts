// What the cluster counts for each writer in each step of time. No line is fetched for it.
import { keyOf, type Documents, type Labels, type TimeRange } from './documents.js';
import { allOf, anyOf, not, type Query, type TextQueries } from './queries.js';

/** Short enough that the shortest hang leaves a step empty. */
export const STEP = 20_000;
export const stepOf = (time: number): number => Math.floor(time / STEP);

/** To the cluster a number in a line is only a word, so it is asked whether a queue is none of those below a level. */
export const QUEUE_LEVELS = [2, 4, 8, 16, 32, 64];
const QUEUES = ['#queue-req', '#bootstrap-req', '#unbootstrapped-req', '#prealloc-req', '#transfer-req'];
const FULL_POOL = Array.from({ length: 11 }, (_, index) => `token usage: ${(0.9 + index / 100).toFixed(2)}`);
const INFERENCE = [
  '/v1/chat/completions',
  '/v1/completions',
  '/v1/embeddings',
  '/v1/responses',
  '"POST /generate',
  'uri=/generate',
];
const STATUS_FORMS = ['HTTP/1.1" ', 'HTTP/1.0" ', 'status_code='];
/** The kernel and systemd, which write about the servers on their host. */
const HOST_PROGRAM = /^(?:kernel|systemd|init\.scope)$|\/(?:kern\.log|dmesg|syslog|messages)$/;
/** The cluster allows 65,535 buckets in an answer. */
const BUCKETS_PER_PAGE = 20_000;
/** A request covers no more lines than this if it can help it, so that a week does not time out. */
const LINES_PER_SLICE = 5_000_000;
const SLICE_UNIT = 3_600_000;

export interface Cell {
  lines: number;
  /** Batch lines, without those of health probes. */
  prefill: number;
  decode: number;
  /** Inference requests that were answered with 200. */
  replies: number;
  fullPool: number;
  /** The highest of QUEUE_LEVELS that a line reached, and how many did. */
  queue: number;
  queueLines: number;
}

export interface CountedWriter {
  labels: Labels;
  host: string;
  /** `alone` is a complete server. `linked` is one side of a PD pair, a router, or a node that prints no batches. */
  kind: 'alone' | 'linked' | 'host' | 'foreign';
  /** By step, in order. A step without a line has none. */
  cells: Map<number, Cell>;
}

export const isOurs = ({ kind }: CountedWriter): boolean => kind === 'alone' || kind === 'linked';
export const batchesIn = (cell: Cell | undefined): number => (cell ? cell.prefill + cell.decode : 0);

export function withStatus(text: TextQueries, statuses: readonly number[]): Query {
  return text.words(...STATUS_FORMS.flatMap((form) => statuses.map((status) => `${form}${status}`)));
}

export interface CountedInterval extends TimeRange {
  lines: number;
}

/** The parts of the window that have lines. */
export async function slicesOf(documents: Documents, window: TimeRange): Promise<CountedInterval[]> {
  const histogram = { field: documents.layout.time, fixed_interval: `${SLICE_UNIT}ms`, min_doc_count: 1 };
  const { aggregations } = await documents.cluster.search<{ hours: { buckets: { key: number; doc_count: number }[] } }>(
    {
      size: 0,
      query: documents.within(window),
      aggs: { hours: { date_histogram: histogram } },
    },
  );
  const slices: CountedInterval[] = [];
  for (const { key, doc_count: lines } of aggregations?.hours.buckets ?? []) {
    const [open, to] = [slices.at(-1), Math.min(key + SLICE_UNIT, window.to)];
    if (open && open.lines + lines <= LINES_PER_SLICE) Object.assign(open, { to, lines: open.lines + lines });
    else slices.push({ from: Math.max(key, window.from), to, lines });
  }
  return slices;
}

interface Groups {
  groups: { after_key?: unknown; buckets: { key: Record<string, string | number | null>; doc_count: number }[] };
}

export class Census {
  readonly writers = new Map<string, CountedWriter>();

  constructor(
    private readonly documents: Documents,
    private readonly slices: readonly CountedInterval[],
  ) {}

  async take(text: TextQueries): Promise<void> {
    await this.count({ match_all: {} }, (cell, lines) => (cell.lines = lines));
    const probe = text.words('#new-token: 1, #cached-token: 0');
    await this.count(allOf(text.words('Prefill batch'), not(probe)), (cell, lines) => (cell.prefill = lines));
    await this.count(text.words('Decode batch'), (cell, lines) => (cell.decode = lines));
    await this.count(allOf(text.words(...INFERENCE), withStatus(text, [200])), (cell, lines) => (cell.replies = lines));
    await this.count(text.words(...FULL_POOL), (cell, lines) => (cell.fullPool = lines));
    for (const queue of QUEUE_LEVELS) {
      const shorter = (name: string): string[] => Array.from({ length: queue }, (_, length) => `${name}: ${length}`);
      const query = anyOf(QUEUES.map((name) => allOf(text.words(`${name}:`), not(text.words(...shorter(name))))));
      if (!(await this.count(query, (cell, queueLines) => Object.assign(cell, { queue, queueLines })))) break;
    }
    await this.findWriters(text);
  }

  /** Finds SGLang among the writers by what they print. Names prove nothing: a pod can be called anything. */
  async findWriters(text: TextQueries): Promise<void> {
    const writersOf = async (...phrases: string[]): Promise<Set<CountedWriter>> => {
      const found = new Set<CountedWriter>();
      await this.group(text.words(...phrases), false, (writer) => found.add(writer));
      return found;
    };
    const servers = await writersOf('Prefill batch', 'Decode batch');
    const paired = await writersOf(...QUEUES.slice(1), '#inflight-req');
    const others = await writersOf('sglang', 'sglang_router', 'smg', 'server_args=', 'Load weight begin', ...INFERENCE);
    for (const writer of this.writers.values()) {
      if (servers.has(writer)) writer.kind = paired.has(writer) ? 'linked' : 'alone';
      else if (writer.labels.some((label) => HOST_PROGRAM.test(label ?? ''))) writer.kind = 'host';
      else if (others.has(writer)) writer.kind = 'linked';
    }
  }

  /** Whether any line was counted. */
  private async count(query: Query, book: (cell: Cell, lines: number) => void): Promise<boolean> {
    let any = false;
    await this.group(query, true, ({ cells }, step, lines) => {
      const cell = cells.get(step) ?? {
        lines,
        prefill: 0,
        decode: 0,
        replies: 0,
        fullPool: 0,
        queue: 0,
        queueLines: 0,
      };
      cells.set(step, cell);
      book(cell, lines);
      any = true;
    });
    return any;
  }

  private async group(
    query: Query,
    byTime: boolean,
    visit: (writer: CountedWriter, step: number, lines: number) => void,
  ): Promise<void> {
    const { documents } = this;
    const { time, writerFields } = documents.layout;
    const sources = [
      // A composite needs a source, and the index may have no field that names a writer.
      { time: { date_histogram: { field: time, fixed_interval: byTime ? `${STEP}ms` : '365d' } } },
      ...writerFields.map(({ field }, index) => ({ [index]: { terms: { field, missing_bucket: true } } })),
    ];
    for (const slice of this.slices) {
      let after: unknown;
      do {
        const { aggregations } = await documents.cluster.search<Groups>({
          size: 0,
          query: documents.within(slice, query),
          aggs: { groups: { composite: { size: BUCKETS_PER_PAGE, sources, after } } },
        });
        const buckets = aggregations?.groups.buckets ?? [];
        for (const { key, doc_count: lines } of buckets)
          visit(
            this.writerOf(writerFields.map((_, index) => key[index] as string | null)),
            stepOf(Number(key.time)),
            lines,
          );
        after = buckets.length === BUCKETS_PER_PAGE ? aggregations?.groups.after_key : undefined;
      } while (after);
    }
  }

  private writerOf(labels: Labels): CountedWriter {
    const known = this.writers.get(keyOf(labels));
    if (known) return known;
    const { writerFields } = this.documents.layout;
    const host = labels.find((label, index) => label && writerFields[index]?.role === 'host') ?? '';
    const writer: CountedWriter = { labels, host, kind: 'foreign', cells: new Map() };
    this.writers.set(keyOf(labels), writer);
    return writer;
  }
}
