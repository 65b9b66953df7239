import { elapsed, type Entry, type Moment } from '../../model/entry.js';
import type { RequestLine } from '../../model/event.js';
import { LIMITS } from '../../model/limits.js';
import type { Run, WorkerStats } from '../../model/observed.js';
import { numberSetting } from '../history/config.js';
import { schedulerOf } from '../load/rank-state.js';
import type { Runs } from './runs.js';
import type { Schedulers } from './schedulers.js';

/** A failed transfer and an error reply further apart than this are two requests. */
const SAME_FAILURE = 60_000;

/** Counts one worker's requests by how they ended. */
export class RequestCounts {
  loggedFailures = 0;
  repliesSinceBatch = 0;
  /** Of the current run. */
  repliesBeforeReady = 0;
  /** Of the current run, in no order. */
  readonly lastReplies: Entry[] = [];
  private replies = 0;
  private runWithTimeStats: Run | null = null;
  private failureStorm: { last: Moment; transfer: number; reply: number } | null = null;

  constructor(
    private readonly stats: WorkerStats,
    private readonly life: Runs,
    private readonly schedulers: Schedulers,
  ) {}

  reply(entry: Entry, status: number): void {
    const { stats, life } = this;
    const run = life.current;
    const account = this.schedulers.accounts[0];
    stats.requests++;
    this.lastReplies[this.replies++ % LIMITS.lastReplies] = entry;
    this.repliesSinceBatch++;
    if (status < 300) {
      run.lastReply = entry;
      run.unanswered = 0;
      if (!run.ready && !run.pastWarmUp) this.repliesBeforeReady++;
      if (account && !life.starting) account.at(entry).replies++;
    } else if (status >= 500 || status === 408 || status === 429) {
      stats.failedResponses++;
      this.countFailure(entry, 'reply');
      if (status === 503 && account) account.at(entry).refusals++;
    } else if (status >= 400) stats.rejectedRequests++;
  }

  endRun(): void {
    this.repliesBeforeReady = this.replies = this.lastReplies.length = 0;
  }

  addLogged(entry: Entry, { stage, outputTokens }: RequestLine): void {
    const { life } = this;
    const account = this.schedulers.accounts[0];
    if (stage === 'time-stats') this.runWithTimeStats = life.current;
    if (!account || !stage || life.starting) return;
    if (stage === 'received') {
      // A line without SGLang's prefix has the stamp of an earlier one, which may be from before an idle time.
      if (entry.prefix === 'server' && schedulerOf(account.rank) === '') account.at(entry).arrived++;
      return;
    }
    // The time stats come first, and have the answers whose callers left too. With no token, it was aborted in a queue.
    if (outputTokens === 0 || (stage === 'finished' && this.runWithTimeStats === life.current)) return;
    const slice = account.at(entry);
    slice.finished++;
    slice.finishedTokens += outputTokens;
  }

  /** An access line names no request, so within one storm the two kinds of line are compared and not added. */
  countFailure(entry: Entry, kind: 'transfer' | 'reply'): void {
    if (!this.failureStorm || elapsed(this.failureStorm.last, entry) > SAME_FAILURE)
      this.failureStorm = { last: entry, transfer: 0, reply: 0 };
    const storm = this.failureStorm;
    storm.last = entry;
    if (++storm[kind] <= storm[kind === 'reply' ? 'transfer' : 'reply']) return;
    this.loggedFailures++;
    this.schedulers.series.addFailure(entry);
  }

  /** The server's own warm-up request, of which PD sends one to each DP rank, is no caller's. */
  discountWarmUp(): void {
    const { stats, life } = this;
    stats.requests -= Math.min(this.repliesBeforeReady, numberSetting(life.current.config, 'dp_size') ?? 1);
    if (life.all.length === 1 && !life.current.pastWarmUp) stats.newTokens = stats.cachedTokens = 0;
  }
}
