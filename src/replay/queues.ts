// A small deterministic model of SGLang's queues. Times are in seconds.

export interface Request {
  at: number;
  /** To be computed, so without the cached share. */
  tokens: number;
  /** As the caller sent it, which is what a proxy can see. */
  promptTokens: number;
  /** Part of the traffic that is there without the overload too. */
  normal: boolean;
  /** The scheduler that it went to in the log. */
  scheduler: number;
}

export interface Server {
  /** With prefill and decode apart, answers go on while prompts are computed. Otherwise prefill goes first. */
  disaggregated: boolean;
  /** Whether --max-queued-requests exists and does anything. */
  canLimitQueue: boolean;
  workers: number;
  schedulersPerWorker: number;
  /** These four are for one scheduler. */
  tokensPerSecond: number;
  chunkTokens: number;
  slots: number;
  maxQueued: number;
  answerSeconds: number;
}

export interface Scenario {
  /** How long a caller waits for its whole answer. */
  patience: number;
  maxInFlight?: number;
  /** Only prompts this long count against `maxInFlight`. */
  longPromptTokens?: number;
  maxQueued?: number;
  workers?: number;
  /** When the log ends. It shows no wait beyond that. */
  horizon?: number;
}

export interface Replayed {
  requests: number;
  served: number;
  timedOut: number;
  refused: number;
  normalHurt: number;
  /** For a first token, or until the caller left. */
  worstWaitSeconds: number;
  /** For its first pass, and no later than the horizon: the wait that a log shows. */
  worstQueueSeconds: number;
  peakInFlight: number;
  peakQueue: number;
  /** When each request that was not served had come. */
  failedAt: number[];
}

/** SGLang aborts a request this long after its caller has gone. */
export const ABORT_DELAY = 2;

interface Job {
  request: Request;
  deadline: number;
  tokensLeft: number;
  /** On its scheduler's decode clock. */
  finishesAt: number;
  counted: boolean;
  begun: boolean;
  answering: boolean;
  settled: boolean;
}

class Fifo {
  private jobs: Job[] = [];
  private head = 0;

  get length(): number {
    return this.jobs.length - this.head;
  }

  get first(): Job | undefined {
    return this.jobs[this.head];
  }

  push(job: Job): void {
    this.jobs.push(job);
  }

  shift(): void {
    this.head++;
  }

  dropAborted(now: number): void {
    while (this.first && this.first.deadline + ABORT_DELAY <= now) this.head++;
  }
}

class Scheduler {
  readonly queue = new Fifo();
  /** Every answer takes equally long, so they end in the order in which they began. */
  private readonly running = new Fifo();
  private chunked: Job | null = null;
  private pass: { endsAt: number; completes: Job[] } | null = null;
  private now = 0;
  /** The seconds for which it has decoded. */
  private decodeClock = 0;

  constructor(
    private readonly server: Server,
    private readonly slots: number,
    private readonly replay: Replay,
  ) {}

  advance(until: number): void {
    const { server, running } = this;
    for (;;) {
      const pass = (this.pass ??= this.formPass());
      if (pass) {
        const end = Math.min(pass.endsAt, until);
        if (server.disaggregated) this.decodeUntil(end);
        this.now = end;
        if (pass.endsAt > until) return;
        for (const job of pass.completes) {
          this.replay.firstToken(job, end);
          job.finishesAt = this.decodeClock + server.answerSeconds;
          running.push(job);
        }
        this.pass = null;
        continue;
      }
      const first = this.queue.length > 0 ? running.first : undefined;
      const slotFree = first
        ? Math.min(this.now + first.finishesAt - this.decodeClock, first.deadline + ABORT_DELAY)
        : Infinity;
      this.decodeUntil(Math.min(slotFree, until));
      if (slotFree >= until) return;
    }
  }

  private formPass(): Scheduler['pass'] {
    const { queue, running, server, now } = this;
    queue.dropAborted(now);
    running.dropAborted(now);
    const completes: Job[] = [];
    let room = server.chunkTokens;
    while (room > 0) {
      const job = this.chunked ?? (running.length + completes.length < this.slots ? queue.first : undefined);
      if (!job) break;
      if (job !== this.chunked) {
        queue.shift();
        this.replay.leftQueue(job, now);
      }
      const taken = Math.min(job.tokensLeft, room);
      room -= taken;
      job.tokensLeft -= taken;
      this.chunked = job.tokensLeft > 0 ? job : null;
      if (!this.chunked) completes.push(job);
    }
    if (room === server.chunkTokens && completes.length === 0) return null;
    return { endsAt: now + (server.chunkTokens - room) / server.tokensPerSecond, completes };
  }

