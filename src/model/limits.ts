/** Past a limit the tool truncates and says so. docs/inputs.md lists them. */
export const LIMITS = {
  lastBatches: 6,
  lastReplies: 3,
  weightUpdates: 8,
  lineBytes: 1024 * 1024,
  /** How far into a line rules look. */
  matchChars: 4000,
  tracebackLines: 5000,
  workers: 10_000,
  ranksPerWorker: 1024,
  runsPerWorker: 500,
  distinctRequests: 1_500_000,
  /** In one field of a batch line. More than that is another writer's digits that ran into it. */
  requestsAtOnce: 1_000_000,
  templates: 1000,
  matches: 10_000,
  episodes: 2000,
} as const;
