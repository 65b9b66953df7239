import type { Entry } from '../model/entry.js';
import type { Config, Event } from '../model/event.js';
import type { Role } from '../model/observed.js';

const PREFILL_ONLY =
  /disagg_prefill|disaggregation\/prefill\.py|^Session \S+ (?:failed|recovered)|^Transfer thread failed|^Some requests timed out when boot/;
const DECODE_ONLY =
  /disagg_decode|disaggregation\/decode\.py|^Lost connection with prefill|^(?:Error fetching|Could not fetch) prefill|^Some requests fail to receive/;

function configuredRole({ disaggregation_mode: mode }: Config): Role {
  if (mode === undefined) return 'unknown';
  return mode === 'prefill' || mode === 'decode' ? mode : 'unified';
}

function roleInText(text: string): Role {
  return PREFILL_ONLY.test(text) ? 'prefill' : DECODE_ONLY.test(text) ? 'decode' : 'unknown';
}

/** What the content of a line proves about its writer. Names prove nothing: a unit can be called anything. */
export function roleShownBy(entry: Entry, event: Event): Role {
  switch (event.kind) {
    case 'batch':
      return event.role ?? 'unknown';
    case 'response':
      return event.from === 'router' ? 'router' : 'unknown';
    case 'router':
      return 'router';
    case 'transfer':
      return event.side;
    case 'launch':
      return configuredRole(event.config);
    case 'kernel':
      return 'host';
    case 'exception':
      return roleInText(event.frames.filter((frame) => frame.includes('event_loop')).join('\n'));
    case 'other':
      return roleInText(entry.message);
    default:
      return 'unknown';
  }
}
