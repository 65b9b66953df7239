import { open } from 'node:fs/promises';
import { refuseInputAsOutput } from '../../analysis/cli/output-files.js';
import { findSources } from '../../input/sources/find.js';

/** How each output format of a gate begins. */
const RESULT_START =
  /^(?:(?:FAIL|PASS|WAIVED|CAN'T TELL) {2,}\S|::\w+ [^\n]*title=|(?:## )?sgltriage (?:check|test): )|^[{<][^]*(?:"command": "|name="sgltriage\.)(?:check|test)"/;

async function isEarlierResult(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(200), 0, 200, 0);
    return RESULT_START.test(buffer.toString('utf8', 0, bytesRead));
  } finally {
    await handle.close();
  }
}

/** Refuses an output that is one of the paths, or a log in one of them. A folder may hold the last run's result. */
export async function protectInputs(output: string | undefined, paths: readonly string[]): Promise<void> {
  if (output === undefined) return;
  refuseInputAsOutput(output, paths);
  const { sources } = await findSources(paths.filter((name) => name !== '-'));
  try {
    refuseInputAsOutput(
      output,
      sources.map(({ name }) => name),
    );
  } catch (refusal) {
    if (!(await isEarlierResult(output).catch(() => false))) throw refusal;
  }
}
