import { fstatSync, statSync, type Stats } from 'node:fs';
import { UsageError } from '../../text/errors.js';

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
