import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import type { Chunks } from './chunks.js';

/** Many files are opened only to see how they begin, so reads start small. */
const FIRST_CHUNK_BYTES = 128 * 1024;
/** Each read is a hand-over between threads, which is slow while every core is busy. */
const CHUNK_BYTES = 1024 * 1024;

export const SMALL_FILE_BYTES = FIRST_CHUNK_BYTES;

const lent = new WeakSet<ArrayBufferLike>();
let spare: ArrayBufferLike | null = null;

/**
 * Says that nothing refers to a chunk any more, so that the next read can use its memory. Left to the garbage
 * collector, used chunks take up tens of megabytes. A chunk that did not come from `fileChunks` is left alone.
 */
export function recycle({ buffer }: Buffer): void {
  if (lent.delete(buffer)) spare = buffer;
}

function allocate(size: number): Buffer {
  if (size < CHUNK_BYTES) return Buffer.allocUnsafe(size);
  const buffer = spare ? Buffer.from(spare) : Buffer.allocUnsafeSlow(size);
  spare = null;
  lent.add(buffer.buffer);
  return buffer;
}

export function startOf(file: string, bytes: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const start = Buffer.alloc(bytes);
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** The next chunk is on its way while this one is worked on. A file stream would ask for it only afterwards. */
export async function* fileChunks(file: string, isSmall = false): Chunks {
  if (isSmall) {
    // Over thousands of files, the hand-overs would take longer than the reading. Signals still need their turn.
    await breathe();
    yield readFileSync(file);
    return;
  }
  const handle = await open(file);
  const read = (size: number): Promise<Buffer | Error> =>
    handle.read(allocate(size), 0, size).then(
      ({ buffer, bytesRead }) => buffer.subarray(0, bytesRead),
      (error: Error) => error,
    );
  try {
    for (let size = FIRST_CHUNK_BYTES, next = read(size); ;) {
      const chunk = await next;
      if (chunk instanceof Error) throw chunk;
      if (chunk.length === 0) return;
      next = read((size = Math.min(2 * size, CHUNK_BYTES)));
      yield chunk;
    }
  } finally {
    await handle.close();
  }
}
