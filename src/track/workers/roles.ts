import type { Entry } from '../../model/entry.js';
import type { Config, Event } from '../../model/event.js';
import type { Role } from '../../model/observed.js';

const PREFILL_MESSAGE =
  /^(?:Session \S+ (?:failed|recovered)|Transfer thread failed|Some requests timed out when boot)/;
const DECODE_MESSAGE =
  /^(?:Lost connection with prefill|(?:Error fetching|Could not fetch) prefill|Some requests fail to receive)/;
export const PYTHON_BALANCER = /^(?:WARNING:sglang_router\.mini_lb:|\[MiniLB\] |MiniLB is only for debugging)/;
const PD_EVENT_LOOP = /:event_loop\w{0,20}_disagg_(prefill|decode)/;

function configuredRole({ disaggregation_mode: mode }: Config): Role {
  if (mode === undefined) return 'unknown';
  return mode === 'prefill' || mode === 'decode' ? mode : 'unified';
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
      return (PD_EVENT_LOOP.exec(event.frames.join('\n'))?.[1] as Role | undefined) ?? 'unknown';
    case 'other':
      if (PYTHON_BALANCER.test(entry.message)) return 'router';
      return PREFILL_MESSAGE.test(entry.message)
        ? 'prefill'
        : DECODE_MESSAGE.test(entry.message)
          ? 'decode'
          : 'unknown';
    default:
      return 'unknown';
  }
}
