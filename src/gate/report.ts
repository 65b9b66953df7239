import type { Evidence } from '../model/analysis.js';
import type { ConfigValue } from '../model/event.js';

export type Status = 'passed' | 'failed' | 'inconclusive';

/** One key of an expectation that the replay did not meet. */
export interface Difference {
  key: string;
  expected: string;
  actual: string;
}

/** One check of a run, or one replayed case. */
export interface Result {
  /** A cause id, a budget's flag or a case's folder. */
  id: string;
  status: Status | 'waived';
  message: string;
  worker?: string;
  observed?: number;
  limit?: number;
  evidence: Evidence[];
  differences?: Difference[];
  /** The expectation file of a case. */
  file?: string;
}

export interface Comparison {
  baseline: string;
  rows: { label: string; before: string; after: string; change: string }[];
  flags: { worker: string; flag: string; before: ConfigValue; after: ConfigValue }[];
}

/** What `check` and `test` found. Every output format is a function of this. */
export interface GateReport {
  schemaVersion: 1;
  command: 'check' | 'test';
  status: Status;
  results: Result[];
  comparison: Comparison | null;
  /** What the reader should know, though it fails nothing. */
  notes: string[];
}

const WORST_FIRST = ['failed', 'inconclusive', 'waived', 'passed'] as const;

export function cannotTell(id: string, message: string): Result {
  return { id, status: 'inconclusive', message, evidence: [] };
}

/** A failure outranks missing evidence: more of the log would not undo it. */
export function buildReport(
  command: GateReport['command'],
  results: readonly Result[],
  notes: string[] = [],
  comparison: Comparison | null = null,
): GateReport {
  const sorted = results.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const worst = sorted[0]?.status ?? 'inconclusive';
  return {
    schemaVersion: 1,
    command,
    status: worst === 'waived' ? 'passed' : worst,
    results: sorted,
    comparison,
    notes,
  };
}
