import { LIMITS } from '../../model/limits.js';
import type { Event } from '../../model/event.js';
import { beforePrompt, safeText } from '../../privacy/safe-text.js';
import { clip } from '../../text/wording.js';
import { parseRequestLog } from './request-fields.js';
import type { RequestMention } from './result.js';
import { parseTimeStats } from './time-stats.js';

const RID = /\b(?:rid[=:] ?|request )['"]?((?<!request ['"]?)[\w.:-]{0,199}\w|[0-9a-f]{32}\b)/;
const ROOM = /\b(?:bootstrap_)?room[=: ] ?['"]?(\d{1,20})\b/;
const MAY_NAME_A_REQUEST = /rid[=:]|room|request [0-9a-f]{32}/;
const LONGEST_SUMMARY = 240;

const ROUTER_ID = /http_request\{method=POST [^}]{0,2000}?\brequest_id="?([^\s"}]{1,200})/;

/** The router has an id of its own, which no server logs. */
function routerMention(message: string, event: Event | null): RequestMention | null {
  if (event?.kind !== 'router' && event?.kind !== 'response') return null;
  const rid = ROUTER_ID.exec(message)?.[1];
  if (!rid) return null;
  const mention = { rid, room: '', waits: {} };
  if (event.kind === 'response')
    return { kind: event.status < 400 ? 'finished' : 'failed', ...mention, summary: `answered with ${event.status}` };
  if (event.text === '') return { kind: 'received', ...mention, summary: 'received' };
  return { kind: 'mentioned', ...mention, summary: beforePrompt(event.text.slice(0, LIMITS.matchChars)) };
}

function mentionIn(message: string, event: Event | null): RequestMention | null {
  if (event?.kind === 'request') return parseTimeStats(message) ?? parseRequestLog(message);
  if (event?.kind === 'transfer') {
    const { side, stage, reason, rid, room } = event;
    const step = side === 'prefill' && stage === 'handshake' ? 'bootstrap' : stage;
    const summary = `${side} ${step} failed${reason && `: ${reason}`}`;
    return { kind: 'failed', rid, room, summary, waits: {}, details: { side, stage } };
  }
  if (event?.kind === 'launch' || !MAY_NAME_A_REQUEST.test(message)) return null;
  const summary = beforePrompt(message.slice(0, LIMITS.matchChars));
  return {
    kind: 'mentioned',
    rid: RID.exec(summary)?.[1] ?? '',
    room: ROOM.exec(summary)?.[1] ?? '',
    summary,
    waits: {},
  };
}

/** What a line says about a request, if it names one. `event` is null for a line that the tracker had no use for. */
export function parseMention(message: string, event: Event | null): RequestMention | null {
  const mention = routerMention(message, event) ?? mentionIn(message, event);
  if (!mention) return null;
  const rid = /^[!-~]{1,200}$/.test(mention.rid) && mention.rid !== 'None' ? mention.rid : '';
  // Every health probe has room 0.
  const room = /^[1-9]\d{0,19}$/.test(mention.room) ? mention.room : '';
  return rid || room ? { ...mention, rid, room, summary: clip(safeText(mention.summary), LONGEST_SUMMARY) } : null;
}
