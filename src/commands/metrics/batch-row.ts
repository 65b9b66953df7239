/** The figures of a batch line under names that stay the same across SGLang versions, and how `--every` joins each. */
export const FIGURES = {
  batches: 'sum',
  new_sequences: 'sum',
  new_tokens: 'sum',
  cached_tokens: 'sum',
  running: 'max',
  queue: 'max',
  pending_tokens: 'max',
  backlog_seconds: 'max',
  handshake_queue: 'max',
  transfer_queue: 'max',
  retracted_queue: 'max',
  used_tokens: 'max',
  kv_usage: 'max',
  preallocated_usage: 'max',
  throughput: 'mean',
  accept_length: 'mean',
  accept_rate: 'mean',
  ms_per_token: 'mean by tokens',
} as const;

export type Figure = keyof typeof FIGURES;
export const FIGURE_NAMES = Object.keys(FIGURES) as Figure[];

/** One batch line, or with `--every` those of one interval. */
export interface BatchRow {
  /** Milliseconds since 1970. Negative in a log without a clock. */
  time: number;
  worker: string;
  rank: string;
  phase: 'prefill' | 'decode';
  /** NaN where the line lacks one. */
  figures: Record<Figure, number>;
  /** The output tokens that `ms_per_token` stands for. */
  timedTokens: number;
  /** Fields that have no stable name, as the line spells them. */
  other: Record<string, string>;
  source: string;
  line: number;
  /** Its rank only repeats another's batches, as later pipeline stages do. */
  repeated: boolean;
}

export interface Spread {
  figure: Figure;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

export interface PhaseSpreads {
  worker: string;
  phase: BatchRow['phase'];
  batches: number;
  spreads: Spread[];
}
