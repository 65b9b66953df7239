import { appendFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import { removeEmptyFolders, statOf } from '../../analysis/cli/output-files.js';
import { caseIn, EXPECTED_FILE } from '../../analysis/gate/cases.js';
import { cannot } from '../../analysis/gate/files.js';
import { errorCode, UsageError } from '../../text/errors.js';

export type Content = Iterable<Buffer | string>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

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
  const notFile = [...logs, path.join(folder, EXPECTED_FILE)].find((each) => statOf(each)?.isDirectory());
  if (notFile) throw new UsageError(`${notFile} is a folder, and --force would remove it. Name a new folder.`);
  const real = (files: readonly string[]): Promise<string[]> =>
    Promise.all(files.map((file) => realpath(file).catch(() => file)));
  const [read, replaced] = await Promise.all([real(inputs), real(logs)]);
  if (replaced.some((file) => read.includes(file)))
    throw new UsageError(`${folder} holds the input itself, and --force would remove it. Name a new folder.`);
  return logs;
}

/** Makes all of the moves, or none. */
function moveAll(moves: readonly [from: string, to: string][]): void {
  let done = 0;
  try {
    for (; done < moves.length; done++) renameSync(...(moves[done] as [string, string]));
  } catch (error) {
    for (const [from, to] of moves.slice(0, done).reverse()) renameSync(to, from);
    throw error;
  }
}

/** Builds the case in a hidden folder on the same file system, and then moves it into place. */
function install(
  folder: string,
  beside: string,
  files: ReadonlyMap<string, Content>,
  oldLogs: readonly string[],
): void {
  const staging = mkdtempSync(path.join(beside, '.sgltriage-'));
  try {
    const fresh = path.join(staging, 'case');
    mkdirSync(fresh);
    for (const [name, content] of files) for (const chunk of content) appendFileSync(path.join(fresh, name), chunk);
    if (beside !== folder) return renameSync(fresh, folder);
    // The expectation leaves first and arrives last, so that not even SIGKILL leaves a mixture that passes for a case.
    const names = [...files.keys()];
    const old = new Set([...names.toReversed().map((name) => path.join(folder, name)), ...oldLogs]);
    moveAll([
      ...[...old]
        .filter((file) => statOf(file)?.isFile())
        .map((file): [string, string] => [file, path.join(staging, path.basename(file))]),
      ...names.map((name): [string, string] => [path.join(fresh, name), path.join(folder, name)]),
    ]);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Writes the whole case, or leaves the folder as it was. */
export function writeCase(
  folder: string,
  files: ReadonlyMap<string, Content>,
  expectation: string,
  oldLogs: readonly string[],
): void {
  const beside = existsSync(folder) ? folder : path.dirname(folder);
  // With a listener, a signal cannot end the process in the middle of synchronous code.
  const finishFirst = (): void => {};
  for (const signal of SIGNALS) process.on(signal, finishFirst);
  let made: string | undefined;
  try {
    made = mkdirSync(beside, { recursive: true });
    install(folder, beside, new Map([...files, [EXPECTED_FILE, [expectation]]]), oldLogs);
  } catch (error) {
    removeEmptyFolders(beside, made);
    cannot(`write to ${folder}`)(error);
  } finally {
    for (const signal of SIGNALS) process.off(signal, finishFirst);
  }
}
