import { setImmediate as breathe } from 'node:timers/promises';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import type { Notes } from '../../text/notes.js';
import { adviceByMagic } from './binary.js';
import type { Chunks } from './chunks.js';
import { SMALL_FILE_BYTES } from './file-chunks.js';
import { isOurOwnOutput, mayNameLog, namesTable } from './not-logs.js';
import type { Source } from './source.js';
import type { TemporaryFile } from './temporary-file.js';

const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile'];
/** Enough of a member to know it by its first bytes. */
const START_BYTES = 64;

/**
 * The logs in a tar archive, each as a source of its own. They must be read oldest first and the archive may be a pipe,
 * so they wait in `spool`. Nothing is written under a member's name.
 */
export async function tarMembers(
  chunks: Chunks,
  archive: string,
  spool: TemporaryFile,
  notes: Notes,
): Promise<Source[]> {
  const members: { path: string; bytes: number; blocks: number[]; start: Buffer }[] = [];
  let damage = '';

  function onReadEntry(entry: ReadEntry): void {
    const parts = entry.path.split('/').filter((part) => !['', '.', '..'].includes(part));
    if (!FILE_TYPES.includes(entry.type) || !parts.every(mayNameLog)) return void entry.resume();
    const member: (typeof members)[number] = {
      path: parts.join('/'),
      bytes: entry.size,
      blocks: [],
      start: Buffer.alloc(0),
    };
    members.push(member);
    entry.on('data', (data) => {
      // A core file can be larger than the disk, and its start is all that it takes to skip it.
      if (adviceByMagic(member.start)) return;
      if (member.start.length < START_BYTES)
        member.start = Buffer.concat([member.start, data.subarray(0, START_BYTES)]);
      member.blocks.push(spool.blocks);
      spool.append(data);
    });
  }

  const parser = new Parser({ onReadEntry, onwarn: (_code, message) => void (damage ||= message) });
  parser.on('ignoredEntry', ({ path, type }: ReadEntry) => void (damage ||= `${path} is stored as a ${type}`));
  for await (const chunk of chunks) parser.write(chunk);
  parser.end();
  if (damage) {
    const text = `${archive}: part of the tar data cannot be read (${damage}). The rest was.`;
    notes.add('damaged-archive', () => text, { subject: archive });
  }

  return members
    .filter(({ start }) => !isOurOwnOutput(start.toString('latin1')))
    .map(({ path, bytes, blocks }) => ({
      name: archive === '-' ? path : `${archive}/${path}`,
      reopens: true,
      isSmall: bytes <= SMALL_FILE_BYTES,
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
