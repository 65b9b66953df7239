import { UsageError } from '../util/errors.js';
import { peek, type Chunks } from './chunks.js';

const ZSTD_HEADER_BYTES = 13;
/** fzstd's limit. */
const LARGEST_ZSTD_WINDOW = 2046 * 2 ** 20;

export interface Compression {
  name: string;
  magic: Buffer;
  decompress: (chunks: Chunks) => Chunks;
}

/** Small pieces keep what one of them expands to small too. */
async function* pieces(chunks: Chunks, size: number): Chunks {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += size) yield chunk.subarray(at, at + size);
  }
}

/** Driven by hand: iterating a failed stream would lose the output that came before the damage. */
async function* gunzip(chunks: Chunks): Chunks {
  const stream = (await import('node:zlib')).createGunzip({ chunkSize: 64 * 1024 });
  const output: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => output.push(chunk));
  stream.on('error', () => {});
  let wake = (): void => {};
  stream.on('close', () => wake());
  const until = (start: (done: () => void) => void): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
      start(() => resolve());
    });
  try {
    for await (const piece of pieces(chunks, 32 * 1024)) {
      if (stream.destroyed) break;
      await until((done) => stream.write(piece, done));
      yield* output.splice(0);
    }
    if (!stream.closed) await until(() => stream.end());
    yield* output;
    if (stream.errored) throw stream.errored;
  } finally {
    stream.destroy();
  }
}

/** The memory that a frame asks of its reader, from the header in RFC 8878. A single segment needs its whole size. */
function zstdWindow(header: Buffer): number {
  if (header.length < ZSTD_HEADER_BYTES) return 0;
  const flags = header.readUInt8(4);
  if (!(flags & 0x20)) return 2 ** (10 + (header.readUInt8(5) >> 3));
  return flags >> 6 < 2 || flags & 3 ? 0 : header.readUIntLE(5, flags >> 6 === 2 ? 4 : 6);
}

async function* unzstd(raw: Chunks): Chunks {
  const { firstBytes, chunks } = await peek(raw, (_, bytes) => bytes >= ZSTD_HEADER_BYTES);
  if (zstdWindow(firstBytes) > LARGEST_ZSTD_WINDOW) {
    throw new UsageError(
      'its zstd window is over the limit of 2,046 MiB, as with --long=31. Pipe it in: zstd -dc --long=31 FILE | sgltriage',
    );
  }
  const { Decompress } = await import('fzstd');
  const output: Buffer[] = [];
  const decoder = new Decompress((data) => output.push(Buffer.from(data)));
  try {
    for await (const piece of pieces(chunks, 1024)) {
      decoder.push(piece);
      yield* output.splice(0);
    }
    decoder.push(new Uint8Array(), true);
  } finally {
    yield* output;
  }
}

async function* unxz(chunks: Chunks): Chunks {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const { ReadableStream } = await import('node:stream/web');
  const iterator = chunks[Symbol.asyncIterator]();
  const input = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: async () => void (await iterator.return?.()),
  });
  for await (const data of new XzReadableStream(input) as AsyncIterable<Uint8Array>) yield Buffer.from(data);
}

export const COMPRESSIONS: readonly Compression[] = [
  { name: 'gzip', magic: Buffer.from('1f8b', 'hex'), decompress: gunzip },
  { name: 'zstd', magic: Buffer.from('28b52ffd', 'hex'), decompress: unzstd },
  { name: 'xz', magic: Buffer.from('fd377a585a00', 'hex'), decompress: unxz },
];
