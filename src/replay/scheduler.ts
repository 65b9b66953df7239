// A model of SGLang's scheduler, in two halves: a unified server has both, and a PD server one. Times are in seconds.
import { MinHeap } from '../util/min-heap.js';
import type { Job, Server } from './model.js';
import { stepSeconds } from './step-times.js';

/** The scheduler admits a request when there is room for its prompt and about this share of its answer. */
const RESERVED_SHARE = 0.7;

/** First in, first out. A job whose caller has left is taken out where it stands. */
export class Queue {
  length = 0;
  private readonly jobs: Job[] = [];
  private head = 0;

  get first(): Job | undefined {
    while (this.head < this.jobs.length && this.jobs[this.head]?.queue !== this) this.head++;
    return this.jobs[this.head];
  }

  push(job: Job): void {
    this.jobs.push(job);
    job.queue = this;
    this.length++;
  }

  remove(job: Job): void {
    job.queue = null;
    this.length--;
  }
}

/** The running set, with its slots and its KV pool. All its answers advance together, one token a step. */
export class Decoder {
  /** In PD: requests that wait for room for their KV, and those whose KV has come and that wait for a slot. */
  readonly unreserved = new Queue();
  readonly ready = new Queue();
  running = 0;
  /** Steps, summed over requests. */
  generated = 0;
  /** Prefill goes first. */
  paused = false;
  private admitted = 0;
  private heldTokens = 0;
  private steps = 0;
  private now = 0;
  private readonly answers = new MinHeap<Job>(({ lastStep }) => lastStep);

  constructor(private readonly server: Server) {}

  /** PD's decode takes in more requests than it has slots for, while those are few. */
  hasRoomFor(job: Job): boolean {
    const { slots, kvTokens, disaggregated } = this.server;
    const places = disaggregated && slots <= 32 ? 3 * slots : slots;
    return this.admitted === 0 || (this.admitted < places && this.heldTokens + this.tokensOf(job) <= kvTokens);
  }

  admit(job: Job): void {
    job.admitted = true;
    this.admitted++;
    this.heldTokens += this.tokensOf(job);
  }

  start(job: Job): void {
    job.lastStep = this.steps + job.request.steps;
    this.running++;
    this.answers.push(job);
  }

  release(job: Job): void {
    if (!job.admitted) return;
    job.admitted = false;
    this.admitted--;
    this.heldTokens -= this.tokensOf(job);
    if (job.lastStep >= 0) this.running--;
  }

  advance(time: number): void {
    if (!this.paused && this.running > 0) this.step((time - this.now) / stepSeconds(this.server.steps, this.running));
    this.now = time;
  }

  step(count: number): void {
    this.steps += count;
    this.generated += count * this.running;
  }

  /** When its next answer ends, if nothing happens before. */
  nextEnd(): number {
    const job = this.nextToEnd();
    if (!job || this.paused) return Infinity;
    return this.now + Math.max(job.lastStep - this.steps, 0) * stepSeconds(this.server.steps, this.running);
  }

  nextToEnd(): Job | undefined {
    while (this.answers.first?.admitted === false) this.answers.shift();
    return this.answers.first;
  }

  hasEnded(job: Job): boolean {
    return job.lastStep <= this.steps;
  }

  private tokensOf({ request }: Job): number {
    return this.server.kvShare * request.promptTokens + RESERVED_SHARE * request.steps;
  }
}

/** The waiting queue, computed in passes of at most one chunk. */
export class Prefiller {
  readonly queue = new Queue();
  pass: { endsAt: number; completes: Job[] } | null = null;
  private chunked: Job | null = null;

  constructor(private readonly server: Server) {}

  /** `admits` takes a request into the batch, or says that there is no room for it. */
  formPass(now: number, admits: (job: Job) => boolean): void {
    const { queue, server } = this;
    const completes: Job[] = [];
    let room = server.chunkTokens;
    if (this.chunked?.aborted) this.chunked = null;
    for (let job; room > 0 && (job = this.chunked ?? queue.first);) {
      if (job !== this.chunked) {
        if (!admits(job)) break;
        queue.remove(job);
      }
      const taken = Math.min(job.tokensLeft, room);
      room -= taken;
      job.tokensLeft -= taken;
      this.chunked = job.tokensLeft > 0 ? job : null;
      if (!this.chunked) completes.push(job);
    }
    if (room < server.chunkTokens || completes.length > 0)
      this.pass = { endsAt: now + (server.chunkTokens - room) / server.tokensPerSecond, completes };
  }
}
