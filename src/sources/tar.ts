import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import type { Chunks } from './chunks.js';
import type { Members } from './members.js';

const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile'];

export async function unpack(chunks: Chunks, members: Members): Promise<void> {
  function onReadEntry(entry: ReadEntry): void {
    const write = FILE_TYPES.includes(entry.type) && members.add(entry.path, entry.size);
    if (write) entry.on('data', write);
    else entry.resume();
  }

  const parser = new Parser({ onReadEntry, onwarn: (_code, message) => void (members.damage ||= message) });
  parser.on('ignoredEntry', ({ path, type }: ReadEntry) => void (members.damage ||= `${path} is stored as a ${type}`));
  for await (const chunk of chunks) parser.write(chunk);
  parser.end();
}
