import type { Stats } from 'node:fs';
import { stat, type FileHandle } from 'node:fs/promises';
import { utf16Encoding } from '../../../sources/decode.js';
import { COMPRESSIONS } from '../../../sources/decompress.js';
import { startOf } from '../../../sources/file-chunks.js';
import type { OpenFiles } from './open-files.js';
import { rotationNumber } from '../../../sources/rotation.js';

const CHUNK_BYTES = 64 * 1024;
/** So many of the last bytes read are compared, to notice a file that was emptied and has grown past them again. */
const TAIL_BYTES = 256;

async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** An archive or a rotated copy does not grow. Following it by name would read the same lines again after a rotation. */
export function canGrow(file: string): boolean {
  if (rotationNumber(file) > 0) return false;
  const firstBytes = startOf(file, 8);
  return !COMPRESSIONS.some(({ magic }) => firstBytes.subarray(0, magic.length).equals(magic));
}

const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** A file's text from its start, and then as it is written, until it is rotated or truncated. */
export class FollowedFile {
  private position = 0;
  /** As a string, because a Buffer would keep the whole of what was read with it. */
  private tail = '';
  private identity = '';
  private modified = NaN;
  private decoder: InstanceType<typeof TextDecoder> | null = null;

  constructor(
    private readonly file: string,
    private readonly files: OpenFiles,
  ) {}

  /** Never waits for the file to grow. */
  next(): Promise<Buffer | 'unchanged' | 'ended'> {
    return this.files.inTurn(async () => {
      const { files, file, identity } = this;
      const named = identity === '' ? null : await stat(file).catch(() => null);
      // A new file that is still empty does not count: the writer goes on with the old one until it is told to reopen.
      const replaced = named !== null && named.size > 0 && identityOf(named) !== identity;
      if (identity !== '' && !files.holds(this)) {
        if (replaced) return 'ended';
        if (!named || identityOf(named) !== identity) return 'unchanged';
        if (named.size === this.position && named.mtimeMs === this.modified) return 'unchanged';
      }
      const read = await files.using(this, file, (handle) => this.read(handle));
      return read === 'unchanged' && replaced ? 'ended' : read;
    });
  }

  private async read(handle: FileHandle): Promise<Buffer | 'unchanged' | 'ended'> {
    const { position, tail } = this;
    const held = await handle.stat();
    if ((this.identity ||= identityOf(held)) !== identityOf(held)) return 'ended';
    this.modified = held.mtimeMs;
    const wanted = Math.min(Math.max(held.size - position, 1), CHUNK_BYTES);
    const read = await readAt(handle, position - tail.length, tail.length + wanted);
    if (read.toString('latin1', 0, tail.length) !== tail) return 'ended';
    const chunk = read.subarray(tail.length);
    if (chunk.length === 0) return 'unchanged';
    const encoding = position === 0 ? utf16Encoding(chunk) : null;
    if (encoding) this.decoder = new TextDecoder(encoding);
    this.position += chunk.length;
    this.tail = read.subarray(-TAIL_BYTES).toString('latin1');
    return this.decoder ? Buffer.from(this.decoder.decode(chunk, { stream: true })) : chunk;
  }
}
