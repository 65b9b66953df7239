import { readFileSync } from 'node:fs';
import path from 'node:path';
import { refuseInputAsOutput, statOf } from '../../analysis/cli/output-files.js';
import { describeError, UsageError } from '../../text/errors.js';
import type { ReportFormat } from './report.js';

const OTHER_FORMAT =
  /\.(?:pdf|docx?|odt|rtf|epub|pptx?|xlsx?|[ct]sv|jsonl?|xml|ya?ml|rst|adoc|tex|png|jpe?g|svg|zip|gz)$/i;

export function formatOf(output = ''): ReportFormat {
  if (OTHER_FORMAT.test(output))
    throw new UsageError(
      `Cannot write ${output}: a report is Markdown or HTML. End the name in .md or .html, or keep it and give --format.`,
    );
  return /\.html?$/i.test(output) ? 'html' : 'md';
}

export function readNotes(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new UsageError(`Cannot read the notes ${file}: ${describeError(error)}`);
  }
}

/** Called before the logs are read, since that can take minutes and a pipe cannot be read twice. */
export function checkOutput(file: string, force: boolean, inputs: readonly string[]): void {
  const existing = statOf(file);
  if (!statOf(path.dirname(file))?.isDirectory())
    throw new UsageError(`Cannot write ${file}: there is no folder ${path.dirname(file)}. Create it first.`);
  if (existing?.isDirectory()) throw new UsageError(`Cannot write ${file}: it is a folder. Name a file.`);
  if (!existing?.isFile()) return;
  refuseInputAsOutput(file, inputs);
  if (!force) throw new UsageError(`${file} already exists. Add --force to overwrite it, or choose another name.`);
}
