import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { isAmong, statOf } from '../../cli/output-files.js';
import { caseIn, EXPECTED_FILE } from '../../gate/cases.js';
import { cannot } from '../../gate/files.js';
import { errorCode, UsageError } from '../../util/errors.js';

/**
 * The files of an earlier case in the folder, which a new one replaces. Anything else there is never removed. The
 * expectation leaves first and arrives last, so that not even SIGKILL leaves a mixture that passes for a case.
 */
export async function earlierCase(
  folder: string,
  force: boolean,
  inputs: readonly string[],
  ruleFiles: readonly string[],
): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) =>
    errorCode(error) === 'ENOENT' ? [] : cannot(`write to ${folder}`)(error),
  );
  if (names.length > 0 && !force)
    throw new UsageError(`${folder} is not empty. Name a new folder, or add --force to replace the case in it.`);
  const { logs, hasExpectation } = caseIn(folder, names);
  const refusal = (what: string): UsageError =>
    new UsageError(`${what}, and --force would remove it. Name a new folder.`);
  if (logs.length > 0 && !hasExpectation)
    throw new UsageError(`${folder} holds logs that are not a case, and --force would remove them. Name a new folder.`);
  const others = [EXPECTED_FILE, ...ruleFiles].map((name) => path.join(folder, name)).filter((file) => statOf(file));
  const files = [...others, ...logs];
  const notFile = files.find((file) => statOf(file)?.isDirectory());
  if (notFile) throw refusal(`${notFile} is a folder`);
  if (files.some((file) => isAmong(file, inputs))) throw refusal(`${folder} holds the input itself`);
  return files;
}
