import { elapsed, type Entry } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { Scene, Sighting } from '../model/observed.js';
import { detach, keep } from '../text/keep.js';
import type { WorkerState } from './worker.js';

/** A traceback takes kilobytes, and a log can have ten thousand sightings. */
const MOST_KEPT = 256;
/** An error that comes again within this time is part of the same storm. */
const SAME_STORM = 120_000;

/** Keeps what a bug report quotes, for the first sighting of each storm. */
export class Scenes {
  private readonly kept: Scene[] = [];

  open(entry: Entry, event: Event, worker: WorkerState, previous: Sighting | undefined): Scene {
    if (previous?.run === worker.run && elapsed(previous.last, entry) < SAME_STORM)
      return { traceback: [], batches: [] };
    // The earliest and the latest are the likeliest to be asked for.
    if (this.kept.length >= MOST_KEPT)
      Object.assign(this.kept.splice(MOST_KEPT / 2, 1)[0] as Scene, { traceback: [], batches: [] });
    const scene = {
      traceback: event.kind === 'exception' ? event.printed.map(detach) : [],
      batches: worker.lastBatches().map(keep),
    };
    this.kept.push(scene);
    return scene;
  }
}
