import { describeError } from '../util/errors.js';
import type { Notes } from '../text/notes.js';
import { compareNames, plural } from '../text/wording.js';
import type { BinaryAdvice } from '../sources/binary.js';
import { peek, untilAborted, type Chunks } from '../sources/chunks.js';
import { contentOf, type ArchiveFormat, type Content } from './content.js';
import { decode } from '../sources/decode.js';
import { Members } from '../sources/members.js';
import { namesLog } from '../sources/not-logs.js';
import { rotationNumber } from '../sources/rotation.js';
import type { Source } from '../sources/source.js';
import { TemporaryFile } from '../sources/temporary-file.js';
import { argumentsLineOf } from './server-info.js';
import { Survey } from './survey.js';
import { inputName } from './unread/line-check.js';

/** An archive of each host's archive is as deep as people go. */
const MAX_NESTING = 3;

/** A source whose start has been looked at, or a member of one. */
export interface Log {
  readonly source: Source;
  /** For an export, its kind. Each line of `chunks` then begins with its number in the source, and a tab. */
  exported: string | null;
  /** It gives no chunks. */
  binary: boolean;
  /** For a saved reply of /server_info, which gives no chunks either, its arguments as a line. */
  serverInfo?: string;
  firstStamp: number;
  newestFirst: boolean;
  /** Why it could not be read to its end. */
  error: string | null;
  /** Its text. To be called once. */
  chunks: () => Chunks;
}

interface Settings {
  signal?: AbortSignal;
  /** A pipe is not waited for beyond its first bytes. */
  live: boolean;
  /** Files are closed until their turn comes, because thousands must not all stay open. */
  several: boolean;
}

async function* nothing(): Chunks {}

/** Finds the logs in sources: undoes their packing, skips what is not text, and surveys the rest. */
export class LogOpener {
  bytesRead = 0;
  private readonly spool = new TemporaryFile();

  constructor(
    private readonly notes: Notes,
    private readonly settings: Settings,
  ) {}

  /** Never rejects: a source that cannot be read is a log with an error. */
  async open(source: Source, nesting = 0): Promise<Log[]> {
    const log = this.logOf(source);
    const before = this.bytesRead;
    const content = await this.contentOf(log);
    if (content.is === 'archive')
      return this.members(log, content.format, content.chunks, nesting).finally(content.close);
    if (content.is === 'server-info') {
      try {
        log.serverInfo = await argumentsLineOf(content.chunks);
      } catch (error) {
        log.error ??= describeError(error);
      }
      await content.close();
      return [Object.assign(log, { chunks: nothing })];
    }
    const isWanted = content.is === 'export' || !source.onlyIfExport;
    if (!isWanted || content.is === 'binary') {
      await content.close();
      return isWanted && content.is === 'binary' ? [this.skip(log, content.advice)] : [];
    }

    if (content.is === 'export') log.exported = content.export.name;
    const surveyed = await this.survey(log, content);
    if (source.reopens && (this.settings.several || nesting > 0)) {
      await surveyed.close();
      await content.close();
      this.bytesRead = before;
    } else log.chunks = () => surveyed.chunks;
    return [log];
  }

  close(): void {
    this.spool.close();
  }

  /** Apart from `open`, so that a log which waits for its turn keeps nothing of what was read. */
  private logOf(source: Source): Log {
    const log: Log = {
      source,
      exported: null,
      binary: false,
      firstStamp: Infinity,
      newestFirst: false,
      error: null,
      chunks: () => this.reopen(log),
    };
    return log;
  }

  private async *reopen(log: Log): Chunks {
    const content = await this.contentOf(log);
    try {
      yield* this.textOf(log, content);
    } finally {
      await content.close();
    }
  }

  private contentOf(log: Log): Promise<Content> {
    const { source } = log;
    const decoded = decode(untilError(this.raw(source), log), source.name, this.notes);
    return contentOf(untilError(decoded, log), this.settings.live && !source.reopens);
  }

  private async *raw(source: Source): Chunks {
    const { signal } = this.settings;
    try {
      for await (const chunk of untilAborted(source.open(), signal)) {
        this.bytesRead += chunk.length;
        yield chunk;
      }
    } catch (error) {
      // A program that is stopped along with the reading has not failed.
      if (!signal?.aborted) throw error;
    }
  }

  private textOf(log: Log, content: Content): Chunks {
    if (content.is !== 'export') return content.chunks;
    return untilError(content.export.lines(content.chunks, log.source.name, this.notes), log);
  }

  private async survey(log: Log, content: Content): ReturnType<typeof peek> {
    const survey = new Survey(log.source.name, log.exported !== null);
    const hurried = this.settings.live && !log.source.reopens;
    const peeked = await peek(this.textOf(log, content), (chunk, bytes) => survey.write(chunk, bytes) || hurried);
    log.firstStamp = survey.firstStamp;
    log.newestFirst = survey.newestFirst;
    return peeked;
  }

  private skip(log: Log, advice: BinaryAdvice): Log {
    const { name, found } = log.source;
    const unread = advice.holdsLog ?? (!found || namesLog(name));
    this.notes.add(
      'binary-input',
      (count) =>
        count === 1
          ? `${inputName(name)} is binary data, not a text log, and was skipped. ${advice.text}`
          : `${name} and ${plural(count - 1, 'other file')} are binary data, not text logs, and were skipped. ${advice.text}`,
      { subject: `${unread} ${advice.text}`, unread },
    );
    return Object.assign(log, { binary: true, chunks: nothing });
  }

  private async members(archive: Log, format: ArchiveFormat, chunks: Chunks, nesting: number): Promise<Log[]> {
    const { name } = archive.source;
    if (nesting >= MAX_NESTING) return [this.skip(archive, { text: 'Unpack the archives around it.', holdsLog: true })];
    const logs: Log[] = [];
    const members = new Members(name, this.spool);
    try {
      const { unpack } = await (format === 'tar' ? import('../sources/tar.js') : import('../sources/zip.js'));
      await unpack(chunks, members);
      for (const member of members.sources()) for (const log of await this.open(member, nesting + 1)) logs.push(log);
    } catch (error) {
      archive.error = describeError(error);
    }
    if (members.damage) {
      const text = `${name}: ${format} data in it cannot be read (${members.damage}). Fetch the file again, or unpack it and pass its logs.`;
      this.notes.add('damaged-archive', () => text, { subject: name, unread: true });
    } else if (logs.length === 0 && archive.error === null)
      this.notes.add('empty-archive', () => `There is no log in the archive ${name}.`, { subject: name });
    archive.chunks = nothing;
    return logs.length === 0 || archive.error !== null ? [...logs, archive] : logs;
  }
}

async function* untilError(chunks: Chunks, log: Log): Chunks {
  try {
    yield* chunks;
  } catch (error) {
    log.error ??= describeError(error);
  }
}

/** The order in which logs are read, whatever order they were given in. */
export function oldestFirst(a: Log, b: Log): number {
  return (
    a.firstStamp - b.firstStamp ||
    rotationNumber(b.source.name) - rotationNumber(a.source.name) ||
    compareNames(a.source.name, b.source.name)
  );
}
