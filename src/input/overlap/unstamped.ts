import type { Entry } from '../../model/entry.js';
import { TRIAL_LINES } from './trial.js';

const ROUTER_LINE = /\b(?:smg|sgl_model_gateway|sglang_router\w{0,8})::/;
/** No two requests share both an id and a latency. */
const RESPONSE = /request_id=.*\blatency=\d/;
/** Some 40 MB of fingerprints. */
const MAX_LINES = 1_000_000;

/** Loading the module would delay every small log. */
const hashOf = (text: string): number =>
  process.getBuiltinModule('node:crypto').hash('sha1', text, 'buffer').readUIntLE(0, 6);

/** Finds the copy of a router's log that has no stamps to go by. Its responses show it, and the lines around them follow. */
export class UnstampedCopies {
  private readonly held: Entry[] = [];
  private readonly responses = new Set<number>();
  private inCopy = false;

  /** `seen` is shared by all sources. It says which of them first had a line. */
  constructor(
    private readonly seen: Map<number, string>,
    private readonly pass: (entry: Entry) => void,
    private readonly drop: (entry: Entry) => void,
  ) {}

  /** False when the line is new, and the caller's to pass on. */
  take(entry: Entry): boolean {
    const { text, source } = entry;
    const print = ROUTER_LINE.test(text) ? hashOf(text) : null;
    const first = print === null ? undefined : this.seen.get(print);
    if (print === null || first === undefined) {
      this.release();
      if (print !== null) this.inCopy = false;
      if (print !== null && this.seen.size < MAX_LINES) this.seen.set(print, source);
      return false;
    }
    this.held.push(entry);
    // Within one source, one response that repeats may be a caller who always gives the same id.
    if (RESPONSE.test(text)) this.inCopy ||= first !== source || this.responses.add(print).size > 1;
    if (this.inCopy) this.held.splice(0).forEach(this.drop);
    else if (this.held.length >= TRIAL_LINES) this.release();
    return true;
  }

  release(): void {
    if (this.held.length > 0) this.held.splice(0).forEach(this.pass);
    if (this.responses.size > 0) this.responses.clear();
  }
}
