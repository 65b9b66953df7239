import { describeError, UsageError } from '../util/errors.js';
import type { Notes } from '../text/notes.js';
import { peek, type Chunks } from './chunks.js';
import { COMPRESSIONS } from './decompress.js';

const MAGIC_BYTES = 8;
const MAX_LAYERS = 3;

/** By the byte order mark alone. PowerShell's `>` writes UTF-16. */
export function utf16Encoding(firstBytes: Buffer): 'utf-16le' | 'utf-16be' | null {
  const mark = firstBytes.toString('hex', 0, 2);
  return mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : null;
}

/** Undoes compression and UTF-16, which are told by their first bytes and never by the file's name. */
export async function* decode(raw: Chunks, source: string, notes: Notes, layer = 0): Chunks {
  const { firstBytes, chunks, close } = await peek(raw, (chunk, bytes) => bytes >= MAGIC_BYTES);
  const compression = COMPRESSIONS.find(({ magic }) => firstBytes.subarray(0, magic.length).equals(magic));
  const encoding = utf16Encoding(firstBytes);

  async function* untilDamage(decompressed: Chunks, format: string): Chunks {
    try {
      yield* decompressed;
    } catch (error) {
      if (error instanceof UsageError) throw error;
      const text = `${source}: the ${format} data is cut or damaged (${describeError(error)}). What came before was read. Fetch the file again.`;
      notes.add('damaged-archive', () => text, { subject: source, unread: true });
    }
  }

  try {
    if (compression && layer < MAX_LAYERS) {
      yield* decode(untilDamage(compression.decompress(chunks), compression.name), source, notes, layer + 1);
    } else if (encoding) {
      const decoder = new TextDecoder(encoding);
      for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    } else yield* chunks;
  } finally {
    await close();
  }
}
