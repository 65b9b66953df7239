import type { Event } from '../../model/event.js';
import type { HeadMatch } from '../lines/head-finder.js';

/** A cursor over the first lines of a block. */
export interface ScoutedLines {
  /** Moves to the next line. False when the scout got no further. */
  next(): boolean;
  /** Where the line's newline is in the block. */
  readonly end: number;
  /** ASCII without escape codes, carriage returns or NULs. Only such a line has a head. */
  readonly plain: boolean;
  readonly head: HeadMatch | null;
  /** What the message behind that head says, if it is one of the common ones. */
  readonly event: Event | null;
}

/** A block in the scout's hands. It holds until `lead` more have been offered. */
export interface Offer {
  /** A copy. */
  readonly block: Buffer;
  /** Never waits: it gives null when the block has not been scouted yet. */
  report(): ScoutedLines | null;
}

/**
 * Reads ahead of the tracker, and finds out what a line's own bytes say. Its reports only save work: a block without one
 * gives the same entries and events.
 */
export interface Scout {
  /** How many blocks may be on offer at once. */
  readonly lead: number;
  /** The block begins at the start of a line. Null when the scout will not look at it. */
  offer(block: Buffer): Offer | null;
  stop?(): void;
}
