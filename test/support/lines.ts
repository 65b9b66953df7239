// Builders for small logs. Times are seconds after 2026-06-18 20:00:00.
import { STATUS_CODES } from 'node:http';
import { analyse } from '../../src/index.js';

export const START = Date.UTC(2026, 5, 18, 20);
export const iso = (second: number) => new Date(START + second * 1000).toISOString();
const stamp = (second: number) => iso(second).slice(0, 19).replace('T', ' ');
export const at = (second: number, message: string, rank = '') => `[${stamp(second)}${rank && ` ${rank}`}] ${message}`;
export const times = <Item>(count: number, make: (index: number) => Item | Item[]) =>
  Array.from({ length: count }, (_, index) => make(index)).flat() as Item[];

export function prefill(
  second: number,
  { tokens = 8192, queue = 0, pending = 0, rate = 4096, usage = 0.05, cached = 0, pd = true, rank = 'TP0' } = {},
) {
  const queues = pd ? '#bootstrap-req: 0, #inflight-req: 0, ' : '';
  const fields = `#new-seq: 1, #new-token: ${tokens}, #cached-token: ${cached}, token usage: ${usage.toFixed(2)}, #running-req: 0, #queue-req: ${queue}, #pending-token: ${pending}`;
  return at(
    second,
    `Prefill batch, ${fields}, ${queues}cuda graph: False, input throughput (token/s): ${rate.toFixed(2)}`,
    rank,
  );
}

export function decode(
  second: number,
  { running = 4, queue = 0, usage = 0.1, rate = 200, prealloc = 0, reserved = 0, pd = true, rank = 'TP0' } = {},
) {
  const queues = pd
    ? `pre-allocated usage: ${reserved.toFixed(2)}, #prealloc-req: ${prealloc}, #transfer-req: 0, #retracted-req: 0, `
    : '';
  return at(
    second,
    `Decode batch, #running-req: ${running}, #token: 9000, token usage: ${usage.toFixed(2)}, ${queues}cuda graph: True, gen throughput (token/s): ${rate.toFixed(2)}, #queue-req: ${queue}`,
    rank,
  );
}

export const access = (second: number, status = 200, request = 'POST /v1/chat/completions') =>
  at(second, `INFO:     10.0.0.7:50000 - "${request} HTTP/1.1" ${status} ${STATUS_CODES[status]}`);

export const room = (number: number) => String(7_000_000_000_000_000_000n + BigInt(number));

export function transferFailure(
  second: number,
  number: number,
  reason = 'Aborted by AbortReq.',
  { head = 'Decode transfer', rank = 0 } = {},
) {
  const request = `rank=${rank} req.rid='${number.toString(16).padStart(32, 'b')}' req.bootstrap_room=${room(number)}`;
  return at(
    second,
    `${head} failed for request ${request} with exception KVTransferError(bootstrap_room=${room(number)}): ${reason}`,
    `TP${rank}`,
  );
}

export const router = (second: number, message: string, level = 'ERROR') =>
  `${stamp(second)} ${level.padStart(5)} smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: ${message}`;

export function routerReply(second: number, status = 200) {
  const span = `http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-${second}" status_code=${status} latency=900}`;
  const [level, message] =
    status < 400 ? [' INFO', 'finished processing request'] : ['ERROR', 'request failed with server error'];
  return `${stamp(second)} ${level} ${span}: smg::response: src/middleware.rs:10: ${message}`;
}

export const launch = (second: number, settings = '') =>
  at(
    second,
    `server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000${settings && `, ${settings}`})`,
  );
export const ready = (second: number) => at(second, 'The server is fired up and ready to roll!');
export const sigquit = (second: number) =>
  at(second, 'Received sigquit from a child process. It usually means the child failed.');

/** Frames are `path:function`, below site-packages. */
export const traceback = (frames: string[], exception: string) => [
  'Traceback (most recent call last):',
  ...frames.flatMap((frame) => [
    `  File "/venv/site-packages/${frame.split(':')[0]}", line 7, in ${frame.split(':')[1]}`,
    '    step()',
  ]),
  exception,
];

export function crash(
  second: number,
  exception: string,
  { rank = 'TP0', frames = ['sglang/srt/managers/scheduler.py:event_loop_normal'] } = {},
) {
  const [header, ...rest] = traceback(['sglang/srt/managers/scheduler.py:run_scheduler_process', ...frames], exception);
  return [at(second, `Scheduler hit an exception: ${header}`, rank), ...rest];
}

/** A server that is not disaggregated, at light work. */
export const serving = (from: number, seconds = 20) =>
  times(seconds / 2, (index) => [
    prefill(from + 2 * index, { tokens: 300, rate: 150, pd: false }),
    decode(from + 2 * index + 1, { pd: false }),
    access(from + 2 * index + 1),
  ]);

export type Lines = string | Lines[];
export const text = (lines: Lines) => `${[lines].flat(Infinity as 1).join('\n')}\n`;

export const diagnose = (lines: Lines, options = {}) => analyse({ name: 'server.log', stream: [text(lines)] }, options);

export const diagnoseFiles = (files: Record<string, Lines>, options = {}) =>
  analyse(
    Object.entries(files).map(([name, lines]) => ({ name, stream: [text(lines)] })),
    options,
  );

/** All that was found, so that a comparison fails on an extra finding too. */
export const outline = ({ verdict, incidents, warnings }: Awaited<ReturnType<typeof analyse>>) => ({
  verdict,
  incidents: incidents.map(({ rootCause }) => rootCause.id),
  warnings: warnings.map(({ id }) => id),
});
