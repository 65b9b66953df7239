// Sends a load through a proxy and the model of the schedulers, one event after another.
import { MinHeap } from '../util/min-heap.js';
import { sum } from '../util/sum.js';
import {
  ABORT_DELAY,
  type Callers,
  type Job,
  type Replayed,
  type Request,
  type Scenario,
  type Server,
} from './model.js';
import { Decoder, Prefiller } from './scheduler.js';
import type { Workload } from './variations.js';

/** The OpenAI SDK's first pause before a retry. It doubles each time. */
const FIRST_BACKOFF = 0.5;

type Retry = Pick<Job, 'request' | 'at' | 'retry'> & { earlier?: Job };

function changed(server: Server, { maxQueued, maxRunning, kvTokens, workers, decodeWorkers }: Scenario): Server {
  // A spread would give V8 a new shape of server for most replays, and it would compile them anew.
  return Object.assign({}, server, {
    maxQueued: server.canLimitQueue ? (maxQueued ?? server.maxQueued) : Infinity,
    slots: maxRunning === undefined ? server.slots : Math.max(Math.floor(maxRunning / server.slotSharers), 1),
    kvTokens: kvTokens ?? server.kvTokens,
    workers: workers ?? server.workers,
    decodeWorkers: decodeWorkers ?? server.decodeWorkers,
  });
}

export function isInTime({ timedOut, worstWaitSeconds }: Replayed, longestWait = Infinity): boolean {
  return timedOut === 0 && worstWaitSeconds <= longestWait;
}

class Replay {
  readonly result: Replayed;
  private readonly server: Server;
  private readonly prefillers: Prefiller[];
  private readonly decoders: Decoder[];
  private readonly jobs: Job[] = [];
  private readonly retries = new MinHeap<Retry>(({ at }) => at);
  /** All callers are equally patient, so they leave in the order in which they came. */
  private nextToLeave = 0;
  private nextToAbort = 0;
  private inFlight = 0;
  private now = 0;

  constructor(
    private readonly logged: Server,
    private readonly scenario: Scenario,
    private readonly callers: Callers,
    private readonly horizon: number,
  ) {
    const server = (this.server = changed(logged, scenario));
    const prefillers = server.workers * server.schedulersPerWorker;
    const decoders = server.disaggregated ? server.decodeWorkers * server.decodersPerWorker : prefillers;
    this.prefillers = Array.from({ length: prefillers }, () => new Prefiller(server));
    this.decoders = Array.from({ length: decoders }, () => new Decoder(server));
    this.result = {
      requests: 0,
      served: 0,
      timedOut: 0,
      refused: 0,
      normalHurt: 0,
      worstWaitSeconds: 0,
      worstAnswerSeconds: 0,
      peakInFlight: 0,
      peakQueue: 0,
      peakRunning: 0,
      shown: { worstQueueSeconds: 0, started: 0, generated: 0 },
      attempts: this.jobs,
    };
  }

