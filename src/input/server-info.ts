// A saved reply of /server_info: the arguments of a running server, as one JSON object.
import type { Chunks } from '../sources/chunks.js';
import { UsageError } from '../util/errors.js';

export const SAVE_SERVER_INFO = 'curl -s http://HOST:PORT/server_info > server_info.json';

function objectIn(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text.trim()) as Record<string, unknown>;
  } catch {
    return null;
  }
}

/** `start` may be cut short. SGLang's first key tells then, and otherwise the keys may have been sorted. */
export function isServerInfo(start: string): boolean {
  if (!/^\s*\{/.test(start) || !start.includes('"tokenizer_path"')) return false;
  return /^\s*\{\s*"model_path"/.test(start) || objectIn(start)?.tokenizer_path !== undefined;
}

function repr(value: unknown): string | null {
  if (typeof value === 'string') return /['\\\n]/.test(value) ? null : `'${value}'`;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : typeof value === 'number' ? String(value) : null;
}

/** The arguments line that the server would have printed, so that the same code reads it and masks its keys. */
export async function argumentsLineOf(chunks: Chunks): Promise<string> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(Buffer.from(chunk));
  const reply = objectIn(Buffer.concat(all).toString());
  if (!reply) throw new UsageError(`it is not one whole /server_info reply. Save it again: ${SAVE_SERVER_INFO}`);
  const items = Object.entries(reply).flatMap(([key, value]) => {
    const text = repr(value);
    return text !== null && /^\w+$/.test(key) ? `${key}=${text}` : [];
  });
  return `server_args=ServerArgs(${items.join(', ')})`;
}
