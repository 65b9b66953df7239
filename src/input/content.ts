import { findExport, mayYetBeExport, type Export } from './exports/detect.js';
import { isServerInfo } from './server-info.js';
import { adviceIfBinary, type BinaryAdvice } from '../sources/binary.js';
import { peek, type Chunks } from '../sources/chunks.js';

const SNIFF_BYTES = 64 * 1024;
const TAR_MAGIC_AT = 257;

export type ArchiveFormat = 'tar' | 'zip';

export type Content = { chunks: Chunks; close: () => Promise<void> } & (
  | { is: 'text' }
  | { is: 'server-info' }
  | { is: 'archive'; format: ArchiveFormat }
  | { is: 'binary'; advice: BinaryAdvice }
  | { is: 'export'; export: Export }
);

/** A file that was emptied under its writer begins with a hole, which may be of any length. Of that, one NUL stays. */
async function* withoutHole(chunks: Chunks): Chunks {
  let state: 'start' | 'hole' | 'data' = 'start';
  for await (const chunk of chunks) {
    const dataAt: number = state === 'data' ? 0 : chunk.findIndex((byte) => byte !== 0);
    if (dataAt >= 0) yield dataAt === 0 ? chunk : chunk.subarray(dataAt);
    if (chunk.length > 0) state = dataAt >= 0 ? 'data' : 'hole';
  }
  if (state === 'hole') yield Buffer.alloc(1);
}

/** Says by their start what decoded bytes are. A `live` source is judged by what it has so far. */
export async function contentOf(decoded: Chunks, live: boolean): Promise<Content> {
  let seen = Buffer.alloc(0);
  // A slow pipe of plain lines is not kept waiting for the rest of the sample.
  const enough = (chunk: Buffer, bytes: number): boolean => {
    if (live || bytes >= SNIFF_BYTES) return true;
    seen = Buffer.concat([seen, chunk]);
    return !mayYetBeExport(seen.toString()) && !adviceIfBinary(seen);
  };
  const { firstBytes, chunks, close } = await peek(withoutHole(decoded), enough);
  const start = firstBytes.subarray(0, SNIFF_BYTES);
  if (/^ustar(?:\0| {2}\0)/.test(start.toString('latin1', TAR_MAGIC_AT, TAR_MAGIC_AT + 8)))
    return { is: 'archive', format: 'tar', chunks, close };
  if (start.toString('latin1', 0, 4) === 'PK\x03\x04') return { is: 'archive', format: 'zip', chunks, close };
  const advice = adviceIfBinary(start);
  if (advice) return { is: 'binary', advice, chunks, close };
  if (isServerInfo(start.toString())) return { is: 'server-info', chunks, close };
  const found = findExport(start);
  return found ? { is: 'export', export: found, chunks, close } : { is: 'text', chunks, close };
}
