// What a replay takes and gives. Times are in seconds.
import type { StepTime } from './step-times.js';

export interface Request {
  at: number;
  /** To be computed, so without the cached share. */
  tokens: number;
  /** As the caller sent it, which is what a proxy can see. */
  promptTokens: number;
  /** The length of its answer, in decode steps. */
  steps: number;
  /** Part of the traffic that is there without the overload too. */
  normal: boolean;
  /** The scheduler that it went to in the log. */
  scheduler: number;
}

export interface Server {
  /** With prefill and decode apart, answers go on while prompts are computed. Otherwise prefill goes first. */
  disaggregated: boolean;
  /** Whether --max-queued-requests exists and does anything. */
  canLimitQueue: boolean;
  /** Answers advance one step in each prefill pass. */
  mixedChunk: boolean;
  /** Some builds decode an answer to its end after its caller has left. */
  finishesAbandoned: boolean;
  workers: number;
  schedulersPerWorker: number;
  /** These two count only in PD. */
  decodeWorkers: number;
  decodersPerWorker: number;
  /** With DP attention, so many schedulers share --max-running-requests. */
  slotSharers: number;
  /** The share of a prompt that takes room in the pool. A shared prefix takes it once. */
  kvShare: number;
  /** The rest is for one scheduler. */
  tokensPerSecond: number;
  chunkTokens: number;
  maxQueued: number;
  slots: number;
  kvTokens: number;
  steps: readonly StepTime[];
}

/** A change to the deployment. */
export interface Scenario {
  maxInFlight?: number;
  /** Only prompts this long count against `maxInFlight`. */
  longPromptTokens?: number;
  maxQueued?: number;
  /** As --max-running-requests takes it. */
  maxRunning?: number;
  kvTokens?: number;
  workers?: number;
  decodeWorkers?: number;
}

export interface Callers {
  /** How long one waits for its whole answer. */
  patience: number;
  /** How often it tries again after a time-out or a 429. */
  retries: number;
}

export interface Replayed {
  /** Attempts, as are the next four. */
  requests: number;
  served: number;
  timedOut: number;
  refused: number;
  normalHurt: number;
  /** For a first token, or until the caller left. */
  worstWaitSeconds: number;
  /** Of those served, for the whole answer. */
  worstAnswerSeconds: number;
  peakInFlight: number;
  peakQueue: number;
  peakRunning: number;
  /** What a log that ends at the horizon would show: the longest wait for a first pass, and the work done. */
  shown: { worstQueueSeconds: number; started: number; generated: number };
  attempts: readonly Attempt[];
}

export interface Attempt {
  readonly request: Request;
  readonly at: number;
  outcome: 'served' | 'timedOut' | 'refused' | null;
  endedAt: number;
}

/** An attempt on its way through the servers. */
export interface Job extends Attempt {
  readonly retry: number;
  /** Its scheduler for prefill, and for decode. */
  readonly prefiller: number;
  readonly decoder: number;
  readonly counted: boolean;
  tokensLeft: number;
  /** The step of its decoder at which its answer ends. Negative before its first token. */
  lastStep: number;
  queue: { remove(job: Job): void } | null;
  /** It holds a place and KV room. */
  admitted: boolean;
  begun: boolean;
  aborted: boolean;
}

/** SGLang aborts a request this long after its caller has gone. */
export const ABORT_DELAY = 2;
