import type { TransferFailure } from '../model/event.js';

const OPENING = /(Prefill|Decode) (bootstrap|handshake|transfer) failed for request/;
const ROOM = /bootstrap_room=['"]?(\d{1,20})/;
const RID = /\brid=['"]?([^\s'",]{1,200})/;
const REASON_START = / with exception (?:KVTransferError\(bootstrap_room=\w*\): ?)?/;

/** Matches the opening and not `KVTransferError`, which NIXL and a failed HiCache restore leave out. */
export function parseTransferFailure(message: string): TransferFailure | null {
  const [, side, stage] = OPENING.exec(message) ?? [];
  if (!side) return null;
  const reason = REASON_START.exec(message);
  return {
    kind: 'transfer',
    side: side === 'Prefill' ? 'prefill' : 'decode',
    stage: stage === 'transfer' ? 'transfer' : 'handshake',
    room: ROOM.exec(message)?.[1] ?? '',
    rid: RID.exec(message)?.[1] ?? '',
    reason: reason ? message.slice(reason.index + reason[0].length) : '',
  };
}
