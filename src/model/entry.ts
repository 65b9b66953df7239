import type { PodFact } from './pod.js';

/**
 * A way of counting time. What its stamps mean in UTC is known only once every source has been read. Each host has its
 * own, and gets a new one when its stamps jump, so one worker's lines may be on several.
 */
export interface Clock {
  /** `local` has no zone, `router` is UTC by convention, and `none` merely counts lines. */
  readonly kind: 'utc' | 'local' | 'router' | 'none';
  resolve: (stamp: number) => number;
  /** The tracker shows it each of its lines. What they say tells how it stands to the other clocks. */
  witness(entry: Entry, event: { kind: string }): void;
}

export interface Moment {
  clock: Clock;
  stamp: number;
  /** Position among all lines read. It orders lines that share a stamp. */
  order: number;
}

/** A line that can be quoted as evidence. */
export interface LogLine extends Moment {
  source: string;
  line: number;
  text: string;
  /** For a line from a log store. */
  documentId?: string;
  /** For what a scrape of the metrics shows. Its `line` only tells it from other scrapes. */
  query?: string;
}

/** Lines of one writer that a log store counted, and that were not fetched. */
export interface Skipped {
  /** Batch lines. */
  prefill: number;
  decode: number;
  /** Inference requests that were answered with 200. */
  replies: number;
}

/** Who wrote a line, as far as its envelope says. */
export interface Origin {
  /** Equal for all processes of one unit, pod, ident or file. */
  readonly key: string;
  readonly host: string;
  readonly name: string;
  /** 0 when unknown. */
  readonly pid: number;
}

/** One message, out of its envelope. `text` still has SGLang's own prefix; `message` does not. */
export interface Entry extends LogLine {
  origin: Origin;
  message: string;
  /** The rank tags as printed, such as `DP1 TP1`. Empty when there are none. */
  rank: string;
  prefix: 'server' | 'router' | 'none';
  /** For a line of a pod's status, whose meaning only the lines around it give. */
  fact?: PodFact;
  /** Whether it lies outside `--since` and `--until`, when either is given. Such a line is known, but not reported. */
  outside?: boolean;
}

/** For a time that is in UTC already. */
export const RESOLVED: Clock = { kind: 'utc', resolve: (stamp) => stamp, witness() {} };

/** Milliseconds since 1970 UTC. Negative in a log without a clock, where only order and nearness mean anything. */
export function timeOf(moment: Moment): number {
  return moment.clock.resolve(moment.stamp);
}

/** For use while lines are read, when different clocks cannot be compared yet: those give NaN. */
export function elapsed(from: Moment, to: Moment): number {
  return from.clock === to.clock ? to.stamp - from.stamp : NaN;
}

export function momentOf({ clock, stamp, order }: Moment): Moment {
  return { clock, stamp, order };
}
