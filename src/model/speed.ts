import type { LogLine } from './entry.js';
import type { Batch, ConfigValue } from './event.js';

export type Phase = Batch['phase'];

export interface CurvePoint {
  /** Running requests of one scheduler, or the tokens of a prefill pass. */
  size: number;
  /** The median time of one uninterrupted decode step, or of one prefill pass. */
  ms: number;
  /** The share by which the quartiles lie above and below their geometric mean. */
  scatter: number;
  lines: number;
  /** Null when the lines do not say whether a CUDA graph ran it. */
  inGraph: boolean | null;
  /** Tokens that a step yields for each request. Only with speculative decoding. */
  acceptLength?: number;
  /** Tokens in the KV pool for each running request. */
  context?: number;
}

/** Points are in order of size. */
export interface SpeedCurve {
  decode: CurvePoint[];
  prefill: CurvePoint[];
  schedulers: number;
}

export type SpeedVerdict = 'slower' | 'faster' | 'same' | 'unknown';

export interface SpeedRow {
  phase: Phase;
  /** Of all schedulers together, where their number differs. */
  size: number;
  /** For a token, not a step, where speculative decoding differs. */
  beforeMs: number;
  afterMs: number;
  verdict: SpeedVerdict;
}

export interface SpeedComparison {
  verdict: SpeedVerdict;
  reason: string;
  rows: SpeedRow[];
}

export interface SetupChange {
  /** `model`, `release`, `GPUs` or a flag. */
  what: string;
  before: ConfigValue;
  after: ConfigValue;
}

/** Lines of like size and like time. The other figures are sums over them. */
export interface TimeBin {
  lines: number;
  ms: number;
  size: number;
  acceptLength: number;
  context: number;
}

/** The lines of one size of batch. `interrupted` decode lines have prefill or idle time in them. */
export interface SizeTally {
  readonly kind: Phase | 'interrupted';
  readonly sample: LogLine;
  readonly bins: Map<number, TimeBin>;
  lines: number;
  /** The sum of the logarithms of their times. */
  logMs: number;
}