  private decodeUntil(time: number): void {
    const { running } = this;
    for (let job; (job = running.first); running.shift()) {
      const end = this.now + job.finishesAt - this.decodeClock;
      if (end > time) break;
      this.replay.settle(job, end <= job.deadline);
    }
    this.decodeClock += time - this.now;
    this.now = time;
  }
}

class Replay {
  readonly result: Replayed;
  private readonly schedulers: Scheduler[];
  private readonly admitted = new Fifo();
  private inFlight = 0;
  private turn = 0;

  constructor(
    private readonly server: Server,
    private readonly scenario: Scenario,
    requests: number,
  ) {
    const workers = scenario.workers ?? server.workers;
    // More prefill workers share the same decode slots.
    const slots = server.disaggregated ? Math.max((server.slots * server.workers) / workers, 1) : server.slots;
    this.schedulers = Array.from(
      { length: workers * server.schedulersPerWorker },
      () => new Scheduler(server, slots, this),
    );
    const counts = { served: 0, timedOut: 0, refused: 0, normalHurt: 0, peakInFlight: 0, peakQueue: 0 };
    this.result = { requests, ...counts, worstWaitSeconds: 0, worstQueueSeconds: 0, failedAt: [] };
  }

  arrive(request: Request): void {
    const { server, scenario, schedulers, result } = this;
    const { maxInFlight = Infinity, longPromptTokens = 0, maxQueued = server.maxQueued, patience } = scenario;
    this.advance(request.at);
    const asLogged = schedulers.length === server.workers * server.schedulersPerWorker;
    const { queue } = schedulers[asLogged ? request.scheduler : this.turn++ % schedulers.length] as Scheduler;
    queue.dropAborted(request.at);
    const counted = request.promptTokens >= longPromptTokens;
    if ((counted && this.inFlight >= maxInFlight) || (server.canLimitQueue && queue.length >= maxQueued)) {
      result.refused++;
      return this.fail(request);
    }
    const deadline = request.at + patience;
    const job = {
      request,
      deadline,
      tokensLeft: request.tokens,
      finishesAt: 0,
      counted,
      begun: false,
      answering: false,
      settled: false,
    };
    queue.push(job);
    this.admitted.push(job);
    if (counted) result.peakInFlight = Math.max(result.peakInFlight, ++this.inFlight);
    result.peakQueue = Math.max(result.peakQueue, queue.length);
  }

  advance(until: number): void {
    for (const scheduler of this.schedulers) scheduler.advance(until);
    for (let job; (job = this.admitted.first) && job.deadline <= until; this.admitted.shift()) this.settle(job, false);
  }

  leftQueue(job: Job, time: number): void {
    const waited = Math.min(time, job.deadline, this.scenario.horizon ?? Infinity) - job.request.at;
    job.begun = true;
    this.result.worstQueueSeconds = Math.max(this.result.worstQueueSeconds, waited);
  }

  firstToken(job: Job, time: number): void {
    job.answering = true;
    this.noteWait(job, time);
  }

  settle(job: Job, served: boolean): void {
    if (job.settled) return;
    job.settled = true;
    if (job.counted) this.inFlight--;
    if (served) return void this.result.served++;
    if (!job.begun) this.leftQueue(job, job.deadline);
    if (!job.answering) this.noteWait(job, job.deadline);
    this.result.timedOut++;
    this.fail(job.request);
  }

  private noteWait({ request, deadline }: Job, time: number): void {
    this.result.worstWaitSeconds = Math.max(this.result.worstWaitSeconds, Math.min(time, deadline) - request.at);
  }

  private fail({ at, normal }: Request): void {
    this.result.failedAt.push(at);
    if (normal) this.result.normalHurt++;
  }
}

/** The requests must be in order of arrival. */
export function replay(requests: readonly Request[], server: Server, scenario: Scenario): Replayed {
  const model = new Replay(server, scenario, requests.length);
  for (const request of requests) model.arrive(request);
  model.advance(Number.MAX_SAFE_INTEGER);
  return model.result;
}
