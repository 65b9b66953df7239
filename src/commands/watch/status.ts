import type { Analysis, Evidence, Incident, WorkerSummary } from '../../model/analysis.js';

/** One thing that `watch` announces. It is also the shape of its JSON lines. */
export interface WatchEvent {
  event:
    | 'warning-opened'
    | 'warning-cleared'
    | 'incident-opened'
    | 'incident-revised'
    | 'incident-recovered'
    | 'incident-relapsed'
    | 'incident-withdrawn';
  /** The cause or warning. */
  id: string;
  state: 'open' | 'cleared' | Incident['state'] | 'withdrawn';
  /** When the log showed it. Null when the log has no clock. */
  time: string | null;
  worker: string;
  summary: string;
  /** Counts from 1, and stays with an incident when its cause is revised. */
  incident?: number;
  previousId?: string;
  start?: string | null;
  action?: string;
  team?: NonNullable<Incident['team']>;
  evidence?: Evidence;
  /** It comes from lines that were there before the watch began, so it is no news. The watcher sets this. */
  replayed?: boolean;
}

export interface WatchedWorker extends WorkerSummary {
  /** It had work waiting, and has printed no batch since for too long. */
  silent: boolean;
  lastLineAgeSeconds: number;
  /** The peak of each ten seconds, oldest first. Null where no line gave one. */
  recentBacklog: (number | null)[];
  recentCacheHitShare: number | null;
  newTokens: number;
  cachedTokens: number;
  runningSeconds: number;
  timedTokens: number;
}

export interface OpenWarning {
  id: string;
  worker: string;
  summary: string;
}

/** The present, as the live view and the Prometheus metrics show it. */
export interface WatchStatus {
  analysis: Analysis;
  workers: WatchedWorker[];
  /** Announced, and not yet recovered. */
  incidents: Incident[];
  warnings: OpenWarning[];
  recentChanges: readonly WatchEvent[];
  /** Old lines are still being read, so the rest describes some time in the past. */
  replaying: boolean;
  incidentsOpened: number;
  lines: number;
  /** Counted from the start of the watch while no line has come. */
  lastLineAgeSeconds: number;
}
