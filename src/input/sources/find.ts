import { createReadStream } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { describeError } from '../../text/errors.js';
import { compareNames } from '../../text/wording.js';
import { fileChunks } from './file-chunks.js';
import { journalFileSource } from './journalctl.js';
import { streamSource, type Source } from './source.js';

export interface Unreadable {
  name: string;
  error: string;
}

const JOURNAL_MAGIC = 'LPKSHHRH';
/** A verdict or an analysis saved beside the logs quotes their errors. */
const OUR_OWN_OUTPUT = /^(?:ROOT CAUSE {2}|DEGRADED {4}|HEALTHY {5}|CAN'T TELL {2}|\{\s*"schemaVersion")/;
/** In a folder, these sit beside logs and may quote errors without being logs. */
const NOT_A_LOG = /^\.|\.(?:md|html?|ya?ml|toml|ini|conf|py|sh|[cm]?[jt]s|png|jpe?g|svg|pdf|csv|pkl|pt|safetensors)$/i;

async function readStart(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(64), 0, 64, 0);
    return buffer.toString('latin1', 0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** Turns paths into sources. A folder stands for the logs below it, and a file named twice is read once. */
export async function findSources(paths: readonly string[]): Promise<{ sources: Source[]; unreadable: Unreadable[] }> {
  const sources: Source[] = [];
  const unreadable: Unreadable[] = [];
  const visited = new Set<string>();

  async function visit(name: string, inFolder: boolean): Promise<void> {
    try {
      const info = await stat(name, { bigint: true });
      const identity = `${info.dev}:${info.ino}`;
      if (visited.has(identity)) return;
      visited.add(identity);
      if (info.isDirectory()) {
        const children = (await readdir(name)).filter((child) => !NOT_A_LOG.test(child)).sort(compareNames);
        for (const child of children) await visit(path.join(name, child), true);
        return;
      }
      const firstBytes = info.isFile() ? await readStart(name) : '';
      if (firstBytes.startsWith(JOURNAL_MAGIC)) sources.push(journalFileSource(name));
      else if (!inFolder || (info.isFile() && !OUR_OWN_OUTPUT.test(firstBytes))) {
        sources.push({
          name,
          reopens: info.isFile(),
          open: () => (info.isFile() ? fileChunks(name) : createReadStream(name)),
        });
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
