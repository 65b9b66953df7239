import type { Entry } from '../model/entry.js';
import type { Chunks } from './chunks.js';

export interface Source {
  /** The path as given, or `-`. A member of an archive has its own path behind the archive's. */
  readonly name: string;
  /** False for a pipe or a program, whose bytes can be read only once. */
  readonly reopens: boolean;
  /** A file on disk under this name, which may grow. */
  readonly isFile?: boolean;
  /** Too short to repay the tables that the fast paths set up for a source. */
  readonly isSmall?: boolean;
  /** It was found in a folder or an archive, and nobody said that it is a log. */
  readonly found?: boolean;
  /** A table that was found in a folder or an archive. Most are results, and not logs. */
  readonly onlyIfExport?: boolean;
  /** Only the kernel's lines are wanted from it. */
  readonly kernelOnly?: boolean;
  /** Only the lines that pass this are wanted from it. */
  readonly admits?: (entry: Entry) => boolean;
  open(): Chunks;
}

export function streamSource(
  name: string,
  stream: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>,
): Source {
  async function* open(): Chunks {
    for await (const chunk of stream) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
  }
  return { name, reopens: false, open };
}
