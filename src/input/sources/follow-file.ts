import { open, stat, type FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Chunks } from './chunks.js';
import { COMPRESSIONS } from './decompress.js';
import { rotationNumber } from './rotation.js';

/** Polling also works on network file systems, where change notices do not. */
const POLL_INTERVAL = 200;
const CHUNK_BYTES = 64 * 1024;
/** So many of the last bytes read are compared, to notice a file that was emptied and has grown past them again. */
const TAIL_BYTES = 256;

async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** An archive or a rotated copy does not grow. Following it by name would read the same lines again after a rotation. */
export async function canGrow(file: string): Promise<boolean> {
  if (rotationNumber(file) > 0) return false;
  const handle = await open(file);
  try {
    const firstBytes = await readAt(handle, 0, 8);
    return !COMPRESSIONS.some(({ magic }) => firstBytes.subarray(0, magic.length).equals(magic));
  } finally {
    await handle.close();
  }
}

/** A new file that is still empty does not count: the writer goes on with the old one until it is told to reopen. */
async function isReplaced(file: string, handle: FileHandle): Promise<boolean> {
  const [named, held] = await Promise.all([stat(file).catch(() => null), handle.stat()]);
  return named !== null && named.size > 0 && (named.ino !== held.ino || named.dev !== held.dev);
}

/** A file's bytes from its start, and then as they are written. Ends when the file is rotated or truncated. */
export async function* followFile(file: string, signal: AbortSignal, onCaughtUp: () => void): Chunks {
  const handle = await open(file);
  let position = 0;
  let tail: Buffer = Buffer.alloc(0);
  let replaced = false;
  try {
    while (!signal.aborted) {
      const read = await readAt(handle, position - tail.length, tail.length + CHUNK_BYTES);
      if (!read.subarray(0, tail.length).equals(tail)) return;
      const chunk = read.subarray(tail.length);
      if (chunk.length > 0) {
        position += chunk.length;
        tail = read.subarray(-TAIL_BYTES);
        yield chunk;
      } else if (replaced) return;
      else {
        // Once it is replaced, one more read takes what was written to it meanwhile.
        replaced = await isReplaced(file, handle);
        onCaughtUp();
        if (!replaced) await sleep(POLL_INTERVAL, undefined, { signal }).catch(() => {});
      }
    }
  } finally {
    await handle.close();
  }
}
