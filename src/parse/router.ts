import type { Response, RouterMessage } from '../model/event.js';
import type { Listening } from '../model/resolved.js';
import { copyString } from '../privacy/copy.js';
import { INFERENCE_PATH } from './access.js';

const INFERENCE = new RegExp(`method=POST uri=${INFERENCE_PATH}`);
const STATUS = /status_code=(\d{3})/;
const RESPONSE = /: (?:finished processing request|request failed with (?:client|server) error)/;
const TARGET = /(?:smg|sgl_model_gateway|sglang_router\w{0,8})(?:::\w{1,40}){0,8}: (?:\S{1,300}\.rs:\d+: )?/;
export const ROUTINE: RouterMessage = { kind: 'router', level: 'info', text: '' };

const STARTED = 'started processing request';

/** Half of the router's lines. Comparing a slice is faster than `endsWith`. */
export function isRequestStart(message: string): boolean {
  return message.slice(-STARTED.length) === STARTED;
}

/** A router line from its level onward, or from its target when a paste has lost the rest. */
export function parseRouter(message: string): Response | RouterMessage {
  if (isRequestStart(message)) return ROUTINE;
  const status = STATUS.exec(message)?.[1];
  if (status && RESPONSE.test(message)) {
    return {
      kind: 'response',
      from: 'router',
      status: Number(status),
      inference: INFERENCE.test(message),
      probe: false,
    };
  }
  // The request's span comes first and holds text that the caller chose, which no rule may see.
  const rest = message.slice(message.includes('http_request{') ? message.lastIndexOf('}: ', 4000) + 1 : 0);
  const target = TARGET.exec(rest);
  const level = message.startsWith('WARN') ? 'warn' : /^(?:INFO|DEBUG|TRACE)/.test(message) ? 'info' : 'error';
  return { kind: 'router', level, text: target ? rest.slice(target.index + target[0].length) : rest };
}

export function looksLikeRouter(message: string): boolean {
  return /(?:^|\s)(?:smg|sgl_model_gateway|sglang_router\w{0,8})(?:::\w{1,40}){1,8}: /.test(message.slice(0, 400));
}

const LISTENING =
  /^(?:Starting (?:router|server) on |INFO: {1,8}Uvicorn running on http:\/\/)([\w.:[\]-]{1,253}):(\d{1,5})\b/;

/** From the router's start-up line, or from Uvicorn's for the Python balancer. */
export function parseListening(text: string): Listening | null {
  const [, host, port] = LISTENING.exec(text) ?? [];
  return host ? { host: copyString(host), port: Number(port) } : null;
}
