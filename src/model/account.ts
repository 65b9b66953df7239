/** What one scheduler did in one second in which it printed anything. Counts are sums, and levels are the last or the peak. */
export interface Slice {
  /** Of its last line. */
  time: number;
  passes: number;
  /** Requests that left the queue for a batch. */
  started: number;
  computedTokens: number;
  /** Of those, in passes that are seen to start a request. The rest go on with one long prompt. */
  startingTokens: number;
  cachedTokens: number;
  /** The last levels. `waiting` counts every queue before compute, and `handshakes` is the PD part of it. */
  waiting: number;
  handshakes: number;
  pendingTokens: number;
  /** The peaks. */
  running: number;
  kvUsage: number;
  backlogSeconds: number;
  /** The best speed that a pass printed. Idle time is in it, so the true speed is no lower. */
  printedRate: number;
  /** Requests that certainly left the queue without being computed. */
  dropped: number;
  /** Large passes that followed each other with nothing between: they show the speed of prefill itself. */
  fullTokens: number;
  fullSeconds: number;
  generatedTokens: number;
  /** Stretches between decode lines with no idle time in them, and the prompt tokens computed meanwhile. */
  steadySteps: number;
  steadySeconds: number;
  steadyPrefillTokens: number;
  /** The running requests, summed over those steps. */
  steadyRunning: number;
  /** The peak of the KV tokens in use. */
  usedTokens: number;
  /** From the request log, refused ones too. It names no rank, so a worker with DP ranks has none. */
  arrived: number;
  /** Answers and their output tokens, from the time stats or the request log. All are booked to the first scheduler. */
  finished: number;
  finishedTokens: number;
  /** The worker's good replies, and its 503s. They are all booked to its first scheduler. */
  replies: number;
  refusals: number;
}

/** The account of one scheduler's work: what was computed, what waited and what was dropped. */
export interface Account {
  readonly rank: string;
  /** In order of time. Of a long log only the eventful, the busiest and the latest stretches are kept. */
  slices(from: number, to: number): Slice[];
}
