// The order of lines that share a stamp. The cluster has none to give: each shard knows only its own.
import { compareNames } from '../text/wording.js';

/** What can tell two documents of one millisecond apart, the surest first. */
export interface SortPosition {
  time: number;
  /** The digits of the stamp beyond milliseconds. */
  fraction: number;
  /** The shipper's own count, such as Filebeat's offset. NaN without one. */
  sequence: number;
  /** From an id that counts up. Empty for one that is a hash or random. */
  arrival: string;
  /** Its place in its shard. */
  inShard: number;
}

/** An id is made up when its document arrives, which is in these years. Random bytes seldom look like that. */
const MADE_UP_BETWEEN = [Date.UTC(2015, 0), Date.UTC(2060, 0)] as const;

/** An id that the cluster made up is 15 bytes: a time, a counter and the node's address, shuffled. */
function madeUpAt(id: string): string | null {
  if (!/^[\w-]{20}$/.test(id)) return null;
  const bytes = Buffer.from(id, 'base64url');
  const numberAt = (...places: number[]): number => places.reduce((sum, at) => sum * 256 + (bytes[at] as number), 0);
  const time = numberAt(5, 4, 3, 2, 12, 14);
  if (time < MADE_UP_BETWEEN[0] || time > MADE_UP_BETWEEN[1]) return null;
  return `${String(time).padStart(14, '0')}${String(numberAt(1, 13, 0)).padStart(8, '0')}`;
}

export function arrivalOf(id: string): string {
  const counts = /\d$/.test(id) && (/^\d+$/.test(id) || !/[\da-f]{12}|^[\w+/=]{16,}$/i.test(id));
  return madeUpAt(id) ?? (counts ? id : '');
}

export function fractionOf(stamp: string | undefined): number {
  return Number(`0.${/:\d\d[.,]\d{3}(\d+)/.exec(stamp ?? '')?.[1] ?? 0}`);
}

export function comparePlaces(a: SortPosition, b: SortPosition): number {
  return (
    a.time - b.time ||
    a.fraction - b.fraction ||
    Number(Number.isNaN(a.sequence)) - Number(Number.isNaN(b.sequence)) ||
    a.sequence - b.sequence ||
    compareNames(a.arrival, b.arrival) ||
    a.inShard - b.inShard
  );
}

/** Whether only their places in their shards tell these two apart. */
export function isGuess(a: SortPosition, b: SortPosition): boolean {
  return comparePlaces({ ...a, inShard: 0 }, { ...b, inShard: 0 }) === 0;
}
