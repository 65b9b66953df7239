import { readFileSync } from 'node:fs';
import path from 'node:path';
import { statOf } from '../../cli/output-files.js';
import { describeError, UsageError } from '../../util/errors.js';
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

/** A missing folder is more likely a slip than a wish. */
export function requireFolderOf(file: string): void {
  if (!statOf(path.dirname(file))?.isDirectory())
    throw new UsageError(`Cannot write ${file}: there is no folder ${path.dirname(file)}. Create it first.`);
}
