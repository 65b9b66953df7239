import { elapsed, type Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { ErrorContext, Match } from '../../model/observed.js';
import { copyString, copyLine } from '../../privacy/copy.js';
import type { WorkerState } from '../workers/worker.js';

/** A traceback takes kilobytes, and a log can have ten thousand matches. */
const MOST_KEPT = 256;
/** An error that comes again within this time is part of the same storm. */
const SAME_STORM = 120_000;
const NO_CONTEXT: ErrorContext = { traceback: [], batches: [], replies: [] };

/** Keeps what a bug report quotes, for the first match of each storm. */
export class ErrorContexts {
  private readonly kept: ErrorContext[] = [];

  open(entry: Entry, event: Event, worker: WorkerState, previous: Match | undefined): ErrorContext {
    if (previous?.run === worker.run && elapsed(previous.last, entry) < SAME_STORM) return { ...NO_CONTEXT };
    // The earliest and the latest are the likeliest to be asked for.
    if (this.kept.length >= MOST_KEPT) Object.assign(this.kept.splice(MOST_KEPT / 2, 1)[0] as ErrorContext, NO_CONTEXT);
    const errorContext = {
      traceback: event.kind === 'exception' ? event.printed.map(copyString) : [],
      batches: worker.lastBatches().map(copyLine),
      replies: worker.requests.lastReplies.map(copyLine),
    };
    this.kept.push(errorContext);
    return errorContext;
  }
}
