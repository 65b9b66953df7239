import { appendFile, mkdir, rm, truncate } from 'node:fs/promises';
import path from 'node:path';
import { removeEmptyFolders, statOf, writeWhole } from '../cli/output-files.js';
import { EXIT, terminalOptions } from '../cli/terminal.js';
import { cannot } from './files.js';
import type { GateOutputFlags } from './options.js';
import { renderAnnotations } from './print/github.js';
import { renderJunit } from './print/junit.js';
import { renderMarkdown } from './print/markdown.js';
import { renderText } from './print/text.js';
import type { Report } from './report.js';

const STATUS = { passed: EXIT.ok, failed: EXIT.failed, inconclusive: EXIT.inconclusive };

const RENDERERS: Record<GateOutputFlags['format'], (report: Report, toFile: boolean) => string> = {
  text: (report, toFile) => renderText(report, { ...terminalOptions(), ...(toFile && { colour: false }) }),
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  junit: renderJunit,
  markdown: renderMarkdown,
  github: renderAnnotations,
};

/** Other commands of the step append to the same file, so it cannot be replaced. */
async function appendWhole(file: string, text: string): Promise<void> {
  const before = statOf(file);
  await appendFile(file, text).catch(async (error: unknown) => {
    await (before ? truncate(file, before.size) : rm(file)).catch(() => {});
    throw error;
  });
}

async function writeWithFolders(file: string, text: string): Promise<void> {
  const made = await mkdir(path.dirname(file), { recursive: true }).catch(cannot(`write ${file}`));
  await writeWhole(file, text).catch((error: unknown) => {
    removeEmptyFolders(path.dirname(file), made);
    throw error;
  });
}

/** Prints the report and sets the exit status. */
export async function finishGate(report: Report, { format, output }: GateOutputFlags): Promise<void> {
  process.exitCode = STATUS[report.status];
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (format === 'github' && summary)
    await appendWhole(summary, `${renderMarkdown(report)}\n`).catch(cannot(`write the job summary ${summary}`));
  if (output !== undefined) await writeWithFolders(output, RENDERERS[format](report, true));
  process.stdout.write(RENDERERS[output === undefined ? format : 'text'](report, false));
}