  /** With `longestWait`, it ends at the first request that times out or waits longer. */
  run(requests: readonly Request[], longestWait?: number): Replayed {
    const { jobs, retries, prefillers, decoders, horizon } = this;
    const { patience } = this.callers;
    for (let next = 0; ;) {
      let prefiller: Prefiller | undefined;
      let decoder: Decoder | undefined;
      let passEnds = Infinity;
      let answerEnds = Infinity;
      // A small log's replays run before V8 has compiled this, and until then iterators and destructuring are slow.
      for (let index = 0; index < prefillers.length; index++) {
        const each = prefillers[index] as Prefiller;
        if (!each.pass || !(each.pass.endsAt < passEnds)) continue;
        prefiller = each;
        passEnds = each.pass.endsAt;
      }
      for (let index = 0; index < decoders.length; index++) {
        const end = (decoders[index] as Decoder).nextEnd();
        if (!(end < answerEnds)) continue;
        decoder = decoders[index];
        answerEnds = end;
      }
      // Most callers have their answer by then, and need no event.
      while (jobs[this.nextToLeave]?.outcome) this.nextToLeave++;
      while ((jobs[this.nextToAbort]?.outcome ?? 'timedOut') !== 'timedOut') this.nextToAbort++;
      const request = requests[next];
      const retry = retries.first;
      const leaver = jobs[this.nextToLeave];
      const aborted = jobs[this.nextToAbort];
      const leaves = (leaver?.at ?? Infinity) + patience;
      const aborts = (aborted?.at ?? Infinity) + patience + ABORT_DELAY;
      const time = Math.min(passEnds, answerEnds, request?.at ?? Infinity, retry?.at ?? Infinity, leaves, aborts);
      if (this.now <= horizon && (time > horizon || time === Infinity)) {
        for (const each of decoders) each.advance(Math.min(time, horizon) < Infinity ? horizon : this.now);
        this.result.shown.generated = sum(decoders, ({ generated }) => generated);
      }
      if (time === Infinity || (longestWait !== undefined && !isInTime(this.result, longestWait))) return this.result;

      this.now = time;
      if (decoder && time === answerEnds) this.endAnswer(decoder);
      else if (prefiller && time === passEnds) this.endPass(prefiller);
      else if (leaver && time === leaves) this.leave(leaver);
      else if (aborted && time === aborts) this.abort(aborted);
      else if (request && time === request.at)
        this.arrive({ request: requests[next++] as Request, at: time, retry: 0 });
      else if (retry) {
        retries.shift();
        this.arrive(retry);
      }
    }
  }

  private arrive({ request, at, retry, earlier }: Retry): void {
    const { server, jobs, prefillers, decoders, result } = this;
    const { maxInFlight = Infinity, longPromptTokens = 0 } = this.scenario;
    const turn = result.requests++ - result.refused;
    const prefiller = server.workers === this.logged.workers ? request.scheduler : turn % prefillers.length;
    const decoder = server.disaggregated ? turn % decoders.length : prefiller;
    const counted = request.promptTokens >= longPromptTokens;
    // What an earlier attempt had computed is in the prefix cache.
    const tokensLeft = Math.max(earlier?.prefiller === prefiller ? earlier.tokensLeft : request.tokens, 1);
    // prettier-ignore
    const job: Job = {
      request, at, retry, prefiller, decoder, counted, tokensLeft, lastStep: -1, queue: null,
      admitted: false, begun: false, aborted: false, outcome: null, endedAt: at,
    };
    jobs.push(job);
    const { queue } = prefillers[prefiller] as Prefiller;
    const atProxy = counted && this.inFlight >= maxInFlight;
    if (counted) this.inFlight++;
    // A stream that the queue limit refuses has begun with 200, so no client retries it.
    if (atProxy || queue.length >= server.maxQueued) return this.settle(job, 'refused', atProxy);
    (server.disaggregated ? this.decoderOf(job).unreserved : queue).push(job);
    result.peakInFlight = Math.max(result.peakInFlight, this.inFlight);
    result.peakQueue = Math.max(result.peakQueue, queue.length);
    this.schedule(job);
  }

  /** Moves on whatever can move, on the schedulers that a job goes through. */
  private schedule({ prefiller, decoder: index }: Job): void {
    const { server } = this;
    const decoder = this.decoders[index] as Decoder;
    decoder.advance(this.now);
    if (!server.disaggregated) return void (decoder.paused = this.compute(prefiller));
    for (let job; decoder.running < server.slots && (job = decoder.ready.first); this.answer(job))
      decoder.ready.remove(job);
    // Prefill begins on a request only when decode has room for its KV.
    for (let job; (job = decoder.unreserved.first) && decoder.hasRoomFor(job); this.compute(job.prefiller)) {
      decoder.unreserved.remove(job);
      decoder.admit(job);
      this.prefillers[job.prefiller]?.queue.push(job);
    }
    this.compute(prefiller);
  }

  /** Returns whether a pass is under way. */
  private compute(index: number): boolean {
    const prefiller = this.prefillers[index] as Prefiller;
    if (!prefiller.pass) prefiller.formPass(this.now, this.admits);
    return prefiller.pass !== null;
  }

