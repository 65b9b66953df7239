import type { Chunks } from './chunks.js';

export interface Source {
  /** The path as given, or `-`. */
  readonly name: string;
  /** False for a pipe or a program, whose bytes can be read only once. */
  readonly reopens: boolean;
  /** Only the kernel's lines are wanted from it. */
  readonly kernelOnly?: boolean;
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
