import type { SourceSummary } from '../model/analysis.js';
import { describeError } from '../text/errors.js';
import { compareNames } from '../text/wording.js';
import { Ledger } from './overlap/ledger.js';
import { Reverser } from './reverser.js';
import { SourceReader, type ReadContext } from './source-reader.js';
import { peek, untilAborted, type Chunks } from './sources/chunks.js';
import { decode } from './sources/decode.js';
import { recycle } from './sources/file-chunks.js';
import { rotationNumber } from './sources/rotation.js';
import type { Source } from './sources/source.js';
import { Survey } from './survey.js';

export interface ReadOptions {
  /** Stops the reading. What was read until then still counts. */
  signal?: AbortSignal;
  /** Called after each chunk with the bytes taken from the sources so far. A promise pauses the reading. */
  afterChunk?: (bytesRead: number) => void | Promise<void>;
}

interface Surveyed {
  source: Source;
  survey: Survey;
  chunks: () => Chunks;
  error: string | null;
}

function isBinary(firstBytes: Buffer): boolean {
  // NULs are left out: a text log that two processes shared can have long runs of them.
  const sample = firstBytes.subarray(0, 4096).filter((byte) => byte !== 0);
  const controls = sample.filter((byte) => byte < 8 || (byte > 13 && byte < 27)).length;
  return (
    firstBytes.length > 0 &&
    (sample.length === 0 ? firstBytes.every((byte) => byte === 0) : controls > 4 && controls > sample.length / 25)
  );
}

/** Reads all sources into the context, oldest first whatever order they were given in. */
export async function readSources(
  sources: readonly Source[],
  context: ReadContext,
  options: ReadOptions,
): Promise<SourceSummary[]> {
  let bytesRead = 0;
  const ledger = new Ledger(true);

  async function surveyOne(source: Source): Promise<Surveyed> {
    async function* raw(): Chunks {
      try {
        for await (const chunk of untilAborted(source.open(), options.signal)) {
          bytesRead += chunk.length;
          yield chunk;
        }
      } catch (error) {
        surveyed.error = describeError(error);
      }
    }
    const { name } = source;
    const surveyed: Surveyed = {
      source,
      survey: new Survey(name),
      chunks: () => decode(raw(), name, context.notes),
      error: null,
    };
    const before = bytesRead;
    const { firstBytes, chunks, close } = await peek(surveyed.chunks(), (chunk, bytes) =>
      surveyed.survey.write(chunk, bytes),
    );
    if (isBinary(firstBytes)) {
      context.notes.add(
        'binary-input',
        () => `${name} is binary data, not a text log. Pass the log itself, or its gzip, zstd or xz.`,
        { subject: name },
      );
    }
    // Hundreds of files must not all stay open.
    if (source.reopens && sources.length > 1) {
      await close();
      bytesRead = before;
    } else surveyed.chunks = () => chunks;
    return surveyed;
  }

  async function readOne(surveyed: Surveyed): Promise<SourceSummary> {
    const { source, survey } = surveyed;
    const reverser = survey.newestFirst ? new Reverser() : null;
    const reader = new SourceReader(source.name, source.kernelOnly ? kernelOnly(context) : context, {
      ownClocks: true,
      ledger,
      divert: reverser?.add.bind(reverser),
    });
    for await (const chunk of surveyed.chunks()) {
      reader.write(chunk);
      recycle(chunk);
      await options.afterChunk?.(bytesRead);
    }
    reader.end();
    for (const block of reverser?.blocks() ?? []) {
      for (const record of block) reader.builder.add(record);
      await options.afterChunk?.(bytesRead);
    }
    reader.settle();
    reader.error = surveyed.error;
    const summary = reader.summary();
    return reverser ? { ...summary, formats: [...summary.formats, 'newest-first'] } : summary;
  }

  const all: Surveyed[] = [];
  for (const source of sources) all.push(await surveyOne(source));
  all.sort(
    (a, b) =>
      a.survey.firstStamp - b.survey.firstStamp ||
      rotationNumber(b.source.name) - rotationNumber(a.source.name) ||
      compareNames(a.source.name, b.source.name),
  );
  const summaries: SourceSummary[] = [];
  try {
    for (const surveyed of all) summaries.push(await readOne(surveyed));
  } finally {
    ledger.close();
    context.accelerator?.stop();
  }
  return summaries;
}

export function kernelOnly(context: ReadContext): ReadContext {
  const { clocks, notes, accelerator } = context;
  return { clocks, notes, accelerator, add: (entry) => void (entry.origin.name === 'kernel' && context.add(entry)) };
}
