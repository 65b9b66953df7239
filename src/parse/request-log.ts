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
