import type { LogLine } from './entry.js';
import type { PodFact } from './pod.js';

export type PdRole = 'prefill' | 'decode';

/** A Prefill or Decode batch line. A field that the line lacks is NaN. */
export interface Batch {
  kind: 'batch';
  phase: 'prefill' | 'decode';
  /** Set when the fields show that the server is one side of a PD pair. */
  role: PdRole | null;
  /** 2026 builds print the line when its pass is over, and earlier ones when it begins. */
  timesOwnPass: boolean;
  newSequences: number;
  newTokens: number;
  cachedTokens: number;
  running: number;
  queue: number;
  pendingTokens: number;
  /** The fullest of the next three pools. */
  kvUsage: number;
  fullUsage: number;
  swaUsage: number;
  mambaUsage: number;
  preallocatedUsage: number;
  usedTokens: number;
  /** Requests waiting for the PD handshake: prefill's bootstrap queue or decode's prealloc queue. */
  handshakeQueue: number;
  /** Requests whose KV is under way: prefill's inflight queue or decode's transfer queue. */
  transferQueue: number;
  throughput: number;
  /** Tokens for each step of speculative decoding. */
  acceptLength: number;
  /**
   * Only for a batch that was worked out from the metrics, whose `newSequences` counts each request once. It is `pure`
   * when the other phase did nothing between the two scrapes.
   */
  measured: 'pure' | 'mixed' | null;
}

export interface TransferFailure {
  kind: 'transfer';
  side: PdRole;
  stage: 'handshake' | 'transfer';
  /** A string, because rooms exceed JavaScript's safe integers. Empty when the line is cut. */
  room: string;
  rid: string;
  reason: string;
}

/** An access line of a server, or the router's line for a finished request. */
export interface Response {
  kind: 'response';
  from: 'server' | 'router';
  status: number;
  /** False for probes, metrics and admin calls. */
  inference: boolean;
  /** `/health` or `/health_generate`. */
  probe: boolean;
}

export interface RouterMessage {
  kind: 'router';
  level: 'info' | 'warn' | 'error';
  text: string;
}

export type ConfigValue = string | number | boolean | null;
/** Start-up arguments by their Python names. Values that might be secret are never in it. */
export type Config = Readonly<Record<string, ConfigValue>>;

export interface Launch {
  kind: 'launch';
  config: Config;
}

export interface Milestone {
  kind: 'milestone';
  stage: 'loading' | 'preparing' | 'ready';
}

export interface UnitChange {
  kind: 'unit';
  unit: string;
  action: 'started' | 'stopping' | 'exited' | 'restarting' | 'other';
  restartCounter: number;
}

export interface PythonException {
  kind: 'exception';
  /** Empty when the traceback is cut before its last line. */
  type: string;
  /** The exception line, from its type onward. */
  text: string;
  /** `path:function`, outermost first. */
  frames: readonly string[];
  /** Its lines as they were printed, from the first of its chain. */
  printed: readonly string[];
  /** The source line of the innermost frame. It is all that a bare `AssertionError` has to say. */
  statement: string;
  /** The line that opened the traceback, or the first of a chain. */
  header: LogLine | null;
  rank: string;
  /** SGLang said that the process dies of it. */
  fatal: boolean;
  /** Python or the logger said that the program carries on. */
  handled: boolean;
  /** The earlier exceptions of its chain, each with the line that it ended on. */
  causes: readonly { exception: PythonException; logLine: LogLine }[];
}

/** A line of the request log or the time stats. It may hold a prompt, so no rule sees it. */
export interface RequestLine {
  kind: 'request';
  /** Null for a health probe, and for a line that tells of neither end of a request. */
  stage: 'received' | 'finished' | 'time-stats' | null;
  outputTokens: number;
}

/** `noise` is the inside of a traceback or a dump. No rule sees it. */
export interface Plain {
  kind: 'kernel' | 'other' | 'noise' | 'unparsed-batch';
  /** Noise that shows its writer to be SGLang. */
  ours?: true;
}

export type Event =
  | Batch
  | TransferFailure
  | Response
  | RouterMessage
  | Launch
  | Milestone
  | UnitChange
  | PodFact
  | RequestLine
  | PythonException
  | Plain;
