import type { RequestLine } from '../model/event.js';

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
  // It reads like an exception, but is the logged reason for one 400 reply.
  'DS32EncodingError: ',
];

const OWN_LINE = /^(?:(?:Receive|Receive OpenAI|Finish): obj=|\{"timestamp": ?"[^"]{1,40}", ?"event": ?"request\.)/;

/** A line that is surely `--log-requests` output, whatever its prompt says. */
export function isRequestLog(message: string): boolean {
  return OWN_LINE.test(message);
}

const UNTOLD: RequestLine = { kind: 'request', stage: null, outputTokens: 0 };
const RECEIVED: RequestLine = { ...UNTOLD, stage: 'received' };
/** All are anchored, because a prompt can quote such a line. `Receive OpenAI` is a second line for the same request. */
const RECEIVES = /^(?:Receive: obj=|\{"timestamp": ?"[^"]{1,40}", ?"event": ?"request\.received")/;
const FINISHES = /^(?:Finish: obj=|\{"timestamp": ?"[^"]{1,40}", ?"event": ?"request\.finished")/;
const TIME_STATS = /^Req ?Time ?Stats\(rid=[^()]{0,400}?output[ _]len=(\d{1,9})/;
const PROBE = /rid"?[=:] ?['"]?HEALTH_CHECK/;
/** A probe has no prompt, so its id comes early. */
const PROBE_ID_CHARS = 400;
const OUTPUT_TOKENS = /^completion_tokens['"]: ?(\d{1,9})/;

export function parseRequestLine(message: string): RequestLine {
  if (PROBE.test(message.slice(0, PROBE_ID_CHARS))) return UNTOLD;
  if (RECEIVES.test(message)) return RECEIVED;
  if (FINISHES.test(message)) {
    // The figures come after the prompt and the answer.
    const tokens = OUTPUT_TOKENS.exec(message.slice(message.lastIndexOf('completion_tokens')))?.[1];
    return tokens ? { kind: 'request', stage: 'finished', outputTokens: Number(tokens) } : UNTOLD;
  }
  const tokens = TIME_STATS.exec(message)?.[1];
  return tokens ? { kind: 'request', stage: 'time-stats', outputTokens: Number(tokens) } : UNTOLD;
}
