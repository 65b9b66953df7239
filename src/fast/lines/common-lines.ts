import type { Entry } from '../../model/entry.js';
import type { Event, Plain, Response, TransferFailure } from '../../model/event.js';
import { INFERENCE_PATH } from '../../parse/access.js';
import { isRequestStart, ROUTINE } from '../../parse/router.js';
import { BatchLayouts } from './batch-layouts.js';

/** How `INFO`, `Prefill` and `Decode` begin. */
const [I, P, D] = [73, 80, 68];
const PATH_REST = String.raw`[\w/]* HTTP\/1\.1" 200 OK$`;
const GOOD_INFERENCE = new RegExp(String.raw`^INFO: {5}[\d.:]+ - "POST ${INFERENCE_PATH}${PATH_REST}`);
const GOOD_GET = new RegExp(String.raw`^INFO: {5}[\d.:]+ - "GET \/${PATH_REST}`);
/** One check here stands for the plain parser's limits on each part, which would slow these patterns. */
const LONGEST_ACCESS_LINE = 100;
const INFERENCE_REPLY: Response = { kind: 'response', from: 'server', status: 200, inference: true, probe: false };
const OTHER_REPLY: Response = { ...INFERENCE_REPLY, inference: false };
const PROBE_REPLY: Response = { ...OTHER_REPLY, probe: true };

const ROUTER_SPAN = String.raw`^INFO http_request\{method=POST uri=${INFERENCE_PATH}[\w/]* version=HTTP\/1\.1(?: module="smg")? request_id="[\w-]+"`;
const GOOD_ROUTER_REPLY = new RegExp(
  String.raw`${ROUTER_SPAN} status_code=200 latency=(?:\d+|"[\d.]+m?s")\}: \w+::response: [\w/-]+\.rs:\d+: finished processing request$`,
);
const ROUTER_REPLY: Response = { ...INFERENCE_REPLY, from: 'router' };

/** Says only that the message has no caller's text and no server's arguments. It is still to be parsed. */
export const OWN_WORDS: Plain = { kind: 'other' };

/** Every event of a fast path but for batches and failed transfers. Each is the same object on every line. */
export const CONSTANT_EVENTS: readonly Event[] = [
  INFERENCE_REPLY,
  ROUTINE,
  ROUTER_REPLY,
  PROBE_REPLY,
  OTHER_REPLY,
  OWN_WORDS,
];

/** With no quote, colon or bracket in the reason, nothing in it can be the start of a prompt. */
const TRANSFER_FAILURE =
  /^(?:Prefill|Decode) (bootstrap|handshake|transfer) failed for request rank=\d+ (?:decode_req\.)?req\.rid='([0-9a-f]{1,200})' (?:decode_req\.)?req\.bootstrap_room=(\d{1,20}) with exception KVTransferError\(bootstrap_room=\d+\): ([\w .,-]{0,300}(?:(?<= )\(bootstrap_addr: [\d.:]{1,30}\)|(?<=\d):\d{1,5}[a-z ]{0,20})?)$/;

/**
 * The fast path for the lines that make up most of a log, in their usual spelling. It must give what the plain
 * parsers give, or null. The tests in test/fast hold it to that.
 */
export class CommonLines {
  private readonly prefill = new BatchLayouts();
  private readonly decode = new BatchLayouts();

  read(prefix: Entry['prefix'], message: string): Event | null {
    return this.readRoutine(prefix, message) ?? (prefix === 'router' ? null : transferFailure(message));
  }

  /** The lines of a server at work. Their events hold no text. */
  readRoutine(prefix: Entry['prefix'], message: string): Event | null {
    if (prefix === 'router')
      return isRequestStart(message) ? ROUTINE : GOOD_ROUTER_REPLY.test(message) ? ROUTER_REPLY : null;
    switch (message.charCodeAt(0)) {
      case I:
        if (message.length > LONGEST_ACCESS_LINE) return null;
        return GOOD_INFERENCE.test(message)
          ? INFERENCE_REPLY
          : GOOD_GET.test(message)
            ? message.includes('"GET /health')
              ? PROBE_REPLY
              : OTHER_REPLY
            : null;
      case P:
        return this.prefill.read(message);
      case D:
        return this.decode.read(message);
      default:
        return null;
    }
  }
}

function transferFailure(message: string): TransferFailure | null {
  // Every line that is not routine comes here, and a character is cheaper to test than the pattern.
  const first = message.charCodeAt(0);
  const match = first === P || first === D ? TRANSFER_FAILURE.exec(message) : null;
  if (!match) return null;
  const stage = match[1] === 'transfer' ? 'transfer' : 'handshake';
  return {
    kind: 'transfer',
    side: first === P ? 'prefill' : 'decode',
    stage,
    room: match[3] as string,
    rid: match[2] as string,
    reason: match[4] as string,
  };
}
