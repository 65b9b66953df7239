// What the config file of `check` and a case's expected.yaml have in common.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { SourceSummary } from '../model/analysis.js';
import { describeError, UsageError } from '../util/errors.js';
import { listCauses } from '../session/cause-list.js';
import type { AnalyseOptions } from '../session/inputs.js';
import type { YamlFile } from '../config/yaml-file.js';
import type { Expectation } from './expectation.js';
import { idProblem } from './fields.js';

export type AnalysisSettings = Pick<Expectation, 'rules' | 'tz' | 'hostMemory' | 'numaMemory'>;

/** For `.catch`: a file operation that fails is the user's to mend. */
export function cannot(action: string): (error: unknown) => never {
  return (error) => {
    throw new UsageError(`Cannot ${action}: ${describeError(error)}`);
  };
}

export function readText(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(cannot(`read ${file}`));
}

/** A path that is written in a file means the same wherever the command is run. */
export function besideFile(file: string, written: string): string {
  return path.isAbsolute(written) ? written : path.join(path.dirname(file), written);
}

export function optionsIn(file: string, { rules = [], tz, hostMemory, numaMemory }: AnalysisSettings): AnalyseOptions {
  return { rules: rules.map((each) => besideFile(file, each)), tz, hostMemoryGb: hostMemory, numaMemoryGb: numaMemory };
}

/** Flags win over the file, and rule files add up. */
export function mergeOptions(inFile: AnalyseOptions, flags: AnalyseOptions): AnalyseOptions {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  const rules = [...(inFile.rules ?? []), ...(flags.rules ?? [])];
  const distinct = new Map(rules.map((file) => [path.resolve(file), file]));
  return { ...inFile, ...Object.fromEntries(given), rules: [...distinct.values()] };
}

export async function knownIds({ rules = [] }: AnalyseOptions): Promise<string[]> {
  return (await listCauses(rules)).map(({ id }) => id);
}

/** `key` is where the id stands in each item of the list, when the items are not bare ids. */
export function requireKnownIds(
  file: YamlFile,
  known: readonly string[],
  list: string,
  ids: readonly string[] = [],
  key?: string,
): void {
  ids.forEach((id, index) => {
    const problem = idProblem(id, known);
    if (problem) throw file.error([list, index, ...(key ? [key] : [])], problem);
  });
}

/** A diagnosis can do with the inputs that remain. A gate cannot. */
export function requireReadable(sources: readonly Pick<SourceSummary, 'name' | 'error'>[]): void {
  const problems = sources
    .filter(({ error }) => error !== null)
    .map(({ name, error }) => `Cannot read ${name}: ${error}`);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
}
