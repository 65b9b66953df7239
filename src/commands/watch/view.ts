import type { Analysis } from '../../model/analysis.js';
import type { Worker } from '../../model/observed.js';

/** What the trackers are shown at each evaluation. Times are the log's, in milliseconds. */
export interface View {
  analysis: Analysis;
  /** A worker's name can change as others appear, so what is remembered is the worker itself. */
  workers: ReadonlyMap<string, Worker>;
  /** How many findings the analysis had to weigh. */
  findings: number;
  episodes: number;
  /** Requests that their callers cancelled. One or two are no news. */
  cancels: number;
  now: number;
  /** No more lines will come, so there is nothing to wait for. */
  final: boolean;
}
