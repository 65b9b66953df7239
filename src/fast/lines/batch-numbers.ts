import type { Batch } from '../../model/event.js';
import { fullest, type NumericField } from '../../parse/batch.js';

// The fast paths hold a batch's numbers in a typed array, in this order. The two functions spell the fields out,
// because a loop over their names is several times slower.
export const NUMBER_ORDER: readonly NumericField[] = [
  ...(['newSequences', 'newTokens', 'cachedTokens', 'running', 'queue', 'pendingTokens', 'fullUsage'] as const),
  ...(['preallocatedUsage', 'usedTokens', 'handshakeQueue', 'transferQueue', 'throughput'] as const),
  ...(['swaUsage', 'mambaUsage', 'acceptLength'] as const),
];
export const NUMBERS_PER_BATCH = NUMBER_ORDER.length;

export type BatchKind = Pick<Batch, 'phase' | 'role' | 'timesOwnPass'>;

export function batchFrom({ phase, role, timesOwnPass }: BatchKind, numbers: Float64Array, at: number): Batch {
  return {
    kind: 'batch',
    phase,
    role,
    timesOwnPass,
    newSequences: numbers[at] as number,
    newTokens: numbers[at + 1] as number,
    cachedTokens: numbers[at + 2] as number,
    running: numbers[at + 3] as number,
    queue: numbers[at + 4] as number,
    pendingTokens: numbers[at + 5] as number,
    kvUsage: fullest(numbers[at + 6] as number, numbers[at + 12] as number, numbers[at + 13] as number),
    fullUsage: numbers[at + 6] as number,
    swaUsage: numbers[at + 12] as number,
    mambaUsage: numbers[at + 13] as number,
    preallocatedUsage: numbers[at + 7] as number,
    usedTokens: numbers[at + 8] as number,
    handshakeQueue: numbers[at + 9] as number,
    transferQueue: numbers[at + 10] as number,
    throughput: numbers[at + 11] as number,
    acceptLength: numbers[at + 14] as number,
    measured: null,
  };
}

export function storeNumbers(batch: Batch, numbers: Float64Array, at: number): void {
  numbers[at] = batch.newSequences;
  numbers[at + 1] = batch.newTokens;
  numbers[at + 2] = batch.cachedTokens;
  numbers[at + 3] = batch.running;
  numbers[at + 4] = batch.queue;
  numbers[at + 5] = batch.pendingTokens;
  numbers[at + 6] = batch.fullUsage;
  numbers[at + 7] = batch.preallocatedUsage;
  numbers[at + 8] = batch.usedTokens;
  numbers[at + 9] = batch.handshakeQueue;
  numbers[at + 10] = batch.transferQueue;
  numbers[at + 11] = batch.throughput;
  numbers[at + 12] = batch.swaUsage;
  numbers[at + 13] = batch.mambaUsage;
  numbers[at + 14] = batch.acceptLength;
}