  private readonly admits = (job: Job): boolean => {
    if (!job.admitted && !this.decoderOf(job).hasRoomFor(job)) return false;
    if (!job.admitted) this.decoderOf(job).admit(job);
    if (this.now <= this.horizon) this.result.shown.started++;
    this.leftQueue(job);
    return true;
  };

  private endPass(prefiller: Prefiller): void {
    const { server } = this;
    const index = this.prefillers.indexOf(prefiller);
    const completes = prefiller.pass?.completes.filter(({ aborted }) => !aborted) ?? [];
    prefiller.pass = null;
    if (server.disaggregated) {
      for (const job of completes) this.decoderOf(job).ready.push(job);
      for (const job of completes) this.schedule(job);
      return void this.compute(index);
    }
    const decoder = this.decoders[index] as Decoder;
    decoder.advance(this.now);
    if (server.mixedChunk) decoder.step(1);
    for (const job of completes) this.answer(job);
    for (let job; (job = decoder.nextToEnd()) && decoder.hasEnded(job);) this.finish(job);
    decoder.paused = this.compute(index);
  }

  private answer(job: Job): void {
    const decoder = this.decoderOf(job);
    decoder.start(job);
    this.result.peakRunning = Math.max(this.result.peakRunning, decoder.running);
    this.noteWait(job);
  }

  private endAnswer(decoder: Decoder): void {
    const job = decoder.nextToEnd() as Job;
    decoder.advance(this.now);
    this.finish(job);
    this.schedule(job);
  }

  private finish(job: Job): void {
    this.decoderOf(job).release(job);
    if (!job.outcome) this.settle(job, 'served', false);
  }

  private leave(job: Job): void {
    this.nextToLeave++;
    this.leftQueue(job);
    if (job.lastStep < 0) this.noteWait(job);
    this.settle(job, 'timedOut', true);
  }

  private abort(job: Job): void {
    this.nextToAbort++;
    // Once the first token is out, such a build no longer hears that the caller has left.
    if (this.server.finishesAbandoned && job.lastStep >= 0) return;
    const decoder = this.decoderOf(job);
    decoder.advance(this.now);
    job.aborted = true;
    job.queue?.remove(job);
    decoder.release(job);
    this.schedule(job);
  }

  private settle(job: Job, outcome: NonNullable<Job['outcome']>, mayRetry: boolean): void {
    const { result, now } = this;
    const { request, retry } = job;
    job.outcome = outcome;
    job.endedAt = now;
    result[outcome]++;
    if (job.counted) this.inFlight--;
    if (outcome === 'served') result.worstAnswerSeconds = Math.max(result.worstAnswerSeconds, now - job.at);
    else if (request.normal) result.normalHurt++;
    if (mayRetry && retry < this.callers.retries)
      this.retries.push({ request, at: now + FIRST_BACKOFF * 2 ** retry, retry: retry + 1, earlier: job });
  }

  private leftQueue(job: Job): void {
    const { shown } = this.result;
    if (!job.begun)
      shown.worstQueueSeconds = Math.max(shown.worstQueueSeconds, Math.min(this.now, this.horizon) - job.at);
    job.begun = true;
  }

  private noteWait(job: Job): void {
    if (!job.outcome) this.result.worstWaitSeconds = Math.max(this.result.worstWaitSeconds, this.now - job.at);
  }

  private decoderOf({ decoder }: Job): Decoder {
    return this.decoders[decoder] as Decoder;
  }
}

/** The requests must be in order of arrival. `horizon` is when the log ends. */
export function replay(
  { requests, server }: Workload,
  scenario: Scenario,
  callers: Callers,
  horizon = Infinity,
): Replayed {
  return new Replay(server, scenario, callers, horizon).run(requests);
}

/** Most sizes that a search tries fail early, so this replays no further than the first late request. */
export function staysInTime(
  { requests, server }: Workload,
  scenario: Scenario,
  callers: Callers,
  wait = Infinity,
): boolean {
  return isInTime(new Replay(server, scenario, callers, Infinity).run(requests, wait), wait);
}
