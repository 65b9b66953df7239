import { closeSync, writeFileSync } from 'node:fs';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { describeError, UsageError } from '../util/errors.js';
import type { Chunks } from './chunks.js';
import type { Members } from './members.js';
import { openNameless } from './temporary-file.js';

/** A zip lists its members at its end, and it may come from a pipe or another archive. So it is copied first. */
async function open(chunks: Chunks): Promise<ZipFile> {
  const descriptor = openNameless();
  try {
    for await (const chunk of chunks) writeFileSync(descriptor, chunk);
    // Names are only shown, so one that leaves the archive's folder is no reason to stop.
    return await yauzl.fromFdPromise(descriptor, { autoClose: true, decodeStrings: false });
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

async function copy(zip: ZipFile, entry: Entry, members: Members): Promise<void> {
  const path = entry.fileNameRaw.toString().replaceAll('\\', '/');
  const write = !path.endsWith('/') && members.add(path, entry.uncompressedSize);
  if (!write) return;
  try {
    if (entry.isEncrypted()) throw new Error('it has a password');
    for await (const data of await zip.openReadStreamPromise(entry)) write(data as Buffer);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    members.damage ||= `${path}: ${describeError(error)}`;
  }
}

export async function unpack(chunks: Chunks, members: Members): Promise<void> {
  try {
    const zip = await open(chunks);
    for await (const entry of zip.eachEntry()) await copy(zip, entry, members);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    members.damage ||= describeError(error);
  }
}
