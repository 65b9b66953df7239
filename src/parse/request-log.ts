import type { Entry, Origin } from '../model/entry.js';

/** Lines of `--log-requests` and of the request time statistics, and the watchdog's dump of the running requests. */
export const REQUEST_PHRASES = [
  'Receive: ',
  'Receive OpenAI',
  'Finish: ',
  'ReqInput(',
  '"request.received',
  '"request.finished',
  'ReqTimeStats(',
  'Req Time Stats(',
  'cur_batch.reqs=',
  'Req(rid=',
];

const SPLIT_BYTES = 16 * 1024;
const LONG_LINE = 4000;
const MAX_OPEN = 256;

/** journald and Docker split a long line at a multiple of `SPLIT_BYTES`. */
export function endsAtSplit(text: string): boolean {
  return Buffer.byteLength(text) % SPLIT_BYTES === 0;
}

/** The later pieces of a request line that journald or Docker has split. They are all prompt, and nothing marks them as such. */
export class SplitRequests {
  /** True where the split is certain, so that not even a stamp at the start of the next piece is believed. */
  private readonly open = new Map<Origin, boolean>();

  note({ origin, text }: Entry): void {
    if (text.length < LONG_LINE) return;
    if (this.open.size >= MAX_OPEN) this.open.clear();
    const certain = endsAtSplit(text);
    if (certain || !/[)\]}]$/.test(text.trimEnd().slice(-1))) this.open.set(origin, certain);
  }

  continues(entry: Entry): boolean {
    const certain = this.open.size === 0 ? undefined : this.open.get(entry.origin);
    if (certain === undefined) return false;
    this.open.delete(entry.origin);
    if (!certain && entry.prefix !== 'none') return false;
    this.note(entry);
    return true;
  }
}
