import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { describeError } from '../util/errors.js';
import { compareNames } from '../text/wording.js';
import { fileChunks, SMALL_FILE_BYTES, startOf } from './file-chunks.js';
import { journalFileSource } from './journalctl.js';
import { isOurOwnOutput, mayNameLog, namesTable } from './not-logs.js';
import { streamSource, type Source } from './source.js';

export interface Unreadable {
  name: string;
  error: string;
}

const JOURNAL_MAGIC = 'LPKSHHRH';

function pathSource(name: string, bytes: number | null, found: boolean): Source {
  if (bytes === null) return { name, reopens: false, open: () => createReadStream(name) };
  const isSmall = bytes <= SMALL_FILE_BYTES;
  const onlyIfExport = found && namesTable(name);
  return { name, reopens: true, isFile: true, isSmall, found, onlyIfExport, open: () => fileChunks(name, isSmall) };
}

/** Turns paths into sources. A folder stands for the logs below it, and a file named twice is read once. */
export async function findSources(
  paths: readonly string[],
  passOver?: ReadonlySet<string>,
): Promise<{ sources: Source[]; unreadable: Unreadable[] }> {
  const sources: Source[] = [];
  const unreadable: Unreadable[] = [];
  const visited = new Set<string>();

  async function visit(name: string, inFolder: boolean): Promise<void> {
    if (passOver?.has(name)) return;
    try {
      const info = await stat(name, { bigint: true });
      const identity = `${info.dev}:${info.ino}`;
      if (visited.has(identity)) return;
      visited.add(identity);
      if (info.isDirectory()) {
        const children = (await readdir(name)).filter(mayNameLog).sort(compareNames);
        for (const child of children) await visit(path.join(name, child), true);
        return;
      }
      const firstBytes = info.isFile() ? startOf(name, 64).toString('latin1') : '';
      if (firstBytes.startsWith(JOURNAL_MAGIC)) sources.push(journalFileSource(name));
      else if (!inFolder || (info.isFile() && !isOurOwnOutput(firstBytes))) {
        sources.push(pathSource(name, info.isFile() ? Number(info.size) : null, inFolder));
      }
    } catch (error) {
      unreadable.push({ name, error: describeError(error) });
    }
  }

  for (const name of [...new Set(paths)].sort(compareNames)) {
    if (name === '-') sources.push(streamSource('-', process.stdin));
    else await visit(name, false);
  }
  return { sources, unreadable };
}
