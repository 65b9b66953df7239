// Finds the logs and units that appear while a watch runs.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { promisify } from 'node:util';
import { UsageError } from '../../../util/errors.js';
import type { Chunks } from '../../../sources/chunks.js';
import { findSources } from '../../../sources/find.js';
import { canGrow } from './follow-file.js';
import { fileOrigin } from '../../../sources/rotation.js';
import type { Source } from '../../../sources/source.js';

const FOLDER_INTERVAL = 1000;
/** Longer, because each look runs journalctl. */
const UNIT_INTERVAL = 5000;
const LISTING_TIMEOUT = 10_000;
/** A unit that dies before it prints anything is named only in systemd's own lines, under the second. */
const UNIT_FIELDS = ['_SYSTEMD_UNIT', 'UNIT'];

export interface Search {
  /** Milliseconds between two looks. */
  interval: number;
  /** The watch goes on for its sake, even with nothing to read. */
  awaited: boolean;
  /** What has appeared since the last look. Never rejects. */
  find: () => Promise<Source[]>;
}

type Complain = (message: string) => void;

/** What is tried again at each look is complained of once. */
function once(complain: Complain): Complain {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) complain(message);
    said.add(message);
  };
}

function identityOf(name: string): string | null {
  try {
    const { dev, ino } = statSync(name, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return null;
  }
}

/** The search of those paths that are folders, if any is. */
export function newFiles(paths: readonly string[], first: readonly Source[], complain: Complain): Search[] {
  const folders = paths.filter((name) => name !== '-' && statSync(name, { throwIfNoEntry: false })?.isDirectory());
  const known = new Set(first.map(({ name }) => name));
  const warn = once(complain);

  // Rotation adds to a name. A log that only shares its writer, as tomorrow's file does, is new.
  const isRotatedCopy = (name: string): boolean =>
    known.has(fileOrigin(name).key) || known.has(name.replace(/(?<=\.log)\.\d[\d-]*$/, ''));

  function isNewLog({ name, isFile }: Source): boolean {
    try {
      // What an empty file is cannot be told yet.
      if (statSync(name).size === 0) return false;
      const isNew = isFile === true && !isRotatedCopy(name) && canGrow(name);
      known.add(name);
      return isNew;
    } catch {
      // It has gone again, or the next look will say why it cannot be read.
      return false;
    }
  }

  async function find(): Promise<Source[]> {
    const { sources, unreadable } = await findSources(folders, known);
    for (const { name, error } of unreadable) warn(`Cannot read ${name}, so it is not watched: ${error}`);
    const earlier = [...known];
    const added = sources.filter(isNewLog);
    // A link such as latest.log is a second name, and no second log.
    const identities = new Set(added.length > 0 ? earlier.map(identityOf) : []);
    return added.filter(({ name }) => !identities.has(identityOf(name)));
  }
  return folders.length > 0 ? [{ interval: FOLDER_INTERVAL, awaited: true, find }] : [];
}

function globToRegExp(glob: string): RegExp {
  const parts: Record<string, string> = { '*': '.*', '?': '.', '[!': '[^' };
  try {
    return new RegExp(`^${glob.replace(/\[!|[*?.+$(){}|\\]/g, (part) => parts[part] ?? `\\${part}`)}$`);
  } catch {
    throw new UsageError(`The pattern ${glob} has a wrong [ ]. Write a range as in 'sglang-[0-3]'.`);
  }
}

/** journalctl expands a pattern once, so each unit that fits one later gets a journalctl of its own. */
export async function newUnits(
  units: readonly string[],
  follow: (units: readonly string[]) => Source[],
  signal: AbortSignal,
  complain: Complain,
): Promise<Search[]> {
  const globs = units.filter((unit) => /[*?[]/.test(unit));
  if (globs.length === 0) return [];
  const patterns = globs.map(globToRegExp);
  const warn = once(complain);

  async function list(): Promise<string[]> {
    const names = new Set<string>();
    for (const field of UNIT_FIELDS) {
      // A host that has run many containers has had a unit for each.
      const options = { signal, timeout: LISTING_TIMEOUT, maxBuffer: Infinity };
      const { stdout } = await promisify(execFile)('journalctl', ['--no-pager', `--field=${field}`], options);
      for (const name of stdout.split('\n')) if (name && patterns.some((each) => each.test(name))) names.add(name);
    }
    return [...names];
  }

  function sourcesOf(unit: string): Source[] {
    return follow([unit])
      .filter(({ kernelOnly }) => !kernelOnly)
      .map((source) => ({
        ...source,
        name: `${source.name} -u ${unit}`,
        async *open(): Chunks {
          yield* source.open();
          throw new Error('journalctl has ended. Start the watch again.');
        },
      }));
  }

  // If this fails, so does following, which says why.
  const first = await list().catch(() => null);
  const known = new Set(first);
  const awaited = first?.length === 0 && globs.length === units.length;
  if (awaited) complain(`No unit fits ${globs.join(' or ')} yet. Waiting for one.`);

  async function find(): Promise<Source[]> {
    const listed = await list().catch(() => {
      if (!signal.aborted) warn('journalctl --field failed. Until it works, new units are not watched.');
      return [];
    });
    const added = listed.filter((unit) => !known.has(unit));
    for (const unit of added) known.add(unit);
    return added.flatMap(sourcesOf);
  }
  return [{ interval: UNIT_INTERVAL, awaited, find }];
}
