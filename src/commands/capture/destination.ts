import { copyFile, mkdir, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { caseIn, EXPECTED_FILE } from '../../analysis/gate/cases.js';
import { cannot } from '../../analysis/gate/files.js';
import { errorCode, UsageError } from '../../text/errors.js';

/** The logs of an earlier case in the folder, which a new one replaces. Anything else there is never removed. */
export async function logsToReplace(folder: string, force: boolean, inputs: readonly string[]): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) =>
    errorCode(error) === 'ENOENT' ? [] : cannot(`write to ${folder}`)(error),
  );
  if (names.length > 0 && !force)
    throw new UsageError(`${folder} is not empty. Name a new folder, or add --force to replace the case in it.`);
  const { logs, hasExpectation } = caseIn(folder, names);
  if (logs.length > 0 && !hasExpectation)
    throw new UsageError(`${folder} holds logs that are not a case, and --force would remove them. Name a new folder.`);
  const real = (files: readonly string[]): Promise<string[]> =>
    Promise.all(files.map((file) => realpath(file).catch(() => file)));
  const [read, replaced] = await Promise.all([real(inputs), real(logs)]);
  if (replaced.some((file) => read.includes(file)))
    throw new UsageError(`${folder} holds the input itself, and --force would remove it. Name a new folder.`);
  return logs;
}

/** `files` gives each name in the case the file to copy it from. */
export async function writeCase(
  folder: string,
  files: ReadonlyMap<string, string>,
  expectation: string,
  oldLogs: readonly string[],
): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const log of oldLogs) await rm(log);
  for (const [name, from] of files) await copyFile(from, path.join(folder, name));
  await writeFile(path.join(folder, EXPECTED_FILE), expectation);
}
