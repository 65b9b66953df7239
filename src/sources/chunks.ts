export type Chunks = AsyncIterable<Buffer>;

/** Reads ahead until `enough` says so, and returns what was read along with the whole stream again. */
export async function peek(
  chunks: Chunks,
  enough: (chunk: Buffer, bytes: number) => boolean,
): Promise<{ firstBytes: Buffer; chunks: Chunks; close: () => Promise<void> }> {
  const iterator = chunks[Symbol.asyncIterator]();
  const seen: Buffer[] = [];
  for (let bytes = 0; ;) {
    const next = await iterator.next();
    if (next.done) break;
    seen.push(next.value);
    if (enough(next.value, (bytes += next.value.length))) break;
  }
  const firstBytes = seen.length === 1 ? (seen[0] as Buffer) : Buffer.concat(seen);
  async function* again(): Chunks {
    if (firstBytes.length > 0) yield firstBytes;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { firstBytes, chunks: again(), close: async () => void (await iterator.return?.()) };
}

/** Ends the stream when the signal fires, even while it waits for a pipe. */
export async function* untilAborted(chunks: Chunks, signal: AbortSignal | undefined): Chunks {
  if (!signal) {
    yield* chunks;
    return;
  }
  const iterator = chunks[Symbol.asyncIterator]();
  let wake = (): void => {};
  const onAbort = (): void => wake();
  signal.addEventListener('abort', onAbort);
  try {
    while (!signal.aborted) {
      const next = await new Promise<IteratorResult<Buffer> | null>((resolve, reject) => {
        wake = () => resolve(null);
        iterator.next().then(resolve, reject);
      });
      if (!next || next.done) return;
      yield next.value;
    }
  } finally {
    signal.removeEventListener('abort', onAbort);
    // Not awaited: it would wait for the very read that was given up.
    iterator.return?.().catch(() => {});
  }
}
