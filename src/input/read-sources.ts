import type { SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import { LogOpener, oldestFirst, type Log } from './logs.js';
import { SeenLines } from './overlap/ledger.js';
import { SourceReader, type ReadContext } from './source-reader.js';
import { recycle } from '../sources/file-chunks.js';
import type { Source } from '../sources/source.js';

export interface ReadOptions {
  /** Stops the reading. What was read until then still counts. */
  signal?: AbortSignal;
  /** Called after each chunk with the bytes taken from the sources so far. A promise pauses the reading. */
  afterChunk?: (bytesRead: number) => void | Promise<void>;
}

/** Reads all sources into the context, oldest first whatever order they were given in. */
export async function readSources(
  sources: readonly Source[],
  context: ReadContext,
  { signal, afterChunk }: ReadOptions,
): Promise<SourceSummary[]> {
  const opener = new LogOpener(context.notes, { signal, live: false, several: sources.length > 1 });
  const seenLines = new SeenLines(true);

  function readReply({ source: { name }, error }: Log, line: string): SourceSummary {
    const { clocks, notes } = context;
    const add = (entry: Entry): void => context.addServerInfo?.(entry);
    const reader = new SourceReader(name, { clocks, notes, accelerator: null, add }, { ownClocks: true });
    reader.write(Buffer.from(`${line}\n`));
    reader.end();
    return { name, lines: 1, formats: ['server-info'], error };
  }

  async function read(log: Log): Promise<SourceSummary> {
    const { source, exported, newestFirst } = log;
    const options = { ownClocks: true, seenLines, exported, newestFirst, plain: source.isSmall };
    const reader = new SourceReader(source.name, wantedFrom(source, context), options);
    for await (const chunk of log.chunks()) {
      reader.write(chunk);
      recycle(chunk);
      await afterChunk?.(opener.bytesRead);
    }
    for (const steps = reader.ending(); !steps.next().done;) await afterChunk?.(opener.bytesRead);
    return summaryOf(log, reader);
  }

  try {
    const logs: Log[][] = [];
    for (const source of sources) logs.push(await opener.open(source));
    const summaries: SourceSummary[] = [];
    const all = logs.flat().sort(oldestFirst);
    // First, so that their keys are known before any line that repeats them.
    for (const log of all) if (log.serverInfo) summaries.push(readReply(log, log.serverInfo));
    for (const log of all) if (!log.serverInfo) summaries.push(await read(log));
    return summaries;
  } finally {
    opener.close();
    seenLines.close();
    context.accelerator?.stop();
  }
}

export function summaryOf({ source: { name }, binary, error }: Log, { lines, formats }: SourceReader): SourceSummary {
  return { name, lines, formats: binary ? ['binary'] : formats, error };
}

const isKernels = ({ origin }: Entry): boolean => origin.name === 'kernel';

export function wantedFrom(source: Source, context: ReadContext): ReadContext {
  const admits = source.kernelOnly ? isKernels : source.admits;
  if (!admits) return context;
  const { clocks, notes, accelerator } = context;
  return { clocks, notes, accelerator, add: (entry) => void (admits(entry) && context.add(entry)) };
}
