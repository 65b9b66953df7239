import type { Analysis, Incident } from '../../model/analysis.js';
import type { TransferFailure } from '../../model/event.js';

/** What one line says about one request. It never holds the line's text, which may have a prompt in it. */
export interface RequestMention {
  kind: 'received' | 'finished' | 'timed' | 'failed' | 'mentioned';
  /** Either id is empty when the line lacks it. */
  rid: string;
  room: string;
  summary: string;
  /** Measured by SGLang, in seconds, by the name of the stage. */
  waits: Record<string, number>;
  /** Of a failed transfer. The JSON leaves it out. */
  details?: Pick<TransferFailure, 'side' | 'stage'>;
}

export interface Citation {
  source: string;
  line: number;
}

/** A worker's last batch line before a step. */
export interface BacklogThen extends Citation {
  worker: string;
  time: string | null;
  queue: number | null;
  pendingTokens: number | null;
  backlogSeconds: number | null;
  handshakeQueue: number | null;
  transferQueue: number | null;
}

export interface TraceStep extends RequestMention, Citation {
  time: string | null;
  worker: string;
  ranks: string[];
  /** How many lines were folded into it. The citation is of the first. */
  lines: number;
  backlog: BacklogThen[];
}

export interface Trace {
  rooms: string[];
  rids: { rid: string; worker: string }[];
  steps: TraceStep[];
  /** Lines beyond the limit on steps. */
  omittedLines: number;
  /** The incident that was under way during one of its steps. */
  incident: Pick<Incident, 'rootCause' | 'state' | 'start' | 'end'> | null;
}

export interface Candidate {
  id: string;
  kind: 'room' | 'rid';
  time: string | null;
  worker: string;
  summary: string;
}

export type TraceResult = { analysis: Analysis } & (
  | { outcome: 'found'; trace: Trace }
  | { outcome: 'ambiguous'; candidates: Candidate[]; more: boolean }
  | { outcome: 'unknown'; mentions: number }
);
