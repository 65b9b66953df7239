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
