import type { Batch, Config } from '../../model/event.js';
import { numberSetting } from '../history/config.js';

/** What a chunk size looks like, where the arguments are not in the log. */
const isRound = (tokens: number): boolean => tokens >= 1024 && tokens % 256 === 0;

/** Counts the requests that a prefill pass begins. `#new-seq` counts a chunked request again on each of its passes. */
export class StartedRequestCounter {
  /** With --enable-mixed-chunk, each running request decodes a token in a prefill pass, out of the chunk's budget. */
  mixed: boolean;
  largestPass = 0;
  /** The last pass, if it used up its budget and may have left prompt tokens. */
  private full: Batch | null = null;
  private readonly chunk: number;
  private readonly pageSize: number;

  constructor(private readonly config: Config | null) {
    this.mixed = config?.enable_mixed_chunk === true;
    this.chunk = numberSetting(config, 'chunked_prefill_size') ?? NaN;
    this.pageSize = numberSetting(config, 'page_size') ?? 1;
  }

  get lastWasFull(): boolean {
    return this.full !== null;
  }

  skip(): void {
    this.full = null;
  }

  after(batch: Batch): number {
    const { full } = this;
    const started = batch.newSequences - (full && !batch.measured && goesOn(full, batch) ? 1 : 0);
    if (batch.newTokens > this.largestPass) this.largestPass = batch.newTokens;
    this.full = batch.pendingTokens !== 0 && this.isFull(batch) ? batch : null;
    // One sum can be round by chance, but hardly the same sum from other terms.
    if (full && this.full && full.running !== batch.running)
      this.mixed ||= full.newTokens + full.running === batch.newTokens + batch.running;
    return Math.max(started, 0) || 0;
  }

  private isFull({ newTokens, running }: Batch): boolean {
    const unused = this.chunk - newTokens - (this.mixed ? running : 0);
    if (unused >= 0 && unused < this.pageSize) return true;
    // Some builds print the chunk size before they divide it among the DP ranks, so a round pass counts too.
    if (newTokens === this.largestPass && isRound(newTokens)) return !(this.chunk < 0);
    return !this.config && newTokens + running >= this.largestPass && isRound(newTokens + running);
  }
}

/** A full pass nearly always cuts a prompt, unless the prompts' size divides the chunk. These are the signs of that. */
function goesOn(full: Batch, next: Batch): boolean {
  // A request joins the running ones only after its last chunk.
  if (next.running >= full.running + full.newSequences) return false;
  // The rest of a cut prompt has no cache hit.
  if (next.newSequences === 1 && next.cachedTokens > 0) return false;
  return !(hasEqualPrompts(full) && hasEqualPrompts(next));
}

/** Whole prompts of this pass's size explain all that is pending. */
function hasEqualPrompts({ pendingTokens, queue, newSequences, newTokens, cachedTokens }: Batch): boolean {
  return pendingTokens * newSequences === queue * (newTokens + cachedTokens);
}
