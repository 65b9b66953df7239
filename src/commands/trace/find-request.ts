import type { IndexedMention } from './request-index.js';

export const MAX_CANDIDATES = 20;
/** A rid leads to its room, and that to the other side's rid. A retry under one rid adds one more such round. */
const MAX_ROUNDS = 4;
const MAX_IDS = 200;

export interface RequestHit {
  id: string;
  first: IndexedMention;
}

/** The requests that have an id with this prefix, up to one more than can be listed. A whole id is never ambiguous. */
export function findRequests(mentions: Iterable<IndexedMention>, prefix: string): RequestHit[] {
  const matches = new Map<string, RequestHit & { room: string }>();
  for (const mention of mentions) {
    const { rid, room } = mention;
    if (rid === prefix || room === prefix) return [{ id: prefix, first: mention }];
    for (const id of [room, rid].filter((each) => each.startsWith(prefix))) {
      const match = matches.get(id);
      if (match) match.room ||= room;
      // A request has up to three ids.
      else if (matches.size <= 3 * MAX_CANDIDATES) matches.set(id, { id, first: mention, room });
    }
  }
  const byRequest = new Map<string, RequestHit>();
  for (const match of matches.values())
    if (!byRequest.has(match.room || match.id)) byRequest.set(match.room || match.id, match);
  return [...byRequest.values()];
}

/** All ids of a request. Prefill and decode each make their own rid, and only the room joins them. */
export function joinIds(mentions: Iterable<IndexedMention>, id: string): Set<string> {
  const ids = new Set([id]);
  for (let round = 0, known = 0; round < MAX_ROUNDS && ids.size > known; round++) {
    known = ids.size;
    for (const { rid, room } of mentions) {
      if (rid && room && ids.size < MAX_IDS && (ids.has(rid) || ids.has(room))) ids.add(rid).add(room);
    }
  }
  return ids;
}
