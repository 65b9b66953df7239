import { setImmediate as breathe } from 'node:timers/promises';
import { adviceByMagic } from './binary.js';
import type { Chunks } from './chunks.js';
import { SMALL_FILE_BYTES } from './file-chunks.js';
import { isOurOwnOutput, mayNameLog, namesTable } from './not-logs.js';
import type { Source } from './source.js';
import type { TemporaryFile } from './temporary-file.js';

/** Enough of a member to know it by its first bytes. */
const START_BYTES = 64;

/**
 * The logs in an archive, each as a source of its own. They must be read oldest first and the archive may be a pipe,
 * so they wait in `spool`. Nothing is written under a member's name.
 */
export class Members {
  /** The first reason why a part of the archive could not be read. */
  damage = '';
  private readonly members: { path: string; bytes: number; blocks: number[]; start: Buffer }[] = [];

  constructor(
    private readonly archive: string,
    private readonly spool: TemporaryFile,
  ) {}

  /** Gives what takes the member's bytes, or null when its name is not a log's. */
  add(path: string, bytes: number): ((data: Buffer) => void) | null {
    const parts = path.split('/').filter((part) => !['', '.', '..'].includes(part));
    if (!parts.every(mayNameLog)) return null;
    const member: (typeof this.members)[number] = { path: parts.join('/'), bytes, blocks: [], start: Buffer.alloc(0) };
    this.members.push(member);
    return (data) => {
      // A core file can be larger than the disk, and its start is all that it takes to skip it.
      if (adviceByMagic(member.start)) return;
      if (member.start.length < START_BYTES)
        member.start = Buffer.concat([member.start, data.subarray(0, START_BYTES)]);
      member.blocks.push(this.spool.blocks);
      this.spool.append(data);
    };
  }

  sources(): Source[] {
    const { archive, spool } = this;
    return this.members
      .filter(({ start }) => !isOurOwnOutput(start.toString('latin1')))
      .map(({ path, bytes, blocks }) => ({
        name: archive === '-' ? path : `${archive}/${path}`,
        reopens: true,
        isSmall: bytes <= SMALL_FILE_BYTES,
        found: true,
        onlyIfExport: namesTable(path),
        async *open(): Chunks {
          for (const block of blocks) {
            // Signals and timers get no turn between reads that never wait.
            await breathe();
            yield spool.read(block);
          }
        },
      }));
  }
}
