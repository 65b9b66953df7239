import { formatNumber } from '../../text/wording.js';
import type { RequestMention } from './result.js';

/** A quote before the opening would mean that it is inside a prompt. */
const OPENING = /^[^'"]{0,200}?Req ?Time ?Stats\(([^)]{1,600})\): ?(.{0,2000})/;
/** `queue_duration=12.3ms`, or in older builds `bootstrap_queue_duration(12.3ms)`. */
const DURATION = /\b([a-z_]{1,40})_duration[=(](\d+(?:\.\d+)?)ms/g;
/** For a stage that was never reached, old builds can print the machine's uptime. */
const LONGEST_STAGE_MS = 86_400_000;

/** A line of `--enable-request-time-stats-logging`. */
export function parseTimeStats(message: string): RequestMention | null {
  const [, opening, body = ''] = OPENING.exec(message) ?? [];
  if (!opening) return null;
  const field = (name: string): string => new RegExp(`(?:^|, )${name}=([^,]+)`).exec(opening)?.[1] ?? '';
  const sizes = [
    ['input[ _]len', 'tokens in'],
    ['cached_input_len', 'cached'],
    ['output[ _]len', 'out'],
  ].flatMap(([name = '', label]) => (/^\d+$/.test(field(name)) ? `${formatNumber(Number(field(name)))} ${label}` : []));
  const waits = [...body.matchAll(DURATION)]
    .filter(([, , ms]) => Number(ms) <= LONGEST_STAGE_MS)
    .map(([, stage = '', ms]): [string, number] => [stage, Math.round(Number(ms) * 100) / 100_000]);
  const side = /^(?:prefill|decode)$/.test(field('type')) ? `${field('type')} ` : '';
  return {
    kind: 'timed',
    rid: field('rid'),
    room: field('bootstrap_room'),
    summary: `${side}done${sizes.length > 0 ? `: ${sizes.join(', ')}` : ''}`,
    waits: Object.fromEntries(waits),
  };
}
