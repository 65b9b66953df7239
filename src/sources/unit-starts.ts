// The flags of a server are printed once, perhaps weeks before the lines that were asked for.
import { text } from 'node:stream/consumers';
import type { Chunks } from './chunks.js';

type Journalctl = (args: readonly string[], signal?: AbortSignal) => Chunks;

interface JournalLine {
  json: string;
  microseconds: number;
}

/** The search goes back through a unit's lines one by one. After this long, the diagnosis does without the flags. */
const PATIENCE = 5000;
const READY = 'The server is fired up';
/** A start that never says it is ready is cut here. */
const MOST_LINES = 2000;

const at = (microseconds: number): string => `@${(microseconds / 1e6).toFixed(6)}`;

/** As journalctl reads `-u`: a glob, or else a name that may lack `.service`. */
function fits(unit: string, pattern: string): boolean {
  if (!/[*?[]/.test(pattern)) return unit === pattern || unit === `${pattern}.service`;
  const source = pattern.replace(/[.+^${}()|\\]|\[(?![^[\]]+\])/g, '\\$&').replaceAll('[!', '[^');
  return new RegExp(`^${source.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(unit);
}

async function linesOf(chunks: Chunks): Promise<JournalLine[]> {
  const { createInterface } = await import('node:readline');
  const { Readable } = await import('node:stream');
  const input = Readable.from(chunks);
  const lines: JournalLine[] = [];
  for await (const json of createInterface({ input })) {
    const microseconds = Number(/"__REALTIME_TIMESTAMP" ?: ?"(\d+)"/.exec(json)?.[1]);
    if (microseconds) lines.push({ json, microseconds });
    if (json.includes(READY) || lines.length >= MOST_LINES) break;
  }
  input.destroy();
  return lines;
}

async function lastStart(
  unit: string,
  range: readonly string[],
  since: number,
  journalctl: Journalctl,
): Promise<JournalLine[]> {
  const own = `_SYSTEMD_UNIT=${unit}`;
  const until = `--until=${at(since * 1e6 - 1)}`;
  if ((await linesOf(journalctl([own, ...range, '--lines=1']))).length === 0) return [];
  const [launch] = await linesOf(journalctl([own, until, '--grep=server_args=', '--reverse', '--lines=1']));
  return launch ? linesOf(journalctl([own, `--since=${at(launch.microseconds)}`, until])) : [];
}

/** The last start-up lines before `since`, in seconds, of each unit that has lines in `range`. Oldest first. */
export async function* unitStarts(
  patterns: readonly string[],
  range: readonly string[],
  since: number,
  run: Journalctl,
): Chunks {
  const signal = AbortSignal.timeout(PATIENCE);
  const journalctl: Journalctl = (args) => run(args, signal);
  // Whatever is wrong with journalctl itself is reported by the run that fetches the range.
  const names = await text(journalctl(['--field=_SYSTEMD_UNIT'])).catch(() => '');
  const starts = await Promise.all(
    names
      .split('\n')
      // A router prints no flags, so the search would go through all its lines.
      .filter((unit) => !/router/i.test(unit) && patterns.some((pattern) => fits(unit, pattern)))
      .map((unit) => lastStart(unit, range, since, journalctl).catch(() => [])),
  );
  const lines = starts.flat().sort((a, b) => a.microseconds - b.microseconds);
  if (lines.length > 0) yield Buffer.from(lines.map(({ json }) => `${json}\n`).join(''));
}
