import type { Batch } from '../model/event.js';

const OPENING =
  /(Prefill|Decode) batch(?: \[\d+\])?(?:\(mixed #running-req: (\d+)\))?(?:[.,:]| ?$| (?=[#({\w]))|new fill batch\./;
const FIELD = /^\s*([^:]{1,80}): *(-?\d+(?:\.\d+)?|[A-Za-z]+)/;
const LONGEST_LINE = 2000;

export type NumericField = { [Key in keyof Batch]: Batch[Key] extends number ? Key : never }[keyof Batch];

const FIELDS = new Map<string, NumericField>([
  ['#new-seq', 'newSequences'],
  ['#new-token', 'newTokens'],
  ['#cached-token', 'cachedTokens'],
  ['#running-req', 'running'],
  ['#queue-req', 'queue'],
  ['#pending-token', 'pendingTokens'],
  ['token usage', 'fullUsage'],
  ['full token usage', 'fullUsage'],
  ['swa token usage', 'swaUsage'],
  ['mamba usage', 'mambaUsage'],
  ['gpu token usage', 'fullUsage'],
  ['pre-allocated usage', 'preallocatedUsage'],
  ['#token', 'usedTokens'],
  ['#full token', 'usedTokens'],
  ['#gpu token', 'usedTokens'],
  ['#unbootstrapped-req', 'handshakeQueue'],
  ['#prealloc-req', 'handshakeQueue'],
  ['#bootstrap-req', 'handshakeQueue'],
  ['#transferring-req', 'transferQueue'],
  ['#inflight-req', 'transferQueue'],
  ['#transfer-req', 'transferQueue'],
  ['input throughput (token/s)', 'throughput'],
  ['gen throughput (token/s)', 'throughput'],
  ['accept len', 'acceptLength'],
  // Version 0.1
  ['#seq', 'newSequences'],
  ['#new_token', 'newTokens'],
  ['#cached_token', 'cachedTokens'],
  ['#running_req', 'running'],
  ['#remaining_req', 'queue'],
]);

export function fieldFor(key: string): NumericField | undefined {
  return FIELDS.get(key);
}

/** The open key/value list of a batch line, unknown keys included. Null when the message is not one. */
export function batchFields(message: string): { phase: Batch['phase']; fields: Map<string, string> } | null {
  const opening = OPENING.exec(message);
  if (!opening || /['"]/.test(message.slice(0, opening.index))) return null;
  const fields = new Map<string, string>(opening[2] ? [['#running-req', opening[2]]] : []);
  const start = opening.index + opening[0].length;
  for (const part of message.slice(start, start + LONGEST_LINE).split(/,|\. /)) {
    const [, key, value] = FIELD.exec(part) ?? [];
    if (key && value) fields.set(key, value);
  }
  return { phase: opening[1] === 'Decode' ? 'decode' : 'prefill', fields };
}

/** NaN only when the line shows no pool at all. */
export function fullest(full: number, swa: number, mamba: number): number {
  const larger = swa > full || Number.isNaN(full) ? swa : full;
  return mamba > larger || Number.isNaN(larger) ? mamba : larger;
}

export function emptyBatch(phase: Batch['phase']): Batch {
  return {
    kind: 'batch',
    phase,
    role: null,
    timesOwnPass: false,
    newSequences: NaN,
    newTokens: NaN,
    cachedTokens: NaN,
    running: NaN,
    queue: NaN,
    pendingTokens: NaN,
    kvUsage: NaN,
    fullUsage: NaN,
    swaUsage: NaN,
    mambaUsage: NaN,
    preallocatedUsage: NaN,
    usedTokens: NaN,
    handshakeQueue: NaN,
    transferQueue: NaN,
    throughput: NaN,
    acceptLength: NaN,
    measured: null,
  };
}

/** `unparsed` is a line that says it is a batch but has no field that we know. */
export function parseBatch(message: string): Batch | 'unparsed' | null {
  const line = batchFields(message);
  if (!line) return null;
  const batch = emptyBatch(line.phase);
  let known = 0;
  for (const [key, text] of line.fields) {
    if (key === '#pending-token' || key.endsWith(' graph')) batch.timesOwnPass = true;
    const field = fieldFor(key);
    const value = Number(text);
    if (!field || !Number.isFinite(value)) continue;
    known++;
    batch[field] = value;
  }
  if (known === 0) return /^(?:Prefill|Decode) batch\W/.test(message) ? 'unparsed' : null;
  batch.kvUsage = fullest(batch.fullUsage, batch.swaUsage, batch.mambaUsage);
  if (!Number.isNaN(batch.handshakeQueue) || !Number.isNaN(batch.transferQueue)) batch.role = line.phase;
  return batch;
}
