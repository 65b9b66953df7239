// Every file that a command leaves behind is checked and written here.
import * as fs from 'node:fs';
import path from 'node:path';
import { findSources } from '../sources/find.js';
import { describeError, UsageError } from '../util/errors.js';

export type FileContent = Iterable<Buffer | string>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Holds the first and the last line of any result. */
const EDGE_BYTES = 4096;

export function statOf(file: string | number): fs.Stats | undefined {
  try {
    return typeof file === 'number' ? fs.fstatSync(file) : fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** A device, a pipe or an open descriptor is added to, and never replaced. */
function isStream(file: string): boolean {
  return statOf(file)?.isFile() === false || /^\/dev\/(?:std|fd\/)/.test(file);
}

/** Compares files and not names, so that neither a link nor a redirected standard input (`-`) hides one. */
export function isAmong(file: string, names: readonly string[]): boolean {
  const existing = statOf(file);
  if (!existing?.isFile()) return false;
  const others = names.map((name) => statOf(name === '-' ? 0 : name));
  return others.some((other) => other?.dev === existing.dev && other.ino === existing.ino);
}

/** A file without its middle, if it is long. */
function edgesOf(file: string, size: number): string {
  const edges = Buffer.alloc(Math.min(size, 2 * EDGE_BYTES));
  const head = Math.min(size, EDGE_BYTES);
  const tail = edges.length - head;
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, edges, 0, head, 0);
    fs.readSync(descriptor, edges, head, tail, size - tail);
  } finally {
    fs.closeSync(descriptor);
  }
  return edges.toString();
}

function cannotWrite(name: string, error: unknown): UsageError {
  return new UsageError(`Cannot write ${name}: ${describeError(error)}`);
}

interface Claim {
  /** The files and folders that the run reads. Not even `force` replaces those. */
  inputs: readonly string[];
  force?: boolean;
  /** Matches the command's earlier output, from its start to its end, whatever is left out between them. */
  own?: RegExp;
}

/** Refuses an output that would cost the user a file. Call it before the logs are read, which can take minutes. */
export async function checkOutput(file: string, { inputs, force, own }: Claim): Promise<void> {
  const existing = statOf(file);
  if (existing?.isDirectory()) throw new UsageError(`Cannot write ${file}: it is a folder. Name a file.`);
  if (!existing?.isFile()) return;
  let isOwn: boolean | undefined;
  try {
    isOwn = own?.test(edgesOf(file, existing.size));
  } catch (error) {
    throw cannotWrite(file, error);
  }
  // A folder of logs may hold the last run's result.
  const inFolders = isOwn ? [] : (await findSources(inputs.filter((name) => name !== '-'))).sources;
  if (isAmong(file, [...inputs, ...inFolders.map(({ name }) => name)]))
    throw new UsageError(`${file} is one of the inputs. Choose another name for the output.`);
  if (force || isOwn || existing.size === 0 || isStream(file)) return;
  throw new UsageError(
    `${file} already exists${own ? ', and is not an earlier result' : ''}. Give -o another name, or add --force to overwrite it.`,
  );
}

/** Undoes a recursive `mkdir` of `folder` that returned `firstMade`. Another run may be using the upper ones by now. */
function removeEmptyFolders(folder: string, firstMade: string): void {
  const top = path.resolve(firstMade);
  for (let at = path.resolve(folder); at.startsWith(top) && fs.readdirSync(at).length === 0; at = path.dirname(at))
    fs.rmdirSync(at);
}

/** Makes all of the moves, or none. */
function moveAll(moves: readonly (readonly [from: string, to: string])[]): void {
  let done = 0;
  try {
    for (const [from, to] of moves) {
      fs.renameSync(from, to);
      done++;
    }
  } catch (error) {
    for (const [from, to] of moves.slice(0, done).reverse()) fs.renameSync(to, from);
    throw error;
  }
}

function stage(file: string, content: FileContent, replaced: fs.Stats | undefined): void {
  const descriptor = fs.openSync(file, 'wx');
  try {
    if (replaced?.isFile()) fs.fchmodSync(descriptor, replaced.mode);
    for (const chunk of content) fs.writeFileSync(descriptor, chunk);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function install(folder: string, files: ReadonlyMap<string, FileContent>, obsolete: readonly string[]): void {
  // A rename works only within one file system.
  const staging = fs.mkdtempSync(path.join(folder, '.sgltriage-'));
  try {
    const arrivals = [...files].map(([name, content], index) => {
      const [from, to] = [path.join(staging, `new-${index}`), path.join(folder, name)];
      stage(from, content, statOf(to));
      return [from, to] as const;
    });
    moveAll([...obsolete.map((file, index) => [file, path.join(staging, `old-${index}`)] as const), ...arrivals]);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Removes `obsolete` and puts `files` into the folder, each in its order, or else leaves everything as it was. */
export function writeFiles(
  folder: string,
  files: ReadonlyMap<string, FileContent>,
  obsolete: readonly string[],
  shownAs = `to ${folder}`,
): void {
  // With a listener, a signal cannot end the process in the middle of synchronous code.
  const finishFirst = (): void => {};
  for (const signal of SIGNALS) process.on(signal, finishFirst);
  let made: string | undefined;
  try {
    made = fs.mkdirSync(folder, { recursive: true });
    install(folder, files, obsolete);
  } catch (error) {
    if (made !== undefined) removeEmptyFolders(folder, made);
    throw cannotWrite(shownAs, error);
  } finally {
    for (const signal of SIGNALS) process.off(signal, finishFirst);
  }
}

/** Adds all of the text, or none of it. */
export async function appendWhole(file: string, text: string, shownAs = file): Promise<void> {
  const before = statOf(file);
  await fs.promises.appendFile(file, text).catch(async (error: unknown) => {
    await (before ? fs.promises.truncate(file, before.size) : fs.promises.rm(file)).catch(() => {});
    throw cannotWrite(shownAs, error);
  });
}

/** Replaces a file in one step. A link to it stays a link. */
export async function writeWhole(file: string, text: string): Promise<void> {
  // Opened anew, a redirected standard output would have a second position, and the two writes would overlap.
  if (file === '/dev/stdout') return void process.stdout.write(text);
  if (isStream(file)) return appendWhole(file, text);
  const target = statOf(file) ? fs.realpathSync(file) : file;
  writeFiles(path.dirname(target), new Map([[path.basename(target), [text]]]), [], file);
}
