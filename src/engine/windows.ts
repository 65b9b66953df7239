// Every span of time that the engine goes by, in milliseconds. A link's own window is part of the link.
import type { Strength } from '../model/recognition.js';

/**
 * Lines of one failure come out in any order within a moment, so the one that says more is counted as earlier. A
 * secondary one can come well before the error itself: a peer sees the socket close while the traceback is still being written.
 */
export const HEAD_START: Record<Strength, number> = {
  explicit: 3000,
  byFrames: 2000,
  generic: 1000,
  secondary: -15_000,
};
/** Stamps count whole seconds, and the clocks of two hosts differ a little. */
export const CLOCK_SLACK = 3000;
/** A kernel line is about this moment, but a server may take a minute to notice. */
export const KERNEL_REACH = 60_000;
/** A worker that still works this long after a kernel line was not struck by it. */
export const KERNEL_GRACE = 10_000;
/** The same for a peer's failure, which is noticed only at the next heartbeat or transfer. */
export const PEER_GRACE = 60_000;
/** How long a server that never comes back is held to explain the trouble around it. */
export const LONGEST_OUTAGE = 1_800_000;
/** Other ranks work on for a moment after one has failed. Work later than this shows that the error was survived. */
export const WORKED_ON = 5000;
/** How long no failure must follow before an incident is over, at the least and at the most. */
export const SHORTEST_CALM = 15_000;
export const LONGEST_CALM = 240_000;
/** Trouble this close to the last line counts as continuing to the end. */
export const NEAR_THE_END = 60_000;
/** How far before an unexplained failure an unknown error may hold its reason. NCCL's timeout is this long. */
export const LOOK_BACK = 600_000;
