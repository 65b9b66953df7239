import { fstatSync, readdirSync, rmdirSync, statSync, type Stats } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Options } from 'write-file-atomic';
import { describeError, UsageError } from '../../text/errors.js';

export function statOf(file: string | number): Stats | undefined {
  try {
    return typeof file === 'number' ? fstatSync(file) : statSync(file);
  } catch {
    return undefined;
  }
}

/** Compares files and not names, so that neither a link nor a redirected standard input (`-`) hides one. */
export function refuseInputAsOutput(file: string, inputs: readonly string[]): void {
  const existing = statOf(file);
  if (!existing?.isFile()) return;
  const read = inputs.map((name) => statOf(name === '-' ? 0 : name));
  if (read.some((input) => input?.dev === existing.dev && input.ino === existing.ino))
    throw new UsageError(`${file} is one of the inputs. Choose another name for the output.`);
}

/** Replaces a file in one step. When that fails or is interrupted, what was there stays, and nothing is left behind. */
export async function writeWhole(file: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  // A device, a pipe or an open descriptor cannot be replaced.
  const inPlace = statOf(file)?.isFile() === false || /^\/dev\/(?:std|fd\/)/.test(file);
  // The library's own write takes a short count, as from a full disk, for success. So the text goes in by its hook.
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- It awaits the hook, though its types don't say so.
  const options: Options = { tmpfileCreated: (temporary) => writeFile(temporary, text) };
  // Without another listener, the library answers a limit on file size by ending the process with no message.
  const goOn = (): void => {};
  process.on('SIGXFSZ', goOn);
  try {
    await (inPlace ? writeFile(file, text) : writeFileAtomic(file, '', options));
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${describeError(error)}`);
  } finally {
    process.off('SIGXFSZ', goOn);
  }
}

/** Undoes a recursive `mkdir` of `folder` that returned `firstMade`. Another run may be using the upper ones by now. */
export function removeEmptyFolders(folder: string, firstMade: string | undefined): void {
  if (firstMade === undefined) return;
  const top = path.resolve(firstMade);
  for (
    let each = path.resolve(folder);
    each.startsWith(top) && readdirSync(each).length === 0;
    each = path.dirname(each)
  )
    rmdirSync(each);
}
